/* Zip and tar archives, through libarchive, which is loaded when it is needed. */
#ifndef HCLRUN_INSTALL_TRANSFER_UNPACK_H
#define HCLRUN_INSTALL_TRANSFER_UNPACK_H

#include "base/str.h"

#include <stdint.h>

/* The largest provider has 1.3 GB, and the largest modules some thousands of files. */
#define MAX_UNPACKED_SIZE (UINT64_C(8) << 30)
enum {
    MAX_UNPACKED_ENTRIES = 100000
};

typedef enum {
    UNPACK_ZIP,
    UNPACK_ZIP_OR_TAR, /* the latter may be compressed with gzip, bzip2 or xz */
} UnpackFormats;

/* Makes the new `folder`, and writes nothing outside it. Only files, folders and links that stay
 * within it are taken, and of a mode only whether it is executable. Returns NULL, or what went
 * wrong; the folder is then left half made. */
const char *unpack(Arena *arena, const char *archive, UnpackFormats formats, const char *folder);

#endif
