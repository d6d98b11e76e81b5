/* ensure "command": commands that run when a check says so. */
#include "steps/ensure/host_path.h"
#include "steps/ensure/types/types.h"

enum {
    STATUS_KILLED = 128 + 9 /* as a timeout ends a command */
};

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    check_command_fields(arguments, diags);
    check_not_empty(arguments, "run", diags);
    check_not_empty(arguments, "check", diags);
    check_not_empty(arguments, "creates", diags);
    if (!value_is_null(arguments_get(arguments, "check")) ||
        !value_is_null(arguments_get(arguments, "creates")) ||
        ensure_lists_steps(arguments, "run_on"))
        return;

    Diag *diag = diag_error(diags, arguments->span, "Command with no condition");
    diag_detail(diag, "It needs check, creates or run_on, to say when it is due.");
    diag_hint(diag, "To run it once, and again when it changes, use provisioner \"remote-exec\".");
}

static void describe(Description *description)
{
    describe_items(description, "run", "");
}

static void probe(Ensure *ensure)
{
    if (ensure_text(ensure, "creates"))
        host_path_probe(ensure, "creates");
    if (ensure_text(ensure, "check"))
        ensure->state =
            (Answer *)ensure_ask_status(ensure, arguments_text(ensure->arguments, "check"));
}

static void compare(Ensure *ensure)
{
    const Answer *answer = ensure->state;

    if (answer && answer->status == STATUS_KILLED)
        ensure_fail(ensure, "its check %s, and so does not say whether run is due",
                    ensure->login->timeout_ms ? "timed out or was killed" : "was killed");
    if (ensure->path && !host_path_can_follow(ensure))
        return;
    if (ensure->path && !ensure->path->file.exists)
        ensure_differs(ensure, str_printf(ensure->arena, "%s is missing", ensure->path->shown).ptr);
    if (answer && answer->status != 0)
        ensure_differs(
            ensure,
            str_printf(ensure->arena, "its check exits with status %d", answer->status).ptr);
}

static void change(Ensure *ensure, Job *job)
{
    const Value *commands = arguments_present(ensure->arguments, "run");
    Str *entries = ARENA_ARRAY(ensure->arena, Str, commands->length);

    for (size_t i = 0; i < commands->length; i++)
        entries[i] = value_text(commands->items[i]);
    job->kind = JOB_REMOTE;
    job->command =
        (JobCommand){.entries = entries, .entry_count = commands->length, .stop_on_error = true};
    prepare_command(ensure->arena, ensure->arguments, &job->command);
}

static const char *entry_argument(G_GNUC_UNUSED const Arguments *arguments, bool *is_text)
{
    *is_text = true;
    return "run";
}

static const Field fields[] = {
    {"run", &type_string_list, FIELD_REQUIRED | FIELD_SHELL,
     "Commands, which run in order in one shell, until one fails."},
    {"check", &type_string, FIELD_OPTIONAL | FIELD_SHELL,
     "A command that fails when `run` is due. A plan runs it too, so it must only read."},
    {"creates", &type_string, FIELD_OPTIONAL, "A path that is missing when `run` is due."},
    STEP_LIST_FIELD("run_on", "Earlier steps. `run` is due when one has changed something."),
    {"environment", &type_string_map, FIELD_OPTIONAL, "Variables for `run` and `check`."},
    ENSURE_FIELDS,
    {0},
};

static const char notes[] =
    "It needs at least one of `check`, `creates` and `run_on`, and runs when any of them says so.\n"
    "If `check` still fails after `run`, or `creates` is still missing, the step fails. So it\n"
    "does if `check` times out, and `run` is then not started.\n";

static const char example[] = "ensure \"command\" \"migrate\" {\n"
                              "  check = \"/opt/shop/bin/migrate --is-current\"\n"
                              "  run   = [\"/opt/shop/bin/migrate\"]\n"
                              "}\n";

const EnsureType ensure_type_command = {
    .step = {.schema = {"command", "Commands that run when a check says so, for all else.", fields,
                        check, .needs_connection = true},
             .tracked = ensure_tracked,
             .converges = true,
             .has_output = true,
             .describe = describe,
             .entry_argument = entry_argument},
    .confirms_change = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
    .change = change,
};
