#include "views/terminal.h"

#include "views/masking.h"

#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

bool terminal_is_capable(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(getenv("TERM"), "dumb") != 0;
}

bool terminal_has_color(FILE *stream)
{
    const char *refused = getenv("NO_COLOR");
    return terminal_is_capable(stream) && !(refused && *refused);
}

void terminal_append_unmasked(GString *out, Str text)
{
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && g_ascii_isprint(text.ptr[plain]))
            plain++;
        if (plain) {
            str_append(out, str_slice(text, 0, plain));
            text = str_from(text, plain);
            continue;
        }
        gunichar c = g_utf8_get_char_validated(text.ptr, (gssize)text.len);
        bool valid = g_unichar_validate(c);
        size_t length = valid ? (size_t)g_unichar_to_utf8(c, NULL) : 1;
        if (valid && (!g_unichar_iscntrl(c) || c == '\t' || c == '\n'))
            str_append(out, str_slice(text, 0, length));
        else
            g_string_append(out, "\ufffd");
        text = str_from(text, length);
    }
}

void terminal_append(GString *out, Str text)
{
    Arena *scratch = text_has_secret(text) ? arena_new() : NULL;
    terminal_append_unmasked(out, scratch ? masked_text(scratch, text) : text);
    if (scratch)
        arena_free(scratch);
}

void terminal_write(FILE *stream, GString *out)
{
    fwrite(out->str, 1, out->len, stream);
    g_string_truncate(out, 0);
}

static bool read_line(Arena *arena, Str *answer)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, stdin);
    if (length > 0) {
        Str text = {line, (size_t)length};
        text.len -= str_ends_with(text, STR("\n"));
        text.len -= str_ends_with(text, STR("\r"));
        *answer = str_copy(arena, text);
        explicit_bzero(line, capacity);
    }
    free(line);
    return length > 0;
}

static void end_the_read(int signal_number)
{
    (void)signal_number;
}

bool terminal_ask(Arena *arena, const char *question, bool hidden, Str *answer)
{
    struct termios normal;
    hidden = hidden && tcgetattr(STDIN_FILENO, &normal) == 0;
    if (hidden) {
        struct termios quiet = normal;
        quiet.c_lflag &= ~(tcflag_t)ECHO;
        tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
    }
    /* Ctrl-C counts as no answer, so that echo comes back and the state is unlocked in order. */
    struct sigaction previous;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = end_the_read}, &previous);

    fputs(question, stdout);
    fflush(stdout);
    bool answered = read_line(arena, answer);

    sigaction(SIGINT, &previous, NULL);
    if (hidden)
        tcsetattr(STDIN_FILENO, TCSANOW, &normal);
    if (hidden || !answered || !isatty(STDIN_FILENO))
        putchar('\n');
    return answered;
}
