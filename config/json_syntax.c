#include "config/json_syntax.h"

#include "base/json.h"
#include "base/unicode.h"
#include "parser/parse.h"
#include "value/json.h"

/* The tree is walked by recursion, and a string at the bottom may hold a tall template. */
enum {
    MAX_JSON_SYNTAX_DEPTH = 256
};

typedef struct {
    Arena *arena;
    const Source *source;
    Diags *diags;
    uint32_t base; /* where the JSON starts: past a byte order mark */
} Reader;

/* What a string stands for. */
typedef enum {
    STRINGS_ARE_TEMPLATES,
    STRINGS_ARE_TEXT,
    STRINGS_ARE_EXPRESSIONS,
} Strings;

/* A body whose lists still grow. */
typedef struct {
    Layout layout;
    Strings strings; /* in arguments that the layout does not list */
    Attribute *attributes;
    size_t attribute_count;
    Block *blocks;
    size_t block_count;
    GHashTable *seen; /* attribute name to the Json of its key */
    bool damaged;
} Draft;

static Span span_of(const Reader *reader, const Json *json)
{
    return (Span){reader->source, reader->base + json->start, reader->base + json->end};
}

static Name name_of(const Reader *reader, const Json *key)
{
    return (Name){key->text, span_of(reader, key)};
}

static const Expr *read_expr(Reader *reader, const Json *json, Strings strings)
{
    Arena *arena = reader->arena;
    Span span = span_of(reader, json);

    if (json->kind == JSON_STRING && strings == STRINGS_ARE_TEMPLATES)
        return parse_json_template(arena, span, json->text, reader->diags);
    if (json->kind == JSON_STRING && strings == STRINGS_ARE_EXPRESSIONS)
        return parse_json_expression(arena, span, json->text, reader->diags);

    if (json->kind == JSON_ARRAY) {
        const Expr **items = ARENA_ARRAY(arena, const Expr *, json->count);
        for (size_t i = 0; i < json->count; i++)
            items[i] = read_expr(reader, json->items[i], strings);
        Expr *tuple = expr_new(arena, EXPR_TUPLE, span);
        tuple->tuple.items = items;
        tuple->tuple.count = json->count;
        return tuple;
    }
    if (json->kind == JSON_OBJECT) {
        ObjectItem *items = ARENA_ARRAY(arena, ObjectItem, json->count);
        for (size_t i = 0; i < json->count; i++) {
            items[i].key = read_expr(reader, json->items[i]->key, strings);
            items[i].value = read_expr(reader, json->items[i], strings);
        }
        Expr *object = expr_new(arena, EXPR_OBJECT, span);
        object->object.items = items;
        object->object.count = json->count;
        return object;
    }

    const Value *value = value_from_json(arena, json);
    if (value)
        return expr_literal(arena, value, span);
    diag_error(reader->diags, span, "Number out of range");
    return expr_new(arena, EXPR_ERROR, span);
}

/* Wherever an object of names may stand, so may an array of such objects, to repeat a name. */
static size_t part_count(const Json *json)
{
    return json->kind == JSON_ARRAY ? json->count : json->kind != JSON_NULL;
}

static const Json *object_part(Reader *reader, Draft *draft, const Json *json, size_t number,
                               const char *holding)
{
    const Json *part = json->kind == JSON_ARRAY ? json->items[number] : json;
    if (part->kind == JSON_OBJECT)
        return part;
    Diag *diag = diag_error(reader->diags, span_of(reader, part), "JSON object required");
    diag_detail(diag, "This must be an object whose keys are %s.", holding);
    draft->damaged = true;
    return NULL;
}

static Body read_body(Reader *reader, const Json *json, Layout layout, Strings strings);

static void add_block(Reader *reader, Draft *draft, Block block, const Json *body)
{
    Name last = block.label_count ? block.labels[block.label_count - 1] : block.type;
    block.labels = arena_copy(reader->arena, block.labels, block.label_count * sizeof(Name));
    block.header = last.span;
    block.span = span_join(last.span, span_of(reader, body));

    /* Terraform reads these with no scope, so "${" is text in them. */
    bool plain = draft->strings == STRINGS_ARE_TEXT || str_is(block.type.text, "terraform");
    block.body = read_body(reader, body, layout_of_block(&draft->layout, &block),
                           plain ? STRINGS_ARE_TEXT : STRINGS_ARE_TEMPLATES);
    ARENA_APPEND(reader->arena, draft->blocks, draft->block_count, block);
}

