#include "steps/connection/target.h"

#include "base/path.h"
#include "keys/certificate.h"
#include "schema/arguments.h"
#include "steps/connection/keyring.h"

enum {
    SSH_PORT = 22,
    DEFAULT_TIMEOUT_MS = 5 * 60 * 1000,
    /* Far above any real network; it ends a loop of ProxyJump lines. */
    MAX_HOPS = 16,
};

typedef struct {
    Connector *connector;
    Arena *arena;
    const Connection *connection;
    Diags *diags;
    Hop model; /* the block's own credentials and policy, which every hop starts from */
    size_t hop_count;
} Route;

static const char *text_of(const Route *route, const char *name)
{
    return arguments_c_string(route->arena, connection_level(route->connection, name), name);
}

static int port_of(const Route *route, const char *name)
{
    return (int)arguments_int(connection_level(route->connection, name), name, 0);
}

static bool flag_of(const Route *route, const char *name, bool fallback)
{
    return arguments_bool(connection_level(route->connection, name), name, fallback);
}

static bool says(const Route *route, const char *name, const char *word)
{
    return g_strcmp0(text_of(route, name), word) == 0;
}

static Span span_of(const Route *route, const char *name)
{
    return arguments_span(connection_level(route->connection, name), name);
}

static bool is_known(const Route *route, const char *name)
{
    return value_is_known(arguments_get(connection_level(route->connection, name), name));
}

/* Refuses what no resolver can find, which would otherwise be tried until the timeout. */
static bool check_host(const Route *route, const char *name)
{
    const char *host = text_of(route, name);
    Endpoint endpoint;
    if (!host)
        return true;

    bool has_space = strpbrk(host, " \t\r\n");
    if (!has_space && !strchr(host, '/') && endpoint_parse(str_of(host), &endpoint) &&
        !endpoint.user.len && !endpoint.port)
        return true;

    Diag *diag = diag_error(route->diags, span_of(route, name), "Invalid %s", name);
    if (has_space) {
        diag_detail(diag, "It holds a space or a line break.");
        diag_hint(diag, "trimspace(...) takes those off the ends of a file or a captured output.");
    } else {
        diag_detail(diag, "It must be a name or an address, and nothing else.");
        diag_hint(diag, "The user and the port have arguments of their own.");
    }
    return false;
}

/* Fills in what `hop` leaves unset from ~/.ssh/config, and returns the rest of what that says. */
static const SshHostConfig *locate(const Route *route, Hop *hop, const char *default_user)
{
    static const SshHostConfig nothing = {0};
    const SshHostConfig *config = &nothing;

    if (flag_of(route, "ssh_config", route->connection->levels[0].body->in_prov)) {
        const char *problem = NULL;
        config = ssh_config_lookup(route->connector->ssh_config, hop->host, hop->user, hop->port,
                                   &problem);
        if (!config) {
            Diag *diag = diag_error(route->diags, span_of(route, "host"), "Cannot use ssh_config");
            diag_detail(diag, "%s", problem);
            diag_hint(diag, "Set ssh_config = false to connect without ~/.ssh/config.");
            return NULL;
        }
        hop->host = config->host_name;
        hop->host_key_alias = config->host_key_alias;
    }
    if (!hop->user)
        hop->user = config->user ? config->user : default_user;
    if (!hop->port)
        hop->port = (uint16_t)(config->port ? config->port : SSH_PORT);
    return config;
}

/* With the host NULL, and an empty result, while it is not known. */
static const SshHostConfig *locate_destination(const Route *route, Hop *hop)
{
    static const SshHostConfig unknown = {0};
    if (!is_known(route, "host") || !is_known(route, "port") || !is_known(route, "user") ||
        !is_known(route, "ssh_config")) {
        hop->host = NULL;
        return &unknown;
    }
    hop->host = text_of(route, "host");
    hop->user = text_of(route, "user");
    hop->port = (uint16_t)port_of(route, "port");
    return check_host(route, "host") ? locate(route, hop, "root") : NULL;
}

bool target_destination(Connector *connector, Arena *arena, const Connection *connection, Hop *hop,
                        Diags *diags)
{
    return locate_destination(&(Route){connector, arena, connection, diags}, hop) != NULL;
}

