#include "cli/workdir.h"

#include "config/validate.h"
#include "engine/catalog.h"
#include "engine/plan/planner.h"
#include "engine/recorded_scope.h"
#include "plan/plan_file.h"
#include "views/diagnostics.h"
#include "views/terminal.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

const Option variable_options[] = {
    {"var", "NAME=VALUE", "Set a variable. May be repeated."},
    {"var-file", "FILE", "Read variables from a file. May be repeated."},
    {"input", NULL, "With =false, fail rather than ask for anything."},
    {0},
};

const Option state_options[] = {
    {"state", "FILE", "Use this file in place of hclrun.state."},
    {0},
};

const Option state_out_options[] = {
    {"state-out", "FILE", "Write the new state here, and leave the old one as it is."},
    {0},
};

const Option lock_options[] = {
    {"lock", NULL, "With =false, do not lock the state."},
    {"lock-timeout", "DURATION", "Wait this long for another run's lock."},
    {0},
};

const Option external_options[] = {
    {"external-state", "FILE", "Read what Terraform manages from this state file."},
    {0},
};

const Option plan_options[] = {
    {"destroy", NULL, "Destroy everything that is recorded."},
    {"target", "ADDRESS", "Take only this and what it needs. May be repeated."},
    {"replace", "ADDRESS", "Replace this instance. May be repeated."},
    {"refresh", NULL, "With =false, do not look for changed local files."},
    {"refresh-only", NULL, "Only bring the state and the outputs up to date."},
    {0},
};

bool workdir_may_ask(const Workdir *workdir)
{
    const char *wanted = getenv("TF_INPUT");
    bool by_default = g_strcmp0(wanted, "0") != 0 && g_strcmp0(wanted, "false") != 0;
    return flag_on(workdir->call, "input", by_default) && !flag_on(workdir->call, "json", false);
}

bool workdir_may_overwrite(Invocation *call, const char *flag, const char *path)
{
    bool is_precious = config_is_file(path) || inputs_is_file(path)
                           ? g_file_test(path, G_FILE_TEST_EXISTS) && !plan_file_detect(path)
                           : state_file_detect(path);
    if (is_precious)
        diag_hint(diag_error(&call->diags, NO_SPAN, "-%s would overwrite %s", flag, path),
                  "Give the new file a name of its own.");
    return !is_precious;
}

LoadOptions workdir_load_options(Invocation *call)
{
    InputFlag *flags = NULL;
    size_t count = 0;
    for (size_t i = 0; i < call->flag_count; i++) {
        const char *name = call->flags[i].option->name;
        InputFlag flag = {strcmp(name, "var-file") == 0, call->flags[i].value};
        if (flag.is_file || strcmp(name, "var") == 0)
            ARENA_APPEND(call->arena, flags, count, flag);
    }
    return (LoadOptions){.catalog = &engine_catalog, .flags = flags, .flag_count = count};
}

bool workdir_load(Workdir *workdir)
{
    Invocation *call = workdir->call;
    size_t errors = call->diags.error_count;
    LoadOptions options = workdir_load_options(call);
    workdir->config = config_load(call->arena, &options, &call->diags);
    return call->diags.error_count == errors;
}

Plan *workdir_load_plan(Workdir *workdir, const char *path)
{
    Invocation *call = workdir->call;
    SavedPlan saved;
    if (!plan_file_read(call->arena, path, &saved, &call->diags))
        return NULL;
    LoadOptions options = workdir_load_options(call);
    options.overlay = saved.files;
    options.overlay_count = saved.file_count;
    options.overlay_only = true;
    options.saved_inputs = saved.plan->inputs;
    workdir->config = config_load(call->arena, &options, &call->diags);
    return call->diags.error_count ? NULL : saved.plan;
}

static bool ask_variable(Arena *arena, const Decl *variable, Str *answer)
{
    g_autoptr(GString) question = g_string_new(NULL);
    terminal_append(question, variable->address);
    g_string_append(question, variable->description.len ? "\n  " : "");
    terminal_append(question, variable->description);
    g_string_append(question, "\n  Enter a value: ");
    return terminal_ask(arena, question->str, decl_marks(variable), answer);
}

