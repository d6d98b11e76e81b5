#include "workdir/saved_plan.h"

#include "engine/catalog.h"
#include "engine/destroy_values/destroy_values.h"
#include "plan/plan_file.h"
#include "state/store/git_exclude.h"
#include "workdir/known_secrets.h"

/* Only a default stays, which the configuration's text gives away anyway. */
static const Value *without_ephemeral(const Workdir *workdir)
{
    Arena *arena = workdir->arena;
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
    Arena *arena = workdir->arena;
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

bool saved_plan_write(const Workdir *workdir, const Plan *plan, const char *path)
{
    Plan kept = *plan;
    kept.inputs = without_ephemeral(workdir);
    kept.unconverted = unconverted(workdir);
    SavedPlan saved = {
        .plan = &kept,
        .files = workdir->config->files,
        .file_count = workdir->config->file_count,
        .state_place = str_of(workdir->backend.place),
    };
    if (!workdir_may_overwrite("out", path, workdir->diags) ||
        !plan_file_write(path, &saved, workdir->diags))
        return false;
    git_exclude(path, (const char *[]){"", NULL}, workdir->diags);
    return true;
}

static void take_providers(Arena *arena, const Plan *plan, LoadOptions *options)
{
    Str *addresses = ARENA_ARRAY(arena, Str, plan->provider_count);
    for (size_t i = 0; i < plan->provider_count; i++)
        addresses[i] = plan->providers[i].address;
    options->recorded_providers = addresses;
    options->recorded_provider_count = plan->provider_count;
    options->leaves_to_terraform = plan->leaves_to_terraform;
}

static bool allows_package(const PlannedProvider *planned, const ProviderSchema *installed)
{
    for (size_t i = 0; i < planned->checksum_count; i++) {
        if (str_equal(planned->checksums[i], installed->checksums[0]))
            return true;
    }
    return false;
}

static void check_providers(const Workdir *workdir, const Plan *plan)
{
    for (size_t i = 0; i < plan->provider_count; i++) {
        const PlannedProvider *planned = &plan->providers[i];
        const Decl *decl = provider_at(workdir->config, planned->address);
        bool has_version = decl && str_equal(decl->provider.installed->version, planned->version);
        if (has_version && allows_package(planned, decl->provider.installed))
            continue;
        Diag *diag = diag_error(workdir->diags, NO_SPAN, "The plan needs %sversion %.*s of %.*s",
                                has_version ? "another package of " : "", STR_ARG(planned->version),
                                STR_ARG(planned->address));
        if (has_version)
            diag_detail(diag, "The one here has a checksum that the plan's lock file lacked.");
        diag_hint(diag, "Run \"hclrun init\" with the lock file that the plan was made with, or "
                        "make a new plan.");
    }
}

static bool read_with_config(Workdir *workdir, const char *path, SavedPlan *saved)
{
    if (!plan_file_read(workdir->arena, path, saved, workdir->diags))
        return false;
    known_secrets_add_plan(workdir->options.secrets, saved->plan);
    LoadOptions options = workdir->options.load;
    options.overlay = saved->files;
    options.overlay_count = saved->file_count;
    options.overlay_only = true;
    options.saved_inputs = saved->plan->inputs;
    take_providers(workdir->arena, saved->plan, &options);
    workdir->config = config_load(workdir->arena, &options, workdir->diags);
    if (workdir->diags->error_count == 0)
        check_providers(workdir, saved->plan);
    if (workdir->diags->error_count == 0)
        engine_bind_types(workdir->config, saved->plan);
    return workdir->diags->error_count == 0;
}

const Plan *saved_plan_read(Workdir *workdir, const char *path)
{
    SavedPlan saved;
    return read_with_config(workdir, path, &saved) ? saved.plan : NULL;
}

/* As in Terraform, a flag may repeat what the plan holds but not change it, and an ephemeral
 * variable must be set just if it was. `workdir` has what is set now. */
static void take_variable(const Workdir *workdir, Plan *plan, const Decl *decl)
{
    InputOrigin origin = workdir->origins[decl->slot];
    const Value *given = value_get(workdir->inputs, decl->name);
    const Value *planned = value_get(plan->inputs, decl->name);
    if (!planned)
        return;
    if (decl->ephemeral) /* a saved plan holds no such mark */
        plan->inputs = value_with(workdir->arena, plan->inputs, decl->name,
                                  value_set_marks(workdir->arena, planned, decl_marks(decl)));
    if (!value_is_known(planned) && origin == INPUT_UNSET)
        diag_detail(
            diag_error(workdir->diags, decl->span, "%s must be set again", decl->address.ptr),
            "It is ephemeral, so the saved plan does not hold the value that it was given.");
    else if (!value_is_known(planned))
        plan->inputs = value_with(workdir->arena, plan->inputs, decl->name, given);
    else if ((origin == INPUT_TYPED || (origin == INPUT_AMBIENT && decl->ephemeral)) &&
             !value_identical(given, planned))
        diag_hint(
            diag_error(workdir->diags, NO_SPAN, "%s differs from the saved plan's",
                       decl->address.ptr),
            "%s",
            decl->ephemeral
                ? "It was not set when the plan was made. Make a new one with it set."
                : "A saved plan is applied with the values that it was made with. Make a new one.");
}

static bool has_ephemeral_variable(const Module *root)
{
    for (size_t i = 0; i < root->decl_count; i++) {
        if (root->decls[i]->ephemeral)
            return true;
    }
    return false;
}

static bool take_variables(const Workdir *workdir, Plan *plan)
{
    const Module *root = workdir->config->root;
    if (!has_ephemeral_variable(root) && workdir->config->options.flag_count == 0)
        return true;
    /* Variable files are not among those that the plan holds. */
    Config with_files = *workdir->config;
    with_files.options.overlay_only = false;
    Workdir here = {.arena = workdir->arena,
                    .diags = workdir->diags,
                    .options.secrets = workdir->options.secrets,
                    .config = &with_files};
    if (!workdir_inputs(&here, false))
        return false;
    for (size_t i = 0; i < root->decl_count; i++) {
        if (root->decls[i]->kind == DECL_VARIABLE)
            take_variable(&here, plan, root->decls[i]);
    }
    return workdir->diags->error_count == 0;
}

static bool check_workspace(const Workdir *workdir, const Plan *plan)
{
    const char *selected = workdir->config->root->workspace;
    if (str_is(plan->workspace, selected))
        return true;
    Diag *diag = diag_error(workdir->diags, NO_SPAN, "The plan is for another workspace");
    diag_detail(diag, "It was made in \"%.*s\", and \"%s\" is selected.", STR_ARG(plan->workspace),
                selected);
    return false;
}

/* Two states that are both empty have the same lineage and serial. */
static bool check_place(const Workdir *workdir, const SavedPlan *saved)
{
    if (!saved->state_place.len || str_is(saved->state_place, workdir->backend.place) ||
        (saved->plan->lineage.len &&
         str_equal(saved->plan->lineage, state_lineage(workdir->state))))
        return true;
    Diag *diag = diag_error(workdir->diags, NO_SPAN, "The plan is for another state");
    diag_detail(diag, "It was made for %.*s, and this run uses %s.", STR_ARG(saved->state_place),
                *workdir->backend.place ? workdir->backend.place : state_path(workdir->state));
    diag_hint(diag, "Run \"hclrun init\" with the -backend-config that the plan was made with.");
    return false;
}

static bool check_fresh(const Workdir *workdir, const Plan *plan, const char *path)
{
    if (str_equal(plan->lineage, state_lineage(workdir->state)) &&
        plan->serial == state_serial(workdir->state))
        return true;
    Diag *diag = diag_error(workdir->diags, NO_SPAN, "The saved plan is stale");
    diag_detail(diag, "The state has changed since %s was made.", path);
    diag_hint(diag, "Make a new plan.");
    return false;
}

const Plan *saved_plan_open(Workdir *workdir, const char *path)
{
    SavedPlan saved;
    bool ok = read_with_config(workdir, path, &saved) && check_workspace(workdir, saved.plan) &&
              take_variables(workdir, saved.plan) && workdir_open_state(workdir) &&
              check_place(workdir, &saved) && check_fresh(workdir, saved.plan, path);
    if (!ok)
        return NULL;
    known_secrets_add_idle_steps(workdir->options.secrets, workdir_run(workdir), saved.plan);
    return destroy_values_check_plan(workdir_run(workdir), saved.plan) ? saved.plan : NULL;
}
