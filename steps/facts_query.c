#include "steps/facts_query.h"

#include "comm/dispatch.h"
#include "steps/describe.h"
#include "steps/facts/facts.h"

enum {
    MAX_ANSWER_BYTES = 4 << 20 /* a hundred thousand addresses */
};

bool facts_query_evaluate(FactsQuery *query, Diags *diags)
{
    static const Field no_fields[] = {{0}};
    static const TrackedField nothing_tracked[] = {{0}};
    static const StepType type = {
        .schema = {.name = "facts", .fields = no_fields, .needs_connection = true},
        .tracked = nothing_tracked,
    };
    Arena *arena = query->scope.arena;
    Block *block = ARENA_NEW(arena, Block);
    Provisioner *provisioner = ARENA_NEW(arena, Provisioner);

    block->header = query->scope.owner->resource->connection->header;
    *provisioner = (Provisioner){.schema = &type.schema, .block = block};
    query->step = step_blank(&query->scope, provisioner, NULL);
    return step_evaluate(&query->scope, &query->step, diags);
}

static void on_output(Job *job, G_GNUC_UNUSED Stream stream, Str bytes)
{
    GString *output = ((FactsQuery *)job->context)->output;
    if (output->len < MAX_ANSWER_BYTES)
        str_append(output, bytes);
}

static void fail(FactsQuery *query, CommErrorKind kind, const char *text)
{
    query->failure =
        (CommError){.kind = kind, .text = (char *)str_copy(query->scope.arena, str_of(text)).ptr};
}

static void on_done(Job *job, const JobResult *result)
{
    FactsQuery *query = job->context;
    Arena *arena = query->scope.arena;
    Str output = str_take(arena, query->output);

    if (result->error.kind != COMM_OK)
        fail(query, result->error.kind, result->error.text);
    else if (!inquiry_read(query->inquiry, output))
        fail(query, COMM_REMOTE, "the host's answer makes no sense");
    else if (query->answer->status != 0)
        fail(query, COMM_REMOTE, answer_failure(arena, query->answer));
    else
        query->facts = value_keep(query->scope.steps->options.arena, arena,
                                  facts_parse(arena, query->answer->text));
    query->done(query->context);
}

void facts_query_start(FactsQuery *query)
{
    static const JobCallbacks callbacks = {.output = on_output, .done = on_done};
    Job *job = &query->job;

    query->inquiry = inquiry_new(query->scope.arena);
    query->answer = facts_ask(query->inquiry);
    query->output = g_string_new(NULL);
    *job = (Job){
        .kind = JOB_CALL,
        .target = &query->target,
        .call = inquiry_call(query->inquiry),
        .callbacks = &callbacks,
        .context = query,
    };
    jobs_start(query->runner, &job, 1);
}

Diag *facts_query_report(const FactsQuery *query, Severity severity, Str address, Diags *diags)
{
    const Step *step = &query->step;
    Str advice = str_of(query->failure.text), cause = STR("");
    str_next(&advice, '\n', &cause);

    Diag *diag = (severity == SEVERITY_ERROR ? diag_error : diag_warning)(
        diags, step->arguments.span, "Cannot read the facts of %.*s", STR_ARG(address));
    diag_detail(diag, "On %.*s: %.*s.%s%.*s", STR_ARG(step_heading(step->arena, step).host),
                STR_ARG(cause), advice.len ? "\n" : "", STR_ARG(advice));
    return diag;
}
