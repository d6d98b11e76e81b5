#include "config/layout.h"
#include "engine/destroy_values/destroy_values.h"
#include "engine/plan/internal.h"

Limit *limit_new(const Run *run, Str patterns)
{
    Limit *limit = ARENA_NEW(run->arena, Limit);
    *limit = (Limit){
        .patterns = host_limit_parse(run->arena, patterns, run->diags),
        .instances = str_table_new(run->arena),
        .by_slot = table_new(run->arena, NULL, NULL),
        .covered = ARENA_ARRAY(run->arena, bool, run->config->decl_count),
    };
    return limit->patterns ? limit : NULL;
}

static LimitEntry *add_instance(const Planner *planner, const Address *address, Str text,
                                const Resource *resource, const HostNames *hosts)
{
    Limit *limit = planner->limit;
    LimitEntry *instance = ARENA_NEW(planner->run->arena, LimitEntry);
    *instance = (LimitEntry){
        .text = text,
        .key = address->key,
        .verdict = host_limit_judge(limit->patterns, address, hosts),
        .has_connection = resource_has_connection(resource),
    };
    instance->is_taken = host_limit_takes(limit->patterns, instance->verdict);
    g_hash_table_insert(limit->instances, &instance->text, instance);
    return instance;
}

/* A replacement may not have its new address yet, and is then known by the old one. */
static HostNames hosts_of(Candidate *candidate)
{
    const Run *run = candidate->planner->run;
    const Value *planned = candidate->change.after;
    const Value *recorded = candidate->prior ? candidate->prior->value : NULL;
    StepOwner owner = {
        .decl = candidate->decl,
        .resource = candidate->decl->resource,
        .in_prov = candidate->decl->in_prov,
        .scope = candidate->scope,
        .cache = candidate->ev.cache,
    };
    HostNames hosts = steps_hosts(run->steps, candidate->arena, &owner, planned);
    return hosts.count || !recorded ? hosts
                                    : steps_hosts(run->steps, candidate->arena, &owner, recorded);
}

void limit_judge(Candidate *candidate)
{
    const Planner *planner = candidate->planner;
    const Change *change = &candidate->change;
    if (candidate->is_left_out)
        return;
    HostNames hosts = hosts_of(candidate);
    LimitEntry *instance =
        add_instance(planner, &change->address, change->text, candidate->decl->resource, &hosts);
    Slot *slot = module_tree_slot(candidate->block->module, candidate->decl);
    instance->next = g_hash_table_lookup(planner->limit->by_slot, slot);
    g_hash_table_insert(planner->limit->by_slot, slot, instance);

    /* Whether one with no connection is needed shows only later, so it is planned for now. */
    candidate->is_left_out = !instance->is_taken && !change->address.is_data &&
                             (instance->has_connection || instance->verdict == LIMIT_REFUSES);
}

static bool is_missing(const Value *value)
{
    if (value_is_wholly_known(value) || !(value_marks_deep(value) & VALUE_LEFT_OUT))
        return false;
    bool found = value_marks(value) & VALUE_LEFT_OUT;
    for (size_t i = 0; !found && value_has_items(value) && i < value->length; i++)
        found = is_missing(value->items[i]);
    return found;
}

/* Whether this apply has no use for the arguments of a nested block. */
static bool is_idle(Evaluator *ev, const Block *block)
{
    const Expr *condition = body_argument(&block->body, "if");
    const Expr *when = body_argument(&block->body, "when");
    const Value *value = step_condition_eval(ev, condition);
    return str_is(block->type.text, "lifecycle") ||
           (when && str_find(span_text(when->span), STR("destroy")) != STR_NOT_FOUND) ||
           (value_is_present(value) && !value->boolean);
}

static Span find_missing_input(Evaluator *ev, const Body *body, bool is_top)
{
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Attribute *attribute = &body->attributes[i];
        Str name = attribute->name.text;
        if (!(is_top && (str_is(name, "for_each") || str_is(name, "depends_on"))) &&
            is_missing(eval_expr(ev, attribute->value)))
            return attribute->value->span;
    }
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        Binding iterator = {
            .outer = ev->bindings,
            .name = str_is(block->type.text, "dynamic") ? block_iterator(block) : STR(ITEM_NAME),
            .value = value_unknown(ev->arena, &type_dynamic),
        };
        Evaluator inner = *ev;
        inner.bindings = &iterator;
        inner.cache = NULL;
        Span span =
            is_idle(&inner, block) ? NO_SPAN : find_missing_input(&inner, &block->body, false);
        if (span.source)
            return span;
    }
    return NO_SPAN;
}

