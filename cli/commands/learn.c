#include "cli/command.h"
#include "cli/interrupt.h"
#include "learn/answer.h"
#include "learn/progress.h"
#include "learn/sandbox.h"
#include "learn/server.h"
#include "views/diagnostics.h"
#include "views/terminal.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* The server shows what a failed worker has written. Nothing is tidied up at the end, as the
 * sandbox would refuse much of that. */
G_GNUC_NORETURN static void work(Invocation *call)
{
    GString *out = g_string_new(NULL);
    Question question;
    Str text;
    bool is_read = stdin_read(call->arena, &text);
    bool is_confined = sandbox_enter(&call->diags);
    bool ok = is_read && is_confined && worker_read_question(call->arena, text, &question);
    if (ok) {
        answer_write(&(JsonWriter){.out = out}, call->arena, call->secrets, &question);
    } else if (is_confined) {
        g_string_assign(out, "The worker has been given no question");
    } else {
        const Diag *diag = call->diags.items[0];
        g_string_printf(out, "%s. %s", diag->summary,
                        diag->hint     ? diag->hint
                        : diag->detail ? diag->detail
                                       : "");
    }
    terminal_write(stdout, out);
    _exit(fflush(stdout) == 0 && ok ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool passes(Invocation *call, const Lesson *lesson, const Exercise *exercise,
                   const Work *attempt, Str *message)
{
    Question question = server_question(call->arena, lesson, exercise, attempt);
    question.checks = exercise->checks;
    return worker_has_passed(call->arena, worker_ask(call->arena, &question, &call->diags),
                             message);
}

static int check_course(Invocation *call, const Course *course)
{
    size_t count = 0;
    for (size_t j = 0; j < course->lesson_count; j++) {
        const Lesson *lesson = &course->lessons[j];
        for (size_t i = 0; i < lesson->exercise_count; i++, count++) {
            const Exercise *exercise = &lesson->exercises[i];
            Str message;
            if (!passes(call, lesson, exercise, &exercise->answer, &message))
                diag_detail(diag_error(&call->diags, exercise->span, "The model answer fails"),
                            "%s", message.len ? message.ptr : "It has passed a limit, or crashed.");
            else if (passes(call, lesson, exercise, &exercise->start, NULL))
                diag_error(&call->diags, exercise->span, "The starting text passes already");
        }
    }
    if (call->diags.error_count)
        return EXIT_FAILURE;
    printf("%zu exercise%s: each model answer passes, and each starting text fails.\n", count,
           count == 1 ? "" : "s");
    return EXIT_SUCCESS;
}

/* The Ctrl-C that stops the server must not reach a browser that has been started for it. */
static void leave_terminal(G_GNUC_UNUSED void *unused)
{
    setsid();
}

static void open_browser(Invocation *call, const char *url)
{
    bool has_desktop = g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY");
    if (!flag_on(call, "open", has_desktop && isatty(STDOUT_FILENO)))
        return;
    const char *command[] = {"xdg-open", url, NULL};
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async(NULL, (char **)command, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                           G_SPAWN_STDERR_TO_DEV_NULL,
                       leave_terminal, NULL, NULL, &error))
        diag_warning(&call->diags, NO_SPAN, "Cannot open a browser: %s", error->message);
}

static int serve(Invocation *call, const Course *course)
{
    const char *port_text = flag_text(call, "port", "0");
    const char *progress =
        flag_text(call, "progress", progress_default_path(call->arena, course->id));
    guint64 port;
    if (!g_ascii_string_to_unsigned(port_text, 10, 0, G_MAXUINT16, &port, NULL)) {
        diag_error(&call->diags, NO_SPAN, "-port=%s is not a number from 0 to 65535", port_text);
        return EXIT_FAILURE;
    }
    struct pollfd interrupt = {.fd = interrupt_descriptor(), .events = POLLIN};
    if (interrupt.fd < 0) {
        diag_error(&call->diags, NO_SPAN, "Cannot start the server: %s", g_strerror(errno));
        return EXIT_FAILURE;
    }
    HttpServer *server = server_start(call->arena, course, progress, (uint16_t)port, &call->diags);
    if (!server)
        return EXIT_FAILURE;

    /* Like a plan, the server has nothing to finish. */
    interrupt_watch_plan(true);
    open_browser(call, http_single_use_url(server));
    diagnostics_flush(&call->diags, call->color);
    printf("The lessons are at %s\nProgress is kept in %s. Ctrl-C stops the server.\n",
           http_url(server), progress);
    fflush(stdout);
    while (poll(&interrupt, 1, -1) < 0 && errno == EINTR)
        continue;
    http_stop(server);
    interrupt_watch_plan(false);
    return EXIT_SUCCESS;
}

static int run_learn(Invocation *call)
{
    if (flag_on(call, WORKER_FLAG, false))
        work(call);
    const Course *course =
        course_load(call->arena, call->operand_count ? call->operands[0] : NULL, &call->diags);
    if (!course)
        return EXIT_FAILURE;
    return flag_on(call, "check", false) ? check_course(call, course) : serve(call, course);
}

static const Option options[] = {
    {"port", "NUMBER", "Listen on this port of 127.0.0.1, and not on any free one."},
    {"open", NULL, "With =false, only print the address, and open no browser."},
    {"progress", "FILE", "Keep the progress in this file."},
    {"check", NULL, "Serve nothing; check that model answers pass and starting texts fail."},
    {WORKER_FLAG, NULL, "Answer one question in the sandbox. The server runs this."},
    {0},
};

const Command command_learn = {
    .name = "learn",
    .operands = "[FOLDER]",
    .max_operands = 1,
    .summary = "Open lessons, exercises and a playground in the browser.\n"
               "FOLDER holds a lecturer's own lessons, in place of the tutorial's.",
    .example = "hclrun learn",
    .options = {options},
    .run = run_learn,
};
