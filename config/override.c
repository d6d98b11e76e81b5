/* Override files. An argument replaces the one of its name, and nested blocks replace all of their
 * type, but for lifecycle, which is merged in turn. */
#include "config/loader.h"

typedef struct {
    Loader *loader;
    Folder *folder;
    GHashTable *places; /* a block's identity, or a local's, to its slot in Folder.blocks */
} Overrides;

static const Str *identity(Arena *arena, Str type, const Name *labels, size_t count)
{
    GString *text = g_string_new(NULL);
    str_append(text, type);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, " \"%.*s\"", STR_ARG(labels[i].text));
    Str *kept = ARENA_NEW(arena, Str);
    *kept = str_take(arena, text);
    return kept;
}

static void index_blocks(Overrides *overrides)
{
    Arena *arena = overrides->loader->arena;
    Folder *folder = overrides->folder;
    for (size_t i = 0; i < folder->block_count; i++) {
        const Block *block = folder->blocks[i];
        Str type = block->type.text;
        const Str *key = identity(arena, type, block->labels, block->label_count);
        if (!str_is(type, "terraform") || body_block(&block->body, "backend"))
            g_hash_table_insert(overrides->places, (Str *)key, &folder->blocks[i]);

        for (size_t j = 0; str_is(type, "locals") && j < block->body.attribute_count; j++) {
            key = identity(arena, STR("local"), &block->body.attributes[j].name, 1);
            g_hash_table_insert(overrides->places, (Str *)key, &folder->blocks[i]);
        }
    }
}

static bool has_block(const Body *body, Str type)
{
    for (size_t i = 0; i < body->block_count; i++) {
        if (str_equal(block_made_type(&body->blocks[i]), type))
            return true;
    }
    return false;
}

static void merge_attributes(Arena *arena, Body *body, const Body *override)
{
    Attribute *merged =
        ARENA_ARRAY(arena, Attribute, body->attribute_count + override->attribute_count);
    size_t count = 0;
    for (; count < body->attribute_count; count++)
        merged[count] = body->attributes[count];

    for (size_t i = 0; i < override->attribute_count; i++) {
        size_t place = 0;
        while (place < count &&
               !str_equal(merged[place].name.text, override->attributes[i].name.text))
            place++;
        merged[place] = override->attributes[i];
        count += place == count;
    }
    body->attributes = merged;
    body->attribute_count = count;
}

static const Block *merge(Arena *arena, const Block *base, const Body *override)
{
    Block *result = arena_copy(arena, base, sizeof *base);
    merge_attributes(arena, &result->body, override);

    Block *blocks = ARENA_ARRAY(arena, Block, base->body.block_count + override->block_count);
    size_t count = 0;
    for (size_t i = 0; i < base->body.block_count; i++) {
        if (!has_block(override, block_made_type(&base->body.blocks[i])))
            blocks[count++] = base->body.blocks[i];
    }
    const Block *lifecycle = body_block(&base->body, "lifecycle");
    for (size_t i = 0; i < override->block_count; i++) {
        const Block *block = &override->blocks[i];
        bool merges = lifecycle && str_is(block->type.text, "lifecycle");
        blocks[count++] = merges ? *merge(arena, lifecycle, &block->body) : *block;
    }
    result->body.blocks = blocks;
    result->body.block_count = count;
    result->body.damaged |= override->damaged;
    return result;
}

static void refuse(Diags *diags, Span span, Str name)
{
    Diag *diag = diag_error(diags, span, "Cannot override \"%.*s\"", STR_ARG(name));
    diag_hint(diag, "Move it to a file that is not an override file.");
}

/* Order and conditions stay as the original author wrote them. */
static void refuse_fixed_parts(const Body *body, Diags *diags)
{
    const Attribute *depends_on = body_attribute(body, "depends_on");
    if (depends_on && !(depends_on->value->kind == EXPR_TUPLE && !depends_on->value->tuple.count))
        refuse(diags, depends_on->name.span, depends_on->name.text);
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        Str type = block->type.text;
        if (str_is(type, "validation") || str_is(type, "precondition") ||
            str_is(type, "postcondition"))
            refuse(diags, block->header, type);
        else if (str_is(type, "lifecycle"))
            refuse_fixed_parts(&block->body, diags);
    }
}

static void merge_into(Overrides *overrides, const Str *key, const Body *body, Span where)
{
    Loader *loader = overrides->loader;
    const Block **place = g_hash_table_lookup(overrides->places, key);
    if (place) {
        *place = merge(loader->arena, *place, body);
    } else if (!overrides->folder->damaged) {
        Diag *diag = diag_error(loader->diags, where, "Nothing to override");
        diag_detail(diag,
                    "An override file changes what other files declare, and none declares %s.",
                    key->ptr);
    }
}

/* False if the block stands on its own instead. */
static bool override_block(Overrides *overrides, const Block *block)
{
    Loader *loader = overrides->loader;
    Str type = block->type.text;
    const Str *key = identity(loader->arena, type, block->labels, block->label_count);
    Layout file = layout_of_file(loader->config->catalog);

    if (!layout_field(&file, type) || str_is(type, "provider") ||
        (str_is(type, "terraform") && !g_hash_table_contains(overrides->places, key)))
        return false;

    if (str_is(type, "locals")) {
        for (size_t i = 0; i < block->body.attribute_count; i++) {
            const Attribute *local = &block->body.attributes[i];
            merge_into(overrides, identity(loader->arena, STR("local"), &local->name, 1),
                       &(Body){local, 1}, local->name.span);
        }
    } else if (str_is(type, "moved") || str_is(type, "removed") || str_is(type, "check") ||
               str_is(type, "import")) {
        refuse(loader->diags, block->header, type);
    } else {
        refuse_fixed_parts(&block->body, loader->diags);
        merge_into(overrides, key, &block->body, block->header);
    }
    return true;
}

void overrides_apply(Loader *loader, Folder *folder, const Body *const *files, size_t count)
{
    Overrides overrides = {loader, folder, str_table_new(loader->arena)};
    index_blocks(&overrides);

    /* Appending may move Folder.blocks, which `places` points into, so it waits until the end. */
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < files[i]->block_count; j++) {
            if (!override_block(&overrides, &files[i]->blocks[j]))
                g_ptr_array_add(added, (Block *)&files[i]->blocks[j]);
        }
    }
    for (guint i = 0; i < added->len; i++)
        ARENA_APPEND(loader->arena, folder->blocks, folder->block_count, added->pdata[i]);
}
