/* Every place where a declaration, or a variable of a for expression, is named. */
#ifndef HCLRUN_EDITOR_LSP_PLACES_H
#define HCLRUN_EDITOR_LSP_PLACES_H

#include "editor/lsp/cursor.h"

/* What the cursor names: `decl`, or else `variable` of `loop`. */
typedef struct {
    Cursor cursor;
    Span here;
    const Decl *decl;
    const Loop *loop;
    Name variable;
} Symbol;

bool symbol_find(const Request *request, Symbol *symbol);

/* Of the name alone, where it is declared. */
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

/* A new array of Place: by file and offset, and each once. */
GArray *places_find(Request *request, const Symbol *symbol);

/* An object with the place's range and one more member. */
void place_write(JsonWriter *json, const Place *place, const char *name, const char *text);

/* Whether the body of `loop` refers to `name`, other than as a variable of a loop within. */
bool loop_uses(const Loop *loop, Str name);

/* The tree of one of a configuration's files, in either syntax. */
const Body *places_parse(const Request *request, const Source *file, Diags *errors);

#endif
