/* HCL's native syntax, and $<expr>. The lexer has balanced the brackets and has decided which
 * newlines count. After an error the rest of the statement is skipped (see parser_recover), so the
 * `error` rules only have to say how much of it stays in the tree. */
%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {grammar_}
%define api.token.raw
%define api.value.type union
%define parse.error custom
%param {Parser *parser}

%code top {
#include "parser/build.h"

/* Deep enough for any tree within MAX_TREE_HEIGHT. */
#define YYMAXDEPTH (16 * MAX_TREE_HEIGHT)
#define YYMALLOC g_malloc
#define YYFREE g_free

#define NO_EXPRS ((ExprList){0})
#define NO_ITEMS ((ItemList){0})
}

%code {
static int grammar_lex(GRAMMAR_STYPE *value, Parser *parser);
static void grammar_error(Parser *parser, const char *message);
}

%token START_FILE START_EXPRESSION START_TEMPLATE
%token <const Token *>
    INVALID NEWLINE ITEM_NEWLINE NAME FOR "for" IN "in" IF "if" NUMBER TEXT
    ASSIGN "=" COMMA "," DOT "." ELLIPSIS "..." ARROW "=>" DOUBLE_COLON "::" COLON ":"
    QUESTION "?" NOT "!" OR "||" AND "&&" EQUAL "==" NOT_EQUAL "!="
    LESS "<" LESS_EQUAL "<=" GREATER ">" GREATER_EQUAL ">="
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%"
    OPEN_BLOCK CLOSE_BLOCK OPEN_OBJECT "{" CLOSE_OBJECT "}" OPEN_PAREN "(" CLOSE_PAREN ")"
    OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_QUOTE CLOSE_QUOTE OPEN_HEREDOC CLOSE_HEREDOC
    OPEN_INTERPOLATION "${" OPEN_DIRECTIVE "%{" OPEN_ANGLE "$<" CLOSE_SEQUENCE

%nterm <Body *> body
%nterm <Block *> header block
%nterm <const Token *> name arguments_end tuple_end object_end
%nterm <const Expr *> expr term condition
%nterm <TokenRange> function
%nterm <ExprList> exprs
%nterm <ItemList> items
%nterm <Loop *> loop
%nterm <StepList> steps
%nterm <Step *> step
%nterm <PartList> parts
%nterm <Part *> part
%nterm <bool> ellipsis

%right "?" ":"
%left "||"
%left "&&"
%left "==" "!="
%left "<" "<=" ">" ">="
%left "+" "-"
%left "*" "/" "%"
%precedence "!"

%%

start
    : START_FILE body               { parser->body = build_file(parser, $2); }
    | START_EXPRESSION expr         { parser->expr = $2; }
    | START_TEMPLATE parts          { parser->expr = build_template(parser, NULL, $2, NULL); }
    ;

body
    : %empty                        { $$ = build_body(parser); }
    | body NEWLINE
    | body name "=" expr NEWLINE    { $$ = add_attribute(parser, $1, $2, $4, $5); }
    | body block NEWLINE            { $$ = add_block(parser, $1, $2, $3); }
    | body name "=" error NEWLINE   { $$ = add_attribute(parser, $1, $2, NULL, $5); yyerrok; }
    | body block error NEWLINE      { $$ = add_block(parser, $1, $2, $4); yyerrok; }
    | body error NEWLINE            { $$ = $1; $$->damaged = true; yyerrok; }
    ;

block
    : header OPEN_BLOCK body CLOSE_BLOCK    { $$ = build_block(parser, $1, $2, $3, $4); }
    ;

header
    : name                                  { $$ = build_header(parser, $1); }
    | header name                           { $$ = add_label(parser, $1, $2, $2); }
    | header OPEN_QUOTE CLOSE_QUOTE         { $$ = add_label(parser, $1, $2, $3); }
    | header OPEN_QUOTE TEXT CLOSE_QUOTE    { $$ = add_label(parser, $1, $2, $4); }
    ;

name: NAME | "for" | "in" | "if" ;

