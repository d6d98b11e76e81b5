/* Resource and data blocks, with their lifecycle and provisioners. */
#include "base/suggest.h"
#include "config/load/loader.h"
#include "parser/parse.h"

#define ENSURE_PREFIX "ensure."

/* Real providers' type names are further than this from the built-in ones. */
enum {
    TYPO_DISTANCE = 2
};

/* Any type that is not built in is external, so a slip in a built-in name would pass unseen. */
static void check_external_type(Loader *loader, const ResourceType *const *built_in, Name type)
{
    Suggestion suggestion = suggest_for(type.text);
    for (; *built_in; built_in++)
        suggest_offer(&suggestion, str_of((*built_in)->schema.name));

    /* random_uuid4 and random_uuid7 are real. */
    bool is_variant = type.text.len && g_ascii_isdigit(type.text.ptr[type.text.len - 1]);
    if (suggestion.best.len && suggestion.distance <= TYPO_DISTANCE && !is_variant) {
        Diag *diag =
            diag_error(loader->diags, type.span, "Unknown type \"%.*s\"", STR_ARG(type.text));
        suggest_hint(&suggestion, diag, name_inner_span(type));
    } else if (!is_identifier(type.text)) {
        diag_detail(diag_error(loader->diags, type.span, "Invalid type name"),
                    "The first label is a type, such as \"task\" or \"aws_instance\".");
    }
}

static void report_unknown_type(Loader *loader, const ProviderSchema *provider, TypeGroup group,
                                Name type)
{
    static const char *const nouns[] = {[TYPES_MANAGED] = "resource",
                                        [TYPES_DATA] = "data source",
                                        [TYPES_EPHEMERAL] = "ephemeral resource"};
    Diag *diag = diag_error(loader->diags, type.span, "Unknown type \"%.*s\"", STR_ARG(type.text));
    diag_detail(diag, "%s %.*s has no %s of that type.", provider->source.ptr,
                STR_ARG(provider->version), nouns[group]);
    for (TypeGroup other = 0; other < G_N_ELEMENTS(nouns); other++) {
        if (provider->find_type(provider, other, type.text)) {
            diag_hint(diag, "It is a type of %s.", nouns[other]);
            return;
        }
    }
    size_t count;
    const Str *names = provider->type_names(provider, group, &count);
    Suggestion suggestion = suggest_for(type.text);
    for (size_t i = 0; i < count; i++)
        suggest_offer(&suggestion, names[i]);
    suggest_hint(&suggestion, diag, name_inner_span(type));
}

static FoundType find_type(Loader *loader, Module *module, const Block *block, DeclKind kind)
{
    Name type = block->labels[0];
    TypeGroup group = kind == DECL_RESOURCE ? TYPES_MANAGED
                      : kind == DECL_DATA   ? TYPES_DATA
                                            : TYPES_EPHEMERAL;
    size_t errors = loader->diags->error_count;
    FoundType found =
        module_find_type(loader->arena, module, group, type, &block->body, loader->diags);
    const Catalog *catalog = loader->config->catalog;
    if (!found.type && found.provider)
        report_unknown_type(loader, found.provider, group, type);
    else if (!found.type && kind != DECL_EPHEMERAL &&
             !catalog_find(catalog, type.text, kind == DECL_DATA))
        check_external_type(loader, catalog_list(catalog, kind == DECL_DATA), type);
    module->damaged |= loader->diags->error_count > errors;
    return found;
}

const Body *body_without_meta(Arena *arena, const Body *body, const Schema *meta)
{
    Attribute *attributes = ARENA_ARRAY(arena, Attribute, body->attribute_count);
    Block *blocks = NULL;
    Body *own = ARENA_NEW(arena, Body);
    *own = (Body){attributes, .span = body->span, body->in_prov, body->damaged};

    for (size_t i = 0; i < body->attribute_count; i++) {
        const Field *field = schema_field(meta, body->attributes[i].name.text);
        if (!field || field->block)
            attributes[own->attribute_count++] = body->attributes[i];
    }
    for (size_t i = 0; i < body->block_count; i++) {
        if (!schema_field(meta, block_made_type(&body->blocks[i])))
            ARENA_APPEND(arena, blocks, own->block_count, body->blocks[i]);
    }
    own->blocks = blocks;
    return own;
}

