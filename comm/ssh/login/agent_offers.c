#include "comm/ssh/login/agent_offers.h"

#include "keys/certificate.h"

/* The public key in the file `identity` or beside it, or nothing. */
static Str read_identity(Arena *arena, const char *identity)
{
    const char *suffix = g_str_has_suffix(identity, ".pub") ? "" : ".pub";
    const char *path = str_printf(arena, "%s%s", identity, suffix).ptr;
    char *text = NULL;
    PublicKey key;
    KeyError ignored;

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return (Str){0};
    arena_defer(arena, g_free, text);
    return public_key_read(arena, str_of(text), &key, &ignored) ? key.blob : (Str){0};
}

typedef struct {
    Agent *agent;
    const Credentials *credentials;
    const AgentKey *keys;
    size_t key_count;
    KeyOffer *offers;
    size_t offer_count;
} AgentOffers;

/* Servers allow few tries, so nothing is offered twice. */
static void add_offer(AgentOffers *list, Str offered, Str signer)
{
    const Credentials *credentials = list->credentials;
    KeyOffer key = {.offered = offered, .agent = list->agent, .agent_key = signer};

    for (size_t i = 0; i < credentials->identity_count; i++)
        if (credentials->identities[i].private_key.len &&
            str_equal(credentials->identities[i].public_key, offered))
            return;
    for (size_t i = 0; i < list->offer_count; i++)
        if (str_equal(list->offers[i].offered, offered))
            return;
    ARENA_APPEND(list->agent->arena, list->offers, list->offer_count, key);
}

/* A certificate may be in a file while the agent has its key, or in the agent beside its key. */
static void add_identity(AgentOffers *list, Str blob)
{
    Arena *arena = list->agent->arena;
    Str key = certified_key(arena, blob);

    for (size_t i = 0; i < list->key_count; i++) {
        Str held = list->keys[i].blob;
        if (str_equal(held, blob) || str_equal(held, key))
            add_offer(list, blob, held);
        else if (str_equal(certified_key(arena, held), blob))
            add_offer(list, held, held);
    }
}

const KeyOffer *agent_offers(Agent *agent, const Credentials *credentials, size_t *count)
{
    AgentOffers list = {.agent = agent, .credentials = credentials};
    const char *name = credentials->agent_identity;

    list.keys = agent_keys(agent, &list.key_count);
    if (name)
        add_identity(&list, read_identity(agent->arena, name));
    for (size_t i = 0; i < list.key_count && name; i++)
        if (str_is(list.keys[i].comment, name))
            add_offer(&list, list.keys[i].blob, list.keys[i].blob);
    for (size_t i = 0; i < credentials->identity_count; i++)
        add_identity(&list, credentials->identities[i].public_key);
    for (size_t i = 0; i < list.key_count && !credentials->identities_only; i++)
        add_offer(&list, list.keys[i].blob, list.keys[i].blob);
    *count = list.offer_count;
    return list.offers;
}
