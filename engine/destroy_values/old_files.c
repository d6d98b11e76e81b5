/* The files that both an instance's arguments and its destroy steps read. An edit to one is meant
 * for the new object. Where no recorded value stands in for it, FILES_ENTRY has its digest, and
 * a copy if it is a script or an upload:
 *
 *     "remove.sh" = { digest = "5d41...", content = "cm0gLXJm...", mode = 493 } */
#include "engine/destroy_values/internal.h"

#include "base/atomic_file.h"
#include "base/base64.h"
#include "base/file_tree.h"
#include "funcs/file_reads.h"
#include "value/number.h"

#include <sys/stat.h>

static bool read_copy(const Passwords *passwords, Str path, Str *content, mode_t *mode)
{
    struct stat status;
    if (stat(path.ptr, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > MAX_RECORDED_FILE_BYTES || file_may_be_secret(path) ||
        !file_read(passwords->arena, path.ptr, content))
        return false;
    *mode = status.st_mode & ACCESSPERMS;
    return !text_names_secret(*content) && !text_has_private_key(*content) &&
           !passwords_find(passwords, *content).len;
}

static const Value *describe_file(const Passwords *passwords, const FileRead *read)
{
    Arena *arena = passwords->arena;
    Entry entries[3] = {
        {STR("digest"), value_string(arena, file_reads_digest(arena, read->path.ptr))}};
    Str content;
    mode_t mode;
    if (!read->source || !read_copy(passwords, read->path, &content, &mode))
        return value_object(arena, entries, 1);
    entries[1] = (Entry){STR("content"), value_string(arena, base64_encode(arena, content))};
    entries[2] = (Entry){STR("mode"), value_int(arena, mode)};
    return value_object(arena, entries, G_N_ELEMENTS(entries));
}

const Value *old_files_record(const FileReads *reads, GHashTable *of_arguments,
                              const Passwords *passwords)
{
    Arena *arena = reads->arena;
    GHashTable *places = str_table_new(arena);
    Entry *entries = NULL;
    size_t count = 0;

    for (size_t i = 0; i < reads->count; i++) {
        FileReads shared = file_reads_among(arena, &reads->items[i], of_arguments);
        for (size_t j = 0; j < shared.count; j++) {
            FileRead *read = &shared.items[j];
            size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, &read->path));
            if (place && read->source) {
                entries[place - 1].value = describe_file(passwords, read);
            } else if (!place) {
                Str key = value_text(value_string(arena, read->path));
                ARENA_APPEND(arena, entries, count, ((Entry){key, describe_file(passwords, read)}));
                g_hash_table_insert(places, &read->path, GSIZE_TO_POINTER(count));
            }
        }
    }
    return count ? value_object(arena, entries, count) : NULL;
}

static const Value *recorded_files(const Recall *recall)
{
    return recall->recorded ? as_mapping(value_get(recall->recorded, STR(FILES_ENTRY))) : NULL;
}

GHashTable *old_files_paths(const Recall *recall)
{
    const Value *files = recorded_files(recall);
    GHashTable *paths = str_table_new(recall->arena);
    for (size_t i = 0; files && i < files->length; i++)
        g_hash_table_add(paths, (Str *)&files->keys[i]);
    return paths;
}

static const Value *member_of(const Recall *recall, Str path, const char *name)
{
    const Value *files = recorded_files(recall);
    const Value *file = files ? as_mapping(value_get(files, path)) : NULL;
    return file ? value_get(file, str_of(name)) : NULL;
}

bool old_file_has_changed(const Recall *recall, Str path)
{
    const Value *digest = member_of(recall, path, "digest");
    return digest && !str_equal(value_is_text(digest) ? value_text(digest) : STR(""),
                                file_reads_digest(recall->arena, path.ptr));
}

bool old_file_has_copy(const Recall *recall, const FileRead *read)
{
    return read->source && member_of(recall, read->path, "content") &&
           member_of(recall, read->path, "mode");
}

static void remove_folder(void *path)
{
    file_tree_remove(path);
    g_free(path);
}

/* After a failure the result names no file, so that the step fails and takes no other. */
static const char *write_copy(const Recall *recall, const FileRead *read)
{
    Arena *arena = recall->arena;
    char *folder = g_dir_make_tmp("hclrun-XXXXXX", NULL);
    if (!folder)
        return str_printf(arena, "%s/hclrun-XXXXXX/", g_get_tmp_dir()).ptr;
    arena_defer(arena, remove_folder, folder);

    g_autofree char *name = g_path_get_basename(read->source);
    const char *path = str_printf(arena, "%s/%s", folder, name).ptr;
    const Value *encoded = member_of(recall, read->path, "content");
    const Value *number = member_of(recall, read->path, "mode");
    Str content = STR("");
    int64_t mode;
    if ((!value_is_text(encoded) || base64_decode(arena, value_text(encoded), &content)) &&
        value_is_present(number) && number->type->kind == TYPE_NUMBER &&
        number_to_int(number, &mode))
        atomic_file_write(path, content,
                          &(AtomicOptions){.mode = {MODE_EXACT, (mode_t)mode & ACCESSPERMS}});
    return path;
}

GHashTable *old_files_restore(const Recall *recall)
{
    if (!recorded_files(recall))
        return NULL;
    GHashTable *copies = table_new(recall->arena, g_str_hash, g_str_equal);
    FileReads reads = file_reads_at_destroy(recall);
    for (size_t i = 0; i < reads.count; i++) {
        const FileRead *read = &reads.items[i];
        if (old_file_has_copy(recall, read) && !g_hash_table_contains(copies, read->source) &&
            old_file_has_changed(recall, read->path))
            g_hash_table_insert(copies, (char *)read->source, (char *)write_copy(recall, read));
    }
    return copies;
}
