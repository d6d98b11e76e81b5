/* Importing one instance, for the command and for import blocks. */
#ifndef HCLRUN_ENGINE_IMPORT_H
#define HCLRUN_ENGINE_IMPORT_H

#include "config/import.h"
#include "engine/module_tree.h"
#include "providers/provider.h"

/* The record of the instance at `address`, from a PROVIDER_IMPORT call that has a result. It lives
 * in `arena`, and its steps count as done. */
const Object *import_record(Arena *arena, const Address *address, const ProviderCall *call);

/* Asks the provider on this thread, and returns that record. `recorded` is the configuration as
 * the state leaves it, and must have a block for the request, whose `block` may be NULL. NULL after
 * an error. */
const Object *import_object(const ModuleTree *recorded, const ImportRequest *request);

#endif
