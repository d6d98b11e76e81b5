/* Which files make up an inventory, and which format each has. */
#include "base/source.h"
#include "funcs/builtin.h"
#include "funcs/disk.h"
#include "funcs/inventory/inventory.h"
#include "funcs/path.h"
#include "funcs/scan.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* Ends a circle of links. */
    MAX_FOLDER_DEPTH = 16
};

/* Of files of variables, in the order in which they are looked for. */
static const char *const yaml_endings[] = {"", ".yml", ".yaml", ".json", NULL};

/* What a folder of inventories may hold besides. */
static const char *const other_endings[] = {"~",    ".bak", ".cfg",   ".md",  ".orig",
                                            ".pyc", ".pyo", ".retry", ".rpm", ".rst",
                                            ".swp", ".txt", NULL};
static const char *const other_names[] = {"group_vars", "host_vars", "vars_plugins", NULL};

typedef struct {
    const char *shown; /* starts as the call's argument does */
    const char *real;
} Path;

static Path path_in(const Inventory *inventory, Path folder, const char *name)
{
    return (Path){
        unicode_repair(inventory->arena,
                       path_join(inventory->arena, str_of(folder.shown), str_of(name)))
            .ptr,
        path_join(inventory->arena, str_of(folder.real), str_of(name)).ptr,
    };
}

static bool is_folder(const Inventory *inventory, Path path)
{
    struct stat info;
    return disk_stat(inventory->call, path.real, &info) && S_ISDIR(info.st_mode);
}

static bool fail_to_read(const Inventory *inventory, Path path, int error)
{
    return inventory_fail(inventory, (FileLine){path.shown}, "cannot read it: %s",
                          file_error(error));
}

/* Sorted, ending with NULL, and without hidden files. */
static const char **list_folder(Inventory *inventory, Path folder, int depth)
{
    bool is_closed = access(folder.real, R_OK) != 0 && errno == EACCES;
    if (is_closed || depth >= MAX_FOLDER_DEPTH) {
        fail_to_read(inventory, folder, is_closed ? EACCES : ELOOP);
        return NULL;
    }
    g_autoptr(GPtrArray) all = disk_list(inventory->call, folder.real);
    const char **names = NULL;
    size_t count = 0;
    for (guint i = 0; i < all->len; i++) {
        const char *name = g_ptr_array_index(all, i);
        if (name[0] != '.')
            ARENA_APPEND(inventory->arena, names, count,
                         str_copy(inventory->arena, str_of(name)).ptr);
    }
    ARENA_APPEND(inventory->arena, names, count, NULL);
    qsort(names, count - 1, sizeof *names, cstring_order);
    return inventory_spend(inventory, count) ? names : NULL;
}

static bool check_text(const Inventory *inventory, Path path, Str *text)
{
    FileLine where = {path.shown};
    if (unicode_is_utf16(*text))
        return inventory_fail(inventory, where, "the file is UTF-16; save it as UTF-8");
    *text = unicode_skip_bom(*text);
    return !str_starts_with(*text, STR("$ANSIBLE_VAULT;")) ||
           inventory_fail_vaulted(inventory, where);
}

static bool read_text(const Inventory *inventory, Path path, Str *text)
{
    if (!call_read_file(inventory->call, path.real, text))
        return fail_to_read(inventory, path, errno);
    return check_text(inventory, path, text);
}

/* By its first line, since inventories are often just called `hosts` or `production`. */
static bool is_yaml(Str text)
{
    while (text.len) {
        scan_span(&text, " \t\r\n");
        size_t length = 0;
        while (length < text.len && !strchr("\r\n", text.ptr[length]))
            length++;
        if (scan_peek(text) != '#')
            break;
        scan_bytes(&text, length);
    }
    if (scan_text(&text, "---") || scan_text(&text, "- ") || scan_span(&text, "{%").len)
        return true;
    size_t word = 0;
    while (word < text.len && !g_ascii_isspace(text.ptr[word]))
        word++;
    bool is_key = word > 1 && text.ptr[word - 1] == ':' && text.ptr[word - 2] != ':';
    return is_key && scan_peek(text) != ';';
}

static bool read_hosts(Inventory *inventory, Path path, Str text)
{
    if (str_starts_with(text, STR("#!")) && g_file_test(path.real, G_FILE_TEST_IS_EXECUTABLE))
        return inventory_fail_dynamic(inventory, (FileLine){path.shown});
    return is_yaml(text) ? inventory_read_yaml(inventory, path.shown, text)
                         : inventory_read_ini(inventory, path.shown, text);
}

