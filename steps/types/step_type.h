/* What a type of step supplies: a schema, its traits, a description for the plan, and a Job. Names,
 * rerun, retries, capture and masking are the same for all types, and come from steps/. */
#ifndef HCLRUN_STEPS_TYPES_STEP_TYPE_H
#define HCLRUN_STEPS_TYPES_STEP_TYPE_H

#include "comm/job/job.h"
#include "schema/schema.h"

/* The ways in which a step can change. Each has a digest of its own, so a plan can say which.
 * States record them in this order. */
typedef enum {
    ASPECT_COMMANDS,
    ASPECT_ENVIRONMENT,
    ASPECT_CONTENT, /* and the local files that the step reads */
    ASPECT_PLACE,
    ASPECT_PERMISSIONS,
    ASPECT_HOST,
    /* The names of those files. They matter only when the files are missing. */
    ASPECT_SOURCE_NAMES,
    ASPECT_COUNT,
} Aspect;

/* An argument that changes the step when it changes. */
typedef struct {
    const char *name;
    Aspect aspect;
    bool names_files;   /* a local path, or a list of them */
    const char *called; /* in a plan's reasons, if the aspect's usual name does not fit */
} TrackedField;

/* What counts of a step's sources. */
typedef struct {
    TreeFilter filter; /* a type leaves `omitted` and `omitted_opening` to steps/ */
    bool counts_execute_bit;
    bool is_unknown; /* these depend on an argument that is */
} SourceRules;

typedef struct Description Description;
struct Description {
    const Arguments *arguments; /* any may be unknown */
    GString *text;              /* lines, each ended by a newline */
    /* Appends a string, masked. `span` is where it is written, which stands in for an unknown. */
    void (*show)(Description *description, const Value *string, Span span);
    void (*show_text)(Description *description, Str text, bool sensitive);
};

typedef struct {
    Schema schema;
    const TrackedField *tracked; /* ends with a zeroed entry */

    bool has_output;   /* it runs commands, whose output is logged */
    bool writes_local; /* it may write files on this machine */
    /* With `writes_local`, the argument that names all that it writes; NULL if that may be any
     * file. */
    const char *written_path;
    /* It changes nothing that a later step's arguments could depend on, so a run of such steps is
     * sent without waiting for each answer. */
    bool may_pipeline;
    /* It is the start of an EnsureType, which is judged by its host and has no `prepare`. */
    bool converges;

    void (*describe)(Description *description);
    /* Sets the job's kind, and its command or transfer. Every argument is known and has passed the
     * schema's check. */
    bool (*prepare)(Arena *arena, const Arguments *arguments, Job *job, Diags *diags);
    /* Optional. Any argument may be unknown. */
    SourceRules (*source_rules)(Arena *arena, const Arguments *arguments);
    /* Optional: says in the log what `job` is about to do. */
    void (*announce)(Description *description, const Job *job);
    /* Optional: the argument that JobResult.entry counts in. `*is_text` is set if its items are
     * commands, and not paths. */
    const char *(*entry_argument)(const Arguments *arguments, bool *is_text);
} StepType;

extern const StepType provisioner_local_exec, provisioner_remote_exec;
extern const StepType provisioner_file, provisioner_download, provisioner_reboot;

static inline const StepType *step_type_of(const Schema *schema)
{
    return (const StepType *)schema;
}

extern const char *const rerun_choices[];

// clang-format off
#define ATTEMPT_FIELDS                                                                             \
    {"timeout", &type_string, FIELD_OPTIONAL, "A duration after which the step is ended."},        \
    {"retries", &type_number, FIELD_OPTIONAL, "Further attempts after a failure.", "0"},           \
    {"retry_delay", &type_string, FIELD_OPTIONAL, "The pause between attempts.", "2s"}

#define STEP_FIELDS                                                                                \
    {"name", &type_string, FIELD_OPTIONAL, "Names the step in plans, logs and `steps`."},          \
    {"rerun", &type_string, FIELD_OPTIONAL,                                                        \
     "When it runs again: \"on_change\" (the default in .prov), \"once\" or \"always\".",          \
     .choices = rerun_choices},                                                                    \
    {"rerun_on", &type_dynamic, FIELD_OPTIONAL | FIELD_KEYWORD,                                    \
     "The earlier steps that make it run again; by default any."},                                 \
    ATTEMPT_FIELDS

#define COMMAND_FIELDS                                                                             \
    {"environment", &type_string_map, FIELD_OPTIONAL, "Variables to set, byte for byte."},         \
    {"valid_exit_codes", &type_number_list, FIELD_OPTIONAL,                                        \
     "The exit statuses that mean success; by default only 0."},                                   \
    {"capture", &type_bool, FIELD_OPTIONAL,                                                        \
     "Records stdout, stderr and exit_code as steps.NAME.", "false"},                              \
    {"sensitive", &type_bool, FIELD_OPTIONAL,                                                      \
     "Keeps the output out of the log, and marks what is captured.", "false"}

#define SUDO_FIELDS                                                                                \
    {"sudo", &type_bool, FIELD_OPTIONAL,                                                           \
     "Acts as root on the host; by default as the connection says.", "false"},                     \
    {"sudo_user", &type_string, FIELD_OPTIONAL, "With sudo, acts as this user instead of root."},  \
    {"sudo_password", &type_string, FIELD_OPTIONAL | FIELD_SENSITIVE, "The password for sudo."}
// clang-format on

#define LONE_CR_PROBLEM "its lines end in CR alone, and must end in LF or CRLF"

/* A shell would take all such lines for one, and run nothing if that starts with a comment. A CR
 * in quotes, or one among many LFs, is data. */
bool has_cr_line_ends(Str text);

/* The rules for STEP_FIELDS and for COMMAND_FIELDS. */
void check_step_fields(const Arguments *arguments, Diags *diags);
void check_command_fields(const Arguments *arguments, Diags *diags);

/* transfer.c: the rules for an octal mode and for `exclude`, and what those make of a source. */
bool mode_parse(Str text, unsigned *mode);
void check_mode(const Arguments *arguments, const char *name, Diags *diags);
void check_exclude(Arena *arena, const Arguments *arguments, Diags *diags);
SourceRules transfer_source_rules(Arena *arena, const Arguments *arguments);

/* Fills in what COMMAND_FIELDS set. */
void prepare_command(Arena *arena, const Arguments *arguments, JobCommand *command);

/* "with sudo" or "as USER", between `before` and `after`; nothing for a step that uses no sudo. */
void describe_sudo(Description *description, const char *before, const char *after);

void describe_argument(Description *description, const char *name);
void describe_on_one_line(Description *description, const char *name);

/* Spells them as \n and \r, from the offset `start` on. */
void escape_line_breaks(GString *text, size_t start);

/* Each item of a list on a line of its own, after `prefix`. */
void describe_items(Description *description, const char *name, const char *prefix);

#endif
