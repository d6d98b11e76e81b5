/* Batch files, for cmd.exe. */
#include "comm/windows/script.h"

#include "base/unicode.h"

/* The most that cmd.exe reads in one line. */
enum {
    MAX_LINE_LENGTH = 8191
};

static bool is_comment(Str line)
{
    line = str_from(line, str_starts_with(line, STR("@")));
    return str_starts_with(line, STR("::")) ||
           (line.len > 3 && g_ascii_strncasecmp(line.ptr, "rem ", 4) == 0);
}

/* A block opens at the end of a line, and closes at the first ")" that is not matched, quoted or
 * escaped. Other brackets are as likely to be text, as in `echo :-(`. */
static int block_depth_after(Str line, int depth)
{
    int inner = 0;
    bool quoted = false;
    for (size_t i = 0; i < line.len; i++) {
        char c = line.ptr[i];
        if (c == '"')
            quoted = !quoted;
        else if (quoted)
            continue;
        else if (c == '^')
            i++;
        else if (c == '(')
            inner++;
        else if (c == ')' && inner)
            inner--;
        else if (c == ')' && depth)
            depth--;
    }
    bool opens = str_is(line, "(") || str_ends_with(line, STR(" (")) ||
                 str_ends_with(line, STR("else(")) || str_ends_with(line, STR("@("));
    return depth + (opens && inner > 0);
}

static size_t count_statement(const Str *lines, size_t count)
{
    int depth = 0;
    for (size_t i = 0; i < count; i++) {
        Str line = str_trim(lines[i]);
        bool is_continued = str_ends_with(line, STR("^")) && !str_ends_with(line, STR("^^"));
        if (!is_comment(line))
            depth = block_depth_after(line, depth);
        if (depth == 0 && !is_continued)
            return i + 1;
    }
    return count;
}

static void append_check(GString *out, const int *allowed, size_t count)
{
    g_string_append(out, "@if not \"%errorlevel%\"==\"0\" ");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(out, "if not \"%%errorlevel%%\"==\"%d\" ", allowed[i]);
    g_string_append(out, "exit /b %errorlevel%\n");
}

/* cmd.exe takes a byte order mark for a command, and loses labels in a file without CRs. */
static Str encode(Arena *arena, Str text)
{
    text = unicode_skip_bom(text);
    GString *out = g_string_sized_new(text.len);
    for (Str line; str_next(&text, '\n', &line);) {
        str_append(out, line);
        g_string_append(out, str_ends_with(line, STR("\r")) ? "\n" : "\r\n");
    }
    return str_take(arena, out);
}

/* A caret escapes anything outside quotes, so quotes get one too and never begin. */
static bool append_variable(GString *out, const EnvVar *variable, CommError *error)
{
    size_t start = out->len;
    g_string_append_printf(out, "@set %s=", variable->name);
    for (const char *c = variable->value; *c; c++) {
        if (*c == '%')
            g_string_append_c(out, '%');
        else if (strchr("^&|<>()\"", *c))
            g_string_append_c(out, '^');
        g_string_append_c(out, *c);
    }
    g_string_append_c(out, '\n');
    if (!strpbrk(variable->value, "\r\n\x1a") && out->len - start < MAX_LINE_LENGTH)
        return true;
    return comm_fail(error, COMM_PLATFORM,
                     "a batch file cannot set %s: it has a line break, or passes the limit of %d "
                     "characters\nA script_path that ends in .ps1 takes any value.",
                     variable->name, MAX_LINE_LENGTH);
}

static bool write_setup(Arena *arena, const JobCommand *command, Str *text, CommError *error)
{
    GString *out = g_string_new(NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < command->environment_count; i++)
        ok = append_variable(out, &command->environment[i], error);

    bool is_ascii = unicode_is_ascii((Str){out->str, out->len});
    for (size_t i = 0; i < command->entry_count; i++)
        is_ascii = is_ascii && unicode_is_ascii(command->entries[i]);
    if (!is_ascii)
        g_string_prepend(out, "@chcp 65001 >nul\n");
    if (out->len) /* setting a variable to nothing counts as an error */
        g_string_append(out, "@exit /b 0\n");
    *text = str_take(arena, out);
    return ok;
}

/* Something always comes before the script, as cmd.exe may drop a quote that starts its command.
 * The script itself is not run with `call`, which in Wine turns every failure into status 1. It
 * gets a cmd.exe of its own, since an `exit` would otherwise skip the report. The status is
 * tested again since Wine's && does not. */
static const char *run_from_cmd(Arena *arena, Launch launch)
{
    const char *first = "cd .";
    if (launch.setup)
        first = str_printf(arena, "call \"%s\" && del \"%s\"", launch.setup, launch.setup).ptr;
    return str_printf(arena,
                      "%s && cmd /d /c cd . ^&^& \"%s\" && if errorlevel 0 if not errorlevel 1 "
                      "echo " REPORT_PREFIX "^%s exit 0",
                      first, launch.script, launch.token)
        .ptr;
}

/* Each word is an argument of its own, since versions of PowerShell differ over quotes in one. */
static const char *run_from_powershell(Arena *arena, Launch launch)
{
    const char *first = "cd .";
    if (launch.setup) {
        const char *setup = powershell_quote(arena, launch.setup);
        first = str_printf(arena, "call %s '&&' del %s", setup, setup).ptr;
    }
    const char *script = powershell_quote(arena, launch.script);
    return powershell_reporting(arena, launch.token,
                                str_printf(arena, "cmd.exe /d /c %s '&&' %s", first, script).ptr);
}

const ScriptLanguage batch_language = {
    .extension = ".cmd",
    .count_statement = count_statement,
    .prologue = "@echo off\nset \"HCLRUN_SCRIPT=%~f0\"\n",
    .reset = "",
    .mark = {">\"%HCLRUN_SCRIPT%" ENTRY_FILE_SUFFIX "\" echo ", "\n"},
    .append_check = append_check,
    .encode = encode,
    .write_setup = write_setup,
    .run_from_cmd = run_from_cmd,
    .run_from_powershell = run_from_powershell,
};
