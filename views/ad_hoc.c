#include "views/ad_hoc.h"

#include "base/json.h"
#include "mask/lines.h"
#include "views/terminal.h"

#include <stdlib.h>

typedef struct {
    size_t number;
    Str label;
} Origin;

/* The instances that gave one result. */
typedef struct {
    Str text; /* a letter for the verdict, and then the lines to show */
    bool failed;
    Origin *origins;
    size_t origin_count;
} Group;

struct AdHocView {
    Arena *arena;
    Secrets *secrets;
    bool json, color;
    GHashTable *by_text;
    Group **groups;
    size_t group_count;
};

AdHocView *ad_hoc_view_new(Arena *arena, Secrets *secrets, bool json, bool color)
{
    AdHocView *view = ARENA_NEW(arena, AdHocView);
    *view = (AdHocView){
        .arena = arena,
        .secrets = secrets,
        .json = json,
        .color = color,
        .by_text = str_table_new(arena),
    };
    return view;
}

static void text_or_null(JsonWriter *json, const char *name, Str text)
{
    json_key(json, str_of(name));
    if (text.len)
        json_string(json, text);
    else
        json_null(json);
}

static void print_json(const AdHocResult *result)
{
    g_autoptr(GString) line = g_string_new(NULL);
    JsonWriter json = {.out = line};
    json_open(&json, '{');
    json_field(&json, "address", result->address);
    text_or_null(&json, "host", result->host);
    json_key(&json, STR("exit_code"));
    if (result->exit_code < 0)
        json_null(&json);
    else
        json_int(&json, result->exit_code);
    json_field(&json, "stdout", result->out);
    json_field(&json, "stderr", result->err);
    text_or_null(&json, "error", result->error);
    json_close(&json, '}');
    terminal_write(stdout, g_string_append_c(line, '\n'));
    fflush(stdout);
}

static void append_lines(const AdHocView *view, GString *out, const char *prefix, Str text)
{
    g_autoptr(GString) clean = g_string_new(NULL);
    lines_clean(view->secrets, clean, text);
    Str rest = {clean->str, clean->len};
    for (Str line; str_next(&rest, '\n', &line);)
        g_string_append_printf(out, "  %s%.*s\n", prefix, STR_ARG(line));
}

static void add_to_group(AdHocView *view, size_t number, const AdHocResult *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_lines(view, text, "", result->out);
    append_lines(view, text, "stderr: ", result->err);
    append_lines(view, text, "error: ", result->error);
    if (result->exit_code > 0)
        g_string_append_printf(text, "  exit status %d\n", result->exit_code);
    g_string_prepend_c(text, result->exit_code ? 'F' : 'S');

    Str key = {text->str, text->len};
    Group *group = g_hash_table_lookup(view->by_text, &key);
    if (!group) {
        group = ARENA_NEW(view->arena, Group);
        *group = (Group){.text = str_copy(view->arena, key), .failed = result->exit_code != 0};
        g_hash_table_insert(view->by_text, &group->text, group);
        ARENA_APPEND(view->arena, view->groups, view->group_count, group);
    }
    Origin origin = {
        .number = number,
        .label = str_printf(view->arena, "%.*s%s%.*s", STR_ARG(result->address),
                            result->host.len ? "  " : "", STR_ARG(result->host)),
    };
    ARENA_APPEND(view->arena, group->origins, group->origin_count, origin);
}

void ad_hoc_view_add(void *data, size_t number, const AdHocResult *result)
{
    AdHocView *view = data;
    if (view->json)
        print_json(result);
    else
        add_to_group(view, number, result);
}

static int compare_origins(const void *left, const void *right)
{
    const Origin *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

/* Failures come last, where they stay in sight. */
static int compare_groups(const void *left, const void *right)
{
    const Group *a = *(Group *const *)left, *b = *(Group *const *)right;
    return a->failed != b->failed ? a->failed - b->failed : compare_origins(a->origins, b->origins);
}

static void print_group(const AdHocView *view, const Group *group)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < group->origin_count; i++) {
        g_string_append(out, styled(view->color, group->failed ? STYLE_RED : STYLE_BOLD));
        terminal_append_unmasked(out, group->origins[i].label);
        g_string_append_printf(out, "%s\n", styled(view->color, STYLE_RESET));
    }
    str_append(out, group->text.len > 1 ? str_from(group->text, 1) : STR("  (no output)\n"));
    terminal_write(stdout, g_string_append_c(out, '\n'));
}

void ad_hoc_view_end(AdHocView *view)
{
    if (view->group_count == 0)
        return;
    size_t succeeded = 0, failed = 0;
    for (size_t i = 0; i < view->group_count; i++) {
        Group *group = view->groups[i];
        qsort(group->origins, group->origin_count, sizeof *group->origins, compare_origins);
        *(group->failed ? &failed : &succeeded) += group->origin_count;
    }
    qsort((void *)view->groups, view->group_count, sizeof *view->groups, compare_groups);
    for (size_t i = 0; i < view->group_count; i++)
        print_group(view, view->groups[i]);
    printf("%zu succeeded, %zu failed.\n", succeeded, failed);
}
