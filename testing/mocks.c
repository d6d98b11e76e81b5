/* Which mock or override stands for what. */
#include "testing/mocks.h"

#include "base/suggest.h"
#include "eval/traversal.h"
#include "schema/facts.h"
#include "testing/mock_values.h"

static void clear_diags(void *diags)
{
    diags_clear(diags);
}

static Diags *problems_new(Arena *arena)
{
    Diags *diags = ARENA_NEW(arena, Diags);
    arena_defer(arena, clear_diags, diags);
    return diags;
}

static void add_values(Mocks *mocks, Evaluator *ev, const Overrides *overrides,
                       const TestProvider *provider)
{
    for (size_t i = 0; i < overrides->count; i++) {
        const Override *override = &overrides->items[i];
        ev->diags = problems_new(mocks->arena);
        const Value *values = override->values ? eval_expr(ev, override->values) : NULL;
        if (values && !value_is_error(values) &&
            !(value_is_wholly_known(values) &&
              (value_is_null(values) || type_is_mapping(values->type))))
            diag_detail(diag_error(ev->diags, override->values->span, "Invalid mock values"),
                        "They must be a known object, such as { id = \"i-123\" }.");
        ARENA_APPEND(mocks->arena, mocks->values, mocks->value_count,
                     ((MockValues){override, provider, values, ev->diags}));
    }
}

static Attribute constant_attribute(Arena *arena, Attribute attribute, const Value *value)
{
    attribute.value = expr_literal(arena, value, attribute.value->span);
    return attribute;
}

/* The configuration's names do not hold in a test file, so its settings go there as constants. */
static Body constant_body(Evaluator *ev, const Body *body, bool is_outermost)
{
    Body result = *body;
    Attribute *attributes = ARENA_ARRAY(ev->arena, Attribute, body->attribute_count + 1);
    result.attribute_count = 0;
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Attribute *attribute = &body->attributes[i];
        if (!is_outermost || !str_is(attribute->name.text, "alias"))
            attributes[result.attribute_count++] =
                constant_attribute(ev->arena, *attribute, eval_expr(ev, attribute->value));
    }
    Block *blocks = ARENA_ARRAY(ev->arena, Block, body->block_count);
    for (size_t i = 0; i < body->block_count; i++) {
        blocks[i] = body->blocks[i];
        blocks[i].body = constant_body(ev, &body->blocks[i].body, false);
    }
    result.attributes = attributes;
    result.blocks = blocks;
    return result;
}

static const Block *provider_block(Evaluator *ev, const PassedProvider *passed)
{
    Block block = *passed->provider->block;
    Name label = {passed->name, block.labels[0].span};
    block.type.text = STR("provider");
    block.labels = arena_copy(ev->arena, &label, sizeof label);
    block.body = constant_body(
        ev, passed->provider->is_mock ? &(Body){.span = block.body.span} : &block.body, true);
    if (passed->alias.len)
        ((Attribute *)block.body.attributes)[block.body.attribute_count++] = (Attribute){
            .name = {STR("alias"), label.span},
            .value = expr_literal(ev->arena, value_string(ev->arena, passed->alias), label.span),
            .span = label.span,
        };
    return arena_copy(ev->arena, &block, sizeof block);
}

void mocks_prepare(Mocks *mocks, TestNames *names, LoadOptions *options)
{
    const TestRun *run = mocks->run;
    Evaluator ev = test_names_evaluator(names, NULL);
    mocks->seed = str_printf(mocks->arena, "%s %s", names->file->name, run->name.ptr);
    mocks->blocks = ARENA_ARRAY(mocks->arena, const Block *, run->provider_count);
    mocks->block_problems = ARENA_ARRAY(mocks->arena, const Diags *, run->provider_count);
    add_values(mocks, &ev, &run->overrides, NULL);
    add_values(mocks, &ev, &names->file->overrides, NULL);
    for (size_t i = 0; i < run->provider_count; i++) {
        const TestProvider *provider = run->providers[i].provider;
        mocks->block_problems[i] = ev.diags = problems_new(mocks->arena);
        mocks->blocks[i] = provider_block(&ev, &run->providers[i]);
        add_values(mocks, &ev, &provider->overrides, provider);
    }
    options->provider_blocks = mocks->blocks;
    options->provider_block_count = run->provider_count;
}

static bool key_matches(InstanceKey pattern, InstanceKey key, bool any_key)
{
    return any_key || pattern.kind == KEY_NONE || key_compare(pattern, key) == 0;
}

