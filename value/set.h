/* The order of a set's items. For value/ only. */
#ifndef HCLRUN_VALUE_SET_H
#define HCLRUN_VALUE_SET_H

#include "value/value.h"

/* Sorts unmarked items and drops repeats. Returns how many are left. */
size_t set_arrange(const Value **items, size_t count);

#endif
