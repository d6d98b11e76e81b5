/* Where on a host some changes reach. What was seen of a step that they do not reach is still true
 * after them, so its own change can be sent along, with no new look. */
#ifndef HCLRUN_STEPS_ENSURE_FOOTPRINT_H
#define HCLRUN_STEPS_ENSURE_FOOTPRINT_H

#include "steps/ensure/ensure.h"

typedef struct Footprint Footprint;

/* It lives in `arena`, and starts empty. */
Footprint *footprint_new(Arena *arena);

/* All take a step that has been surveyed. */
void footprint_add(Footprint *footprint, const Ensure *changed);
bool footprint_reaches(const Footprint *footprint, const Ensure *later);
bool footprint_makes_folder_of(const Footprint *footprint, const Ensure *later);

#endif
