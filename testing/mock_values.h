/* The objects that a mock makes: the arguments as they are, and results that are given or made up.
 */
#ifndef HCLRUN_TESTING_MOCK_VALUES_H
#define HCLRUN_TESTING_MOCK_VALUES_H

#include "schema/schema.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Span span;        /* where the values are given */
    Str seed;         /* the same one makes up the same strings */
    bool keeps_nulls; /* only unknown results are filled in, as in an update */
} MockFiller;

/* `object` with a value for each computed attribute that lacks one: that of `given`, which may be
 * NULL, or else eight letters and digits, 0, false or an empty collection. */
const Value *mock_fill(const MockFiller *filler, const Schema *schema, const Value *object,
                       const Value *given);

/* Likewise a value of any type, which messages call `path`. */
const Value *mock_make(const MockFiller *filler, const Type *type, const Value *given, Str path);

/* `fallback` with those of its attributes that `given` has too; `given` may be NULL. */
const Value *mock_overlay(Arena *arena, const Value *fallback, const Value *given);

/* An attribute of what a test gives; NULL if that is NULL, no object, or lacks it. */
const Value *mock_given(Arena *arena, const Value *given, Str name);

#endif
