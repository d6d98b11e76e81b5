/* Files and folders through an SFTP client. Paths are as sftp_path gives them. What returns bool
 * fails the job when it returns false. */
#ifndef HCLRUN_COMM_SFTP_FILES_H
#define HCLRUN_COMM_SFTP_FILES_H

#include "comm/local/upload_tree.h"
#include "comm/sftp/client.h"

/* A path from the configuration as the server takes it. A final slash is kept. */
const char *sftp_path(Sftp *sftp, const char *path);

const char *sftp_join(Sftp *sftp, const char *folder, const char *name);

/* The path of `name` in the folder that holds `path`. */
const char *sftp_beside(Sftp *sftp, const char *path, const char *name);

/* Where `path` leads, by the reply to its SFTP_READLINK; NULL if it is no link. */
const char *sftp_link_target(Sftp *sftp, const char *path, SftpReply reply);

/* Part of a name that no other job will choose. It holds the job's tag. */
const char *sftp_random_name(Sftp *sftp);

/* If the job may find leftovers, removes those in the folder that holds `path`, where it can. */
void sftp_sweep_beside(Sftp *sftp, const char *path);

/* Makes the folders above `path`, and with a final slash `path` itself, where they are missing. */
bool sftp_make_parents(Sftp *sftp, const char *path);

/* Sends `bytes`, to be confirmed by sftp_settle. */
void sftp_write(Sftp *sftp, Str handle, uint64_t offset, Str bytes, const char *path);

/* Writes a file in place, with its parents if need be, to be confirmed by sftp_settle. */
bool sftp_put(Sftp *sftp, const char *path, Str content);

/* The start of a file, or nothing if it cannot be read. It never fails the job by refusal. */
Str sftp_peek(Sftp *sftp, const char *path);

bool sftp_upload(Sftp *sftp, const Transfer *transfer, const LocalEntry *root);
bool sftp_download(Sftp *sftp, const Transfer *transfer);

#endif