static void check_ignored_name(Loader *loader, const Schema *schema, const Expr *root)
{
    if (!schema || schema_field(schema, root->name))
        return;
    Diag *diag = diag_error(loader->diags, root->span, "Unsupported attribute");
    diag_detail(diag, "%s has no argument \"%.*s\" to ignore.", schema->name, STR_ARG(root->name));
    Suggestion suggestion = suggest_for(root->name);
    for (const Field *field = schema->fields; field->name; field++)
        suggest_offer(&suggestion, str_of(field->name));
    if (str_is(root->name, "all"))
        diag_hint(diag, "To ignore everything, write ignore_changes = all");
    else
        suggest_hint(&suggestion, diag, root->span);
}

static void decode_ignored(Loader *loader, const Body *body, Resource *resource)
{
    Lifecycle *lifecycle = &resource->lifecycle;
    const Attribute *attribute = body_attribute(body, "ignore_changes");
    lifecycle->ignore_all =
        attribute && attribute->value->kind == EXPR_NAME && str_is(attribute->value->name, "all");
    if (lifecycle->ignore_all)
        return;

    size_t count;
    const Expr *const *items = constant_list(loader, body, "ignore_changes", &count);
    for (size_t i = 0; i < count; i++) {
        const Expr *item = constant_unquote(loader, items[i]);
        AttributePath path = {0};
        ARENA_APPEND(loader->arena, path.steps, path.count, NULL);
        const Expr *root = constant_path(loader->arena, item, &path);
        if (root) {
            check_ignored_name(loader, resource->schema, root);
            path.steps[0] = value_string(loader->arena, root->name);
            ARENA_APPEND(loader->arena, lifecycle->ignored, lifecycle->ignored_count, path);
        } else if (item->kind != EXPR_ERROR) {
            Diag *diag = diag_error(loader->diags, item->span, "Invalid entry in ignore_changes");
            diag_detail(diag, "It must name an argument, or a part of one: triggers[\"a\"].");
            diag_hint(diag, "To ignore everything, write ignore_changes = all");
        }
    }
}

/* replace_triggered_by names other resources, so it is read when references are linked. */
static void decode_lifecycle(Loader *loader, const Block *block, Resource *resource)
{
    const Body *body = &block->body;
    Lifecycle *lifecycle = &resource->lifecycle;
    lifecycle->span = block->header;
    lifecycle->create_before_destroy = constant_bool(loader, body, "create_before_destroy", false);
    lifecycle->prevent_destroy = constant_bool(loader, body, "prevent_destroy", false);
    lifecycle->preconditions = decode_conditions(loader, body, "precondition");
    lifecycle->postconditions = decode_conditions(loader, body, "postcondition");
    decode_ignored(loader, body, resource);
}

static void check_step_name(Loader *loader, const Provisioner *step, bool resource_ensures,
                            GHashTable *names)
{
    const Body *body = &step->block->body;
    const Attribute *name = body_attribute(body, "name");
    if (step->captures && !name && !body->damaged) {
        Diag *diag = diag_error(loader->diags, body_attribute(body, "capture")->span,
                                "A capturing step needs a name");
        diag_hint(diag, "Add name = \"NAME\", and read the output as steps.NAME.stdout.");
    }
    if (!name || step->name.len == 0)
        return;
    if (str_starts_with(step->name, STR(ENSURE_PREFIX)) && resource_ensures) {
        diag_detail(diag_error(loader->diags, name->value->span, "Invalid step name"),
                    "Names that start with \"" ENSURE_PREFIX "\" are those of ensure blocks.");
        return;
    }

    const Attribute *first = g_hash_table_lookup(names, &step->name);
    if (first) {
        Diag *diag = diag_error(loader->diags, name->value->span, "Duplicate step name \"%.*s\"",
                                STR_ARG(step->name));
        diag_related(diag, first->value->span, "first used here");
    } else {
        g_hash_table_insert(names, (Str *)&step->name, (Attribute *)name);
    }
}