expr
    : term
    | term steps                    { $$ = build_traversal(parser, $1, $2); }
    | "!" expr                      { $$ = build_unary(parser, OP_NOT, $1, $2); }
    | "-" expr %prec "!"            { $$ = build_unary(parser, OP_NEGATE, $1, $2); }
    | expr "||" expr                { $$ = build_binary(parser, OP_OR, $1, $3); }
    | expr "&&" expr                { $$ = build_binary(parser, OP_AND, $1, $3); }
    | expr "==" expr                { $$ = build_binary(parser, OP_EQUAL, $1, $3); }
    | expr "!=" expr                { $$ = build_binary(parser, OP_NOT_EQUAL, $1, $3); }
    | expr "<" expr                 { $$ = build_binary(parser, OP_LESS, $1, $3); }
    | expr "<=" expr                { $$ = build_binary(parser, OP_LESS_EQUAL, $1, $3); }
    | expr ">" expr                 { $$ = build_binary(parser, OP_GREATER, $1, $3); }
    | expr ">=" expr                { $$ = build_binary(parser, OP_GREATER_EQUAL, $1, $3); }
    | expr "+" expr                 { $$ = build_binary(parser, OP_ADD, $1, $3); }
    | expr "-" expr                 { $$ = build_binary(parser, OP_SUBTRACT, $1, $3); }
    | expr "*" expr                 { $$ = build_binary(parser, OP_MULTIPLY, $1, $3); }
    | expr "/" expr                 { $$ = build_binary(parser, OP_DIVIDE, $1, $3); }
    | expr "%" expr                 { $$ = build_binary(parser, OP_MODULO, $1, $3); }
    | expr "?" expr ":" expr        { $$ = build_conditional(parser, $1, $3, $5); }
    ;

term
    : NUMBER                                { $$ = build_number(parser, $1); }
    | name                                  { $$ = build_name(parser, $1); }
    | OPEN_QUOTE parts CLOSE_QUOTE          { $$ = build_template(parser, $1, $2, $3); }
    | OPEN_HEREDOC parts CLOSE_HEREDOC      { $$ = build_template(parser, $1, $2, $3); }
    | "(" expr ")"                          { $$ = build_parens(parser, $1, $2, $3); }
    | function "(" ")"                      { $$ = build_call(parser, $1, NO_EXPRS, false, $3); }
    | function "(" exprs arguments_end      { $$ = build_call(parser, $1, $3, false, $4); }
    | function "(" exprs "..." ")"          { $$ = build_call(parser, $1, $3, true, $5); }
    | "[" "]"                               { $$ = build_tuple(parser, $1, NO_EXPRS, $2); }
    | "[" exprs tuple_end                   { $$ = build_tuple(parser, $1, $2, $3); }
    | "{" "}"                               { $$ = build_object(parser, $1, NO_ITEMS, $2); }
    | "{" items object_end                  { $$ = build_object(parser, $1, $2, $3); }
    | "[" loop ":" expr condition "]"
        { $$ = build_for(parser, $1, $2, NULL, $4, false, $5, $6); }
    | "{" loop ":" expr "=>" expr ellipsis condition "}"
        { $$ = build_for(parser, $1, $2, $4, $6, $7, $8, $9); }
    ;

function
    : name                          { $$ = (TokenRange){$1, $1}; }
    | function "::" name            { $$ = (TokenRange){$1.first, $3}; }
    ;

exprs
    : expr                          { $$ = add_expr(parser, NO_EXPRS, $1); }
    | exprs "," expr                { $$ = add_expr(parser, $1, $3); }
    ;

items
    : expr binder expr                  { $$ = add_item(parser, NO_ITEMS, $1, $3); }
    | items separator expr binder expr  { $$ = add_item(parser, $1, $3, $5); }
    ;

/* A last separator belongs to the closer, so that after an item an error still expects a comma. */
arguments_end: ")" | "," ")"        { $$ = $2; } ;
tuple_end: "]" | "," "]"            { $$ = $2; } ;
object_end: "}" | separator "}"     { $$ = $2; } ;

separator: "," | ITEM_NEWLINE ;
binder: "=" | ":" ;

loop
    : "for" name "in" expr          { $$ = build_loop(parser, NULL, $2, $4); }
    | "for" name "," name "in" expr { $$ = build_loop(parser, $2, $4, $6); }
    ;

ellipsis
    : %empty                        { $$ = false; }
    | "..."                         { $$ = true; }
    ;

condition
    : %empty                        { $$ = NULL; }
    | "if" expr                     { $$ = $2; }
    ;

/* Flat, since how far a splat reaches depends on the steps after it. */
steps
    : step                          { $$ = add_step((StepList){0}, $1); }
    | steps step                    { $$ = add_step($1, $2); }
    ;

step
    : "." name                      { $$ = build_step(parser, STEP_ATTRIBUTE, $1, NULL, $2); }
    | "." NUMBER                    { $$ = build_step(parser, STEP_DOTTED_INDEX, $1, NULL, $2); }
    | "." "*"                       { $$ = build_step(parser, STEP_DOTTED_SPLAT, $1, NULL, $2); }
    | "[" expr "]"                  { $$ = build_step(parser, STEP_INDEX, $1, $2, $3); }
    | "[" "*" "]"                   { $$ = build_step(parser, STEP_SPLAT, $1, NULL, $3); }
    ;

