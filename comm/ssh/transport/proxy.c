#include "comm/ssh/transport/proxy.h"

#include "comm/local/process.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LAST_WORDS_SIZE = 1000,
    /* A shell's statuses for a program that cannot be run, and for one that is not found. */
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

struct Proxy {
    pid_t pid;
    int log; /* its standard error: a file with no name, since nobody would drain a pipe */
};

static int open_log(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "hclrun-XXXXXX", NULL);
    int log = g_mkstemp_full(path, O_RDWR | O_APPEND | O_CLOEXEC, 0600);

    if (log >= 0)
        unlink(path);
    return log;
}

Proxy *proxy_start(const char *command, int *fd, CommError *error)
{
    const char *shell = g_getenv("SHELL");
    g_autofree char *line = g_strconcat("exec ", command, NULL);
    Process process = {.argv =
                           (const char *[]){shell && *shell ? shell : "/bin/sh", "-c", line, NULL}};
    Proxy proxy = {.log = open_log()};
    int ends[2];

    if (proxy.log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        comm_fail_errno(error, "cannot start the ProxyCommand");
        if (proxy.log >= 0)
            close(proxy.log);
        return NULL;
    }
    bool ok = process_spawn(&process, (int[]){ends[1], ends[1], proxy.log}, &proxy.pid, error);
    close(ends[1]);
    if (!ok) {
        close(ends[0]);
        close(proxy.log);
        return NULL;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *fd = ends[0];
    return g_memdup2(&proxy, sizeof proxy);
}

static void add_last_words(const Proxy *proxy, CommError *error)
{
    char words[LAST_WORDS_SIZE + 1] = "";
    off_t start = MAX(lseek(proxy->log, 0, SEEK_END) - LAST_WORDS_SIZE, 0);
    bool spoke = pread(proxy->log, words, LAST_WORDS_SIZE, start) > 0 && *g_strstrip(words);
    char *reason = error->text;

    error->text = spoke ? g_strdup_printf("%s; its ProxyCommand said: %s", reason,
                                          g_strdelimit(words, "\r\n", ' '))
                        : g_strdup_printf("%s; its ProxyCommand said nothing", reason);
    g_free(reason);
}

void proxy_stop(Proxy *proxy, CommError *error)
{
    if (!proxy)
        return;

    int status = process_hang_up(proxy->pid);
    if (error && error->kind == COMM_UNREACHABLE) {
        add_last_words(proxy, error);
        if (WIFEXITED(status) &&
            (WEXITSTATUS(status) == STATUS_CANNOT_RUN || WEXITSTATUS(status) == STATUS_NOT_FOUND))
            error->kind = COMM_LOCAL; /* which is not tried again */
    }
    close(proxy->log);
    g_free(proxy);
}
