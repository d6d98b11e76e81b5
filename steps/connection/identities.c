#include "steps/connection/identities.h"

#include "keys/certificate.h"
#include "schema/arguments.h"

typedef struct {
    Arena *arena;
    Identity *items;
    size_t count;
} Identities;

/* Servers allow few tries, so none is listed twice. */
static void add(Identities *list, Str public_key, Str private_key)
{
    for (size_t i = 0; i < list->count; i++) {
        if (str_equal(list->items[i].public_key, public_key)) {
            if (private_key.len)
                list->items[i].private_key = private_key;
            return;
        }
    }
    if (public_key.len)
        ARENA_APPEND(list->arena, list->items, list->count, ((Identity){public_key, private_key}));
}

/* As ssh does, it takes the certificate in PATH-cert.pub too. `path` may be NULL. */
static void add_key(Identities *list, Identity key, const char *path)
{
    add(list, key.public_key, key.private_key);
    if (!path)
        return;

    Str certificate =
        keyring_public_file(list->arena, str_printf(list->arena, "%s-cert.pub", path).ptr);
    if (str_equal(certified_key(list->arena, certificate), key.public_key))
        add(list, certificate, key.private_key);
}

/* A `certificate` in the block is offered in place of its key, as in Terraform. */
static void add_block_key(Identities *list, const BlockKey *given)
{
    if (!given->key.private_key.len)
        return;
    if (given->certificate.len)
        add(list, given->certificate, given->key.private_key);
    else
        add_key(list, given->key, given->path);
}

static KeyFileUse choose_use(const IdentitySources *sources, const Credentials *credentials)
{
    bool block_has_key = sources->block_key->key.private_key.len;

    if (block_has_key && sources->order == FILES_ONLY_NAME_AGENT_KEYS)
        return KEY_FILE_PUBLIC_HALF;
    /* An agent is likely to hold a key that is locked on disk. */
    if (credentials->password || (credentials->use_agent && credentials->agent_socket) ||
        (block_has_key && sources->order == FILES_COME_LAST))
        return KEY_FILE_IF_UNLOCKED;
    return KEY_FILE_ASK_PASSPHRASE;
}

static void add_key_files(Identities *list, const IdentitySources *sources, KeyFileUse use)
{
    for (size_t i = 0; i < sources->config->identity_file_count; i++) {
        const char *path = sources->config->identity_files[i];
        add_key(list,
                keyring_identity(sources->connector, list->arena, sources->connection, path, use),
                path);
    }
}

/* With the private half of one of `keys`, or else for the agent to sign. */
static void add_certificate(Identities *list, const Identities *keys, Str certificate)
{
    Str certified = certified_key(list->arena, certificate), private_key = STR("");

    for (size_t i = 0; i < keys->count; i++)
        if (str_equal(keys->items[i].public_key, certified))
            private_key = keys->items[i].private_key;
    add(list, certificate, private_key);
}

/* An `agent = true` in the block wins over "IdentityAgent none". */
static const char *find_agent(const IdentitySources *sources)
{
    const char *named = sources->config->identity_agent;
    const Arguments *level = connection_level(sources->connection, "agent");

    if (named && strcmp(named, "none") == 0 && !arguments_bool(level, "agent", false))
        return NULL;
    if (!named || strcmp(named, "none") == 0 || strcmp(named, "SSH_AUTH_SOCK") == 0)
        named = "$SSH_AUTH_SOCK";
    const char *path = named[0] == '$' ? g_getenv(named + 1) : named;
    return path && *path ? path : NULL;
}

void identities_collect(const IdentitySources *sources, Credentials *credentials)
{
    const SshHostConfig *config = sources->config;
    Identities keys = {sources->arena}, all = {sources->arena};

    credentials->agent_socket = find_agent(sources);
    if (sources->order != FILES_COME_FIRST)
        add_block_key(&keys, sources->block_key);
    add_key_files(&keys, sources, choose_use(sources, credentials));
    add_block_key(&keys, sources->block_key);

    if (!sources->block_key->key.private_key.len)
        add_certificate(&all, &keys, sources->block_key->certificate);
    for (size_t i = 0; i < config->certificate_file_count; i++)
        add_certificate(&all, &keys, keyring_public_file(all.arena, config->certificate_files[i]));
    for (size_t i = 0; i < keys.count; i++)
        add(&all, keys.items[i].public_key, keys.items[i].private_key);

    credentials->identities = all.items;
    credentials->identity_count = all.count;
    /* Where none is named, ssh has its default keys, and hclrun has the agent's. */
    credentials->identities_only = config->identities_only && all.count > 0;
}
