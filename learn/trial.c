#include "learn/trial.h"

#include "engine/catalog.h"
#include "views/explain/subject.h"

static void watch_nothing(G_GNUC_UNUSED bool is_planning)
{
}

static void end_trial(void *data)
{
    Trial *trial = data;
    workdir_close(&trial->workdir);
    diags_clear(&trial->diags);
}

static bool has_configuration(const Work *work)
{
    bool found = false;
    for (size_t i = 0; i < work->count; i++)
        found |= !strchr(work->files[i]->name, '/') && config_is_file(work->files[i]->name);
    return found;
}

Trial *trial_run(Arena *arena, Secrets *secrets, const Work *work, const Source *variables)
{
    Trial *trial = ARENA_NEW(arena, Trial);
    InputFlag *flag = ARENA_NEW(arena, InputFlag);
    *flag =
        (InputFlag){.is_file = true, .text = variables ? variables->name : NULL, .file = variables};
    WorkdirOptions options = {
        .load = {.catalog = &engine_catalog,
                 .overlay = work->files,
                 .overlay_count = work->count,
                 /* Otherwise a module's missing folder is no error. The disk looks empty. */
                 .overlay_only = !has_configuration(work),
                 .flags = flag,
                 .flag_count = variables != NULL},
        .cwd = "/",
        .secrets = secrets,
        .state = {.path = STATE_FILE},
        .parallelism = 1,
        .interrupt_fd = -1,
        .watch_plan = watch_nothing,
    };
    const Workdir unopened = {.arena = arena, .diags = &trial->diags, .options = options};
    trial->workdir = unopened;

    if (has_configuration(work))
        trial->plan = workdir_plan(&trial->workdir, (PlanOptions){.mode = PLAN_NORMAL});
    if (trial->plan) {
        trial->root = trial->workdir.planned;
    } else {
        workdir_close(&trial->workdir);
        trial->workdir = unopened;
        trial->root = workdir_recall(&trial->workdir);
    }
    trial->workdir.host.phase = PHASE_CONSOLE;
    trial->workdir.host.saw_sensitive = NULL;
    trial->scope = trial->root ? subject_scope(arena, trial->root) : NULL;
    arena_defer(arena, end_trial, trial);
    return trial;
}

Evaluator trial_evaluator(Trial *trial, Diags *diags)
{
    return (Evaluator){.arena = trial->workdir.arena,
                       .diags = diags,
                       .host = &trial->workdir.host,
                       .scope = trial->scope};
}
