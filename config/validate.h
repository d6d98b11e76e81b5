/* Finds the mistakes that need no variable values, state or hosts. */
#ifndef HCLRUN_CONFIG_VALIDATE_H
#define HCLRUN_CONFIG_VALIDATE_H

#include "config/scope.h"

/* Evaluates every declaration once with variables and results unknown, and adds the warnings. */
void config_validate(Arena *arena, const Config *config, Diags *diags);

#endif
