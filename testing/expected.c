#include "testing/expected.h"

Expectations expectations_new(Arena *arena, const TestRun *run, const Config *config)
{
    return (Expectations){arena, run, config, ARENA_ARRAY(arena, bool, run->expected_count)};
}

static bool is_same_place(Span a, Span b)
{
    return a.source == b.source && a.start == b.start && a.end == b.end;
}

static bool is_condition_of(const Decl *decl, const Diag *diag)
{
    Conditions sets[2];
    decl_conditions(decl, sets);
    for (const Conditions *set = sets; diag->is_failed_condition && set < sets + 2; set++) {
        for (size_t i = 0; i < set->count; i++) {
            if (is_same_place(set->items[i].condition->span, diag->span))
                return true;
        }
    }
    return false;
}

static bool is_within(Span inner, Span outer)
{
    return inner.source == outer.source && inner.start >= outer.start && inner.end <= outer.end;
}

/* The check block whose assertion has failed, or whose data source has; or NULL. */
static const Decl *check_of(const Config *config, const Diag *diag)
{
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        if (decl->kind == DECL_CHECK && is_within(diag->span, decl->block->span))
            return decl;
    }
    return NULL;
}

/* `instance` is where the failure happened, or NULL. */
static bool meet(Expectations *expectations, const Diag *diag, const char *instance)
{
    bool is_expected = false;
    for (size_t i = 0; i < expectations->run->expected_count; i++) {
        const ExpectedFailure *expected = &expectations->run->expected[i];
        const Decl *decl = expected_failure_decl(expected, expectations->config);
        bool is_own = decl->kind == DECL_CHECK ? is_within(diag->span, decl->block->span)
                                               : is_condition_of(decl, diag);
        if (is_own &&
            (expected->address.key.kind == KEY_NONE ||
             g_strcmp0(address_text(expectations->arena, &expected->address).ptr, instance) == 0))
            is_expected = expectations->is_met[i] = true;
    }
    return is_expected;
}

void expectations_sift(Expectations *expectations, Diags *found, bool checks_count, Diags *diags)
{
    for (size_t i = 0; i < found->count; i++) {
        Diag diag = *found->items[i];
        bool is_check = check_of(expectations->config, &diag);
        if (is_check && diag.severity == SEVERITY_WARNING && !checks_count)
            continue;
        bool is_expected = meet(expectations, &diag, diag.address);
        for (size_t j = 0; j < diag.also_count; j++) {
            if (!meet(expectations, &diag, diag.also[j]) && is_expected) {
                is_expected = false;
                diag.address = diag.also[j];
            }
        }
        if (is_check)
            diag.severity = SEVERITY_ERROR;
        if (!is_expected)
            diags_append(diags, &(Diags){.items = &(Diag *){&diag}, .count = 1});
    }
    diags_clear(found);
}

static void report_unknown(ModuleInstance *instance, const Decl *check, Diags *found)
{
    Diags dropped = {0};
    ModuleScope scope = module_tree_scope(instance);
    Evaluator ev = module_tree_evaluator(instance, &scope);
    ev.diags = &dropped;
    for (size_t i = 0; i < check->assertions.count; i++) {
        const Condition *condition = &check->assertions.items[i];
        if (condition_judge(&ev, condition) != CHECK_UNKNOWN)
            continue;
        Diag *diag = diag_error(found, condition->condition->span,
                                "Check block assertion known after apply");
        diag_hint(diag, "Use command = apply, or add %s to expect_failures.", check->address.ptr);
    }
    diags_clear(&dropped);
}

void checks_report_unknown(ModuleInstance *root, Diags *found)
{
    const Config *config = root->tree->run->config;
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        const ModuleInstances *instances = module_tree_instances(root->tree, decl->module);
        for (size_t j = 0; decl->kind == DECL_CHECK && j < instances->count; j++)
            report_unknown(instances->items[j], decl, found);
    }
}

bool expectations_are_met(const Expectations *expectations, Diags *diags)
{
    bool all_met = true;
    for (size_t i = 0; i < expectations->run->expected_count; i++) {
        Span span = expectations->run->expected[i].span;
        if (!expectations->is_met[i])
            diag_detail(diag_error(diags, span, "Missing expected failure"),
                        "No condition of %.*s has failed.", STR_ARG(span_text(span)));
        all_met &= expectations->is_met[i];
    }
    return all_met;
}
