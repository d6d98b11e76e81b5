/* Top-level blocks to declarations; resources are in resource.c. layout_check_block has reported
 * what is missing or misplaced, so all of this passes over such things in silence. */
#include "config/json_syntax.h"
#include "config/load/loader.h"
#include "config/warnings.h"
#include "eval/eval.h"
#include "value/convert.h"

void decode_repetition(Loader *loader, Decl *decl)
{
    decl->count = body_argument(&decl->block->body, "count");
    decl->for_each = body_argument(&decl->block->body, "for_each");
    if (decl->count && decl->for_each) {
        Diag *diag = diag_error(loader->diags, decl->for_each->span, "Both count and for_each");
        diag_related(diag, decl->count->span, "count is set here");
        diag_detail(diag, "A block repeats by number or by key, not both.");
        diag_hint(diag, "To switch a for_each off, give it an empty map: var.on ? var.items : {}");
    }
}

Conditions decode_conditions(Loader *loader, const Body *body, const char *type)
{
    Conditions conditions = {0};
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        Condition condition = {body_argument(&block->body, "condition"),
                               body_argument(&block->body, "error_message"), block->header};
        if (str_is(block->type.text, type) && condition.condition && condition.message)
            ARENA_APPEND(loader->arena, conditions.items, conditions.count, condition);
    }
    return conditions;
}

static Decl *declare(Loader *loader, Module *module, DeclKind kind, const Block *block)
{
    return module_declare(loader, module, kind, STR(""), block->labels[0], block);
}

/* What variables and outputs share. Returns whether it says sensitive = true. */
static bool decode_notes(Loader *loader, Decl *decl)
{
    const Body *body = &decl->block->body;
    decl->description = constant_text(loader, body, "description");
    decl->deprecation = constant_text(loader, body, "deprecated");
    decl->ephemeral = constant_bool(loader, body, "ephemeral", false);
    return constant_bool(loader, body, "sensitive", false);
}

static void decode_default(Loader *loader, Decl *decl, const Expr *expr)
{
    Variable *variable = &decl->variable;
    const Value *given = eval_expr(&(Evaluator){loader->arena, loader->diags, .lint = true}, expr);
    variable->fallback = &value_error;
    if (value_is_error(given))
        return;

    Str why = STR("null is not allowed with nullable = false");
    const Value *value = value_is_null(given) && !variable->nullable
                             ? NULL
                             : value_convert(loader->arena, given, variable->type, &why);
    if (!value) {
        Diag *diag = diag_error(loader->diags, expr->span, "Invalid default value");
        diag_detail(diag, "It does not fit var.%.*s: %.*s.", STR_ARG(decl->name), STR_ARG(why));
        return;
    }
    variable->fallback = value;
    warn_dropped_attributes(given, expr, variable->type, loader->diags);
}

static Decl *decode_variable(Loader *loader, Module *module, const Block *block)
{
    Decl *decl = declare(loader, module, DECL_VARIABLE, block);
    if (!decl)
        return NULL;
    if (layout_is_reserved_in_module(decl->name)) {
        Diag *diag = diag_error(loader->diags, decl->name_span, "Reserved variable name");
        diag_detail(diag,
                    "\"%.*s\" has a meaning of its own in a module block, so no caller could "
                    "set this variable.",
                    STR_ARG(decl->name));
    }

    const Body *body = &block->body;
    const Expr *type = body_argument(body, "type");
    Variable *variable = &decl->variable;
    variable->type = type ? constant_type(loader, type) : &type_dynamic;
    variable->has_type = type != NULL;
    variable->sensitive = decode_notes(loader, decl);
    variable->nullable = constant_bool(loader, body, "nullable", true);
    variable->constant = constant_bool(loader, body, "const", false);
    if (variable->constant && decl_marks(decl))
        diag_detail(diag_error(loader->diags, body_argument(body, "const")->span,
                               "A const variable cannot be %s",
                               decl->ephemeral ? "ephemeral" : "sensitive"),
                    "It may name a module's source, which is shown and kept.");
    variable->validations = decode_conditions(loader, body, "validation");

    size_t first = loader->diags->count;
    if (body_argument(body, "default"))
        decode_default(loader, decl, body_argument(body, "default"));
    hide_lines_if(loader->diags, first, decl_marks(decl));
    return decl;
}

static Decl *decode_output(Loader *loader, Module *module, const Block *block)
{
    Decl *decl = declare(loader, module, DECL_OUTPUT, block);
    if (!decl)
        return NULL;
    const Expr *value = body_argument(&block->body, "value");
    const Expr *type = body_argument(&block->body, "type");
    decl->output.value = value ? value : expr_new(loader->arena, EXPR_ERROR, block->header);
    decl->output.type = type ? constant_type(loader, type) : &type_dynamic;
    decl->output.sensitive = decode_notes(loader, decl);
    if (decl->ephemeral && !module->parent)
        diag_detail(diag_error(loader->diags, block->header, "A root output cannot be ephemeral"),
                    "The root module's outputs are kept in the state.");
    decl->output.preconditions = decode_conditions(loader, &block->body, "precondition");
    return decl;
}

