/* What the parts of completion share. */
#ifndef HCLRUN_EDITOR_LSP_COMPLETION_H
#define HCLRUN_EDITOR_LSP_COMPLETION_H

#include "editor/lsp/cursor.h"

/* CompletionItemKind. */
typedef enum {
    ITEM_FUNCTION = 3,
    ITEM_FIELD = 5,
    ITEM_VARIABLE = 6,
    ITEM_CLASS = 7,
    ITEM_MODULE = 9,
    ITEM_PROPERTY = 10,
    ITEM_KEYWORD = 14,
    ITEM_FILE = 17,
    ITEM_REFERENCE = 18,
    ITEM_FOLDER = 19,
    ITEM_ENUM_MEMBER = 20,
    ITEM_STRUCT = 22,
} ItemKind;

enum {
    SNIPPET_FORMAT = 2
};

typedef struct {
    Request *request;
    Arena *arena;
    Cursor cursor;
    const Tokens *tokens;
    const Token *token; /* that holds the word */
    Span word;          /* in the document, up to the cursor */
    bool lacks_value;   /* it is the key of an item that has no = yet */
    GHashTable *offered;
} Completion;

typedef struct {
    Str label;
    ItemKind kind;
    Str detail;
    Str documentation;
    const char *after;         /* follows the label, for any client */
    const char *snippet_after; /* the same, for a client that expands snippets */
} Item;

/* completion.c */

/* A label that has been offered already is left out. */
void completion_offer(Completion *completion, Item item);

/* For an item's detail: "list of string". */
Str completion_type_name(const Completion *completion, const Type *type);

/* completion_statement.c */

void complete_statement(Completion *completion);

/* The word is the first label of a block, after `type`. */
void complete_label(Completion *completion, Str type);

/* completion_expected.c: what the place calls for, by its type or its field. */

/* The word starts an item of an object, and the cursor's path ends at that key. */
void complete_key(Completion *completion);

/* The word is in a string. */
void complete_text(Completion *completion);

/* The word starts a value. Returns whether nothing else can stand there. */
bool complete_expected_value(Completion *completion);

/* The word follows `prefix`, such as "ensure.file.". Returns whether that starts a step's name. */
bool complete_step_reference(Completion *completion, Str prefix);

#endif
