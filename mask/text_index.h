/* A set of texts that can be found within other text, as they are or in any of the encodings of
 * encodings.h. A text is indexed line by line, and a long line as several substrings, so a part of
 * one is found too. Adding and searching both take linear time. */
#ifndef HCLRUN_MASK_TEXT_INDEX_H
#define HCLRUN_MASK_TEXT_INDEX_H

#include "mask/ranges.h"

enum {
    /* Masking anything shorter would hide ordinary words and numbers, and the masks would give the
     * secret away. */
    MIN_SECRET_LENGTH = 5,
    /* The most that one indexed substring takes when it is escaped, and so how much of a long line
     * of output must be held back. */
    MAX_ESCAPED_SUBSTRING = 1024,
};

typedef struct TextIndex TextIndex;

TextIndex *text_index_new(Arena *arena);

/* Adds those of `lines` that are long enough, and returns whether there are any. `lines` is `text`
 * as output is searched: with no control sequences, and with LF for CR. */
bool text_index_add(TextIndex *index, Str text, Str lines);

/* What a search adds to. It takes matches that start before `end`, but for those within `except`.
 */
typedef struct {
    Str text;
    size_t end;
    Ranges *found;
    const Ranges *except; /* merged, or NULL */
} TextSearch;

/* Both take a NULL index for an empty one. The characters on either side of a match in base64 hold
 * some of its bits, so the first takes the whole run of base64. */
void text_index_find(const TextIndex *index, const TextSearch *search);
void text_index_find_exactly(const TextIndex *index, const TextSearch *search);

/* Finds the start of an indexed text before each "...", where a message has shortened it. */
void text_index_find_shortened(const TextIndex *index, const TextSearch *search);

/* The length of the longest substring that starts `text` unencoded, or 0. */
size_t text_index_match(const TextIndex *index, Str text);

#endif
