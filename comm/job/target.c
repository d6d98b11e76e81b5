#include "comm/job/target.h"

enum {
    SHORTEST_START_MS = 3000,
    LONGEST_START_MS = 60000,
};

static void add_bytes(GChecksum *digest, Str bytes)
{
    g_checksum_update(digest, (const guchar *)&bytes.len, sizeof bytes.len);
    if (bytes.len)
        g_checksum_update(digest, (const guchar *)bytes.ptr, (gssize)bytes.len);
}

bool hop_expects_key(const Hop *hop, const char *host_key)
{
    for (size_t i = 0; i < hop->machine_key_count; i++)
        if (strcmp(hop->machine_keys[i], host_key) == 0)
            return true;
    return hop->machine_key_count == 0;
}

const char *hop_label(Arena *arena, const Hop *hop)
{
    bool needs_brackets = strchr(hop->host, ':') && hop->host[0] != '[';
    return str_printf(arena, needs_brackets ? "%s@[%s]:%d" : "%s@%s:%d", hop->user, hop->host,
                      hop->port)
        .ptr;
}

static void add_text(GChecksum *digest, const char *text)
{
    add_bytes(digest, str_of(text ? text : ""));
}

static void add_credentials(GChecksum *digest, const Credentials *credentials)
{
    size_t numbers[] = {credentials->use_agent, credentials->identities_only,
                        credentials->identity_count};

    add_bytes(digest, (Str){(const char *)numbers, sizeof numbers});
    add_text(digest, credentials->password);
    add_text(digest, credentials->agent_socket);
    add_text(digest, credentials->agent_identity);
    for (size_t i = 0; i < credentials->identity_count; i++) {
        add_bytes(digest, credentials->identities[i].public_key);
        add_bytes(digest, credentials->identities[i].private_key);
    }
}

char *hop_identity(const Hop *hop)
{
    GChecksum *digest = g_checksum_new(G_CHECKSUM_SHA256);

    for (; hop; hop = hop->via) {
        size_t numbers[] = {hop->port, hop->host_key_check};
        const char *texts[] = {
            hop->host,          hop->user,        hop->host_key,     hop->host_key_alias,
            hop->proxy_command, hop->known_hosts, hop->revoked_keys, hop->known_hosts_command,
            hop->alias};

        add_bytes(digest, (Str){(const char *)numbers, sizeof numbers});
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            add_text(digest, texts[i]);
        for (const char *const *path = hop->ssh_known_hosts; path && *path; path++)
            add_text(digest, *path);
        add_credentials(digest, &hop->credentials);
    }
    char *identity = g_strdup(g_checksum_get_string(digest));
    g_checksum_free(digest);
    return identity;
}

bool hop_equal(const Hop *a, const Hop *b)
{
    if (a == b)
        return true;

    char *first = hop_identity(a), *second = hop_identity(b);
    bool equal = strcmp(first, second) == 0;
    g_free(first);
    g_free(second);
    return equal;
}

int64_t target_login_limit_ms(const Target *target)
{
    return target->patience_ms ? MIN(target->timeout_ms, target->patience_ms) : target->timeout_ms;
}

int64_t target_start_limit_ms(const Target *target)
{
    return target->patience_ms ? MAX(target_login_limit_ms(target), SHORTEST_START_MS)
                               : LONGEST_START_MS;
}
