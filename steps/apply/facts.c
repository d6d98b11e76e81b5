/* Applying: reads the facts that the plan could not. That is left until a step needs them, since an
 * earlier one may be what starts the host. */
#include "schema/facts.h"
#include "config/names.h"
#include "config/walk.h"
#include "steps/apply/sequence.h"
#include "steps/connection/target.h"
#include "steps/facts_query.h"

typedef struct {
    const Decl *decl;
    bool found;
} Search;

static void look_for_facts(void *context, const Reference *reference)
{
    Search *search = context;
    bool is_own = reference->kind == REFERENCE_SELF ||
                  names_find(search->decl->module, reference) == search->decl;
    search->found |=
        is_own && (!reference->attribute.len || str_is(reference->attribute, FACTS_NAME));
}

bool facts_are_due(const Sequence *sequence, const Provisioner *next)
{
    const StepOwner *owner = &sequence->records.owner;
    const StepsRequest *request = &sequence->request;
    if (!owner->resource->uses_facts || owner->facts || request->destroying ||
        request->change->action == ACTION_NONE)
        return false;

    Search search = {.decl = owner->decl, .found = !next};
    if (next)
        step_references_walk(next, look_for_facts, &search);
    return search.found;
}

typedef struct {
    Sequence *sequence;
    FactsQuery query;
} Reading;

static void go_on(Sequence *sequence, Diags *found)
{
    sequence->failed |= !sequence->records.owner.facts;
    steps_forward(sequence->steps, found, sequence->diags, sequence->request.change->text, false);
    sequence_advance(sequence);
}

static void on_read(void *context)
{
    const Reading *reading = context;
    Sequence *sequence = reading->sequence;
    Diags found = {0};

    if (reading->query.facts)
        sequence->records.owner.facts = sequence->request.object.facts = reading->query.facts;
    else
        facts_query_report(&reading->query, SEVERITY_ERROR, sequence->request.change->text, &found);
    go_on(sequence, &found);
}

void facts_read(Sequence *sequence)
{
    Steps *steps = sequence->steps;
    Reading *reading = ARENA_NEW(sequence->arena, Reading);
    FactsQuery *query = &reading->query;
    Diags found = {0};

    reading->sequence = sequence;
    *query = (FactsQuery){
        .scope = {.steps = steps,
                  .owner = &sequence->records.owner,
                  .arena = sequence->arena,
                  .self = steps_attach(sequence->arena, sequence->records.owner.resource,
                                       sequence->records.value, sequence->recorded->steps,
                                       sequence->recorded->step_count, NULL, 0)},
        .runner = sequence->runner,
        .done = on_read,
        .context = reading,
    };
    if (steps->stopped || !facts_query_evaluate(query, &found) ||
        !step_is_known(&query->step, &found) ||
        !target_resolve(&steps->connector, sequence->arena, &query->step.connection, &query->target,
                        &found)) {
        go_on(sequence, &found);
        return;
    }
    diags_clear(&found); /* the plan has given the warnings */
    facts_query_start(query);
}
