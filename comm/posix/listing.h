/* What stat and sha256sum say of many files on a Unix host. Each runs once for all of them, since
 * starting a program costs more than a small file does. */
#ifndef HCLRUN_COMM_POSIX_LISTING_H
#define HCLRUN_COMM_POSIX_LISTING_H

#include "comm/posix/inquiry.h"

#include <sys/stat.h>

typedef struct {
    const char *path; /* starts with /, ./ or ~/ */

    bool exists;
    bool has_sha256; /* it is a file, and could be read */
    unsigned mode;   /* as st_mode */
    uint32_t uid, gid;
    uint64_t size, inode, link_count;
    Str user, group; /* if they were asked for */
    uint8_t sha256[32];
} RemoteFile;

/* Fill in all but `answers`. */
typedef struct {
    const char *folder; /* that the paths start from; NULL for the working folder */
    bool follows_links, wants_names;
    RemoteFile **files;
    size_t count;
    size_t unhashed_count;   /* the first of the files, whose SHA-256 is not wanted */
    uint64_t expected_bytes; /* in the others, as far as that is known */

    const Answer **answers;
    size_t answer_count;
} Listing;

void listing_ask(Listing *listing, Inquiry *inquiry);

/* Fills in the files. `home` is what ~ stands for. Returns NULL, or why the host could not tell. */
const char *listing_read(const Listing *listing, Arena *arena, Str home);

/* `wanted` is a name or a number; NULL matches any. */
bool remote_file_has_user(const RemoteFile *file, const char *wanted);
bool remote_file_has_group(const RemoteFile *file, const char *wanted);

/* Both, for the transfer's owner and group. */
bool remote_file_has_owner(const RemoteFile *file, const Transfer *transfer);

/* Reads 64 hexadecimal digits from the start of `text`. */
bool sha256_parse(Str text, uint8_t *sha256);

#endif
