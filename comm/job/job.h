/* One provisioner step as plain bytes, and what is heard of it. Optional text is NULL when unset.
 * C strings hold no NUL, so the caller refuses values that do. */
#ifndef HCLRUN_COMM_JOB_JOB_H
#define HCLRUN_COMM_JOB_JOB_H

#include "comm/job/error.h"
#include "comm/job/target.h"
#include "runner/runner.h"

typedef enum {
    JOB_LOCAL,
    JOB_REMOTE,
    JOB_UPLOAD,
    JOB_DOWNLOAD,
    JOB_CALL, /* of shell functions, on a Unix host */
} JobKind;

typedef struct {
    const char *name; /* [A-Za-z_][A-Za-z0-9_]*, for a remote command */
    const char *value;
} EnvVar;

/* For JOB_LOCAL and JOB_REMOTE. Standard input is at its end. */
typedef struct {
    const EnvVar *environment; /* added to what the command inherits */
    size_t environment_count;
    const int *valid_exit_codes; /* none means {0} */
    size_t valid_exit_code_count;

    /* Local only. */
    const char *const *argv; /* ends in NULL; argv[0] is looked up in PATH */
    const char *working_dir;

    /* Remote only. For a Unix host, CRLF becomes LF here, and a first line of #! is honoured. */
    const Str *entries; /* `inline` entries, which share a shell; or the text of each script */
    size_t entry_count;
    bool are_scripts;   /* each entry runs on its own, and the first that fails ends the job */
    bool stop_on_error; /* the same for inline entries */
    bool is_captured;   /* its output must hold nothing but its own */
    bool pty;
    bool expect_disconnect; /* a connection lost once the command has begun is a success */
    bool reboots; /* with that: the job ends when the host is back. It is a chain by itself. */
} JobCommand;

/* What an uploaded folder goes without. */
typedef struct {
    /* NULL, or ends in NULL. An item with a slash is the path of one file. Any other is a name in
     * whichever folder, or a pattern for names if it starts with a star. */
    const char *const *omitted;
    Str omitted_opening; /* each file that starts with this, unless it is empty */
    /* Optional: judges any other entry on this machine. Any thread may call it. */
    bool (*omits)(const void *context, const char *path);
    const void *context;
    bool omits_git;
    const GRegex **excluded; /* each matches paths from the folder's top */
    size_t excluded_count;
} TreeFilter;

/* Where an uploaded folder that has a name goes. */
typedef enum {
    FOLDER_BY_NAME,          /* always into its destination */
    FOLDER_AS_WITH_SCP,      /* the host decides on one of the next two */
    FOLDER_AS_DESTINATION,   /* since that was missing */
    FOLDER_INTO_DESTINATION, /* since that was there */
} FolderPlacement;

typedef struct LocalEntry LocalEntry;
typedef struct DownloadClaims DownloadClaims;

/* For JOB_UPLOAD and JOB_DOWNLOAD. A remote path may start with ~/; a local one is used as it is.
 * A source folder is copied into the destination by its name; with a final slash, its contents. */
typedef struct {
    const char *source; /* NULL to upload `content` */
    Str content;
    const char *destination;
    const char *owner; /* a name or a number */
    const char *group;
    bool in_place; /* a file that exists is written into, never renamed over */

    /* See transfer_mode_rule. Folders get their source's mode. */
    bool has_mode;
    unsigned mode;
    bool is_sensitive;        /* `content` is */
    bool source_affects_mode; /* of a file that is replaced */

    /* Uploads only. */
    FolderPlacement placement;
    const LocalEntry *tree; /* `source` as it was listed; if NULL, it is listed with `filter` */
    TreeFilter filter;

    /* Downloads only. */
    DownloadClaims *claims; /* or NULL */
    const char *step;       /* its name there */
} Transfer;

typedef enum {
    CALL_CHANGES, /* it prints nothing, so later jobs are sent without waiting for it */
    CALL_RUNS,    /* its last request runs commands with _try, whose output is the job's */
    CALL_ASKS,    /* it changes nothing, and its output is data; see inquiry.h */
} CallKind;

/* For JOB_CALL: lines for the shell that serves the job, whose functions they may use. A line that
 * fails is the job's failure, and what the host wrote to stderr is the reason. */
typedef struct {
    CallKind kind;
    const char *const *libraries; /* the text of further functions; NULL, or ends in NULL */
    Str opening;                  /* whole lines */
    bool uploads;                 /* the job's `transfer` comes next */
    Str closing;                  /* whole lines */
    bool asks_commands;           /* a CALL_ASKS that runs a user's commands */

    /* For the upload of a single file, each NULL or a function of files.sh's kind. */
    const char *writer;   /* makes the content on the host */
    const char *replacer; /* is called in place of _replace */
} JobCall;

typedef enum {
    STREAM_STDOUT,
    STREAM_STDERR,
} Stream;

typedef struct {
    CommError error; /* of kind COMM_OK after success */
    bool began;      /* false if it is certain that nothing was done */
    int exit_code;   /* of a command that exited; otherwise -1 */
    int entry;       /* with stop_on_error or scripts, the entry that failed; otherwise -1 */
    /* "TYPE BASE64": the key with which the target proved itself, or the one that its certificate
     * is for. Set for a remote job that began, and with COMM_OTHER_MACHINE; otherwise maybe NULL.
     */
    const char *host_key;
    FolderPlacement placement; /* what FOLDER_AS_WITH_SCP has come to, if the host was asked */
} JobResult;

typedef struct Job Job;

/* All run on the main thread, and their arguments are good only during the call. All but `done`
 * may be NULL. */
typedef struct {
    /* An attempt to connect failed and will be repeated. Each reason is told once. */
    void (*retrying)(Job *job, const char *reason);
    /* A login was made for this job, to "user@host:port". Jobs that share it are not told. */
    void (*connected)(Job *job, const char *login);
    /* The jobs before it in its chain have succeeded, and its host is connected. */
    void (*started)(Job *job);
    /* Raw bytes, cut anywhere. The command is held up while the main thread is behind. */
    void (*output)(Job *job, Stream stream, Str bytes);
    /* A few times a second during a long transfer. `total` is 0 if it is not known. */
    void (*progress)(Job *job, uint64_t done, uint64_t total);
    /* Exactly once, and last: the job may be freed in it, and other jobs started. */
    void (*done)(Job *job, const JobResult *result);
} JobCallbacks;

struct Job {
    JobKind kind;
    const Target *target; /* but for JOB_LOCAL */
    JobCommand command;
    Transfer transfer;
    JobCall call;
    int64_t timeout_ms; /* from `started`; 0 for none */
    bool sudo;
    const char *sudo_user; /* in place of root; it holds no ', \, ! or control character */
    const char *sudo_password;
    /* Over SFTP nothing cleans up after a lost connection. So the names of temporary files hold
     * `tag`, which no job that runs at the same time has, and a later job removes what has it. */
    char tag[17];
    bool may_find_leftovers;
    bool is_retry; /* so it gets the whole of its target's timeout, however long that has been down
                    */

    const JobCallbacks *callbacks;
    void *context; /* the caller's */
};

#endif
