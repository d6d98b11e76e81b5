#include "comm/local/process.h"

#include "runner/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10,
    TERM_GRACE_MS = 1000, /* between SIGTERM and SIGKILL */
    /* Output is awaited this long after the program exits. A `tee` is done by then, and a
     * background job that keeps the pipes does not hold the step up. */
    LINGER_MS = 200,
    /* An exit wakes nobody while others hold the pipes, so it is looked for this often. */
    EXIT_CHECK_MS = 50,
};

enum {
    READ_END,
    WRITE_END
};

typedef struct {
    const Process *process;
    ProcessOutput *output;
    void *context;
    CommError *error;
    pid_t pid;
    Deadline deadline;
    bool has_exited; /* before a timeout or a cancel was noticed, and so its result counts */
    int pipes[3][2]; /* by the child's descriptor */
    Str input;       /* what is still to be written */
} Child;

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool process_spawn(const Process *process, const int streams[3], pid_t *pid, CommError *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;

    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    if (process->working_dir)
        posix_spawn_file_actions_addchdir_np(&actions, process->working_dir);

    /* A session rather than a mere group: a prompt on /dev/tty then fails, and does not hang. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);

    char **environment = g_get_environ();
    for (size_t i = 0; i < process->environment_count; i++) {
        const EnvVar *variable = &process->environment[i];
        environment = g_environ_setenv(environment, variable->name, variable->value, true);
    }
    int status = posix_spawnp(pid, process->argv[0], &actions, &attributes,
                              (char *const *)process->argv, environment);
    g_strfreev(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = status;
    return status == 0 || comm_fail_errno(error, "cannot run %s", process->argv[0]);
}

static bool start(Child *child)
{
    const Process *process = child->process;

    if (process->working_dir && !g_file_test(process->working_dir, G_FILE_TEST_IS_DIR))
        return comm_fail(child->error, COMM_LOCAL, "the working directory %s is not a folder",
                         process->working_dir);
    for (int fd = 0; fd < 3; fd++) {
        if (!g_unix_open_pipe(child->pipes[fd], FD_CLOEXEC, NULL))
            return comm_fail_errno(child->error, "cannot run %s", process->argv[0]);
    }
    int streams[] = {child->pipes[STDIN_FILENO][READ_END], child->pipes[STDOUT_FILENO][WRITE_END],
                     child->pipes[STDERR_FILENO][WRITE_END]};
    if (!process_spawn(process, streams, &child->pid, child->error))
        return false;

    /* The input's read end stays open here, so that writing never raises SIGPIPE. */
    fcntl(child->pipes[STDIN_FILENO][WRITE_END], F_SETFL, O_NONBLOCK);
    close_end(&child->pipes[STDOUT_FILENO][WRITE_END]);
    close_end(&child->pipes[STDERR_FILENO][WRITE_END]);
    return true;
}

static void feed(Child *child)
{
    int *fd = &child->pipes[STDIN_FILENO][WRITE_END];
    ssize_t count = child->input.len ? write(*fd, child->input.ptr, child->input.len) : 0;

    if (count > 0)
        child->input = str_from(child->input, (size_t)count);
    if (child->input.len == 0)
        close_end(fd);
}

static void drain(Child *child, int *fd, Stream stream)
{
    char buffer[READ_SIZE];
    ssize_t count = read(*fd, buffer, sizeof buffer);

    if (count > 0) {
        Instant since = instant_now();
        child->output(child->context, stream, (Str){buffer, (size_t)count});
        deadline_excuse_wait(&child->deadline, since);
    } else if (count == 0 || errno != EINTR) {
        close_end(fd);
    }
}

/* It is left unreaped, so that its id cannot come to name another group. */
static bool has_exited(pid_t pid)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* Serves the pipes once. Returns whether any of them was ready. */
static bool pump(Child *child, int timeout_ms)
{
    int *out = &child->pipes[STDOUT_FILENO][READ_END],
        *err = &child->pipes[STDERR_FILENO][READ_END];
    bool may_cancel = child->error->kind == COMM_OK && !child->has_exited;
    const int *cancel_fd = may_cancel ? child->process->cancel_fd : NULL;
    struct pollfd fds[] = {
        {child->pipes[STDIN_FILENO][WRITE_END], POLLOUT},
        {*out, POLLIN},
        {*err, POLLIN},
        {cancel_fd ? *cancel_fd : -1, POLLIN},
    };

    if (poll(fds, G_N_ELEMENTS(fds), timeout_ms) <= 0)
        return false;
    if (fds[0].revents)
        feed(child);
    if (fds[1].revents)
        drain(child, out, STREAM_STDOUT);
    if (fds[2].revents)
        drain(child, err, STREAM_STDERR);
    if (fds[3].revents && !has_exited(child->pid))
        comm_fail_cancelled(child->error);
    return true;
}

