#include "state/backend/settings.h"

#include "base/atomic_file.h"
#include "base/suggest.h"
#include "config/files.h"
#include "config/json_syntax.h"
#include "eval/eval.h"
#include "parser/parse.h"
#include "state/store/git_exclude.h"

#include <errno.h>

/* In Terraform's working folder. Both hold {"backend": {"type": TYPE, "config": {NAME: VALUE}}}. */
#define OWN_FILE "hclrun-backend.json"
#define TERRAFORMS_FILE "terraform.tfstate"

/* What a backend takes; hclrun uses the first two of each. */
static const char *const pg_names[] = {
    "conn_str", "schema_name", "skip_schema_creation", "skip_table_creation", "skip_index_creation",
    NULL};
static const char *const local_names[] = {"path", "workspace_dir", NULL};

bool backend_is_supported(Str type)
{
    return str_is(type, "pg") || str_is(type, "local");
}

static Str type_of(const Block *block)
{
    if (!block)
        return STR("local");
    return block->label_count ? block->labels[0].text : block->type.text;
}

/* `*values` is NULL if there is no such file, or it is for another type of backend. */
static bool read_values(Arena *arena, const char *name, Str type, const Json **values, Diags *diags)
{
    const char *path = files_in_data_folder(arena, name);
    Str text;
    *values = NULL;
    if (!file_read(arena, path, &text)) {
        if (errno == ENOENT || errno == ENOTDIR)
            return true;
        diag_error(diags, NO_SPAN, "Cannot read the backend's settings in %s: %s", path,
                   file_error(errno));
        return false;
    }
    const Json *root = json_parse_file(arena, text, &(JsonError){0});
    if (!root) {
        diag_hint(diag_error(diags, NO_SPAN, "The backend's settings in %s are damaged", path),
                  "Run \"hclrun init -reconfigure\", with the -backend-config flags that you use.");
        return false;
    }
    const Json *backend = json_get(root, "backend");
    if (str_equal(json_get_text(backend, "type"), type))
        *values = json_get_as(backend, "config", JSON_OBJECT);
    return true;
}

/* Terraform's file also holds the block's arguments as they were, which may since have changed. */
static const Json *without_block_arguments(Arena *arena, const Json *values, const Block *block)
{
    Json *rest = ARENA_NEW(arena, Json);
    rest->kind = JSON_OBJECT;
    for (size_t i = 0; i < values->count; i++) {
        if (!body_attribute(&block->body, values->items[i]->key->text.ptr))
            ARENA_APPEND(arena, rest->items, rest->count, values->items[i]);
    }
    return rest;
}

bool backend_settings_read(Arena *arena, const Config *config, BackendSettings *settings,
                           Diags *diags)
{
    *settings = (BackendSettings){.type = type_of(config->backend), .block = config->backend};
    if (!settings->block || !backend_is_supported(settings->type))
        return true;
    if (!read_values(arena, OWN_FILE, settings->type, &settings->given, diags))
        return false;
    if (settings->given)
        return true;

    const Json *terraforms;
    if (!read_values(arena, TERRAFORMS_FILE, settings->type, &terraforms, diags))
        return false;
    if (terraforms)
        settings->given = without_block_arguments(arena, terraforms, settings->block);
    return true;
}

Str backend_type_of_terraform(Arena *arena)
{
    Str text;
    if (!file_read(arena, files_in_data_folder(arena, TERRAFORMS_FILE), &text))
        return STR("");
    return json_get_text(json_get(json_parse_file(arena, text, &(JsonError){0}), "backend"),
                         "type");
}

static const Value *eval_text(Arena *arena, const Attribute *attribute, Diags *diags)
{
    Evaluator ev = {.arena = arena, .diags = diags};
    const Value *value =
        eval_as(&ev, attribute->value, &type_string, str_copy(arena, attribute->name.text).ptr);
    return value_is_present(value) ? value : NULL;
}

const char *backend_setting(Arena *arena, const BackendSettings *settings, const char *name,
                            const char *fallback, Diags *diags)
{
    const Json *given = json_get_as(settings->given, name, JSON_STRING);
    if (given)
        return given->text.ptr;
    const Attribute *attribute =
        settings->block ? body_attribute(&settings->block->body, name) : NULL;
    const Value *value = attribute ? eval_text(arena, attribute, diags) : NULL;
    return value ? str_copy(arena, value_text(value)).ptr : fallback;
}

/* The values of the -backend-config flags. No message quotes one, since it may hold a password. */
typedef struct {
    Arena *arena;
    Diags *diags;
    Str type;
    const char *const *names;
    Str values[G_N_ELEMENTS(pg_names)]; /* in the order of `names`; `ptr` is NULL where unset */
} Collector;

static void take_value(Collector *collector, Str name, Str value, Span where)
{
    Suggestion suggestion = suggest_for(name);
    for (size_t i = 0; collector->names[i]; i++) {
        suggest_offer(&suggestion, str_of(collector->names[i]));
        if (!str_is(name, collector->names[i]))
            continue;
        if (str_has_nul(value) || !g_utf8_validate_len(value.ptr, value.len, NULL))
            diag_error(collector->diags, where, "The backend's %s is not text", name.ptr);
        collector->values[i] = value;
        return;
    }
    /* A connection string that has lost its "conn_str=" may have an equals sign of its own. */
    Diag *diag =
        is_identifier(name)
            ? diag_error(collector->diags, where, "The \"%.*s\" backend has no argument \"%.*s\"",
                         STR_ARG(collector->type), STR_ARG(name))
            : diag_error(collector->diags, where, "A -backend-config flag has no name");
    if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "Write -backend-config=%s=VALUE, or the same for %s.", collector->names[0],
                  collector->names[1]);
}

