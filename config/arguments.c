/* A body's arguments and nested blocks, as a value. */
#include "config/evaluate.h"
#include "config/layout.h"
#include "schema/objects.h"
#include "value/convert.h"
#include "value/print.h"

/* Nested dynamic blocks multiply, and no real block makes more than some hundreds. */
enum {
    MAX_NESTED_BLOCKS = 100000
};

/* The blocks of one type in one body, as they are made. */
typedef struct {
    const Schema *schema; /* NULL to evaluate them only for their errors */
    Entry *items;         /* the key is a block's label, if it has one */
    size_t count;
    bool unknown; /* how many there are */
    bool failed;
    Marks marks;    /* ephemeral, if their number is */
    size_t *budget; /* of blocks, for the whole resource */
} Made;

static const Value *eval_body(Evaluator *ev, Arguments *arguments, size_t *budget);
static bool try_body(Evaluator *ev, const Body *body, size_t *budget);

/* As in Terraform, what a dynamic block sets is as sensitive as its for_each, but not what the
 * blocks inside it set. */
static const Value *mark_arguments(Arena *arena, const Body *body, const Value *object)
{
    for (size_t i = 0; i < body->attribute_count; i++) {
        Str name = body->attributes[i].name.text;
        const Value *value = value_get(object, name);
        if (value)
            object = value_with(arena, object, name, value_mark_if(arena, value, true));
    }
    return object;
}

static void make_block(Evaluator *ev, Made *made, const Block *block, Str label, bool is_sensitive)
{
    if (*made->budget == 0) {
        diag_error(ev->diags, block->header, "More nested blocks than the limit of %d",
                   MAX_NESTED_BLOCKS);
        made->failed = true;
        return;
    }
    --*made->budget;

    if (!made->schema) {
        made->failed |= !try_body(ev, &block->body, made->budget);
        return;
    }
    Arguments arguments = {.schema = made->schema, .body = &block->body, .span = block->header};
    const Value *value = eval_body(ev, &arguments, made->budget);
    made->failed |= value_is_error(value);
    if (is_sensitive && !made->failed)
        value = mark_arguments(ev->arena, &block->body, value);
    ARENA_APPEND(ev->arena, made->items, made->count, ((Entry){label, value}));
}

/* The key of a block that a dynamic block makes for a map. */
static Str eval_label(Evaluator *ev, Made *made, const Block *dynamic)
{
    const Expr *expr = body_argument(&dynamic->body, "labels");
    if (!made->schema || !made->schema->labels[0] || made->unknown)
        return STR("");
    const Value *labels =
        expr ? eval_as(ev, expr, &type_string_list, "the argument \"labels\"") : NULL;
    if (labels && !value_is_wholly_known(labels)) {
        made->failed |= value_is_error(labels);
        made->unknown = true;
    } else if (labels && labels->length == 1 && !value_is_null(labels->items[0]) &&
               !value_has_sensitive(labels)) {
        return value_text(labels->items[0]);
    } else {
        diag_detail(diag_error(ev->diags, expr ? expr->span : dynamic->header, "Invalid labels"),
                    "Each %s block takes one label, which is not sensitive: labels = [KEY]",
                    made->schema->name);
        made->failed = true;
    }
    return STR("");
}

static void make_iteration(Evaluator *ev, Made *made, const Block *dynamic, const Value *key,
                           const Value *value)
{
    Entry *entries = ARENA_ARRAY(ev->arena, Entry, 2);
    entries[0] = (Entry){STR("key"), key};
    entries[1] = (Entry){STR("value"), value};
    Binding iterator = {ev->bindings, block_iterator(dynamic), value_object(ev->arena, entries, 2)};

    Evaluator inner = *ev;
    inner.bindings = &iterator;
    make_block(&inner, made, body_block(&dynamic->body, "content"),
               eval_label(&inner, made, dynamic), value_is_sensitive(key));
}

static const Value *element_key(Arena *arena, const Value *collection, size_t number)
{
    if (type_is_mapping(collection->type))
        return value_string(arena, collection->keys[number]);
    return collection->type->kind == TYPE_SET ? collection->items[number]
                                              : value_int(arena, (int64_t)number);
}

