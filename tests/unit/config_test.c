/* Runs the cases in tests/unit/config, and checks what data cannot: needs, uses, previews and
 * versions.
 *
 * A case starts with "=== title". Its text is main.prov, until a line "-- NAME --" starts another
 * file. These lines are left out of the files, and speak of the line above them:
 *
 *     ^ error: TEXT      an error starts there, and its message holds TEXT; likewise "warning"
 *     ^ fix: TEXT        that message's fix turns the line into TEXT, indentation aside
 *
 * Any other message fails the case. */
#include "config/files.h"
#include "config/inputs.h"
#include "config/validate.h"
#include "config/version.h"
#include "engine/catalog.h"
#include "tests/unit/unit.h"
#include "value/print.h"
#include "views/diagnostics.h"
#include "views/masking.h"

typedef struct {
    const char *place; /* main.prov:3: */
    Str severity;
    Str text;
    Str fixed; /* or empty */
} Expected;

typedef struct {
    Str title;
    const Source **files;
    size_t file_count;
    Expected *expected;
    size_t expected_count;
} Case;

static void read_expectation(Arena *arena, Case *test, const char *file, size_t line, Str text)
{
    Str word;
    str_next(&text, ':', &word);
    if (str_is(word, "fix")) {
        test->expected[test->expected_count - 1].fixed = str_trim(text);
        return;
    }
    Expected expected = {str_printf(arena, "%s:%zu:", file, line).ptr,
                         str_printf(arena, " %.*s: ", STR_ARG(word)), str_trim(text)};
    ARENA_APPEND(arena, test->expected, test->expected_count, expected);
}

/* Takes one file off `rest`. */
static void read_case_file(Arena *arena, Case *test, const char *name, Str *rest)
{
    GString *text = g_string_new(NULL);
    size_t count = 0;
    Str line;
    while (!str_starts_with(*rest, STR("=== ")) && !str_starts_with(*rest, STR("-- ")) &&
           str_next(rest, '\n', &line)) {
        if (str_starts_with(str_trim(line), STR("^ "))) {
            read_expectation(arena, test, name, count, str_from(str_trim(line), 2));
        } else {
            g_string_append_printf(text, "%.*s\n", STR_ARG(line));
            count++;
        }
    }
    ARENA_APPEND(arena, test->files, test->file_count,
                 source_new(arena, name, str_take(arena, text)));
}

static Case read_case(Arena *arena, Str *rest)
{
    Case test = {0};
    str_next(rest, '\n', &test.title);
    read_case_file(arena, &test, "main.prov", rest);
    for (Str line; str_starts_with(*rest, STR("-- ")) && str_next(rest, '\n', &line);)
        read_case_file(arena, &test, str_copy(arena, str_slice(line, 3, line.len - 3)).ptr, rest);
    return test;
}

static const Config *load(Arena *arena, const Case *test, Diags *diags)
{
    LoadOptions options = {NULL, &engine_catalog, test->files, test->file_count,
                           .overlay_only = true};
    return config_load(arena, &options, diags);
}

static Str fixed_line(Arena *arena, const Diag *diag)
{
    Span span = diag->fix.span;
    if (!diag->fix.text)
        return STR("(no fix)");
    Str text = span.source->text;
    Str fixed = str_printf(arena, "%.*s%s%s", (int)span.start, text.ptr, diag->fix.text,
                           text.ptr + span.end);
    return str_trim(source_line(source_new(arena, "fixed", fixed),
                                source_position(span.source, span.start).line));
}