bool workdir_inputs(Workdir *workdir, bool required)
{
    Invocation *call = workdir->call;
    size_t count = workdir->config->root->decl_count;
    workdir->origins = ARENA_ARRAY(call->arena, InputOrigin, count);
    workdir->as_given = ARENA_ARRAY(call->arena, const Value *, count);
    InputOptions options = {.missing_is_unknown = !required, workdir->origins, workdir->as_given};
    options.ask = required && workdir_may_ask(workdir) ? ask_variable : NULL;
    workdir->inputs = inputs_collect(call->arena, workdir->config, &options, &call->diags);
    return workdir->inputs;
}

State *workdir_other_state(Workdir *workdir, const char *path)
{
    Invocation *call = workdir->call;
    const char *own = state_path(workdir->state);
    g_autofree char *first = own ? g_canonicalize_filename(own, NULL) : NULL;
    g_autofree char *second = g_canonicalize_filename(path, NULL);
    if (g_strcmp0(first, second) == 0)
        return workdir->state;
    StateOptions options = workdir->access;
    options.path = path;
    options.conn_str = NULL;
    return workdir->other = state_open(call->arena, &options, &call->diags);
}

/* The run goes on in a copy, which is written with the first commit. The original stays locked. */
static bool redirect_state(Workdir *workdir, const char *path)
{
    State *original = workdir->state, *copy = workdir_other_state(workdir, path);
    if (copy && copy != original) {
        const Snapshot *content = state_snapshot(original, workdir->call->arena);
        state_replace(copy, content);
        state_set_identity(copy, content->lineage, content->serial + 1);
        workdir->state = copy;
        workdir->other = original;
    }
    return copy;
}

static bool open_state(Workdir *workdir, StateOptions options)
{
    Invocation *call = workdir->call;
    const Config *config = workdir->config ? workdir->config : backend_load(call);
    const char *out = workdir->ignores_state_out ? NULL : flag_text(call, "state-out", NULL);
    options.path = flag_text(call, "state", NULL);
    if (!config || !backend_choose(call, config, &options))
        return false;
    if (out && options.conn_str) {
        diag_detail(diag_error(&call->diags, NO_SPAN, "-state-out cannot go with PostgreSQL"),
                    "The shared state would not learn what this run does.");
        return false;
    }
    workdir->access = options;
    workdir->state = state_open(call->arena, &options, &call->diags);
    return workdir->state && (!out || redirect_state(workdir, out));
}

bool workdir_open_state(Workdir *workdir, const char *operation)
{
    return open_state(workdir, (StateOptions){.writing = operation, .operation = operation});
}

static bool ask_secret(Arena *arena, const char *question, Str *answer)
{
    return terminal_ask(arena, question, true, answer);
}

