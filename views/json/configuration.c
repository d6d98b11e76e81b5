/* A plan's "configuration": the blocks, with each expression's constant value or its references. */
#include "views/json/internal.h"

#include "config/evaluate.h"
#include "config/layout.h"
#include "config/providers.h"
#include "engine/module_tree.h"
#include "engine/proposal.h"
#include "eval/traversal.h"

#include <stdlib.h>

typedef struct {
    JsonWriter *json;
    Arena *arena;
    bool listing; /* "references" is open */
} Writer;

static void write_references(void *context, const Traversal *traversal)
{
    Writer *writer = context;
    if (!writer->listing)
        json_field_open(writer->json, "references", '[');
    writer->listing = true;
    for (size_t i = traversal->step_count; i-- > 0;)
        json_string(writer->json, traversal_text(writer->arena, traversal->steps[i]));

    /* Terraform does not list the call above an output of one of its instances. */
    if (traversal->reference.kind != REFERENCE_MODULE || traversal->step_count < 2 ||
        traversal->steps[0]->kind != EXPR_INDEX)
        json_string(writer->json, traversal_text(writer->arena, traversal->step_count
                                                                    ? expr_base(traversal->steps[0])
                                                                    : traversal->whole));
}

static void write_expression(Writer *writer, Str name, const Expr *expr)
{
    if (!expr)
        return;
    json_key(writer->json, name);
    json_open(writer->json, '{');
    Diags failures = {0};
    const Value *constant = eval_expr(&(Evaluator){writer->arena, &failures}, expr);
    diags_clear(&failures);
    if (value_is_wholly_known(constant))
        show_value(writer->json, "constant_value", constant);

    writer->listing = false;
    traversals_walk(writer->arena, expr, write_references, writer);
    if (writer->listing)
        json_close(writer->json, ']');
    json_close(writer->json, '}');
}

static void walk_body(Writer *writer, const Body *body)
{
    for (size_t i = 0; i < body->attribute_count; i++)
        traversals_walk(writer->arena, body->attributes[i].value, write_references, writer);
    for (size_t i = 0; i < body->block_count; i++) {
        if (!str_is(body->blocks[i].type.text, "dynamic"))
            walk_body(writer, &body->blocks[i].body);
    }
}

/* An argument that is written as blocks has one expression, like any other. */
static void write_blocks_as_argument(Writer *writer, const Body *body, const Field *field)
{
    Block *blocks = NULL;
    Body own = {0};
    for (size_t i = 0; i < body->block_count; i++) {
        if (str_is(body->blocks[i].type.text, field->name))
            ARENA_APPEND(writer->arena, blocks, own.block_count, body->blocks[i]);
    }
    own.blocks = blocks;
    json_field_open(writer->json, field->name, '{');
    Diags failures = {0};
    Arguments found;
    if (arguments_eval(&(Evaluator){writer->arena, &failures},
                       &(Schema){.fields = (Field[]){*field, {0}}}, &own, NO_SPAN, &found) &&
        value_is_wholly_known(found.value))
        show_value(writer->json, "constant_value", found.value->items[0]);
    diags_clear(&failures);

    writer->listing = false;
    walk_body(writer, &own);
    if (writer->listing)
        json_close(writer->json, ']');
    json_close(writer->json, '}');
}

static void write_body(Writer *writer, const Body *body, const Schema *own, const Schema *meta);

/* The blocks of one type, from number `first` on, in the shape that their field gives them. */
static void write_blocks(Writer *writer, const Body *body, size_t first, const Field *field)
{
    if (field && (field->flags & FIELD_AS_BLOCKS)) {
        write_blocks_as_argument(writer, body, field);
        return;
    }
    JsonWriter *json = writer->json;
    Str type = body->blocks[first].type.text;
    const Schema *schema = field ? field_block(field) : NULL;
    Nesting nesting = schema ? field->nesting : NESTING_LIST;
    json_key(json, type);
    if (!nesting_is_collection(nesting)) {
        write_body(writer, &body->blocks[first].body, schema, NULL);
        return;
    }
    json_open(json, nesting == NESTING_MAP ? '{' : '[');
    for (const Block *block = &body->blocks[first]; block < body->blocks + body->block_count;
         block++) {
        if (!str_equal(block->type.text, type))
            continue;
        if (nesting == NESTING_MAP)
            json_key(json, block->label_count ? block->labels[0].text : STR(""));
        write_body(writer, &block->body, schema, NULL);
    }
    json_close(json, nesting == NESTING_MAP ? '}' : ']');
}