static bool is_inventory_name(const char *name)
{
    for (const char *const *ending = other_endings; *ending; ending++)
        if (g_str_has_suffix(name, *ending))
            return false;
    return !g_strv_contains(other_names, name);
}

static bool read_hosts_folder(Inventory *inventory, Path folder, int depth)
{
    const char **names = list_folder(inventory, folder, depth);
    for (const char **name = names; names && *name; name++) {
        Path path = path_in(inventory, folder, *name);
        Str text;
        if (is_inventory_name(*name) &&
            !(is_folder(inventory, path)
                  ? read_hosts_folder(inventory, path, depth + 1)
                  : read_text(inventory, path, &text) && read_hosts(inventory, path, text)))
            return false;
    }
    return names;
}

static bool read_vars(Inventory *inventory, Path path, int depth, Settings *vars)
{
    if (!is_folder(inventory, path)) {
        Str text;
        return read_text(inventory, path, &text) &&
               inventory_read_vars(inventory, path.shown, text, vars);
    }
    const char **names = list_folder(inventory, path, depth);
    for (const char **name = names; names && *name; name++) {
        Path inner = path_in(inventory, path, *name);
        const char *ending = strrchr(*name, '.');
        bool counts =
            !g_str_has_suffix(*name, "~") &&
            (!ending || (g_strv_contains(yaml_endings, ending) && !is_folder(inventory, inner)));
        if (counts && !read_vars(inventory, inner, depth + 1, vars))
            return false;
    }
    return names;
}

/* group_vars/ or host_vars/. It is listed once, since most hosts have nothing there. */
typedef struct {
    Path path;
    GHashTable *names;
} VarsFolder;

static bool open_vars_folder(Inventory *inventory, Path path, VarsFolder *folder)
{
    *folder = (VarsFolder){path, table_new(inventory->arena, g_str_hash, g_str_equal)};
    if (!is_folder(inventory, path))
        return true;
    const char **names = list_folder(inventory, path, 0);
    for (const char **name = names; names && *name; name++) {
        Str key = unicode_nfc(inventory->arena, unicode_repair(inventory->arena, str_of(*name)));
        g_hash_table_insert(folder->names, (char *)key.ptr, (char *)*name);
    }
    return names;
}

/* Only the first that exists counts. */
static bool read_vars_of(Inventory *inventory, const VarsFolder *folder, Str owner, Settings *vars)
{
    if (g_hash_table_size(folder->names) == 0)
        return true;
    for (const char *const *ending = yaml_endings; *ending; ending++) {
        g_autofree char *wanted = g_strdup_printf("%.*s%s", STR_ARG(owner), *ending);
        const char *name = g_hash_table_lookup(folder->names, wanted);
        if (name)
            return read_vars(inventory, path_in(inventory, folder->path, name), 0, vars);
    }
    return true;
}

static bool read_vars_folders(Inventory *inventory, Path beside)
{
    VarsFolder groups, hosts;
    bool ok = open_vars_folder(inventory, path_in(inventory, beside, "group_vars"), &groups) &&
              open_vars_folder(inventory, path_in(inventory, beside, "host_vars"), &hosts);
    for (size_t i = 0; ok && i < inventory->groups.count; i++) {
        Group *group = inventory->groups.items[i];
        ok = read_vars_of(inventory, &groups, group->name, &group->file_vars);
    }
    for (size_t i = 0; ok && i < inventory->host_count; i++) {
        InventoryHost *host = inventory->hosts[i];
        ok = read_vars_of(inventory, &hosts, host->name, &host->file_vars);
    }
    return ok;
}

bool inventory_read(Inventory *inventory)
{
    Call *call = inventory->call;
    Path path = {str_copy(call->arena, arg_string(call, 0)).ptr, arg_path(call, 0)};
    if (!path.real)
        return false;
    if (is_folder(inventory, path))
        return read_hosts_folder(inventory, path, 0) && inventory_link(inventory) &&
               read_vars_folders(inventory, path);

    Str text;
    if (!arg_file(call, 0, &text) || !check_text(inventory, path, &text))
        return false;
    /* A failed export leaves such a file, and a plan would then destroy every host's instances. */
    if (str_trim(text).len == 0)
        return inventory_fail(inventory, (FileLine){path.shown},
                              "the file is empty; if there really are no hosts, write a comment");
    return read_hosts(inventory, path, text) && inventory_link(inventory) &&
           read_vars_folders(inventory, path_in(inventory, path, ".."));
}