/* How many keys `target` names; or -1 if it does not cover `address`. */
static int closeness(const Address *target, const Address *address, bool any_key)
{
    if (target->depth != address->depth || target->is_data != address->is_data ||
        !str_equal(target->type, address->type) || !str_equal(target->name, address->name) ||
        !key_matches(target->key, address->key, any_key))
        return -1;
    int keys = target->key.kind != KEY_NONE;
    for (uint32_t i = 0; i < target->depth; i++) {
        const ModuleStep *wanted = &target->modules[i], *step = &address->modules[i];
        if (!str_equal(wanted->name, step->name) || !key_matches(wanted->key, step->key, any_key))
            return -1;
        keys += wanted->key.kind != KEY_NONE;
    }
    return keys;
}

static bool are_defaults_for(const Override *override, const Address *address)
{
    return override->kind == (address->is_data ? DEFAULTS_DATA : DEFAULTS_RESOURCE) &&
           str_equal(override->target.type, address->type);
}

static bool concerns_block(const MockValues *given, const TestProvider *provider,
                           const Address *address)
{
    return (!given->provider || given->provider == provider) &&
           (are_defaults_for(given->override, address) ||
            closeness(&given->override->target, address, true) >= 0);
}

const MockValues *mocks_find(const Mocks *mocks, const TestProvider *provider,
                             const Address *address, bool any_key)
{
    const MockValues *best = NULL, *defaults = NULL;
    int best_closeness = -1;
    for (size_t i = 0; i < mocks->value_count; i++) {
        const MockValues *at = &mocks->values[i];
        const Override *override = at->override;
        if (at->provider && at->provider != provider)
            continue;
        if (!defaults && are_defaults_for(override, address))
            defaults = at;
        int own = closeness(&override->target, address, any_key);
        /* One in a mock_provider counts only if the file and the run have none. */
        if (own > best_closeness && (!best || !at->provider || best->provider)) {
            best = at;
            best_closeness = own;
        }
    }
    return best ? best : defaults;
}

const Value *mocks_module_outputs(void *context, const Module *module, const Address *address)
{
    const Mocks *mocks = context;
    const MockValues *found = mocks_find(mocks, NULL, address, false);
    if (!found)
        return NULL;
    Entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        if (decl->kind != DECL_OUTPUT)
            continue;
        const Value *value = mock_given(mocks->arena, found->values, decl->name);
        value = value ? value : value_null(mocks->arena, &type_dynamic);
        ARENA_APPEND(mocks->arena, entries, count,
                     ((Entry){decl->name, value_add_marks(mocks->arena, value, decl_marks(decl))}));
    }
    return value_object(mocks->arena, entries, count);
}

static Address module_address(Arena *arena, const Module *module)
{
    ModuleStep *steps = ARENA_ARRAY(arena, ModuleStep, module->depth);
    for (const Module *at = module; at->parent; at = at->parent)
        steps[at->depth - 1].name = at->call->name;
    return (Address){.modules = steps, .depth = module->depth};
}

Address decl_address(Arena *arena, const Decl *decl)
{
    Address address = module_address(arena, decl->module);
    address.is_data = decl->kind == DECL_DATA;
    address.type = decl->resource->type;
    address.name = decl->name;
    return address;
}

/* The test's provider that a DECL_PROVIDER was made of, or NULL. */
static const PassedProvider *passed_as(const Mocks *mocks, const Decl *provider)
{
    for (size_t i = 0; i < mocks->run->provider_count; i++) {
        if (mocks->blocks[i] == provider->block)
            return &mocks->run->providers[i];
    }
    return NULL;
}

static const TestProvider *mock_behind(const Mocks *mocks, const Decl *provider)
{
    const PassedProvider *passed = passed_as(mocks, provider);
    return passed && passed->provider->is_mock ? passed->provider : NULL;
}

/* The loader gives a built-in type no provider, so this follows the modules' `providers` itself. */
static const TestProvider *mock_of_built_in(const Mocks *mocks, const Decl *decl)
{
    Arena *arena = mocks->arena;
    const Expr *chosen = body_argument(&decl->block->body, "provider");
    Str name = chosen ? traversal_keyword(arena, chosen)
                      : str_of(strrchr(decl->resource->descriptor->source, '/') + 1);
    for (const Module *module = decl->module; module->parent; module = module->parent) {
        const Expr *passed =
            object_expr_member(arena, body_argument(&module->call->block->body, "providers"), name);
        name = passed ? traversal_keyword(arena, passed) : name;
    }
    Str alias = name;
    str_next(&alias, '.', &name);
    for (size_t i = 0; i < mocks->run->provider_count; i++) {
        const PassedProvider *passed = &mocks->run->providers[i];
        if (passed->provider->is_mock && str_equal(passed->name, name) &&
            str_equal(passed->alias, alias))
            return passed->provider;
    }
    return NULL;
}

const TestProvider *mocks_provider_of(const Mocks *mocks, const Decl *decl)
{
    const Resource *resource = decl->resource;
    if (resource->provider)
        return mock_behind(mocks, resource->provider);
    return resource->descriptor ? mock_of_built_in(mocks, decl) : NULL;
}

