#include "views/text/providers.h"
#include "cli/workdir_flags.h"
#include "workdir/provider_usage.h"

#include <stdlib.h>

static bool list(Invocation *call, Workdir *workdir)
{
    workdir->options.load.providers = NULL;
    const DependencyLock *lock = dependency_lock_read(call->arena, NULL, &call->diags);
    if (!lock || !workdir_load(workdir))
        return false;
    ProviderUsage usage = workdir_provider_usage(workdir, true, false);
    providers_view(stdout, workdir->config, &usage, lock);
    return call->diags.error_count == 0;
}

static int run_providers(Invocation *call)
{
    Workdir workdir;
    bool ok = flags_workdir(call, NULL, &workdir) && list(call, &workdir);
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option options[] = {
    {"test-directory", "FOLDER", IGNORED_FLAG},
    {0},
};

const Command command_providers = {
    .name = "providers",
    .summary = "List the providers of each module and of the state, and which are installed.",
    .example = "hclrun providers",
    .options = {options, variable_options, external_options, state_options},
    .run = run_providers,
};
