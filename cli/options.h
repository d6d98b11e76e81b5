/* Reading a command's flags and operands, and its help page. */
#ifndef HCLRUN_CLI_OPTIONS_H
#define HCLRUN_CLI_OPTIONS_H

#include "cli/command.h"

/* Adds `words`, which ends with NULL, to the flags and operands of `call`. */
bool options_parse(const Command *command, char *const *words, Invocation *call);

bool options_check_operands(const Command *command, Invocation *call);

void options_help(GString *out, const Command *command);

#endif
