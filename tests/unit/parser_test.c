#include "lexer/lexer.h"
#include "parser/parse.h"
#include "tests/unit/tree_text.h"
#include "tests/unit/unit.h"

static const Source *source_of(Arena *arena, const char *text)
{
    return source_new(arena, "test", str_of(text));
}

/* Each diagnostic as "line:column summary", with "; " between them. */
static Str listed(Arena *arena, Diags *diags)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < diags->count; i++) {
        const Diag *diag = diags->items[i];
        Position at = source_position(diag->span.source, diag->span.start);
        g_string_append_printf(text, "%s%u:%u %s", i ? "; " : "", at.line, at.column,
                               diag->summary);
    }
    diags_clear(diags);
    return str_take(arena, text);
}

static Str diagnostics_of(Arena *arena, Str text)
{
    Diags diags = {0};
    parse_file(arena, source_new(arena, "test", text), true, &diags);
    return listed(arena, &diags);
}

static void test_expression_trees(void **state)
{
    static const char *const cases[][2] = {
        {"a || b && c == d + e * -f", "(|| a (&& b (== c (+ d (* e (- f))))))"},
        {"a - b - c", "(- (- a b) c)"},
        {"a-1", "a-1"},
        {"a ? b : c ? d : e", "(conditional a b (conditional c d e))"},
        {"!a.b[0]", "(! (index (.b a) 0))"},
        {"a[*].b[0]", "(splat a (index (.b (splat_item)) 0))"},
        {"a.*.b[0]", "(index (splat a (.b (splat_item))) 0)"},
        {"a.*.b.0", "(splat a (index (.b (splat_item)) 0))"},
        {"a[*].b[*].c", "(splat a (splat (.b (splat_item)) (.c (splat_item))))"},
        {"b[for]", "(index b for)"},
        {"[for in in in : in if if]", "(for ,in in in if)"},
        {"{for k, v in m :\n k => v...}", "(for k,v... m k v)"},
        {"{null = 1, (a) : 2\n b.c = 3}", "(object \"null\" 1 (parentheses a) 2 (.c b) 3)"},
        {"p :: q::f(1, x...)", "(p::q::f... 1 x)"},
        {"\"$<a>=b\"", "(template (interpolation a) \"=b\")"},
        {"\"$<(a > b)>$$<\"", "(template (interpolation (parentheses (> a b))) \"$<\")"},
        {"\"$<\">\">\"", "(template (interpolation \">\"))"},
        {"\"${a}\"", "(template unwrap (interpolation a))"},
        {"\"%{if a}b%{endif}\"", "(template (template_if a (template \"b\") (template)))"},
        {"<<E\r\na\r\n  E", "\"a\\n\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Diags diags = {0};
        const Expr *expr = parse_expression(*state, source_of(*state, cases[i][0]), true, &diags);
        assert_str(listed(*state, &diags), "");
        assert_str(expr_text(*state, expr), cases[i][1]);
    }
}

static void test_files_as_people_save_them(void **state)
{
    static const char *const variants[] = {
        "b \"x\" {\n  a = <<E\nt\nE\n}\n",
        "\ufeffb \"x\" {\n  a = <<E\nt\nE\n}",
        "b \"x\" { # c\r\n\ta = <<E\r\nt\r\nE\r\n} // d\r\n",
        "/* caf\xe9\n */ b x {\n  a = \"t\\n\"  \n\n}  \n\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        Diags diags = {0};
        const Body *body = parse_file(*state, source_of(*state, variants[i]), true, &diags);
        assert_str(listed(*state, &diags), "");
        assert_str(body_text(*state, body), "b \"x\" {a=\"t\\n\";}");
    }
}

static void test_one_mistake_gives_one_error(void **state)
{
    static const char *const cases[][2] = {
        {"a = \"b\nc = 1", "1:5 Unclosed string"},
        {"x {\n  a = \"one\n  two\"\n}", "2:7 Unclosed string"},
        {"x { a = \"b }\ny {}", "1:9 Unclosed string"},
        {"a = \"${b\"\nc = 1", "1:6 Unclosed interpolation"},
        {"a = \"$<b\"", "1:6 Unclosed interpolation"},
        {"x {\n  a = [1,\n  b = 2\n}", "2:7 Unclosed bracket"},
        {"x {\n  a = f(1]\n}", "2:10 Unmatched bracket"},
        {"x {\n  a = 1\n}\n}", "4:1 Unmatched bracket"},
        {"x {\n  a = 1\n\ny {\n  b = 2\n}", "1:3 Unclosed block"},
        {"x {\n  y {\n    a = 1\n}\nz {}", "2:5 Unclosed block"},
        {"x {\n  a = {\n    b = 1\n  c = 2\n}", "2:7 Unclosed object"},
        {"x {\n  y {\n    a = 1\n}\nz {\n  a = <<E\nt\nE\n  b = 1\n}", "2:5 Unclosed block"},
        {"x \"y\"\na = 1\n}", "1:6 Missing brace"},
        {"x {\n  a = f(1,\n  2)\n  b = f(1,\n  2)\n  y {\n    c = 1\n  y {\n  }\n}",
         "6:5 Unclosed block"},
        {"x \"y\"\n  a = 1\n}", "1:6 Missing brace"},
        {"x \"y\"\n{\n  a = 1\n}", "1:6 Missing brace"},
        {"x {\n  y \"z\"\n    # c\n    a = 1\n  }\n}", "2:8 Missing brace"},
        {"x {\n  a =\n    b = 1\n    c = 2\n  }\n  d = 3\n}", "2:6 Missing brace"},
        {"x {\n  a =\n    1,\n    2,\n  ]\n}", "2:6 Missing bracket"},
        {"x {\n  a = f(g(\n    b = 1\n  }))\n  c = 2\n}", "2:11 Missing brace"},
        {"x {\n  a = f(g{\n    b = 1\n  }))\n  c = 2\n}", "2:10 Unmatched bracket"},
        {"x {\n  a = f([[\n    1,\n  ])\n}", "2:9 Unclosed bracket"},
        {"x {\n  a = b = 1 }\n  c = 2\n}", "2:13 Unmatched bracket"},
        {"x {\n  y {\n  }}\n  a = 1\n}", "3:4 Unmatched bracket"},
        {"x {\n  a = {\n    b = 1 }\n    c = 2\n  }\n}", "3:11 Unmatched bracket"},
        {"a = <-E\n  b = 'c'\nE\n", "1:5 Invalid start of a heredoc"},
        {"a = 1 <b\nc = 2 <-d\n", ""},
        {"x {\n  a = f(<<E\nt\nE)\n}", "2:9 Unclosed heredoc"},
        {"x {\ny {\na = <<E\nt\n}\n}", "3:5 Unclosed heredoc"},
        {"a = <<\"E\"\n@\nE\n", "1:5 Invalid start of a heredoc"},
        {"a = <<E \n@\nE\n", "1:5 Invalid start of a heredoc"},
        {"x {\n/* a\n}", "2:1 Unclosed comment"},
        {"x { a = 1\n}", "1:5 Missing newline"},
        {"x {\n  a = 1 }", "2:9 Missing newline"},
        {"x { y {} }", "1:5 Missing newline"},
        {"x {} y {}", "1:6 Missing newline"},
        {"x { a = 1, b = 2 }", "1:10 Unexpected comma"},
        {"x \"y\" = {\n  a = 1\n}", "1:7 Unexpected ="},
        {"x \"${y}\" {}", "1:4 Interpolation in a label"},
        {"\"a\" = 1", "1:1 Expected an argument or a block"},
        {"a: 1", "1:2 Expected ="},
        {"a = 1\na = 2", "2:1 Repeated argument"},
        {"a = 1 +\n  2", "1:8 Missing expression"},
        {"a = [1 2]", "1:8 Missing comma"},
        {"a = {b 1}", "1:8 Missing = after the key"},
        {"a = b ? c", "1:10 Missing colon"},
        {"a = b and c", "1:7 Unknown operator"},
        {"a = var.", "1:9 Missing attribute name"},
        {"a = {for = 1}", "1:6 Incomplete for expression"},
        {"a = [for(1)]", "1:6 Incomplete for expression"},
        {"a = [for b c : b]", "1:12 Incomplete for expression"},
        {"a = b.0.1", "1:6 Invalid index"},
        {"a = b.*.c.*", "1:10 Nested splat"},
        {"a = b[\n*]", "1:6 Broken splat"},
        {"a = 10.0.0.1", "1:5 Invalid number"},
        {"a = 30s", "1:7 Invalid number"},
        {"a = \"\\q\\z\"", "1:6 Invalid escape"},
        {"a = \"\\ud800\"", "1:6 Invalid escape"},
        {"a = \"%{if b}\"", "1:6 Unclosed directive"},
        {"a = \"%{if b}%{endfor}\"", "1:13 Unexpected directive"},
        {"a = \"%{else}\"", "1:6 Unexpected directive"},
        {"a = \"%{if b}%{else if c}%{endif}\"", "1:20 Invalid directive"},
        {"a = 'b { c'", "1:5 Single quotes"},
        {"a = ${b}", "1:5 Invalid character"},
        {"a = \u201cb\u201d\nc = [\u201c//\u201d]", "1:5 Curly quotes"},
        {"x {\n\u00a0a = 1\n}\nb\u00a0= 2", "2:1 Invalid space"},
        {"a = \"caf\xe9\"\nb = \"\xe0\"", "1:9 Text is not UTF-8"},
        {"a = 1\rb = 2\r", "1:6 Invalid newline"},
        {"# a\rb = 2\r", "1:4 Invalid newline"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_str(diagnostics_of(*state, str_of(cases[i][0])), cases[i][1]);
    assert_str(diagnostics_of(*state, STR("\xff\xfe"
                                          "a\0=\0")),
               "1:1 Text is UTF-16, not UTF-8");
    assert_str(diagnostics_of(*state, STR("a\0=\0"
                                          "1\0")),
               "1:1 Text is UTF-16, not UTF-8");
    assert_str(diagnostics_of(*state, STR(" \0 \0#\0")), "1:1 Text is UTF-16, not UTF-8");
    assert_str(diagnostics_of(*state, STR(" #\0x\0")), "1:1 Text is UTF-16, not UTF-8");
}

static void test_recovery_keeps_the_rest(void **state)
{
    const char *text = "x {\n  a = [1,\n  b = 1 2\n  c = 3\n\n"
                       "y = 'z' {\n  d = 4\n}\n"
                       "w 1 {\n  e = 5\n}\n"
                       "v {\n  f = 6\n}\n";
    Diags diags = {0};
    const Body *body = parse_file(*state, source_of(*state, text), false, &diags);
    assert_str(listed(*state, &diags),
               "1:3 Unclosed block; 2:7 Unclosed bracket; 3:9 Extra text after the expression; "
               "6:5 Single quotes; 9:3 Expected = or {");
    assert_str(body_text(*state, body), "y=(error);x {a=(error);b=(error);c=3;}v {f=6;}");
    assert_true(body->damaged && body->blocks[0].body.damaged);
    assert_false(body->blocks[1].body.damaged);
}

static void test_fixes(void **state)
{
    static const char *const cases[][2] = {
        {"a = \"cc -c $< -o $@\"", "a = \"cc -c $$< -o $@\""},
        {"a = \"cat $< > out\"", "a = \"cat $$< > out\""},
        {"a = \"sort $<file >out\"", "a = \"sort $$<file >out\""},
        {"a = \"${B:-c}\"", "a = \"$${B:-c}\""},
        {"a = <<E\n${#b[@]}\nE", "a = <<E\n$${#b[@]}\nE"},
        {"a = \"curl -w %{http_code}\"", "a = \"curl -w %%{http_code}\""},
        {"a = \"%{if b}%{endfi}\"", "a = \"%{if b}%{endif}\""},
        {"a = 'say \"b\"'", "a = \"say \\\"b\\\"\""},
        {"a = \"C:\\temp\\new\"", "a = \"C:\\\\temp\\\\new\""},
        {"a = \"C:\\Users\"", "a = \"C:\\\\Users\""},
        {"a = b or c", "a = b || c"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Diags diags = {0};
        Str text = str_of(cases[i][0]);
        parse_file(*state, source_of(*state, text.ptr), true, &diags);
        assert_int_equal(diags.count, 1);
        DiagLabel fix = diags.items[0]->fix;
        assert_non_null(fix.text);
        assert_str(str_printf(*state, "%.*s%s%s", (int)fix.span.start, text.ptr, fix.text,
                              text.ptr + fix.span.end),
                   cases[i][1]);
        diags_clear(&diags);
        assert_str(diagnostics_of(*state, str_of(cases[i][1])), "");
    }
    assert_str(diagnostics_of(*state, STR("a = \"name:\\tvalue x:\\ty $< b >\"")), "");
}

/* `start`, `open` and `close` that many times around `middle`. */
static Str nested(Arena *arena, const char *start, const char *open, const char *middle,
                  const char *close, size_t times)
{
    GString *text = g_string_new(start);
    for (size_t i = 0; i < times; i++)
        g_string_append(text, open);
    g_string_append(text, middle);
    for (size_t i = 0; i < times; i++)
        g_string_append(text, close);
    return str_take(arena, text);
}

static void test_limits(void **state)
{
    static const struct {
        const char *start, *open, *middle, *close;
        size_t most;
        const char *summary;
    } cases[] = {
        {"a = ", "(", "1", ")", MAX_NESTING, "Nesting is too deep"},
        {"a = ", "\"${", "1", "}\"", MAX_NESTING / 2, "Nesting is too deep"},
        {"", "b {\n", "", "}\n", MAX_NESTING, "Nesting is too deep"},
        {"a = ", "1 + ", "1", "", MAX_TREE_HEIGHT, "Expression is too deep"},
        {"a = ", "!", "b", "", MAX_TREE_HEIGHT, "Expression is too deep"},
        {"a = ", "b ? c : ", "d", "", MAX_TREE_HEIGHT, "Expression is too deep"},
        {"a = ", "", "b", ".c", MAX_TREE_HEIGHT, "Expression is too deep"},
        {"a = ", "", "b", "[*]", MAX_TREE_HEIGHT, "Expression is too deep"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const size_t sizes[] = {cases[i].most, cases[i].most + 1, 50 * cases[i].most};
        for (size_t j = 0; j < G_N_ELEMENTS(sizes); j++) {
            Str found = diagnostics_of(*state, nested(*state, cases[i].start, cases[i].open,
                                                      cases[i].middle, cases[i].close, sizes[j]));
            assert_str(found.len ? str_of(strchr(found.ptr, ' ') + 1) : found,
                       j ? cases[i].summary : "");
        }
    }

    Diags diags = {0};
    Str directives = nested(*state, "", "%{if a}", "", "%{endif}", 50 * MAX_TREE_HEIGHT);
    parse_template(*state, source_of(*state, directives.ptr), false, &diags);
    assert_true(str_ends_with(listed(*state, &diags), STR("Expression is too deep")));

    Str errors = nested(*state, "", "a = \"C:\\temp\"\nb = @\n", "", "", 2 * MAX_SYNTAX_ERRORS);
    parse_file(*state, source_of(*state, errors.ptr), false, &diags);
    assert_int_equal(diags.count, 2 * MAX_SYNTAX_ERRORS);
    assert_int_equal(diags.error_count, MAX_SYNTAX_ERRORS);
    diags_clear(&diags);
}

static void test_token_limit(void **state)
{
    size_t length = MAX_TOKENS + 1;
    Tokens tokens = {.text = {memset(arena_alloc(*state, length, 1), ',', length), length}};
    lexer_run(&tokens, SYNTAX_FILE, false);
    assert_int_equal(tokens.diags.count, 1);
    assert_string_equal(tokens.diags.items[0]->summary, "File is too large");
    tokens_clear(&tokens);
}

static void test_spans_in_json(void **state)
{
    const Source *file = source_of(*state, "[\"\\u00e9\\ud83d\\ude80\\n${f(\\\"x\\\", name)}\"]");
    Span string = {file, 1, (uint32_t)file->text.len - 1};
    Diags diags = {0};
    const Expr *expr =
        parse_json_template(*state, string, STR("\u00e9\U0001F680\n${f(\"x\", name)}"), &diags);
    assert_int_equal(diags.count, 0);
    const Expr *call = expr->template.parts[1]->interpolation.value;
    assert_str(span_text(call->call.arguments[0]->span), "\\\"x\\\"");
    assert_str(span_text(call->call.arguments[1]->span), "name");
}

static void test_wants_more(G_GNUC_UNUSED void **state)
{
    assert_true(parse_wants_more(STR("[1,\n"), true));
    assert_true(parse_wants_more(STR("<<E\ntext\n"), true));
    assert_true(parse_wants_more(STR("1 /* a"), true));
    assert_false(parse_wants_more(STR("<<E\ntext\nE"), true));
    assert_false(parse_wants_more(STR("[\"open\n"), true));
    assert_false(parse_wants_more(STR("1 +"), true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_expression_trees),
        ARENA_TEST(test_files_as_people_save_them),
        ARENA_TEST(test_one_mistake_gives_one_error),
        ARENA_TEST(test_recovery_keeps_the_rest),
        ARENA_TEST(test_fixes),
        ARENA_TEST(test_limits),
        ARENA_TEST(test_token_limit),
        ARENA_TEST(test_spans_in_json),
        cmocka_unit_test(test_wants_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