/* Each label is one more level of keys. `block` has those that have been read so far. */
static void read_blocks(Reader *reader, Draft *draft, const Json *json, Block block, Name *labels,
                        size_t wanted)
{
    bool at_body = block.label_count == wanted;
    for (size_t i = 0; i < part_count(json); i++) {
        const Json *part = object_part(reader, draft, json, i,
                                       at_body ? "a block's arguments" : "the labels of blocks");
        if (part && at_body)
            add_block(reader, draft, block, part);
        for (size_t j = 0; part && !at_body && j < part->count; j++) {
            Block labelled = block;
            labels[labelled.label_count++] = name_of(reader, part->items[j]->key);
            read_blocks(reader, draft, part->items[j], labelled, labels, wanted);
        }
    }
}

static void read_attribute(Reader *reader, Draft *draft, const Json *member, const Field *field)
{
    Name name = name_of(reader, member->key);
    const Json *first = g_hash_table_lookup(draft->seen, &name.text);
    if (first) {
        Diag *diag =
            diag_error(reader->diags, name.span, "Duplicate argument \"%.*s\"", STR_ARG(name.text));
        diag_related(diag, span_of(reader, first), "first set here");
        return;
    }
    g_hash_table_insert(draft->seen, (Str *)&member->key->text, (Json *)member->key);

    Strings strings = draft->strings;
    if (field && (field->flags & FIELD_KEYWORD))
        strings = STRINGS_ARE_EXPRESSIONS;
    else if (field && (field->flags & FIELD_CONSTANT))
        strings = STRINGS_ARE_TEXT;
    Attribute attribute = {name, read_expr(reader, member, strings),
                           span_join(name.span, span_of(reader, member))};
    ARENA_APPEND(reader->arena, draft->attributes, draft->attribute_count, attribute);
}

static bool holds_dynamic_block(const Json *json)
{
    const Json *dynamic = json_get(json, "dynamic");
    if (dynamic && dynamic->kind == JSON_OBJECT && dynamic->count &&
        json_get(dynamic->items[0], "for_each"))
        return true;
    for (size_t i = 0; i < json->count; i++) {
        if (holds_dynamic_block(json->items[i]))
            return true;
    }
    return false;
}

/* With no schema to say which it is, an object means the same as an argument unless a dynamic
 * block inside it binds a name. Where no argument may stand, a block gets the better message. */
static bool looks_like_block(const Layout *layout, const Json *member)
{
    if (layout->any_block)
        return holds_dynamic_block(member);
    return layout->meta == layout_of_file(layout->catalog).meta && member->kind == JSON_OBJECT;
}

static Body read_body(Reader *reader, const Json *json, Layout layout, Strings strings)
{
    Draft draft = {layout, strings, .seen = str_table_new(reader->arena)};

    for (size_t i = 0; i < part_count(json); i++) {
        const Json *part = object_part(reader, &draft, json, i, "arguments and block types");
        for (size_t j = 0; part && j < part->count; j++) {
            const Json *member = part->items[j];
            if (str_is(member->key->text, "//"))
                continue;
            const Field *field = layout_field(&layout, member->key->text);
            if (field ? !field->block : !looks_like_block(&layout, member)) {
                read_attribute(reader, &draft, member, field);
                continue;
            }
            Name labels[2];
            read_blocks(reader, &draft, member, (Block){name_of(reader, member->key), labels},
                        labels, field ? schema_label_count(field->block) : 0);
        }
    }
    return (Body){draft.attributes,  draft.attribute_count, draft.blocks,
                  draft.block_count, span_of(reader, json), .damaged = draft.damaged};
}

static bool is_shallow(Reader *reader, const Json *json, int depth)
{
    if (depth > MAX_JSON_SYNTAX_DEPTH) {
        diag_error(reader->diags, span_of(reader, json), "Nested deeper than the limit of %d",
                   MAX_JSON_SYNTAX_DEPTH);
        return false;
    }
    for (size_t i = 0; i < json->count; i++) {
        if (!is_shallow(reader, json->items[i], depth + 1))
            return false;
    }
    return true;
}