/* Flat too, since `~` and <<- act on neighbours across directives. */
parts
    : %empty                        { $$ = (PartList){0}; }
    | parts part                    { $$ = add_part($1, $2); }
    ;

part
    : TEXT                          { $$ = build_part(parser, PART_TEXT, $1, NULL, $1); }
    | "${" expr CLOSE_SEQUENCE      { $$ = build_part(parser, PART_VALUE, $1, $2, $3); }
    | "$<" expr CLOSE_SEQUENCE      { $$ = build_part(parser, PART_VALUE, $1, $2, $3); }
    | "%{" "if" expr CLOSE_SEQUENCE { $$ = build_part(parser, PART_IF, $1, $3, $4); }
    | "%{" loop CLOSE_SEQUENCE      { $$ = build_for_part(parser, $1, $2, $3); }
    | "%{" NAME CLOSE_SEQUENCE      { $$ = build_end_part(parser, $1, $2, $3); }
    ;

%%

#define SYMBOL(name) [TOKEN_##name] = name

/* TOKEN_END is 0 on both sides, and trivia never get here. */
static const grammar_token_kind_t symbols[TOKEN_KIND_COUNT] = {
    SYMBOL(INVALID), SYMBOL(NEWLINE), SYMBOL(ITEM_NEWLINE), SYMBOL(NAME), SYMBOL(FOR), SYMBOL(IN),
    SYMBOL(IF), SYMBOL(NUMBER), SYMBOL(TEXT), SYMBOL(ASSIGN), SYMBOL(COMMA), SYMBOL(DOT),
    SYMBOL(ELLIPSIS), SYMBOL(ARROW), SYMBOL(DOUBLE_COLON), SYMBOL(COLON), SYMBOL(QUESTION),
    SYMBOL(NOT), SYMBOL(OR), SYMBOL(AND), SYMBOL(EQUAL), SYMBOL(NOT_EQUAL), SYMBOL(LESS),
    SYMBOL(LESS_EQUAL), SYMBOL(GREATER), SYMBOL(GREATER_EQUAL), SYMBOL(PLUS), SYMBOL(MINUS),
    SYMBOL(STAR), SYMBOL(SLASH), SYMBOL(PERCENT), SYMBOL(OPEN_BLOCK), SYMBOL(OPEN_OBJECT),
    SYMBOL(OPEN_PAREN), SYMBOL(OPEN_BRACKET), SYMBOL(OPEN_QUOTE), SYMBOL(OPEN_HEREDOC),
    SYMBOL(OPEN_INTERPOLATION), SYMBOL(OPEN_DIRECTIVE), SYMBOL(OPEN_ANGLE), SYMBOL(CLOSE_BLOCK),
    SYMBOL(CLOSE_OBJECT), SYMBOL(CLOSE_PAREN), SYMBOL(CLOSE_BRACKET), SYMBOL(CLOSE_QUOTE),
    SYMBOL(CLOSE_HEREDOC), SYMBOL(CLOSE_SEQUENCE),
};

static int grammar_lex(GRAMMAR_STYPE *value, Parser *parser)
{
    static const int starts[] = {
        [SYNTAX_FILE] = START_FILE,
        [SYNTAX_EXPRESSION] = START_EXPRESSION,
        [SYNTAX_TEMPLATE] = START_TEMPLATE,
    };
    if (!parser->next) {
        parser->next = parser->tokens->items;
        return starts[parser->syntax];
    }
    value->NAME = parser->next++;
    return symbols[value->NAME->kind];
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser)
{
    yysymbol_kind_t wanted[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, wanted, YYNTOKENS);
    TokenSet expected = 0;
    for (int i = 0; i < count; i++) {
        for (int kind = 0; kind < TOKEN_KIND_COUNT; kind++) {
            if ((int)symbols[kind] == (int)wanted[i] && (symbols[kind] || kind == TOKEN_END))
                expected |= TOKEN_BIT(kind);
        }
    }
    report_unexpected(parser, parser->next - 1, expected);
    parser_recover(parser);
    return 0;
}

/* With custom reports, Bison calls this only when its stack is full. */
static void grammar_error(Parser *parser, G_GNUC_UNUSED const char *message)
{
    report_too_tall(parser, token_span(parser->tokens, parser->next - 1));
}

void grammar_run(Parser *parser)
{
    grammar_parse(parser);
}
