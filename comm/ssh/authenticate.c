#include "comm/ssh/authenticate.h"

#include "comm/ssh/agent.h"
#include "keys/public_key.h"
#include "keys/wire.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Login *login;
    LIBSSH2_SESSION *session;
    const char *user;
    unsigned user_length;
    const Credentials *credentials;
    const char *methods; /* those that the server last said it takes, or NULL */
    bool sent_password;  /* in the current method */
    bool tried_password;
    GString *tried; /* for the message */
} Offer;

static bool is_set(const char *text)
{
    return text && *text;
}

static bool is_settled(const Offer *offer)
{
    return libssh2_userauth_authenticated(offer->session) || offer->login->transport->ending;
}

static void note(Offer *offer, const char *what)
{
    g_string_append_printf(offer->tried, "%s%s", offer->tried->len ? ", " : "", what);
}

static void offer_keys(Offer *offer)
{
    const Credentials *credentials = offer->credentials;

    for (size_t i = 0; i < credentials->key_count && !is_settled(offer); i++) {
        Str key = credentials->keys[i], certificate = {0};
        int status;

        if (i == 0 && is_set(credentials->certificate))
            certificate = str_trim(str_of(credentials->certificate));
        do
            status = libssh2_userauth_publickey_frommemory(offer->session, offer->user,
                                                           offer->user_length, certificate.ptr,
                                                           certificate.len, key.ptr, key.len, NULL);
        while (login_again(offer->login, status));
        if (status == LIBSSH2_ERROR_FILE)
            note(offer, "a private key or certificate that libssh2 cannot read");
        else
            note(offer, certificate.len ? "a certificate" : "a private key");
    }
}

/* It costs a round trip, so a key that works is offered without asking. */
static void ask_methods(Offer *offer)
{
    const char *methods;

    do
        methods = libssh2_userauth_list(offer->session, offer->user, offer->user_length);
    while (!methods && !libssh2_userauth_authenticated(offer->session) &&
           login_again(offer->login, libssh2_session_last_errno(offer->session)));
    if (methods)
        offer->methods = str_copy(offer->login->arena, str_of(methods)).ptr;
}

/* The first hidden prompt gets the password. A later one asks for something else, such as a new
 * password or a one-time code. libssh2 frees the answers. */
static LIBSSH2_USERAUTH_KBDINT_RESPONSE_FUNC(answer_prompts)
{
    Offer *offer = ((Transport *)*abstract)->owner;

    (void)name, (void)name_len, (void)instruction, (void)instruction_len;
    for (int i = 0; i < num_prompts; i++) {
        bool is_password = !prompts[i].echo && !offer->sent_password;
        responses[i].text = strdup(is_password ? offer->credentials->password : "");
        responses[i].length = responses[i].text ? (unsigned)strlen(responses[i].text) : 0;
        offer->sent_password |= is_password;
    }
}

static void offer_password(Offer *offer)
{
    const char *password = offer->credentials->password;
    int status;

    if (!is_set(password) || offer->tried_password || is_settled(offer))
        return;
    ask_methods(offer);
    if (!is_settled(offer) && offer->methods && strstr(offer->methods, "password")) {
        do
            status = libssh2_userauth_password_ex(offer->session, offer->user, offer->user_length,
                                                  password, (unsigned)strlen(password), NULL);
        while (login_again(offer->login, status));
        note(offer,
             status == LIBSSH2_ERROR_PASSWORD_EXPIRED ? "an expired password" : "a password");
        offer->tried_password = true;
    }
    if (!is_settled(offer) && offer->methods && strstr(offer->methods, "keyboard-interactive")) {
        offer->login->transport->owner = offer;
        do
            status = libssh2_userauth_keyboard_interactive_ex(offer->session, offer->user,
                                                              offer->user_length, answer_prompts);
        while (login_again(offer->login, status));
        offer->login->transport->owner = NULL;
        note(offer, "a password at a prompt");
        offer->tried_password = true;
    }
}

static bool takes_keys(const Offer *offer)
{
    return offer->methods && strstr(offer->methods, "publickey");
}

/* For a server that looks at no key until it has had the password. */
static void offer_keys_again(Offer *offer)
{
    if (!offer->credentials->key_count || !offer->tried_password || is_settled(offer) ||
        takes_keys(offer))
        return;
    ask_methods(offer);
    if (takes_keys(offer))
        offer_keys(offer);
}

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

