#include "cli/run_view.h"
#include "cli/workdir_flags.h"
#include "workdir/saved_plan.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_HAS_CHANGES = 2
};

static void save(Invocation *call, const Workdir *workdir, const Plan *plan, const char *path)
{
    if (!saved_plan_write(workdir, plan, path) || flag_on(call, "json", false))
        return;
    bool is_plain = path[strspn(path, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "./_-")] == '\0';
    g_autofree char *word = is_plain ? g_strdup(path) : g_shell_quote(path);
    printf("\nSaved the plan to: %s\nTo carry it out, run: hclrun apply %s\n", path, word);
}

static int run_plan(Invocation *call)
{
    run_view_begin(call);
    Workdir workdir;
    const char *path = flag_text(call, "out", NULL);
    bool ready = flags_workdir(call, NULL, &workdir);
    workdir.options.plan_waits = path;
    const Plan *plan = ready ? flags_plan(call, &workdir, PLAN_NORMAL) : NULL;
    if (plan)
        run_view_plan(call, plan, workdir.config);
    if (plan && path)
        save(call, &workdir, plan, path);
    workdir_close(&workdir);

    if (!run_view_diagnostics(call) || !plan)
        return EXIT_FAILURE;
    return flag_on(call, "detailed-exitcode", false) && !plan_is_empty(plan) ? EXIT_HAS_CHANGES
                                                                             : EXIT_SUCCESS;
}

static const Option own_options[] = {
    {"out", "FILE", "Save the plan, for apply FILE. It holds secrets."},
    {"detailed-exitcode", NULL, "Exit with status 2 if there are changes."},
    {0},
};

const Command command_plan = {
    .name = "plan",
    .summary = "Show what apply would do, and change nothing.",
    .example = "hclrun plan -var 'release=1.4' -out=release.plan",
    .options = {own_options, plan_options, variable_options, run_options, external_options,
                state_options, lock_options},
    .run = run_plan,
};
