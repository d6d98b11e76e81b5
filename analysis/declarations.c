/* Takes inference through a whole configuration: first what has a value, in the order of need, and
 * then the bodies of blocks. */
#include "analysis/inference.h"

#include "base/path.h"
#include "config/evaluate.h"
#include "config/layout.h"

Inference inference_new(Analysis *analysis, Arena *arena, const Module *module, const Decl *decl)
{
    return (Inference){.analysis = analysis,
                       .arena = arena,
                       .module = module,
                       .decl = decl,
                       .each = &type_dynamic,
                       .unbound = &type_dynamic};
}

static bool is_step(const Block *block)
{
    return str_is(block->type.text, "provisioner") || str_is(block->type.text, "ensure");
}

static bool makes_instances(const Block *block)
{
    Str type = block->type.text;
    return str_is(type, "resource") || str_is(type, "data") || str_is(type, "module") ||
           str_is(type, "ephemeral") || str_is(type, "import");
}

/* NULL unless it repeats the block. */
static const Expr *for_each_of(const Block *block)
{
    bool repeats = makes_instances(block) || is_step(block) || str_is(block->type.text, "dynamic");
    return repeats ? body_argument(&block->body, "for_each") : NULL;
}

Str block_element_name(const Block *block)
{
    if (makes_instances(block) || !for_each_of(block))
        return STR("");
    return is_step(block) ? STR(ITEM_NAME) : block_iterator(block);
}

void inference_enter(Inference *inference, const Block *block)
{
    const Expr *for_each = for_each_of(block);
    if (!for_each)
        return;
    const Type *collection = infer_presence(inference, for_each);
    inference->expr = for_each;
    expect_collection(inference, for_each, collection);
    const Type *value = type_elements(inference, collection);
    if (makes_instances(block)) {
        inference->each = value;
        return;
    }
    TypeMember *members = ARENA_ARRAY(inference->arena, TypeMember, 2);
    members[0] =
        (TypeMember){STR("key"), type_is_mapping(collection) ? &type_string : &type_dynamic};
    members[1] = (TypeMember){STR("value"), value};
    inference_bind(inference, block_element_name(block), type_object(inference->arena, members, 2));
}

/* The type of the field, or of the called module's variable; or NULL. */
static const Type *wanted_type(const Inference *inference, const Field *field, Str name)
{
    const Decl *decl = inference->decl;
    if (field || decl->kind != DECL_CALL)
        return field ? field->type : NULL;
    const Decl *variable = module_find(decl->called, DECL_VARIABLE, STR(""), name);
    return variable ? variable->variable.type : NULL;
}

static void check_argument(Inference *inference, const Layout *layout, const Block *block,
                           const Attribute *attribute)
{
    const Expr *value = attribute->value;
    const Field *field = layout_field(layout, attribute->name.text);
    if (field && (field->flags & (FIELD_KEYWORD | FIELD_CONSTANT)))
        return;
    const Type *type = infer(inference, value);
    inference->expr = value;
    expect_type(inference, value, type, wanted_type(inference, field, attribute->name.text),
                "argument", attribute->name.text);
    type_forget(inference, type);

    Analysis *analysis = inference->analysis;
    if (field && (field->flags & (FIELD_SHELL | FIELD_LOCAL_PATH)) &&
        !module_is_downloaded(inference->module))
        ARENA_APPEND(analysis->arena, analysis->flagged, analysis->flagged_count,
                     ((FlaggedArgument){inference->decl, block, layout->own, field, value}));
}

static void check_block(Inference inference, const Layout *outer, const Block *block)
{
    const Body *body = &block->body;
    Layout layout = layout_of_block(outer, block);
    inference_enter(&inference, block);
    const Expr *condition = is_step(block)           ? body_argument(body, "if")
                            : makes_instances(block) ? body_argument(body, "count")
                                                     : NULL;
    if (condition) {
        const Type *type = infer_presence(&inference, condition);
        expect_type(&inference, condition, type, &type_string, "condition", STR(""));
        inference.conditions++;
    }

    const Decl *decl = inference.decl;
    const Expr *done = decl->kind == DECL_OUTPUT ? decl->output.value : for_each_of(block);
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Attribute *attribute = &body->attributes[i];
        if (attribute->value != done && attribute->value != condition)
            check_argument(&inference, &layout, block, attribute);
    }
    for (size_t i = 0; i < body->block_count; i++) {
        /* A check block's data source is a declaration of its own. */
        if (!(decl->kind == DECL_CHECK && str_is(body->blocks[i].type.text, "data")))
            check_block(inference, &layout, &body->blocks[i]);
    }
}

const Type *type_of_instance(Analysis *analysis, const Module *module)
{
    if (module->damaged)
        return &type_dynamic;
    TypeMember *members = NULL;
    size_t count = 0;
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        const Type *known = analysis->types[decl->order];
        if (decl->kind == DECL_OUTPUT)
            ARENA_APPEND(analysis->arena, members, count,
                         ((TypeMember){decl->name, known ? known : &type_dynamic}));
    }
    const Type *type = type_object(analysis->arena, members, count);
    g_hash_table_insert(analysis->instances, (Type *)type, (Module *)module);
    return type;
}

