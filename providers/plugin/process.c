#include "providers/plugin/process.h"

#include "providers/plugin/grpc.h"
#include "providers/plugin/launch.h"
#include "runner/thread.h"

#include <errno.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    END_GRACE_MS = 2000 /* as in Terraform */
};

static const struct {
    const char *name;
    const char *in_protocol_5; /* if it differs */
} methods[] = {
    [METHOD_GET_SCHEMAS] = {"GetProviderSchema", "GetSchema"},
    [METHOD_GET_IDENTITY_SCHEMAS] = {"GetResourceIdentitySchemas"},
    [METHOD_VALIDATE_PROVIDER] = {"ValidateProviderConfig", "PrepareProviderConfig"},
    [METHOD_VALIDATE_RESOURCE] = {"ValidateResourceConfig", "ValidateResourceTypeConfig"},
    [METHOD_VALIDATE_DATA] = {"ValidateDataResourceConfig", "ValidateDataSourceConfig"},
    [METHOD_VALIDATE_EPHEMERAL] = {"ValidateEphemeralResourceConfig"},
    [METHOD_CONFIGURE] = {"ConfigureProvider", "Configure"},
    [METHOD_UPGRADE_STATE] = {"UpgradeResourceState"},
    [METHOD_UPGRADE_IDENTITY] = {"UpgradeResourceIdentity"},
    [METHOD_READ] = {"ReadResource"},
    [METHOD_PLAN] = {"PlanResourceChange"},
    [METHOD_APPLY] = {"ApplyResourceChange"},
    [METHOD_IMPORT] = {"ImportResourceState"},
    [METHOD_MOVE] = {"MoveResourceState"},
    [METHOD_READ_DATA] = {"ReadDataSource"},
    [METHOD_OPEN] = {"OpenEphemeralResource"},
    [METHOD_RENEW] = {"RenewEphemeralResource"},
    [METHOD_CLOSE] = {"CloseEphemeralResource"},
    [METHOD_CALL_FUNCTION] = {"CallFunction"},
    [METHOD_STOP] = {"StopProvider", "Stop"},
};

typedef enum {
    PROCESS_STARTING,
    PROCESS_SERVING,
    PROCESS_ENDED,
} ProcessPhase;

struct PluginProcess {
    char *program;
    char *folder;
    int cancel_fd;
    pthread_t thread;
    bool has_thread;
    Waker waker;
    Launch launch; /* the thread's own, but for what stays fixed in a later phase */

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t changed;
    ProcessPhase phase;
    Grpc *grpc;    /* NULL if it never served */
    char *failure; /* why it ended */
    bool is_interrupted;
    bool is_dismissed;
};

static char *method_path(Method method, int protocol)
{
    const char *old = protocol == 5 ? methods[method].in_protocol_5 : NULL;
    return g_strdup_printf("/tfplugin%d.Provider/%s", protocol, old ? old : methods[method].name);
}

static void ask_to_stop(PluginProcess *process)
{
    g_autofree char *path = method_path(METHOD_STOP, process->launch.protocol);
    grpc_start_unheeded(process->grpc, path);
    process->is_interrupted = true;
}

/* Runs with the lock held, until the connection is lost or the process is dismissed. */
static void carry_calls(PluginProcess *process)
{
    Launch *launch = &process->launch;
    /* What a provider prints goes to pipes that only this stream empties. */
    grpc_start_unheeded(process->grpc, "/plugin.GRPCStdio/StreamStdio");
    while (!process->is_dismissed && grpc_exchange(process->grpc)) {
        pthread_cond_broadcast(&process->changed);
        struct pollfd fds[] = {
            {process->is_interrupted ? -1 : process->cancel_fd, POLLIN},
            {process->waker.fd, POLLIN},
            {launch->socket, grpc_events(process->grpc)},
            {launch->output, POLLIN},
            {launch->errors, POLLIN},
        };
        pthread_mutex_unlock(&process->lock);
        poll(fds, G_N_ELEMENTS(fds), -1);
        if (fds[1].revents)
            waker_silence(&process->waker);
        if (fds[3].revents || fds[4].revents)
            launch_drain(launch);
        pthread_mutex_lock(&process->lock);
        if (fds[0].revents)
            ask_to_stop(process);
    }
    /* A Go provider hangs up without an answer. */
    if (process->is_dismissed) {
        grpc_start_unheeded(process->grpc, "/plugin.GRPCController/Shutdown");
        grpc_exchange(process->grpc);
    }
}