static Decl *decode_locals(Loader *loader, Module *module, const Block *block)
{
    for (size_t i = 0; i < block->body.attribute_count; i++) {
        const Attribute *attribute = &block->body.attributes[i];
        Decl *decl = module_declare(loader, module, DECL_LOCAL, STR(""), attribute->name, block);
        if (decl)
            decl->local = attribute->value;
    }
    module->damaged |= block->body.damaged || block->body.block_count > 0;
    return NULL;
}

static Decl *decode_managed(Loader *loader, Module *module, const Block *block)
{
    return decode_resource(loader, module, block, DECL_RESOURCE);
}

static Decl *decode_data(Loader *loader, Module *module, const Block *block)
{
    return decode_resource(loader, module, block, DECL_DATA);
}

static Decl *decode_ephemeral(Loader *loader, Module *module, const Block *block)
{
    return decode_resource(loader, module, block, DECL_EPHEMERAL);
}

static Decl *decode_call(Loader *loader, Module *module, const Block *block)
{
    Decl *decl = declare(loader, module, DECL_CALL, block);
    if (decl)
        decode_repetition(loader, decl);
    return decl;
}

static Decl *decode_check(Loader *loader, Module *module, const Block *block)
{
    Decl *decl = declare(loader, module, DECL_CHECK, block);
    if (!decl)
        return NULL;
    decl->assertions = decode_conditions(loader, &block->body, "assert");
    for (size_t i = 0; i < block->body.block_count; i++) {
        const Block *inner = &block->body.blocks[i];
        bool is_data = str_is(inner->type.text, "data") && inner->label_count == 2;
        Decl *data = is_data ? decode_data(loader, module, inner) : NULL;
        if (data)
            data->resource->check = decl;
    }
    return decl;
}

static bool decode_address(Loader *loader, const Block *block, const char *name, Address *address)
{
    const Expr *expr = body_argument(&block->body, name);
    return expr && expr->kind != EXPR_ERROR &&
           address_from_expr(loader->arena, expr, address, loader->diags);
}

static Decl *decode_moved(Loader *loader, Module *module, const Block *block)
{
    Moved moved = {.span = block->header};
    bool ok = decode_address(loader, block, "from", &moved.from);
    if (!decode_address(loader, block, "to", &moved.to) || !ok)
        return NULL;
    if ((moved.from.type.len == 0) != (moved.to.type.len == 0)) {
        diag_detail(diag_error(loader->diags, block->header, "Invalid move"),
                    "\"from\" and \"to\" must both name resources, or both name modules.");
        return NULL;
    }
    ARENA_APPEND(loader->arena, module->moved, module->moved_count, moved);
    return NULL;
}

static bool has_key(const Address *address)
{
    for (uint32_t i = 0; i < address->depth; i++) {
        if (address->modules[i].key.kind != KEY_NONE)
            return true;
    }
    return address->key.kind != KEY_NONE;
}

static Decl *decode_removed(Loader *loader, Module *module, const Block *block)
{
    Removed removed = {.in_prov = block->body.in_prov, .span = block->header};
    if (!decode_address(loader, block, "from", &removed.from))
        return NULL;
    if (has_key(&removed.from) || removed.from.is_data) {
        Diag *diag = diag_error(loader->diags, body_argument(&block->body, "from")->span,
                                "Invalid address in a removed block");
        diag_detail(diag, "It must name a whole resource or module block, with no index or key.");
        return NULL;
    }

    const Block *lifecycle = body_block(&block->body, "lifecycle");
    removed.destroy = !lifecycle || constant_bool(loader, &lifecycle->body, "destroy", true);
    decode_steps(loader, &block->body, &removed.steps);
    for (size_t i = 0; i < removed.steps.provisioner_count; i++) {
        const Provisioner *step = &removed.steps.provisioners[i];
        if (!step->on_destroy || removed.from.type.len == 0)
            diag_detail(diag_error(loader->diags, step->block->header, "Step that can never run"),
                        "A removed block may hold steps only for a resource, and only with "
                        "when = destroy.");
    }
    ARENA_APPEND(loader->arena, module->removed, module->removed_count, removed);
    return NULL;
}

