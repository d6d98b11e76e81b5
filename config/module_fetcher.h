/* How init gives the loader the modules that are neither local nor in git. */
#ifndef HCLRUN_CONFIG_MODULE_FETCHER_H
#define HCLRUN_CONFIG_MODULE_FETCHER_H

#include "base/source.h"

/* In Terraform's data folder. */
#define MODULE_MANIFEST "modules/modules.json"

typedef struct {
    Str key; /* Terraform's name for the call: a.b for module.a.module.b */
    Str source;
    Str constraints; /* or empty */
    Span span;
    /* In an upgrade, what is there already and would do; else empty. */
    Str installed_folder;
    Str installed_version;
} ModuleRequest;

typedef struct ModuleFetcher ModuleFetcher;
struct ModuleFetcher {
    /* False if the source is of no kind that it knows. Otherwise it stores the module's folder,
     * which is empty after an error that it has reported. */
    bool (*fetch)(const ModuleFetcher *fetcher, const ModuleRequest *request, Str *folder);
    void *context;
};

#endif
