/* The words for what the lexer finds wrong. */
#ifndef HCLRUN_LEXER_MISTAKES_H
#define HCLRUN_LEXER_MISTAKES_H

#include "lexer/token.h"

/* Faults of the program that saved a file. Each is named once, however often it occurs. */
typedef struct {
    bool encoding;
    bool curly_quotes;
    bool odd_spaces;
    bool carriage_returns;
} NamedCauses;

/* `token` is a TOKEN_INVALID. */
void report_character(Tokens *tokens, const Token *token, NamedCauses *named);

void report_unclosed(Tokens *tokens, const Token *opener);

/* `opener` has been implied at the end of a line. */
void report_missing_opener(Tokens *tokens, const Token *opener);

#define STRAY_CLOSER "Unmatched bracket"

/* `opener` is the innermost one still open, or NULL. */
void report_stray_closer(Tokens *tokens, const Token *closer, const Token *opener);

/* Reports with a fixed detail, at the token. */
void report_token(Tokens *tokens, const Token *token, const char *summary, const char *detail);

void warn_of_comparison(Tokens *tokens, const Token *opener, const Token *closer);

/* EOT, of <<-EOT. */
Str heredoc_marker(Str opener);

#endif
