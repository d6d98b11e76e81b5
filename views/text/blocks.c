#include "views/text/blocks.h"

#include "base/edits.h"
#include "views/terminal.h"

/* The nested blocks of one body, as they are being shown. */
typedef struct {
    DiffView *view;
    int level;
    const Field *field;
    bool needs_gap; /* before the next block */
    size_t hidden;
} Blocks;

static void show_body(DiffView *view, int level, const Schema *schema, const Value *before,
                      const Value *after);

/* NULL for an object that is not there; or is none, as in a record of another schema. */
static const Value *existing(const Value *value)
{
    bool is_mapping = value && value_has_items(value) && type_is_mapping(value->type);
    return is_mapping || (value && !value_is_known(value)) ? value : NULL;
}

static bool is_concealed(const Value *value)
{
    return value && value_is_sensitive(value);
}

static void put_concealed(DiffView *view, int level)
{
    diff_put(view, " {\n");
    diff_indent(view, level + 1, SIGN_SAME);
    diff_put(view, "# At least one attribute in this block is (or was) sensitive,\n");
    diff_indent(view, level + 1, SIGN_SAME);
    diff_put(view, "# so its contents will not be displayed.\n");
    diff_indent(view, level, SIGN_SAME);
    diff_put(view, "}\n");
}

static void put_braced_body(DiffView *view, int level, const Schema *schema, const Value *before,
                            const Value *after)
{
    diff_put(view, " {\n");
    size_t start = view->out->len;
    show_body(view, level + 1, schema, before, after);
    if (view->out->len == start)
        g_string_truncate(view->out, start - 1);
    else
        diff_indent(view, level, SIGN_SAME);
    diff_put(view, "}\n");
}

/* `step` leads to the block from its collection. It is NULL for one of a set, or one alone. */
static void show_block(Blocks *blocks, const Value *step, const Value *before, const Value *after)
{
    DiffView *view = blocks->view;
    if (!before && !after)
        return;
    Sign sign = diff_sign(before, after);
    if (sign == SIGN_SAME && !view->shows_all) {
        blocks->hidden++;
        return;
    }
    diff_put(view, blocks->needs_gap ? "\n" : "");
    blocks->needs_gap = false;

    DiffPart part = diff_enter_block(view, step);
    diff_indent(view, blocks->level, sign);
    terminal_append_unmasked(view->out, str_of(blocks->field->name));
    if (step && step->type->kind == TYPE_STRING)
        diff_put_block_label(view, value_text(step));

    if (after && !value_is_known(after))
        diff_put(view, " (known after apply)\n");
    else if (is_concealed(before) || is_concealed(after))
        put_concealed(view, blocks->level);
    else
        put_braced_body(view, blocks->level, blocks->field->block, before, after);
    diff_leave(view, &part);
}

static size_t length_of(const Value *collection)
{
    return collection && value_has_items(collection) ? collection->length : 0;
}

/* Each block is as sensitive as their collection. */
static const Value *block_at(Arena *arena, const Value *collection, size_t index)
{
    if (!collection || index >= length_of(collection))
        return NULL;
    return existing(value_add_marks(arena, collection->items[index], value_marks(collection)));
}

static void show_list(Blocks *blocks, const Value *before, const Value *after)
{
    Arena *arena = blocks->view->scratch;
    for (size_t i = 0; i < MAX(length_of(before), length_of(after)); i++)
        show_block(blocks, value_int(arena, (int64_t)i), block_at(arena, before, i),
                   block_at(arena, after, i));
}

static bool blocks_equal(const void *context, size_t from, size_t to)
{
    const Value *const *sides = context;
    return diff_are_alike(sides[0]->items[from], sides[1]->items[to]);
}

/* A block of a set has no name, so one that changes is removed, and another is added. */
static void show_set(Blocks *blocks, const Value *before, const Value *after)
{
    Arena *arena = blocks->view->scratch;
    size_t from_count = length_of(before), to_count = length_of(after);
    Edits edits =
        edits_find(arena, from_count, to_count, blocks_equal, (const Value *[]){before, after});
    for (size_t i = 0; i < from_count; i++) {
        const Value *block = block_at(arena, before, i);
        show_block(blocks, NULL, block, edits.removed[i] ? NULL : block);
    }
    for (size_t i = 0; i < to_count; i++) {
        if (edits.added[i])
            show_block(blocks, NULL, NULL, block_at(arena, after, i));
    }
}

