#include "comm/posix/script.h"

#include "base/unicode.h"

#define PREFIX "_hclrun_"

/* Only the shell that runs the entries knows where a command ends, so it is asked: lines gather
 * until they parse as the body of a function. Calls hide their stderr, for the sake of `set -x`.
 *
 * _hclrun_completes ENTRY TEXT [BLOCK [CALL]]: with BLOCK, a block that TEXT ends runs under `set
 * -e`, unless it sets options itself. With CALL, so does TEXT alone. */
static const char entry_functions[] =
    "_hclrun_at=$0.at _hclrun_text= _hclrun_status=0\n"
    "_hclrun_completes() {\n"
    "  [ -n \"$_hclrun_text\" ] || [ ! -O \"$_hclrun_at\" ] || command echo \"$1\" "
    ">|\"$_hclrun_at\"\n"
    "  _hclrun_errexit=${_hclrun_text:+${3-}}${4-} _hclrun_text=$_hclrun_text$2\n"
    "  (eval \"set -n\n_hclrun_probe() { :\n$_hclrun_text}\") || return\n"
    "  case $- in *e*) _hclrun_errexit= ;; esac\n"
    "  case $_hclrun_text in *'set '[-+][a-z]*) _hclrun_errexit= ;; esac\n"
    "  [ -z \"$_hclrun_errexit\" ] || set -e\n"
    "}\n"
    "_hclrun_failed() {\n"
    "  _hclrun_status=$? _hclrun_text=\n"
    "  [ -z \"$_hclrun_errexit\" ] || set +e\n"
    "  case \" 0 $* \" in *\" $_hclrun_status \"*) return 1 ;; esac\n"
    "}\n"
    "_hclrun_recall() { return $_hclrun_status; }\n";

/* A line sees the status of the one before it in $?. The && spares it from `set -e`. */
#define RUN_ENTRIES                                                                                \
    "; } 2>/dev/null; then { _hclrun_recall && :; } 2>/dev/null; eval \"$_hclrun_text\"; "

static void add_quoted(GString *out, Str text, const char *newline)
{
    g_string_append_c(out, '\'');
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '\'')
            g_string_append(out, "'\\''");
        else if (text.ptr[i] == '\n')
            g_string_append(out, newline);
        else
            g_string_append_c(out, text.ptr[i]);
    }
    g_string_append_c(out, '\'');
}

static const char newline_in_line[] = "'\"$_nl\"'";

void script_add_word(GString *line, Str text)
{
    g_string_append_c(line, ' ');
    add_quoted(line, text, newline_in_line);
}

/* printf would take most of the time for a text of short lines. */
static void add_octal_escape(GString *line, unsigned byte)
{
    static const char digits[] = "01234567";
    const char escape[] = {'\\', '0', digits[byte >> 6], digits[byte >> 3 & 7], digits[byte & 7]};

    g_string_append_len(line, escape, sizeof escape);
}

void script_add_bytes(GString *line, Str bytes)
{
    g_string_append(line, " '");
    for (size_t i = 0; i < bytes.len; i++) {
        unsigned char byte = (unsigned char)bytes.ptr[i];
        /* Bash uses 1 and 127 as marks of its own. */
        if (byte <= 1 || byte == 127 || byte == '\n' || byte == '\'' || byte == '\\')
            add_octal_escape(line, byte);
        else
            g_string_append_c(line, (char)byte);
    }
    g_string_append_c(line, '\'');
}

void script_add_path(GString *line, const char *path)
{
    bool is_in_home = strcmp(path, "~") == 0 || g_str_has_prefix(path, "~/");

    g_string_append(line, is_in_home ? " \"$_home\"" : path[0] == '/' ? " " : " ./");
    add_quoted(line, str_of(path + is_in_home), newline_in_line);
}

/* Each NAME=VALUE travels under a number, so that no name is one that remote.sh or supervise.sh
 * uses. The latter gives them their own as its last act. */
void script_add_exports(GString *line, const JobCommand *command)
{
    g_autoptr(GString) exports = g_string_new("export");
    g_autoptr(GString) pairs = g_string_new("_hclrun_pairs=");

    for (size_t i = 0; i < command->environment_count; i++) {
        const EnvVar *variable = &command->environment[i];
        g_autofree char *word =
            g_strdup_printf("_hclrun_%zu=%s=%s", i, variable->name, variable->value);
        script_add_word(exports, str_of(word));
        g_string_append_printf(pairs, " \"$_hclrun_%zu\"", i);
    }
    script_add_word(exports, str_of(pairs->str));
    script_add_word(line, (Str){exports->str, exports->len});
}

/* `text` as whole lines that end in LF. */
static Str unix_lines(Arena *arena, Str text)
{
    char *lines = arena_alloc(arena, text.len + 2, 1);
    size_t length = 0;

    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] != '\r' || (i + 1 < text.len && text.ptr[i + 1] != '\n'))
            lines[length++] = text.ptr[i];
    }
    if (length == 0 || lines[length - 1] != '\n')
        lines[length++] = '\n';
    return (Str){lines, length};
}

