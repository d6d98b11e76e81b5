/* The text of the scripts and command lines for Windows. Results live in `arena`. */
#ifndef HCLRUN_COMM_WINDOWS_SCRIPT_H
#define HCLRUN_COMM_WINDOWS_SCRIPT_H

#include "comm/job/job.h"

/* What a command line is made from. Paths have backslashes; `setup` is NULL if there is none. */
typedef struct {
    const char *script;
    const char *setup;
    const char *token; /* random letters and digits */
} Launch;

/* A command line reports on stdout, in lines of this, its token, and " pid N" or " exit N". It
 * never spells out the two together, since a script may print a list of processes. */
#define REPORT_PREFIX "hclrun:"

/* With stop_on_error, an inline script keeps the number of the entry that it has reached in a file
 * whose name is its own and this. Its output thus stays exactly the commands' own. */
#define ENTRY_FILE_SUFFIX ".entry"

/* What differs between batch files and PowerShell. */
typedef struct {
    const char *extension;

    /* How many of `lines` make the next whole statement: at least one. */
    size_t (*count_statement)(const Str *lines, size_t count);

    /* An inline script is `prologue`, then the statements. `mark`, with the entry's number between
     * its halves, may come before an entry's first statement, and `reset` before each. */
    const char *prologue, *reset;
    const char *mark[2];

    /* Appends a line that stops the script if the statement before it failed, unless with one of
     * `allowed`. */
    void (*append_check)(GString *out, const int *allowed, size_t count);

    /* The file's bytes, as the interpreter wants them. */
    Str (*encode)(Arena *arena, Str text);

    /* The text of a file that prepares for the script, and is removed before that starts, since the
     * environment may be secret. Empty if none is needed. */
    bool (*write_setup)(Arena *arena, const JobCommand *command, Str *text, CommError *error);

    /* The command that runs the files, for each default shell. */
    const char *(*run_from_cmd)(Arena *arena, Launch launch);
    const char *(*run_from_powershell)(Arena *arena, Launch launch);
    bool needs_powershell;
} ScriptLanguage;

extern const ScriptLanguage batch_language, powershell_language;

/* PowerShell that reports its process id, runs `code`, and reports and exits with its status. */
const char *powershell_reporting(Arena *arena, const char *token, const char *code);

/* PowerShell that ends a process with its descendants, and then prints KILLED. cmd.exe cannot tell
 * its own id, so if `pid` is 0 it is looked up by the token in its command line. */
const char *powershell_kill(Arena *arena, int64_t pid, const char *token);
#define KILLED "hclrun-killed"

/* The command for cmd.exe that runs `code`, which holds no double quote. */
const char *powershell_from_cmd(Arena *arena, const char *code);

/* One PowerShell string that holds exactly `text`. */
const char *powershell_quote(Arena *arena, const char *text);

#endif
