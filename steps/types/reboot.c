/* provisioner "reboot": restarts a host, and waits for it. */
#include "schema/checks.h"
#include "steps/types/step_type.h"

#include <signal.h>

#define DEFAULT_TIMEOUT_MS (INT64_C(10) * 60 * 1000)

/* Without systemd, `reboot` may skip the scripts that stop services. BusyBox has no `shutdown`. */
static const Str own_command =
    STR_INIT("PATH=$PATH:/sbin:/usr/sbin; "
             "if [ -d /run/systemd/system ] || ! command -v shutdown >/dev/null; "
             "then reboot; else shutdown -r now; fi");

/* The shutdown may reach the command before it has exited. */
static const int exit_codes[] = {0, 128 + SIGHUP, 128 + SIGKILL, 128 + SIGTERM};

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    check_not_empty(arguments, "command", diags);
}

static void describe(Description *description)
{
    if (value_is_null(arguments_get(description->arguments, "command")))
        g_string_append(description->text, "(the system's own command)");
    else
        describe_argument(description, "command");
    describe_sudo(description, ", ", "");
    g_string_append_c(description->text, '\n');
}

static bool prepare(Arena *arena, const Arguments *arguments, Job *job, G_GNUC_UNUSED Diags *diags)
{
    const Value *given = arguments_present(arguments, "command");
    Str command = given ? value_text(given) : own_command;

    job->kind = JOB_REMOTE;
    job->timeout_ms = arguments_milliseconds(arguments, "timeout", DEFAULT_TIMEOUT_MS);
    job->command = (JobCommand){
        .entries = arena_copy(arena, &command, sizeof command),
        .entry_count = 1,
        .valid_exit_codes = exit_codes,
        .valid_exit_code_count = G_N_ELEMENTS(exit_codes),
        .stop_on_error = true,
        .is_captured = true, /* no other output may pass for a boot id */
        .expect_disconnect = true,
        .reboots = true,
    };
    return true;
}

static const Field fields[] = {
    {"command", &type_string, FIELD_OPTIONAL | FIELD_SHELL,
     "What reboots the host; by default the system's own command."},
    SUDO_FIELDS,
    STEP_FIELDS,
    {0},
};

static const TrackedField tracked[] = {
    {"command", ASPECT_COMMANDS},
    {0},
};

const StepType provisioner_reboot = {
    .schema = {"reboot", "Reboots a host, and waits for up to 10 minutes until it is back.", fields,
               check, .needs_connection = true},
    .tracked = tracked,
    .has_output = true,
    .describe = describe,
    .prepare = prepare,
};