/* As Linux reads it: all after the first blank is one argument. */
static Script read_interpreter(Str text)
{
    Script script = {text, STR("/bin/sh")};
    Str line = {0};

    if (!str_starts_with(text, STR("#!")) || !str_next(&text, '\n', &line))
        return script;
    line = str_trim(str_from(line, 2));

    size_t end = 0;
    while (end < line.len && !g_ascii_isspace(line.ptr[end]))
        end++;
    if (end) {
        script.interpreter = str_slice(line, 0, end);
        script.argument = str_trim(str_from(line, end));
    }
    return script;
}

Script script_from_file(Arena *arena, Str text)
{
    if (str_starts_with(text, STR("\177ELF")))
        return (Script){text};
    text = unicode_skip_bom(text);
    /* An installer with an archive at its end must stay as it is. */
    return read_interpreter(str_has_nul(text) ? text : unix_lines(arena, text));
}

Str script_as_commands(Arena *arena, Str text)
{
    Script script = script_from_file(arena, text);

    if (!str_starts_with(script.text, STR("#!")))
        return script.text;
    g_autofree char *interpreter = g_shell_quote(str_copy(arena, script.interpreter).ptr);
    g_autofree char *argument = g_shell_quote(str_copy(arena, script.argument).ptr);
    g_autoptr(GString) end = g_string_new("END");
    while (str_find(script.text, (Str){end->str, end->len}) != STR_NOT_FOUND)
        g_string_append_c(end, '_');
    return str_printf(arena, "exec %s %s /dev/fd/3 3<<'%s'\n%.*s\n%s\n", interpreter,
                      script.argument.len ? argument : "", end->str, STR_ARG(script.text),
                      end->str);
}

static bool names_shell(Str words)
{
    static const char *const shells[] = {"sh", "ash", "bash", "dash", "ksh", "mksh", "zsh"};

    for (Str word; str_next(&words, ' ', &word);) {
        Str name = word;
        while (str_next(&word, '/', &name))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(shells); i++) {
            if (str_is(name, shells[i]))
                return true;
        }
    }
    return false;
}

/* A start for the names of our own, which no variable of the environment has. */
static const char *free_prefix(Arena *arena, const JobCommand *command)
{
    size_t underscores = 0;

    for (size_t i = 0; i < command->environment_count; i++) {
        const char *name = command->environment[i].name;
        if (g_str_has_prefix(name, PREFIX))
            underscores = MAX(underscores, strspn(name + strlen(PREFIX), "_") + 1);
    }
    g_autofree char *more = g_strnfill(underscores, '_');
    return str_printf(arena, PREFIX "%s", more).ptr;
}

static void add_code(GString *text, const char *prefix, const char *code)
{
    g_autoptr(GString) renamed = g_string_new(code);

    g_string_replace(renamed, PREFIX, prefix, 0);
    g_string_append(text, renamed->str);
}

/* Whether a line holds no command, and cannot be the end of a string or a substitution either. */
static bool is_comment(Str line)
{
    line = str_trim(line);
    for (size_t i = 0; i < line.len; i++) {
        if (strchr("'\"`)}", line.ptr[i]))
            return false;
    }
    return line.len == 0 || line.ptr[0] == '#';
}

/* What ends the here-document that `line` seems to start, or nothing. */
static Str find_delimiter(Str line)
{
    size_t start = str_find(line, STR("<<"));

    if (start == STR_NOT_FOUND)
        return STR("");
    for (start += 2; start < line.len && strchr("- '\"\\", line.ptr[start]);)
        start++;

    size_t end = start;
    while (end < line.len && (g_ascii_isalnum(line.ptr[end]) || line.ptr[end] == '_'))
        end++;
    return str_slice(line, start, end);
}

/* Asking the shell costs a fork, so a line takes along the comments before it, its continuation
 * and its here-document. Empty if only comments are left. */
static Str take_line(Str *rest)
{
    Str whole = *rest, line, later;

    do {
        if (!str_next(rest, '\n', &line))
            return STR("");
    } while (is_comment(line));

    /* After `set +e`, the script looks at statuses itself. */
    if (str_starts_with(str_trim(line), STR("set +e"))) {
        while (str_next(rest, '\n', &line) && !str_starts_with(str_trim(line), STR("set -e")))
            continue;
    }

    Str delimiter = find_delimiter(line);
    while (str_ends_with(line, STR("\\")) && str_next(rest, '\n', &line))
        continue;
    for (Str after = *rest; delimiter.len && str_next(&after, '\n', &later);) {
        if (str_equal(str_trim(later), delimiter)) {
            *rest = after;
            break;
        }
    }
    return str_slice(whole, 0, whole.len - rest->len);
}

/* A part of an entry, after which the script may stop. */
typedef struct {
    size_t entry;
    Str text;
    bool follows;        /* another part of its entry */
    bool calls_function; /* that an entry has defined on several lines */
} Piece;

