/* Which step downloads to which local path, so that no download replaces another's. The paths need
 * not exist, and may be spelt in any way. Any thread may use it. */
#ifndef HCLRUN_COMM_LOCAL_DOWNLOAD_CLAIMS_H
#define HCLRUN_COMM_LOCAL_DOWNLOAD_CLAIMS_H

#include "base/file_tree.h"
#include "comm/job/job.h"

/* It lives as long as `arena`. */
DownloadClaims *download_claims_new(Arena *arena);

/* Notes that `step`, which is how messages name it, writes `path`. Returns another step that has
 * done so, or NULL. */
const char *download_claims_add(DownloadClaims *claims, const char *path, const char *step);

/* The same, but it notes nothing. */
const char *download_claims_find(DownloadClaims *claims, const char *path, const char *step);

/* Keeps every download from `path`. Call it before the first starts. */
void download_claims_reserve(DownloadClaims *claims, const char *path);
bool download_claims_is_reserved(const DownloadClaims *claims, const char *path);

/* The second asks the guard, if there is one, and gives its answer. */
void download_claims_set_guard(DownloadClaims *claims, WriteGuard *guard);
char *download_claims_before_write(const DownloadClaims *claims, const char *path);

#endif
