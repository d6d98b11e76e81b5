/* PowerShell scripts, written to suit both Windows PowerShell 5.1 and PowerShell 7. */
#include "comm/windows/script.h"

#include "base/base64.h"
#include "base/unicode.h"

#include <inttypes.h>

/* PowerShell reads a script whole before it starts, so one can remove itself. */
#define REMOVE_THIS_FILE "Remove-Item -LiteralPath $PSCommandPath -Force\n"

const char *powershell_quote(Arena *arena, const char *text)
{
    GString *out = g_string_new("'");
    for (const char *c = text; *c; c++) {
        /* U+2018 to U+201B are single quotes to it as well. */
        if (g_str_has_prefix(c, "\xe2\x80") && c[2] && strchr("\x98\x99\x9a\x9b", c[2]))
            g_string_append_len(out, c, 3);
        else if (*c == '\'')
            g_string_append_c(out, '\'');
        g_string_append_c(out, *c);
    }
    return str_take(arena, g_string_append_c(out, '\'')).ptr;
}

/* Enough of PowerShell's lexer to tell whether a statement is still open. */
typedef struct {
    const char *closer; /* what ends the string or comment that is open, or NULL */
    int depth;
    char last; /* the last character of code */
} Scanner;

static const char *closer_for(Str text)
{
    if (text.ptr[0] == '@' && str_is(str_trim(text), "@\""))
        return "\"@";
    if (text.ptr[0] == '@' && str_is(str_trim(text), "@'"))
        return "'@";
    if (str_starts_with(text, STR("<#")))
        return "#>";
    if (text.ptr[0] == '"')
        return "\"";
    return text.ptr[0] == '\'' ? "'" : NULL;
}

/* The number of characters at the start of `rest` that it took. */
static size_t scan_enclosed(Scanner *scanner, Str rest, bool at_line_start)
{
    Str closer = str_of(scanner->closer);
    if (str_starts_with(rest, closer) && (at_line_start || !str_ends_with(closer, STR("@")))) {
        scanner->closer = NULL;
        return closer.len;
    }
    return str_is(closer, "\"") && rest.ptr[0] == '`' ? 2 : 1;
}

static void scan_line(Scanner *scanner, Str line)
{
    for (size_t i = 0; i < line.len;) {
        Str rest = str_from(line, i);
        char c = rest.ptr[0];
        if (scanner->closer) {
            i += scan_enclosed(scanner, rest, i == 0);
            continue;
        }
        if (c == '#' && (i == 0 || strchr(" \t;(){}", line.ptr[i - 1])))
            return;
        scanner->closer = closer_for(rest);
        scanner->depth += (c == '(' || c == '{') - (c == ')' || c == '}');
        if (c == '`' && str_trim(rest).len > 1) {
            scanner->last = 'x';
            i++;
        } else if (!g_ascii_isspace(c) && c != '<') {
            scanner->last = c;
        }
        i += scanner->closer ? strlen(scanner->closer) : 1;
    }
}

static bool continues_statement(Str line)
{
    static const char *const keywords[] = {"else", "elseif", "catch", "finally", "until"};
    line = str_trim(line);
    size_t length = 0;
    while (length < line.len && (g_ascii_isalnum(line.ptr[length]) || line.ptr[length] == '-'))
        length++;
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (length == strlen(keywords[i]) && !g_ascii_strncasecmp(line.ptr, keywords[i], length))
            return true;
    /* A `while` with no block ends a `do`. */
    if (length == strlen("while") && !g_ascii_strncasecmp(line.ptr, "while", length))
        return str_ends_with(line, STR(")"));
    return line.len == 0 || strchr("{|#", line.ptr[0]);
}

/* Whether a line of code ends in an operator, or is an attribute of what follows. */
static bool wants_more(const Scanner *scanner, Str line)
{
    static const char *const endings[] = {
        " +",   ").",     "::",      " -and",     " -or",   " -xor",   " -eq",
        " -ne", " -like", " -match", " -replace", " -join", " -split",
    };

    line = str_trim(line);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        size_t length = strlen(endings[i]);
        if (line.len >= length &&
            !g_ascii_strncasecmp(line.ptr + line.len - length, endings[i], length))
            return true;
    }
    return strchr("|`,=&", scanner->last) ||
           (str_starts_with(line, STR("[")) && scanner->last == ']');
}

static size_t count_statement(const Str *lines, size_t count)
{
    Scanner scanner = {.last = ';'};
    for (size_t i = 0; i + 1 < count; i++) {
        scan_line(&scanner, lines[i]);
        if (scanner.closer || scanner.depth > 0 || wants_more(&scanner, lines[i]))
            continue;
        /* Comments and blank lines may stand before an `else`. */
        size_t next = i + 1;
        while (next + 1 < count &&
               (str_trim(lines[next]).len == 0 || str_starts_with(str_trim(lines[next]), STR("#"))))
            next++;
        if (!continues_statement(lines[next]))
            return i + 1;
    }
    return count;
}

