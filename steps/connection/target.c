#include "steps/connection/target.h"

#include "base/path.h"
#include "keys/certificate.h"
#include "schema/arguments.h"
#include "steps/connection/identities.h"

#include <arpa/inet.h>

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
    BlockKey key;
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
    const SshHostConfig *config = ssh_config_defaults(route->connector->ssh_config);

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
    Route route = {
        .connector = connector, .arena = arena, .connection = connection, .diags = diags};
    return locate_destination(&route, hop) != NULL;
}

/* The block says otherwise than ~/.ssh/config by host_key_check, and by pinning a key. */
static HostKeyCheck choose_check(const Route *route, const Hop *hop, const SshHostConfig *config)
{
    if (text_of(route, "host_key_check"))
        return says(route, "host_key_check", "off")      ? HOST_KEY_OFF
               : says(route, "host_key_check", "strict") ? HOST_KEY_STRICT
                                                         : HOST_KEY_ACCEPT_NEW;
    if (config->strict_checking == SSH_CHECKING_YES)
        return HOST_KEY_SSH_STRICT;
    if (config->strict_checking == SSH_CHECKING_NO && !hop->host_key)
        return HOST_KEY_SSH_LENIENT;
    return HOST_KEY_ACCEPT_NEW;
}

/* How the hop and hclrun prove themselves to each other. */
static void add_credentials(const Route *route, Hop *hop, const SshHostConfig *config,
                            const BlockKey *key, FileOrder order)
{
    IdentitySources sources = {
        .connector = route->connector,
        .arena = route->arena,
        .connection = route->connection,
        .block_key = key,
        .config = config,
        .order = order,
    };

    identities_collect(&sources, &hop->credentials);
    hop->ssh_known_hosts = config->known_hosts;
    hop->known_hosts_command = config->known_hosts_command;
    hop->alias = config->known_hosts_command ? config->alias : NULL;
    hop->revoked_keys = config->revoked_keys;
    hop->host_key_check = choose_check(route, hop, config);
}

static bool add_jumps(Route *route, Hop *hop, const char *const *jumps, size_t count,
                      FileOrder order);

static bool fail_route(const Route *route, const SshHostConfig *config, const char *problem)
{
    const char *setting = config->proxy_command ? "ProxyCommand" : "ProxyJump";
    Diag *diag = diag_error(route->diags, span_of(route, "host"), "Unusable %s", setting);

    diag_detail(diag, "~/.ssh/config reaches %s through a %s, but %s.", config->alias, setting,
                problem);
    diag_hint(diag,
              "Name the hops in jump%s. To connect without ~/.ssh/config, set ssh_config = false.",
              config->proxy_command ? ", or in a ProxyJump line" : "");
    return false;
}

/* Takes the route to `hop` that ~/.ssh/config gives. */
static bool add_configured_route(Route *route, Hop *hop, const SshHostConfig *config)
{
    const char *problem = NULL;

    if (config->proxy_command && config->proxy_passes_socket)
        return fail_route(route, config, "ProxyUseFdpass is not supported");
    if (config->proxy_command) {
        hop->proxy_command = ssh_config_expand_route(route->arena, config, hop->user,
                                                     config->proxy_command, &problem);
        return !problem || fail_route(route, config, problem);
    }

    const char **jumps = ARENA_ARRAY(route->arena, const char *, config->jump_count);
    for (size_t i = 0; i < config->jump_count; i++) {
        jumps[i] =
            ssh_config_expand_route(route->arena, config, hop->user, config->jumps[i], &problem);
        if (problem)
            return fail_route(route, config, problem);
    }
    return add_jumps(route, hop, jumps, config->jump_count, FILES_COME_FIRST);
}

/* A hop, before ~/.ssh/config has had its say. */
typedef struct {
    Hop hop;
    BlockKey key;
    FileOrder order;
    bool is_first; /* only the first of a list has a route of its own, as in ssh */
} WantedHop;

