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

/* What to label "forces replacement", from the part that is being shown on. */
typedef struct {
    const AttributePath *paths;
    size_t count;
} Forcing;

typedef struct {
    GString *out;
    Arena *scratch;
    bool color;
    Forcing forcing;
    size_t label_count; /* of those labels so far */
    bool is_update;     /* the instance stays, so even null in place of "" is a change */
    bool is_providers;  /* of an installed provider's type, whose objects are full of nulls */
    bool shows_all;     /* what stays the same too */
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

/* "# (2 unchanged blocks hidden)", unless `count` is 0. */
void diff_put_hidden(DiffView *view, int level, size_t count, const char *noun);

void diff_put_block_label(DiffView *view, Str label);

Sign diff_sign(const Value *before, const Value *after);

/* Whether two items of a provider's set are the same, but for null in place of "". */
bool diff_are_alike(const Value *before, const Value *after);

/* Stands for the value of a write-only attribute, which no plan or state holds. */
extern const Value diff_write_only;

/* The showing of one part of a value. If a path that forces a replacement leads into the part, and
 * nothing within has got the label, diff_leave gives it to the part's first line. */
typedef struct {
    Forcing outer;
    size_t start;
    size_t label_count;
} DiffPart;

DiffPart diff_enter(DiffView *view, const Value *step);
void diff_leave(DiffView *view, const DiffPart *part);

/* A block also answers for a path that ends at its collection; and for any, if `step` is NULL. */
DiffPart diff_enter_block(DiffView *view, const Value *step);

/* A line for each attribute of an instance or a block that changes. */
void diff_attributes(DiffView *view, int level, const Value *before, const Value *after);

/* One line, or more, of `name = ...`, with the name padded to `width`. */
void diff_member(DiffView *view, int level, Str name, size_t width, const Value *before,
                 const Value *after);

#endif
