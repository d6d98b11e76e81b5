/* What `hclrun providers` prints: a tree of the modules, each with the providers that it names. */
#ifndef HCLRUN_VIEWS_TEXT_PROVIDERS_H
#define HCLRUN_VIEWS_TEXT_PROVIDERS_H

#include "install/providers/usage.h"

#include <stdio.h>

void providers_view(FILE *out, const Config *config, const ProviderUsage *usage,
                    const DependencyLock *lock);

#endif