static void keep_answer(LimitEntry *instance, Candidate *candidate)
{
    const ProviderCall *call = &candidate->call;
    Arena *arena = candidate->planner->run->arena;
    if (call->operation != PROVIDER_READ_DATA || !call->result || candidate->diags.count)
        return;
    instance->query = value_keep(arena, candidate->arena, call->config.value);
    instance->answer = value_keep(arena, candidate->arena, call->result);
}

const Value *limit_note(Candidate *candidate, const Value *value)
{
    const Planner *planner = candidate->planner;
    Arena *arena = planner->run->arena;
    LimitEntry *instance = g_hash_table_lookup(planner->limit->instances, &candidate->change.text);
    value = value ? value : value_unknown(arena, &type_dynamic);
    if (instance && candidate->is_left_out) {
        value =
            targeting_recorded_value(arena, candidate->decl, &candidate->change.address,
                                     candidate->prior, planner->options->external, VALUE_LEFT_OUT);
        instance->is_unmade = is_missing(value);
    } else if (instance) {
        keep_answer(instance, candidate);
        candidate->scope.self = value;
        instance->missing_input =
            find_missing_input(&candidate->ev, &candidate->decl->block->body, true);
    }
    /* The second walk finds its faults again, if it is taken. */
    diags_clear(&candidate->diags);
    return value;
}

static void judge_removal(Planner *planner, const Prior *prior)
{
    Arena *arena = arena_new();
    const Object *object = prior->object;
    const Config *config = planner->run->config;
    static const Resource no_block;
    StepOwner owner = {.resource = &no_block};
    HostNames hosts = {0};
    if (decl_at(config, &object->address) || removed_find(config, &object->address, NULL)) {
        recorded_scope_root(&planner->recorded_scope);
        destroy_values_recall(&planner->recorded_scope, object, arena, &owner);
        hosts = steps_hosts(planner->run->steps, arena, &owner, object->value);
    }
    add_instance(planner, &object->address, prior->text, owner.resource, &hosts);
    arena_free(arena);
}

/* A list that starts from all instances leaves those that it refuses with what they need. */
static void spare_needs(Planner *planner, const GPtrArray *removals)
{
    const Priors *priors = &planner->priors;
    GHashTable *instances = planner->limit->instances;
    Reach *spared = reach_new(planner->run, REACH_NEEDS, planner->dependencies, &priors->snapshot);
    for (size_t i = 0; i < priors->count; i++) {
        const LimitEntry *instance = g_hash_table_lookup(instances, &priors->items[i].text);
        if (instance && instance->verdict == LIMIT_REFUSES)
            reach_from_object(spared, priors->items[i].object);
    }
    for (guint i = 0; i < removals->len; i++) {
        const Prior *prior = removals->pdata[i];
        LimitEntry *instance = g_hash_table_lookup(instances, &prior->text);
        if (!instance->has_connection &&
            reach_contains(spared, planner->tree->scratch, &prior->object->address))
            instance->is_taken = false;
        arena_reset(planner->tree->scratch);
    }
}

static void judge_removals(Planner *planner)
{
    g_autoptr(GPtrArray) removals = g_ptr_array_new();
    for (size_t i = 0; i < planner->priors.count; i++) {
        Prior *prior = &planner->priors.items[i];
        const Decl *decl = decl_at(planner->run->config, &prior->object->address);
        if (g_hash_table_contains(planner->limit->instances, &prior->text) ||
            !selection_removes(planner, decl, prior->object, prior->text))
            continue;
        judge_removal(planner, prior);
        g_ptr_array_add(removals, prior);
        if (decl && limit_takes(planner->limit, &prior->object->address, prior->text))
            planner->limit->covered[decl->order] = true;
    }
    if (host_limit_only_refuses(planner->limit->patterns))
        spare_needs(planner, removals);
}

