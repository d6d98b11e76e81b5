#include "tests/unit/unit.h"

#include "base/base64.h"
#include "base/duration.h"
#include "mask/lines.h"
#include "mask/substring_set.h"
#include "steps/connection/connection.h"
#include "steps/pending_writes.h"

static void add_line(void *out, Str line)
{
    str_append(out, line);
    g_string_append_c(out, '|');
}

/* The lines of `text` when it arrives in reads of `size` bytes, each followed by a bar. */
static Str shown(Arena *arena, Secrets *secrets, Str text, size_t size)
{
    GString *out = g_string_new(NULL);
    Lines lines = {secrets, add_line, out};
    for (size_t at = 0; at < text.len; at += size)
        lines_feed(&lines, str_slice(text, at, MIN(at + size, text.len)));
    lines_finish(&lines);
    return str_take(arena, out);
}

static void output_is_the_same_however_it_is_cut(void **state)
{
    static const struct {
        Str given;
        const char *expected;
    } cases[] = {
        {STR_INIT("a\nb\r\n\nc\r\r\nd"), "a|b||c|d|"},
        {STR_INIT("\r1%\r2%\r\n\r\nx\n"), "1%|2%||x|"},
        {STR_INIT("a\0b\a\b\tc\x7f"), "ab\tc|"},
        {STR_INIT("\033[1;31mred\033(B\033[m\033c."), "red.|"},
        {STR_INIT("\033]0;title\a1\033]8;;u\033\\2\033Pq\n3"), "12|3|"},
        {STR_INIT("é \xc2\x9b \xff \xe6\x97"), "é \ufffd \ufffd \ufffd\ufffd|"},
        {STR_INIT("is hunter2, not hunter3"), "is (sensitive), not hunter3|"},
        {STR_INIT("hun\033[1mter2hunter2 hhunter2"), "(sensitive) h(sensitive)|"},
        {STR_INIT("<hunter2-and-more>"), "<(sensitive)>|"},
        {STR_INIT("  first line\r\n}\nsecond\tline"), "  (sensitive)|}|(sensitive)|"},
    };
    Secrets *secrets = secrets_new(*state);
    assert_true(secrets_add_text(secrets, STR(" hunter2\n")));
    assert_true(secrets_add_text(secrets, STR("ter2-and-more")));
    assert_true(secrets_add_text(secrets, STR("first line\r\n}\n  second\tline")));

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (size_t size = 1; size <= cases[i].given.len; size++)
            assert_str(shown(*state, secrets, cases[i].given, size), cases[i].expected);
    }
}

static void a_long_line_is_cut_between_characters_and_never_shows_a_secret(void **state)
{
    char secret[3 * MAX_SUBSTRING];
    for (size_t i = 0; i < sizeof secret; i++)
        secret[i] = (char)('A' + i * i % 23);
    Secrets *secrets = secrets_new(*state);
    secrets_add_text(secrets, (Str){secret, sizeof secret - 7});

    for (size_t before = 0; before < sizeof secret + 8; before += 7) {
        GString *text = g_string_new(before % 2 ? "." : "");
        while (text->len < MAX_OUTPUT_LINE - before)
            g_string_append(text, "é");
        g_string_append_len(text, secret, sizeof secret - 7);
        for (size_t i = 0; i < MAX_ESCAPED_SUBSTRING; i++)
            g_string_append(text, "é");

        Str result = shown(*state, secrets, str_take(*state, text), 1000);
        assert_in_range(str_find(result, STR("|")), 1, MAX_OUTPUT_LINE + strlen(MASK));
        assert_non_null(strstr(result.ptr, MASK));
        assert_null(strpbrk(result.ptr, "ABCDEFGHIJKLMNOPQRSTUVW"));
        assert_null(strstr(result.ptr, "\ufffd"));
    }
}

static void an_escaped_secret_is_masked_wherever_a_long_line_is_cut(void **state)
{
    Str secret = str_take(*state, g_string_append(g_string_new("é"), "<&>\"%41 "));
    for (int i = 0; i < 4; i++)
        secret = str_printf(*state, "%s%d%s", secret.ptr, i, secret.ptr);
    g_autofree char *escaped = g_uri_escape_string(secret.ptr, NULL, false);
    Secrets *secrets = secrets_new(*state);
    secrets_add_text(secrets, secret);

    for (size_t before = 0; before < strlen(escaped); before += 13) {
        Str text = str_printf(*state, "%*s%s%*s", MAX_OUTPUT_LINE - (int)before, "", escaped,
                              MAX_ESCAPED_SUBSTRING, "");
        Str result = shown(*state, secrets, text, 1000);
        assert_non_null(strstr(result.ptr, MASK));
        assert_null(strpbrk(result.ptr, "ABCDEF3456789"));
    }
}

static void base64_is_found_for_any_part_of_a_long_secret(void **state)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < 2000; i++)
        g_string_append_printf(text, "%u~?", i * 2654435761U);
    Str secret = {text->str, text->len};
    Secrets *secrets = secrets_new(*state);
    secrets_add_text(secrets, secret);
    for (size_t at = 0; at + 24 <= secret.len; at += 7) {
        Str coded = base64_encode(*state, str_slice(secret, at, at + 24));
        assert_true(secrets_occur_in(secrets, coded));
    }
    assert_false(
        secrets_occur_in(secrets, base64_encode(*state, STR("some other text of 24 bytes"))));
}

