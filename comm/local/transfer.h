/* The rules that uploads and downloads share, by whichever protocol they go. */
#ifndef HCLRUN_COMM_LOCAL_TRANSFER_H
#define HCLRUN_COMM_LOCAL_TRANSFER_H

#include "base/atomic_file.h"
#include "comm/job/job.h"

/* Folders nest no deeper, in either direction. It bounds recursion and open descriptors. */
enum {
    TRANSFER_MAX_DEPTH = 128
};

/* The name by which a source goes into its destination, in `arena`: its last part, or NULL if it
 * ends in a slash or in dots, or is "~". */
const char *transfer_source_name(Arena *arena, const char *source);

/* The mode of a file whose source has `source_mode`. It is never MODE_LESS_UMASK. */
ModeRule transfer_mode_rule(const Transfer *transfer, unsigned source_mode);

#endif
