#include "editor/format.h"

#include "editor/pieces.h"
#include "lexer/lexer.h"
#include "parser/parse.h"

/* Warnings are left to validate. */
static bool parses(const Source *source, bool prov, Diags *diags)
{
    Arena *arena = arena_new();
    Diags found = {0};
    parse_file(arena, source, prov, &found);
    bool correct = found.error_count == 0;
    if (!correct)
        diags_append(diags, &found);
    diags_clear(&found);
    arena_free(arena);
    return correct;
}

/* Terraform leaves the blanks after the last token of a file. */
static size_t final_spaces(const Tokens *tokens)
{
    const Token *last = tokens->items + tokens->count;
    while (last > tokens->items && last[-1].start == last[-1].end)
        last--;
    size_t end = last > tokens->items ? last[-1].end : 0;
    size_t spaces = 0;
    for (size_t i = end; i < tokens->text.len; i++)
        spaces += tokens->text.ptr[i] == ' ' || tokens->text.ptr[i] == '\t';
    return spaces;
}

static bool join(Arena *arena, const Piece *pieces, size_t count, size_t padding, Str *text)
{
    size_t length = padding;
    for (size_t i = 0; i < count; i++)
        length += pieces[i].spaces + pieces[i].text.len;
    if (length > MAX_FILE_SIZE)
        return false;

    char *at = memset(arena_alloc(arena, length + 1, 1), ' ', length);
    *text = (Str){at, length};
    for (size_t i = 0; i < count; i++) {
        at += pieces[i].spaces;
        memcpy(at, pieces[i].text.ptr, pieces[i].text.len);
        at += pieces[i].text.len;
    }
    return true;
}

bool format_source(Arena *arena, const Source *source, bool prov, Str *formatted, Diags *diags)
{
    if (!parses(source, prov, diags))
        return false;
    Tokens tokens = {.source = source, .text = source->text, .prov = prov};
    lexer_run(&tokens, SYNTAX_FILE, true);
    g_autoptr(GArray) list = pieces_modernize(&tokens);
    Piece *pieces = (Piece *)(void *)list->data;
    pieces_lay_out(pieces, list->len);
    bool fits = join(arena, pieces, list->len, final_spaces(&tokens), formatted);
    tokens_clear(&tokens);
    if (!fits)
        diag_error(diags, NO_SPAN, "Once aligned, %s would be larger than the limit of %d MiB",
                   source->name, MAX_FILE_SIZE >> 20);
    return fits;
}
