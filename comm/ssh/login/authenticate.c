#include "comm/ssh/login/authenticate.h"

#include "comm/ssh/login/agent_offers.h"
#include "keys/certificate.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_SERVER_WORDS = 400 /* bytes that are quoted */
};

typedef struct {
    Login *login;
    LIBSSH2_SESSION *session;
    const char *user;
    unsigned user_length;
    const Credentials *credentials;
    const char *methods; /* those that the server last said it takes, or NULL */
    bool sent_password;  /* in the current method */
    bool tried_password;

    /* For the message. */
    GString *tried;
    GString *server_words;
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

/* Keeps what the server says to a person, on one line. */
static void note_server_words(Offer *offer, Str text)
{
    GString *words = offer->server_words;

    for (Str line; str_next(&text, '\n', &line) && words->len < MAX_SERVER_WORDS;) {
        line = str_trim(line);
        if (line.len)
            g_string_append_printf(words, "%s%.*s", words->len ? " " : "",
                                   (int)MIN(line.len, MAX_SERVER_WORDS), line.ptr);
    }
}

static void offer_keys(Offer *offer)
{
    const Credentials *credentials = offer->credentials;

    for (size_t i = 0; i < credentials->identity_count && !is_settled(offer); i++) {
        const Identity *identity = &credentials->identities[i];
        KeyOffer key = {.offered = identity->public_key, .private_key = identity->private_key};

        if (key.private_key.len && key_offer(offer->login, &key))
            note(offer, str_equal(certified_key(offer->login->arena, key.offered), key.offered)
                            ? "a private key"
                            : "a certificate");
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

    (void)name, (void)name_len;
    note_server_words(offer, (Str){instruction, (size_t)instruction_len});
    for (int i = 0; i < num_prompts; i++) {
        bool is_password = !prompts[i].echo && !offer->sent_password;
        responses[i].text = strdup(is_password ? offer->credentials->password : "");
        responses[i].length = responses[i].text ? (unsigned)strlen(responses[i].text) : 0;
        offer->sent_password |= is_password;
        if (!is_password)
            note_server_words(offer, (Str){(const char *)prompts[i].text, prompts[i].length});
    }
}

static void offer_password(Offer *offer)
{
    const char *password = offer->credentials->password;
    int status;

    if (!is_set(password) || offer->login->key_has_changed || offer->tried_password ||
        is_settled(offer))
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
    if (!offer->credentials->identity_count || !offer->tried_password || is_settled(offer) ||
        takes_keys(offer))
        return;
    ask_methods(offer);
    if (takes_keys(offer))
        offer_keys(offer);
}

static void offer_agent(Offer *offer)
{
    Login *login = offer->login;
    Agent agent = {.arena = login->arena, .cancel_fd = login->cancel_fd};
    size_t count, offered = 0;

    if (!offer->credentials->use_agent || is_settled(offer))
        return;
    agent.fd = agent_connect(offer->credentials->agent_socket);
    if (agent.fd < 0)
        return;
    const KeyOffer *keys = agent_offers(&agent, offer->credentials, &count);
    for (size_t i = 0; i < count && !is_settled(offer); i++)
        offered += key_offer(login, &keys[i]);
    if (offered)
        note(offer, str_printf(login->arena, "%zu of the agent's keys", offered).ptr);
    close(agent.fd);
}

/* When PAM refuses an account, sshd gives the reason as a banner and hangs up. libssh2 takes a
 * banner off its queue only while it asks for the methods, and one may have come before. */
static void note_last_banner(Offer *offer)
{
    char *banner = NULL;

    for (int i = 0; i < 2; i++)
        libssh2_userauth_list(offer->session, offer->user, offer->user_length);
    if (libssh2_userauth_banner(offer->session, &banner) == 0)
        note_server_words(offer, str_of(banner));
}

static const char *why_nothing_was_tried(const Offer *offer)
{
    if (offer->login->refuses_rsa || offer->login->key_has_changed)
        return "nothing could be offered";
    if (is_set(offer->credentials->password))
        return "a password is not accepted";
    return "there is no private_key, password or key in an agent to offer";
}

static bool refused(Offer *offer)
{
    Login *login = offer->login;
    const char *ending = login->transport->ending;
    g_autoptr(GString) text = g_string_new(NULL);

    if (offer->tried->len)
        g_string_printf(text, "tried %s", offer->tried->str);
    else
        g_string_assign(text, why_nothing_was_tried(offer));
    if (login->refuses_rsa)
        g_string_append(text, "; the server takes no RSA keys");
    if (login->key_has_changed && is_set(offer->credentials->password))
        g_string_append(text, "; no password is sent, since the host key has changed");
    if (ending) {
        g_string_append_printf(text, "; then %s", ending);
        note_last_banner(offer);
    } else if (offer->methods) {
        g_string_append_printf(text, "; the server takes %s", offer->methods);
    }
    if (offer->server_words->len)
        g_string_append_printf(text, "; it says \"%s\"", offer->server_words->str);
    login->penalties->was_refused = true;
    return comm_fail(login->error, COMM_LOGIN, "authentication failed for %s@%s: %s", offer->user,
                     login->address, text->str);
}

/* What the configuration names goes before the agent's keys, since a server hangs up after a few
 * refusals. */
bool authenticate(Login *login)
{
    Offer offer = {
        .login = login,
        .session = login->transport->session,
        .user = login->hop.user,
        .user_length = (unsigned)strlen(login->hop.user),
        .credentials = &login->hop.credentials,
        .tried = g_string_new(NULL),
        .server_words = g_string_new(NULL),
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
    g_string_free(offer.server_words, true);
    return ok;
}
