/* Variable files that are encrypted with age, which its own program decrypts. */
#ifndef HCLRUN_CONFIG_AGE_DECRYPT_H
#define HCLRUN_CONFIG_AGE_DECRYPT_H

#include "base/diag.h"

#define AGE_SUFFIX ".age"

/* `name` less AGE_SUFFIX, if it has that. */
Str age_plain_name(const char *name);

/* Remembers what it has decrypted, so that no passphrase is asked for twice. */
typedef struct Decrypter Decrypter;
Decrypter *decrypter_new(Arena *arena);

/* The plain text of the file at `path`, which passes only through a pipe, and lives in the
 * decrypter's arena. `name` is what messages call it. NULL after an error. */
const Source *age_decrypt(Decrypter *decrypter, const char *path, const char *name, Diags *diags);

#endif