static void make_dynamic(Evaluator *ev, Made *made, const Block *block)
{
    Arena *arena = ev->arena;
    const Attribute *for_each = body_attribute(&block->body, "for_each");
    if (!for_each || !body_block(&block->body, "content")) {
        made->failed = true; /* loading has reported it */
        return;
    }

    const Value *each = eval_expr(ev, for_each->value);
    made->marks |= value_marks(each) & VALUE_EPHEMERAL;
    if (value_is_error(each)) {
        made->failed = true;
    } else if (value_is_null(each) || type_is_primitive(each->type)) {
        Diag *diag = diag_error(ev->diags, for_each->value->span, "Invalid for_each argument");
        diag_detail(diag, "A dynamic block needs a list, set or map, but this is %s.",
                    value_describe(arena, each).ptr);
        diag_hint(diag, "For one block or none, write for_each = CONDITION ? [1] : []");
        made->failed = true;
    } else if (!value_is_known(each)) {
        const Value *unknown = value_unknown(arena, &type_dynamic);
        made->unknown = true;
        make_iteration(ev, made, block, unknown, unknown);
    } else {
        Marks marks = value_marks(each);
        for (size_t i = 0; i < each->length && !made->failed; i++)
            make_iteration(ev, made, block,
                           value_add_marks(arena, element_key(arena, each, i), marks),
                           value_add_marks(arena, each->items[i], marks));
    }
}

static void make_blocks(Evaluator *ev, Made *made, const Block *block)
{
    if (str_is(block->type.text, "dynamic"))
        make_dynamic(ev, made, block);
    else
        make_block(ev, made, block, block->label_count ? block->labels[0].text : STR(""), false);
}

static bool check_count(Diags *diags, const Field *field, size_t count, Span last)
{
    size_t most = field->flags & FIELD_SINGLE ? 1 : field->max_items;
    if (count > 1 && most == 1)
        diag_error(diags, last, "Duplicate %s block", field->name);
    else if (most && count > most)
        diag_error(diags, last, "More than %zu %s blocks", most, field->name);
    else if (count == 0 && field->min_items)
        diag_error(diags, last, "Missing required block \"%s\"", field->name);
    else if (count < field->min_items)
        diag_error(diags, last, "Fewer than %u %s blocks", (unsigned)field->min_items, field->name);
    else
        return true;
    return false;
}

/* NULL if two have the same label, or those of a set differ in type. */
static const Value *gather_blocks(Arena *arena, const Field *field, const Type *type, Made *made)
{
    if (made->count == 0)
        return field_without_blocks(arena, field);
    if (!nesting_is_collection(field->nesting))
        return made->items[0].value;
    if (field->nesting == NESTING_MAP) {
        const Value *map = type->element ? value_map(arena, type->element, made->items, made->count)
                                         : value_object(arena, made->items, made->count);
        return map->length == made->count ? map : NULL;
    }
    const Value **items = ARENA_ARRAY(arena, const Value *, made->count);
    for (size_t i = 0; i < made->count; i++)
        items[i] = made->items[i].value;
    return type->element ? value_collect(arena, type->kind, NULL, items, made->count)
                         : value_tuple(arena, items, made->count);
}

static const Value *eval_blocks(Evaluator *ev, const Field *field, const Arguments *arguments,
                                size_t *budget)
{
    const Body *body = arguments->body;
    Made made = {field_block(field), .budget = budget};
    Span last = arguments->span;
    for (size_t i = 0; i < body->block_count; i++) {
        if (str_is(block_made_type(&body->blocks[i]), field->name)) {
            last = body->blocks[i].header;
            make_blocks(ev, &made, &body->blocks[i]);
        }
    }
    if (made.failed)
        return &value_error;

    const Type *type = field_type(ev->arena, field);
    if (made.unknown)
        return value_add_marks(ev->arena, value_unknown(ev->arena, type), made.marks);
    /* Where blocks stand for an argument, having none leaves it out. */
    if (made.count == 0 && !field->block)
        return value_add_marks(ev->arena, value_null(ev->arena, type), made.marks);
    if (!check_count(ev->diags, field, made.count, last))
        return &value_error;
    const Value *value = gather_blocks(ev->arena, field, type, &made);
    if (value)
        return value_add_marks(ev->arena, value, made.marks);
    diag_error(ev->diags, last, "The %s blocks must %s", field->name,
               field->nesting == NESTING_MAP ? "have different labels" : "all have the same type");
    return &value_error;
}

