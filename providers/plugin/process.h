/* A running provider. A thread of its own starts it, carries its calls and reads what it prints,
 * so any thread may call it, and several at once. */
#ifndef HCLRUN_PROVIDERS_PLUGIN_PROCESS_H
#define HCLRUN_PROVIDERS_PLUGIN_PROCESS_H

#include "base/str.h"

typedef struct PluginProcess PluginProcess;

typedef enum {
    METHOD_GET_SCHEMAS,
    METHOD_GET_IDENTITY_SCHEMAS,
    METHOD_VALIDATE_PROVIDER,
    METHOD_VALIDATE_RESOURCE,
    METHOD_VALIDATE_DATA,
    METHOD_VALIDATE_EPHEMERAL,
    METHOD_CONFIGURE,
    METHOD_UPGRADE_STATE,
    METHOD_UPGRADE_IDENTITY,
    METHOD_READ,
    METHOD_PLAN,
    METHOD_APPLY,
    METHOD_IMPORT,
    METHOD_MOVE,
    METHOD_READ_DATA,
    METHOD_OPEN,
    METHOD_RENEW,
    METHOD_CLOSE,
    METHOD_CALL_FUNCTION,
    METHOD_STOP,
} Method;

typedef enum {
    REPLY_ANSWERED,
    REPLY_UNIMPLEMENTED,
    REPLY_REFUSED,
    REPLY_INTERRUPTED,
    REPLY_NOT_STARTED,
    REPLY_CRASHED,
} ReplyKind;

typedef struct {
    ReplyKind kind;
    Str text;       /* the answer's message, or else a phrase that says what went wrong */
    Str last_words; /* what a provider that has ended printed last */
    int protocol;
} Reply;

/* Returns at once; a failure shows in the calls. `folder` is NULL for the working folder. Once
 * `cancel_fd` (or -1) is readable, the provider is asked to stop. */
PluginProcess *plugin_process_start(const char *program, const char *folder, int cancel_fd);

/* Waits for the reply, which lives in `arena`. An interrupt ends the wait, but not for a call that
 * changes something outside, since the state must learn how far that got. */
Reply plugin_process_call(PluginProcess *process, Arena *arena, Method method, Str request);

/* No call may be in progress. The first only asks it to end, so that several can at once. */
void plugin_process_dismiss(PluginProcess *process);
void plugin_process_free(PluginProcess *process);

#endif
