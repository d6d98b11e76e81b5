/* The grammar's actions. Private to parser/. */
#ifndef HCLRUN_PARSER_BUILD_H
#define HCLRUN_PARSER_BUILD_H

#include "lexer/lexer.h"
#include "parser/tree.h"

typedef struct {
    Arena *arena;   /* the tree's */
    Arena *scratch; /* for steps and parts */
    Tokens *tokens;
    Syntax syntax;
    const Token *next;
    GHashTable *names; /* of the attributes of the body being checked */

    /* The result, which stays NULL if the parser gives up. */
    const Body *body;
    const Expr *expr;
} Parser;

typedef struct {
    const Token *first, *last;
} TokenRange;

typedef struct {
    const Expr **items;
    size_t count;
} ExprList;

typedef struct {
    ObjectItem *items;
    size_t count;
} ItemList;

typedef enum {
    STEP_ATTRIBUTE,
    STEP_INDEX,
    STEP_DOTTED_INDEX,
    STEP_SPLAT,
    STEP_DOTTED_SPLAT,
} StepKind;

typedef struct Step Step;
typedef struct {
    Step *first, *last;
} StepList;

typedef enum {
    PART_TEXT,
    PART_VALUE,
    PART_IF,
    PART_ELSE,
    PART_ENDIF,
    PART_FOR,
    PART_ENDFOR,
} PartKind;

typedef struct Part Part;
typedef struct {
    Part *first, *last;
} PartList;

typedef uint64_t TokenSet;
#define TOKEN_BIT(kind) ((TokenSet)1 << (kind))

static inline Span range_span(const Parser *parser, const Token *first, const Token *last)
{
    return tokens_span(parser->tokens, first->start, last->end);
}

/* grammar.y */
void grammar_run(Parser *parser);

/* body.c. An attribute's `value` is NULL if it could not be parsed. */
Body *build_body(Parser *parser);
Body *add_attribute(Parser *parser, Body *body, const Token *name, const Expr *value,
                    const Token *newline);
Body *add_block(Parser *parser, Body *body, const Block *block, const Token *newline);
Block *build_header(Parser *parser, const Token *type);
Block *add_label(Parser *parser, Block *block, const Token *first, const Token *last);
Block *build_block(Parser *parser, Block *block, const Token *open, Body *body, const Token *close);
const Body *build_file(Parser *parser, Body *body);

/* expression.c. A node is made by node_new, filled in, and measured by node_finish. */
Expr *node_new(Parser *parser, ExprKind kind, Span span);
const Expr *node_finish(Parser *parser, Expr *expr);
Name name_of(Parser *parser, const Token *token);
const Expr *build_number(Parser *parser, const Token *token);
const Expr *build_name(Parser *parser, const Token *token);
const Expr *build_unary(Parser *parser, Operator op, const Token *sign, const Expr *operand);
const Expr *build_binary(Parser *parser, Operator op, const Expr *left, const Expr *right);
const Expr *build_conditional(Parser *parser, const Expr *condition, const Expr *then,
                              const Expr *otherwise);
const Expr *build_parens(Parser *parser, const Token *open, const Expr *inner, const Token *close);
const Expr *build_call(Parser *parser, TokenRange name, ExprList arguments, bool expand,
                       const Token *close);
const Expr *build_tuple(Parser *parser, const Token *open, ExprList items, const Token *close);
const Expr *build_object(Parser *parser, const Token *open, ItemList items, const Token *close);
Loop *build_loop(Parser *parser, const Token *key, const Token *value, const Expr *collection);
const Expr *build_for(Parser *parser, const Token *open, Loop *loop, const Expr *key,
                      const Expr *value, bool grouped, const Expr *condition, const Token *close);
ExprList add_expr(Parser *parser, ExprList list, const Expr *expr);
ItemList add_item(Parser *parser, ItemList list, const Expr *key, const Expr *value);

/* traversal.c */
Step *build_step(Parser *parser, StepKind kind, const Token *first, const Expr *key,
                 const Token *last);
StepList add_step(StepList list, Step *step);
const Expr *build_traversal(Parser *parser, const Expr *root, StepList steps);

/* template.c. `open` and `close` are NULL for a bare template. */
Part *build_part(Parser *parser, PartKind kind, const Token *first, const Expr *expr,
                 const Token *last);
Part *build_for_part(Parser *parser, const Token *first, Loop *loop, const Token *last);
Part *build_end_part(Parser *parser, const Token *first, const Token *word, const Token *last);
PartList add_part(PartList list, Part *part);
const Expr *build_template(Parser *parser, const Token *open, PartList parts, const Token *close);

/* escapes.c. What a TOKEN_TEXT stands for, after `open` or, with NULL, in a bare template. */
Str decode_text(Parser *parser, const Token *open, const Token *text);

/* mistakes.c */
void report(Parser *parser, const Token *token, Span span, const char *summary, const char *detail);
void report_unexpected(Parser *parser, const Token *found, TokenSet expected);
void report_too_tall(Parser *parser, Span span);

/* Moves on to the newline that ends the statement of the token just read. */
void parser_recover(Parser *parser);

/* follow_on_errors.c. Also sorts them by place. */
void drop_follow_on_errors(Tokens *tokens, Syntax syntax);

#endif