/* One output may be used before the others can be inferred, so each is filled in by itself. */
static void fill_in_output(Analysis *analysis, const Decl *output, const Type *type)
{
    const Decl *call = output->module->call;
    Type *instance = call ? (Type *)analysis->types[call->order] : NULL;
    if (!instance || instance->kind != TYPE_OBJECT)
        return;
    ((TypeMember *)type_member(instance, output->name))->type = type;
    instance->parts += type->parts;
    instance->depth = MAX(instance->depth, type->depth + 1);
}

static const Type *output_type(Inference *inference, const Decl *decl)
{
    const Output *output = &decl->output;
    if (!output->value)
        return &type_dynamic;
    const Type *type = infer(inference, output->value);
    if (output->type->kind != TYPE_DYNAMIC) {
        inference->expr = output->value;
        type_forget(inference, type);
        type = output->type;
    }
    fill_in_output(inference->analysis, decl, type);
    return type;
}

static const Type *declaration_type(Inference *inference, const Decl *decl)
{
    switch (decl->kind) {
    case DECL_VARIABLE:
        return decl->variable.type;
    case DECL_LOCAL:
        return infer(inference, decl->local);
    case DECL_OUTPUT:
        return output_type(inference, decl);
    case DECL_RESOURCE:
    case DECL_DATA:
    case DECL_EPHEMERAL:
        return preview_scope(inference->analysis->validated, decl).self->type;
    case DECL_CALL:
        return type_of_instance(inference->analysis, decl->called);
    case DECL_PROVIDER:
    case DECL_END:
    case DECL_CHECK:
        break;
    }
    return NULL;
}

static Inference inference_in(const Inference *shared, const Decl *decl)
{
    Inference inference = *shared;
    inference.module = decl->module;
    inference.decl = decl;
    if (module_is_downloaded(decl->module))
        inference.diags = NULL;
    return inference;
}

/* A provider or import block declares nothing, so it is given a stand-in declaration. */
static void check_undeclared(const Inference *shared, const Layout *file, const Block *block)
{
    Decl *decl = ARENA_NEW(shared->arena, Decl);
    *decl = (Decl){.kind = DECL_PROVIDER,
                   .module = file->module,
                   .address = span_text(block->header),
                   .block = block};
    check_block(inference_in(shared, decl), file, block);
}

static void check_module(const Inference *shared, const Module *module)
{
    Layout file = layout_of_module(shared->arena, module);
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        if (decl->kind != DECL_LOCAL && decl->kind != DECL_END && decl->kind != DECL_PROVIDER)
            check_block(inference_in(shared, decl), &file, decl->block);
    }
    for (size_t i = 0; i < module->provider_count; i++)
        check_undeclared(shared, &file, module->providers[i]);
    for (size_t i = 0; i < module->import_count; i++)
        check_undeclared(shared, &file, module->imports[i]);
}

/* Whether a value of this type may be the outcome of a test, and not the data that was tested. */
static bool may_hold_verdict(const Type *type)
{
    while (type_is_collection(type))
        type = type->element;
    return type->kind == TYPE_BOOL || type->kind == TYPE_DYNAMIC;
}

static void check_configuration(const Inference *shared)
{
    Analysis *analysis = shared->analysis;
    const Config *config = analysis->config;
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        Inference inference = inference_in(shared, decl);
        analysis->types[i] = declaration_type(&inference, decl);
        analysis->tests_shape[i] = inference.shape_tests && may_hold_verdict(analysis->types[i]);
    }

    for (size_t i = 0; i < config->module_count; i++)
        check_module(shared, config->modules[i]);
}

/* The evaluator reads a template by itself, so one file may have two sources. */
static char *place_of(Arena *arena, Span span)
{
    Str name = path_join(arena, STR("."), str_of(span.source->name));
    return (char *)str_printf(arena, "%s:%u", name.ptr, span.end).ptr;
}

static void append_new(Arena *arena, Diags *diags, Diags *found)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; found->count && i < diags->count; i++) {
        if (diags->items[i]->span.source)
            g_hash_table_add(taken, place_of(arena, diags->items[i]->span));
    }
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        if (g_hash_table_add(taken, place_of(arena, found->items[i]->span)))
            found->items[kept++] = found->items[i];
    }
    found->count = kept;
    diags_append(diags, found);
}

void analysis_check_types(Analysis *analysis, TypeObserver *observer, Diags *diags)
{
    Arena *arena = analysis->arena;
    const Config *config = analysis->config;
    analysis->host = config_host(arena, config);
    analysis->types = ARENA_ARRAY(arena, const Type *, config->decl_count);
    analysis->tests_shape = ARENA_ARRAY(arena, bool, config->decl_count);
    analysis->instances = table_new(arena, NULL, NULL);
    analysis->data = table_new(arena, NULL, NULL);
    analysis->templates = table_new(arena, g_str_hash, g_str_equal);

    check_damaged_blocks(analysis, diags);
    Diags found = {0};
    Inference shared = inference_new(analysis, arena, NULL, NULL);
    shared.observer = observer;
    shared.diags = &found;
    shared.is_recording = true;
    check_configuration(&shared);
    append_new(arena, diags, &found);
    diags_clear(&found);
}
