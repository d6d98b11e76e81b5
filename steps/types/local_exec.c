/* provisioner "local-exec": a command on this machine. */
#include "schema/checks.h"
#include "steps/types/step_type.h"
#include "value/print.h"

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    check_command_fields(arguments, diags);
    check_not_empty(arguments, "command", diags);
}

static void describe(Description *description)
{
    const Value *quiet = arguments_get(description->arguments, "quiet");
    if (value_is_present(quiet) && !quiet->boolean)
        describe_argument(description, "command");
    else
        g_string_append(description->text, "(not shown: quiet)");
    g_string_append_c(description->text, '\n');
}

static bool prepare(Arena *arena, const Arguments *arguments, Job *job, G_GNUC_UNUSED Diags *diags)
{
    const Value *interpreter = arguments_present(arguments, "interpreter");
    const char **argv = NULL;
    size_t count = 0;

    for (size_t i = 0; interpreter && i < interpreter->length; i++)
        ARENA_APPEND(arena, argv, count, str_copy(arena, value_text(interpreter->items[i])).ptr);
    if (!count) {
        ARENA_APPEND(arena, argv, count, "/bin/sh");
        ARENA_APPEND(arena, argv, count, "-c");
    }
    ARENA_APPEND(arena, argv, count, arguments_c_string(arena, arguments, "command"));
    ARENA_APPEND(arena, argv, count, NULL);

    job->kind = JOB_LOCAL;
    job->command.argv = argv;
    job->command.working_dir = arguments_c_string(arena, arguments, "working_dir");
    prepare_command(arena, arguments, &job->command);
    return true;
}

/* Terraform's line: Executing: ["/bin/sh" "-c" "COMMAND"] */
static void announce(Description *description, const Job *job)
{
    const Arguments *arguments = description->arguments;
    GString *text = description->text;
    if (arguments_bool(arguments, "quiet", false))
        return;

    g_string_append(text, "Executing: [");
    for (const char *const *word = job->command.argv; *word; word++) {
        const Value *from = arguments_get(arguments, word[1] ? "interpreter" : "command");
        size_t start = text->len;
        description->show_text(description, str_of(*word), value_has_sensitive(from));
        g_autofree char *shown = g_strdup(text->str + start);
        print_quoted(g_string_truncate(text, start), str_of(shown));
        g_string_append_c(text, word[1] ? ' ' : ']');
    }
}

static const Field fields[] = {
    {"command", &type_string, FIELD_REQUIRED | FIELD_SHELL,
     "The command, which is given to the interpreter."},
    {"interpreter", &type_string_list, FIELD_OPTIONAL,
     "The program and its first arguments; by default [\"/bin/sh\", \"-c\"]."},
    {"working_dir", &type_string, FIELD_OPTIONAL, "The folder to run in."},
    {"quiet", &type_bool, FIELD_OPTIONAL, "Shows the command's output, but not its text.", "false"},
    COMMAND_FIELDS,
    STEP_FIELDS,
    {0},
};

static const TrackedField tracked[] = {
    {"command", ASPECT_COMMANDS},
    {"interpreter", ASPECT_COMMANDS},
    {"working_dir", ASPECT_COMMANDS},
    {"environment", ASPECT_ENVIRONMENT},
    {0},
};

const StepType provisioner_local_exec = {
    .schema = {"local-exec", "Runs a command on this machine.", fields, check},
    .tracked = tracked,
    .has_output = true,
    .writes_local = true,
    .describe = describe,
    .prepare = prepare,
    .announce = announce,
};
