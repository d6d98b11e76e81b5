#include "workdir/known_secrets.h"

#include "config/evaluate.h"
#include "engine/catalog.h"
#include "engine/recorded_scope.h"

static void add_instance(Secrets *secrets, const Address *address, const Value *value)
{
    if (!value || !value_has_sensitive(value) || !value_has_items(value))
        return;
    secrets_add_unused(secrets, value);

    /* A derived secret, such as a certificate, has lines that are no secret. */
    const ResourceType *type = engine_type_at(address);
    for (const char *const *name = type ? type->derived_results : NULL; name && *name; name++) {
        const Value *result = value_get(value, str_of(*name));
        if (result && value_is_present(result) && result->type->kind == TYPE_STRING &&
            result->length >= MIN_SECRET_LENGTH && derived_is_secret(type, value, *name))
            secrets_add_whole(secrets, value_text(result));
    }
}

static bool ends_with_word(Str name, const char *word)
{
    size_t length = strlen(word);
    return str_is(name, word) || (name.len > length && name.ptr[name.len - length - 1] == '_' &&
                                  str_is(str_from(name, name.len - length), word));
}

/* AWS's and Azure's providers call nearly every attribute sensitive whose name ends in these. */
static bool names_secret(Str type, Str attribute)
{
    static const char *const endings[] = {
        "access_key",    "access_token", "account_key", "api_key",           "auth_token",
        "config_raw",    "passphrase",   "password",    "connection_string", "primary_key",
        "private_key",   "sas_token",    "secret",      "secondary_key",     "secret_key",
        "secret_string",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (ends_with_word(attribute, endings[i]))
            return true;
    }
    return str_is(attribute, "token") ||
           (str_is(attribute, "value") &&
            (ends_with_word(type, "secret") || ends_with_word(type, "ssm_parameter")));
}

/* An older Terraform's state marks none of a provider's secrets, and an external instance needs no
 * provider that could. So names decide too. They only mask, since a wrong mark would fail a plan.
 */
static void add_by_name(Secrets *secrets, Str type, const Value *value)
{
    for (size_t i = 0; value && value_has_items(value) && i < value->length; i++) {
        const Value *item = value->items[i];
        if (value_has_items(item)) {
            add_by_name(secrets, type, item);
        } else if (item->type->kind == TYPE_STRING && type_is_mapping(value->type) &&
                   !value_is_sensitive(item) && names_secret(type, value->keys[i])) {
            Arena *scratch = arena_new();
            secrets_add_unused(secrets, value_mark_if(scratch, item, true));
            arena_free(scratch);
        }
    }
}

static void add_object(void *secrets, const Object *object)
{
    if (object->external)
        add_by_name(secrets, object->address.type, object->value);
    add_instance(secrets, &object->address, object->value);
    for (size_t i = 0; i < object->step_count; i++)
        secrets_add_unused(secrets, object->steps[i].captured);
}

void known_secrets_add_state(Secrets *secrets, const State *state)
{
    state_each_object(state, add_object, secrets);
}

void known_secrets_add_snapshot(Secrets *secrets, const Snapshot *snapshot)
{
    for (size_t i = 0; snapshot && i < snapshot->object_count; i++)
        add_object(secrets, snapshot->objects[i]);
}

void known_secrets_add_plan(Secrets *secrets, const Plan *plan)
{
    secrets_add_unused(secrets, plan->inputs);
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (change->external)
            add_by_name(secrets, change->address.type, change->before);
        add_instance(secrets, &change->address, change->before);
        if (change->after != change->before)
            add_instance(secrets, &change->address, change->after);
    }
    known_secrets_add_snapshot(secrets, &plan->records);
    known_secrets_add_snapshot(secrets, &plan->external);
}

/* Whether some step will run, and the run has a secret or can make one. */
static bool may_print_secrets(const Secrets *secrets, const Config *config, const Plan *plan)
{
    bool has_steps = false, has_secrets = secrets_any(secrets);
    for (size_t i = 0; i < plan->change_count; i++)
        has_steps |= plan->changes[i].step_count > 0;
    for (size_t i = 0; has_steps && i < config->file_count; i++)
        has_secrets |= str_find(config->files[i]->text, STR("sensitive")) != STR_NOT_FOUND;
    return has_steps && has_secrets;
}

static void evaluate_steps(ModuleTree *tree, const Decl *decl, const Change *change)
{
    ModuleInstance *instance = module_tree_enter(tree, &change->address);
    if (!instance)
        return;
    const Resource *resource = decl->resource;
    ModuleScope scope = module_tree_block_scope(tree->scratch, instance, decl, change->address.key);
    scope.self = change->before;
    Diags dropped = {0};
    Evaluator ev = module_tree_evaluator(instance, &scope);
    ev.diags = &dropped;
    for (size_t i = 0; i < resource->provisioner_count; i++)
        arguments_try(&ev, &resource->provisioners[i].block->body);
    if (resource->connection)
        arguments_try(&ev, &resource->connection->body);
    diags_clear(&dropped);
    arena_reset(tree->scratch);
}

static bool may_have_idle_step(const Resource *resource, const Change *change)
{
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        if (resource->provisioners[i].for_each)
            return true;
    }
    return change->step_count < resource->provisioner_count;
}

void known_secrets_add_idle_steps(Secrets *secrets, const Run *run, const Plan *plan)
{
    if (!may_print_secrets(secrets, run->config, plan))
        return;
    run->host->phase = PHASE_PLAN;
    run->host->plan_time = plan->time;
    RecordedScope recorded = {.run = run, .inputs = plan->inputs, .external = &plan->external};
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        const Decl *decl = change->before ? decl_at(run->config, &change->address) : NULL;
        if (decl && may_have_idle_step(decl->resource, change))
            evaluate_steps(recorded_scope_root(&recorded)->tree, decl, change);
    }
}

static bool says_nonsensitive(const Config *config, Str name)
{
    const Decl *decl = config ? module_find(config->root, DECL_OUTPUT, STR(""), name) : NULL;
    const Expr *expr = decl ? expr_unparenthesized(decl->output.value) : NULL;
    return expr && expr->kind == EXPR_CALL && str_is(expr->call.name.text, "nonsensitive");
}

void known_secrets_add_outputs(Secrets *secrets, const Value *outputs, const Config *config)
{
    for (size_t i = 0; i < outputs->length; i++) {
        const Value *value = outputs->items[i];
        /* A collection is declared sensitive for the sake of one part, beside names and addresses.
         */
        if (value_is_sensitive(value) && !value_has_items(value))
            secrets_add_unused(secrets, value);
        else if (says_nonsensitive(config, outputs->keys[i]))
            secrets_release(secrets, value);
    }
}
