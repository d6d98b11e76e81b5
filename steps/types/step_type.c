/* The list of step types, and the arguments that they share. */
#include "steps/types/step_type.h"

#include "schema/checks.h"
#include "steps/types/provisioners.h"
#include "value/number.h"

const Schema *const provisioner_schemas[] = {
    &provisioner_file.schema,       &provisioner_download.schema, &provisioner_remote_exec.schema,
    &provisioner_local_exec.schema, &provisioner_reboot.schema,   NULL,
};

const char *const rerun_choices[] = {"on_change", "once", "always", NULL};

/* The name passes through the login shell, whose quoting is not known. */
static void check_sudo_user(const Arguments *arguments, Diags *diags)
{
    Str name = arguments_text(arguments, "sudo_user");
    if (!name.len && arguments_present(arguments, "sudo_user"))
        diag_detail(arguments_error(arguments, "sudo_user", diags),
                    "It is empty, so the step would act as root. To leave it unset, give null.");
    for (size_t i = 0; i < name.len; i++) {
        if (g_ascii_iscntrl(name.ptr[i]) || strchr("'\\!", name.ptr[i])) {
            diag_detail(arguments_error(arguments, "sudo_user", diags),
                        "It may hold no ', \\, ! or control character. \"#UID\" names any user.");
            return;
        }
    }
}

bool has_cr_line_ends(Str text)
{
    size_t cr_count = 0, lf_count = 0;
    char quote = 0;
    bool is_comment = false;

    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '\n' || (c == '\r' && !quote)) {
            lf_count += c == '\n';
            cr_count += c == '\r' && i + 1 < text.len && !strchr("\r\n", text.ptr[i + 1]);
            is_comment = false;
        } else if (quote) {
            if (c == quote)
                quote = 0;
        } else if (c == '#' || is_comment) {
            is_comment = true;
        } else if (c == '\'' || c == '"') {
            quote = c;
        }
    }
    return cr_count > 0 && cr_count >= lf_count && !str_has_nul(text);
}

static bool is_unfit_for_shell(const Value *command)
{
    if (!value_is_present(command))
        return false;
    /* Terraform runs `sed s/\r// file`, so a lone CR counts only in what looks like a script. */
    Str text = value_text(command);
    return has_cr_line_ends(text) && (text.ptr[0] == '#' || text.ptr[text.len - 1] == '\r');
}

/* remote-exec checks its entries as it does its scripts, and another interpreter may take CR. */
static void check_line_ends(const Arguments *arguments, Diags *diags)
{
    const Schema *schema = arguments->schema;
    if (schema == &provisioner_remote_exec.schema || body_attribute(arguments->body, "interpreter"))
        return;
    for (const Field *field = schema->fields; field->name; field++) {
        const Value *value =
            field->flags & FIELD_SHELL ? arguments_present(arguments, field->name) : NULL;
        bool is_list = value && value_has_items(value), is_unfit = false;
        for (size_t i = 0; value && i < (is_list ? value->length : 1); i++)
            is_unfit |= is_unfit_for_shell(is_list ? value->items[i] : value);
        if (is_unfit)
            diag_detail(arguments_error(arguments, field->name, diags),
                        "It cannot be run, since " LONE_CR_PROBLEM ".");
    }
}

void check_step_fields(const Arguments *arguments, Diags *diags)
{
    const Value *rerun = arguments_present(arguments, "rerun");

    check_choice(arguments, "rerun", arguments_get(arguments, "rerun"), rerun_choices, diags);
    if (rerun && str_is(value_text(rerun), "once") &&
        value_is_null(arguments_get(arguments, "name"))) {
        Diag *diag = diag_error(diags, arguments_span(arguments, "rerun"),
                                "Step that runs once has no name");
        diag_detail(diag, "The name is how the step is known after its text or its place changes.");
        diag_hint(diag, "Add name = \"...\" to this provisioner.");
    }
    if (rerun && !str_is(value_text(rerun), "on_change") &&
        body_attribute(arguments->body, "rerun_on"))
        diag_detail(arguments_error(arguments, "rerun_on", diags),
                    "It is for rerun = \"on_change\". No earlier step sets this one off.");
    check_duration(arguments, "timeout", SEVERITY_ERROR, diags);
    check_duration(arguments, "retry_delay", SEVERITY_ERROR, diags);
    check_whole_number(arguments, "retries", 0, INT32_MAX, diags);
    check_plain_text(arguments, diags);
    check_sudo_user(arguments, diags);
    check_line_ends(arguments, diags);
}

