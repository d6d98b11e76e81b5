/* Writing a file that holds secrets. */
#ifndef HCLRUN_BASE_PRIVATE_FILE_H
#define HCLRUN_BASE_PRIVATE_FILE_H

#include "base/str.h"

/* Replaces `path`, wholly or not at all and durably, with a file of mode 0600. A pipe or a device
 * is written to instead. On failure returns false with errno set. */
bool private_file_write(const char *path, Str content);

#endif
