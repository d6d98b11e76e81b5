/* The files that functions see: those of Host.overlay, and the disk's. Paths are as arg_path gives
 * them. On failure each function returns false with errno set. */
#ifndef HCLRUN_FUNCS_DISK_H
#define HCLRUN_FUNCS_DISK_H

#include "funcs/function.h"

#include <sys/stat.h>

/* The overlay's file at `path`, or NULL. */
const Source *disk_overlaid(const Call *call, const char *path);

/* Of what is only in the overlay: the kind in `st_mode`, and an `st_ino` unlike that of any folder
 * above it. */
bool disk_stat(const Call *call, const char *path, struct stat *info);

/* The names in a folder, without "." and "..", in no order. None if it cannot be read. */
GPtrArray *disk_list(const Call *call, const char *path);

#endif
