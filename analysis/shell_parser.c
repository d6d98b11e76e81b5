#include "analysis/shell_parser.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A pipe holds this much, so the script is written before the shell has to be heard. */
    MAX_CHECKED_SCRIPT = 60 << 10,
    /* Each costs a process, while someone may be typing. */
    MAX_BLAME_QUESTIONS = 40,
};

/* Each table takes a dialect's digit and a script to its verdict. */
struct ShellCache {
    GHashTable *current, *earlier;
    GPtrArray *waiting; /* of such keys */
};

ShellCache *shell_cache_new(void)
{
    ShellCache *cache = g_new(ShellCache, 1);
    cache->current = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    cache->earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    cache->waiting = g_ptr_array_new_with_free_func(g_free);
    return cache;
}

void shell_cache_free(ShellCache *cache)
{
    g_hash_table_unref(cache->current);
    g_hash_table_unref(cache->earlier);
    g_ptr_array_unref(cache->waiting);
    g_free(cache);
}

void shell_cache_sweep(ShellCache *cache)
{
    GHashTable *oldest = cache->earlier;
    g_hash_table_remove_all(oldest);
    cache->earlier = cache->current;
    cache->current = oldest;
}

static bool is_reserved(Str word)
{
    static const char *const words[] = {"case",   "coproc", "do",   "done",     "elif", "else",
                                        "esac",   "fi",     "for",  "function", "if",   "in",
                                        "select", "then",   "time", "until",    "while"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (str_is(word, words[i]))
            return true;
    }
    return false;
}

/* The length of the word that `text` starts with, if it holds no more than quotes and $NAME. */
static size_t plain_word_length(const char *text)
{
    const char *at = text;
    for (;;) {
        at += strcspn(at, " \t\n;&|<>()[]{}!#`\\'\"");
        if (*at != '\'' && *at != '"')
            return (size_t)(at - text);
        const char *end = at + 1 + strcspn(at + 1, *at == '"' ? "\"`\\({[" : "'\\");
        if (*end != *at)
            return 0;
        at = end + 1;
    }
}

/* Most scripts are simple commands, perhaps joined or redirected, and need no process. */
static bool is_surely_right(const char *script)
{
    bool starts_command = true, needs_word = false;
    for (const char *at = script; *(at += strspn(at, " \t"));) {
        size_t length = plain_word_length(at);
        if (length) {
            if (starts_command && is_reserved((Str){at, length}))
                return false;
            starts_command = needs_word = false;
            at += length;
        } else if (needs_word || !strchr("\n;&|<>", *at) || (starts_command && *at != '\n')) {
            return false;
        } else {
            bool is_doubled = at[1] == at[0] && strchr("&|>", *at);
            starts_command = *at != '<' && *at != '>';
            needs_word = is_doubled || strchr("|<>", *at);
            at += 1 + (is_doubled || g_str_has_prefix(at, ">&"));
        }
    }
    return !needs_word;
}

/* "sh: 3: Syntax error: ..." from dash, and "bash: line 3: syntax error ..." from bash. */
static ShellVerdict read_complaint(const char *output)
{
    ShellVerdict verdict = {.kind = SHELL_UNEXPECTED, .line = 1};
    Str line = STR("");
    for (Str rest = str_of(output); str_next(&rest, '\n', &line);) {
        if (str_find(line, STR(": warning: ")) == STR_NOT_FOUND)
            break;
    }
    g_autofree char *text = g_utf8_make_valid(line.ptr, (gssize)line.len);
    char *message = text + strcspn(text, "0123456789");
    if (*message)
        verdict.line = (uint32_t)strtoul(message, &message, 10);
    message = *message ? message + strspn(message, ": ") : text;
    if (g_ascii_strncasecmp(message, "syntax error: ", strlen("syntax error: ")) == 0)
        message += strlen("syntax error: ");
    g_strlcpy(verdict.message, message, sizeof verdict.message);

    if (strstr(message, "nterminated quoted") || strstr(message, "EOF in backquote") ||
        (strstr(message, "looking for matching") && !strstr(message, ")'")))
        verdict.kind = SHELL_UNCLOSED_QUOTE;
    else if (strstr(message, "end of file") || strstr(message, "EOF") || strstr(message, "Missing"))
        verdict.kind = SHELL_UNFINISHED;
    return verdict;
}

static void read_all(int fd, GString *out)
{
    char bytes[4096];
    for (ssize_t count; (count = read(fd, bytes, sizeof bytes)) != 0;) {
        if (count > 0)
            g_string_append_len(out, bytes, count);
        else if (errno != EINTR)
            break;
    }
}

/* False if the shell gives no answer. The script goes on standard input, since older releases of
 * dash run what -c gives them in spite of -n. With no environment, it reads no start-up file and
 * speaks English. */
static bool ask(const char *const *argv, Str script, ShellVerdict *verdict)
{
    GPid child;
    int input, errors, status = 0;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                        G_SPAWN_CLOEXEC_PIPES;
    if (!g_spawn_async_with_pipes(NULL, (char **)argv, (char *[]){NULL}, flags, NULL, NULL, &child,
                                  &input, NULL, &errors, NULL))
        return false;
    /* A shell that has found a mistake may be gone before the rest is written. */
    bool is_written = write(input, script.ptr, script.len) == (ssize_t)script.len || errno == EPIPE;
    close(input);
    g_autoptr(GString) output = g_string_new(NULL);
    read_all(errors, output);
    close(errors);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;

    if (!is_written || !WIFEXITED(status))
        return false;
    *verdict = WEXITSTATUS(status) ? read_complaint(output->str) : (ShellVerdict){SHELL_ACCEPTS};
    return true;
}

