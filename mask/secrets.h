/* The secrets that a run has met, and hiding them in text.
 *
 * All of them are hidden in every step, not just in the one that uses them: a later step may print
 * the file that an earlier one wrote. */
#ifndef HCLRUN_MASK_SECRETS_H
#define HCLRUN_MASK_SECRETS_H

#include "value/value.h"

#define MASK "(sensitive)"

enum {
    /* Masking anything shorter would blot out ordinary words and numbers, and the blots would give
     * the secret away. */
    MIN_SECRET_LENGTH = 5,
    /* A secret is sought line by line, and a long line in pieces. This is the most that a piece
     * takes when it is escaped, and so how much of the output must be held back. */
    MAX_SECRET_SPELLING = 1024,
    /* The base64 of a secret costs 20 times its size to know. This is more than any private key. */
    MAX_BASE64_SECRET = 4096,
};

typedef struct Secrets Secrets;

/* Values that live in `lasting` are looked at only once. The result lives there too. */
Secrets *secrets_new(Arena *lasting);

/* Learns the sensitive parts of `value`. */
void secrets_add_value(Secrets *secrets, const Value *value);

/* False if `text` is too short to mask. */
bool secrets_add_text(Secrets *secrets, Str text);

/* Appends `text` up to `end`, with MASK for each run of secrets, in any of the spellings of
 * spellings.h. One that starts before `end` may reach past it. `*hidden` is how many leading bytes
 * belong to a secret that is masked already; it is set to the same for the text after `end`. */
void secrets_mask_part(const Secrets *secrets, GString *out, Str text, size_t end, size_t *hidden);

bool secrets_occur_in(const Secrets *secrets, Str text);
bool secrets_short_occur_in(const Secrets *secrets, Str text);

/* Whether masking `text`, which is marked sensitive, would leave a secret to be seen: it holds one
 * that is too short, or none that is known. */
bool secrets_escape_from(const Secrets *secrets, Str text);

/* Masks even the short secrets, where they stand as words. */
void secrets_mask_short(const Secrets *secrets, GString *text);

#endif
