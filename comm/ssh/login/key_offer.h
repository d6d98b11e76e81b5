/* Offers one key or certificate to a server (RFC 4252, section 7). */
#ifndef HCLRUN_COMM_SSH_LOGIN_KEY_OFFER_H
#define HCLRUN_COMM_SSH_LOGIN_KEY_OFFER_H

#include "comm/ssh/login/login.h"

typedef struct {
    Str offered; /* the blob of a public key or a certificate */

    /* What signs: a private key in the form of an Identity's, or else a key that `agent` holds. */
    Str private_key;
    Agent *agent;
    Str agent_key;
} KeyOffer;

/* False if the key could not be offered, since the server takes no RSA keys. */
bool key_offer(Login *login, const KeyOffer *offer);

#endif