/* Crosses off the expectation that `diag` meets. */
static bool was_expected(Arena *arena, Case *test, const Diag *diag)
{
    GString *shown = g_string_new(NULL);
    diagnostic_short(shown, diag);
    Str text = str_take(arena, shown);
    Str fixed = fixed_line(arena, diag);

    for (size_t i = 0; i < test->expected_count; i++) {
        const Expected *expected = &test->expected[i];
        if (str_starts_with(text, str_of(expected->place)) &&
            str_find(text, expected->severity) != STR_NOT_FOUND &&
            str_find(text, expected->text) != STR_NOT_FOUND &&
            (expected->fixed.len == 0 || str_equal(fixed, expected->fixed))) {
            test->expected[i] = test->expected[--test->expected_count];
            return true;
        }
    }
    print_error("%.*s\n  unexpected: %s  fix: %.*s\n", STR_ARG(test->title), text.ptr,
                STR_ARG(fixed));
    return false;
}

static bool run_case(Arena *arena, Case *test)
{
    Diags diags = {0};
    const Config *config = load(arena, test, &diags);
    config_validate(arena, config, &diags);
    config_preview(arena, config, NULL);
    for (size_t i = 0; i < test->file_count; i++) {
        if (inputs_is_file(test->files[i]->name))
            inputs_check_file(arena, config, test->files[i], &diags);
    }

    bool ok = true;
    for (size_t i = 0; i < diags.count; i++)
        ok = was_expected(arena, test, diags.items[i]) && ok;
    for (size_t i = 0; i < test->expected_count; i++)
        print_error("%.*s\n  missing: %s %.*s\n", STR_ARG(test->title), test->expected[i].place,
                    STR_ARG(test->expected[i].text));
    diags_clear(&diags);
    return ok && test->expected_count == 0;
}

static bool is_case_file(const char *name)
{
    return g_str_has_suffix(name, ".cases");
}

static void cases_give_exactly_their_messages(void **state)
{
    Arena *arena = *state;
    const char *top = g_getenv("srcdir");
    const char **names =
        files_list(arena, &(LoadOptions){top}, STR("tests/unit/config"), is_case_file);
    assert_true(names && *names);

    size_t failures = 0;
    for (; names && *names; names++) {
        Str rest = files_read(arena, &(LoadOptions){top}, *names)->text;
        while (rest.len) {
            Case test = read_case(arena, &rest);
            failures += !run_case(arena, &test);
        }
    }
    assert_int_equal(failures, 0);
}

static const Config *load_valid(Arena *arena, const char *text)
{
    Str rest = str_printf(arena, "===\n%s", text);
    Case test = read_case(arena, &rest);
    Diags diags = {0};
    const Config *config = load(arena, &test, &diags);
    assert_int_equal(diags.count, 0);
    return config;
}

/* Of two with one address, the first: a module's call, and not its end. */
static const Decl *decl_named(const Config *config, const char *address)
{
    size_t i = 0;
    while (i + 1 < config->decl_count && !str_is(config->decls[i]->address, address))
        i++;
    assert_string_equal(config->decls[i]->address.ptr, address);
    return config->decls[i];
}

static void assert_needs(const Config *config, const char *address, const char *expected)
{
    const Decl *decl = decl_named(config, address);
    g_autoptr(GString) needs = g_string_new(NULL);
    for (size_t i = 0; i < decl->need_count; i++) {
        const Need *need = &decl->needs[i];
        assert_true(need->decl->order < decl->order);
        g_string_append_printf(needs, "%s%s%s%s", i ? " " : "", need->decl->address.ptr,
                               need->decl->kind == DECL_END ? "(end)" : "",
                               need->explicit ? "!" : "");
    }
    assert_string_equal(needs->str, expected);
}

static const char sample[] =
    "output \"one\" { value = module.m.first }\n"
    "output \"all\" { value = module.m }\n"
    "resource \"task\" \"last\" {\n"
    "  input      = [local.name, local.name]\n"
    "  depends_on = [module.m]\n"
    "  provisioner \"local-exec\" { command = \"${task.last.id} ${var.port}\" }\n"
    "}\n"
    "module \"m\" {\n"
    "  source = \"./m\"\n"
    "  given  = local.name\n"
    "}\n"
    "locals { name = \"web-${var.port}\" }\n"
    "variable \"port\" { default = 80 }\n"
    "-- m/main.tf --\n"
    "variable \"given\" {}\n"
    "output \"first\" { value = upper(var.given) }\n"
    "output \"second\" { value = 2 }\n";

