#include "learn/worker.h"

#include "learn/sandbox.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_ANSWER_MIB = 16
};

static void write_question(JsonWriter *json, const Question *question)
{
    json_open(json, '{');
    work_json_field(json, "files", &question->work);
    json_field_bool(json, "all", question->all);
    if (question->focus)
        json_field(json, "focus", str_of(question->focus));
    if (question->checks) {
        json_field(json, "checks", question->checks->text);
        json_field(json, "checks_file", str_of(question->checks->name));
    }
    json_close(json, '}');
}

bool worker_read_question(Arena *arena, Str text, Question *question)
{
    JsonError error;
    const Json *json = json_parse(arena, text, &error);
    const Json *focus = json_get_as(json, "focus", JSON_STRING);
    const Json *file = json_get_as(json, "checks_file", JSON_STRING);
    *question = (Question){
        .focus = focus ? focus->text.ptr : NULL,
        .all = json_get_as(json, "all", JSON_TRUE),
        .checks = file ? source_new(arena, file->text.ptr, json_get_text(json, "checks")) : NULL,
    };
    return work_from_json(arena, json_get(json, "files"), &question->work);
}

/* The worker reads all before it writes. If it has ended, its status tells why. */
static void send_all(int fd, const GString *text)
{
    for (size_t sent = 0; sent < text->len;) {
        ssize_t count = write(fd, text->str + sent, text->len - sent);
        if (count < 0 && errno != EINTR)
            return;
        sent += (size_t)MAX(count, 0);
    }
}

/* False if there is too much. */
static bool receive_all(int fd, GString *text)
{
    char buffer[1 << 14];
    for (ssize_t count;
         (count = read(fd, buffer, sizeof buffer)) && (count > 0 || errno == EINTR);) {
        str_append(text, (Str){buffer, (size_t)MAX(count, 0)});
        if (text->len > (size_t)MAX_ANSWER_MIB << 20)
            return false;
    }
    return true;
}

/* `output` is the message of a worker that could not start. */
static void report_failure(int status, const GString *output, Diags *diags)
{
    if (WIFEXITED(status) && output->len) {
        diag_error(diags, NO_SPAN, "%s", output->str);
        return;
    }
    /* Any other end is the kernel's doing, or that of a library which has run out of memory. */
    int cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (cause == SIGSEGV || cause == SIGBUS || cause == SIGILL || cause == SIGFPE) {
        diag_detail(diag_error(diags, NO_SPAN, "The evaluation has crashed"),
                    "This is a fault of hclrun's: %s.", g_strsignal(cause));
        return;
    }
    diag_detail(diag_error(diags, NO_SPAN, "Limit exceeded"),
                "Here, an evaluation may use %d s of processor time and %d MiB of memory, and its "
                "answer may be %d MiB.",
                SANDBOX_CPU_SECONDS, SANDBOX_MEMORY_MIB, MAX_ANSWER_MIB);
}

Str worker_ask(Arena *arena, const Question *question, Diags *diags)
{
    static const char *const command[] = {"/proc/self/exe", "hclrun", "learn", ("-" WORKER_FLAG),
                                          NULL};
    /* With less time than the sandbox gives, an expression gets an error that shows its place. */
    static const char *const environment[] = {"HOME=/home/student", "HCLRUN_EXPRESSION_SECONDS=2",
                                              NULL};
    g_autoptr(GError) error = NULL;
    GPid pid;
    int input, output;
    if (!g_spawn_async_with_pipes("/", (char **)command, (char **)environment,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO |
                                      G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
                                  NULL, NULL, &pid, &input, &output, NULL, &error)) {
        diag_error(diags, NO_SPAN, "Cannot start the sandbox: %s", error->message);
        return STR("");
    }

    g_autoptr(GString) text = g_string_new(NULL);
    write_question(&(JsonWriter){.out = text}, question);
    send_all(input, text);
    close(input);
    bool is_whole = receive_all(output, g_string_truncate(text, 0));
    close(output);
    if (!is_whole) {
        kill(pid, SIGKILL);
        g_string_truncate(text, 0);
    }
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;

    if (status == 0 && text->len)
        return str_copy(arena, (Str){text->str, text->len});
    report_failure(status, text, diags);
    return STR("");
}

bool worker_has_passed(Arena *arena, Str answer, Str *message)
{
    JsonError error;
    const Json *check = json_get(json_parse(arena, answer, &error), "check");
    if (message)
        *message = json_get_text(check, "message");
    return json_get_as(check, "passed", JSON_TRUE);
}
