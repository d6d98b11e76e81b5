#include "steps/omitted.h"

#include "config/inputs.h"
#include "state/store/store.h"
#include "steps/context.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    const char **items;
    size_t count;
} List;

static void add(List *list, const char *stem, const char *suffix)
{
    const char *item = str_printf(list->arena, "%s%s", stem, suffix).ptr;
    ARENA_APPEND(list->arena, list->items, list->count, item);
}

static const char *const *finish(List *list)
{
    ARENA_APPEND(list->arena, list->items, list->count, NULL);
    return list->items;
}

/* To close a descriptor on one of the state's files would drop SQLite's locks. The host keys change
 * during the very upload that would send them. */
static void add_own_files(List *list, const State *state)
{
    const char *given = state ? state_path(state) : NULL;
    g_autofree char *absolute = given ? g_canonicalize_filename(given, NULL) : NULL;
    g_autofree char *real = given ? realpath(given, NULL) : NULL;
    const char *stems[] = {STATE_FILE, absolute, real};

    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
        for (size_t j = 0; stems[i] && store_file_suffixes[j]; j++)
            add(list, stems[i], store_file_suffixes[j]);
    }
    add(list, WORKSPACES_FOLDER, "");
    add(list, KNOWN_HOSTS_FILE, "");
}

const char *const *omitted_own_files(const StepsOptions *options)
{
    List list = {.arena = options->arena};
    add_own_files(&list, options->state);
    return finish(&list);
}

/* One file, and what it leads to if it is a link. */
static void add_path(List *list, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *real = realpath(path, NULL);

    add(list, absolute, "");
    if (real && strcmp(real, absolute) != 0)
        add(list, real, "");
}

/* Also those that this run does not read: they are another environment's. */
static void add_variable_files_in(List *list, const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (inputs_is_file(name))
            add_path(list, path);
    }
}

const char *const *omitted_files(const StepsOptions *options)
{
    static const char *const names[] = {
        "*.tfstate",  "*.tfstate.backup", "*.tfstate.*.backup",  "*.tfstate.lock.info",
        ".terraform", ".hclrun",          "terraform.tfstate.d",
    };
    const char *data_folder = g_getenv("TF_DATA_DIR");
    List list = {.arena = options->arena};

    add_own_files(&list, options->state);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        add(&list, names[i], "");
    if (data_folder && *data_folder)
        add_path(&list, data_folder);

    add_variable_files_in(&list, ".");
    for (size_t i = 0; i < options->variable_file_count; i++) {
        const char *path = str_copy(list.arena, options->variable_files[i]).ptr;
        g_autofree char *folder = g_path_get_dirname(path);
        add_path(&list, path);
        add_variable_files_in(&list, folder);
    }
    return finish(&list);
}