const Run *workdir_run(Workdir *workdir)
{
    Invocation *call = workdir->call;
    Run *run = &workdir->run;
    if (run->steps)
        return run;
    workdir->host.arena = call->arena;
    StepsOptions options = {call->arena, &workdir->host, workdir->state};
    options.ask_secret = isatty(STDIN_FILENO) && workdir_may_ask(workdir) ? ask_secret : NULL;
    *run = (Run){call->arena,    &call->diags,        workdir->config,  workdir->state,
                 &workdir->host, steps_new(&options), str_of(call->cwd)};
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

/* Terraform's state is read only if it has something to tell, and then once. */
static bool read_terraform(Workdir *workdir)
{
    return workdir->terraform.name ||
           backend_read_terraform(workdir->call, workdir->config, &workdir->access, workdir->state,
                                  &workdir->terraform);
}

static bool read_external(Workdir *workdir, PlanOptions *options)
{
    Invocation *call = workdir->call;
    options->external_path = flag_text(call, "external-state", NULL);
    if (options->external_path) {
        options->external = tfstate_read(call->arena, options->external_path, &call->diags);
        return options->external;
    }
    if (uses_external_types(workdir->config) && !read_terraform(workdir))
        return false;
    options->external_path = workdir->terraform.name;
    options->external = workdir->terraform.snapshot;
    return true;
}

ModuleInstance *workdir_recall(Workdir *workdir)
{
    PlanOptions found = {0};
    if (!workdir_load(workdir) || !workdir_inputs(workdir, false) ||
        !workdir_open_state(workdir, workdir->operation) || !read_external(workdir, &found))
        return NULL;
    workdir->host.phase = PHASE_CONSOLE;
    workdir->host.plan_time = time(NULL);

    RecordedScope recorded_scope = {workdir_run(workdir), workdir->inputs, NULL, found.external,
                                    &workdir->call->diags};
    return recorded_scope_root(&recorded_scope);
}

static bool read_addresses(Invocation *call, const char *name, const Address **result,
                           size_t *count)
{
    Address *addresses = NULL;
    for (size_t i = 0; i < call->flag_count; i++) {
        Address address;
        if (strcmp(call->flags[i].option->name, name) != 0)
            continue;
        if (!address_parse(call->arena, str_of(call->flags[i].value), &address, &call->diags))
            return false;
        ARENA_APPEND(call->arena, addresses, *count, address);
    }
    *result = addresses;
    return true;
}

static bool check_replaceable(Invocation *call, const PlanOptions *options)
{
    for (size_t i = 0; i < options->replace_count; i++) {
        const Address *address = &options->replace[i];
        if (address->type.len && !address->is_data)
            continue;
        diag_detail(diag_error(&call->diags, NO_SPAN, "Invalid -replace=%s",
                               address_text(call->arena, address).ptr),
                    "Only an instance of a resource can be replaced, and this is a %s.",
                    address->is_data ? "data source" : "module");
        return false;
    }
    return true;
}

static bool read_plan_flags(Workdir *workdir, PlanOptions *options)
{
    Invocation *call = workdir->call;
    if (!read_addresses(call, "target", &options->targets, &options->target_count) ||
        !read_addresses(call, "replace", &options->replace, &options->replace_count) ||
        !check_replaceable(call, options))
        return false;
    bool destroy = workdir->destroying || flag_on(call, "destroy", false);
    bool refresh_only = workdir->refreshing || flag_on(call, "refresh-only", false);
    options->mode = destroy ? PLAN_DESTROY : refresh_only ? PLAN_REFRESH_ONLY : PLAN_NORMAL;
    options->refresh = flag_on(call, "refresh", true);
    if (destroy + refresh_only + (options->replace_count > 0) > 1)
        diag_error(&call->diags, NO_SPAN,
                   "Only one of -destroy, -refresh-only and -replace can be given");
    else if (refresh_only && !options->refresh)
        diag_error(&call->diags, NO_SPAN, "-refresh-only cannot go with -refresh=false");
    else
        return true;
    return false;
}

bool workdir_check_takeover(Workdir *workdir)
{
    Invocation *call = workdir->call;
    return !state_is_unused(workdir->state) ||
           (backend_check_moved(call, workdir->config, workdir->state) && read_terraform(workdir) &&
            backend_check_terraform(call, &workdir->terraform));
}

static bool check_configuration(Workdir *workdir, PlanOptions *options)
{
    Invocation *call = workdir->call;
    if (workdir->config->file_count == 0 && options->mode != PLAN_DESTROY) {
        Diag *diag = diag_error(&call->diags, NO_SPAN, "There is no configuration here");
        diag_detail(diag, "This folder has no .prov, .tf or .tf.json file.");
        diag_hint(diag, "To work in another folder, write: hclrun -chdir=FOLDER COMMAND");
        return false;
    }
    size_t errors = call->diags.error_count;
    options->settled = config_validate(call->arena, workdir->config, &call->diags);
    return call->diags.error_count == errors;
}

const Plan *workdir_plan(Workdir *workdir)
{
    Invocation *call = workdir->call;
    PlanOptions options = {.root = &workdir->planned};
    StateOptions access = {
        .writing = workdir->operation, .at_rest = true, .operation = workdir->operation};
    if (!read_plan_flags(workdir, &options) || !workdir_load(workdir) ||
        !check_configuration(workdir, &options) || !workdir_inputs(workdir, true) ||
        !open_state(workdir, access))
        return NULL;

    if (!workdir_check_takeover(workdir) || !read_external(workdir, &options))
        return NULL;
    options.inputs = workdir->inputs;
    options.for_saving = flag_text(call, "out", NULL);
    return plan_make(workdir_run(workdir), &options);
}

void workdir_close(Workdir *workdir)
{
    if (workdir->run.steps)
        steps_free(workdir->run.steps);
    state_close(workdir->state);
    state_close(workdir->other);
}
