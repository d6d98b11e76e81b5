/* provisioner "remote-exec": commands or scripts on a host. */
#include "steps/types/step_type.h"

#include "base/path.h"
#include "base/unicode.h"
#include "schema/checks.h"

#include <errno.h>

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    check_command_fields(arguments, diags);
    check_exactly_one(arguments, (const char *const[]){"inline", "script", "scripts", NULL}, diags);
    check_not_empty(arguments, "script", diags);
}

static void describe(Description *description)
{
    describe_items(description, "inline", "");
    describe_items(description, "scripts", "script ");
    if (!value_is_null(arguments_get(description->arguments, "script"))) {
        g_string_append(description->text, "script ");
        describe_argument(description, "script");
        g_string_append_c(description->text, '\n');
    }
    describe_sudo(description, "(", ")\n");
}

static bool read_entry(const Value *entry, Span span, Str *text, Diags *diags)
{
    *text = value_text(entry);
    if (!has_cr_line_ends(*text))
        return true;
    diag_detail(diag_error(diags, span, "Cannot run the inline entry"),
                "It is not run, since " LONE_CR_PROBLEM ".");
    return false;
}

static bool read_script(Arena *arena, const Value *name, Span span, Str *text, Diags *diags)
{
    const char *path = path_expand_home(arena, value_text(name));
    const char *problem = NULL;

    if (!file_read(arena, path, text))
        problem = file_error(errno);
    else if (unicode_has_utf16_bom(*text))
        problem = "it is saved as UTF-16, and must be UTF-8";
    else if (has_cr_line_ends(*text))
        problem = LONE_CR_PROBLEM;
    if (problem)
        diag_detail(diag_error(diags, span, "Cannot read the script"), "%s: %s.", path, problem);
    return !problem;
}

static bool prepare(Arena *arena, const Arguments *arguments, Job *job, Diags *diags)
{
    const Value *commands = arguments_present(arguments, "inline");
    const Value *script = arguments_present(arguments, "script");
    const Value *list = commands ? commands : arguments_present(arguments, "scripts");
    size_t count = list ? list->length : 1;
    Str *entries = ARENA_ARRAY(arena, Str, count);

    for (size_t i = 0; i < count; i++) {
        const Value *item = list ? list->items[i] : script;
        Span span = arguments_item_span(arguments,
                                        commands ? "inline"
                                        : list   ? "scripts"
                                                 : "script",
                                        i);
        if (commands ? !read_entry(item, span, &entries[i], diags)
                     : !read_script(arena, item, span, &entries[i], diags))
            return false;
    }
    job->kind = JOB_REMOTE;
    job->command = (JobCommand){
        .entries = entries,
        .entry_count = count,
        .are_scripts = !commands,
        .stop_on_error = arguments_bool(arguments, "stop_on_error", arguments->body->in_prov),
        .is_captured = arguments_bool(arguments, "capture", false),
        .pty = arguments_bool(arguments, "pty", false),
        .expect_disconnect = arguments_bool(arguments, "expect_disconnect", false),
    };
    prepare_command(arena, arguments, &job->command);
    return true;
}

static const char *entry_argument(const Arguments *arguments, bool *is_text)
{
    *is_text = arguments_present(arguments, "inline");
    return *is_text ? "inline" : arguments_present(arguments, "scripts") ? "scripts" : "script";
}

static const Field fields[] = {
    {"inline", &type_string_list, FIELD_OPTIONAL | FIELD_SHELL,
     "Commands, which run in order in one shell."},
    {"script", &type_string, FIELD_OPTIONAL | FIELD_LOCAL_PATH, "A local file to run on the host."},
    {"scripts", &type_string_list, FIELD_OPTIONAL | FIELD_LOCAL_PATH,
     "Local files to run on the host, in order."},
    {"stop_on_error", &type_bool, FIELD_OPTIONAL,
     "Whether the first inline line that fails ends the step; true in .prov, false in .tf."},
    {"expect_disconnect", &type_bool, FIELD_OPTIONAL,
     "Counts a lost connection as success, as for a reboot.", "false"},
    {"pty", &type_bool, FIELD_OPTIONAL,
     "Gives the commands a terminal, which merges stderr into stdout.", "false"},
    COMMAND_FIELDS,
    SUDO_FIELDS,
    STEP_FIELDS,
    {0},
};

static const TrackedField tracked[] = {
    {"inline", ASPECT_COMMANDS},
    {"script", ASPECT_CONTENT, .names_files = true, .called = "its script"},
    {"scripts", ASPECT_CONTENT, .names_files = true, .called = "its script"},
    {"environment", ASPECT_ENVIRONMENT},
    {"sudo", ASPECT_PERMISSIONS},
    {"sudo_user", ASPECT_PERMISSIONS},
    {0},
};

const StepType provisioner_remote_exec = {
    .schema = {"remote-exec", "Runs commands or scripts on a host, over SSH.", fields, check,
               .needs_connection = true},
    .tracked = tracked,
    .has_output = true,
    .describe = describe,
    .prepare = prepare,
    .entry_argument = entry_argument,
};