static void add_identities(const Route *route, Hop *hop, const SshHostConfig *config)
{
    Credentials *credentials = &hop->credentials;
    if (credentials->key_count)
        return;

    /* An agent is likely to hold a key that is locked on disk. */
    bool may_ask = !credentials->password && !(credentials->use_agent && g_getenv("SSH_AUTH_SOCK"));
    Str *keys = NULL;
    for (size_t i = 0; i < config->identity_file_count; i++) {
        Str key = keyring_identity(route->connector, route->arena, route->connection,
                                   config->identity_files[i], may_ask);
        if (key.len)
            ARENA_APPEND(route->arena, keys, credentials->key_count, key);
    }
    credentials->keys = keys;
}

static bool add_jumps(Route *route, Hop *hop, const char *const *jumps, size_t count);

/* Takes the way to `hop` that ~/.ssh/config gives. */
static bool add_configured_way(Route *route, Hop *hop, const SshHostConfig *config)
{
    if (!config->proxy_command)
        return add_jumps(route, hop, config->jumps, config->jump_count);

    const char *problem = NULL;
    hop->proxy_command = ssh_config_proxy_command(route->arena, config, hop->user, &problem);
    if (hop->proxy_command)
        return true;
    Diag *diag = diag_error(route->diags, span_of(route, "host"), "Unusable ProxyCommand");
    diag_detail(diag, "~/.ssh/config reaches %s through a ProxyCommand, but %s.", config->alias,
                problem);
    diag_hint(diag, "Name the hops in jump, or in a ProxyJump line. To connect without "
                    "~/.ssh/config, set ssh_config = false.");
    return false;
}

/* Puts a hop before `hop`. Only the first of a list has a way of its own, as in ssh. */
static Hop *add_hop(Route *route, Hop *hop, const Hop *wanted, bool is_first)
{
    if (++route->hop_count > MAX_HOPS) {
        diag_detail(diag_error(route->diags, span_of(route, "host"), "Too many jump hosts"),
                    "The route has more than %d. A ProxyJump in ~/.ssh/config may lead back to "
                    "itself.",
                    MAX_HOPS);
        return NULL;
    }
    Hop *via = arena_copy(route->arena, wanted, sizeof *wanted);
    const SshHostConfig *config = locate(route, via, route->model.user);
    if (!config)
        return NULL;
    add_identities(route, via, config);
    hop->via = via;
    return !is_first || add_configured_way(route, via, config) ? via : NULL;
}

static bool add_jumps(Route *route, Hop *hop, const char *const *jumps, size_t count)
{
    for (size_t i = count; hop && i-- > 0;) {
        Endpoint endpoint;
        if (!endpoint_parse(str_of(jumps[i]), &endpoint)) {
            diag_detail(diag_error(route->diags, span_of(route, "host"), "Invalid ProxyJump"),
                        "\"%s\" is not [user@]host[:port].", jumps[i]);
            return false;
        }
        Hop wanted = route->model;
        wanted.host = str_copy(route->arena, endpoint.host).ptr;
        wanted.user = endpoint.user.len ? str_copy(route->arena, endpoint.user).ptr : NULL;
        wanted.port = (uint16_t)endpoint.port;
        hop = add_hop(route, hop, &wanted, i == 0);
    }
    return hop != NULL;
}

static bool add_listed_jumps(Route *route, Hop *hop, const Value *list)
{
    if (!value_is_wholly_known(list))
        return true;
    const char **jumps = ARENA_ARRAY(route->arena, const char *, list->length);
    for (size_t i = 0; i < list->length; i++)
        jumps[i] = str_copy(route->arena, value_text(list->items[i])).ptr;
    return add_jumps(route, hop, jumps, list->length);
}

/* Leaves `*text` as it is if the argument is unset. */
static bool read_public(const Route *route, const char *name, const char **text)
{
    const char *given = text_of(route, name);
    if (!given)
        return true;

    bool wants_certificate = g_str_has_suffix(name, "certificate");
    PublicKey key;
    KeyError error;
    if (public_key_read(route->arena, str_of(given), &key, &error) &&
        (!wants_certificate || public_key_is_certificate(&key) ||
         key_fail(&error, KEY_MALFORMED, "it is a plain public key, not a certificate"))) {
        *text = public_key_text(route->arena, &key).ptr;
        return true;
    }
    Diag *diag = diag_error(route->diags, span_of(route, name), "Unusable %s", name);
    diag_detail(diag, "It cannot be used: %s.", error.message);
    if (error.fault == KEY_IS_PATH)
        diag_hint(diag, "Read the file with file(...).");
    return false;
}

