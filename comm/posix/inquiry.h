/* Many questions to a Unix host, which are asked and answered in one round trip. A question is a
 * shell command that changes nothing. One that fails does not disturb the others. */
#ifndef HCLRUN_COMM_POSIX_INQUIRY_H
#define HCLRUN_COMM_POSIX_INQUIRY_H

#include "comm/job/job.h"

/* tools.sh, with _need and _find_hasher. Questions may use them unasked. */
extern const char shell_tools[];

typedef struct {
    Str text; /* what it wrote to stdout */
    int status;
    Str complaint; /* what it wrote to stderr */
} Answer;

typedef struct {
    Arena *arena;
    GString *lines;
    const char **libraries;
    size_t library_count;
    Answer **answers;
    size_t count;
    bool asks_commands; /* of a user's */
    Str end;            /* of each answer: a random text that no file holds */
} Inquiry;

/* It lives in `arena`, with its answers. */
Inquiry *inquiry_new(Arena *arena);

/* Lets later questions use the functions of `library`, which each shell is sent once. */
void inquiry_use(Inquiry *inquiry, const char *library);

/* `command` is one simple command, with its words quoted as in script.h. It runs in a subshell,
 * with no input. inquiry_read fills in the answer. */
const Answer *inquiry_ask(Inquiry *inquiry, Str command);

/* The same for a user's commands, which get the environment of `command`, and are ended if the job
 * is. The answer has only a status. */
const Answer *inquiry_ask_status(Inquiry *inquiry, const JobCommand *command, Str text);

/* What to send. */
JobCall inquiry_call(const Inquiry *inquiry);

/* The answers point into `output`. False if it makes no sense. */
bool inquiry_read(Inquiry *inquiry, Str output);

/* Why a question failed, as one line. */
const char *answer_failure(Arena *arena, const Answer *answer);

#endif
