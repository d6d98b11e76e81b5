#include "tests/unit/unit.h"

#include "comm/windows/script.h"

/* `text` is lines with a "~" between them. */
static void assert_statement(const ScriptLanguage *language, const char *text, size_t expected)
{
    Str lines[8];
    size_t count = 0;
    for (Str rest = str_of(text); str_next(&rest, '~', &lines[count]);)
        count++;
    size_t found = language->count_statement(lines, count);
    if (found != expected)
        fail_msg("%s: %zu lines, not %zu", text, found, expected);
}

static void batch_blocks_span_lines(void **state)
{
    (void)state;
    const ScriptLanguage *batch = &batch_language;
    assert_statement(batch, "echo a~echo b", 1);
    assert_statement(batch, "echo :-(~echo b", 1);
    assert_statement(batch, "rem (~echo b", 1);
    assert_statement(batch, "echo a ^~b~echo c", 2);
    assert_statement(batch, "if exist a (~echo \")\" ^)~) else (~echo b~)~echo c", 5);
    assert_statement(batch, "for %%f in (*) do (~if a==b (echo c)~echo d)~echo e", 3);
    assert_statement(batch, "if a==b (\r~echo c\r~)~echo d", 3);
}

static void powershell_statements_span_lines(void **state)
{
    (void)state;
    const ScriptLanguage *shell = &powershell_language;
    assert_statement(shell, "'{' # (~b", 1);
    assert_statement(shell, "\"`\"(\"~b", 1);
    assert_statement(shell, "a~# note~b", 1);
    assert_statement(shell, "$a = 1 +~2 -AND~(3).~b~c", 4);
    assert_statement(shell, "docker build .~b", 1);
    assert_statement(shell, "[Flags()]~enum a { b }~c", 2);
    assert_statement(shell, "a~Else-Where", 1);
    assert_statement(shell, "a |~b `~c~d", 3);
    assert_statement(shell, "$a = @{~b = 'it''s }'~}~c", 3);
    assert_statement(shell, "if ($a)~{ b }~# note~ELSE { c }~d", 4);
    assert_statement(shell, "try { a }~catch { b }~finally { c }~d", 3);
    assert_statement(shell, "$a = @'~it's '@ {~'@~b", 3);
    assert_statement(shell, "<# a~( #> b~c", 2);
    assert_statement(shell, "do { a }~while ($b)~while ($c) { d }", 2);
}

static void powershell_quotes_every_kind_of_quote(void **state)
{
    assert_string_equal(powershell_quote(*state, "a'b\xe2\x80\x99 $c"),
                        "'a''b\xe2\x80\x99\xe2\x80\x99 $c'");
}

static void a_batch_value_must_fit_a_line(void **state)
{
    char *value = arena_alloc(*state, 8192, 1);
    memset(value, 'x', 8000);
    JobCommand command = {.environment = &(EnvVar){"A", value}, .environment_count = 1};
    CommError error = {0};
    Str text;
    assert_true(batch_language.write_setup(*state, &command, &text, &error));
    memset(value, 'x', 8191);
    assert_false(batch_language.write_setup(*state, &command, &text, &error));
    assert_non_null(strstr(error.text, "8191"));
    comm_error_clear(&error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batch_blocks_span_lines),
        cmocka_unit_test(powershell_statements_span_lines),
        ARENA_TEST(powershell_quotes_every_kind_of_quote),
        ARENA_TEST(a_batch_value_must_fit_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
