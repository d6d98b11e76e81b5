/* Rules that several types use in Schema.check. Each reports what breaks it, and lets a null or
 * unknown value pass. Those that return bool return false once they have reported. */
#ifndef HCLRUN_SCHEMA_CHECKS_H
#define HCLRUN_SCHEMA_CHECKS_H

#include "schema/arguments.h"

bool check_whole_number(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                        Diags *diags);
void check_duration(const Arguments *arguments, const char *name, Severity severity, Diags *diags);
void check_not_empty(const Arguments *arguments, const char *name, Diags *diags);

/* `names` ends with NULL. */
bool check_exactly_one(const Arguments *arguments, const char *const *names, Diags *diags);

/* `value` is the argument `name`, or an item of it. `choices` ends with NULL. */
bool check_choice(const Arguments *arguments, const char *name, const Value *value,
                  const char *const *choices, Diags *diags);

/* No list holds a null, and no text but `content` a NUL, which no command or path can hold. */
void check_plain_text(const Arguments *arguments, Diags *diags);

#endif