static void take_file(Collector *collector, const char *path)
{
    Arena *arena = collector->arena;
    Diags *diags = collector->diags;
    Str text;
    if (!file_read(arena, path, &text)) {
        diag_hint(diag_error(diags, NO_SPAN, "Cannot read the -backend-config file %s: %s",
                             strstr(path, "://") ? "(a URL)" : path, file_error(errno)),
                  "The flag takes a file, or NAME=VALUE.");
        return;
    }
    size_t first = diags->count;
    const Source *source = source_new(arena, path, text);
    const Body *body = g_str_has_suffix(path, ".json") ? json_syntax_variables(arena, source, diags)
                                                       : parse_file(arena, source, false, diags);
    for (size_t i = 0; i < body->block_count; i++)
        diag_detail(diag_error(diags, body->blocks[i].header, "Block in a -backend-config file"),
                    "Such a file holds only the backend's arguments, as NAME = VALUE.");
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Attribute *attribute = &body->attributes[i];
        const Value *value = eval_text(arena, attribute, diags);
        if (value)
            take_value(collector, str_copy(arena, attribute->name.text), value_text(value),
                       attribute->name.span);
    }
    for (size_t i = first; i < diags->count; i++)
        diags->items[i]->hide_source = true;
}

static void take_flag(Collector *collector, const char *flag)
{
    const char *equals = strchr(flag, '=');
    if (equals)
        take_value(collector,
                   str_copy(collector->arena, str_trim((Str){flag, (size_t)(equals - flag)})),
                   str_of(equals + 1), NO_SPAN);
    else if (*flag)
        take_file(collector, flag);
}

/* As in Terraform, the step from one state to another must be asked for. */
static bool check_unchanged(const Collector *collector)
{
    const Json *old;
    if (!read_values(collector->arena, OWN_FILE, collector->type, &old, collector->diags))
        return false;
    for (size_t i = 0; old && old->count && collector->names[i]; i++) {
        Str value = collector->values[i].ptr ? collector->values[i] : STR("");
        if (str_equal(json_get_text(old, collector->names[i]), value))
            continue;
        Diag *diag = diag_error(collector->diags, NO_SPAN, "Backend configuration changed");
        diag_detail(diag, "The last init in this folder gave another %s.", collector->names[i]);
        diag_hint(diag, "Add -reconfigure to use the state that is in the new place. To move the "
                        "state there, run \"hclrun state pull\" before and \"state push\" after.");
        return false;
    }
    return true;
}

static bool write_values(const Collector *collector)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text, .pretty = true};
    json_open(&json, '{');
    json_field_open(&json, "backend", '{');
    json_field(&json, "type", collector->type);
    json_field_open(&json, "config", '{');
    for (size_t i = 0; collector->names[i]; i++) {
        if (collector->values[i].ptr)
            json_field(&json, collector->names[i], collector->values[i]);
    }
    json_close(&json, '}');
    json_close(&json, '}');
    json_close(&json, '}');
    g_string_append_c(text, '\n');

    const char *path = files_in_data_folder(collector->arena, OWN_FILE);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0 ||
        !private_file_write(path, (Str){text->str, text->len})) {
        diag_error(collector->diags, NO_SPAN, "Cannot write %s: %s", path, g_strerror(errno));
        return false;
    }
    git_exclude(path, (const char *[]){"", NULL}, collector->diags);
    return true;
}

static void warn_unused(const Config *config, Diags *diags)
{
    Diag *diag = diag_warning(diags, NO_SPAN, "-backend-config has no effect here");
    if (config->backend)
        diag_detail(diag,
                    "hclrun has no \"%.*s\" backend, so these settings do not choose its state. "
                    "Give each state a -state=FILE of its own, or use the \"pg\" backend.",
                    STR_ARG(type_of(config->backend)));
    else
        diag_detail(diag, "The configuration has no backend block. An empty one is enough.");
}

static bool has_file(Arena *arena, const char *name)
{
    return g_file_test(files_in_data_folder(arena, name), G_FILE_TEST_EXISTS);
}

bool backend_settings_init(Arena *arena, const Config *config, const BackendInit *init,
                           Diags *diags)
{
    Str type = type_of(config->backend);
    if (!config->backend || !backend_is_supported(type)) {
        if (init->flag_count)
            warn_unused(config, diags);
        return true;
    }
    if (!init->flag_count &&
        !(init->reconfigure && (has_file(arena, OWN_FILE) || has_file(arena, TERRAFORMS_FILE))))
        return true;

    size_t errors = diags->error_count;
    Collector collector = {.arena = arena,
                           .diags = diags,
                           .type = type,
                           .names = str_is(type, "pg") ? pg_names : local_names};
    for (size_t i = 0; i < init->flag_count; i++)
        take_flag(&collector, init->flags[i]);
    return diags->error_count == errors && (init->reconfigure || check_unchanged(&collector)) &&
           write_values(&collector);
}
