#include "base/atomic_file.h"
#include "base/path.h"
#include "cli/run_view.h"
#include "cli/workdir_flags.h"
#include "editor/format.h"
#include "workdir/generated_config.h"
#include "workdir/saved_plan.h"

#include <errno.h>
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

/* The plan then reads the file as it does any other. */
static bool generate_config(Invocation *call, const Workdir *workdir, const char *path)
{
    const char *name = path_join(call->arena, STR("."), str_of(path)).ptr;
    if (strchr(name, '/') || name[0] == '.' || !g_str_has_suffix(name, ".tf") ||
        g_file_test(name, G_FILE_TEST_EXISTS) || g_file_test(name, G_FILE_TEST_IS_SYMLINK)) {
        diag_detail(diag_error(&call->diags, NO_SPAN, "Cannot generate %s", path),
                    "-generate-config-out takes the name of a new .tf file in this folder.");
        return false;
    }
    GString *blocks = g_string_new(NULL);
    bool ok = generated_config_make(call->arena, &workdir->options, name, blocks, &call->diags);
    Str text = str_take(call->arena, blocks);
    if (!ok || text.len == 0)
        return ok;
    if (!format_source(call->arena, source_new(call->arena, name, text), false, &text,
                       &call->diags))
        return false;
    if (!atomic_file_write(name, text, &(AtomicOptions){.mode = {MODE_KEPT, 0666}})) {
        diag_error(&call->diags, NO_SPAN, "Cannot write %s: %s", name, g_strerror(errno));
        return false;
    }
    if (!flag_on(call, "json", false))
        printf("Wrote the imported resources' blocks to %s. Read it before you apply.\n", name);
    return true;
}

static int run_plan(Invocation *call)
{
    run_view_begin(call);
    Workdir workdir;
    const char *path = flag_text(call, "out", NULL);
    const char *generated = flag_text(call, "generate-config-out", NULL);
    bool ready = flags_workdir(call, NULL, &workdir) &&
                 (!generated || generate_config(call, &workdir, generated));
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
    {"generate-config-out", "FILE", "Write a resource block for each import block that has none."},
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
