/* What the state knows of a step: one salted hash for each way in which it can change.
 *
 * As text it is the salt and then the aspects, joined by dots, in hexadecimal. An aspect that the
 * step does not use is empty, so adding one later changes no digest that is on record. The content
 * of a step that has sources starts with an "s", which tells it from what release 0.1.0 wrote. */
#ifndef HCLRUN_STEPS_DIGESTS_DIGEST_H
#define HCLRUN_STEPS_DIGESTS_DIGEST_H

#include "steps/types/step_type.h"

typedef struct {
    uint8_t bytes[32];
} Hash;

enum {
    SALT_LENGTH = 32,
    ASPECT_LENGTH = 24,
};

/* A set of aspects: bit N stands for aspect N. */
typedef unsigned Aspects;
#define ASPECT_BIT(aspect) (1U << (aspect))
#define ALL_ASPECTS (ASPECT_BIT(ASPECT_COUNT) - 1)

/* The hashes before they are salted. Starts zeroed. */
typedef struct {
    Hash hashes[ASPECT_COUNT];
    Aspects used;
    Aspects unknown;
} Fingerprint;

/* Adds a named part to an aspect. */
void fingerprint_add(Fingerprint *print, Aspect aspect, const char *name, Str bytes);

/* The same for an argument. One that is null, false or an empty collection adds nothing. */
void fingerprint_add_value(Fingerprint *print, Aspect aspect, const char *name, const Value *value);

/* The salt of `digest`, or a new one if that is empty. */
Str digest_salt(Arena *arena, Str digest);

/* An unknown aspect is written as "?". */
Str digest_text(Arena *arena, const Fingerprint *print, Str salt);

/* The part of that text for one aspect, which is used and known. */
Str digest_aspect(Arena *arena, const Fingerprint *print, Aspect aspect, Str salt);

/* The part of `digest` for one aspect, as it is written there. */
Str digest_part(Str digest, Aspect aspect);

/* The aspects that differ between two digests with the same salt. One that is unknown in either
 * differs. */
Aspects digest_compare(Str a, Str b);

#endif
