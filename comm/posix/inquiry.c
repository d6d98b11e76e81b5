#include "comm/posix/inquiry.h"

#include "comm/posix/script.h"
#include "comm/posix/shell.h"

enum {
    END_LENGTH = 20,
    MAX_FAILURE_LENGTH = 500,
};

const char shell_tools[] =
#include "comm/posix/tools.inc"
    ;
static const char inquiry_sh[] =
#include "comm/posix/inquiry.inc"
    ;

static void free_text(void *text)
{
    g_string_free(text, true);
}

Inquiry *inquiry_new(Arena *arena)
{
    Inquiry *inquiry = ARENA_NEW(arena, Inquiry);
    GString *end = g_string_new(NULL);

    append_random_name(end, END_LENGTH);
    *inquiry = (Inquiry){.arena = arena, .lines = g_string_new(NULL), .end = str_take(arena, end)};
    arena_defer(arena, free_text, inquiry->lines);
    g_string_printf(inquiry->lines, "_end=%s\n", inquiry->end.ptr);
    inquiry_use(inquiry, shell_tools);
    inquiry_use(inquiry, inquiry_sh);
    return inquiry;
}

void inquiry_use(Inquiry *inquiry, const char *library)
{
    for (size_t i = 0; i < inquiry->library_count; i++) {
        if (inquiry->libraries[i] == library)
            return;
    }
    ARENA_APPEND(inquiry->arena, inquiry->libraries, inquiry->library_count, library);
}

static const Answer *end_question(Inquiry *inquiry)
{
    Answer *answer = ARENA_NEW(inquiry->arena, Answer);

    g_string_append_c(inquiry->lines, '\n');
    ARENA_APPEND(inquiry->arena, inquiry->answers, inquiry->count, answer);
    return answer;
}

const Answer *inquiry_ask(Inquiry *inquiry, Str command)
{
    str_append(g_string_append(inquiry->lines, "_ask "), command);
    return end_question(inquiry);
}

const Answer *inquiry_ask_status(Inquiry *inquiry, const JobCommand *command, Str text)
{
    inquiry->asks_commands = true;
    script_add_exports(g_string_append(inquiry->lines, "_ask_status"), command);
    script_add_word(inquiry->lines, script_from_file(inquiry->arena, text).text);
    return end_question(inquiry);
}

JobCall inquiry_call(const Inquiry *inquiry)
{
    const char **libraries = ARENA_ARRAY(inquiry->arena, const char *, inquiry->library_count + 1);

    memcpy(libraries, inquiry->libraries, inquiry->library_count * sizeof *libraries);
    return (JobCall){.kind = CALL_ASKS,
                     .libraries = libraries,
                     .opening = {inquiry->lines->str, inquiry->lines->len},
                     .asks_commands = inquiry->asks_commands};
}

static bool take_part(const Inquiry *inquiry, Str *rest, Str *part)
{
    size_t length = str_find(*rest, inquiry->end);

    if (length == STR_NOT_FOUND)
        return false;
    *part = str_slice(*rest, 0, length);
    *rest = str_from(*rest, length + inquiry->end.len);
    return true;
}

bool inquiry_read(Inquiry *inquiry, Str output)
{
    for (size_t i = 0; i < inquiry->count; i++) {
        Answer *answer = inquiry->answers[i];
        Str status;
        if (!take_part(inquiry, &output, &answer->text) ||
            !take_part(inquiry, &output, &answer->complaint) ||
            !str_next(&answer->complaint, ' ', &status) || status.len == 0 || status.len > 3)
            return false;
        for (size_t j = 0; j < status.len; j++) {
            if (!g_ascii_isdigit(status.ptr[j]))
                return false;
            answer->status = answer->status * 10 + (status.ptr[j] - '0');
        }
    }
    return true;
}

const char *answer_failure(Arena *arena, const Answer *answer)
{
    Str rest = str_trim(answer->complaint), line = STR("");

    while (str_next(&rest, '\n', &line))
        continue;
    if (line.len == 0)
        return str_printf(arena, "the look at the host ended with status %d", answer->status).ptr;
    return str_copy(arena, str_slice(line, 0, MIN(line.len, MAX_FAILURE_LENGTH))).ptr;
}
