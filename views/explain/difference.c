#include "views/explain/difference.h"

#include "base/unicode.h"
#include "eval/rewrite.h"
#include "parser/parse.h"
#include "value/convert.h"
#include "views/masking.h"

enum {
    MAX_PARTS_SHOWN = 4,
    MAX_PARTS_VISITED = 10 * 1000, /* in looking for those */
    GLANCE = 12, /* characters; the difference of two strings is plain to see within so many */
};

/* `path` with the step to item `index` of `collection` after it. */
static const char *path_to(const Explanation *explanation, const char *path,
                           const Value *collection, size_t index)
{
    Arena *arena = explanation->arena;
    if (!type_is_mapping(collection->type))
        return str_printf(arena, "%s[%zu]", path, index).ptr;
    Str key = collection->keys[index];
    if (is_identifier(key))
        return str_printf(arena, "%s.%.*s", path, STR_ARG(key)).ptr;
    return str_printf(arena, "%s[%s]", path,
                      explanation_brief(explanation, value_string(arena, key)))
        .ptr;
}

const char *type_text(Arena *arena, const Value *value)
{
    /* An object's type has its keys, and a tuple's its length. */
    if (value_is_sensitive(value) || value->type->parts > MAX_PARTS_VISITED)
        return type_kind_name(value->type->kind);
    return text_quote(arena, masked_text(arena, type_syntax(arena, value->type)));
}

static const char *why_strings_differ(Arena *arena, Str left, Str right)
{
    size_t shared = 0;
    while (left.len && right.len && unicode_next(&left) == unicode_next(&right))
        shared++;
    return shared < GLANCE ? NULL
                           : str_printf(arena, "they differ from character %zu on", shared + 1).ptr;
}

/* The first key, or element of a set, that only `has` has. */
static const Value *first_extra(Arena *arena, const Value *has, const Value *lacks)
{
    for (size_t i = 0; i < has->length; i++) {
        if (type_is_mapping(has->type) && !value_get(lacks, has->keys[i]))
            return value_key(arena, has, i);
        if (has->type->kind == TYPE_SET && value_set_has(lacks, has->items[i]) == EQUALITY_FALSE)
            return has->items[i];
    }
    return NULL;
}

/* For collections of one kind. NULL if their items pair up. */
static const char *why_layouts_differ(const Explanation *explanation, const Value *left,
                                      const Value *right)
{
    Arena *arena = explanation->arena;
    if (type_is_collection(left->type) && !type_equal(left->type, right->type))
        return str_printf(arena, "%s is not %s, and == converts nothing", type_text(arena, left),
                          type_text(arena, right))
            .ptr;
    const Value *on_left = first_extra(arena, left, right);
    const Value *extra = on_left ? on_left : first_extra(arena, right, left);
    if (extra)
        return str_printf(arena, "only the %s has %s%s", on_left ? "left" : "right",
                          type_is_mapping(left->type) ? "the key " : "",
                          explanation_brief(explanation, extra))
            .ptr;
    if (left->length != right->length)
        return str_printf(arena, "their lengths are %u and %u", left->length, right->length).ptr;
    return NULL;
}

static const char *why_differ(const Explanation *explanation, const char *path, const Value *left,
                              const Value *right)
{
    Arena *arena = explanation->arena;
    const char *why = NULL;
    if (value_is_null(left) && value_is_null(right))
        why = str_printf(arena, "one null is of type %s and the other of type %s",
                         type_text(arena, left), type_text(arena, right))
                  .ptr;
    else if (value_is_null(left) || value_is_null(right))
        why = *path ? "only one is null" : NULL;
    else if (left->type->kind != right->type->kind)
        why = str_printf(arena, "%s never equals %s, as == converts nothing",
                         type_phrase(arena, left->type), type_phrase(arena, right->type))
                  .ptr;
    else if (value_has_items(left))
        why = why_layouts_differ(explanation, left, right);
    else if (*path)
        why = str_printf(arena, "%s is not %s", explanation_brief(explanation, left),
                         explanation_brief(explanation, right))
                  .ptr;
    else if (left->type->kind == TYPE_STRING && !text_has_secret(value_text(left)) &&
             !text_has_secret(value_text(right)))
        why = why_strings_differ(arena, value_text(left), value_text(right));
    if (why)
        return *path ? str_printf(arena, "at %s, %s", path, why).ptr : why;

    for (size_t i = 0; value_has_items(left) && value_has_items(right) && i < left->length; i++) {
        if (!value_identical(left->items[i], right->items[i]))
            return why_differ(explanation, path_to(explanation, path, left, i), left->items[i],
                              right->items[i]);
    }
    return NULL;
}

const char *why_unequal(const Explanation *explanation, const Value *left, const Value *right)
{
    if (value_has_sensitive(left) || value_has_sensitive(right) || !value_is_wholly_known(left) ||
        !value_is_wholly_known(right) || value_equals(left, right) != EQUALITY_FALSE)
        return NULL;
    return why_differ(explanation, "", left, right);
}