static const Value *eval_argument(Evaluator *ev, const Field *field, Arguments *arguments)
{
    const Attribute *attribute = body_attribute(arguments->body, field->name);
    const Value *value = NULL;
    if (attribute && !(field->flags & FIELD_KEYWORD)) {
        Str what[] = {STR("the argument \""), attribute->name.text, STR("\"")};
        value = eval_as(ev, attribute->value, field_constraint(ev->arena, field),
                        str_concat(ev->arena, what, G_N_ELEMENTS(what)).ptr);
    }
    if (value && !value_is_null(value))
        return value_mark_if(ev->arena, value,
                             (field->flags & FIELD_SENSITIVE) && !value_is_error(value));

    if (field->flags & FIELD_REQUIRED) {
        Diag *diag = diag_error(ev->diags, attribute ? attribute->value->span : arguments->span,
                                "Missing required argument \"%s\"", field->name);
        if (attribute) {
            diag_detail(diag, "It is null, which is the same as leaving it out.");
            eval_show_values(ev, attribute->value, diag);
        }
        return &value_error;
    }
    if (!field->fallback)
        return value ? value : value_null(ev->arena, field->type);
    arguments->defaulted |= field_bit(arguments->schema, field);
    return value_convert(ev->arena, value_string(ev->arena, str_of(field->fallback)), field->type,
                         NULL);
}

static bool is_written_as_blocks(const Field *field, const Body *body)
{
    for (size_t i = 0; (field->flags & FIELD_AS_BLOCKS) && i < body->block_count; i++) {
        if (str_is(block_made_type(&body->blocks[i]), field->name))
            return true;
    }
    return field->block;
}

static const Value *eval_body(Evaluator *ev, Arguments *arguments, size_t *budget)
{
    const Schema *schema = arguments->schema;
    size_t count = schema_field_count(schema);
    Entry *entries = ARENA_ARRAY(ev->arena, Entry, count);
    bool failed = false;
    for (size_t i = 0; i < count; i++) {
        const Field *field = &schema->fields[i];
        const Value *value = is_written_as_blocks(field, arguments->body)
                                 ? eval_blocks(ev, field, arguments, budget)
                                 : eval_argument(ev, field, arguments);
        entries[i] = (Entry){str_of(field->name), value};
        failed |= value_is_error(value);
    }
    if (failed)
        return &value_error;

    arguments->value = value_object(ev->arena, entries, count);
    size_t errors = ev->diags->error_count;
    if (schema->check)
        schema->check(ev->arena, arguments, ev->diags);
    return ev->diags->error_count == errors ? arguments->value : &value_error;
}

bool arguments_eval(Evaluator *ev, const Schema *schema, const Body *body, Span header,
                    Arguments *arguments)
{
    size_t budget = MAX_NESTED_BLOCKS;
    *arguments = (Arguments){.schema = schema, .body = body, .span = header};
    arguments->value = eval_body(ev, arguments, &budget);
    return !value_is_error(arguments->value);
}

static bool try_body(Evaluator *ev, const Body *body, size_t *budget)
{
    Made made = {.budget = budget};
    for (size_t i = 0; i < body->attribute_count; i++)
        made.failed |= value_is_error(eval_expr(ev, body->attributes[i].value));
    for (size_t i = 0; i < body->block_count; i++)
        make_blocks(ev, &made, &body->blocks[i]);
    return !made.failed;
}

void arguments_try(Evaluator *ev, const Body *body)
{
    size_t budget = MAX_NESTED_BLOCKS;
    try_body(ev, body, &budget);
}
