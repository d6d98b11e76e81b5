/* Values for the root module's variables, from every source, in Terraform's precedence. */
#ifndef HCLRUN_CONFIG_INPUTS_H
#define HCLRUN_CONFIG_INPUTS_H

#include "config/config.h"

/* A -var or a -var-file. */
typedef struct {
    bool is_file;
    const char *text;
} InputFlag;

typedef struct {
    const InputFlag *flags; /* in command-line order */
    size_t flag_count;
    /* Asks for a required variable that has no value; false for no answer. May be NULL. */
    bool (*ask)(Arena *arena, const Decl *variable, Str *answer);
    bool missing_is_unknown; /* rather than an error */
} InputOptions;

/* An object with the accepted value (see variable_accept) of every root variable, or NULL. */
const Value *inputs_collect(Arena *arena, const Config *config, const InputOptions *options,
                            Diags *diags);

#endif
