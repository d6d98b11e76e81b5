/* Loads, validates and previews a configuration. An input is up to four files with a NUL between
 * them: the root's, a module's in m/, an override file and a variable file. Each is JSON if it
 * starts with a brace or a bracket. */
#include "config/inputs.h"
#include "config/validate.h"
#include "engine/catalog.h"

#include <assert.h>

static const char *const names[][2] = {
    {"main.prov", "main.tf.json"},
    {"m/main.tf", "m/main.tf.json"},
    {"override.tf", "override.tf.json"},
    {"given.tfvars", "given.tfvars.json"},
};

static void check_span(Span span)
{
    assert(!span.source || (span.start <= span.end && span.end <= span.source->text.len));
}

static void check_order(const Config *config)
{
    for (size_t i = 0; i < config->decl_count; i++) {
        for (size_t j = 0; j < config->decls[i]->need_count; j++)
            assert(config->decls[i]->needs[j].decl->order < i);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    const Source *files[G_N_ELEMENTS(names)];
    Str rest = {(const char *)data, size};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Str text = STR("");
        str_next(&rest, '\0', &text);
        bool is_json = str_starts_with(text, STR("{")) || str_starts_with(text, STR("["));
        files[i] = source_new(arena, names[i][is_json], text);
    }

    Diags diags = {0};
    LoadOptions options = {NULL, &engine_catalog, files, G_N_ELEMENTS(files), .overlay_only = true};
    const Config *config = config_load(arena, &options, &diags);
    if (diags.error_count == 0)
        check_order(config);
    config_validate(arena, config, &diags);
    inputs_check_file(arena, config, files[G_N_ELEMENTS(files) - 1], &diags);

    Preview *preview = config_preview(arena, config, NULL);
    for (size_t i = 0; i < config->decl_count; i++)
        preview_scope(preview, config->decls[i]);
    for (size_t i = 0; i < diags.count; i++) {
        check_span(diags.items[i]->span);
        check_span(diags.items[i]->fix.span);
    }
    diags_clear(&diags);
    arena_free(arena);
    return 0;
}