/* Puts a hop before `hop`, and returns it. */
static Hop *add_hop(Route *route, Hop *hop, const WantedHop *wanted)
{
    if (++route->hop_count > MAX_HOPS) {
        diag_detail(diag_error(route->diags, span_of(route, "host"), "Too many jump hosts"),
                    "The route has more than %d. A ProxyJump in ~/.ssh/config may lead back to "
                    "itself.",
                    MAX_HOPS);
        return NULL;
    }
    Hop *via = arena_copy(route->arena, &wanted->hop, sizeof wanted->hop);
    const SshHostConfig *config = locate(route, via, route->model.user);
    if (!config)
        return NULL;
    add_credentials(route, via, config, &wanted->key, wanted->order);
    hop->via = via;
    return !wanted->is_first || add_configured_route(route, via, config) ? via : NULL;
}

static bool add_jumps(Route *route, Hop *hop, const char *const *jumps, size_t count,
                      FileOrder order)
{
    for (size_t i = count; hop && i-- > 0;) {
        Endpoint endpoint;
        if (!endpoint_parse(str_of(jumps[i]), &endpoint)) {
            diag_detail(diag_error(route->diags, span_of(route, "host"), "Invalid ProxyJump"),
                        "\"%s\" is not [user@]host[:port].", jumps[i]);
            return false;
        }
        WantedHop wanted = {
            .hop = route->model, .key = route->key, .order = order, .is_first = i == 0};
        wanted.hop.host = str_copy(route->arena, endpoint.host).ptr;
        wanted.hop.user = endpoint.user.len ? str_copy(route->arena, endpoint.user).ptr : NULL;
        wanted.hop.port = (uint16_t)endpoint.port;
        hop = add_hop(route, hop, &wanted);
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
    return add_jumps(route, hop, jumps, list->length, FILES_COME_LAST);
}

/* Leaves `*key` as it is if the argument is unset. */
static bool read_public(const Route *route, const char *name, PublicKey *key)
{
    const char *given = text_of(route, name);
    if (!given)
        return true;

    bool wants_certificate = g_str_has_suffix(name, "certificate");
    KeyError error;
    if (public_key_read(route->arena, str_of(given), key, &error) &&
        (!wants_certificate || public_key_is_certificate(key) ||
         key_fail(&error, KEY_MALFORMED, "it is a plain public key, not a certificate")))
        return true;
    Diag *diag = diag_error(route->diags, span_of(route, name), "Unusable %s", name);
    diag_detail(diag, "It cannot be used: %s.", error.message);
    if (error.fault == KEY_IS_PATH)
        diag_hint(diag, "Read the file with file(...).");
    return false;
}

static bool read_host_key(const Route *route, const char *name, Hop *hop)
{
    PublicKey key = {0};
    if (!read_public(route, name, &key))
        return false;
    hop->host_key = key.blob.len ? public_key_text(route->arena, &key).ptr : NULL;
    return true;
}

/* Replaces what those arguments set. Another key does not keep the certificate. */
static bool read_key(const Route *route, const char *const *key_names, const char *certificate_name,
                     BlockKey *key)
{
    PublicKey certificate = {0};
    if (!keyring_argument(route->connector, route->arena, route->connection, key_names, key,
                          route->diags) ||
        !read_public(route, certificate_name, &certificate))
        return false;
    if (certificate.blob.len)
        key->certificate = certificate.blob;
    return true;
}

/* Each bastion_ argument that is left out is the same as the host's, as in Terraform. */
static bool add_bastion(Route *route, Hop *hop)
{
    const char *user = text_of(route, "bastion_user");
    const char *password = text_of(route, "bastion_password");
    int port = port_of(route, "bastion_port");
    const Arguments *level = NULL;
    bool has_own_key = connection_choice(route->connection, bastion_key_arguments, &level);
    WantedHop wanted = {
        .hop = route->model,
        .key = route->key,
        .order = has_own_key ? FILES_ONLY_NAME_AGENT_KEYS : FILES_COME_LAST,
        .is_first = true,
    };

    wanted.hop.host = text_of(route, "bastion_host");
    wanted.hop.user = user ? user : text_of(route, "user");
    wanted.hop.port = (uint16_t)(port ? port : port_of(route, "port"));
    if (password)
        wanted.hop.credentials.password = password;
    return check_host(route, "bastion_host") &&
           read_key(route, bastion_key_arguments, "bastion_certificate", &wanted.key) &&
           read_host_key(route, "bastion_host_key", &wanted.hop) &&
           (!wanted.hop.host || add_hop(route, hop, &wanted));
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
    const char *identity = text_of(route, "agent_identity");

    route->model = (Hop){
        .credentials.password = text_of(route, "password"),
        .credentials.use_agent = flag_of(route, "agent", true),
        .credentials.agent_identity =
            identity ? path_expand_home(route->arena, str_of(identity)) : NULL,
        .known_hosts = KNOWN_HOSTS_FILE,
    };
    return read_key(route, key_arguments, "certificate", &route->key);
}

static bool resolve(Connector *connector, Arena *arena, const Connection *connection,
                    Target *target, Diags *diags)
{
    Route route = {
        .connector = connector, .arena = arena, .connection = connection, .diags = diags};
    if (!read_model(&route))
        return false;

    *target = (Target){
        .hop = route.model,
        .platform = says(&route, "target_platform", "windows") ? PLATFORM_WINDOWS : PLATFORM_UNIX,
        .platform_is_stated = text_of(&route, "target_platform") != NULL,
        .forward_agent = flag_of(&route, "forward_agent", false),
        .timeout_ms = arguments_milliseconds(connection_level(connection, "timeout"), "timeout",
                                             DEFAULT_TIMEOUT_MS),
        .script_path = text_of(&route, "script_path"),
    };
    Hop *hop = &target->hop;
    const SshHostConfig *config = locate_destination(&route, hop);
    if (!config || !read_host_key(&route, "host_key", hop))
        return false;
    add_credentials(&route, hop, config, &route.key, FILES_ONLY_NAME_AGENT_KEYS);
    route.model.user = hop->user;

    const Arguments *level = NULL;
    const char *name = connection_route(connection, &level);
    if (!name)
        return add_configured_route(&route, hop, config);
    if (strcmp(name, "jump") == 0)
        return add_listed_jumps(&route, hop, arguments_get(level, name));
    if (!value_is_known(arguments_get(level, name)) || arguments_text(level, name).len)
        return add_bastion(&route, hop);
    return allow_empty_bastion(level, diags) && add_configured_route(&route, hop, config);
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return g_strv_contains((const char *const[]){"localhost", "::1", "[::1]", NULL}, host);
}

/* A host that is not known yet is asked about again in the apply. */
static bool stays_on_loopback(const Hop *hop)
{
    while (hop && !hop->proxy_command && (!hop->host || is_loopback(hop->host)))
        hop = hop->via;
    return !hop;
}

static bool refuse_other_host(const Connection *connection, Diags *diags)
{
    Diag *diag = diag_error(diags, arguments_span(connection_level(connection, "host"), "host"),
                            "A test may not reach this host");
    diag_detail(diag,
                "It is not this machine, and the test would run the steps there, and then the "
                "destroy steps.");
    diag_hint(diag, "Write hosts = mock in the run to leave the host alone, or hosts = real to use "
                    "it. The flag -hosts says the same for all runs.");
    return false;
}

bool target_resolve(Connector *connector, Arena *arena, const Connection *connection,
                    Target *target, Diags *diags)
{
    if (!resolve(connector, arena, connection, target, diags))
        return false;
    return !connector->reaches_only_loopback || stays_on_loopback(&target->hop) ||
           refuse_other_host(connection, diags);
}
