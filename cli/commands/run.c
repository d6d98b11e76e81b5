#include "cli/interrupt.h"
#include "cli/workdir_flags.h"
#include "engine/ad_hoc.h"
#include "views/ad_hoc.h"

#include <stdlib.h>

static bool run_on_hosts(Invocation *call, Workdir *workdir)
{
    AdHocView *view =
        ad_hoc_view_new(call->arena, call->secrets, flag_on(call, "json", false), call->color);
    AdHocOptions options = {
        .command = {.words = call->operands + 1,
                    .word_count = call->operand_count - 1,
                    .sudo = flag_on(call, "sudo", false)},
        .limit = flags_limit(call),
        .report = ad_hoc_view_add,
        .context = view,
    };
    if (!address_parse(call->arena, str_of(call->operands[0]), &options.address, &call->diags))
        return false;
    ModuleInstance *root = workdir_recall(workdir);
    if (!root || call->diags.error_count)
        return false;
    interrupt_watch_apply();
    bool succeeded = ad_hoc_run(root, &options);
    ad_hoc_view_end(view);
    return succeeded;
}

static int run_command(Invocation *call)
{
    Workdir workdir;
    bool ok = flags_workdir(call, NULL, &workdir) && run_on_hosts(call, &workdir);
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option own_options[] = {
    {"limit", "PATTERNS", LIMIT_HELP},
    {"sudo", NULL, "Act as root."},
    {"parallelism", "N", "Run it on at most N hosts at once (default 10)."},
    {"json", NULL, "Print a line of JSON for each instance."},
    {0},
};

const Command command_run = {
    .name = "run",
    .operands = "ADDRESS -- COMMAND...",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .summary = "Run a command on the host of each instance. The state is left as it is.\n"
               "One word after -- is a shell command; several are passed each as it is.",
    .example = "hclrun run -limit 'web*' task.node -- 'df -h /'",
    .options = {own_options, variable_options, external_options, state_options},
    .run = run_command,
};
