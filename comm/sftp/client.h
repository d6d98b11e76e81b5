/* SFTP version 3 (draft-ietf-secsh-filexfer-02). Requests are sent without waiting, and a reply is
 * awaited only when it is needed; libssh2's own client waits out each in turn.
 *
 * Failures go to the head job's result. After one, requests are still sent and awaited for a few
 * seconds, even once the job is cancelled, so that it can clean up. */
#ifndef HCLRUN_COMM_SFTP_CLIENT_H
#define HCLRUN_COMM_SFTP_CLIENT_H

#include "comm/ssh/channel.h"
#include "keys/wire.h"

enum {
    SFTP_BLOCK_SIZE = 32768, /* what every server must take in one read or write */
    SFTP_FILES_AT_ONCE = 64, /* open together; sftp-server has a descriptor for each */
};

typedef enum {
    SFTP_OPEN = 3,
    SFTP_CLOSE = 4,
    SFTP_READ = 5,
    SFTP_WRITE = 6,
    SFTP_LSTAT = 7,
    SFTP_FSTAT = 8,
    SFTP_SETSTAT = 9,
    SFTP_FSETSTAT = 10,
    SFTP_OPENDIR = 11,
    SFTP_READDIR = 12,
    SFTP_REMOVE = 13,
    SFTP_MKDIR = 14,
    SFTP_STAT = 17,
    SFTP_RENAME = 18,
    SFTP_READLINK = 19,
    SFTP_SYMLINK = 20,
    SFTP_EXTENDED = 200,
} SftpVerb;

enum {
    SFTP_FOR_READING = 0x01,
    SFTP_FOR_WRITING = 0x02,
    SFTP_CREATE = 0x08,
    SFTP_TRUNCATE = 0x10,
    SFTP_EXCLUSIVE = 0x20,
};

enum {
    SFTP_OK = 0,
    SFTP_END_OF_FILE = 1,
    SFTP_NO_SUCH_FILE = 2,
    SFTP_DENIED = 3,
    SFTP_FAILURE = 4,
    SFTP_UNSUPPORTED = 8,
};

typedef struct {
    bool has_owner, has_mode, has_size;
    uint32_t uid, gid;
    uint32_t mode; /* with the file's type, as in st_mode */
    uint64_t size; /* 0 if it is not told */
} SftpAttributes;

typedef uint32_t SftpRequest;

typedef struct {
    uint32_t status; /* SFTP_FAILURE if no reply came, which has been reported */
    Wire body;       /* what follows the id, or a status's code. Good until the next sftp_await */
} SftpReply;

/* What a Windows host's default shell is. A parked client remembers it for later jobs. */
typedef enum {
    SHELL_UNKNOWN,
    SHELL_CMD,
    SHELL_POWERSHELL,
} WindowsShell;

typedef struct SftpQueue SftpQueue;

typedef struct {
    Chain *chain;
    Channel *channel;
    Arena *arena; /* lives until sftp_close */
    CommError *error;
    bool is_windows;
    WindowsShell shell;
    SftpQueue *queue;
} Sftp;

/* NULL after a failure. */
Sftp *sftp_open(Chain *chain);

/* Waits for the replies that are still due, and parks the channel if it is fit for another job. */
void sftp_close(Sftp *sftp);

static inline bool sftp_is_ok(const Sftp *sftp)
{
    return sftp->error->kind == COMM_OK;
}

/* Starts a request whose first field is `subject`, a path or a handle. Append the rest to the
 * result, then call sftp_send. */
GString *sftp_begin(Sftp *sftp, SftpVerb verb, Str subject);
SftpRequest sftp_send(Sftp *sftp);

/* The common requests. sftp_ask is for those that have only a subject. */
SftpRequest sftp_ask(Sftp *sftp, SftpVerb verb, Str subject);
SftpRequest sftp_ask_open(Sftp *sftp, const char *path, uint32_t flags, SftpAttributes attributes);
SftpRequest sftp_ask_read(Sftp *sftp, Str handle, uint64_t offset, uint32_t length);
SftpRequest sftp_ask_to_set(Sftp *sftp, SftpVerb verb, Str subject, SftpAttributes attributes);

/* Give each request to exactly one of these three. sftp_expect fails the job, as in sftp_refused,
 * whenever a reply other than SFTP_OK comes; it waits only while too much is under way. */
SftpReply sftp_await(Sftp *sftp, SftpRequest request);
void sftp_expect(Sftp *sftp, SftpRequest request, const char *action, const char *path);
void sftp_ignore(Sftp *sftp, SftpRequest request);

/* Waits for all that was expected or ignored. Returns sftp_is_ok. */
bool sftp_settle(Sftp *sftp);

/* Awaits the reply to an open. `*handle` lives as long as the client. */
SftpReply sftp_await_handle(Sftp *sftp, SftpRequest request, Str *handle);
SftpReply sftp_await_attributes(Sftp *sftp, SftpRequest request, SftpAttributes *attributes);

/* Both fail the job and return false. The first says "cannot ACTION PATH", and why. */
bool sftp_refused(Sftp *sftp, SftpReply reply, const char *action, const char *path);
bool sftp_garbled(Sftp *sftp);

SftpAttributes sftp_take_attributes(Wire *wire);
void sftp_put_attributes(GString *out, SftpAttributes attributes);

#endif
