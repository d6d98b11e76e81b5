/* Planning: reads an instance's facts, if its host is known and answers soon. */
#include "steps/connection/target.h"
#include "steps/facts_query.h"
#include "steps/plan/look.h"

typedef struct {
    FactsRequest request;
    FactsQuery query;
} Reading;

static void on_read(void *context)
{
    const Reading *reading = context;
    const FactsRequest *request = &reading->request;
    const FactsQuery *query = &reading->query;
    CommErrorKind kind = query->failure.kind;
    Diags found = {0};

    if (kind == COMM_HOST_KEY || kind == COMM_PLATFORM)
        facts_query_report(query, SEVERITY_ERROR, request->change->text, &found);
    else if (kind != COMM_OK)
        diag_hint(facts_query_report(query, SEVERITY_WARNING, request->change->text, &found),
                  "They are unknown in this plan, and its steps are checked during the apply.");
    steps_forward(query->scope.steps, &found, request->diags, request->change->text, false);
    request->change->facts = query->facts;
    request->done(request->context);
}

/* The connection may use what a step has captured. That is unknown if the step has yet to run. */
static const Value *self_so_far(const FactsRequest *request)
{
    const Resource *resource = request->owner.resource;
    const StepRecord *records = request->prior ? request->prior->steps : NULL;
    size_t record_count = request->prior ? request->prior->step_count : 0, due_count = 0;
    PlannedStep *due = NULL;

    for (uint32_t i = 0; i < resource->provisioner_count; i++) {
        const StepRecord *record = record_find(records, record_count, &resource->provisioners[i]);
        if (resource->provisioners[i].captures && (!record || record->status != STEP_DONE))
            ARENA_APPEND(request->arena, due, due_count, (PlannedStep){.number = i});
    }
    return steps_attach(request->arena, resource, request->change->after, records, record_count,
                        due, due_count);
}

bool steps_read_facts(Steps *steps, const FactsRequest *request)
{
    Reading *reading = ARENA_NEW(request->arena, Reading);
    FactsQuery *query = &reading->query;
    Diags found = {0}, unknown = {0};

    reading->request = *request;
    *query = (FactsQuery){
        .scope = {.steps = steps,
                  .owner = &reading->request.owner,
                  .arena = request->arena,
                  .self = self_so_far(request)},
        .runner = request->runner,
        .done = on_read,
        .context = reading,
    };
    bool is_ready = facts_query_evaluate(query, &found) && step_is_known(&query->step, &unknown) &&
                    look_resolve(steps, &query->step, &query->target);
    diags_clear(&unknown);
    /* No step would say what is wrong with the connection. */
    if (!is_ready && query->step.evaluated && !request->owner.resource->provisioner_count)
        target_resolve(&steps->connector, request->arena, &query->step.connection, &query->target,
                       &found);
    /* As for a step, what fails now may succeed once the apply has written a file. */
    steps_forward(steps, &found, request->diags, request->change->text,
                  !query->step.lacks_host && pending_writes_have_paths(steps->pending_writes));
    if (is_ready)
        facts_query_start(query);
    return is_ready;
}
