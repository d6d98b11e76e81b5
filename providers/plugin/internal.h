/* Shared by the files that put an installed provider behind the provider interface. */
#ifndef HCLRUN_PROVIDERS_PLUGIN_INTERNAL_H
#define HCLRUN_PROVIDERS_PLUGIN_INTERNAL_H

#include "funcs/function.h"
#include "providers/plugin/messages.h"
#include "providers/plugin/process.h"
#include "providers/provider.h"
#include "schema/provider_schema.h"

#include <pthread.h>

/* One process of a provider. It is configured at most once. */
typedef struct Session Session;

typedef struct {
    ProviderSchema schema; /* first, so that each leads to the other */
    Arena *arena;          /* the main thread's */
    const char *program;   /* NULL if it may not be started */
    const char *folder;
    int cancel_fd;

    const Pb__Schemas *schemas; /* NULL until they are known */
    const Pb__IdentitySchemas *identities;
    GHashTable *types[TYPES_EPHEMERAL + 1]; /* those decoded so far, by name */
    GHashTable *functions;

    pthread_mutex_t lock; /* of the list */
    Session *sessions;
} Plugin;

/* ResourceType.implementation leads here. */
typedef struct {
    ResourceType type;
    TypeGroup group;
} PluginType;

static inline Plugin *plugin_of(const ProviderSchema *schema)
{
    return (Plugin *)schema;
}

/* Some providers set themselves up when they are asked for their schemas, so each process must be.
 * False while plugin_describe is asking the first. */
static inline bool plugin_must_be_described(const Plugin *plugin)
{
    const Pb__Schemas *schemas = plugin->schemas;
    return schemas && !(schemas->capabilities && schemas->capabilities->schema_is_optional);
}

/* What a series of calls has in common. Any thread may make them. */
typedef struct {
    Plugin *plugin;
    Session *session;
    Arena *arena;
    Diags *diags;
    const Arguments *block; /* that diagnostics point into; it need only have its span */
} Caller;

/* session.c */

/* Sets `session` to a process that has `settings`, starting and configuring one if need be. With
 * no `settings`, any will do. False after an error. */
bool session_acquire(Caller *caller, const ProviderSettings *settings);

Reply session_exchange(const Caller *caller, Method method, const ProtobufCMessage *request);

/* The unpacked answer, or NULL after an error. `reply` is what session_exchange gave. */
void *session_answer(const Caller *caller, Reply reply, const ProtobufCMessageDescriptor *answer);

/* Both of these. */
void *session_call(const Caller *caller, Method method, const ProtobufCMessage *request,
                   const ProtobufCMessageDescriptor *answer);

/* Reports the diagnostics of an answer, and is false if one is an error. */
#define SESSION_REPORT(caller, answer)                                                             \
    message_report((caller)->arena, (answer)->diagnostics, (answer)->n_diagnostics,                \
                   (caller)->block, (caller)->diags)

/* Reports that the provider has broken the protocol. `summary` follows its name. */
Diag *session_blame(const Caller *caller, const char *summary);

/* Has the provider check `block`, which is of `type`, or with no type a provider block. */
bool session_validate(const Caller *caller, const ResourceType *type);

Pb__Capabilities *session_capabilities(Arena *arena);

/* Ends them all. The first only asks them to, so that those of several providers end at once. */
void sessions_dismiss(Plugin *plugin);
void sessions_free(Plugin *plugin);

/* catalog.c: fills in the schemas, from the cache or else from the program. False after an error,
 * and in silence if the program may not be started. */
bool plugin_describe(Plugin *plugin, Span span, Diags *diags);

/* functions.c. NULL if `packed` is not valid. */
const Function *plugin_function_new(Plugin *plugin, Str name, Str packed);

/* operation.c */
extern const Provider plugin_provider;

#endif
