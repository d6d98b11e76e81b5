/* The secrets that a run has met, and masking them in text. A private key is masked even if the run
 * has not met it.
 *
 * All of them are masked everywhere, not just in the step that uses them: a later step may print
 * the file that an earlier one wrote, and an output may hold a copy that lost its mark. */
#ifndef HCLRUN_MASK_SECRETS_H
#define HCLRUN_MASK_SECRETS_H

#include "mask/private_keys.h"
#include "mask/text_index.h"
#include "value/value.h"

#define MASK "(sensitive)"

typedef struct Secrets Secrets;

/* Values that live in `lasting` are looked at only once. The result lives there too. */
Secrets *secrets_new(Arena *lasting);

/* Learns the sensitive and ephemeral parts of a value that an expression has used. */
void secrets_add_value(Secrets *secrets, const Value *value);

/* The same for one that the run merely holds, such as a variable or an instance in the state. Its
 * short secrets withhold no step's output, and it costs nothing until some text is searched. */
void secrets_add_unused(Secrets *secrets, const Value *value);

/* Learns the private keys in `value`, so that a line of one is masked without its BEGIN line. */
void secrets_add_private_keys(Secrets *secrets, const Value *value);

/* False if `text` is too short to mask. */
bool secrets_add_text(Secrets *secrets, Str text);

/* Learns a text that is secret only as the whole of a string, such as a checksum of a secret. */
void secrets_add_whole(Secrets *secrets, Str text);

/* Takes note of what nonsensitive() has returned. */
void secrets_release(Secrets *secrets, const Value *value);

/* What masking carries from one part of a command's output to the next. Starts zeroed. */
typedef struct {
    size_t hidden; /* how many leading bytes belong to a secret that is masked already */
    KeyScanner keys;
} MaskProgress;

/* For a step's commands and output, where nothing is released. Appends `text` up to `end`, with
 * MASK for each run of secrets. One that starts before `end` may reach past it. */
void secrets_mask_part(Secrets *secrets, GString *out, Str text, size_t end,
                       MaskProgress *progress);

/* For all else that is shown. Returns `text` itself if it holds no secret, or else a masked copy.
 * What was released stays, and so does a MASK. */
Str secrets_mask(Secrets *secrets, Arena *arena, Str text);
bool secrets_would_mask(Secrets *secrets, Str text);

/* Whether any has been learnt. */
bool secrets_any(const Secrets *secrets);

/* Whether `text` is all of a short secret, or was given to secrets_add_whole; and is not released.
 */
bool secrets_is_whole(Secrets *secrets, Str text);

/* Adds the merged places of the secrets that have been learnt. */
void secrets_find(Secrets *secrets, Str text, Ranges *found);

bool secrets_occur_in(Secrets *secrets, Str text);
bool secrets_ephemeral_occur_in(Secrets *secrets, Str text);
bool secrets_short_occur_in(const Secrets *secrets, Str text);

/* Whether masking `text`, which is marked sensitive, would leave a secret to be seen: it holds one
 * that is too short, or none that is known. */
bool secrets_cannot_mask(Secrets *secrets, Str text);

/* Masks even the short secrets, where they stand as words. */
void secrets_mask_short(const Secrets *secrets, GString *text);

#endif
