/* What stands at a place in a document, and what it is worth. */
#ifndef HCLRUN_EDITOR_LSP_CURSOR_H
#define HCLRUN_EDITOR_LSP_CURSOR_H

#include "config/layout.h"
#include "editor/lsp/protocol.h"
#include "lexer/lexer.h"

typedef struct {
    Arena *arena;
    Project *project;
    const Module *module;
    const Decl *decl; /* whose text this is, or NULL */
    bool in_variable_file;
    bool in_test; /* a test file, but for a run of another module, whose names are not known */
    const Document *template; /* the document, if it is one; `path` then starts at its whole text */
    uint32_t offset;

    const Body *body; /* the innermost, and what may be written in it */
    Layout layout;
    const Block **blocks; /* around `body`, outermost first */
    size_t block_count;
    const Block *header;        /* of `body`, if the cursor is on its type or labels; or NULL */
    const Attribute *attribute; /* of `body`, or NULL */
    const Expr **path;          /* from the attribute's value inwards, into broken text too */
    size_t depth;
} Cursor;

/* `source` is the request's, or an edited copy. A JSON file is taken as empty. */
Cursor cursor_at(const Request *request, const Source *source, uint32_t offset);

/* The same in a tree that document_parse gave. */
Cursor cursor_in(const Request *request, const Body *body, uint32_t offset);

/* At a call that renders the template. */
Cursor cursor_at_caller(const Cursor *in_template, const TemplateCall *call);

/* A template, like JSON, has an empty body. */
const Body *document_parse(const Request *request, const Source *source);

/* With trivia left out. They live until the end of the request. */
const Tokens *tokens_of(const Request *request, const Source *source);

/* The same for the request's document, or an edited copy, which may be a template. */
const Tokens *document_tokens(const Request *request, const Source *source, bool trivia);

/* A cursor just after a word is still on it. */
static inline bool span_touches(Span span, uint32_t offset)
{
    return span.source && span.start <= offset && offset <= span.end;
}

/* The names that for expressions and dynamic blocks bind at the cursor, all as unknown; and in a
 * template, the variables that its callers pass. */
const Binding *cursor_bindings(const Cursor *cursor);
bool bindings_have(const Binding *bindings, Str name);

typedef struct {
    const Value *value; /* the first; NULL if there is none */
    size_t count;       /* more than 1 inside a loop or a splat */
} Evaluation;

/* What `expr`, which is part of `path[0]`, evaluates to. */
Evaluation cursor_evaluate(const Cursor *cursor, const Expr *expr);

/* Shows `observer` the evaluation of the whole of `path[0]`. */
void cursor_observe(const Cursor *cursor, Observer *observer);

/* The absolute path that `expr`, which is part of `path[0]`, names; NULL if it is not known. */
const char *cursor_path(const Cursor *cursor, const Expr *expr);

/* The type of such an expression, as far as declared types decide it. Never NULL. */
const Type *cursor_type(const Cursor *cursor, const Expr *expr);

/* The output that is named at the cursor, in whatever holds an instance of its module; or NULL. */
const Decl *cursor_inferred_output(const Cursor *cursor, Span *name);

/* Adds what a plan would find in the argument at the cursor, knowing more types than validate. */
void cursor_foresee(const Cursor *cursor, Diags *diags);

/* Whether the arguments of `body` are values for the variables of `module`. */
bool cursor_in_inputs(const Cursor *cursor);

/* Whether `attribute` takes a keyword, which has no value, or a constant, which may be the default
 * of a sensitive variable. */
bool cursor_in_constant(const Cursor *cursor);

/* The declaration that is named at the cursor, and where; NULL if there is none. */
const Decl *cursor_named_decl(const Cursor *cursor, Span *name);

bool module_has_file(const Module *module, const Source *file);

/* Whether `expr` is a call of templatefile with both of its arguments. */
bool is_template_call(const Expr *expr);

/* As its own module refers to it: var.hosts, task.web. */
Str decl_reference(Arena *arena, const Decl *decl);

/* A built-in function, or an installed provider's; or NULL. */
const struct Function *cursor_function(const Cursor *cursor, Str name);

#endif
