/* Every place where a declaration, or a variable of a for expression, is named. */
#ifndef HCLRUN_EDITOR_LSP_PLACES_H
#define HCLRUN_EDITOR_LSP_PLACES_H

#include "editor/lsp/cursor.h"

/* What the cursor names: `decl`, or else `variable` of `loop` or of `template`. */
typedef struct {
    Cursor cursor;
    Span here;
    const Decl *decl;
    const Loop *loop;
    const char *template; /* an absolute path */
    Name variable;
} Symbol;

bool symbol_find(const Request *request, Symbol *symbol);

/* Of the name alone, where it is declared. Not for a template's variable, which each call does. */
Span symbol_span(const Symbol *symbol);

typedef enum {
    PLACE_USE,
    PLACE_DECLARATION,
    PLACE_HISTORY, /* one end of a moved block, which tells of the name at that time */
} PlaceKind;

/* A place outlives the project that it was found in, so its range is JSON already. */
typedef struct {
    const char *uri;
    uint32_t offset;
    Str range;
    PlaceKind kind;
} Place;

typedef struct {
    GArray *list; /* of Place: by file and offset, and each once. The caller frees it. */
    /* Why there may be more, or why one of them may mean something else too; or NULL. */
    const char *doubt;
} Places;

/* `new_name` is what a rename would call it, or empty. */
Places places_find(Request *request, const Symbol *symbol, Str new_name);

/* An object with the place's range and one more member. */
void place_write(JsonWriter *json, const Place *place, const char *name, const char *text);

/* Whether the body of `loop` refers to `name`, other than as a variable of a loop within. */
bool loop_uses(const Loop *loop, Str name);

/* Whether a for within `expr` has a variable of this name. */
bool expr_binds(const Expr *expr, Str name);

/* The tree of one of a configuration's files, in either syntax. */
const Body *places_parse(const Request *request, const Source *file, Diags *errors);

/* The rest is for places*.c only. */

typedef struct {
    Request *request;
    const Symbol *symbol;
    Str new_name;
    const char *folder; /* of the declaration's module */
    Project *project;
    Places found;
} Search;

void search_add(Search *search, Span span, PlaceKind kind);

/* `why` is a sentence, without its full stop. */
void search_doubt(Search *search, Span span, const char *why);

/* Adds the free occurrences of `name`, or only counts them if `search` is NULL. */
size_t search_name(Search *search, const Expr *expr, Str name);

/* Adds the occurrences of `reference`, such as var.hosts, at any depth. */
void search_body(Search *search, const Body *body, Str reference);

/* Adds the argument that has the declaration's name. */
void search_arguments(Search *search, const Body *body, PlaceKind kind);

/* places_in_tests.c: the runs of the declaration's own module, and those of `search->project`, in
 * which it is `decl` of a called module. */
void search_own_tests(Search *search);
void search_callers_tests(Search *search, const Decl *decl);

/* places_inferred.c: what only types, or the calls of a template, can find. */
void search_inferred_reads(Search *search);
void search_template_variable(Search *search);

#endif