static bool is_shell_name(Str name)
{
    for (size_t i = 0; i < name.len; i++) {
        if (!g_ascii_isalnum(name.ptr[i]) && name.ptr[i] != '_')
            return false;
    }
    return name.len && !g_ascii_isdigit(name.ptr[0]);
}

static void check_environment(const Arguments *arguments, Diags *diags)
{
    const Value *variables = arguments_present(arguments, "environment");
    bool is_local = !arguments->schema->needs_connection;

    for (size_t i = 0; variables && i < variables->length; i++) {
        Str name = variables->keys[i];
        if (is_local ? name.len && !str_has_nul(name) && str_find(name, STR("=")) == STR_NOT_FOUND
                     : is_shell_name(name))
            continue;
        Str shown = value_is_sensitive(variables) ? STR("(sensitive)") : name;
        diag_detail(arguments_error(arguments, "environment", diags),
                    "\"%.*s\" cannot name a variable: %s.", STR_ARG(shown),
                    is_local ? "a name is not empty, and holds no = or NUL"
                             : "a name is letters, digits and _, and starts with no digit");
        return;
    }
}

static void check_exit_codes(const Arguments *arguments, Diags *diags)
{
    const Value *codes = arguments_present(arguments, "valid_exit_codes");

    check_not_empty(arguments, "valid_exit_codes", diags);
    for (size_t i = 0; codes && i < codes->length; i++) {
        int64_t code = 0;
        if (value_is_present(codes->items[i]) &&
            (!number_to_int(codes->items[i], &code) || code < 0 || code > INT32_MAX))
            diag_detail(arguments_error(arguments, "valid_exit_codes", diags),
                        "An exit status is a whole number from 0 to %d.", INT32_MAX);
    }
}

void check_command_fields(const Arguments *arguments, Diags *diags)
{
    check_environment(arguments, diags);
    check_exit_codes(arguments, diags);
}

void prepare_command(Arena *arena, const Arguments *arguments, JobCommand *command)
{
    const Value *variables = arguments_present(arguments, "environment");
    EnvVar *environment = NULL;
    for (size_t i = 0; variables && i < variables->length; i++) {
        if (value_is_null(variables->items[i]))
            continue;
        EnvVar variable = {str_copy(arena, variables->keys[i]).ptr,
                           str_copy(arena, value_text(variables->items[i])).ptr};
        ARENA_APPEND(arena, environment, command->environment_count, variable);
    }
    command->environment = environment;

    const Value *listed = arguments_present(arguments, "valid_exit_codes");
    int *codes = NULL;
    for (size_t i = 0; listed && i < listed->length; i++)
        ARENA_APPEND(arena, codes, command->valid_exit_code_count, (int)listed->items[i]->integer);
    command->valid_exit_codes = codes;
}

void describe_argument(Description *description, const char *name)
{
    description->show(description, arguments_get(description->arguments, name),
                      arguments_span(description->arguments, name));
}

void escape_line_breaks(GString *text, size_t start)
{
    for (size_t i = start; i < text->len; i++) {
        if (text->str[i] != '\n' && text->str[i] != '\r')
            continue;
        text->str[i] = text->str[i] == '\n' ? 'n' : 'r';
        g_string_insert_c(text, (gssize)i++, '\\');
    }
}

void describe_on_one_line(Description *description, const char *name)
{
    size_t start = description->text->len;

    describe_argument(description, name);
    escape_line_breaks(description->text, start);
}

void describe_sudo(Description *description, const char *before, const char *after)
{
    if (!arguments_bool(description->arguments, "sudo", false))
        return;
    bool has_user = !value_is_null(arguments_get(description->arguments, "sudo_user"));
    g_string_append_printf(description->text, "%s%s", before, has_user ? "as " : "with sudo");
    if (has_user)
        describe_argument(description, "sudo_user");
    g_string_append(description->text, after);
}

void describe_items(Description *description, const char *name, const char *prefix)
{
    const Value *list = arguments_get(description->arguments, name);
    if (!value_is_known(list)) {
        g_string_append(description->text, prefix);
        describe_argument(description, name);
        g_string_append_c(description->text, '\n');
    }
    for (size_t i = 0; value_is_present(list) && i < list->length; i++) {
        Value item = *list->items[i];
        item.flags |= value_marks(list);
        g_string_append(description->text, prefix);
        description->show(description, &item, arguments_item_span(description->arguments, name, i));
        g_string_append_c(description->text, '\n');
    }
}