/* Terraform's, past and present. A slip is an error even where the state is not opened. */
static void check_backend_type(Diags *diags, Name type)
{
    static const char *const types[] = {"pg",      "local",  "artifactory", "atlas",      "azure",
                                        "azurerm", "consul", "cos",         "etcd",       "etcdv3",
                                        "gcs",     "http",   "inmem",       "kubernetes", "manta",
                                        "oci",     "oss",    "remote",      "s3",         "swift"};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (str_is(type.text, types[i]))
            return;
    }
    diag_hint(diag_error(diags, type.span, "Unknown backend \"%.*s\"", STR_ARG(type.text)),
              "PostgreSQL's is \"pg\". With no backend block, the state is a local file.");
}

static void check_edition(Loader *loader, const Expr *edition)
{
    if (!edition || edition->kind == EXPR_ERROR)
        return;
    if (edition->kind != EXPR_NAME || !str_is(edition->name, "TF2021"))
        diag_detail(diag_error(loader->diags, edition->span, "Unsupported language edition"),
                    "The only edition is TF2021, written with no quotes.");
}

static Decl *decode_settings(Loader *loader, Module *module, const Block *block)
{
    check_edition(loader, body_argument(&block->body, "language"));
    for (size_t i = 0; i < block->body.block_count; i++) {
        const Block *inner = &block->body.blocks[i];
        if (str_is(inner->type.text, "provider_meta") && inner->label_count == 1)
            ARENA_APPEND(loader->arena, module->provider_metas, module->provider_meta_count, inner);
    }

    const Block *backend = body_block(&block->body, "backend");
    Config *config = loader->config;
    if (!backend)
        backend = body_block(&block->body, "cloud");
    if (!backend || backend->label_count != str_is(backend->type.text, "backend"))
        return NULL;

    if (module->parent) {
        diag_detail(diag_warning(loader->diags, backend->header, "Backend ignored"),
                    "Only the root module says where the state is kept.");
    } else if (config->backend) {
        diag_related(diag_error(loader->diags, backend->header, "Duplicate backend block"),
                     config->backend->header, "the first one");
    } else {
        config->backend = backend;
        if (backend->label_count)
            check_backend_type(loader->diags, backend->labels[0]);
    }
    return NULL;
}

static Decl *decode_provider(Loader *loader, Module *module, const Block *block)
{
    ARENA_APPEND(loader->arena, module->providers, module->provider_count, block);
    return NULL;
}

static Decl *decode_import(Loader *loader, Module *module, const Block *block)
{
    ARENA_APPEND(loader->arena, module->imports, module->import_count, block);
    return NULL;
}

/* Each returns the declaration that the block as a whole makes, if any. */
static const struct {
    const char *type;
    Decl *(*decode)(Loader *loader, Module *module, const Block *block);
} decoders[] = {
    {"resource", decode_managed},    {"variable", decode_variable},  {"locals", decode_locals},
    {"output", decode_output},       {"data", decode_data},          {"module", decode_call},
    {"moved", decode_moved},         {"removed", decode_removed},    {"check", decode_check},
    {"import", decode_import},       {"terraform", decode_settings}, {"provider", decode_provider},
    {"ephemeral", decode_ephemeral},
};

static void decode_block(Loader *loader, Module *module, const Block *block)
{
    Layout file = layout_of_module(loader->arena, module);
    size_t errors = loader->diags->error_count;
    block = json_syntax_with_schema(loader->arena, block, &file, loader->diags);
    file.may_be_incomplete = loader->config->options.may_be_incomplete;
    bool sound = layout_check_block(&file, block, loader->diags);

    const Field *field = layout_field(&file, block->type.text);
    if (!field || block->label_count != schema_label_count(field->block)) {
        module->damaged = true;
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(decoders); i++) {
        if (!str_is(block->type.text, decoders[i].type))
            continue;
        Decl *decl = decoders[i].decode(loader, module, block);
        if (decl)
            decl->broken = !sound || loader->diags->error_count > errors;
        return;
    }
}

static void decode_requirements(Loader *loader, Module *module, const Block *block)
{
    const Block *required = str_is(block->type.text, "terraform")
                                ? body_block(&block->body, "required_providers")
                                : NULL;
    for (size_t i = 0; required && i < required->body.attribute_count; i++)
        ARENA_APPEND(loader->arena, module->requirements, module->requirement_count,
                     &required->body.attributes[i]);
}

void decode_folder(Loader *loader, Module *module, const Folder *folder)
{
    /* They say what the other blocks' types mean, wherever they stand. */
    for (size_t i = 0; i < folder->block_count; i++)
        decode_requirements(loader, module, folder->blocks[i]);
    module->damaged = folder->damaged;
    for (size_t i = 0; i < folder->block_count; i++)
        decode_block(loader, module, folder->blocks[i]);
    if (module->damaged)
        module->lost_names = folder_lost_names(loader, folder);
}