/* What is signed is the session's id and the request, which ends with the algorithm and the key
 * (RFC 4252, section 7). */
static LIBSSH2_USERAUTH_PUBLICKEY_SIGN_FUNC(sign_by_agent)
{
    Str text = {(const char *)data, data_len};
    Wire request = {text};

    (void)session;
    wire_string(&request);
    wire_u8(&request);
    for (int i = 0; i < 3; i++)
        wire_string(&request); /* the user, the service and the method */
    wire_u8(&request);
    Str algorithm = wire_string(&request);
    Wire answer = {agent_sign(*abstract, wire_string(&request), algorithm, text)};

    /* A security key's signature has further fields, and libssh2 wants those encoded. */
    Str type = wire_string(&answer);
    Str signature = str_starts_with(type, STR("sk-")) ? answer.rest : wire_string(&answer);
    if (!signature.len)
        return LIBSSH2_ERROR_AGENT_PROTOCOL;
    if (str_is(type, "ssh-rsa") && !str_starts_with(algorithm, type))
        return LIBSSH2_ERROR_ALGO_UNSUPPORTED; /* an old agent; libssh2 then offers SHA-1 */
    *sig = g_memdup2(signature.ptr, signature.len);
    *sig_len = signature.len;
    return 0;
}

/* Those that `agent_identity` names go first. Returns how many were offered. */
static unsigned offer_identities(Offer *offer, Agent *agent)
{
    const char *identity = offer->credentials->agent_identity;
    Str blob = is_set(identity) ? read_identity(agent->arena, identity) : (Str){0};
    size_t count;
    const AgentKey *keys = agent_keys(agent, &count);
    unsigned offered = 0;
    int status;

    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < count && !is_settled(offer); i++) {
            Str key = keys[i].blob;
            bool is_named =
                is_set(identity) && (str_equal(key, blob) || str_is(keys[i].comment, identity));
            if (is_named != (round == 0))
                continue;
            do
                status = libssh2_userauth_publickey(offer->session, offer->user, bytes_of(key),
                                                    key.len, sign_by_agent, &(void *){agent});
            while (login_again(offer->login, status));
            offered++;
        }
    }
    return offered;
}

static void offer_agent(Offer *offer)
{
    if (!offer->credentials->use_agent || is_settled(offer))
        return;

    Agent agent = {offer->login->arena, agent_connect(), offer->login->cancel_fd};
    if (agent.fd < 0)
        return;
    unsigned count = offer_identities(offer, &agent);
    if (count)
        note(offer, str_printf(agent.arena, "%u of the agent's keys", count).ptr);
    close(agent.fd);
}

static bool refused(const Offer *offer)
{
    Login *login = offer->login;
    const char *ending = login->transport->ending;
    GString *text = g_string_new(NULL);

    if (offer->tried->len)
        g_string_printf(text, "tried %s", offer->tried->str);
    else if (is_set(offer->credentials->password))
        g_string_assign(text, "a password is not accepted");
    else
        g_string_assign(text, "there is no private_key, password or key in an agent to offer");
    if (ending)
        g_string_append_printf(text, "; then %s", ending);
    else if (offer->methods)
        g_string_append_printf(text, "; the server takes %s", offer->methods);
    comm_fail(login->error, COMM_LOGIN, "authentication failed for %s@%s: %s", offer->user,
              login->address, text->str);
    g_string_free(text, true);
    login->penalties->was_refused = true;
    return false;
}

bool authenticate(Login *login)
{
    Offer offer = {
        .login = login,
        .session = login->transport->session,
        .user = login->hop.user,
        .user_length = (unsigned)strlen(login->hop.user),
        .credentials = &login->hop.credentials,
        .tried = g_string_new(NULL),
    };

    offer_keys(&offer);
    offer_password(&offer);
    offer_keys_again(&offer);
    offer_agent(&offer);
    offer_password(&offer); /* for a server that wants it after a key */
    if (!is_settled(&offer) && !offer.methods)
        ask_methods(&offer); /* which is itself a login, where the server asks for nothing */

    bool ok = libssh2_userauth_authenticated(offer.session) || refused(&offer);
    g_string_free(offer.tried, true);
    return ok;
}