static bool read_private(const Route *route, const char *const *names, Credentials *credentials)
{
    Str *key = ARENA_NEW(route->arena, Str);
    if (!keyring_argument(route->connector, route->arena, route->connection, names, key,
                          route->diags))
        return false;
    if (key->len) {
        credentials->keys = key;
        credentials->key_count = 1;
        credentials->certificate = NULL;
    }
    return true;
}

/* Each bastion_ argument that is left out is the same as the host's, as in Terraform. */
static bool add_bastion(Route *route, Hop *hop)
{
    Hop wanted = route->model;
    const char *user = text_of(route, "bastion_user");
    const char *password = text_of(route, "bastion_password");
    int port = port_of(route, "bastion_port");

    wanted.host = text_of(route, "bastion_host");
    wanted.user = user ? user : text_of(route, "user");
    wanted.port = (uint16_t)(port ? port : port_of(route, "port"));
    if (password)
        wanted.credentials.password = password;
    return check_host(route, "bastion_host") &&
           read_private(route, bastion_key_arguments, &wanted.credentials) &&
           read_public(route, "bastion_certificate", &wanted.credentials.certificate) &&
           read_public(route, "bastion_host_key", &wanted.host_key) &&
           (!wanted.host || add_hop(route, hop, &wanted, true));
}

/* To Terraform it means that there is none. But without its bastion, a private address may be
 * another machine's, so a .prov file must say so. */
static bool allow_empty_bastion(const Arguments *level, Diags *diags)
{
    if (!level->body->in_prov)
        return true;
    Diag *diag = diag_error(diags, arguments_span(level, "bastion_host"), "Empty bastion_host");
    diag_detail(diag, "Without the bastion, the host's address may lead to another machine.");
    diag_hint(diag, "To leave it unset, give null. To connect directly, write jump = [].");
    return false;
}

static bool read_model(Route *route)
{
    const char *home = g_getenv("HOME");
    const char *identity = text_of(route, "agent_identity");

    route->model = (Hop){
        .credentials.password = text_of(route, "password"),
        .credentials.use_agent = flag_of(route, "agent", true),
        .credentials.agent_identity =
            identity ? path_expand_home(route->arena, str_of(identity)) : NULL,
        .host_key_check = says(route, "host_key_check", "off")      ? HOST_KEY_OFF
                          : says(route, "host_key_check", "strict") ? HOST_KEY_STRICT
                                                                    : HOST_KEY_ACCEPT_NEW,
        .known_hosts = KNOWN_HOSTS_FILE,
        .user_known_hosts = home ? str_printf(route->arena, "%s/.ssh/known_hosts", home).ptr : NULL,
    };
    return read_private(route, key_arguments, &route->model.credentials) &&
           read_public(route, "certificate", &route->model.credentials.certificate);
}

bool target_resolve(Connector *connector, Arena *arena, const Connection *connection,
                    Target *target, Diags *diags)
{
    Route route = {connector, arena, connection, diags};
    if (!read_model(&route))
        return false;

    *target = (Target){
        .hop = route.model,
        .platform = says(&route, "target_platform", "windows") ? PLATFORM_WINDOWS : PLATFORM_UNIX,
        .forward_agent = flag_of(&route, "forward_agent", false),
        .timeout_ms = arguments_milliseconds(connection_level(connection, "timeout"), "timeout",
                                             DEFAULT_TIMEOUT_MS),
        .script_path = text_of(&route, "script_path"),
    };
    Hop *hop = &target->hop;
    const SshHostConfig *config = locate_destination(&route, hop);
    if (!config || !read_public(&route, "host_key", &hop->host_key))
        return false;
    add_identities(&route, hop, config);
    route.model.user = hop->user;

    const Arguments *level = NULL;
    const char *name = connection_route(connection, &level);
    if (!name)
        return add_configured_way(&route, hop, config);
    if (strcmp(name, "jump") == 0)
        return add_listed_jumps(&route, hop, arguments_get(level, name));
    if (!value_is_known(arguments_get(level, name)) || arguments_text(level, name).len)
        return add_bastion(&route, hop);
    return allow_empty_bastion(level, diags) && add_configured_way(&route, hop, config);
}
