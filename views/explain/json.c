/* An explanation as JSON. */
#include "views/explain/explanation.h"

#include "engine/module_tree.h"
#include "views/diagnostics.h"
#include "views/masking.h"

enum {
    FORMAT_VERSION = 1,
    MAX_CONTEXT = 1000, /* bytes of source on either side of an item's own */
    SMALL_GRAPH = 40,   /* a configuration with no more declarations is drawn whole */
    MAX_GRAPH = 300,
};

static const char *const kind_names[] = {
    [ITEM_VALUE] = "value",
    [ITEM_FAILURE] = "failure",
    [ITEM_CONVERSION] = "conversion",
    [ITEM_SPLAT] = "splat",
    [ITEM_ROUND] = "round",
    [ITEM_INSTANCE] = "instance",
    [ITEM_CAUSE] = "cause",
    [ITEM_WAIT] = "wait",
    [ITEM_REFERENCE] = "reference",
    [ITEM_REMARK] = "remark",
    [ITEM_UNIFICATION] = "unification",
};

static void optional_field(JsonWriter *json, const char *name, const char *text)
{
    if (text)
        json_field(json, name, str_of(text));
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static Str last_bytes(Str text)
{
    size_t start = text.len - MIN(text.len, MAX_CONTEXT);
    while (start < text.len && is_continuation(text.ptr[start]))
        start++;
    return str_from(text, start);
}

static Str first_bytes(Str text)
{
    size_t end = MIN(text.len, MAX_CONTEXT);
    while (end > 0 && end < text.len && is_continuation(text.ptr[end]))
        end--;
    return str_slice(text, 0, end);
}

/* A page gets passed around, and a string on the same line of a configuration may be a password.
 * So the line is cut where one could start, or shown not at all if it may be a heredoc's. */
static Str without_strings(Arena *arena, Str text)
{
    size_t quote = str_find(text, STR("\""));
    if (quote != STR_NOT_FOUND)
        return str_printf(arena, "%.*s\"\u2026", STR_ARG(str_slice(text, 0, quote)));
    bool in_template = str_find(text, STR("${")) != STR_NOT_FOUND ||
                       str_find(text, STR("$<")) != STR_NOT_FOUND ||
                       str_find(text, STR("%{")) != STR_NOT_FOUND;
    return in_template ? STR("\u2026") : text;
}

static void write_excerpt(JsonWriter *json, Arena *arena, const ExplanationItem *item)
{
    Span span = item->span;
    Str text = span.source->text;
    Str before;
    Str after;
    if (item->context.source) {
        before = str_slice(text, MIN(item->context.start, span.start), span.start);
        after = str_slice(text, span.end, MAX(item->context.end, span.end));
    } else {
        uint32_t line = source_position(span.source, span.start).line;
        Str whole = str_slice(text, span.source->line_starts[line - 1], span.start);
        Str rest = str_from(text, span.end);
        before = without_strings(arena, whole);
        after = STR("");
        if (str_equal(before, whole) && str_next(&rest, '\n', &after))
            after = without_strings(arena, after);
    }
    json_field_open(json, "excerpt", '[');
    json_string(json, masked_text(arena, last_bytes(before)));
    json_string(json, masked_text(arena, first_bytes(span_text(span))));
    json_string(json, masked_text(arena, first_bytes(after)));
    json_close(json, ']');
}

static void write_item(JsonWriter *json, Arena *arena, const ExplanationItem *item, bool for_page)
{
    json_open(json, '{');
    json_field(json, "kind", str_of(kind_names[item->kind]));
    json_field_int(json, "depth", item->depth);
    optional_field(json, "text", item->text);
    optional_field(json, "value", item->value);
    optional_field(json, "type", item->type);
    optional_field(json, "note", item->note);
    optional_field(json, "rule", rule_name(item->rule));
    if (item->decl)
        json_field(json, "declaration", decl_label(arena, item->decl));
    if (item->span.source)
        range_json(json, item->span);
    if (item->span.source && for_page)
        write_excerpt(json, arena, item);
    json_close(json, '}');
}

static void write_node(JsonWriter *json, Arena *arena, const Decl *decl, bool needed)
{
    json_open(json, '{');
    json_field(json, "name", decl_label(arena, decl));
    json_field_bool(json, "resource", decl_is_resource(decl));
    json_field_bool(json, "needed", needed);
    json_field_open(json, "needs", '[');
    for (size_t i = 0; i < decl->need_count; i++)
        json_string(json, decl_label(arena, decl->needs[i].decl));
    json_close(json, ']');
    json_close(json, '}');
}

/* Each node comes after those that it needs. Of a large graph, the nearest are taken. */
void explanation_graph_json(JsonWriter *json, const Explanation *explanation)
{
    const Config *config = explanation->config;
    NeedSearch search = needs_prepare(explanation->arena, config);
    needs_search(&search, explanation->roots, explanation->root_count, true);
    bool *near = ARENA_ARRAY(explanation->arena, bool, config->decl_count);
    for (size_t i = 0; i < MIN(search.count, MAX_GRAPH); i++)
        near[search.reached[i].need->decl->order] = true;

    json_field_open(json, "graph", '[');
    for (size_t i = 0; i < config->decl_count; i++) {
        if (near[i] || config->decl_count <= SMALL_GRAPH)
            write_node(json, explanation->arena, config->decls[i], near[i]);
    }
    json_close(json, ']');
}

void explanation_json(JsonWriter *json, const Explanation *explanation, const Diags *diags,
                      bool for_page)
{
    json_open(json, '{');
    json_field_int(json, "format_version", FORMAT_VERSION);
    optional_field(json, "subject", explanation->subject);
    json_field_open(json, "steps", '[');
    for (size_t i = 0; i < explanation->count; i++)
        write_item(json, explanation->arena, &explanation->items[i], for_page);
    json_close(json, ']');
    optional_field(json, "result", explanation->result);
    json_field_open(json, "diagnostics", '[');
    for (size_t i = 0; i < diags->count; i++)
        diagnostic_json(json, diags->items[i]);
    json_close(json, ']');
    if (for_page && explanation->config)
        explanation_graph_json(json, explanation);
    json_close(json, '}');
}
