/* The text around a key: BEGIN and END lines, headers and base64. */
#ifndef HCLRUN_KEYS_ARMOR_H
#define HCLRUN_KEYS_ARMOR_H

#include "keys/error.h"

/* Over ten times the largest key that SSH takes, which leaves room for a chain of certificates. */
enum {
    MAX_KEY_TEXT = 256 << 10
};

/* Checks the size and encoding, and gives the text without a byte order mark or outer space. */
bool armor_clean(Str text, Str *clean, KeyError *error);

/* Takes a line that is not blank off `rest`, without the space around it. */
bool armor_next_line(Str *rest, Str *line);

/* Skips white space and written-out "\n", which keys pick up in variables and JSON. */
bool armor_decode(Arena *arena, Str text, Str *bytes);

typedef struct {
    Str label;     /* such as "RSA PRIVATE KEY" */
    Str dek_info;  /* the cipher and IV of an encrypted traditional key, or empty */
    Str body;      /* base64 */
    bool is_whole; /* it has its END line */
} PemBlock;

/* Finds the first block whose label ends in `suffix`. */
bool pem_find(Str text, const char *suffix, PemBlock *block);

bool pem_decode(Arena *arena, const PemBlock *block, Str *bytes, KeyError *error);

Str pem_encode(Arena *arena, const char *label, Str bytes);

#endif
