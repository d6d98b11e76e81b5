/* Every place where a declaration, or a variable of a for expression, is named. */
#ifndef HCLRUN_EDITOR_LSP_PLACES_H
#define HCLRUN_EDITOR_LSP_PLACES_H

#include "analysis/inference.h"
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

/* symbol.c */

bool symbol_find(const Request *request, Symbol *symbol);

/* Of the name alone, where it is declared. Not for a template's variable, which each call does. */
Span symbol_span(const Symbol *symbol);

/* places.c */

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

/* The tree of one of a configuration's files, in either syntax. */
const Body *places_parse(const Request *request, const Source *file, Diags *errors);

/* The rest is the search itself. */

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

/* Adds the argument that has the declaration's name. */
void search_arguments(Search *search, const Body *body, PlaceKind kind);

/* Adds the key `name`. False unless `object` is written out, and has it. */
bool search_keys(Search *search, const Expr *object, Str name, PlaceKind kind);

/* The absolute path of a module of `search->project`. */
const char *module_folder(const Search *search, const Module *module);

/* Whether `module`, which may be NULL, is read from the declaration's folder. */
bool search_covers(const Search *search, const Module *module);

/* occurrences.c. Each search adds the free occurrences and returns their number. With a NULL
 * `search`, it only counts. */

size_t search_name(Search *search, const Expr *expr, Str name);
size_t search_loop(Search *search, const Loop *loop, Str name);

/* `reference` is such as var.hosts. An instance's key may follow each of its names, and must where
 * it has this mark. */
#define REQUIRED_KEY "[]"
size_t search_body(Search *search, const Body *body, Str reference, PlaceKind kind);

/* Whether a for within `expr` has a variable of this name. */
bool expr_binds(const Expr *expr, Str name);

/* places_in_tests.c */

/* In the runs of the module in `folder`, which name the declaration as `reference`. */
void search_tests(Search *search, const char *folder, Str reference);

/* For an output: takes `inference` through the runs of its module, so that its observer sees what
 * they read, and adds the outputs of override_module blocks. */
void search_test_reads(Search *search, const Inference *inference);

/* For a template's variable, which is not followed into the tests of `search->project`. */
void search_test_renderings(Search *search);

/* places_inferred.c: what only types, or the calls of a template, can find. */

void search_inferred_reads(Search *search);
void search_template_variable(Search *search);

#endif
