/* Writing a local file so that it is whole or unchanged, and private until it is whole. */
#ifndef HCLRUN_PROVIDERS_BUILTIN_WHOLE_FILE_H
#define HCLRUN_PROVIDERS_BUILTIN_WHOLE_FILE_H

#include "base/str.h"

#include <sys/types.h>

/* `mode` is limited by the umask. A symbolic link at `path` is written through. On failure returns
 * false with errno set. */
bool whole_file_write(const char *path, Str content, mode_t mode);

#endif
