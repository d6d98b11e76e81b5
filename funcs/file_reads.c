/* A noted call is the function's name and its arguments, escaped, one on each line. */
#include "funcs/file_reads.h"

#include "funcs/builtin.h"
#include "funcs/path.h"
#include "value/print.h"

static Str digest_of(Arena *arena, const Value *result)
{
    if (!result)
        return STR("");
    Arena *scratch = arena_new();
    result = value_unmark_deep(scratch, result);

    g_autoptr(GString) printed = g_string_new(NULL);
    bool is_text = result->type->kind == TYPE_STRING;
    if (!is_text)
        value_print(printed, result, 0);
    Str text = is_text ? value_text(result) : (Str){printed->str, printed->len};
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text.ptr, text.len);
    arena_free(scratch);
    return str_copy(arena, str_of(digest));
}

static void add_line(GString *noted, Str text)
{
    g_autofree char *plain = g_strndup(text.ptr, text.len);
    g_autofree char *escaped = g_strescape(plain, NULL);
    g_string_append(g_string_append_c(noted, '\n'), escaped);
}

void file_reads_note(const Call *call, const Value *result)
{
    Host *host = call->host;
    /* What a template gives depends on its variables too, so only its text is noted. */
    bool is_template = call->function->form == FORM_TEMPLATEFILE;
    g_autoptr(GString) noted = g_string_new(is_template ? "file" : call->function->name);

    for (size_t i = 0; i < (is_template ? 1 : call->count); i++) {
        if (value_has_ephemeral(call->given[i]))
            return;
        add_line(noted, arg_string(call, i));
    }
    if (g_hash_table_contains(host->files_read, noted->str))
        return;
    Str digest =
        is_template ? file_reads_repeat(host->arena, noted->str) : digest_of(host->arena, result);
    g_hash_table_insert(host->files_read, (char *)str_copy(host->arena, str_of(noted->str)).ptr,
                        (char *)digest.ptr);
}

/* NULL if the text, which a saved plan supplies, is no call that reads files. */
static Call *parse_call(Arena *arena, const char *noted)
{
    g_auto(GStrv) lines = g_strsplit(noted, "\n", MAX_PARAMS + 1);
    const Function *function = lines[0] && lines[1] ? function_find(NULL, str_of(lines[0])) : NULL;
    if (!function || function->purity != READS_FILES || function->form != FORM_PLAIN)
        return NULL;

    const Value **given = NULL;
    size_t count = 0;
    for (char **line = lines + 1; *line; line++) {
        g_autofree char *text = g_strcompress(*line);
        ARENA_APPEND(arena, given, count, value_string(arena, str_copy(arena, str_of(text))));
    }
    Host *host = ARENA_NEW(arena, Host);
    *host = (Host){.arena = arena, .phase = PHASE_APPLY};
    Call call = {.function = function,
                 .arena = arena,
                 .host = host,
                 .given = given,
                 .args = given,
                 .count = count};
    return arena_copy(arena, &call, sizeof call);
}

Str file_reads_repeat(Arena *arena, const char *noted)
{
    Arena *scratch = arena_new();
    Call *call = parse_call(scratch, noted);
    Str digest = digest_of(arena, call && !arg_is_pipe(call, 0) ? function_call(call) : NULL);
    arena_free(scratch);
    return digest;
}

Str file_reads_digest(Arena *arena, const char *path)
{
    g_autoptr(GString) noted = g_string_new("filesha256");
    add_line(noted, str_of(path));
    return file_reads_repeat(arena, noted->str);
}

const char *file_reads_path(Arena *arena, const char *noted)
{
    Call *call = parse_call(arena, noted);
    const char *path = call ? arg_path(call, 0) : NULL;
    return path ? path : "";
}
