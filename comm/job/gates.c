#include "comm/job/gates.h"

#include "runner/worker.h"

typedef struct Passage Passage;

/* One for each address and port, on each route. */
typedef struct {
    size_t running;
    const Passage *reboot; /* that waits or runs; or NULL */
} Gate;

struct Gates {
    pthread_mutex_t lock;
    GHashTable *by_route;
    GQueue waiting; /* of Passage */
};

struct Passage {
    Gates *gates;
    Runner *runner;
    Chain *chain;
    void (*run)(Chain *chain);
    bool reboots;
    GPtrArray *route; /* of Gate: its host's, and then those of the hops before */
};

Gates *gates_new(void)
{
    Gates *gates = g_new0(Gates, 1);
    pthread_mutex_init(&gates->lock, NULL);
    gates->by_route = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return gates;
}

void gates_free(Gates *gates)
{
    pthread_mutex_destroy(&gates->lock);
    g_hash_table_unref(gates->by_route);
    g_free(gates);
}

static Gate *gate_of(Gates *gates, const Hop *hop)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (; hop; hop = hop->via)
        g_string_append_printf(key, "%s %d\n", hop->host, hop->port);
    g_string_ascii_down(key);

    Gate *gate = g_hash_table_lookup(gates->by_route, key->str);
    if (!gate)
        g_hash_table_insert(gates->by_route, g_strdup(key->str), gate = g_new0(Gate, 1));
    return gate;
}

/* With the lock. A reboot closes its gate even if it must still wait. */
static bool try_to_enter(Passage *passage)
{
    Gate **route = (Gate **)passage->route->pdata;
    if (passage->reboots && !route[0]->reboot)
        route[0]->reboot = passage;
    for (guint i = 0; i < passage->route->len; i++) {
        if (route[i]->reboot && route[i]->reboot != passage)
            return false;
    }
    if (passage->reboots && route[0]->running)
        return false;
    for (guint i = 0; i < passage->route->len; i++)
        route[i]->running++;
    return true;
}

static void pass_through(void *data);

static void submit(void *passage)
{
    runner_submit(((Passage *)passage)->runner, pass_through, passage);
}

/* Returns the passages that may now start. */
static GSList *leave(Passage *passage)
{
    Gates *gates = passage->gates;
    Gate **route = (Gate **)passage->route->pdata;
    GSList *admitted = NULL;

    pthread_mutex_lock(&gates->lock);
    for (guint i = 0; i < passage->route->len; i++)
        route[i]->running--;
    if (passage->reboots)
        route[0]->reboot = NULL;
    for (GList *link = gates->waiting.head, *next; link; link = next) {
        next = link->next;
        if (!try_to_enter(link->data))
            continue;
        admitted = g_slist_prepend(admitted, link->data);
        g_queue_delete_link(&gates->waiting, link);
    }
    pthread_mutex_unlock(&gates->lock);
    return g_slist_reverse(admitted);
}

static void pass_through(void *data)
{
    Passage *passage = data;
    passage->run(passage->chain);

    g_autoptr(GSList) admitted = leave(passage);
    for (GSList *link = admitted; link; link = link->next)
        runner_post(passage->runner, submit, link->data, 0);
    g_ptr_array_unref(passage->route);
    g_free(passage);
}

void gates_submit(Gates *gates, Runner *runner, Chain *chain, void (*run)(Chain *chain))
{
    const Job *job = chain_job(chain, 0);
    Passage *passage = g_new(Passage, 1);
    *passage = (Passage){.gates = gates,
                         .runner = runner,
                         .chain = chain,
                         .run = run,
                         .reboots = job->command.reboots,
                         .route = g_ptr_array_new()};

    pthread_mutex_lock(&gates->lock);
    for (const Hop *hop = job->kind == JOB_LOCAL ? NULL : &job->target->hop; hop; hop = hop->via)
        g_ptr_array_add(passage->route, gate_of(gates, hop));
    bool has_entered = try_to_enter(passage);
    if (!has_entered)
        g_queue_push_tail(&gates->waiting, passage);
    pthread_mutex_unlock(&gates->lock);
    if (has_entered)
        submit(passage);
}
