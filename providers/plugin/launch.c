#include "providers/plugin/launch.h"

#include "runner/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef HAVE_SYS_PRCTL_H
#include <sys/prctl.h>
#endif

/* No secret: it only tells a provider that it was not started by hand. */
#define MAGIC_COOKIE "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"

enum {
    START_SECONDS = 60, /* as in Terraform */
    MAX_HANDSHAKE = 8192,
    MAX_LAST_WORDS = 4096,
    /* A socket's whole path has about 100 bytes, and the provider adds to ours. */
    MAX_TEMPORARY_FOLDER = 48,
    END_POLL_MS = 2,
};

const char *handshake_parse(Str line, int *protocol, Str *socket_path)
{
    Str parts[6] = {0};
    size_t count = 0;
    for (line = str_trim(line); count < G_N_ELEMENTS(parts) && str_next(&line, '|', &parts[count]);)
        count++;
    if (count < 4 || !str_is(parts[0], "1"))
        return "its first line is not a provider's handshake";
    if (!(str_is(parts[1], "5") || str_is(parts[1], "6")) || !str_is(parts[4], "grpc"))
        return "it speaks neither version 5 nor 6 of the plugin protocol";
    if (!str_is(parts[2], "unix"))
        return "it listens on the network, and not on a private socket";
    if (parts[5].len)
        return "it insists on TLS";
    if (!parts[3].len || parts[3].len >= sizeof(struct sockaddr_un){0}.sun_path ||
        str_has_nul(parts[3]))
        return "the path of its socket is not valid";
    *protocol = parts[1].ptr[0] - '0';
    *socket_path = parts[3];
    return NULL;
}

/* A Go panic gives its cause first, and then pages of stacks. */
static void keep_last_words(GString *words, Str text)
{
    str_append(words, text);
    Str all = {words->str, words->len};
    size_t panic = str_starts_with(all, STR("panic: ")) ? 0 : str_find(all, STR("\npanic: "));
    if (panic != STR_NOT_FOUND) {
        g_string_erase(words, 0, (gssize)(panic + (panic || words->str[0] == '\n')));
        g_string_truncate(words, MIN(words->len, MAX_LAST_WORDS));
    } else if (words->len > MAX_LAST_WORDS) {
        g_string_erase(words, 0, (gssize)(words->len - MAX_LAST_WORDS));
    }
}

/* `words` is NULL to drop what is read. Closes `*fd` at its end. */
static void drain(int *fd, GString *words)
{
    char buffer[16384];
    /* A program that never stops printing must not keep its answers from being read. */
    for (int reads = 0; *fd >= 0 && reads < 16; reads++) {
        ssize_t size = read(*fd, buffer, sizeof buffer);
        if (size < 0 && errno == EAGAIN)
            return;
        if (size <= 0) {
            close(*fd);
            *fd = -1;
        } else if (words) {
            keep_last_words(words, (Str){buffer, (size_t)size});
        }
    }
}

void launch_drain(Launch *launch)
{
    drain(&launch->output, NULL);
    drain(&launch->errors, launch->last_words);
}

