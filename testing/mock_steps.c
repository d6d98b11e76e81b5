/* Which steps a run holds back, and what they seem to capture. A made-up address may well be some
 * real machine's, so no step follows one. */
#include "config/evaluate.h"
#include "config/names.h"
#include "config/walk.h"
#include "schema/facts.h"
#include "testing/mock_values.h"
#include "testing/mocks.h"

typedef struct {
    const Decl *decl;
    const bool *rests_on_mock; /* by Decl.order */
    bool found;
} MockSearch;

static bool needs_mock(const Decl *decl, const bool *rests_on_mock)
{
    for (size_t i = 0; i < decl->need_count; i++) {
        if (!decl->needs[i].explicit && rests_on_mock[decl->needs[i].decl->order])
            return true;
    }
    return false;
}

static void search_reference(void *context, const Reference *reference)
{
    MockSearch *search = context;
    const Decl *decl = search->decl;
    const Decl *named = names_find(decl->module, reference);
    if (reference->kind == REFERENCE_EACH && decl->for_each)
        references_walk(decl->for_each, NULL, search_reference, search);
    /* These stand for any of the block's arguments, or of the module's outputs. */
    else if (reference->kind == REFERENCE_SELF || str_is(reference->root.text, ITEM_NAME) ||
             reference->kind == REFERENCE_MODULE)
        search->found |= needs_mock(decl, search->rests_on_mock);
    else if (named)
        search->found |= search->rests_on_mock[named->order];
}

static bool follows_mock(const Decl *decl, const Block *connection, const bool *rests_on_mock)
{
    static const char *const routes[] = {"host", "port", "defaults", "jump", "bastion_host"};
    MockSearch search = {.decl = decl, .rests_on_mock = rests_on_mock};
    for (size_t i = 0; connection && i < G_N_ELEMENTS(routes); i++) {
        const Expr *expr = body_argument(&connection->body, routes[i]);
        if (expr)
            references_walk(expr, NULL, search_reference, &search);
    }
    return search.found;
}

static const Value *mock_capture(Arena *arena, const Provisioner *provisioner, const Value *given)
{
    Entry entries[] = {
        {STR("exit_code"), value_int(arena, 0)},
        {STR("stderr"), value_string(arena, STR(""))},
        {STR("stdout"), value_string(arena, STR(""))},
    };
    const Value *silence = value_object(arena, entries, G_N_ELEMENTS(entries));
    given = mock_given(arena, mock_given(arena, given, STR("steps")), provisioner->name);
    if (!provisioner->for_each)
        return mock_overlay(arena, silence, given);

    size_t count =
        given && value_has_items(given) && type_is_mapping(given->type) ? given->length : 0;
    Entry *items = ARENA_ARRAY(arena, Entry, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (Entry){given->keys[i], mock_overlay(arena, silence, given->items[i])};
    return value_object(arena, items, count);
}

static const Value *mock_facts(const Mocks *mocks, const MockValues *given, Diags *diags)
{
    const Value *own = mock_given(mocks->arena, given ? given->values : NULL, STR(FACTS_NAME));
    MockFiller filler = {
        .arena = mocks->arena,
        .diags = diags,
        .span = given && own ? given->override->values->span : NO_SPAN,
        .seed = STR(""), /* so they stay the same from run to run */
    };
    return mock_make(&filler, &facts_type, own, STR(FACTS_NAME));
}

static void hold_steps(const Mocks *mocks, const Decl *decl, bool is_mock,
                       const bool *rests_on_mock, Diags *diags)
{
    Arena *arena = mocks->arena;
    Resource *resource = decl->resource;
    Address address = decl_address(arena, decl);
    const MockValues *given = mocks_find(mocks, mocks_provider_of(mocks, decl), &address, true);
    const Value *values = given ? given->values : NULL;
    bool is_real = mocks->hosts == HOSTS_REAL;
    bool lacks_host = is_mock || mocks->hosts == HOSTS_MOCK ||
                      (!is_real && follows_mock(decl, resource->connection, rests_on_mock));
    bool only_plans = !is_real && !mocks->run->applies;

    if (resource->uses_facts && (lacks_host || only_plans))
        mocks->facts[decl->order] = lacks_host ? mock_facts(mocks, given, diags)
                                               : value_unknown_not_null(arena, &facts_type);
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        Provisioner *step = &resource->provisioners[i];
        bool is_remote = step->schema->needs_connection;
        /* Terraform runs the provisioners of a mock, and its tests may count on local-exec. */
        if (is_remote
                ? lacks_host || (!is_real && follows_mock(decl, step->connection, rests_on_mock))
                : is_mock && decl->in_prov)
            step->mock = mock_capture(arena, step, values);
        else if (is_remote && only_plans)
            step->mock = value_unknown(arena, &type_dynamic);
    }
}

void mocks_hold_steps(const Mocks *mocks, const bool *is_mock, Diags *diags)
{
    const Config *config = mocks->config;
    bool *rests_on_mock = ARENA_ARRAY(mocks->arena, bool, config->decl_count);
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        rests_on_mock[i] = is_mock[i] || needs_mock(decl, rests_on_mock);
        /* All that is in a module needs its call, but only variables and outputs pass values. */
        if (decl->kind == DECL_CALL)
            rests_on_mock[i] = false;
        else if (decl->kind == DECL_OUTPUT && decl->module->call)
            rests_on_mock[i] |= is_mock[decl->module->call->order];
        else if (decl->kind == DECL_VARIABLE && decl->module->call)
            rests_on_mock[i] |= needs_mock(decl->module->call, rests_on_mock);
        if (decl->kind == DECL_RESOURCE && decl->resource->descriptor)
            hold_steps(mocks, decl, is_mock[i], rests_on_mock, diags);
    }
}
