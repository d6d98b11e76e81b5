#include "state/tfstate/tfstate.h"

#include "base/atomic_file.h"

#include <errno.h>

bool tfstate_read_text(Arena *arena, const char *path, Str *text, Diags *diags)
{
    if (!file_read(arena, path, text)) {
        diag_error(diags, NO_SPAN, "Cannot read the state in %s: %s", path, file_error(errno));
        return false;
    }
    if (text->len == 0) /* as Terraform leaves it when the state has moved to a backend */
        *text = STR("{\"version\": 4}");
    return true;
}

bool tfstate_save(const char *path, const Catalog *catalog, const Snapshot *snapshot, Diags *diags)
{
    g_autoptr(GString) text = g_string_new(NULL);
    tfstate_write(text, catalog, snapshot, STR(""));
    if (private_file_write(path, (Str){text->str, text->len}))
        return true;
    diag_error(diags, NO_SPAN, "Cannot write %s: %s", path, g_strerror(errno));
    return false;
}

bool state_file_detect(const char *path)
{
    return file_starts_with(path, STR("SQLite format 3\0"));
}

const Snapshot *state_file_read(Arena *arena, const Catalog *catalog, const char *path,
                                Diags *diags)
{
    if (state_file_detect(path)) {
        State *state = state_open(arena, &(StateOptions){.path = path}, diags);
        const Snapshot *snapshot = state ? state_snapshot(state, arena) : NULL;
        state_close(state);
        return snapshot;
    }
    Arena *scratch = arena_new();
    Str text;
    const Snapshot *snapshot = tfstate_read_text(scratch, path, &text, diags)
                                   ? tfstate_parse(arena, catalog, path, text, diags)
                                   : NULL;
    arena_free(scratch);
    return snapshot;
}

const Value *state_file_outputs(Arena *arena, const char *path, Diags *diags)
{
    static const ResourceType *const none[] = {NULL};
    const Catalog no_types = {.resources = none, .data_sources = none};
    const Snapshot *snapshot = state_file_read(arena, &no_types, path, diags);
    return snapshot ? snapshot->outputs : NULL;
}
