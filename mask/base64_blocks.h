/* Finds the base64 of long texts, in about as much memory as they take themselves. It keeps a hash
 * of each block of 12 bytes, and decodes whatever looks like base64 to compare with them. So a line
 * of base64 is found if it holds 23 bytes of a text, which takes 32 characters. */
#ifndef HCLRUN_MASK_BASE64_BLOCKS_H
#define HCLRUN_MASK_BASE64_BLOCKS_H

#include "mask/ranges.h"

typedef struct Base64Blocks Base64Blocks;

Base64Blocks *base64_blocks_new(Arena *arena);
void base64_blocks_add(Base64Blocks *blocks, Str text);

/* Adds the characters that encode each block, in either alphabet. */
void base64_blocks_find(const Base64Blocks *blocks, Str text, Ranges *found);

#endif
