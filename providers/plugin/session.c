/* A provider's processes: one for each configuration of it that is used. The first also serves
 * whatever needs none, such as validation. */
#include "providers/plugin/internal.h"

#include "base/unicode.h"
#include "providers/plugin/encoding.h"
#include "state/tfstate/tfstate.h"

struct Session {
    PluginProcess *process;
    Session *next;
    GBytes *key; /* of the settings that it has or is to get; NULL while it is free */

    pthread_mutex_t lock; /* of the rest */
    bool is_described;
    bool is_configured;
    Diags found; /* by configuring it */
};

Pb__Capabilities *session_capabilities(Arena *arena)
{
    Pb__Capabilities capabilities = PB__CAPABILITIES__INIT;
    capabilities.has_write_only = capabilities.write_only = true;
    return arena_copy(arena, &capabilities, sizeof capabilities);
}

Reply session_exchange(const Caller *caller, Method method, const ProtobufCMessage *request)
{
    return plugin_process_call(caller->session->process, caller->arena, method,
                               request ? message_pack(caller->arena, request) : STR(""));
}

Diag *session_blame(const Caller *caller, const char *summary)
{
    Diag *diag = diag_error(caller->diags, caller->block->span, "The provider %s %s",
                            caller->plugin->schema.source.ptr, summary);
    diag_hint(diag, "That is a fault in the provider, which its makers should hear of.");
    return diag;
}

/* It has no place, so that it is shown once for all the calls that it cuts short. */
static void report_end(const Caller *caller, const Reply *reply)
{
    Str words = str_trim(unicode_repair(caller->arena, reply->last_words));
    bool has_crashed = reply->kind == REPLY_CRASHED;
    Diag *diag =
        diag_error(caller->diags, NO_SPAN, "The provider %s %s", caller->plugin->schema.source.ptr,
                   has_crashed ? "crashed" : "cannot be started");
    diag_detail(diag, "%s: %s.%s%.*s", has_crashed ? "It stopped answering" : "The reason",
                reply->text.ptr, words.len ? " Its last words were:\n\n" : "", STR_ARG(words));
    if (has_crashed)
        diag_hint(diag, "What it had finished is recorded. An object that it was in the middle of "
                        "making may exist without a record.");
}

void *session_answer(const Caller *caller, Reply reply, const ProtobufCMessageDescriptor *answer)
{
    const char *source = caller->plugin->schema.source.ptr;
    void *message = NULL;
    switch (reply.kind) {
    case REPLY_ANSWERED:
        message = message_unpack(caller->arena, answer, reply.text);
        if (!message)
            session_blame(caller, "gave an answer that cannot be read");
        break;
    case REPLY_UNIMPLEMENTED:
    case REPLY_REFUSED:
        diag_detail(diag_error(caller->diags, caller->block->span, "The provider %s %s", source,
                               reply.kind == REPLY_REFUSED ? "failed" : "cannot do this"),
                    "%s", message_words(caller->arena, message_bytes(reply.text)));
        break;
    case REPLY_INTERRUPTED:
        diag_error(caller->diags, NO_SPAN, "The run was interrupted");
        break;
    case REPLY_NOT_STARTED:
    case REPLY_CRASHED:
        report_end(caller, &reply);
        break;
    }
    return message;
}

void *session_call(const Caller *caller, Method method, const ProtobufCMessage *request,
                   const ProtobufCMessageDescriptor *answer)
{
    return session_answer(caller, session_exchange(caller, method, request), answer);
}

static bool validate_provider(const Caller *caller)
{
    Pb__ValidateProvider request = PB__VALIDATE_PROVIDER__INIT;
    request.config =
        message_of_value(caller->arena, caller->block->value, caller->plugin->schema.config->type);
    const Pb__ValidatedProvider *answer = session_call(
        caller, METHOD_VALIDATE_PROVIDER, &request.base, &pb__validated_provider__descriptor);
    return answer && SESSION_REPORT(caller, answer);
}

