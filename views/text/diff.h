/* A value before and after, nested and with +, - and ~ as Terraform lays it out. A side that does
 * not exist is NULL. Both must have passed mask_change or mask_instance_change. */
#ifndef HCLRUN_VIEWS_TEXT_DIFF_H
#define HCLRUN_VIEWS_TEXT_DIFF_H

#include "schema/path.h"

typedef enum {
    SIGN_SAME,
    SIGN_ADD,
    SIGN_REMOVE,
    SIGN_CHANGE,
} Sign;

typedef struct {
    GString *out;
    Arena *scratch;
    bool color;
    const AttributePath *forcing; /* what to label "forces replacement" */
    size_t forcing_count;
} DiffView;

/* `text` is our own. */
static inline void diff_put(DiffView *view, const char *text)
{
    str_append(view->out, str_of(text));
}

/* `text` may be anyone's. */
void diff_put_styled(DiffView *view, const char *style, Str text);

/* Starts a line: four columns for each level, and four for the sign. */
void diff_indent(DiffView *view, int level, Sign sign);

/* A line for each attribute of an instance that changes, at level 1. */
void diff_attributes(DiffView *view, const Value *before, const Value *after);

/* A line for each attribute that is not null, at level 0. */
void diff_recorded(DiffView *view, const Value *object);

/* One line, or more, of `name = ...`, with the name padded to `width`. */
void diff_member(DiffView *view, int level, Str name, size_t width, const Value *before,
                 const Value *after);

#endif
