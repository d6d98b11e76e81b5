/* Values for the root module's variables, from every source, in Terraform's precedence. */
#ifndef HCLRUN_CONFIG_INPUTS_H
#define HCLRUN_CONFIG_INPUTS_H

#include "config/config.h"

typedef enum {
    INPUT_UNSET,
    INPUT_AMBIENT, /* from the environment, or a file that loads by itself */
    INPUT_TYPED,   /* from a flag, or an answer */
} InputOrigin;

typedef struct {
    /* Asks for a required variable that has no value; false for no answer. May be NULL. */
    bool (*ask)(Arena *arena, const Decl *variable, Str *answer);
    bool missing_is_unknown; /* rather than an error */
    InputOrigin *origins;    /* filled in by Decl.slot, unless it is NULL */
    const Value **as_given;  /* likewise, before conversion; an unset one's is NULL */
    Span *given_at;          /* likewise; the source of a flag is named as "-var size" */
} InputOptions;

/* An object with the accepted value (see variable_accept) of every root variable, or NULL. */
const Value *inputs_collect(Arena *arena, const Config *config, const InputOptions *options,
                            Diags *diags);

/* The accepted value of one root variable while `config` is still loading; NULL if it has none. */
const Value *inputs_early(Arena *arena, const Config *config, const Decl *variable, Diags *diags);

/* Whether this is a variable file's name: *.tfvars, *.tfvars.json or *.provvars. */
bool inputs_is_file(const char *path);

/* The same, or that of an encrypted one. */
bool inputs_is_file_in_any_form(const char *path);

/* Reports what is wrong in one variable file. */
void inputs_check_file(Arena *arena, const Config *config, const Source *file, Diags *diags);

/* The same for the files that load by themselves, as warnings only. */
void inputs_review(Arena *arena, const Config *config, Diags *diags);

/* For tests, which take values for variables that no module declares: what the sources say of any
 * name. The files that load by themselves from `folder`, unless it is NULL, outrank all others. */
typedef struct InputSources InputSources;
const InputSources *inputs_gather(Arena *arena, const LoadOptions *options, const char *folder,
                                  Diags *diags);

/* The value as it is given, and where; NULL if there is none. */
const Value *inputs_find(Arena *arena, const InputSources *sources, const Decl *variable,
                         Span *where, Diags *diags);

#endif
