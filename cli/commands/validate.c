#include "analysis/analysis.h"
#include "cli/workdir_flags.h"
#include "config/inputs.h"
#include "providers/plugin/plugin.h"
#include "testing/suite.h"
#include "views/diagnostics.h"
#include "views/terminal.h"

static size_t count_of(const Diags *diags, Severity severity)
{
    size_t count = 0;
    for (size_t i = 0; i < diags->count; i++)
        count += diags->items[i]->severity == severity;
    return count;
}

/* Loading and validating find things stage by stage, but people read a file from the top. */
static int compare_places(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    Span a = (*(const Diag *const *)left)->span;
    Span b = (*(const Diag *const *)right)->span;
    int order = g_strcmp0(a.source ? a.source->name : NULL, b.source ? b.source->name : NULL);
    return order ? order : (a.start > b.start) - (a.start < b.start);
}

static void report_json(GString *out, const Diags *diags, bool valid)
{
    JsonWriter json = {out, .pretty = true};
    json_open(&json, '{');
    json_field(&json, "format_version", STR("1.0"));
    json_field_bool(&json, "valid", valid);
    json_field_int(&json, "error_count", (int64_t)count_of(diags, SEVERITY_ERROR));
    json_field_int(&json, "warning_count", (int64_t)count_of(diags, SEVERITY_WARNING));
    json_field_open(&json, "diagnostics", '[');
    for (size_t i = 0; i < diags->count; i++)
        diagnostic_json(&json, diags->items[i]);
    json_close(&json, ']');
    json_close(&json, '}');
    g_string_append_c(out, '\n');
}

static void report_text(GString *out, Invocation *call, bool valid)
{
    size_t warnings = count_of(&call->diags, SEVERITY_WARNING);
    bool no_errors = diagnostics_flush(&call->diags, call->color);
    if (valid)
        g_string_append_printf(out, "%sSuccess!%s The configuration is valid%s.\n",
                               styled(call->color, STYLE_GREEN), styled(call->color, STYLE_RESET),
                               warnings ? ", though see the warnings above" : "");
    else if (no_errors)
        diag_error(&call->diags, NO_SPAN, "%zu warning%s, and -strict allows none", warnings,
                   warnings == 1 ? "" : "s");
}

static void check(Arena *arena, const Config *config, Diags *diags)
{
    Analysis analysis = {
        .arena = arena, .config = config, .validated = config_validation(arena, config, diags)};
    analysis_check_types(&analysis, NULL, diags);
    ShellCache *cache = shell_cache_new();
    analysis_check_shell(&analysis, cache, diags);
    shell_cache_free(cache);
}

static void check_tests(Invocation *call, const Config *config)
{
    Diags *diags = &call->diags;
    bool is_sound = diags->error_count == 0;
    const TestSuite *suite =
        test_suite_load(call->arena, &config->options,
                        flag_text(call, "test-directory", DEFAULT_TEST_FOLDER), diags);
    if (is_sound && diags->error_count == 0)
        test_suite_check(call->arena, suite, config, true, diags);
}

static int run(Invocation *call)
{
    Diags *diags = &call->diags;
    const char *format = flag_on(call, "json", false) ? "json" : flag_text(call, "format", "text");
    if (!g_strv_contains((const char *[]){"text", "short", "json", NULL}, format)) {
        diag_hint(diag_error(diags, NO_SPAN, "Unknown format \"%s\"", format),
                  "Write -format=text, -format=short or -format=json.");
        return 1;
    }

    LoadOptions options = flags_load_options(call);
    options.folder = call->operand_count ? call->operands[0] : NULL;
    options.decrypter = NULL;
    options.allows_bare_imports = true;
    options.providers = plugins_new(call->arena, options.folder, true);
    plugins_allow_missing(options.providers);
    const Config *config = config_load(call->arena, &options, diags);
    check(call->arena, config, diags);
    bool has_values = flag_text(call, "var", NULL) || flag_text(call, "var-file", NULL);
    if (diags->error_count == 0 && has_values)
        inputs_collect(call->arena, config, &(InputOptions){.missing_is_unknown = true}, diags);
    else if (diags->error_count == 0)
        inputs_review(call->arena, config, diags);
    if (!flag_on(call, "no-tests", false))
        check_tests(call, config);
    if (diags->count)
        g_qsort_with_data(diags->items, (gint)diags->count, sizeof *diags->items, compare_places,
                          NULL);
    bool valid = flag_on(call, "strict", false) ? diags->count == 0 : diags->error_count == 0;

    g_autoptr(GString) out = g_string_new(NULL);
    if (strcmp(format, "text") == 0) {
        report_text(out, call, valid);
    } else {
        if (strcmp(format, "json") == 0)
            report_json(out, diags, valid);
        for (size_t i = 0; strcmp(format, "short") == 0 && i < diags->count; i++)
            diagnostic_short(out, diags->items[i]);
        diags_clear(diags);
    }
    terminal_write(stdout, out);
    return valid ? 0 : 1;
}

static const Option options[] = {
    {"json", NULL, "Print one JSON object, in the shape of terraform validate -json."},
    {"format", "FORMAT", "text, json, or short for file:line:col: error: ... lines."},
    {"strict", NULL, "Fail on warnings too."},
    {"compact-warnings", NULL, IGNORED_FLAG},
    {"no-tests", NULL, "Leave the test files out."},
    {"query", NULL, IGNORED_FLAG},
    {"test-directory", "FOLDER", TEST_FOLDER_HELP},
    {0},
};

const Command command_validate = {
    .name = "validate",
    .operands = "[FOLDER]",
    .max_operands = 1,
    .summary = "Check the configuration, with no variable values, state or hosts.",
    .example = "hclrun validate -strict -format=short",
    .options = {options, variable_options},
    .run = run,
};
