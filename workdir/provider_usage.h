/* What init and `hclrun providers` must know of the state. */
#ifndef HCLRUN_WORKDIR_PROVIDER_USAGE_H
#define HCLRUN_WORKDIR_PROVIDER_USAGE_H

#include "install/providers/usage.h"
#include "workdir/workdir.h"

/* For a Workdir whose configuration is loaded. Where its state cannot be opened, or without
 * `reads_state`, the configuration alone decides. With `for_tests`, no resource is left to
 * Terraform, since a test's state starts empty. */
ProviderUsage workdir_provider_usage(Workdir *workdir, bool reads_state, bool for_tests);

#endif