static char *describe_end(int status)
{
    if (WIFSIGNALED(status))
        return g_strdup_printf("it was ended by signal %d (%s)", WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)));
    return g_strdup_printf("it exited with status %d", WEXITSTATUS(status));
}

static void *serve(void *data)
{
    PluginProcess *process = data;
    Launch *launch = &process->launch;
    char *failure = launch_start(launch, process->program, process->folder, process->cancel_fd);
    if (!failure) {
        pthread_mutex_lock(&process->lock);
        process->grpc = grpc_new(launch->socket);
        process->phase = PROCESS_SERVING;
        carry_calls(process);
        pthread_mutex_unlock(&process->lock);
    } else if (launch->socket >= 0) {
        close(launch->socket);
    }
    launch_end(launch, failure ? 0 : END_GRACE_MS);

    pthread_mutex_lock(&process->lock);
    process->failure = failure ? failure : describe_end(launch->status);
    process->phase = PROCESS_ENDED;
    pthread_cond_broadcast(&process->changed);
    pthread_mutex_unlock(&process->lock);
    return NULL;
}

PluginProcess *plugin_process_start(const char *program, const char *folder, int cancel_fd)
{
    PluginProcess *process = g_new0(PluginProcess, 1);
    process->program = g_strdup(program);
    process->folder = g_strdup(folder);
    process->cancel_fd = cancel_fd;
    pthread_mutex_init(&process->lock, NULL);
    condition_init(&process->changed);

    int error =
        waker_open(&process->waker) ? thread_start(&process->thread, serve, process) : errno;
    process->has_thread = error == 0;
    if (error) {
        process->failure = g_strdup(g_strerror(error));
        process->phase = PROCESS_ENDED;
    }
    return process;
}

static Reply reply_of_end(const PluginProcess *process, Arena *arena)
{
    const GString *words = process->launch.last_words;
    return (Reply){
        .kind = process->grpc ? REPLY_CRASHED : REPLY_NOT_STARTED,
        .text = str_copy(arena, str_of(process->failure)),
        .last_words = words ? str_copy(arena, (Str){words->str, words->len}) : STR(""),
    };
}

static Reply reply_of_call(const GrpcCall *call, Arena *arena)
{
    Str message;
    if (call->status == GRPC_OK && grpc_message(call, &message))
        return (Reply){.kind = REPLY_ANSWERED, .text = str_copy(arena, message)};
    return (Reply){
        .kind = call->status == GRPC_UNIMPLEMENTED ? REPLY_UNIMPLEMENTED : REPLY_REFUSED,
        .text = call->error->len ? str_copy(arena, (Str){call->error->str, call->error->len})
                                 : STR("it gave no answer"),
    };
}

Reply plugin_process_call(PluginProcess *process, Arena *arena, Method method, Str request)
{
    bool must_finish = method == METHOD_APPLY || method == METHOD_CLOSE;
    pthread_mutex_lock(&process->lock);
    while (process->phase == PROCESS_STARTING)
        condition_wait(&process->changed, &process->lock, NEVER);

    GrpcCall *call = NULL;
    if (process->phase == PROCESS_SERVING && (!process->is_interrupted || method == METHOD_CLOSE)) {
        g_autofree char *path = method_path(method, process->launch.protocol);
        call = grpc_start(process->grpc, path, request);
        waker_ring(&process->waker);
    }
    while (call && !call->is_done && process->phase == PROCESS_SERVING &&
           (must_finish || !process->is_interrupted))
        condition_wait(&process->changed, &process->lock, NEVER);

    Reply reply = call && call->is_done             ? reply_of_call(call, arena)
                  : process->phase == PROCESS_ENDED ? reply_of_end(process, arena)
                                                    : (Reply){.kind = REPLY_INTERRUPTED};
    reply.protocol = process->launch.protocol;
    if (call)
        grpc_end(process->grpc, call);
    pthread_mutex_unlock(&process->lock);
    return reply;
}

void plugin_process_dismiss(PluginProcess *process)
{
    pthread_mutex_lock(&process->lock);
    process->is_dismissed = true;
    if (process->has_thread)
        waker_ring(&process->waker);
    pthread_mutex_unlock(&process->lock);
}

void plugin_process_free(PluginProcess *process)
{
    plugin_process_dismiss(process);
    if (process->has_thread) {
        pthread_join(process->thread, NULL);
        launch_clear(&process->launch);
    }
    grpc_free(process->grpc);
    waker_close(&process->waker);
    pthread_cond_destroy(&process->changed);
    pthread_mutex_destroy(&process->lock);
    g_free(process->failure);
    g_free(process->program);
    g_free(process->folder);
    g_free(process);
}
