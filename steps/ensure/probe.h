/* The questions of all the steps that one shell can answer. */
#ifndef HCLRUN_STEPS_ENSURE_PROBE_H
#define HCLRUN_STEPS_ENSURE_PROBE_H

#include "comm/posix/listing.h"
#include "steps/ensure/ensure.h"

/* The questions about paths, which host_path.c gathers and asks together. */
typedef struct {
    GHashTable *by_name; /* of HostPath; NULL while there is none */
    HostPath **paths;
    size_t count;
    const Answer *host;
    const Answer **places;
    size_t place_count;
    Listing listing;
} PathQuestions;

/* What is learnt of a host along with any path. */
typedef struct {
    Str home;          /* what ~ stands for */
    Str real_homes[3]; /* where the login starts, that and $HOME, with their links resolved */
    unsigned umask;
    Str machine; /* the same through any login and address */
} HostBasics;

struct Probe {
    Job job;
    Inquiry *inquiry; /* of the current round */
    Ensure **members;
    size_t member_count;
    PathQuestions paths;
    HostBasics host;
    GString *output;
    bool is_alone; /* it takes no further member */
    bool has_asked_further;
    CommError failure; /* its text is in the survey's arena */
};

/* Has the step fail if `answer` does. Returns it. */
const Answer *ensure_need(Ensure *ensure, const Answer *answer);

#endif