/* `meta` has the fields to leave out. Either schema may be NULL. As in Terraform, dynamic blocks
 * are left out. */
static void write_body(Writer *writer, const Body *body, const Schema *own, const Schema *meta)
{
    json_open(writer->json, '{');
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Attribute *attribute = &body->attributes[i];
        if (!meta || !schema_field(meta, attribute->name.text))
            write_expression(writer, attribute->name.text, attribute->value);
    }
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < body->block_count; i++) {
        Str type = str_copy(writer->arena, body->blocks[i].type.text);
        if (!str_is(type, "dynamic") && !(meta && schema_field(meta, type)) &&
            g_hash_table_add(written, (char *)type.ptr))
            write_blocks(writer, body, i, own ? schema_field(own, type) : NULL);
    }
    json_close(writer->json, '}');
}

/* Takes back the last member if it is an empty object. `before` is the writer before its key. */
static void drop_if_empty(JsonWriter *json, JsonWriter before, size_t length)
{
    if (json->out->len > length &&
        str_ends_with((Str){json->out->str, json->out->len}, STR("{}"))) {
        g_string_truncate(json->out, length);
        *json = before;
    }
}

static void write_expressions(Writer *writer, const Body *body, const Schema *own,
                              const Schema *meta)
{
    JsonWriter before = *writer->json;
    size_t length = before.out->len;
    json_key(writer->json, STR("expressions"));
    write_body(writer, body, own, meta);
    drop_if_empty(writer->json, before, length);
}

static void write_meta_arguments(Writer *writer, const Decl *decl)
{
    JsonWriter before = *writer->json;
    size_t length = before.out->len;
    write_expression(writer, STR("count_expression"), decl->count);
    write_expression(writer, STR("for_each_expression"), decl->for_each);
    drop_if_empty(writer->json, before, length);

    const Expr *list = body_argument(&decl->block->body, "depends_on");
    if (!list || list->kind != EXPR_TUPLE || list->tuple.count == 0)
        return;
    json_field_open(writer->json, "depends_on", '[');
    for (size_t i = 0; i < list->tuple.count; i++)
        json_string(writer->json, traversal_keyword(writer->arena, list->tuple.items[i]));
    json_close(writer->json, ']');
}

static void write_steps(Writer *writer, const Layout *outer, const Resource *resource, bool ensures)
{
    json_field_open(writer->json, ensures ? "ensure" : "provisioners", '[');
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Block *block = resource->provisioners[i].block;
        if (resource->provisioners[i].ensures != ensures)
            continue;
        json_open(writer->json, '{');
        json_field(writer->json, "type", block->labels[0].text);
        if (ensures)
            json_field(writer->json, "name", block->labels[1].text);
        write_expressions(writer, &block->body, NULL, layout_of_block(outer, block).meta);
        json_close(writer->json, '}');
    }
    json_close(writer->json, ']');
}

static void write_resource(Writer *writer, const Layout *layout, const Decl *decl, Str provider)
{
    JsonWriter *json = writer->json;
    const Resource *resource = decl->resource;
    json_open(json, '{');
    json_field(
        json, "address",
        str_from(decl->address, decl->module->call ? decl->module->call->address.len + 1 : 0));
    json_field(json, "mode", decl->kind == DECL_DATA ? STR("data") : STR("managed"));
    json_field(json, "type", resource->type);
    json_field(json, "name", decl->name);
    json_field(json, "provider_config_key", provider);
    if (resource->provisioner_count)
        write_steps(writer, layout, resource, false);
    if (resource->has_ensure_steps)
        write_steps(writer, layout, resource, true);
    write_expressions(writer, resource->body, resource->schema, NULL);
    json_field_int(json, "schema_version",
                   resource->descriptor ? resource->descriptor->schema_version : 0);
    write_meta_arguments(writer, decl);
    json_close(json, '}');
}

typedef struct {
    Writer writer;
    Layout file;
    Providers providers;
} Document;

