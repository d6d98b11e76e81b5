/* The settings of installed providers: their blocks, evaluated. */
#ifndef HCLRUN_ENGINE_PROVIDER_SETTINGS_H
#define HCLRUN_ENGINE_PROVIDER_SETTINGS_H

#include "engine/fresh_scope.h"
#include "providers/provider.h"

/* As `tree` has them. NULL if `provider`, a DECL_PROVIDER, is NULL or has no value there yet. */
const ProviderSettings *provider_settings_in(Arena *arena, const ModuleTree *tree,
                                             const Decl *provider);

/* The settings with which to read or destroy a recorded object. They are those of `tree`, which may
 * be NULL, if it knows them. Otherwise they are those of `scope`: a destroy evaluates no blocks,
 * and an object goes before what the settings come from is replaced. NULL after an error. */
const ProviderSettings *recorded_settings_of(FreshScope *scope, const ModuleTree *tree,
                                             const Decl *provider, Arena *arena, Diags *diags);

/* Reports that the provider from `source` is needed, and that no init has installed it. */
void provider_report_missing(Diags *diags, Span span, Str source);

#endif
