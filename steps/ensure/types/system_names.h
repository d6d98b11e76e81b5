/* The names of packages, services, users and groups, which a host's tools must take as they are. */
#ifndef HCLRUN_STEPS_ENSURE_TYPES_SYSTEM_NAMES_H
#define HCLRUN_STEPS_ENSURE_TYPES_SYSTEM_NAMES_H

#include "steps/ensure/ensure.h"

typedef struct {
    const char *marks;        /* what it may hold beside letters and digits */
    const char *barred_first; /* those of the marks that may not start it; or NULL */
    const char *barred_last;
    bool bars_numbers; /* the tools would take one for an id */
    const char *wording;
} NameRule;

/* Checks a string argument, or each string of a list. */
void check_names(const Arguments *arguments, const char *argument, const NameRule *rule,
                 Diags *diags);

/* Fails the step if its label stands in for `argument`, and breaks the rule. */
bool label_is_valid(Ensure *ensure, const char *argument, const NameRule *rule);

/* The argument `name`, or else the step's label. */
const char *name_or_label(const Ensure *ensure);

enum {
    ENTRY_NAME = 0,
    ENTRY_ID = 2,
    GROUP_MEMBERS = 3,
    USER_GID = 3,
    USER_HOME = 5,
    USER_SHELL = 6,
    ENTRY_FIELDS = 7,
};

/* A line of passwd or group. The fields that it lacks are empty. */
typedef struct {
    bool exists;
    const char *fields[ENTRY_FIELDS];
} AccountEntry;

AccountEntry account_entry_parse(Arena *arena, Str line);

/* account.sh, for users and groups. */
extern const char account_library[];
extern const NameRule account_name_rule;

/* A numeric argument in decimal; NULL if it is unset. */
const char *id_argument(const Ensure *ensure, const char *argument);

#endif
