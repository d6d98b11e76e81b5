#include "workdir/workdir.h"

#include "config/validate.h"
#include "engine/recorded_scope.h"
#include "plan/plan_file.h"
#include "providers/plugin/plugin.h"
#include "state/tfstate/tfstate.h"
#include "workdir/known_secrets.h"
#include "workdir/schema_marks.h"

#include <time.h>

bool workdir_load(Workdir *workdir)
{
    size_t errors = workdir->diags->error_count;
    workdir->config = config_load(workdir->arena, &workdir->options.load, workdir->diags);
    return workdir->diags->error_count == errors;
}

static bool has_other_types(const Config *config)
{
    for (size_t i = 0; i < config->decl_count; i++) {
        if (decl_has_type(config->decls[i]) && config->decls[i]->resource->provider_source.len)
            return true;
    }
    return config->root->import_count; /* which may name a type that no block has yet */
}

static bool choose_owner(Workdir *workdir)
{
    LoadOptions *load = &workdir->options.load;
    if (!workdir_open_state(workdir))
        return false;
    load->recorded_providers =
        backend_recorded_providers(&workdir->backend, &load->recorded_provider_count);
    if (load->recorded_provider_count && workdir->options.external_state) {
        diag_detail(diag_error(workdir->diags, NO_SPAN, "-external-state cannot be used here"),
                    "hclrun manages this configuration's other types itself, through providers.");
        return false;
    }
    if (workdir->options.external_state ||
        (!load->recorded_provider_count && !has_other_types(workdir->backend.config)))
        return true;
    return backend_leaves_to_terraform(&workdir->backend, &load->leaves_to_terraform);
}

bool workdir_load_for_run(Workdir *workdir)
{
    LoadOptions *load = &workdir->options.load;
    if (!load->providers || !plugins_any_locked(load->providers))
        return workdir_load(workdir);

    /* The configuration says where the state is, so it is first loaded with no provider. */
    Diags first = {0};
    LoadOptions plain = *load;
    plain.providers = NULL;
    Config *config = config_load(workdir->arena, &plain, &first);
    bool is_plain = first.error_count == 0 && first.count == 0 && !has_other_types(config);
    workdir->config = first.error_count ? NULL : config;
    diags_clear(&first);

    ProviderFinder *finder = g_steal_pointer(&load->providers);
    bool ok = choose_owner(workdir);
    load->providers = finder;
    if (ok && is_plain && !load->recorded_provider_count)
        config->options.providers = finder; /* for functions */
    else
        ok = ok && workdir_load(workdir);
    workdir->backend.config = workdir->config;
    return ok;
}

bool workdir_inputs(Workdir *workdir, bool required)
{
    size_t count = workdir->config->root->decl_count;
    workdir->origins = ARENA_ARRAY(workdir->arena, InputOrigin, count);
    workdir->as_given = ARENA_ARRAY(workdir->arena, const Value *, count);
    workdir->given_at = ARENA_ARRAY(workdir->arena, Span, count);
    InputOptions options = {
        .ask = required ? workdir->options.ask_variable : NULL,
        .missing_is_unknown = !required,
        .origins = workdir->origins,
        .as_given = workdir->as_given,
        .given_at = workdir->given_at,
    };
    workdir->inputs = inputs_collect(workdir->arena, workdir->config, &options, workdir->diags);
    secrets_add_unused(workdir->options.secrets, workdir->inputs);
    return workdir->inputs;
}

bool workdir_open_state(Workdir *workdir)
{
    if (workdir->state)
        return true;
    const WorkdirOptions *options = &workdir->options;
    Backend *backend = &workdir->backend;
    *backend = (Backend){
        .arena = workdir->arena,
        .diags = workdir->diags,
        .config = workdir->config,
        .options = options->state,
    };
    backend->options.writing = options->state.operation;
    if (!backend->config)
        backend->config = backend_load_config(workdir->arena, &options->load, workdir->diags);
    if (!backend->config || !backend_open(backend) ||
        (options->state_out && !backend_redirect(backend, options->state_out)))
        return false;
    workdir->state = backend->state;
    known_secrets_add_state(options->secrets, workdir->state);
    if (!workdir->config) /* so the outputs will not be evaluated */
        known_secrets_add_outputs(options->secrets, state_outputs(workdir->state), backend->config);
    return true;
}

static void list_variable_files(const Workdir *workdir, StepsOptions *options)
{
    const LoadOptions *load = &workdir->options.load;
    Str *files = NULL;
    for (size_t i = 0; i < load->flag_count; i++) {
        if (load->flags[i].is_file)
            ARENA_APPEND(workdir->arena, files, options->variable_file_count,
                         str_of(load->flags[i].text));
    }
    options->variable_files = files;
}