static void write_provider(Writer *writer, const ProviderConfig *provider)
{
    static const Field own[] = {{"alias"}, {"version"}, {0}};
    JsonWriter *json = writer->json;
    Str alias = provider->local, name = alias;
    str_next(&alias, '.', &name);
    json_key(json, provider->key);
    json_open(json, '{');
    json_field(json, "name", name);
    json_field(json, "full_name", provider->source);
    show_text(json, "alias", alias);
    show_text(json, "version_constraint", provider->versions);
    if (provider->module->call)
        json_field(json, "module_address", provider->module->call->address);
    if (provider->block)
        write_expressions(writer, &provider->block->body, NULL, &(Schema){.fields = own});
    json_close(json, '}');
}

static void write_module(Document *document, const Module *module);

static void write_call(Document *document, const Decl *call)
{
    Writer *writer = &document->writer;
    Str text;
    if (expr_is_string(body_argument(&call->block->body, "source"), &text))
        json_field(writer->json, "source", text);
    const Expr *version = body_argument(&call->block->body, "version");
    if (version && expr_is_string(version, &text))
        json_field(writer->json, "version_constraint", text);
    write_expressions(writer, &call->block->body, NULL,
                      layout_of_block(&document->file, call->block).meta);
    write_meta_arguments(writer, call);
    json_key(writer->json, STR("module"));
    write_module(document, call->called);
}

static void write_named(Document *document, const Decl *decl)
{
    JsonWriter *json = document->writer.json;
    json_key(json, decl->name);
    json_open(json, '{');
    if (decl->kind == DECL_CALL) {
        write_call(document, decl);
    } else if (decl->kind == DECL_OUTPUT) {
        write_expression(&document->writer, STR("expression"), decl->output.value);
        write_meta_arguments(&document->writer, decl);
    } else if (decl->variable.fallback) {
        show_value(json, "default", decl->variable.fallback);
    }
    show_text(json, "description", decl->description);
    if (decl->kind != DECL_CALL && (decl_marks(decl) & VALUE_SENSITIVE))
        json_field_bool(json, "sensitive", true);
    json_close(json, '}');
}

static void write_all_named(Document *document, const Module *module, DeclKind kind,
                            const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < module->decl_count; i++) {
        if (module->decls[i]->kind != kind)
            continue;
        if (count++ == 0)
            json_field_open(document->writer.json, name, '{');
        write_named(document, module->decls[i]);
    }
    if (count)
        json_close(document->writer.json, '}');
}

static int compare_resources(const void *left, const void *right)
{
    const Decl *a = *(const Decl *const *)left, *b = *(const Decl *const *)right;
    return a->kind != b->kind ? (a->kind == DECL_DATA ? 1 : -1)
                              : str_compare(a->address, b->address);
}

static void write_resources(Document *document, const Module *module)
{
    const Decl **resources = NULL;
    size_t count = 0;
    for (size_t i = 0; i < module->decl_count; i++) {
        if (decl_is_resource(module->decls[i]))
            ARENA_APPEND(document->writer.arena, resources, count, module->decls[i]);
    }
    if (count == 0)
        return;
    qsort(resources, count, sizeof *resources, compare_resources);
    json_field_open(document->writer.json, "resources", '[');
    for (size_t i = 0; i < count; i++) {
        Layout layout = layout_of_block(&document->file, resources[i]->block);
        write_resource(&document->writer, &layout, resources[i],
                       providers_key_of(&document->providers, resources[i]));
    }
    json_close(document->writer.json, ']');
}

static void write_module(Document *document, const Module *module)
{
    providers_add_module(&document->providers, module);
    json_open(document->writer.json, '{');
    write_all_named(document, module, DECL_OUTPUT, "outputs");
    write_resources(document, module);
    write_all_named(document, module, DECL_CALL, "module_calls");
    write_all_named(document, module, DECL_VARIABLE, "variables");
    json_close(document->writer.json, '}');
}

void show_configuration(JsonWriter *json, Arena *arena, const Config *config)
{
    Document document = {{json, arena}, layout_of_file(config->catalog), providers_new(arena)};
    json_field_open(json, "configuration", '{');
    json_key(json, STR("root_module"));
    write_module(&document, config->root);
    if (document.providers.count) {
        json_field_open(json, "provider_config", '{');
        for (size_t i = 0; i < document.providers.count; i++)
            write_provider(&document.writer, document.providers.items[i]);
        json_close(json, '}');
    }
    json_close(json, '}');
}