static void a_secret_is_maskable_from_its_least_length(void **state)
{
    Secrets *secrets = secrets_new(*state);
    assert_true(secrets_add_text(secrets, str_slice(STR("k7wq2xyz"), 0, MIN_SECRET_LENGTH)));
    assert_false(secrets_add_text(secrets, str_slice(STR("4821599"), 0, MIN_SECRET_LENGTH - 1)));
    assert_true(secrets_add_text(secrets, STR("long4821secret")));

    assert_false(secrets_cannot_mask(secrets, STR("login k7wq2")));
    assert_false(secrets_cannot_mask(secrets, STR("login long4821secret")));
    assert_true(secrets_cannot_mask(secrets, STR("login k7wq2 -p4821")));
    assert_true(secrets_cannot_mask(secrets, STR("made in some other way")));
}

static void only_the_marked_parts_of_a_value_are_secret(void **state)
{
    Arena *arena = *state;
    Entry *entries = ARENA_ARRAY(arena, Entry, 3);
    entries[0] = (Entry){STR("account"), value_string(arena, STR("deploy"))};
    entries[1] = (Entry){STR("code"), value_mark(arena, value_int(arena, 9081726))};
    entries[2] = (Entry){STR("word"), value_mark(arena, value_string(arena, STR("orchard")))};
    const Value *object = value_object(arena, entries, 3);
    Secrets *secrets = secrets_new(arena);
    Str text = STR("account deploy 9081726 orchard");

    secrets_add_value(secrets, object);
    assert_str(shown(arena, secrets, text, 64), "account deploy " MASK " " MASK "|");
    secrets_add_value(secrets, value_mark(arena, object));
    assert_str(shown(arena, secrets, text, 64), "account " MASK " " MASK " " MASK "|");
}

static void a_writer_is_found_through_a_deep_chain(void **state)
{
    enum {
        DEPTH = 200000
    };
    Decl *decls = ARENA_ARRAY(*state, Decl, DEPTH);
    for (size_t i = 1; i < DEPTH; i++) {
        decls[i].needs = arena_copy(*state, &(Need){&decls[i - 1]}, sizeof(Need));
        decls[i].need_count = 1;
    }
    PendingWrites *pending_writes = pending_writes_new(*state);
    pending_writes_add_anything(pending_writes, &decls[5], STR("task.build"));
    assert_str(pending_writes_upstream(pending_writes, &decls[DEPTH - 1]), "task.build");
    assert_str(pending_writes_upstream(pending_writes, &decls[5]), "");
}

static void a_written_path_touches_what_is_around_and_within_it(void **state)
{
    PendingWrites *pending_writes = pending_writes_new(*state);
    pending_writes_add_path(pending_writes, "out/./conf", STR("task.fetch"));
    assert_str(pending_writes_writer(pending_writes, "out/"), "task.fetch");
    assert_str(pending_writes_writer(pending_writes, "x/../out/conf/app"), "task.fetch");
    assert_str(pending_writes_writer(pending_writes, "out/config"), "");
}

static void endpoints_parse(void **state)
{
    static const char *const good[][2] = {
        {"edge", " edge 0"},    {"a@b@edge:22", "a@b edge 22"}, {"::1", " ::1 0"},
        {"u@[::1]", "u ::1 0"}, {"[::1]:65535", " ::1 65535"},
    };
    static const char *const bad[] = {"", "@h", "u@", "h:", "h:0", "h:65536", "[::1", "[::1]22"};
    Endpoint endpoint;

    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        assert_true(endpoint_parse(str_of(good[i][0]), &endpoint));
        assert_str(str_printf(*state, "%.*s %.*s %d", STR_ARG(endpoint.user),
                              STR_ARG(endpoint.host), endpoint.port),
                   good[i][1]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(endpoint_parse(str_of(bad[i]), &endpoint));
}

static void durations_parse(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *text;
        int64_t nanoseconds;
    } good[] = {
        {"0", 0},          {"1h30m", 5400000000000}, {"-1.5s", -1500000000},
        {".25ms", 250000}, {"+3µs", 3000},           {"9223372036854775807ns", INT64_MAX},
    };
    static const char *const bad[] = {"", "30", "s", ".s", "1d", "1 s", "1s2", "2562048h"};
    int64_t nanoseconds = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        assert_true(duration_parse(str_of(good[i].text), &nanoseconds));
        assert_int_equal(nanoseconds, good[i].nanoseconds);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(duration_parse(str_of(bad[i]), &nanoseconds));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(output_is_the_same_however_it_is_cut),
        ARENA_TEST(a_long_line_is_cut_between_characters_and_never_shows_a_secret),
        ARENA_TEST(an_escaped_secret_is_masked_wherever_a_long_line_is_cut),
        ARENA_TEST(base64_is_found_for_any_part_of_a_long_secret),
        ARENA_TEST(a_secret_is_maskable_from_its_least_length),
        ARENA_TEST(only_the_marked_parts_of_a_value_are_secret),
        ARENA_TEST(a_writer_is_found_through_a_deep_chain),
        ARENA_TEST(a_written_path_touches_what_is_around_and_within_it),
        ARENA_TEST(endpoints_parse),
        cmocka_unit_test(durations_parse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
