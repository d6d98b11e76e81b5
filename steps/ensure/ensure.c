#include "steps/ensure/probe.h"

#include "comm/posix/script.h"
#include "mask/secrets.h"
#include "value/print.h"

const TrackedField ensure_tracked[] = {
    {"source", ASPECT_CONTENT, .names_files = true},
    {0},
};

Str ensure_command(const Ensure *ensure, const char *function, ...)
{
    GString *line = g_string_new(function);
    va_list words;

    va_start(words, function);
    for (const char *word; (word = va_arg(words, const char *));)
        script_add_word(line, str_of(word));
    va_end(words);
    return str_take(ensure->arena, line);
}

const Answer *ensure_need(Ensure *ensure, const Answer *answer)
{
    ARENA_APPEND(ensure->arena, ensure->needed, ensure->needed_count, answer);
    return answer;
}

const Answer *ensure_ask(Ensure *ensure, Str command)
{
    Inquiry *inquiry = ensure->probe->inquiry;

    if (ensure->type->library)
        inquiry_use(inquiry, ensure->type->library);
    return ensure_need(ensure, inquiry_ask(inquiry, command));
}

const Answer *ensure_ask_status(Ensure *ensure, Str text)
{
    JobCommand command = {0};

    prepare_command(ensure->arena, ensure->arguments, &command);
    return inquiry_ask_status(ensure->probe->inquiry, &command,
                              script_as_commands(ensure->arena, text));
}

void ensure_differs(Ensure *ensure, const char *why)
{
    if (!ensure->why)
        ensure->why = why;
}

const char *ensure_one_line(const Ensure *ensure, const char *text)
{
    GString *line = g_string_new(text);

    escape_line_breaks(line, 0);
    return str_take(ensure->arena, line).ptr;
}

void ensure_line(Ensure *ensure, const char *format, ...)
{
    size_t start = ensure->lines->len;
    va_list arguments;

    va_start(arguments, format);
    g_string_append_vprintf(ensure->lines, format, arguments);
    va_end(arguments);
    escape_line_breaks(ensure->lines, start);
    g_string_append_c(ensure->lines, '\n');
}

void ensure_fail(Ensure *ensure, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!ensure->problem)
        ensure->problem = str_copy(ensure->arena, str_of(text)).ptr;
}

const char *ensure_text(const Ensure *ensure, const char *name)
{
    return arguments_c_string(ensure->arena, ensure->arguments, name);
}

const char *ensure_shown(const Ensure *ensure, const char *name)
{
    const char *text = ensure_text(ensure, name);

    if (!text)
        return "";
    return value_marks(arguments_get(ensure->arguments, name)) ? MASK
                                                               : ensure_one_line(ensure, text);
}

const char *ensure_shown_url(Arena *arena, const Arguments *arguments)
{
    const char *url = arguments_c_string(arena, arguments, "url");

    if (value_marks(arguments_get(arguments, "url")) ||
        arguments_bool(arguments, "sensitive", false))
        return MASK;
    const char *authority = strstr(url, "://") + strlen("://");
    const char *at = g_strrstr_len(authority, (gssize)strcspn(authority, "/?#"), "@");
    return at ? str_printf(arena, "%.*s" MASK "%s", (int)(authority - url), url, at).ptr : url;
}

bool ensure_owes(const Ensure *ensure, const char *action)
{
    for (size_t i = 0; i < ensure->debt_count; i++) {
        if (str_is(ensure->debts[i].action, action))
            return true;
    }
    return false;
}

void ensure_script(const Ensure *ensure, Job *job, Str commands)
{
    const char *library = ensure->type->library;
    Str parts[] = {str_of(shell_tools), str_of(library ? library : ""), commands};
    Str script = str_concat(ensure->arena, parts, G_N_ELEMENTS(parts));

    job->kind = JOB_REMOTE;
    job->command = (JobCommand){
        .entries = arena_copy(ensure->arena, &script, sizeof script),
        .entry_count = 1,
        .are_scripts = true,
    };
}

bool ensure_field_describes(const Field *field)
{
    static const char *const others[] = {"timeout",   "retries",       "retry_delay",
                                         "sensitive", "sudo_password", NULL};

    return field->type && !(field->flags & FIELD_KEYWORD) && !g_strv_contains(others, field->name);
}

/* A file's text may be private, which only its host can tell. */
static bool is_worth_showing(const Arguments *arguments, const Field *field)
{
    static const char *const hidden[] = {"content", "line", "environment", NULL};

    return ensure_field_describes(field) && !g_strv_contains(hidden, field->name) &&
           body_attribute(arguments->body, field->name) &&
           !value_is_null(arguments_get(arguments, field->name));
}

static void describe_url(Description *description)
{
    Arena *arena = arena_new();

    description->show_text(description, str_of(ensure_shown_url(arena, description->arguments)),
                           false);
    arena_free(arena);
}

void ensure_describe(Description *description)
{
    const Arguments *arguments = description->arguments;

    for (const Field *field = arguments->schema->fields; field->name; field++) {
        const Value *value = arguments_get(arguments, field->name);
        g_autofree char *prefix = g_strconcat(field->name, " ", NULL);
        if (!is_worth_showing(arguments, field))
            continue;
        if (field->type->kind == TYPE_LIST) {
            describe_items(description, field->name, prefix);
            continue;
        }
        g_string_append(description->text, prefix);
        if (strcmp(field->name, "url") == 0 && value_is_known(value))
            describe_url(description);
        else if (field->type->kind == TYPE_STRING || !value_is_known(value))
            describe_on_one_line(description, field->name);
        else
            value_print(description->text, value, 0);
        g_string_append_c(description->text, '\n');
    }
}
