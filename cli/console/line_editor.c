/* The console at a terminal, on libedit. */
#include "cli/console/console.h"

#include "base/unicode.h"
#include "parser/parse.h"
#include "views/terminal.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>

enum {
    /* The history is never written to a file, since what is typed may be a secret. */
    HISTORY_SIZE = 1000,
    MAX_NAMES_LISTED = 100,
    LIST_WIDTH = 78,
};

typedef struct {
    const Console *console;
    GString *input; /* the lines so far of one that is not whole yet */
} Session;

static Session *session_of(EditLine *editor)
{
    void *session;
    el_get(editor, EL_CLIENTDATA, &session);
    return session;
}

static const char *prompt(EditLine *editor)
{
    return session_of(editor)->input->len ? ". " : "> ";
}

static void list_names(const GPtrArray *names)
{
    g_autoptr(GString) out = g_string_new(NULL);
    size_t column = LIST_WIDTH;
    for (guint i = 0; i < MIN(names->len, MAX_NAMES_LISTED); i++) {
        Str name = str_of(g_ptr_array_index(names, i));
        bool fits = column + 2 + name.len <= LIST_WIDTH;
        g_string_append(out, fits ? "  " : "\n");
        terminal_append_unmasked(out, name);
        column = (fits ? column + 2 : 0) + name.len;
    }
    if (names->len > MAX_NAMES_LISTED)
        g_string_append_printf(out, "\nand %u more", names->len - MAX_NAMES_LISTED);
    terminal_write(stdout, g_string_append_c(out, '\n'));
}

/* The start that all of `names` share. They are sorted, so the first and the last tell. */
static Str shared_start(const GPtrArray *names)
{
    const char *first = g_ptr_array_index(names, 0);
    const char *last = g_ptr_array_index(names, names->len - 1);
    size_t length = 0;
    while (first[length] && first[length] == last[length])
        length++;
    return (Str){first, unicode_valid_length((Str){first, length})};
}

static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    const LineInfo *line = el_line(editor);
    Str before = {line->buffer, (size_t)(line->cursor - line->buffer)};
    /* A tab that indents, as in pasted text, is kept. */
    if (str_trim(before).len == 0)
        return el_insertstr(editor, "\t") == 0 ? CC_REFRESH : CC_ERROR;

    size_t typed;
    g_autoptr(GPtrArray) names = console_complete(session_of(editor)->console, before, &typed);
    if (names->len == 0)
        return CC_ERROR;
    Str shared = shared_start(names);
    if (shared.len > typed) {
        g_autofree char *addition = g_strndup(shared.ptr + typed, shared.len - typed);
        return el_insertstr(editor, addition) == 0 ? CC_REFRESH : CC_ERROR;
    }
    list_names(names);
    return CC_REDISPLAY;
}

static void interrupt_read(int signal_number)
{
    (void)signal_number;
}

/* Ctrl-C while typing drops the input. At any other time it ends the program as usual. */
static bool read_input(EditLine *editor, Session *session)
{
    struct sigaction usual;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt_read}, &usual);
    GString *input = g_string_truncate(session->input, 0);
    const char *line;
    int count;
    do {
        line = el_gets(editor, &count);
        if (line) {
            g_string_append(input, line);
        } else if (count < 0 && errno == EINTR) {
            g_string_truncate(input, 0);
            putchar('\n');
            line = "";
        }
    } while (line && parse_wants_more((Str){input->str, input->len}, session->console->prov));
    sigaction(SIGINT, &usual, NULL);
    if (!line)
        putchar('\n');
    return line;
}

static bool respond(const Console *console, Str input)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    ConsoleOutcome outcome = console_answer(console, input, answer);
    if (answer->len)
        terminal_write(stdout, g_string_append_c(answer, '\n'));
    fflush(stdout);
    return outcome != CONSOLE_EXIT;
}

void console_interact(const Console *console)
{
    setlocale(LC_CTYPE, "");
    Session session = {console, g_string_new(NULL)};
    HistEvent event;
    History *past = history_init();
    history(past, &event, H_SETSIZE, HISTORY_SIZE);
    history(past, &event, H_SETUNIQUE, 1);

    EditLine *editor = el_init("hclrun", stdin, stdout, stderr);
    el_set(editor, EL_CLIENTDATA, &session);
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, past);
    /* The narrow form leaks its copies of the two strings. */
    el_wset(editor, EL_ADDFN, L"complete", L"Complete a name", complete);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_source(editor, NULL);

    puts("Type an expression, or :help.");
    while (read_input(editor, &session) &&
           respond(console, (Str){session.input->str, session.input->len})) {
        if (*g_strchomp(session.input->str))
            history(past, &event, H_ENTER, session.input->str);
    }
    el_end(editor);
    history_end(past);
    g_string_free(session.input, TRUE);
}