static const Json *parse(Reader *reader)
{
    Str text = reader->source->text;
    reader->base = (uint32_t)unicode_bom_length(text);
    text = str_from(text, reader->base);

    JsonError error = {0};
    const Json *json = json_parse(reader->arena, text, &error);
    if (!json) {
        Json place = {.start = error.offset, .end = MIN(error.offset + 1, (uint32_t)text.len)};
        Diag *diag = diag_error(reader->diags, span_of(reader, &place), "Invalid JSON");
        diag_detail(diag, "This cannot be read as JSON: %s.", error.message);
    }
    return json;
}

static const Body *read_file(Reader *reader, Layout layout, Strings strings)
{
    Body *body = ARENA_NEW(reader->arena, Body);
    const Json *json = parse(reader);
    if (json && is_shallow(reader, json, 0))
        *body = read_body(reader, json, layout, strings);
    else
        *body = (Body){.span = {reader->source}, .damaged = true};
    return body;
}

const Body *json_syntax_file(Arena *arena, const Source *source, Layout layout, Diags *diags)
{
    return read_file(&(Reader){arena, source, diags}, layout, STRINGS_ARE_TEMPLATES);
}

const Body *json_syntax_config(Arena *arena, const Source *source, const Catalog *catalog,
                               Diags *diags)
{
    return json_syntax_file(arena, source, layout_of_file(catalog), diags);
}

const Body *json_syntax_variables(Arena *arena, const Source *source, Diags *diags)
{
    return read_file(&(Reader){arena, source, diags}, (Layout){.any_argument = true},
                     STRINGS_ARE_TEXT);
}

static bool is_in_json(Span span)
{
    return span.source && g_str_has_suffix(span.source->name, ".json");
}

static bool has_json(const Block *block)
{
    for (size_t i = 0; i < block->body.attribute_count; i++) {
        if (is_in_json(block->body.attributes[i].span))
            return true;
    }
    return is_in_json(block->header);
}

/* False if it is to stay an argument. */
static bool read_as_blocks(Arena *arena, Draft *draft, const Attribute *attribute, Diags *diags)
{
    const Field *field = layout_field(&draft->layout, attribute->name.text);
    Span span = attribute->value->span;
    const Json *json = field && field->block && is_in_json(span)
                           ? json_parse(arena, span_text(span), &(JsonError){0})
                           : NULL;
    Reader reader = {.arena = arena, .source = span.source, .diags = diags, .base = span.start};
    Name labels[2];
    if (json)
        read_blocks(&reader, draft, json, (Block){.type = attribute->name, .labels = labels},
                    labels, schema_label_count(field->block));
    return json;
}

Body json_syntax_find_blocks(Arena *arena, const Body *body, const Layout *layout, Diags *diags)
{
    Draft draft = {.layout = *layout, .strings = STRINGS_ARE_TEMPLATES};
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (!read_as_blocks(arena, &draft, &body->attributes[i], diags))
            ARENA_APPEND(arena, draft.attributes, draft.attribute_count, body->attributes[i]);
    }
    for (size_t i = 0; i < body->block_count; i++) {
        Block block = body->blocks[i];
        Layout inner = layout_of_block(layout, &block);
        block.body = json_syntax_find_blocks(arena, &block.body, &inner, diags);
        ARENA_APPEND(arena, draft.blocks, draft.block_count, block);
    }
    Body found = *body;
    found.attributes = draft.attributes;
    found.attribute_count = draft.attribute_count;
    found.blocks = draft.blocks;
    found.block_count = draft.block_count;
    found.damaged |= draft.damaged;
    return found;
}

const Block *json_syntax_with_schema(Arena *arena, const Block *block, const Layout *outer,
                                     Diags *diags)
{
    if (!outer->module->options->providers || !has_json(block))
        return block;
    Layout layout = layout_of_block(outer, block);
    Block *found = arena_copy(arena, block, sizeof *block);
    found->body = json_syntax_find_blocks(arena, &block->body, &layout, diags);
    return found;
}