static bool has_output(const Child *child)
{
    return child->pipes[STDOUT_FILENO][READ_END] >= 0 || child->pipes[STDERR_FILENO][READ_END] >= 0;
}

static void await_exit(Child *child)
{
    int64_t timeout_ms = child->process->timeout_ms;
    int pause_ms = 0;

    child->deadline = deadline_after(timeout_ms);
    while (child->error->kind == COMM_OK && !(child->has_exited = has_exited(child->pid))) {
        if (instant_now() >= child->deadline.at)
            comm_fail_timeout(child->error, timeout_ms);
        else if (has_output(child))
            pump(child, EXIT_CHECK_MS);
        else /* Closed pipes nearly always mean that the exit is a moment away. */
            pump(child, pause_ms < EXIT_CHECK_MS ? pause_ms++ : EXIT_CHECK_MS);
    }
}

static void await_output(Child *child, int limit_ms)
{
    Instant deadline = instant_now() + limit_ms;

    /* The last round empties the pipes, however long `output` has held this thread up. */
    for (bool is_last = false; has_output(child) && !is_last;) {
        is_last = instant_now() >= deadline;
        pump(child, instant_timeout(deadline));
    }
}

/* A background job would die of SIGPIPE at its next line of output, so a cat takes over its pipe
 * for as long as it lives. The shell exits at once, and leaves hclrun no child to wait for. */
static void discard_later_output(int pipe_end)
{
    const char *const argv[] = {"/bin/sh", "-c", "exec 3<&0; command -p cat <&3 &", NULL};
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    CommError ignored = {0};
    pid_t pid;

    if (process_spawn(&(Process){.argv = argv, .working_dir = "/"}, (int[]){pipe_end, null, null},
                      &pid, &ignored))
        waitpid(pid, NULL, 0);
    comm_error_clear(&ignored);
    close_end(&null);
}

static void end_group(Child *child)
{
    Instant deadline = instant_now() + TERM_GRACE_MS;

    kill(-child->pid, SIGTERM);
    while ((has_output(child) || !has_exited(child->pid)) && instant_now() < deadline)
        pump(child, EXIT_CHECK_MS);
    kill(-child->pid, SIGKILL);
}

int process_hang_up(pid_t pid)
{
    Instant deadline = instant_now() + TERM_GRACE_MS;
    int status = 0;

    kill(-pid, SIGHUP);
    while (!has_exited(pid) && instant_now() < deadline)
        poll(NULL, 0, 1);
    kill(-pid, SIGKILL);
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static bool finish(Child *child, int *exit_code)
{
    int status = 0;

    await_exit(child);
    if (child->error->kind == COMM_OK)
        await_output(child, LINGER_MS);
    if (child->error->kind != COMM_OK)
        end_group(child);
    while (waitpid(child->pid, &status, 0) < 0) {
        if (errno != EINTR)
            return comm_fail_errno(child->error, "cannot wait for %s", child->process->argv[0]);
    }
    if (WIFSIGNALED(status))
        comm_fail(child->error, COMM_EXIT, "the command was ended by signal %d (%s)",
                  WTERMSIG(status), strsignal(WTERMSIG(status)));
    if (child->error->kind != COMM_OK)
        return false;
    *exit_code = WEXITSTATUS(status);
    return true;
}

bool process_run(const Process *process, ProcessOutput *output, void *context, int *exit_code,
                 CommError *error)
{
    Child child = {
        .process = process,
        .output = output,
        .context = context,
        .error = error,
        .pipes = {{-1, -1}, {-1, -1}, {-1, -1}},
        .input = process->input,
    };
    bool ok = start(&child) && finish(&child, exit_code);

    for (int fd = 0; fd < 3; fd++) {
        if (child.has_exited && fd != STDIN_FILENO && child.pipes[fd][READ_END] >= 0)
            discard_later_output(child.pipes[fd][READ_END]);
        close_end(&child.pipes[fd][READ_END]);
        close_end(&child.pipes[fd][WRITE_END]);
    }
    return ok;
}

typedef struct {
    const char *program;
    GString *streams[2];
    CommError *error;
} Capture;

static void capture_output(void *context, Stream stream, Str bytes)
{
    Capture *capture = context;

    if (capture->streams[stream]->len + bytes.len <= PROCESS_MAX_CAPTURE)
        str_append(capture->streams[stream], bytes);
    else
        comm_fail(capture->error, COMM_LOCAL, "%s wrote more than the limit of %d MiB",
                  capture->program, PROCESS_MAX_CAPTURE >> 20);
}

bool process_capture(Arena *arena, const Process *process, ProcessResult *result, CommError *error)
{
    Capture capture = {process->argv[0], {g_string_new(NULL), g_string_new(NULL)}, error};

    result->exit_code = -1;
    bool ok = process_run(process, capture_output, &capture, &result->exit_code, error);
    result->out = str_take(arena, capture.streams[STREAM_STDOUT]);
    result->err = str_take(arena, capture.streams[STREAM_STDERR]);
    return ok;
}