static void check_ensure_name(Loader *loader, const Provisioner *step, GHashTable *names)
{
    Name label = step->block->labels[1];
    const Block *first = g_hash_table_lookup(names, &step->name);

    if (!is_identifier(label.text)) {
        diag_detail(diag_error(loader->diags, label.span, "Invalid step name"),
                    "A name starts with a letter or _, and holds letters, digits, _ and -.");
    } else if (first) {
        Diag *diag =
            diag_error(loader->diags, label.span, "Duplicate step %.*s", STR_ARG(step->name));
        diag_related(diag, first->labels[1].span, "first used here");
    } else {
        g_hash_table_insert(names, (Str *)&step->name, (Block *)step->block);
    }
}

static Provisioner decode_ensure(Loader *loader, const Block *block, const Schema *schema)
{
    const Body *body = &block->body;
    return (Provisioner){
        .schema = schema,
        .block = block,
        .connection = body_block(body, "connection"),
        .condition = body_argument(body, "if"),
        .for_each = body_argument(body, "for_each"),
        .name = str_printf(loader->arena, ENSURE_PREFIX "%s.%.*s", schema->name,
                           STR_ARG(block->labels[1].text)),
        .ensures = true,
        .label = block->labels[1].text,
    };
}

static Provisioner decode_step(Loader *loader, const Block *block, const Schema *schema)
{
    const Body *body = &block->body;
    Provisioner step = {schema, block, body_block(body, "connection")};
    step.condition = body_argument(body, "if");
    step.for_each = body_argument(body, "for_each");
    step.on_destroy = constant_choice(loader, body, "when", "create", "destroy");
    step.continue_on_failure = constant_choice(loader, body, "on_failure", "fail", "continue");
    step.name = constant_text(loader, body, "name");
    step.captures =
        schema_field(schema, STR("capture")) && constant_bool(loader, body, "capture", false);
    return step;
}

void decode_steps(Loader *loader, const Body *body, Resource *resource)
{
    resource->connection = body_block(body, "connection");
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        const Catalog *catalog = loader->config->catalog;
        bool ensures = str_is(block->type.text, "ensure") && block->label_count == 2;
        if (!ensures && (!str_is(block->type.text, "provisioner") || block->label_count != 1))
            continue;
        const Schema *schema =
            schema_find(ensures ? catalog->ensures : catalog->provisioners, block->labels[0].text);
        if (schema)
            ARENA_APPEND(loader->arena, resource->provisioners, resource->provisioner_count,
                         (ensures ? decode_ensure : decode_step)(loader, block, schema));
        resource->has_ensure_steps |= schema && ensures;
    }

    GHashTable *names = resource->provisioner_count ? str_table_new(loader->arena) : NULL;
    for (uint32_t i = 0; i < resource->provisioner_count; i++) {
        resource->provisioners[i].number = i;
        if (resource->provisioners[i].ensures)
            check_ensure_name(loader, &resource->provisioners[i], names);
        else
            check_step_name(loader, &resource->provisioners[i], resource->has_ensure_steps, names);
    }
    if (resource->provisioner_count)
        decode_triggers(loader, resource);
}

Decl *decode_resource(Loader *loader, Module *module, const Block *block, DeclKind kind)
{
    Name type = block->labels[0];
    Decl *decl = module_declare(loader, module, kind, type.text, block->labels[1], block);
    if (!decl)
        return NULL;

    Layout file = layout_of_file(loader->config->catalog);
    Layout layout = layout_of_block(&file, block);
    FoundType found = find_type(loader, module, block, kind);

    Resource *resource = decl->resource = ARENA_NEW(loader->arena, Resource);
    resource->type = type.text;
    resource->provider_source = found.source;
    resource->descriptor = found.type;
    resource->schema = found.type ? &found.type->schema : NULL;
    resource->external = !found.type && kind != DECL_EPHEMERAL;
    resource->body = body_without_meta(loader->arena, &block->body, layout.meta);
    decode_repetition(loader, decl);

    const Block *lifecycle = body_block(&block->body, "lifecycle");
    if (lifecycle)
        decode_lifecycle(loader, lifecycle, resource);
    if (kind == DECL_RESOURCE)
        decode_steps(loader, &block->body, resource);
    return decl;
}
