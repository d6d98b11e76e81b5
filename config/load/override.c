/* Override files. An argument replaces the one of its name, and nested blocks replace all of their
 * type, but for lifecycle, which is merged in turn. */
#include "config/load/loader.h"

typedef struct {
    Loader *loader;
    Folder *folder;
    GHashTable *places; /* a block's identity to its slot in Folder.blocks */
    GHashTable *locals; /* a name to its Attribute, in a copy of the block */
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

/* Provider blocks of one name are told apart by their aliases. */
static const Str *block_identity(Arena *arena, const Block *block)
{
    const Expr *alias = body_argument(&block->body, "alias");
    Name labels[2];
    if (!str_is(block->type.text, "provider") || block->label_count != 1 || !alias ||
        !expr_is_string(alias, &labels[1].text))
        return identity(arena, block->type.text, block->labels, block->label_count);
    labels[0] = block->labels[0];
    return identity(arena, block->type.text, labels, 2);
}

static const Block *index_locals(Overrides *overrides, const Block *block)
{
    Arena *arena = overrides->loader->arena;
    size_t count = block->body.attribute_count;
    Attribute *locals = arena_copy(arena, block->body.attributes, count * sizeof *locals);
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(overrides->locals, &locals[i].name.text, &locals[i]);

    Block *copy = arena_copy(arena, block, sizeof *block);
    copy->body.attributes = locals;
    return copy;
}

static void index_blocks(Overrides *overrides)
{
    Arena *arena = overrides->loader->arena;
    Folder *folder = overrides->folder;
    for (size_t i = 0; i < folder->block_count; i++) {
        const Block *block = folder->blocks[i];
        Str type = block->type.text;
        const Str *key = block_identity(arena, block);
        if (!str_is(type, "terraform") || body_block(&block->body, "backend") ||
            body_block(&block->body, "cloud"))
            g_hash_table_insert(overrides->places, (Str *)key, &folder->blocks[i]);
        if (str_is(type, "locals"))
            folder->blocks[i] = index_locals(overrides, block);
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

static void report_no_base(const Overrides *overrides, const Str *key, Span where)
{
    if (overrides->folder->damaged)
        return;
    diag_detail(diag_error(overrides->loader->diags, where, "Nothing to override"),
                "An override file changes what other files declare, and none declares %s.",
                key->ptr);
}

static void override_locals(Overrides *overrides, const Body *body)
{
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Name *name = &body->attributes[i].name;
        Attribute *base = g_hash_table_lookup(overrides->locals, &name->text);
        if (base)
            *base = body->attributes[i];
        else
            report_no_base(overrides, identity(overrides->loader->arena, STR("local"), name, 1),
                           name->span);
    }
}

/* False if the block stands on its own instead. */
static bool override_block(Overrides *overrides, const Block *block)
{
    Loader *loader = overrides->loader;
    Str type = block->type.text;
    const Str *key = block_identity(loader->arena, block);
    const Block **place = g_hash_table_lookup(overrides->places, key);
    Layout file = layout_of_file(loader->config->catalog);

    if (!layout_field(&file, type) ||
        (!place && (str_is(type, "provider") || str_is(type, "terraform"))))
        return false;

    if (str_is(type, "locals")) {
        override_locals(overrides, &block->body);
    } else if (str_is(type, "moved") || str_is(type, "removed") || str_is(type, "check") ||
               str_is(type, "import")) {
        refuse(loader->diags, block->header, type);
    } else if (place) {
        refuse_fixed_parts(&block->body, loader->diags);
        *place = merge(loader->arena, *place, &block->body);
    } else {
        report_no_base(overrides, key, block->header);
    }
    return true;
}

void overrides_apply(Loader *loader, Folder *folder, const Body *const *files, size_t count)
{
    Overrides overrides = {loader, folder, str_table_new(loader->arena),
                           str_table_new(loader->arena)};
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