const Run *workdir_run(Workdir *workdir)
{
    Run *run = &workdir->run;
    if (run->steps)
        return run;
    workdir->host.arena = workdir->arena;
    workdir->host.overlay = workdir->options.load.overlay;
    workdir->host.overlay_count = workdir->options.load.overlay_count;
    StepsOptions options = {
        .arena = workdir->arena,
        .config = workdir->config,
        .host = &workdir->host,
        .state = workdir->state,
        .secrets = workdir->options.secrets,
        .reaches_only_loopback = workdir->options.reaches_only_loopback,
        .download_guard = workdir->options.download_guard,
        .binds = workdir->options.plan_waits,
        .interrupt_fd = &workdir->options.interrupt_fd,
        .ask_secret = workdir->options.ask_secret,
    };
    list_variable_files(workdir, &options);
    *run = (Run){
        .arena = workdir->arena,
        .diags = workdir->diags,
        .config = workdir->config,
        .state = workdir->state,
        .host = &workdir->host,
        .steps = steps_new(&options),
        .runner = runner_new(),
        .parallelism = workdir->options.parallelism,
        .interrupt_fd = workdir->options.interrupt_fd,
        .cwd = str_of(workdir->options.cwd),
    };
    return run;
}

static bool uses_external_types(const Config *config)
{
    for (size_t i = 0; i < config->decl_count; i++) {
        if (decl_is_resource(config->decls[i]) && config->decls[i]->resource->external)
            return true;
    }
    return false;
}

/* Terraform's state is read only if it has something to tell. */
static bool read_external(Workdir *workdir, PlanOptions *options)
{
    const char *path = workdir->options.external_state;
    const TerraformState *found = path || uses_external_types(workdir->config)
                                      ? backend_terraform(&workdir->backend, path)
                                      : &workdir->backend.terraform;
    if (!found)
        return false;
    options->external_path = found->name;
    options->external = found->snapshot;
    options->external_backend = path ? STR("") : backend_hiding_terraform(&workdir->backend);
    if (found->snapshot && workdir->options.load.providers)
        options->external = schema_marks_add(
            workdir->arena, schema_marks_finder(workdir->arena, found->snapshot), found->snapshot);
    known_secrets_add_snapshot(workdir->options.secrets, options->external);
    return true;
}

ModuleInstance *workdir_recall(Workdir *workdir)
{
    PlanOptions found = {0};
    if (!workdir_load_for_run(workdir) || !workdir_inputs(workdir, false) ||
        !workdir_open_state(workdir) || !read_external(workdir, &found))
        return NULL;
    workdir->host.phase = PHASE_CONSOLE;
    workdir->host.plan_time = time(NULL);

    RecordedScope recorded_scope = {workdir_run(workdir), workdir->inputs, NULL, found.external,
                                    workdir->diags};
    return recorded_scope_root(&recorded_scope);
}

static bool check_configuration(Workdir *workdir, PlanOptions *options)
{
    if (workdir->config->file_count == 0 && options->mode != PLAN_DESTROY) {
        Diag *diag = diag_error(workdir->diags, NO_SPAN, "There is no configuration here");
        diag_detail(diag, "This folder has no .prov, .tf or .tf.json file.");
        diag_hint(diag, "To work in another folder, write: hclrun -chdir=FOLDER COMMAND");
        return false;
    }
    size_t errors = workdir->diags->error_count;
    options->settled = config_validate(workdir->arena, workdir->config, workdir->diags);
    return workdir->diags->error_count == errors;
}

static bool check_creations(Workdir *workdir, const Plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (change->action == ACTION_CREATE && change->type && change->type->installed &&
            !backend_check_not_terraforms(&workdir->backend, &change->address))
            return false;
    }
    return true;
}

const Plan *workdir_plan(Workdir *workdir, PlanOptions options)
{
    workdir->options.state.at_rest = true;
    if (!workdir_load_for_run(workdir) || !check_configuration(workdir, &options) ||
        !workdir_inputs(workdir, true) || !workdir_open_state(workdir) ||
        !backend_check_takeover(&workdir->backend, workdir->options.external_state) ||
        !read_external(workdir, &options))
        return NULL;
    options.root = &workdir->planned;
    options.inputs = workdir->inputs;
    workdir->options.watch_plan(true);
    const Plan *plan = plan_make(workdir_run(workdir), &options);
    workdir->options.watch_plan(false);
    if (plan)
        known_secrets_add_plan(workdir->options.secrets, plan);
    return plan && check_creations(workdir, plan) ? plan : NULL;
}

bool workdir_may_overwrite(const char *flag, const char *path, Diags *diags)
{
    bool is_precious = config_is_file(path) || inputs_is_file_in_any_form(path)
                           ? g_file_test(path, G_FILE_TEST_EXISTS) && !plan_file_detect(path)
                           : state_file_detect(path);
    if (is_precious)
        diag_hint(diag_error(diags, NO_SPAN, "-%s would overwrite %s", flag, path),
                  "Give the new file a name of its own.");
    return !is_precious;
}

void workdir_close(Workdir *workdir)
{
    runner_free(workdir->run.runner);
    if (workdir->run.steps)
        steps_free(workdir->run.steps);
    backend_close(&workdir->backend);
}
