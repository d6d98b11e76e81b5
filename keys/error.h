/* Why a key could not be read. */
#ifndef HCLRUN_KEYS_ERROR_H
#define HCLRUN_KEYS_ERROR_H

#include "base/str.h"

typedef enum {
    KEY_MALFORMED,   /* damaged, or no key at all */
    KEY_UNSUPPORTED, /* a kind of key or of encryption that cannot be used here */
    KEY_IS_PATH,     /* a file's name in place of its contents */
    KEY_IS_PUBLIC,   /* a public key or a certificate in place of a private key */
    KEY_IS_PRIVATE,  /* the reverse */
    KEY_NEEDS_PASSPHRASE,
    KEY_WRONG_PASSPHRASE,
} KeyFault;

typedef struct {
    KeyFault fault;
    /* A clause, such as "it is a public key, not a private key". It never quotes the input. */
    char message[160];
} KeyError;

/* Fills in `error` and returns false. */
bool key_fail(KeyError *error, KeyFault fault, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
