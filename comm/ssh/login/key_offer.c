#include "comm/ssh/login/key_offer.h"

#include "keys/private_key.h"
#include "keys/wire.h"

typedef struct {
    Login *login;
    const KeyOffer *offer;
} Signer;

static Str make_signature(const Signer *signer, Str algorithm, Str request)
{
    Login *login = signer->login;
    const KeyOffer *offer = signer->offer;
    PrivateKey key;

    if (offer->agent) {
        agent_bind(offer->agent, &login->proof);
        return agent_sign(offer->agent, offer->agent_key, algorithm, request);
    }
    if (!private_key_read(login->arena, offer->private_key, STR(""), &key, &(KeyError){0}))
        return STR("");
    return private_key_sign(login->arena, &key, algorithm, request);
}

/* libssh2 could sign with a private key itself, but only here does it show the session's id. */
static LIBSSH2_USERAUTH_PUBLICKEY_SIGN_FUNC(sign)
{
    const Signer *signer = *abstract;
    Str text = {(const char *)data, data_len};
    Wire request = {text};

    (void)session;
    signer->login->proof.session_id = str_copy(signer->login->arena, wire_string(&request));
    wire_u8(&request);
    for (int i = 0; i < 3; i++)
        wire_string(&request); /* the user, the service and the method */
    wire_u8(&request);
    Str algorithm = wire_string(&request);
    Wire answer = {make_signature(signer, algorithm, text)};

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

/* When the server lists no algorithm for an RSA key, libssh2 1.11.1 keeps that key's type for every
 * later key. Giving it a public key as text replaces the type, and one that is too short is not
 * sent. */
static void replace_key_type(Login *login, Str type)
{
    Str text = str_printf(login->arena, "%.*s AA==", STR_ARG(type));

    libssh2_userauth_publickey_frommemory(login->transport->session, "", 0, text.ptr, text.len,
                                          NULL, 0, NULL);
    login->has_stale_key_type = false;
}

bool key_offer(Login *login, const KeyOffer *offer)
{
    Str type = wire_string(&(Wire){offer->offered});
    void *signer = &(Signer){login, offer};
    int status;

    if (login->refuses_rsa && str_starts_with(type, STR("ssh-rsa")))
        return false;
    if (login->has_stale_key_type)
        replace_key_type(login, type);
    do
        status =
            libssh2_userauth_publickey(login->transport->session, login->hop.user,
                                       bytes_of(offer->offered), offer->offered.len, sign, &signer);
    while (login_again(login, status));

    if (status != LIBSSH2_ERROR_METHOD_NONE)
        return true;
    login->refuses_rsa = login->has_stale_key_type = true;
    return false;
}
