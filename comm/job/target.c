#include "comm/job/target.h"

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

char *hop_identity(const Hop *hop)
{
    GChecksum *digest = g_checksum_new(G_CHECKSUM_SHA256);

    for (; hop; hop = hop->via) {
        const Credentials *credentials = &hop->credentials;
        size_t numbers[] = {hop->port, hop->host_key_check, credentials->use_agent,
                            credentials->key_count};
        const char *texts[] = {hop->host,
                               hop->user,
                               hop->host_key,
                               hop->host_key_alias,
                               hop->proxy_command,
                               hop->known_hosts,
                               hop->user_known_hosts,
                               credentials->certificate,
                               credentials->password,
                               credentials->agent_identity};

        add_bytes(digest, (Str){(const char *)numbers, sizeof numbers});
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            add_bytes(digest, str_of(texts[i] ? texts[i] : ""));
        for (size_t i = 0; i < credentials->key_count; i++)
            add_bytes(digest, credentials->keys[i]);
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
