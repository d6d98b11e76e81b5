%top{
#include "config.h"
}

%option reentrant 8bit batch never-interactive nodefault warn
%option prefix="scanner_yy" extra-type="const char *"
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree

%{
#include "lexer/scanner.h"

#define YY_DECL static int match(yyscan_t yyscanner)
#define YY_FATAL_ERROR(message) do { (void)yy_fatal_error; g_error("%s", message); } while (0)
%}

%x QUOTED LINES

NEWLINE      \r?\n
NAME         [A-Za-z_][A-Za-z0-9_-]*
UNICODE_NAME [A-Za-z_\x80-\xff][A-Za-z0-9_\x80-\xff-]*
DIGITS       [0-9]|[eE][+-]?[0-9]
CURLY_OPEN   \xe2\x80[\x98\x9c\x9e]
CURLY_CLOSE  \xe2\x80[\x99\x9c\x9d]

%%

[ \t]+                          ;
<INITIAL,QUOTED>{NEWLINE}       return TOKEN_NEWLINE;
("#"|"//")[^\n]*                return TOKEN_COMMENT;
"/*"([^*]|"*"+[^*/])*"*"+"/"    return TOKEN_COMMENT;
"/*"                            return LEXEME_ENDLESS_COMMENT;

"for"                           return TOKEN_FOR;
"in"                            return TOKEN_IN;
"if"                            return TOKEN_IF;
{NAME}                          return TOKEN_NAME;
[0-9]("."*{DIGITS})*            return TOKEN_NUMBER;

    /* Strings in the wrong quotes are taken whole, so that their content causes no more errors. */
'[^'\n]*'                       return TOKEN_INVALID;
{CURLY_OPEN}[^"\n\xe2]*({CURLY_CLOSE}|\") return TOKEN_INVALID;
{UNICODE_NAME}                  return LEXEME_UNICODE_NAME;

"="                             return TOKEN_ASSIGN;
","                             return TOKEN_COMMA;
"."                             return TOKEN_DOT;
"..."                           return TOKEN_ELLIPSIS;
"=>"                            return TOKEN_ARROW;
"::"                            return TOKEN_DOUBLE_COLON;
":"                             return TOKEN_COLON;
"?"                             return TOKEN_QUESTION;
"!"                             return TOKEN_NOT;
"||"                            return TOKEN_OR;
"&&"                            return TOKEN_AND;
"=="                            return TOKEN_EQUAL;
"!="                            return TOKEN_NOT_EQUAL;
"<"                             return TOKEN_LESS;
"<="                            return TOKEN_LESS_EQUAL;
">"                             return TOKEN_GREATER;
">="                            return TOKEN_GREATER_EQUAL;
"+"                             return TOKEN_PLUS;
"-"                             return TOKEN_MINUS;
"*"                             return TOKEN_STAR;
"/"                             return TOKEN_SLASH;
"%"                             return TOKEN_PERCENT;

"{"                             return TOKEN_OPEN_OBJECT;
"}"                             return TOKEN_CLOSE_OBJECT;
"~}"                            return TOKEN_CLOSE_SEQUENCE;
"("                             return TOKEN_OPEN_PAREN;
")"                             return TOKEN_CLOSE_PAREN;
"["                             return TOKEN_OPEN_BRACKET;
"]"                             return TOKEN_CLOSE_BRACKET;
\"                              return TOKEN_OPEN_QUOTE;
"<<"-?{UNICODE_NAME}{NEWLINE}   return TOKEN_OPEN_HEREDOC;
"<<"[-~]?[ \t]*['"]?{NAME}[^\n]*\n? return LEXEME_BAD_HEREDOC;
"<"-?{NAME}{NEWLINE}            return LEXEME_SHORT_HEREDOC;
.                               return TOKEN_INVALID;

<QUOTED,LINES>{
"${"~?                          return TOKEN_OPEN_INTERPOLATION;
"%{"~?                          return TOKEN_OPEN_DIRECTIVE;
"$<"                            return TOKEN_OPEN_ANGLE;
"$${"|"%%{"|"$$<"|"$"|"%"       return TOKEN_TEXT;
}

<QUOTED>{
\"                              return TOKEN_CLOSE_QUOTE;
([^"\\$%\r\n]|\\[^\r\n])+|\\    return TOKEN_TEXT;
\r                              return TOKEN_INVALID;
}

<LINES>[^$%\n]+\n?|\n           return TOKEN_TEXT;

%%

void *yyalloc(yy_size_t size, G_GNUC_UNUSED yyscan_t scanner)
{
    return g_malloc(size);
}

void *yyrealloc(void *memory, yy_size_t size, G_GNUC_UNUSED yyscan_t scanner)
{
    return g_realloc(memory, size);
}

void yyfree(void *memory, G_GNUC_UNUSED yyscan_t scanner)
{
    g_free(memory);
}

static void release(void *scanner)
{
    yylex_destroy(scanner);
}

Scanner *scanner_new(Arena *arena, Str text, uint32_t start)
{
    char *copy = arena_alloc(arena, text.len + 2, 1);
    if (text.len)
        memcpy(copy, text.ptr, text.len);
    /* At each NUL flex matches its token again from the start, which would take quadratic time. */
    for (char *at = copy; (at = memchr(at, '\0', (size_t)(copy + text.len - at)));)
        *at = '\1';

    yyscan_t scanner = NULL;
    yylex_init_extra(copy, &scanner);
    yy_scan_buffer(copy + start, text.len - start + 2, scanner);
    arena_defer(arena, release, scanner);
    return scanner;
}

int scanner_next(Scanner *scanner, ScanMode mode, uint32_t *start, uint32_t *end)
{
    static const int conditions[] = {
        [SCAN_CODE] = INITIAL, [SCAN_QUOTED] = QUOTED, [SCAN_LINES] = LINES};
    struct yyguts_t *yyg = (struct yyguts_t *)scanner;
    BEGIN(conditions[mode]);
    int lexeme = match(scanner);
    *start = (uint32_t)(yytext - yyextra);
    *end = *start + (uint32_t)yyleng;
    return lexeme;
}

void scanner_keep(Scanner *scanner, uint32_t length)
{
    struct yyguts_t *yyg = (struct yyguts_t *)scanner;
    yyless((int)length);
}
