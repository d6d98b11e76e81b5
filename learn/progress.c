#include "learn/progress.h"

#include "base/atomic_file.h"
#include "base/unicode.h"

#include <errno.h>

enum {
    PROGRESS_VERSION = 1
};

const char *progress_default_path(Arena *arena, const char *course_id)
{
    const char *state = g_getenv("XDG_STATE_HOME");
    if (!state || !g_path_is_absolute(state))
        state = str_printf(arena, "%s/.local/state", g_get_home_dir()).ptr;
    return str_printf(arena, "%s/hclrun/learn/%s.json", state, course_id).ptr;
}

/* The object "work", whose places are those in `*text`. NULL after an error. */
static const Json *load(Arena *arena, const char *path, Str *text, Diags *diags)
{
    if (!file_read(arena, path, text)) {
        if (errno != ENOENT) {
            diag_error(diags, NO_SPAN, "Cannot read the progress in %s: %s", path,
                       file_error(errno));
            return NULL;
        }
        *text = STR("");
    }
    *text = text->len ? unicode_skip_bom(*text)
                      : str_printf(arena, "{\"version\": %d, \"work\": {}}", PROGRESS_VERSION);

    JsonError error;
    const Json *json = json_parse(arena, *text, &error);
    const Json *work = json_get_as(json, "work", JSON_OBJECT);
    int64_t version;
    if (work && json_to_int(json_get(json, "version"), &version) && version == PROGRESS_VERSION)
        return work;
    Diag *diag = diag_error(diags, NO_SPAN, "%s is no progress that this version can read", path);
    diag_detail(diag, "It has been left as it is.");
    diag_hint(diag, "Remove it to start again, or name another file with -progress=FILE.");
    return NULL;
}

Str progress_read(Arena *arena, const char *path, Diags *diags)
{
    Str text;
    return load(arena, path, &text, diags) ? text : STR("");
}

bool progress_save(Arena *arena, const char *path, const char *id, const Work *work, bool is_solved,
                   Diags *diags)
{
    Str text;
    const Json *entries = load(arena, path, &text, diags);
    if (!entries)
        return false;

    g_autoptr(GString) out = g_string_new(NULL);
    JsonWriter json = {.out = out};
    json_open(&json, '{');
    json_field_int(&json, "version", PROGRESS_VERSION);
    json_field_open(&json, "work", '{');
    for (size_t i = 0; i < entries->count; i++) {
        const Json *entry = entries->items[i];
        if (str_is(entry->key->text, id)) {
            is_solved = is_solved || json_get_as(entry, "solved", JSON_TRUE);
            continue;
        }
        json_key(&json, entry->key->text);
        json_raw(&json, str_slice(text, entry->start, entry->end));
    }
    json_field_open(&json, id, '{');
    json_field_bool(&json, "solved", is_solved);
    work_json_field(&json, "files", work);
    json_close(&json, '}');
    json_close(&json, '}');
    json_close(&json, '}');
    g_string_append_c(out, '\n');

    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) == 0 &&
        private_file_write(path, (Str){out->str, out->len}))
        return true;
    diag_error(diags, NO_SPAN, "Cannot save the progress in %s: %s", path, g_strerror(errno));
    return false;
}
