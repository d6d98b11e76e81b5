/* The text of the scripts and command lines for Windows. Results live in `arena`. */
#ifndef HCLRUN_COMM_WINDOWS_SCRIPT_H
#define HCLRUN_COMM_WINDOWS_SCRIPT_H

#include "comm/job/job.h"

/* Paths on the host, with backslashes. `setup` is NULL if there is no such file. */
typedef struct {
    const char *script;
    const char *setup;
} ScriptPaths;

/* With stop_on_error, an inline script keeps the number of the entry that it has reached in a file
 * whose name is its own and this. Its output thus stays exactly the commands' own. */
#define ENTRY_FILE_SUFFIX ".entry"

/* What differs between batch files and PowerShell. */
typedef struct {
    const char *extension;

    /* How many of `entries` make the next whole statement: at least one. */
    size_t (*count_statement)(const Str *entries, size_t count);

    /* An inline script is `prologue`, then the statements. `mark`, with the entry's number between
     * its halves, may come before a statement. */
    const char *prologue;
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
    const char *(*run_from_cmd)(Arena *arena, ScriptPaths paths);
    const char *(*run_from_powershell)(Arena *arena, ScriptPaths paths);
} ScriptLanguage;

extern const ScriptLanguage batch_language, powershell_language;

/* PowerShell that ends the process with the status of the command before it. */
#define POWERSHELL_EXIT "if ($?) { exit 0 }; if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1"

/* One PowerShell string that holds exactly `text`. */
const char *powershell_quote(Arena *arena, const char *text);

#endif
