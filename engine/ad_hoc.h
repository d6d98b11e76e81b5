/* Runs one command on the host of each instance at an address, as the configuration and the state
 * have them now. */
#ifndef HCLRUN_ENGINE_AD_HOC_H
#define HCLRUN_ENGINE_AD_HOC_H

#include "engine/module_tree.h"
#include "steps/fleet/ad_hoc.h"

typedef struct {
    AdHocCommand command;
    Address address;
    const char *limit; /* the patterns of -limit, or NULL */
    /* Called for each instance as it ends. `number` is its place in address order. */
    void (*report)(void *context, size_t number, const AdHocResult *result);
    void *context;
} AdHocOptions;

/* `root` is from recorded_scope_root. Returns whether the command succeeded on every host; to find
 * none is an error. */
bool ad_hoc_run(ModuleInstance *root, const AdHocOptions *options);

#endif
