#include "cli/run_view.h"
#include "cli/workdir.h"
#include "plan/plan_file.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_HAS_CHANGES = 2
};

/* Only a default stays, which the configuration's text gives away anyway. */
static const Value *without_ephemeral(const Workdir *workdir)
{
    Arena *arena = workdir->call->arena;
    const Value *inputs = workdir->inputs;
    const Value **items = ARENA_ARRAY(arena, const Value *, inputs->length);
    for (uint32_t i = 0; i < inputs->length; i++) {
        const Decl *decl =
            module_find(workdir->config->root, DECL_VARIABLE, STR(""), inputs->keys[i]);
        bool is_secret = decl->ephemeral && workdir->origins[decl->slot] != INPUT_UNSET;
        items[i] = is_secret         ? value_unknown(arena, &type_dynamic)
                   : decl->ephemeral ? value_set_marks(arena, inputs->items[i],
                                                       decl_marks(decl) & VALUE_SENSITIVE)
                                     : inputs->items[i];
    }
    return value_like(arena, inputs, items);
}

/* The inputs that conversion has changed, as they were given. NULL if there are none. */
static const Value *unconverted(const Workdir *workdir)
{
    Arena *arena = workdir->call->arena;
    const Value *inputs = workdir->inputs;
    Entry *entries = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < inputs->length; i++) {
        const Decl *decl =
            module_find(workdir->config->root, DECL_VARIABLE, STR(""), inputs->keys[i]);
        const Value *given = workdir->as_given[decl->slot];
        if (given && !decl->ephemeral && !value_identical(given, inputs->items[i]))
            ARENA_APPEND(arena, entries, count, ((Entry){decl->name, given}));
    }
    return count ? value_object(arena, entries, count) : NULL;
}

static void save(Workdir *workdir, const Plan *plan, const char *path)
{
    Invocation *call = workdir->call;
    if (!workdir_may_overwrite(call, "out", path))
        return;
    Plan kept = *plan;
    kept.inputs = without_ephemeral(workdir);
    kept.unconverted = unconverted(workdir);
    SavedPlan saved = {&kept, workdir->config->files, workdir->config->file_count};
    if (!plan_file_write(path, &saved, &call->diags) || flag_on(call, "json", false))
        return;
    bool is_plain = path[strspn(path, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "./_-")] == '\0';
    g_autofree char *word = is_plain ? g_strdup(path) : g_shell_quote(path);
    printf("\nSaved the plan to: %s\nTo carry it out, run: hclrun apply %s\n", path, word);
}

static int run_plan(Invocation *call)
{
    run_view_begin(call);
    Workdir workdir = {call};
    const Plan *plan = workdir_plan(&workdir);
    const char *path = flag_text(call, "out", NULL);
    if (plan)
        run_view_plan(call, plan);
    if (plan && path)
        save(&workdir, plan, path);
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
    .summary = "Show what apply would do, without connecting to any host.",
    .example = "hclrun plan -var 'release=1.4' -out=release.plan",
    .options = {own_options, plan_options, variable_options, run_options, external_options,
                state_options, lock_options},
    .run = run_plan,
};