static void prepare_child(void *parent)
{
#ifdef HAVE_SYS_PRCTL_H
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* TF_LOG_PROVIDER_AWS for terraform-provider-aws_v6.46.0. */
static char *own_log_variable(const char *program)
{
    g_autofree char *file = g_path_get_basename(program);
    const char *name = g_str_has_prefix(file, "terraform-") ? file + strlen("terraform-") : file;
    g_autofree char *upper = g_ascii_strup(name, (gssize)strcspn(name, "_="));
    return g_strconcat("TF_LOG_", g_strdelimit(upper, "-", '_'), NULL);
}

static char **environment_for(const Launch *launch, const char *program)
{
    g_autofree char *own_log = own_log_variable(program);
    char **env = g_get_environ();
    env = g_environ_setenv(env, "TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE, TRUE);
    env = g_environ_setenv(env, "PLUGIN_PROTOCOL_VERSIONS", "5,6", TRUE);
    env = g_environ_setenv(env, "PLUGIN_UNIX_SOCKET_DIR", launch->socket_folder, TRUE);
    /* Nobody reads these logs, and they take a fifth of a provider's time. */
    env = g_environ_setenv(env, "TF_LOG_SDK", "off", FALSE);
    env = g_environ_setenv(env, "TF_LOG_SDK_PROTO", "off", FALSE);
    env = g_environ_setenv(env, own_log, "off", FALSE);
    /* Go then collects garbage less often than by its default of 100, and uses more memory. */
    env = g_environ_setenv(env, "GOGC", "250", FALSE);
    /* These would ask for TLS, for a multiplexed socket and for one that a group may use. */
    env = g_environ_unsetenv(env, "PLUGIN_CLIENT_CERT");
    env = g_environ_unsetenv(env, "PLUGIN_MULTIPLEX_GRPC");
    return g_environ_unsetenv(env, "PLUGIN_UNIX_SOCKET_GROUP");
}

static char *spawn(Launch *launch, const char *program, const char *folder)
{
    const char *temporary = g_get_tmp_dir();
    if (strlen(temporary) > MAX_TEMPORARY_FOLDER || !g_path_is_absolute(temporary))
        temporary = "/tmp";
    g_autofree char *socket_folder = g_build_filename(temporary, "hclrun-XXXXXX", NULL);
    if (!g_mkdtemp(socket_folder))
        return g_strdup_printf("cannot make a folder in %s: %s", temporary, g_strerror(errno));
    launch->socket_folder = g_steal_pointer(&socket_folder);

    g_auto(GStrv) env = environment_for(launch, program);
    g_autoptr(GError) error = NULL;
    char *argv[] = {(char *)program, NULL};
    if (!g_spawn_async_with_pipes(folder, argv, env,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, prepare_child,
                                  GINT_TO_POINTER(getpid()), &launch->pid, NULL, &launch->output,
                                  &launch->errors, &error))
        return g_strdup(error->message);
    g_unix_set_fd_nonblocking(launch->output, TRUE, NULL);
    g_unix_set_fd_nonblocking(launch->errors, TRUE, NULL);
    return NULL;
}

static const char *read_handshake(Launch *launch, GString *line, int cancel_fd)
{
    Instant deadline = instant_now() + (Instant)START_SECONDS * 1000;
    while (!memchr(line->str, '\n', line->len) && line->len < MAX_HANDSHAKE) {
        struct pollfd fds[] = {
            {launch->output, POLLIN}, {launch->errors, POLLIN}, {cancel_fd, POLLIN}};
        poll(fds, G_N_ELEMENTS(fds), instant_timeout(deadline));
        if (fds[2].revents)
            return "the run was interrupted";
        if (instant_now() >= deadline)
            return "it did not answer within a minute";
        drain(&launch->errors, launch->last_words);

        char buffer[512];
        ssize_t size = read(launch->output, buffer, sizeof buffer);
        if (size == 0 || (size < 0 && errno != EAGAIN))
            return "it ended before its handshake";
        str_append(line, (Str){buffer, (size_t)MAX(size, 0)});
    }
    return NULL;
}

/* Once hclrun is connected the socket needs no name, and without one nobody else can reach a
 * provider that holds credentials. */
static char *connect_privately(Launch *launch, Str path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, path.ptr, path.len);
    launch->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (launch->socket < 0 ||
        connect(launch->socket, (const struct sockaddr *)&address, sizeof address) != 0)
        return g_strdup_printf("cannot connect to its socket: %s", g_strerror(errno));
    g_unix_set_fd_nonblocking(launch->socket, TRUE, NULL);

    unlink(address.sun_path);
    g_autofree char *parent = g_path_get_dirname(address.sun_path);
    if (g_str_has_prefix(parent, launch->socket_folder))
        rmdir(parent);
    rmdir(launch->socket_folder);
    return NULL;
}

char *launch_start(Launch *launch, const char *program, const char *folder, int cancel_fd)
{
    *launch = (Launch){.output = -1, .errors = -1, .socket = -1, .last_words = g_string_new(NULL)};
    char *failure = spawn(launch, program, folder);
    if (failure)
        return failure;

    g_autoptr(GString) printed = g_string_new(NULL);
    const char *problem = read_handshake(launch, printed, cancel_fd);
    Str rest = {printed->str, printed->len}, line = rest, path = {0};
    str_next(&rest, '\n', &line);
    if (!problem)
        problem = handshake_parse(line, &launch->protocol, &path);
    if (!problem)
        return connect_privately(launch, path);
    keep_last_words(launch->last_words, line);
    return g_strdup(problem);
}

void launch_end(Launch *launch, int grace_ms)
{
    Instant deadline = instant_now() + grace_ms;
    while (launch->pid && waitpid(launch->pid, &launch->status, WNOHANG) == 0) {
        if (instant_now() >= deadline)
            kill(launch->pid, SIGKILL);
        struct pollfd fds[] = {{launch->output, POLLIN}, {launch->errors, POLLIN}};
        poll(fds, G_N_ELEMENTS(fds), END_POLL_MS);
        launch_drain(launch);
    }
    launch->pid = 0;
    launch_drain(launch);
}

void launch_clear(Launch *launch)
{
    if (launch->output >= 0)
        close(launch->output);
    if (launch->errors >= 0)
        close(launch->errors);
    if (launch->socket_folder)
        rmdir(launch->socket_folder);
    g_free(launch->socket_folder);
    g_string_free(launch->last_words, TRUE);
}