/* Takes the name that `*line` starts with off it. */
static Str take_name(Str *line)
{
    Str rest = str_trim(*line);
    size_t end = 0;

    while (end < rest.len && (g_ascii_isalnum(rest.ptr[end]) || rest.ptr[end] == '_'))
        end++;
    *line = str_from(rest, end);
    return str_slice(rest, 0, end);
}

/* Whether one of the commands on `line` starts with a name that `functions` has. */
static bool calls_one_of(GHashTable *functions, Str line)
{
    while (line.len) {
        Str name = take_name(&line);
        if (str_is(name, "then") || str_is(name, "else") || str_is(name, "do"))
            continue;
        if (g_hash_table_contains(functions, &name) &&
            (!line.len || strchr(" \t;&|)", line.ptr[0])))
            return true;
        while (line.len && !strchr(";&|({", line.ptr[0]))
            line = str_from(line, 1);
        line = str_from(line, line.len > 0);
    }
    return false;
}

static void find_function_calls(Arena *arena, Piece *pieces, size_t count)
{
    GHashTable *functions = str_table_new(arena);

    for (size_t i = 0; i < count; i++) {
        Str rest = pieces[i].text, line = STR("");
        while (str_next(&rest, '\n', &line) && is_comment(line))
            continue;
        Str whole = line, name = take_name(&line);
        bool has_keyword = str_is(name, "function");
        name = has_keyword ? take_name(&line) : name;

        if (!has_keyword && !str_starts_with(str_trim(line), STR("()")))
            pieces[i].calls_function = calls_one_of(functions, whole);
        else if (name.len && str_find(line, STR("}")) == STR_NOT_FOUND)
            g_hash_table_add(functions, arena_copy(arena, &name, sizeof name));
    }
}

static Piece *split_entries(Arena *arena, const JobCommand *command, size_t *count)
{
    Piece *pieces = NULL;

    for (size_t i = 0; i < command->entry_count; i++) {
        Str entry = unix_lines(arena, command->entries[i]), rest = entry;
        Str text = take_line(&rest);
        for (Str next; (next = take_line(&rest)).len; text = next)
            ARENA_APPEND(arena, pieces, *count, ((Piece){i, text, text.ptr != entry.ptr}));
        /* The last takes the comments after it too. */
        text = text.len ? str_from(entry, (size_t)(text.ptr - entry.ptr)) : entry;
        ARENA_APPEND(arena, pieces, *count, ((Piece){i, text, text.ptr != entry.ptr}));
    }
    find_function_calls(arena, pieces, *count);
    return pieces;
}

static bool accepts_only_zero(const JobCommand *command)
{
    for (size_t i = 0; i < command->valid_exit_code_count; i++) {
        if (command->valid_exit_codes[i] != 0)
            return false;
    }
    return true;
}

static void add_checked_piece(GString *text, const char *prefix, const JobCommand *command,
                              Piece piece, bool is_last)
{
    g_string_append_printf(text, "if { %scompletes %zu ", prefix, piece.entry);
    add_quoted(text, piece.text, "\n");
    /* `set -e` would end the script at a valid status too, and so pass for a success. */
    if ((piece.follows || piece.calls_function) && accepts_only_zero(command))
        g_string_append(text, piece.calls_function ? " block call" : " block");
    /* What is still incomplete at the end is run too, for the shell to say what is wrong. */
    if (is_last) {
        add_code(text, prefix,
                 " || :" RUN_ENTRIES "{ _hclrun_failed || :; _hclrun_recall; } 2>/dev/null; fi\n");
        return;
    }
    add_code(text, prefix, RUN_ENTRIES "{ _hclrun_failed");
    for (size_t i = 0; i < command->valid_exit_code_count; i++)
        g_string_append_printf(text, " %d", command->valid_exit_codes[i]);
    add_code(text, prefix, "; } 2>/dev/null && exit $_hclrun_status; fi\n");
}

Script script_from_entries(Arena *arena, const JobCommand *command)
{
    Script script =
        read_interpreter(unix_lines(arena, command->entry_count ? command->entries[0] : STR("")));
    size_t count = 0;
    const Piece *pieces = split_entries(arena, command, &count);
    bool is_checked = command->stop_on_error && count > 1 &&
                      (names_shell(script.interpreter) || names_shell(script.argument));
    const char *prefix = free_prefix(arena, command);
    GString *text = g_string_new(NULL);

    if (is_checked) {
        g_string_printf(text, "#!%.*s %.*s\n", STR_ARG(script.interpreter),
                        STR_ARG(script.argument));
        add_code(text, prefix, entry_functions);
    }
    for (size_t i = 0; i < count; i++) {
        if (is_checked)
            add_checked_piece(text, prefix, command, pieces[i], i + 1 == count);
        else
            str_append(text, pieces[i].text);
    }
    script.text = str_take(arena, text);
    return script;
}
