#include "steps/ensure/survey.h"

#include "comm/dispatch.h"
#include "steps/ensure/host_path.h"

enum {
    /* The names in a folder of a million files take a fifth of this. */
    MAX_ANSWER_BYTES = 1 << 30
};

static Probe *current_probe(const Survey *survey)
{
    return survey->probes[survey->current];
}

static Job *first_login(const Job *job)
{
    return (Job *)current_probe(job->context)->members[0]->login;
}

static void on_retrying(Job *job, const char *reason)
{
    Job *login = first_login(job);

    if (login->callbacks)
        login->callbacks->retrying(login, reason);
}

static void on_connected(Job *job, const char *name)
{
    Job *login = first_login(job);

    if (login->callbacks)
        login->callbacks->connected(login, name);
}

static void on_output(Job *job, G_GNUC_UNUSED Stream stream, Str bytes)
{
    GString *output = current_probe(job->context)->output;

    if (output->len < MAX_ANSWER_BYTES)
        str_append(output, bytes);
}

static void free_text(void *text)
{
    g_string_free(text, true);
}

static GString *text_new(Arena *arena)
{
    GString *text = g_string_new(NULL);

    arena_defer(arena, free_text, text);
    return text;
}

/* A plan logs in even with nothing to ask, to learn whether the host can take the steps. */
static bool has_questions(const Probe *probe)
{
    return probe->failure.kind == COMM_OK &&
           (probe->inquiry->count || (!probe->has_asked_further && probe->members[0]->is_planning));
}

/* Sends the questions of the next probe that has any. False if none has. */
static bool ask_next(Survey *survey)
{
    for (; survey->current < survey->probe_count; survey->current++) {
        Probe *probe = current_probe(survey);
        Job *job = &probe->job;
        if (!has_questions(probe))
            continue;
        probe->output = text_new(survey->arena);
        job->call = inquiry_call(probe->inquiry);
        jobs_start(survey->runner, &job, 1);
        return true;
    }
    return false;
}

static bool is_about_login(CommErrorKind kind)
{
    return kind == COMM_UNREACHABLE || kind == COMM_LOGIN || kind == COMM_HOST_KEY;
}

static void fail(Survey *survey, CommErrorKind kind, const char *text)
{
    Probe *probe = current_probe(survey);

    probe->failure = (CommError){kind, (char *)str_copy(survey->arena, str_of(text)).ptr};
    for (size_t i = survey->current + 1; is_about_login(kind) && i < survey->probe_count; i++) {
        if (job_can_follow(&probe->job, &survey->probes[i]->job))
            survey->probes[i]->failure = probe->failure;
    }
}

static void check_needed_answers(Ensure *ensure)
{
    for (size_t i = 0; i < ensure->needed_count; i++) {
        if (ensure->needed[i]->status != 0)
            ensure_fail(ensure, "%s", answer_failure(ensure->arena, ensure->needed[i]));
    }
}

static void take_answers(Survey *survey, Probe *probe)
{
    bool is_first_round = !probe->has_asked_further;
    const char *path_problem = is_first_round ? host_paths_read(probe) : NULL;

    probe->has_asked_further = true;
    probe->inquiry = inquiry_new(survey->arena);
    for (size_t i = 0; i < probe->member_count; i++) {
        Ensure *ensure = probe->members[i];
        if (ensure->path && path_problem)
            ensure_fail(ensure, "%s", path_problem);
        else if (ensure->path && ensure->path->is_denied)
            ensure_fail(ensure, "cannot look at %s: Permission denied%s", ensure->path->shown,
                        host_path_sudo_hint(ensure));
        check_needed_answers(ensure);
        if (is_first_round && !ensure->problem && ensure->type->probe_further)
            ensure->type->probe_further(ensure);
    }
}

static void on_done(Job *job, const JobResult *result)
{
    Survey *survey = job->context;
    Probe *probe = current_probe(survey);

    if (result->error.kind != COMM_OK)
        fail(survey, result->error.kind, result->error.text);
    else if (inquiry_read(probe->inquiry, (Str){probe->output->str, probe->output->len}))
        take_answers(survey, probe);
    else
        fail(survey, COMM_REMOTE, "the host's answer makes no sense");
    if (!ask_next(survey))
        survey->done(survey->context);
}

static const JobCallbacks callbacks = {
    .retrying = on_retrying,
    .connected = on_connected,
    .output = on_output,
    .done = on_done,
};

static bool may_join(const Probe *probe, const Job *login)
{
    return !probe->is_alone && probe->job.timeout_ms == login->timeout_ms &&
           jobs_share_shell(&probe->job, login);
}

/* A user's check that has a timeout goes alone, so that the time is all its own. */
static Probe *probe_for(Survey *survey, const Ensure *ensure)
{
    bool goes_alone = ensure->login->timeout_ms && arguments_present(ensure->arguments, "check");

    for (size_t i = 0; !goes_alone && i < survey->probe_count; i++) {
        if (may_join(survey->probes[i], ensure->login))
            return survey->probes[i];
    }
    Probe *probe = ARENA_NEW(survey->arena, Probe);
    *probe = (Probe){
        .job = *ensure->login,
        .inquiry = inquiry_new(survey->arena),
        .is_alone = goes_alone,
    };
    probe->job.kind = JOB_CALL;
    probe->job.callbacks = &callbacks;
    probe->job.context = survey;
    ARENA_APPEND(survey->arena, survey->probes, survey->probe_count, probe);
    return probe;
}

static void ask_nothing(G_GNUC_UNUSED void *survey, G_GNUC_UNUSED int cancel_fd)
{
}

static void end_unasked(void *data)
{
    const Survey *survey = data;

    survey->done(survey->context);
}

void survey_start(Survey *survey)
{
    for (size_t i = 0; i < survey->count; i++) {
        Ensure *ensure = survey->steps[i];
        Probe *probe = ensure->probe = probe_for(survey, ensure);
        ensure->lines = text_new(survey->arena);
        ARENA_APPEND(survey->arena, probe->members, probe->member_count, ensure);
        if (!ensure->problem)
            ensure->type->probe(ensure);
    }
    for (size_t i = 0; i < survey->probe_count; i++)
        host_paths_ask(survey->probes[i]);
    if (!ask_next(survey))
        runner_call(survey->runner, ask_nothing, end_unasked, survey);
}

void survey_compare(Ensure *ensure)
{
    if (ensure->probe->failure.kind != COMM_OK)
        ensure->failure = &ensure->probe->failure;
    else if (!ensure->problem)
        ensure->type->compare(ensure);
}