static bool is_in_overridden_module(const Mocks *mocks, const Decl *decl)
{
    for (const Module *module = decl->module; module->parent; module = module->parent) {
        Address address = module_address(mocks->arena, module);
        if (mocks_find(mocks, NULL, &address, true))
            return true;
    }
    return false;
}

static void warn_of_name(Diags *diags, const MockValues *given, Suggestion *suggestion,
                         const char *owner, const char *noun)
{
    Diag *diag = diag_warning(diags, given->override->values->span, "%s has no %s \"%.*s\"", owner,
                              noun, STR_ARG(suggestion->wanted));
    diag_detail(diag, "The value is not used.");
    suggest_hint(suggestion, diag, NO_SPAN);
}

static size_t given_count(const MockValues *given)
{
    return given->values && value_has_items(given->values) ? given->values->length : 0;
}

static void check_attribute_names(const MockValues *given, const Schema *schema, Diags *diags)
{
    for (size_t i = 0; i < given_count(given); i++) {
        Str name = given->values->keys[i];
        if (schema_field(schema, name) || str_is(name, "steps") || str_is(name, FACTS_NAME))
            continue;
        Suggestion suggestion = suggest_for(name);
        for (const Field *field = schema->fields; field->name; field++)
            suggest_offer(&suggestion, str_of(field->name));
        warn_of_name(diags, given, &suggestion, schema->name, "attribute");
    }
}

static void check_output_names(const MockValues *given, const Module *module, Diags *diags)
{
    for (size_t i = 0; i < given_count(given); i++) {
        Suggestion suggestion = suggest_for(given->values->keys[i]);
        if (module_find(module, DECL_OUTPUT, STR(""), suggestion.wanted))
            continue;
        for (size_t j = 0; j < module->decl_count; j++) {
            if (module->decls[j]->kind == DECL_OUTPUT)
                suggest_offer(&suggestion, module->decls[j]->name);
        }
        warn_of_name(diags, given, &suggestion, module->call->address.ptr, "output");
    }
}

/* Returns whether a mock stands for any of its instances. */
static bool install_type(Mocks *mocks, const Decl *decl, Diags *diags)
{
    Resource *resource = decl->resource;
    if (!resource->descriptor) {
        if (!is_in_overridden_module(mocks, decl))
            diag_hint(diag_error(diags, decl->span, "The provider of %.*s is not installed",
                                 STR_ARG(resource->type)),
                      "Run \"hclrun init\". Even a mock needs its provider's schema.");
        return true;
    }
    const TestProvider *provider = mocks_provider_of(mocks, decl);
    Address address = decl_address(mocks->arena, decl);
    bool is_overridden = false;
    for (size_t i = 0; i < mocks->value_count; i++) {
        const MockValues *at = &mocks->values[i];
        if (!concerns_block(at, provider, &address))
            continue;
        diags_append(diags, at->problems);
        check_attribute_names(at, resource->schema, diags);
        is_overridden = true;
    }
    resource->descriptor = mock_type_of(mocks, resource->descriptor, provider);
    return provider || is_overridden;
}

static bool install(Mocks *mocks, Decl *decl, Diags *diags)
{
    if (decl_has_type(decl))
        return install_type(mocks, decl, diags);
    if (decl->kind == DECL_PROVIDER) {
        const PassedProvider *passed = passed_as(mocks, decl);
        if (passed)
            diags_append(diags, mocks->block_problems[passed - mocks->run->providers]);
        decl->provider.installed =
            mock_provider_new(mocks, decl->provider.installed, mock_behind(mocks, decl));
    }
    if (decl->kind != DECL_CALL)
        return false;
    Address address = module_address(mocks->arena, decl->called);
    bool is_overridden = false;
    for (size_t i = 0; i < mocks->value_count; i++) {
        const MockValues *at = &mocks->values[i];
        if (!concerns_block(at, NULL, &address))
            continue;
        diags_append(diags, at->problems);
        check_output_names(at, decl->called, diags);
        is_overridden = true;
    }
    return is_overridden;
}

bool mocks_install(Mocks *mocks, Config *config, Diags *diags)
{
    size_t errors = diags->error_count;
    mocks->config = config;
    mocks->facts = ARENA_ARRAY(mocks->arena, const Value *, config->decl_count);
    mocks->types = table_new(mocks->arena, NULL, NULL);
    config->catalog = mock_catalog_new(mocks, config->catalog);
    bool *is_mock = ARENA_ARRAY(mocks->arena, bool, config->decl_count);
    for (size_t i = 0; i < config->decl_count; i++)
        is_mock[i] = install(mocks, (Decl *)config->decls[i], diags);
    if (diags->error_count == errors)
        mocks_hold_steps(mocks, is_mock, diags);
    return diags->error_count == errors;
}
