/* A subcommand: one file, one descriptor, and a line in cli/commands/list.c. */
#ifndef HCLRUN_CLI_COMMAND_H
#define HCLRUN_CLI_COMMAND_H

#include "base/diag.h"
#include "mask/secrets.h"

/* A flag, written -name or --name, with its value after `=` or as the next word. */
typedef struct {
    const char *name;
    const char *value; /* the value's name in help; NULL for a switch, which also takes =false */
    const char *help;
} Option;

/* The help of a flag that is there so that Terraform's scripts run. */
#define IGNORED_FLAG "Accepted for Terraform's sake, and ignored."

/* Such flags that Terraform has on many commands. */
extern const Option ignored_options[];

typedef struct {
    const Option *option;
    const char *value; /* "true" or "false" for a switch */
} Flag;

typedef struct {
    Arena *arena;     /* the run's */
    Diags diags;      /* main prints whatever the command leaves here */
    Secrets *secrets; /* those met so far, which are masked in all that is shown */
    Flag *flags;      /* in command-line order */
    size_t flag_count;
    const char **operands;
    size_t operand_count;
    const char *cwd; /* before -chdir */
    bool color;      /* standard output is a terminal, and neither -no-color nor NO_COLOR is set */
} Invocation;

typedef struct {
    const char *name;     /* "plan", or "state list" */
    const char *operands; /* for help: "ADDRESS..." */
    size_t min_operands;
    size_t max_operands;
    const char *summary;
    const char *example;
    const Option *options[8]; /* lists that each end with a zeroed entry; -no-color is implied */
    int (*run)(Invocation *call); /* returns the exit status */
} Command;

/* In the order of the help page; ends with NULL. */
extern const Command *const commands[];

/* The last value given, or `fallback`. */
const char *flag_text(const Invocation *call, const char *name, const char *fallback);
bool flag_on(const Invocation *call, const char *name, bool fallback);

#endif
