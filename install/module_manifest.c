#include "install/module_manifest.h"

#include "base/atomic_file.h"
#include "base/json.h"
#include "config/files.h"
#include "config/module_fetcher.h"

#include <errno.h>

static void write_entry(JsonWriter *json, const ManifestEntry *entry)
{
    json_open(json, '{');
    json_field(json, "Key", entry->key);
    json_field(json, "Source", entry->source);
    if (entry->version.len)
        json_field(json, "Version", entry->version);
    json_field(json, "Dir", entry->folder);
    json_close(json, '}');
}

/* A list that cannot be read is an empty one, as it is to the loader. */
static void write_others(JsonWriter *json, const char *path, Str key)
{
    Arena *scratch = arena_new();
    Str text = STR("");
    const Json *root =
        file_read(scratch, path, &text) ? json_parse(scratch, text, &(JsonError){0}) : NULL;
    const Json *list = json_get_as(root, "Modules", JSON_ARRAY);
    if (!list)
        write_entry(json, &(ManifestEntry){.key = STR(""), .source = STR(""), .folder = STR(".")});
    for (size_t i = 0; list && i < list->count; i++) {
        const Json *other = list->items[i];
        if (!str_equal(json_get_text(other, "Key"), key))
            json_raw(json, str_slice(text, other->start, other->end));
    }
    arena_free(scratch);
}

const char *module_manifest_put(Arena *arena, const ManifestEntry *entry)
{
    static const AtomicOptions options = {.mode = {MODE_KEPT, 0666}};
    const char *path = files_in_data_folder(arena, MODULE_MANIFEST);
    g_autoptr(GString) out = g_string_new(NULL);
    JsonWriter json = {.out = out};
    json_open(&json, '{');
    json_field_open(&json, "Modules", '[');
    write_others(&json, path, entry->key);
    if (entry->folder.len)
        write_entry(&json, entry);
    json_close(&json, ']');
    json_close(&json, '}');
    if (atomic_file_write(path, (Str){out->str, out->len}, &options))
        return NULL;
    return str_printf(arena, "Cannot write %s: %s.", path, g_strerror(errno)).ptr;
}