Rule conversion_rule(const Value *from, const Value *to)
{
    if (value_is_null(from) && !value_is_sensitive(from))
        return RULE_NULL_TYPE;
    if (type_is_primitive(to->type))
        return RULE_CONVERT_PRIMITIVE;
    return to->type->kind == TYPE_OBJECT ? RULE_CONVERT_OBJECT : RULE_CONVERT_COLLECTION;
}

const char *conversion_note(Arena *arena, const Value *from, const Value *to)
{
    if (conversion_rule(from, to) == RULE_NULL_TYPE)
        return "converted from null";
    bool shrinks = to->type->kind == TYPE_SET && value_has_items(from) && value_has_items(to) &&
                   !value_has_sensitive(to) && to->length < from->length;
    return str_printf(arena, "converted from %s%s", type_phrase(arena, from->type),
                      shrinks ? ", without its repeats" : "")
        .ptr;
}

typedef struct {
    Explanation *explanation;
    ExplanationItem model;
    const char *name;
    size_t found;
    size_t visited;
} PartSearch;

/* `value` is NULL for a remark. */
static void add_part(PartSearch *search, ExplanationItem part, const Value *value)
{
    Explanation *explanation = search->explanation;
    if (++search->found > MAX_PARTS_SHOWN && !explanation->all) {
        search->visited = MAX_PARTS_VISITED;
        return;
    }
    part.depth = search->model.depth;
    part.span = search->model.span;
    part.context = search->model.context;
    part.decl = search->model.decl;
    if (value) {
        part.value = explanation_brief(explanation, value);
        part.type = type_name(explanation->arena, value->type).ptr;
    }
    explanation_add(explanation, part);
}

static const char *full_name(const PartSearch *search, const char *path)
{
    return str_printf(search->explanation->arena, "%s%s", search->name ? search->name : "", path)
        .ptr;
}

static void visit_part(PartSearch *search, const char *path, const Value *from, const Value *to);

static void visit_attributes(PartSearch *search, const char *path, const Value *from,
                             const Value *to)
{
    for (size_t i = 0; i < to->length && search->visited < MAX_PARTS_VISITED; i++) {
        const Value *given = value_get(from, to->keys[i]);
        const Value *taken = to->items[i];
        if (given == taken)
            continue;
        const char *inner = path_to(search->explanation, path, to, i);
        if (given && (!value_is_null(given) || value_is_null(taken))) {
            visit_part(search, inner, given, taken);
            continue;
        }
        const char *note = given                  ? "given as null, so it takes its default"
                           : value_is_null(taken) ? "left out, and optional with no default"
                                                  : "left out, so it takes its default";
        add_part(search,
                 (ExplanationItem){.kind = ITEM_VALUE,
                                   .text = full_name(search, inner),
                                   .note = note,
                                   .rule = RULE_OPTIONAL_ATTRIBUTE},
                 taken);
    }
    for (size_t i = 0; i < from->length && search->visited++ < MAX_PARTS_VISITED; i++) {
        if (value_get(to, from->keys[i]))
            continue;
        const char *name = full_name(search, path_to(search->explanation, path, from, i));
        add_part(search,
                 (ExplanationItem){
                     .kind = ITEM_REMARK,
                     .text = str_printf(search->explanation->arena, "%s is dropped", name).ptr,
                     .note = "the type has no such attribute",
                     .rule = RULE_CONVERT_OBJECT},
                 NULL);
    }
}

static void visit_items(PartSearch *search, const char *path, const Value *from, const Value *to)
{
    Arena *arena = search->explanation->arena;
    if (!value_has_items(from) || !value_has_items(to) || value_is_sensitive(from) ||
        value_is_sensitive(to))
        return;
    if (type_is_mapping(to->type)) {
        visit_attributes(search, path, from, to);
        return;
    }
    for (size_t i = 0; i < from->length && search->visited < MAX_PARTS_VISITED; i++) {
        /* A set has its own order, so what became of an item is worked out again. */
        const Value *item = to->type->kind == TYPE_SET
                                ? value_convert(arena, from->items[i], to->type->element, NULL)
                                : to->items[i];
        if (item && item != from->items[i])
            visit_part(search, path_to(search->explanation, path, from, i), from->items[i], item);
    }
}

static void visit_part(PartSearch *search, const char *path, const Value *from, const Value *to)
{
    Arena *arena = search->explanation->arena;
    search->visited++;
    visit_items(search, path, from, to);
    if (!type_is_primitive(from->type) || type_equal(from->type, to->type))
        return;

    const char *note = conversion_note(arena, from, to);
    add_part(search,
             (ExplanationItem){
                 .kind = ITEM_CONVERSION,
                 .text = search->name ? full_name(search, path)
                                      : explanation_brief(search->explanation, from),
                 .note = search->name ? note : str_printf(arena, "at %s, %s", path, note).ptr,
                 .rule = conversion_rule(from, to)},
             to);
}

void add_converted_parts(Explanation *explanation, ExplanationItem model, const char *name,
                         const Value *from, const Value *to)
{
    PartSearch search = {.explanation = explanation, .model = model, .name = name};
    visit_items(&search, "", from, to);
    if (search.found > MAX_PARTS_SHOWN && !explanation->all)
        explanation_add(explanation, (ExplanationItem){.kind = ITEM_REMARK,
                                                       .depth = model.depth,
                                                       .text = "more of its parts are changed"});
}