static void show_map(Blocks *blocks, const Value *before, const Value *after)
{
    Arena *arena = blocks->view->scratch;
    size_t from_count = length_of(before), to_count = length_of(after);
    for (size_t from = 0, to = 0; from < from_count || to < to_count;) {
        int order = from == from_count ? 1
                    : to == to_count   ? -1
                                       : str_compare(before->keys[from], after->keys[to]);
        const Value *key = order < 0 ? value_key(arena, before, from) : value_key(arena, after, to);
        const Value *old = order <= 0 ? block_at(arena, before, from++) : NULL;
        show_block(blocks, key, old, order >= 0 ? block_at(arena, after, to++) : NULL);
    }
}

static void show_field(Blocks *blocks, const Value *before, const Value *after)
{
    Nesting nesting = blocks->field->nesting;
    if (!nesting_is_collection(nesting)) {
        show_block(blocks, NULL, existing(before), existing(after));
        return;
    }
    /* How many there will be is not known either. */
    if (after && !value_is_known(after))
        show_block(blocks, NULL, before, after);
    if (nesting == NESTING_MAP)
        show_map(blocks, existing(before), existing(after));
    else if (nesting == NESTING_SET)
        show_set(blocks, before, after);
    else
        show_list(blocks, before, after);
}

static const Value *attributes_of(Arena *arena, const Schema *schema, const Value *object)
{
    if (!object)
        return NULL;
    Entry *entries = ARENA_ARRAY(arena, Entry, object->length);
    size_t count = 0;
    for (size_t i = 0; i < object->length; i++) {
        const Field *field = schema_field(schema, object->keys[i]);
        if (field && (field->flags & FIELD_WRITE_ONLY))
            entries[count++] = (Entry){object->keys[i], &diff_write_only};
        else if (!field || !field->block)
            entries[count++] = (Entry){object->keys[i], object->items[i]};
    }
    return value_object(arena, entries, count);
}

static int field_order(const void *a, const void *b)
{
    return strcmp((*(const Field *const *)a)->name, (*(const Field *const *)b)->name);
}

static void show_body(DiffView *view, int level, const Schema *schema, const Value *before,
                      const Value *after)
{
    Arena *arena = view->scratch;
    size_t start = view->out->len;
    diff_attributes(view, level, attributes_of(arena, schema, before),
                    attributes_of(arena, schema, after));
    bool has_attributes = view->out->len > start;

    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (const Field *field = schema->fields; field->name; field++) {
        if (field->block)
            g_ptr_array_add(fields, (Field *)field);
    }
    g_ptr_array_sort(fields, field_order);

    Blocks blocks = {.view = view, .level = level};
    for (guint i = 0; i < fields->len; i++) {
        blocks.field = fields->pdata[i];
        blocks.needs_gap = has_attributes;
        Str name = str_of(blocks.field->name);
        DiffPart part = diff_enter(view, value_string(arena, name));
        show_field(&blocks, before ? value_get(before, name) : NULL,
                   after ? value_get(after, name) : NULL);
        view->forcing = part.outer;
    }
    diff_put(view, blocks.hidden ? "\n" : "");
    diff_put_hidden(view, level, blocks.hidden, "block");
}

static void show_instance(DiffView *view, int level, const ResourceType *type, const Value *before,
                          const Value *after)
{
    view->is_providers = type && type->installed;
    if (view->is_providers)
        show_body(view, level, &type->schema, existing(before), existing(after));
    else
        diff_attributes(view, level, before, after);
    view->is_providers = false;
}

void diff_instance(DiffView *view, const ResourceType *type, const Value *before,
                   const Value *after)
{
    show_instance(view, 1, type, before, after);
}

void diff_recorded(DiffView *view, const ResourceType *type, const Value *object)
{
    view->shows_all = true;
    show_instance(view, 0, type, object, object);
    view->shows_all = false;
}
