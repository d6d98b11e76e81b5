/* Completion of what starts a statement: the name of an argument, and the header of a block. */
#include "editor/lsp/completion.h"

#include "parser/parse.h"

static Str text_or_empty(const char *text)
{
    return str_of(text ? text : "");
}

/* Nothing is added after a name whose line already goes on. */
static bool ends_statement(const Completion *completion)
{
    return completion->token[1].kind == TOKEN_NEWLINE;
}

static void offer_argument(Completion *completion, Str name, const Type *type, Str summary)
{
    const Cursor *cursor = &completion->cursor;
    const Attribute *set = body_attribute(cursor->body, str_copy(completion->arena, name).ptr);
    if (!set && is_identifier(name))
        completion_offer(completion,
                         (Item){name, ITEM_PROPERTY, completion_type_name(completion, type),
                                summary, ends_statement(completion) ? " = " : NULL});
}

static void offer_block(Completion *completion, const Field *field)
{
    static const char *const snippets[] = {" {\n\t$0\n}", " \"$1\" {\n\t$0\n}",
                                           " \"$1\" \"$2\" {\n\t$0\n}"};
    bool is_single = (field->flags & FIELD_SINGLE) || field->max_items == 1;
    if (is_single && body_block(completion->cursor.body, field->name))
        return;
    Item item = {str_of(field->name), ITEM_STRUCT, STR("block"), text_or_empty(field->summary)};
    if (ends_statement(completion))
        item.snippet_after = snippets[schema_label_count(field_block(field))];
    completion_offer(completion, item);
}

static void offer_fields(Completion *completion, const Schema *schema)
{
    for (const Field *field = schema ? schema->fields : NULL; field && field->name; field++) {
        if (field->renamed || !(field->flags & (FIELD_REQUIRED | FIELD_OPTIONAL)))
            continue;
        if (field_block(field) && !body_attribute(completion->cursor.body, field->name))
            offer_block(completion, field);
        else if (!field->block)
            offer_argument(completion, str_of(field->name), field->type,
                           text_or_empty(field->summary));
    }
}

void complete_statement(Completion *completion)
{
    const Cursor *cursor = &completion->cursor;
    offer_fields(completion, cursor->layout.own);
    offer_fields(completion, cursor->layout.meta);

    const Module *takes_inputs = cursor_in_inputs(cursor) ? cursor->module : NULL;
    if (cursor->decl && cursor->decl->kind == DECL_CALL && cursor->block_count == 1)
        takes_inputs = cursor->decl->called;
    for (size_t i = 0; takes_inputs && i < takes_inputs->decl_count; i++) {
        const Decl *decl = takes_inputs->decls[i];
        if (decl->kind == DECL_VARIABLE)
            offer_argument(completion, decl->name, decl->variable.type, decl->description);
    }
}

static void offer_type(Completion *completion, const Schema *schema)
{
    completion_offer(completion, (Item){str_of(schema->name), ITEM_CLASS, STR(""),
                                        text_or_empty(schema->summary)});
}

static void offer_provider_types(Completion *completion, GHashTable *seen, Str name,
                                 TypeGroup group)
{
    Diags ignored = {0};
    const ProviderSchema *provider =
        module_find_provider(completion->arena, completion->cursor.module, name, NO_SPAN, &ignored);
    diags_clear(&ignored);
    size_t count = 0;
    const Str *types = provider && g_hash_table_add(seen, (void *)provider)
                           ? provider->type_names(provider, group, &count)
                           : NULL;
    for (size_t i = 0; i < count; i++)
        completion_offer(completion, (Item){types[i], ITEM_CLASS, provider->source});
}

/* Of each provider that the module names or uses, the block that is being typed included. */
static void offer_installed_types(Completion *completion, TypeGroup group)
{
    const Module *module = completion->cursor.module;
    Arena *arena = completion->arena;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Str alias;
    offer_provider_types(completion, seen,
                         block_provider_name(arena, NULL, span_text(completion->word), &alias),
                         group);
    for (size_t i = 0; i < module->requirement_count; i++)
        offer_provider_types(completion, seen, module->requirements[i]->name.text, group);
    for (size_t i = 0; i < module->provider_count; i++)
        offer_provider_types(completion, seen, module->providers[i]->labels[0].text, group);
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        if (decl_has_type(decl) && decl->resource->provider_source.len)
            offer_provider_types(completion, seen,
                                 block_provider_name(arena, NULL, decl->resource->type, &alias),
                                 group);
    }
}

void complete_label(Completion *completion, Str type)
{
    const Layout *layout = &completion->cursor.layout;
    const Catalog *catalog = layout->catalog;
    if (str_is(type, "resource") || str_is(type, "data")) {
        for (const ResourceType *const *each = catalog_list(catalog, str_is(type, "data")); *each;
             each++)
            offer_type(completion, &(*each)->schema);
        offer_installed_types(completion, str_is(type, "data") ? TYPES_DATA : TYPES_MANAGED);
    } else if (str_is(type, "ephemeral")) {
        offer_installed_types(completion, TYPES_EPHEMERAL);
    } else if (str_is(type, "provisioner") || str_is(type, "ensure")) {
        const Schema *const *each =
            str_is(type, "ensure") ? catalog->ensures : catalog->provisioners;
        for (; *each; each++)
            offer_type(completion, *each);
    }
    if (!str_is(type, "dynamic") || !layout->own)
        return;
    for (const Field *field = layout->own->fields; field->name; field++) {
        if (field_block(field))
            completion_offer(completion, (Item){str_of(field->name), ITEM_STRUCT});
    }
}