/* Of those that the block may be waiting for, one with the same key is the likeliest. */
static const LimitEntry *likely_source(const Planner *planner, const Decl *decl, InstanceKey key)
{
    const Dependencies *dependencies = &planner->dependencies[decl->order];
    const Config *config = planner->run->config;
    const LimitEntry *found = NULL;
    for (size_t i = 0; i < decl->order; i++) {
        const Decl *need = config->decls[i];
        if (!dependencies->need_count || !bsearch(&need->address, dependencies->needs,
                                                  dependencies->need_count, sizeof(Str), str_order))
            continue;
        const ModuleInstances *modules = module_tree_instances(planner->tree, need->module);
        for (size_t j = 0; j < modules->count; j++) {
            for (const LimitEntry *other = g_hash_table_lookup(
                     planner->limit->by_slot, module_tree_slot(modules->items[j], need));
                 other; other = other->next) {
                if (other->is_unmade && (!found || key_compare(found->key, key) != 0))
                    found = other;
            }
        }
    }
    return found;
}

static void report_missing(const Planner *planner, const Decl *decl, const LimitEntry *instance)
{
    const LimitEntry *source = likely_source(planner, decl, instance->key);
    Diag *diag = diag_error(planner->run->diags, instance->missing_input,
                            "%.*s needs a value that -limit leaves out", STR_ARG(instance->text));
    diag_detail(diag, "It comes from an instance that has yet to make it%s%.*s.",
                source ? ", such as " : "", STR_ARG(source ? source->text : STR("")));
    diag_hint(diag, "Add that instance to -limit, or apply it first.");
}

/* One report for each block is enough. */
static void check_inputs(const Planner *planner, const Decl *decl)
{
    const ModuleInstances *modules = module_tree_instances(planner->tree, decl->module);
    const LimitEntry *first = NULL;
    for (size_t i = 0; i < modules->count && !first; i++) {
        for (const LimitEntry *instance = g_hash_table_lookup(
                 planner->limit->by_slot, module_tree_slot(modules->items[i], decl));
             instance; instance = instance->next) {
            if (instance->is_taken && instance->missing_input.source)
                first = instance;
        }
    }
    if (first)
        report_missing(planner, decl, first);
}

static void warn_of_unknown_keys(const Planner *planner, const Decl *decl)
{
    const ModuleInstances *modules = module_tree_instances(planner->tree, decl->module);
    for (size_t i = 0; i < modules->count; i++) {
        if (module_tree_slot(modules->items[i], decl)->expansion.known)
            continue;
        diag_detail(diag_warning(planner->run->diags, decl->span,
                                 "-limit leaves out the new instances of %.*s",
                                 STR_ARG(decl->address)),
                    "Their keys rest on a value that is yet to be made, or on facts that are yet "
                    "to be recorded.");
        return;
    }
}

bool limit_finish(Planner *planner)
{
    const Run *run = planner->run;
    for (size_t i = 0; planner->options->mode != PLAN_DESTROY && i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        if (planner->targeting.selected[i] && (decl->count || decl->for_each) &&
            decl->kind != DECL_EPHEMERAL)
            warn_of_unknown_keys(planner, decl);
    }
    judge_removals(planner);
    if (!host_limit_check(planner->limit->patterns, run->diags))
        return false;
    limit_take_needs(planner);

    size_t errors = run->diags->error_count;
    for (size_t i = 0; planner->options->mode == PLAN_NORMAL && i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        if (decl_is_resource(decl) && !decl->resource->check)
            check_inputs(planner, decl);
    }
    return run->diags->error_count == errors;
}

bool limit_covers_block(const Limit *limit, const Decl *decl)
{
    return limit->covered[decl->order];
}

/* Reading changes nothing, and even a block that is left out may need it to know its keys. */
bool limit_takes(const Limit *limit, const Address *address, Str text)
{
    const LimitEntry *instance = g_hash_table_lookup(limit->instances, &text);
    if (!instance)
        return false;
    return instance->is_taken || (address->is_data && instance->answer);
}

const Value *limit_answer(const Limit *limit, Str text, const Value *query)
{
    const LimitEntry *instance = g_hash_table_lookup(limit->instances, &text);
    return instance && instance->query && value_identical(instance->query, query) ? instance->answer
                                                                                  : NULL;
}
