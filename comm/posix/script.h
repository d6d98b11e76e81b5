/* Turns a step's commands into a script for a Unix host, and text into shell words. */
#ifndef HCLRUN_COMM_POSIX_SCRIPT_H
#define HCLRUN_COMM_POSIX_SCRIPT_H

#include "comm/job/job.h"

typedef struct {
    Str text;
    /* From the #! line, and run explicitly, so that the script need not be on a file system that
     * allows execution. Both are empty for a compiled program. */
    Str interpreter, argument;
} Script;

/* From the text of a file. */
Script script_from_file(Arena *arena, Str text);

/* Commands for sh that run the text, which is in no file, as its #! line says. */
Str script_as_commands(Arena *arena, Str text);

/* From inline entries. With stop_on_error it stops at the first line that fails, and writes the
 * index of each entry that it reaches to "$0.at". */
Script script_from_entries(Arena *arena, const JobCommand *command);

/* Appends a space and `text` as one word, on one line: a newline is spelt "$_nl". */
void script_add_word(GString *line, Str text);

/* Likewise for any bytes, as files.sh's _spell takes them. */
void script_add_bytes(GString *line, Str bytes);

/* Likewise for a remote path, which is given a start that no program takes for an option. */
void script_add_path(GString *line, const char *path);

/* Likewise for the command's environment, as remote.sh's _run and _try take it. */
void script_add_exports(GString *line, const JobCommand *command);

#endif
