/* A plan's "checks": what the conditions of each declaration came to. */
#include "views/json/internal.h"

#include "engine/module_tree.h"

#include <stdlib.h>

static void write_instance(JsonWriter *json, Arena *arena, const Decl *decl,
                           const CheckResult *result)
{
    Str module = address_module(arena, &result->where);
    Str local = str_from(decl->address, decl->module->call ? decl->module->call->address.len : 0);
    json_open(json, '{');
    json_field_open(json, "address", '{');
    tfstate_write_key(json, "instance_key", result->where.key);
    show_text(json, "module", module);
    json_field(json, "to_display",
               decl_is_resource(decl)
                   ? address_text(arena, &result->where)
                   : str_printf(arena, "%.*s%.*s", STR_ARG(module), STR_ARG(local)));
    json_close(json, '}');
    json_field(json, "status", str_of(check_status_names[result->status]));
    if (result->problem_count) {
        json_field_open(json, "problems", '[');
        for (size_t i = 0; i < result->problem_count; i++) {
            json_open(json, '{');
            json_field(json, "message", result->problems[i]);
            json_close(json, '}');
        }
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void write_address(JsonWriter *json, const Decl *decl)
{
    json_field_open(json, "address", '{');
    json_field(json, "kind",
               str_of(decl_is_resource(decl)      ? "resource"
                      : decl->kind == DECL_OUTPUT ? "output_value"
                      : decl->kind == DECL_CHECK  ? "check"
                                                  : "var"));
    if (decl_is_resource(decl)) {
        json_field(json, "mode", decl->kind == DECL_DATA ? STR("data") : STR("managed"));
        json_field(json, "type", decl->resource->type);
    }
    if (decl->module->call)
        json_field(json, "module", decl->module->call->address);
    json_field(json, "name", decl->name);
    json_field(json, "to_display", decl->address);
    json_close(json, '}');
}

/* `first` is the first of its results, or NULL. */
static void write_check(JsonWriter *json, Arena *arena, const Plan *plan, const Decl *decl,
                        const CheckResult *first)
{
    /* With none it has no instances, unless the plan has passed it by. */
    CheckStatus status =
        !first && (plan->destroy || plan_is_partial(plan)) ? CHECK_UNKNOWN : CHECK_PASS;
    json_open(json, '{');
    write_address(json, decl);
    if (first) {
        json_field_open(json, "instances", '[');
        for (const CheckResult *result = first;
             result < plan->checks + plan->check_count && str_equal(result->decl, first->decl);
             result++) {
            write_instance(json, arena, decl, result);
            status = MAX(status, result->status);
        }
        json_close(json, ']');
    }
    json_field(json, "status", str_of(check_status_names[status]));
    json_close(json, '}');
}

static int compare_addresses(const void *a, const void *b)
{
    return str_compare((*(const Decl *const *)a)->address, (*(const Decl *const *)b)->address);
}

void show_checks(JsonWriter *json, Arena *arena, const Plan *plan, const Config *config)
{
    const Decl **decls = NULL;
    size_t count = 0;
    for (size_t i = 0; i < config->decl_count; i++) {
        if (decl_conditions(config->decls[i], (Conditions[2]){0}))
            ARENA_APPEND(arena, decls, count, config->decls[i]);
    }
    if (count == 0)
        return;
    qsort(decls, count, sizeof *decls, compare_addresses);

    GHashTable *firsts = str_table_new(arena);
    for (size_t i = plan->check_count; i-- > 0;)
        g_hash_table_insert(firsts, &plan->checks[i].decl, &plan->checks[i]);
    json_field_open(json, "checks", '[');
    for (size_t i = 0; i < count; i++)
        write_check(json, arena, plan, decls[i], g_hash_table_lookup(firsts, &decls[i]->address));
    json_close(json, ']');
}
