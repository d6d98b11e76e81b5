/* Detached OpenPGP signatures, checked by gpgv. The user's own keyrings have no part in it. */
#ifndef HCLRUN_INSTALL_TRANSFER_OPENPGP_H
#define HCLRUN_INSTALL_TRANSFER_OPENPGP_H

#include "install/transfer/staging.h"

typedef struct {
    Str document;
    Str signature;
    const Str *keys; /* in ASCII armor */
    size_t key_count;
} SignedDocument;

/* Returns NULL if one of the keys has signed the document, and stores that key's id. Otherwise
 * returns what is wrong. A key that has expired since still counts, or old releases could not be
 * installed. */
const char *openpgp_verify(const Staging *staging, const SignedDocument *signed_document,
                           Str *key_id);

#endif