static void declarations_need_only_what_they_use(void **state)
{
    const Config *config = load_valid(*state, sample);
    assert_needs(config, "output.one", "module.m module.m.output.first");
    assert_needs(config, "output.all", "module.m module.m(end)");
    assert_needs(config, "task.last", "module.m! module.m(end)! local.name var.port");
    assert_needs(config, "module.m", "");
    assert_needs(config, "module.m.var.given", "module.m local.name");
}

static void uses_point_at_names(void **state)
{
    const Module *root = load_valid(*state, sample)->root;
    assert_int_equal(root->use_count, 11);
    for (size_t i = 0; i < root->use_count; i++)
        assert_true(str_equal(span_text(root->uses[i].span), root->uses[i].decl->name));
}

static void previews_follow_defaults_and_inputs_through_modules(void **state)
{
    Arena *arena = *state;
    const Config *config = load_valid(arena, sample);
    const Decl *output = decl_named(config, "output.one");
    const Value *value = preview_value(config_preview(arena, config, NULL), output);
    assert_str(value_brief(arena, value, 80), "\"WEB-80\"");

    Entry port = {STR("port"), value_int(arena, 22)};
    value = preview_value(config_preview(arena, config, value_object(arena, &port, 1)), output);
    assert_str(value_brief(arena, value, 80), "\"WEB-22\"");
}

static void validate_hands_on_the_constant_locals(void **state)
{
    const Config *config = load_valid(*state, "variable \"v\" {}\n"
                                              "locals {\n"
                                              "  fixed  = local.base + 1\n"
                                              "  base   = 1\n"
                                              "  varied = length([var.v])\n"
                                              "  secret = [sensitive(1)]\n"
                                              "  late   = timestamp()\n"
                                              "}\n");
    Diags diags = {0};
    const Value *const *values = config_validate(*state, config, &diags);
    assert_int_equal(values[decl_named(config, "local.fixed")->order]->integer, 2);
    assert_null(values[decl_named(config, "local.varied")->order]);
    assert_null(values[decl_named(config, "local.secret")->order]);
    assert_null(values[decl_named(config, "local.late")->order]);
}

static void versions_meet_constraints(void **state)
{
    (void)state;
    static const struct {
        const char *version, *constraints;
        bool meets;
    } cases[] = {
        {"1.2.3", "1.2.3", true},
        {"1.2.0", "= 1.2", true},
        {"1.2.3", "1.2.4", false},
        {"1.10.0", ">= 1.9, < 2", true},
        {"2.0.0", ">= 1.9, < 2", false},
        {"1.9.0", "~> 1.2", true},
        {"2.0.0", "~> 1.2", false},
        {"1.2.9", "~>1.2.3", true},
        {"1.3.0", "~> 1.2.3", false},
        {"1.2.2", "~> 1.2.3", false},
        {"1.0.0", "!= 1.0.0", false},
        {"2.0.0-rc1", ">= 1.0", false},
        {"2.0.0-rc1", "2.0.0-rc1", true},
        {"1.0.0", "newest", false},
        {"", ">= 0", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (version_meets(str_of(cases[i].version), str_of(cases[i].constraints)) != cases[i].meets)
            fail_msg("%s against %s", cases[i].version, cases[i].constraints);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(cases_give_exactly_their_messages),
        ARENA_TEST(declarations_need_only_what_they_use),
        ARENA_TEST(uses_point_at_names),
        ARENA_TEST(previews_follow_defaults_and_inputs_through_modules),
        ARENA_TEST(validate_hands_on_the_constant_locals),
        cmocka_unit_test(versions_meet_constraints),
    };
    Arena *arena = arena_new();
    masking_start(secrets_new(arena));
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(arena);
    return failed;
}
