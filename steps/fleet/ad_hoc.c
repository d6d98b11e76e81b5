#include "steps/fleet/ad_hoc.h"

#include "comm/dispatch.h"
#include "config/evaluate.h"
#include "schema/arguments.h"
#include "steps/capture.h"
#include "steps/connection/target.h"
#include "steps/context.h"

enum {
    /* Someone is waiting for the answer, and a host that is down is part of it. */
    PATIENCE_MS = 10 * 1000
};

typedef struct {
    Steps *steps;
    AdHocRequest request;
    Arena *arena; /* holds this too */
    Target target;
    Job job;
    GString *streams[2];
    bool overflowed;
} AdHoc;

static Str masked(const AdHoc *run, Str text)
{
    GString *out = g_string_new(NULL);
    secrets_mask_part(run->steps->secrets, out, text, text.len, &(MaskProgress){0});
    return str_take(run->arena, out);
}

/* What is cut short ends at a line, since part of a secret would not be masked. */
static Str output_of(const AdHoc *run, Stream which)
{
    Str text = {run->streams[which]->str, run->streams[which]->len};
    while (run->overflowed && text.len && text.ptr[text.len - 1] != '\n')
        text.len--;
    text = masked(run, text);
    if (!run->overflowed || which != STREAM_STDERR)
        return text;
    Str note = str_printf(run->arena, "hclrun: the output is cut at %d MiB\n", MAX_CAPTURE >> 20);
    return str_concat(run->arena, (Str[]){text, note}, 2);
}

static void finish(AdHoc *run, int exit_code, const char *error)
{
    const Hop *hop = &run->target.hop;
    AdHocResult result = {
        .address = run->request.address,
        .host = hop->host ? masked(run, str_of(hop_label(run->arena, hop))) : STR(""),
        .exit_code = exit_code,
        .out = output_of(run, STREAM_STDOUT),
        .err = output_of(run, STREAM_STDERR),
        .error = exit_code < 0 ? masked(run, str_of(error)) : STR(""),
    };
    run->request.done(run->request.context, &result);
    for (size_t i = 0; i < G_N_ELEMENTS(run->streams); i++)
        g_string_free(run->streams[i], true);
    arena_free(run->arena);
}

static void on_output(Job *job, Stream which, Str bytes)
{
    AdHoc *run = job->context;
    size_t room = MAX_CAPTURE - run->streams[which]->len;
    run->overflowed |= bytes.len > room;
    str_append(run->streams[which], str_slice(bytes, 0, MIN(bytes.len, room)));
}

static void on_done(Job *job, const JobResult *result)
{
    CommErrorKind kind = result->error.kind;
    finish(job->context, kind == COMM_OK || kind == COMM_EXIT ? result->exit_code : -1,
           result->error.text ? result->error.text : "it gave no exit status");
}

static Str command_text(Arena *arena, const AdHocCommand *command)
{
    if (command->word_count == 1)
        return str_of(command->words[0]);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < command->word_count; i++) {
        g_autofree char *quoted = g_shell_quote(command->words[i]);
        g_string_append_printf(text, "%s%s", i ? " " : "", quoted);
    }
    /* A CRLF would be taken for the end of a script's line, and lose its CR. */
    g_string_replace(text, "\r\n", "\r''\n", 0);
    return str_take(arena, text);
}

/* Evaluating a secret is what makes it known to the masker. */
static void try_step(Evaluator ev, const Provisioner *step)
{
    StepItems items = {0};

    if (step->for_each)
        step_items_eval(&ev, step->for_each, &items);
    for (size_t i = 0; i < MAX(items.count, 1); i++) {
        Binding item = {.name = STR(ITEM_NAME),
                        .value = items.count ? items.items[i].object : NULL};
        ev.bindings = item.value ? &item : NULL;
        arguments_try(&ev, &step->block->body);
    }
}

/* The command may print what the instance's steps have put on the host. */
static void learn_secrets(const AdHoc *run, Evaluator ev, const Connection *connection)
{
    const Resource *resource = run->request.owner.resource;
    Diags dropped = {0};
    ev.diags = &dropped;
    for (size_t i = 0; i < resource->provisioner_count; i++)
        try_step(ev, &resource->provisioners[i]);
    diags_clear(&dropped);
    for (const Field *field = connection_schema.fields; field->name; field++) {
        const Value *value =
            arguments_present(connection_level(connection, field->name), field->name);
        if (value && (field->flags & FIELD_SENSITIVE))
            secrets_add_text(run->steps->secrets, value_text(value));
    }
}

static bool is_known(const Connection *connection)
{
    for (const Field *field = connection_schema.fields; field->name; field++) {
        const Value *value = arguments_get(connection_level(connection, field->name), field->name);
        if (strcmp(field->name, "defaults") != 0 && !value_is_wholly_known(value))
            return false;
    }
    return true;
}

/* Returns why there is no job, or NULL. */
static const char *prepare(AdHoc *run, Diags *diags)
{
    static const JobCallbacks callbacks = {.output = on_output, .done = on_done};
    const AdHocCommand *command = run->request.command;
    const Block *block = run->request.owner.resource->connection;
    ModuleScope scope = run->request.owner.scope;
    scope.self = run->request.self;
    Evaluator ev = {
        .arena = run->arena,
        .diags = diags,
        .host = run->steps->options.host,
        .scope = &scope.base,
    };
    Arguments arguments;
    Connection connection = {0};
    const Arguments *level;
    if (!arguments_eval(&ev, &connection_schema, &block->body, block->header, &arguments))
        return "its connection has an error";
    connection_add(run->arena, &connection, &arguments);
    learn_secrets(run, ev, &connection);
    if (!is_known(&connection))
        return "its connection needs a variable that is not set, or a value that is yet to be made";
    if (!connection_has_host(&connection, &level))
        return "its connection has no host";
    if (!target_resolve(&run->steps->connector, run->arena, &connection, &run->target, diags)) {
        run->target = (Target){0};
        return "its connection has an error";
    }
    if (run->target.platform == PLATFORM_WINDOWS && command->word_count > 1)
        return "Windows takes a command only as one argument, so put it in quotes";

    Str text = command_text(run->arena, command);
    run->target.patience_ms = PATIENCE_MS;
    run->job = (Job){
        .kind = JOB_REMOTE,
        .target = &run->target,
        .command = {.entries = arena_copy(run->arena, &text, sizeof text),
                    .entry_count = 1,
                    .is_captured = true},
        .sudo = command->sudo,
        .sudo_password = arguments_c_string(
            run->arena, connection_level(&connection, "sudo_password"), "sudo_password"),
        .callbacks = &callbacks,
        .context = run,
    };
    g_snprintf(run->job.tag, sizeof run->job.tag, "%08x%08x", g_random_int(), g_random_int());
    return NULL;
}

void steps_run_ad_hoc(Steps *steps, Runner *runner, const AdHocRequest *request, Diags *diags)
{
    Arena *arena = arena_new();
    AdHoc *run = ARENA_NEW(arena, AdHoc);
    *run = (AdHoc){
        .steps = steps,
        .request = *request,
        .arena = arena,
        .streams = {g_string_new(NULL), g_string_new(NULL)},
    };
    Diags found = {0};
    const char *problem = prepare(run, &found);
    steps_forward(steps, &found, diags, request->address, false);
    if (problem)
        finish(run, -1, problem);
    else
        jobs_start(runner, (Job *[]){&run->job}, 1);
}
