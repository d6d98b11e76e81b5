/* Writes a file on this machine. The content is staged where nobody else can read it, and takes the
 * file's place only once it is complete.
 *
 * A file that is replaced keeps its owner, ACL, extended attributes and hard links. The staged copy
 * is renamed over it if that loses none of these, and is otherwise copied into it.
 * On failure, each function returns false or NULL with errno set. */
#ifndef HCLRUN_BASE_ATOMIC_FILE_H
#define HCLRUN_BASE_ATOMIC_FILE_H

#include "base/str.h"

#include <sys/types.h>

typedef enum {
    MODE_KEPT,       /* `mode`, less the umask, is for a new file; a replaced one keeps its own */
    MODE_LESS_UMASK, /* `mode`, less the umask, is for both */
    MODE_EXACT,      /* `mode` is for both, as it is */
} ModeKind;

/* The mode that a written file gets. Only with MODE_KEPT may the file system refuse it. */
typedef struct {
    ModeKind kind;
    mode_t mode;
    /* What happens to a mode that is kept. */
    mode_t revoked;
    bool adds_execute; /* for the owner, and for all who may read */
} ModeRule;

/* For MODE_KEPT and MODE_EXACT. */
mode_t mode_of_replaced_file(const ModeRule *rule, mode_t old);

typedef struct {
    ModeRule mode;
    bool has_owner, has_group;
    uid_t owner;
    gid_t group;
    bool in_place;      /* never rename over an old file */
    bool keeps_nothing; /* of an old file: always rename over it */
    bool is_durable;    /* a power cut leaves the old content or the new */
} AtomicOptions;

typedef struct AtomicFile AtomicFile;

/* Starts on the entry `name` of `folder`, which must stay open. A symbolic link there is replaced.
 * Anything else that is not a regular file is an error. */
AtomicFile *atomic_file_open(int folder, const char *name, const AtomicOptions *options);
bool atomic_file_append(AtomicFile *file, Str bytes);
bool atomic_file_commit(AtomicFile *file);

/* Removes what is staged, and leaves errno alone. `file` may be NULL. */
void atomic_file_free(AtomicFile *file);

/* All of the above. A symbolic link at `path` stays, and its target is written. */
bool atomic_file_write(const char *path, Str content, const AtomicOptions *options);

/* For secrets: replaces `path` durably with a new file of mode 0600. A pipe or a device is written
 * to instead. */
bool private_file_write(const char *path, Str content);

#endif
