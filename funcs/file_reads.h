/* Notes each call of a function that reads files, so that a later run can make the same call and
 * see whether the files have changed. A call is noted as text, with a digest of its result. */
#ifndef HCLRUN_FUNCS_FILE_READS_H
#define HCLRUN_FUNCS_FILE_READS_H

#include "funcs/function.h"

/* Adds the call to Host.files_read, which is set. `result` is NULL if the call has failed. */
void file_reads_note(const Call *call, const Value *result);

/* The digest that a noted call has now; empty if it fails. */
Str file_reads_repeat(Arena *arena, const char *noted);

/* A digest of the bytes of a file; empty if it cannot be read. */
Str file_reads_digest(Arena *arena, const char *path);

/* The file or folder that a noted call names. */
const char *file_reads_path(Arena *arena, const char *noted);

#endif
