/* The words of a host's line. GLib's splitter differs from Ansible's about # and backslashes. */
#include "funcs/inventory/inventory.h"
#include "funcs/scan.h"

#define BLANKS " \t\r\n"

static bool take_quoted(Str *rest, char quote, GString *word)
{
    while (rest->len) {
        char c = scan_bytes(rest, 1).ptr[0];
        if (c == quote)
            return true;
        if (quote == '"' && c == '\\' && (scan_peek(*rest) == '"' || scan_peek(*rest) == '\\'))
            c = scan_bytes(rest, 1).ptr[0];
        g_string_append_c(word, c);
    }
    return false;
}

/* A # starts a comment even in the middle of a word. */
static bool take_word(Str *rest, GString *word)
{
    while (rest->len && scan_peek(*rest) != '#' && !scan_span(rest, BLANKS).len) {
        char c = scan_bytes(rest, 1).ptr[0];
        if (c == '"' || c == '\'') {
            if (!take_quoted(rest, c, word))
                return false;
        } else if (c != '\\') {
            g_string_append_c(word, c);
        } else if (rest->len) {
            str_append(word, scan_bytes(rest, 1));
        } else {
            return false;
        }
    }
    return true;
}

bool split_words(Arena *arena, Str text, Str **words, size_t *count)
{
    *words = NULL;
    *count = 0;
    g_autoptr(GString) word = g_string_new(NULL);
    scan_span(&text, BLANKS);
    while (text.len && scan_peek(text) != '#') {
        if (!take_word(&text, g_string_truncate(word, 0)))
            return false;
        ARENA_APPEND(arena, *words, *count, str_copy(arena, (Str){word->str, word->len}));
    }
    return true;
}
