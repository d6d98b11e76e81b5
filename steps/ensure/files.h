/* What the types that write files share: their arguments, diffs and jobs. */
#ifndef HCLRUN_STEPS_ENSURE_FILES_H
#define HCLRUN_STEPS_ENSURE_FILES_H

#include "steps/ensure/host_path.h"

enum {
    /* Nobody reviews a longer diff, and a plan keeps it for each host. */
    MAX_DIFF_BYTES = 128 << 10
};

// clang-format off
#define PATH_FIELD(what) {"path", &type_string, FIELD_REQUIRED, what " on the host; ~/ is the home folder."}

#define ABSENT_FIELD(summary) {"absent", &type_bool, FIELD_OPTIONAL, summary, "false"}

#define OWNER_FIELDS(whose)                                                                        \
    {"owner", &type_string, FIELD_OPTIONAL, "The owner of " whose ", as a name or a number."},     \
    {"group", &type_string, FIELD_OPTIONAL, "The group of " whose ", as a name or a number."}

#define URL_FIELDS                                                                                 \
    {"url", &type_string, FIELD_OPTIONAL, "Where the host fetches it, with curl or wget."},        \
    {"sha256", &type_string, FIELD_OPTIONAL, "The checksum that what `url` gives must have."}

#define GUARD_FIELDS                                                                               \
    {"validate", &type_string, FIELD_OPTIONAL | FIELD_SHELL,                                       \
     "A command that must accept a staged copy, `$FILE`, before it replaces anything."},           \
    {"verify", &type_string, FIELD_OPTIONAL | FIELD_SHELL,                                         \
     "A command that must succeed once the file is in place, or the old one is put back."}
// clang-format on

/* For Schema.check: the rules for URL_FIELDS, and that at most one of `names` is set. */
void files_check_url(const Arguments *arguments, Diags *diags);
void files_check_at_most_one(const Arguments *arguments, const char *const *names, Diags *diags);

/* Whether `absent` is false for certain, so that the step needs its content. */
bool files_are_wanted(const Arguments *arguments);

/* Reports the argument if such a step lacks it. */
void files_check_needed(const Arguments *arguments, const char *name, Diags *diags);

/* An upload to the step's path, with its owner and group, and the argument `mode_name` as the mode.
 */
Transfer files_transfer(const Ensure *ensure, const char *mode_name);

#define LINES_ARE_SENSITIVE "(lines not shown: they are sensitive)"
#define LINES_ARE_PRIVATE "(lines not shown: not all may read the file)"

bool files_all_may_read(unsigned mode);

/* Whether a step says that what it writes is sensitive, or gives it as such a value. */
bool files_text_is_secret(const Arguments *arguments);

/* For `probe`: makes no diff of the path if the step's text is secret, or if its `mode` does not
 * let all read it. steps/plan/privacy.h takes back the diffs that steps elsewhere forbid. */
void files_note_secrets(Ensure *ensure);

/* One side of a diff. */
typedef struct {
    bool exists;
    unsigned mode;
    uint64_t size;
    const Str *text; /* NULL if it is not at hand */
} FileVersion;

/* Whether the lines of the two may be shown, as far as their modes and sizes tell. */
bool files_may_show(const Ensure *ensure, const FileVersion *old, const FileVersion *new);

/* Adds the diff, or else says why there is none. */
void files_add_diff(Ensure *ensure, const FileVersion *old, const FileVersion *new);

/* The same in two parts, for versions that have no `text`. The first returns whether the hunks are
 * to follow. */
bool files_begin_diff(Ensure *ensure, const FileVersion *old, const FileVersion *new, bool is_text);
void files_add_hunks(Ensure *ensure, const GString *hunks);

/* What differs between `file` and the transfer's mode, owner and group: text such as "mode 0600 ->
 * 0644, owner root -> app", or NULL. */
const char *files_metadata_change(const Ensure *ensure, const RemoteFile *file,
                                  const Transfer *wanted);

/* As chown takes it; empty if the transfer has neither. */
const char *files_owner(const Ensure *ensure, const Transfer *transfer);

/* Makes `job` a call with the functions of files.sh, and the type's own. */
void files_begin_job(const Ensure *ensure, Job *job);

/* The same for a change to the step's file, under its `validate` and `verify`. `expected` is the
 * SHA-256 that the file must still have, "missing", or empty for any. */
void files_begin_guarded_job(const Ensure *ensure, Job *job, const char *expected);

/* Has that job replace the file with `transfer`, or with what the step's `url` gives. */
void files_upload(const Ensure *ensure, Job *job, const Transfer *transfer);

/* A request line: `function` with a path, and then the words up to a NULL. */
G_GNUC_NULL_TERMINATED Str files_request(const Ensure *ensure, const char *function,
                                         const char *path, ...);

/* Appends `more` to `*lines`. */
void files_add_lines(const Ensure *ensure, Str *lines, Str more);

#endif
