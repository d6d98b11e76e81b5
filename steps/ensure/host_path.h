/* What is at a path on a host. Steps that spell a path alike share one HostPath. */
#ifndef HCLRUN_STEPS_ENSURE_HOST_PATH_H
#define HCLRUN_STEPS_ENSURE_HOST_PATH_H

#include "steps/ensure/probe.h"

struct HostPath {
    const char *written; /* without a final slash */
    const char *shown;
    bool wants_sha256;
    bool is_private; /* some step's text for it is secret */
    bool is_closed;  /* some step gives it a mode that does not let all read it */

    bool is_denied;        /* a folder on the way cannot be entered */
    bool is_link;          /* itself */
    bool is_target_denied; /* a folder on the way from that link cannot be entered */
    Str target;            /* of that link */
    RemoteFile file;       /* what it leads to */
    /* Absolute, with the links among its folders resolved; and with its own resolved too. */
    Str place, final_place;
    bool is_direct; /* no link is on the way */

    struct EditedFile *edited; /* for edit.c; or NULL */
};

/* For `probe`: sets `ensure->path` to that of the argument. */
HostPath *host_path_probe(Ensure *ensure, const char *argument);

/* Asks for at most `size` bytes of the file at `path`; none if it is no regular file. */
const Answer *host_path_ask_content(Ensure *ensure, const char *path, size_t size);

/* For survey.c: before and after the first round. The second returns NULL, or what went wrong. */
void host_paths_ask(Probe *probe);
const char *host_paths_read(Probe *probe);

/* For a step that follows a link at its path. Fails it if what that leads to cannot be seen. */
bool host_path_can_follow(Ensure *ensure);

/* Fails the step since its path holds something other than `wanted`, such as "a file". With
 * `follows_link`, a link counts as what it leads to. */
void host_path_refuse_kind(Ensure *ensure, const char *wanted, bool follows_link);

/* "a folder", and the like, for a st_mode. */
const char *host_path_kind(unsigned mode);

/* To end a problem with, where root might succeed. */
const char *host_path_sudo_hint(const Ensure *ensure);

/* For Schema.check: the argument is not empty, and unless `is_folder`, does not end in a slash. */
void host_path_check(const Arguments *arguments, const char *name, bool is_folder, Diags *diags);

#endif