/* A cmdlet that fails has no exit code of its own. Version 5.1 also makes $? false when a program
 * succeeds but writes to a redirected stderr, of which it makes a NativeCommandError. */
static void append_check(GString *out, const int *allowed, size_t count)
{
    g_string_append(out,
                    "if (-not $?) { if (-not $LASTEXITCODE) { if (-not $Error.Count -or "
                    "$Error[0].FullyQualifiedErrorId -notlike 'NativeCommandError*') { exit 1 } } "
                    "elseif ($LASTEXITCODE -notin 0");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(out, ", %d", allowed[i]);
    g_string_append(out, ") { exit $LASTEXITCODE } }\n");
}

/* Without a byte order mark, version 5.1 reads a file in the system's code page. */
static Str encode(Arena *arena, Str text)
{
    if (unicode_bom_length(text) || unicode_has_utf16_bom(text))
        return text;
    GString *out = g_string_new(BYTE_ORDER_MARK);
    str_append(out, text);
    return str_take(arena, out);
}

static bool write_setup(Arena *arena, const JobCommand *command, Str *text, CommError *error)
{
    (void)error;
    GString *out = g_string_new(command->environment_count ? REMOVE_THIS_FILE : "");
    for (size_t i = 0; i < command->environment_count; i++) {
        const EnvVar *variable = &command->environment[i];
        g_string_append_printf(
            out, "$env:%s = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('%s'))\n",
            variable->name, base64_encode(arena, str_of(variable->value)).ptr);
    }
    *text = str_take(arena, out);
    return true;
}

const char *powershell_reporting(Arena *arena, const char *token, const char *code)
{
    return str_printf(
               arena,
               "'" REPORT_PREFIX "' + '%s pid ' + $PID; %s; "
               "$status = if ($?) { 0 } elseif ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }; "
               "'" REPORT_PREFIX "' + '%s exit ' + $status; exit $status",
               token, code, token)
        .ptr;
}

/* The token is split, or the search would find this command too. Version 5.1 has no Kill that
 * reaches descendants. */
const char *powershell_kill(Arena *arena, int64_t pid, const char *token)
{
    Str ids = pid ? str_printf(arena, "%" PRId64, pid)
                  : str_printf(arena,
                               "(Get-CimInstance Win32_Process | "
                               "Where-Object CommandLine -like ('*%c' + '%s*')).ProcessId",
                               token[0], token + 1);

    return str_printf(arena,
                      "$ErrorActionPreference = 'Stop'; foreach ($id in %s) { "
                      "$process = Get-Process -Id $id; "
                      "if ($PSVersionTable.PSVersion.Major -ge 7) { $process.Kill($true) } "
                      "else { taskkill /T /F /PID $id; if ($LASTEXITCODE) { exit 1 } }; "
                      "'%c' + '%s' }",
                      ids.ptr, KILLED[0], &KILLED[1])
        .ptr;
}

const char *powershell_from_cmd(Arena *arena, const char *code)
{
    return str_printf(arena, "powershell -NoProfile -NonInteractive -Command \"%s\"", code).ptr;
}

/* A try around the script would turn each of its errors into its end. Out-Default makes it write
 * the tables that it is still holding when it exits. */
static const char *run_from_powershell(Arena *arena, Launch launch)
{
    const char *setup = "";
    if (launch.setup)
        setup = str_printf(arena, "& %s; if (-not $?) { exit 1 }; ",
                           powershell_quote(arena, launch.setup))
                    .ptr;
    Str code =
        str_printf(arena,
                   "try { Set-ExecutionPolicy Bypass -Scope Process -Force } catch {}; "
                   "try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new() } catch {}; "
                   "$ProgressPreference = 'SilentlyContinue'; "
                   "%s& %s | Out-Default",
                   setup, powershell_quote(arena, launch.script));
    return powershell_reporting(arena, launch.token, code.ptr);
}

static const char *run_from_cmd(Arena *arena, Launch launch)
{
    return powershell_from_cmd(arena, run_from_powershell(arena, launch));
}

const ScriptLanguage powershell_language = {
    .extension = ".ps1",
    .count_statement = count_statement,
    .prologue = REMOVE_THIS_FILE,
    .reset = "$global:LASTEXITCODE = 0\n",
    .mark = {"Set-Content -LiteralPath ($PSCommandPath + "
             "'" ENTRY_FILE_SUFFIX "') -Encoding ascii -Value ",
             "\n"},
    .append_check = append_check,
    .encode = encode,
    .write_setup = write_setup,
    .run_from_cmd = run_from_cmd,
    .run_from_powershell = run_from_powershell,
    .needs_powershell = true,
};
