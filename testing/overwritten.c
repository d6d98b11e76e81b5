#include "testing/overwritten.h"

#include "base/atomic_file.h"

#include <errno.h>
#include <sys/stat.h>

typedef struct {
    const char *path;
    Str content;
    mode_t mode;
} Original;

struct OverwrittenFiles {
    Arena *arena;
    GHashTable *seen; /* absolute paths; after the first time, what is there is the test's */
    Original *originals;
    size_t count;
};

OverwrittenFiles *overwritten_new(Arena *arena)
{
    OverwrittenFiles files = {.arena = arena, .seen = table_new(arena, g_str_hash, g_str_equal)};
    return arena_copy(arena, &files, sizeof files);
}

static bool keep_file(OverwrittenFiles *files, Str name, Diags *diags)
{
    g_autofree char *absolute = g_canonicalize_filename(str_copy(files->arena, name).ptr, NULL);
    Original original = {.path = str_copy(files->arena, str_of(absolute)).ptr};
    struct stat info;
    if (!g_hash_table_add(files->seen, (char *)original.path) || lstat(original.path, &info) != 0 ||
        !S_ISREG(info.st_mode))
        return true;
    original.mode = info.st_mode & 07777;
    if (!file_read(files->arena, original.path, &original.content)) {
        diag_error(diags, NO_SPAN, "The test would overwrite %s, and cannot keep a copy: %s",
                   original.path, file_error(errno));
        return false;
    }
    ARENA_APPEND(files->arena, files->originals, files->count, original);
    return true;
}

bool overwritten_keep(OverwrittenFiles *files, const Plan *plan, Diags *diags)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (!action_creates(change->action) || !change->type || !change->type->written_file)
            continue;
        const Value *name = value_get(change->after, str_of(change->type->written_file));
        if (value_is_present(name) && !keep_file(files, value_text(name), diags))
            return false;
    }
    return true;
}

/* As it is if only a mock has stood for it. */
static bool is_untouched(Arena *arena, const Original *original)
{
    struct stat info;
    Str content;
    return stat(original->path, &info) == 0 && (info.st_mode & 07777) == original->mode &&
           file_read(arena, original->path, &content) && str_equal(content, original->content);
}

bool overwritten_restore(const OverwrittenFiles *files, Diags *diags)
{
    size_t errors = diags->error_count;
    for (size_t i = 0; i < files->count; i++) {
        const Original *original = &files->originals[i];
        AtomicOptions options = {.mode = {.kind = MODE_EXACT, .mode = original->mode}};
        if (!is_untouched(files->arena, original) &&
            !atomic_file_write(original->path, original->content, &options))
            diag_error(diags, NO_SPAN, "Cannot put back %s, which the test has overwritten: %s",
                       original->path, g_strerror(errno));
    }
    return diags->error_count == errors;
}
