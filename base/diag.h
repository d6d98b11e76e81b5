/* Errors and warnings as data. The terminal, JSON and the language server render the same list. */
#ifndef HCLRUN_BASE_DIAG_H
#define HCLRUN_BASE_DIAG_H

#include "base/source.h"

typedef enum {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
} Severity;

typedef struct {
    Span span;
    const char *text;
} DiagLabel;

typedef struct Diags Diags;

/* Text belongs to the list. The sources that spans point to must outlive it. */
typedef struct {
    Diags *owner;
    Severity severity;
    Span span;
    const char *summary; /* a capitalised phrase with no full stop */
    const char *detail;  /* sentences, or NULL */
    const char *hint;    /* what to write instead, or NULL */
    const char *address; /* the instance concerned, or NULL */
    const char **values; /* such as "var.hosts is tuple with 2 elements" */
    size_t value_count;
    DiagLabel *related; /* other places that matter, such as a first declaration */
    size_t related_count;
    DiagLabel fix;            /* text that an editor may put in place of a span, if `text` is set */
    bool is_failed_condition; /* `span` is a condition that is false, and not a broken one */
    const char **also;        /* the other instances for which it is */
    size_t also_count;
    bool hide_source; /* the line may hold a secret, so only its place is shown */
} Diag;

/* A zeroed Diags is empty. It must not move once it holds entries. */
struct Diags {
    Diag **items;
    size_t count;
    /* Every error reported, repeats too, so comparing it tells whether a call failed. */
    size_t error_count;
    Arena *arena;
    GHashTable *seen;
};

void diags_clear(Diags *diags);

/* Adds copies of the entries of `from`. */
void diags_append(Diags *diags, const Diags *from);

/* Makes warnings of its errors. */
void diags_soften(Diags *diags);

/* Never NULL. An entry that repeats another's span and summary is left out of `items`, so a
 * mistake in a block of 1,000 instances is shown once. */
Diag *diag_error(Diags *diags, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
Diag *diag_warning(Diags *diags, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);

void diag_detail(Diag *diag, const char *format, ...) G_GNUC_PRINTF(2, 3);
void diag_hint(Diag *diag, const char *format, ...) G_GNUC_PRINTF(2, 3);
void diag_value(Diag *diag, const char *format, ...) G_GNUC_PRINTF(2, 3);
void diag_related(Diag *diag, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
void diag_fix(Diag *diag, Span span, Str replacement);

/* Names the instance in each entry from number `first` on that names none yet. */
void diags_set_address(Diags *diags, size_t first, Str address);

#endif
