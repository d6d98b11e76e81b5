/* The settings of installed providers: their blocks, evaluated. */
#ifndef HCLRUN_ENGINE_PROVIDER_SETTINGS_H
#define HCLRUN_ENGINE_PROVIDER_SETTINGS_H

#include "engine/recorded_scope.h"
#include "providers/provider.h"

/* As `tree` has them. NULL if `provider`, a DECL_PROVIDER, is NULL or has no value there yet. */
const ProviderSettings *provider_settings_in(Arena *arena, const ModuleTree *tree,
                                             const Decl *provider);

/* A destroy evaluates no blocks, and an object goes before what its provider's settings come from
 * is replaced. So here resources are as the state has them. The data sources and ephemeral
 * resources that the settings need are read anew, since they often give short-lived credentials.
 *
 * Fill in `recorded`, and end with recorded_settings_close. */
typedef struct {
    RecordedScope recorded;
    bool *is_read_anew; /* by Decl.order */
    Diags problems;
} RecordedSettings;

/* The settings with which to read or destroy a recorded object. They are those of `tree`, which may
 * be NULL, if it knows them. NULL after an error. */
const ProviderSettings *recorded_settings_of(RecordedSettings *settings, const ModuleTree *tree,
                                             const Decl *provider, Arena *arena, Diags *diags);

void recorded_settings_close(RecordedSettings *settings);

/* Reports that the provider from `source` is needed, and that no init has installed it. */
void provider_report_missing(Diags *diags, Span span, Str source);

#endif
