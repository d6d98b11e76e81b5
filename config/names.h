/* What a reference names. Linking and evaluation both ask here, so a mistake reads the same in
 * both and is shown once. */
#ifndef HCLRUN_CONFIG_NAMES_H
#define HCLRUN_CONFIG_NAMES_H

#include "config/config.h"

/* Which of the names that no block declares have a meaning in some place. */
typedef struct {
    bool count;
    bool each;
    bool self;
} Surroundings;

/* The declaration that a reference names, or NULL. Reports nothing. */
const Decl *names_find(const Module *module, const Reference *reference);

/* Checks a reference for which names_find gave NULL: true for such as path.module, or count.index
 * where it applies. Otherwise reports why not, unless the module is damaged. */
bool names_check(const Module *module, const Reference *reference, Surroundings around,
                 Diags *diags);

/* Checks the key and attribute that follow a resource's name, as far as they are written out. */
void names_check_instance(const Decl *resource, const Reference *reference, Diags *diags);

#endif
