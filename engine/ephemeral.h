/* Ephemeral resources. Each plan and each apply opens its own, and closes them at its end. */
#ifndef HCLRUN_ENGINE_EPHEMERAL_H
#define HCLRUN_ENGINE_EPHEMERAL_H

#include "engine/module_tree.h"

/* Opens each instance of the block, and gives it its value. One whose arguments are not known yet
 * is unknown. False after an error. */
bool ephemeral_open(ModuleInstance *instance, const Decl *decl);

/* Both accept NULL. The first renews those whose time has come. */
void ephemeral_renew(ModuleTree *tree);
void ephemeral_close_all(ModuleTree *tree);

#endif