static ShellVerdict ask_shells(Dialect dialect, Str script)
{
    static const char *const sh[] = {"/bin/sh", "-n", NULL};
    static const char *const bash[] = {"bash", "--norc", "-O", "extglob", "-n", NULL};
    ShellVerdict strict = {SHELL_ACCEPTS}, lenient = {SHELL_ACCEPTS};
    if (dialect == DIALECT_SH && ask(sh, script, &strict) && strict.kind == SHELL_ACCEPTS)
        return strict;
    if (!ask(bash, script, &lenient))
        return strict;
    /* Where they agree, dash says what it expected. */
    return strict.kind == lenient.kind && lenient.kind != SHELL_UNEXPECTED ? strict : lenient;
}

static const ShellVerdict accepted = {.kind = SHELL_ACCEPTS};

static char *key_of(Dialect dialect, Str script)
{
    return g_strdup_printf("%d%.*s", dialect, STR_ARG(script));
}

static void remember(ShellCache *cache, const char *key, const ShellVerdict *verdict)
{
    g_hash_table_insert(cache->current, g_strdup(key), g_memdup2(verdict, sizeof *verdict));
}

/* NULL if a shell has to be asked. */
static const ShellVerdict *known_verdict(ShellCache *cache, const char *key, Str script)
{
    if (script.len > MAX_CHECKED_SCRIPT || str_has_nul(script) || is_surely_right(key + 1))
        return &accepted;
    const ShellVerdict *verdict = g_hash_table_lookup(cache->current, key);
    if (!verdict && (verdict = g_hash_table_lookup(cache->earlier, key)))
        remember(cache, key, verdict);
    return verdict;
}

ShellVerdict shell_parse(ShellCache *cache, Dialect dialect, Str script)
{
    g_autofree char *key = key_of(dialect, script);
    const ShellVerdict *known = known_verdict(cache, key, script);
    if (known)
        return *known;
    ShellVerdict verdict = ask_shells(dialect, script);
    remember(cache, key, &verdict);
    return verdict;
}

bool shell_accepts_or_waits(ShellCache *cache, Dialect dialect, Str script)
{
    g_autofree char *key = key_of(dialect, script);
    const ShellVerdict *known = known_verdict(cache, key, script);
    /* A here-document that has no end would take in the scripts after it. */
    if (!known && !strstr(key, "<<"))
        g_ptr_array_add(cache->waiting, g_steal_pointer(&key));
    return known && known->kind == SHELL_ACCEPTS;
}

/* Two mistakes must not make up for each other. So each script stands in a subshell, which no `if`
 * can reach out of, and before comments that are errors if any kind of quote is still open. */
static void parse_together(ShellCache *cache, char **keys, size_t count)
{
    if (count < 2)
        return;
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < count && all->len <= MAX_CHECKED_SCRIPT; i++)
        g_string_append_printf(all, "( :\n%s\n#' ;;(\n#\" ;;(\n#` ;;(\n#} ;;(\n)\n", keys[i] + 1);
    if (all->len <= MAX_CHECKED_SCRIPT &&
        ask_shells(DIALECT_SH, (Str){all->str, all->len}).kind == SHELL_ACCEPTS) {
        for (size_t i = 0; i < count; i++)
            remember(cache, keys[i], &accepted);
    } else {
        parse_together(cache, keys, count / 2);
        parse_together(cache, keys + count / 2, count - count / 2);
    }
}

void shell_parse_waiting(ShellCache *cache)
{
    parse_together(cache, (char **)cache->waiting->pdata, cache->waiting->len);
    g_ptr_array_set_size(cache->waiting, 0);
}

/* The mistake is on the line after the longest start of the script that is free of it. */
uint32_t shell_blame(ShellCache *cache, Dialect dialect, Str script, const ShellVerdict *verdict)
{
    uint32_t line = 0;
    for (size_t i = 0; i < script.len; i++)
        line += script.ptr[i] == '\n';
    uint32_t named = CLAMP(verdict->line, 1, line);
    if (verdict->kind == SHELL_UNEXPECTED)
        return named;

    for (size_t questions = 0; line > 1 && questions < MAX_BLAME_QUESTIONS; line--) {
        const char *before = memrchr(script.ptr, '\n', script.len - 1);
        size_t start = (size_t)(before + 1 - script.ptr);
        g_autofree char *last = g_strndup(before + 1, script.len - start);
        script.len = start;
        /* A line that is right by itself opens nothing. */
        if (is_surely_right(last))
            continue;
        questions++;
        ShellVerdictKind kind = shell_parse(cache, dialect, script).kind;
        if (verdict->kind == SHELL_UNCLOSED_QUOTE ? kind != verdict->kind : kind == SHELL_ACCEPTS)
            return line;
    }
    return line > 1 ? named : 1;
}