bool session_validate(const Caller *caller, const ResourceType *type)
{
    static const Method methods[] = {
        [TYPES_MANAGED] = METHOD_VALIDATE_RESOURCE,
        [TYPES_DATA] = METHOD_VALIDATE_DATA,
        [TYPES_EPHEMERAL] = METHOD_VALIDATE_EPHEMERAL,
    };
    if (!type)
        return validate_provider(caller);
    TypeGroup group = ((const PluginType *)type->implementation)->group;
    Pb__Validate request = PB__VALIDATE__INIT;
    MESSAGE_SET(request, type, str_of(type->schema.name));
    request.config = message_of_value(caller->arena, caller->block->value, type->schema.type);
    request.capabilities = group == TYPES_MANAGED ? session_capabilities(caller->arena) : NULL;
    const Pb__Diagnostics *answer =
        session_call(caller, methods[group], &request.base, &pb__diagnostics__descriptor);
    return answer && SESSION_REPORT(caller, answer);
}

static void configure(Caller caller, const ProviderSettings *settings)
{
    caller.diags = &caller.session->found;
    caller.block = &settings->arguments;
    if (!validate_provider(&caller))
        return;
    Pb__Configure request = PB__CONFIGURE__INIT;
    MESSAGE_SET(request, terraform_version, STR(TERRAFORM_VERSION));
    request.config =
        message_of_value(caller.arena, caller.block->value, caller.plugin->schema.config->type);
    request.capabilities = session_capabilities(caller.arena);
    const Pb__Diagnostics *answer =
        session_call(&caller, METHOD_CONFIGURE, &request.base, &pb__diagnostics__descriptor);
    if (answer)
        SESSION_REPORT(&caller, answer);
}

/* A digest, since settings hold credentials. */
static GBytes *key_of(const Caller *caller, const ProviderSettings *settings)
{
    Str packed = msgpack_of_value(caller->arena, settings->arguments.value,
                                  caller->plugin->schema.config->type);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)packed.ptr, (gssize)packed.len);
    g_checksum_update(checksum, (const guchar *)settings->address.ptr,
                      (gssize)settings->address.len);
    const char *digest = g_checksum_get_string(checksum);
    return g_bytes_new(digest, strlen(digest));
}

static Session *session_new(const Plugin *plugin)
{
    Session *session = g_new0(Session, 1);
    session->process = plugin_process_start(plugin->program, plugin->folder, plugin->cancel_fd);
    pthread_mutex_init(&session->lock, NULL);
    return session;
}

/* Only the first session can be free. */
static Session *choose_session(Plugin *plugin, GBytes *key)
{
    pthread_mutex_lock(&plugin->lock);
    Session **link = &plugin->sessions;
    while (*link && key && (*link)->key && !g_bytes_equal(key, (*link)->key))
        link = &(*link)->next;
    if (!*link)
        *link = session_new(plugin);
    Session *session = *link;
    if (key && !session->key)
        session->key = g_bytes_ref(key);
    pthread_mutex_unlock(&plugin->lock);
    return session;
}

bool session_acquire(Caller *caller, const ProviderSettings *settings)
{
    g_autoptr(GBytes) key = settings ? key_of(caller, settings) : NULL;
    Session *session = caller->session = choose_session(caller->plugin, key);
    size_t errors = caller->diags->error_count;

    pthread_mutex_lock(&session->lock);
    session->is_described = session->is_described || !plugin_must_be_described(caller->plugin) ||
                            session_call(caller, METHOD_GET_SCHEMAS, NULL, &pb__empty__descriptor);
    if (settings && session->is_described && !session->is_configured) {
        configure(*caller, settings);
        session->is_configured = true;
    }
    if (settings)
        diags_append(caller->diags, &session->found);
    pthread_mutex_unlock(&session->lock);
    return caller->diags->error_count == errors;
}

void sessions_dismiss(Plugin *plugin)
{
    for (Session *session = plugin->sessions; session; session = session->next)
        plugin_process_dismiss(session->process);
}

void sessions_free(Plugin *plugin)
{
    while (plugin->sessions) {
        Session *session = plugin->sessions;
        plugin->sessions = session->next;
        plugin_process_free(session->process);
        diags_clear(&session->found);
        g_bytes_unref(session->key);
        pthread_mutex_destroy(&session->lock);
        g_free(session);
    }
}
