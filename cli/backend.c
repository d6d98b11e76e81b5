#include "cli/backend.h"

#include "base/duration.h"
#include "engine/catalog.h"
#include "eval/eval.h"

#include <stdlib.h>

const Config *backend_load(Invocation *call)
{
    Diags found = {0};
    const Config *config =
        config_load(call->arena, &(LoadOptions){.catalog = &engine_catalog}, &found);
    bool in_doubt = false;
    for (size_t i = 0; i < found.count && !in_doubt; i++) {
        const Source *source = found.items[i]->span.source;
        in_doubt = found.items[i]->severity == SEVERITY_ERROR && source &&
                   str_find(source->text, STR("backend")) != STR_NOT_FOUND &&
                   str_find(source->text, STR("\"pg\"")) != STR_NOT_FOUND;
    }
    if (in_doubt)
        diags_append(&call->diags, &found);
    diags_clear(&found);
    return in_doubt ? NULL : config;
}

static bool backend_is(const Config *config, const char *name)
{
    return config->backend && config->backend->label_count == 1 &&
           str_is(config->backend->labels[0].text, name);
}

/* The backend block's argument, or else `fallback`. */
static const char *setting(Invocation *call, const Config *config, const char *name,
                           const char *fallback)
{
    const Attribute *attribute = body_attribute(&config->backend->body, name);
    if (!attribute)
        return fallback;
    Evaluator ev = {call->arena, &call->diags};
    const Value *value = eval_as(&ev, attribute->value, &type_string, name);
    return value_is_present(value) ? str_copy(call->arena, value_text(value)).ptr : fallback;
}

/* With another of Terraform's workspaces selected, the one state would be taken for that one's. */
static void check_workspace(Invocation *call)
{
    const char *origin = "TF_WORKSPACE", *wanted = getenv(origin);
    Str name = str_of(wanted ? wanted : "");
    if (!name.len && !file_read(call->arena, origin = ".terraform/environment", &name))
        return;
    name = str_trim(name);
    if (!name.len || str_is(name, "default"))
        return;
    Diag *diag = diag_error(&call->diags, NO_SPAN, "hclrun has no workspaces");
    diag_detail(diag, "%s selects \"%.*s\", but terraform.workspace is always \"default\".", origin,
                STR_ARG(name));
    diag_hint(diag, "Give each environment a state of its own with -state=FILE.");
}

bool backend_choose(Invocation *call, const Config *config, StateOptions *options)
{
    size_t errors = call->diags.error_count;
    const char *timeout = flag_text(call, "lock-timeout", "0s");
    int64_t nanoseconds = 0;
    if (!duration_parse(str_of(timeout), &nanoseconds) || nanoseconds < 0)
        diag_hint(diag_error(&call->diags, NO_SPAN, "-lock-timeout=%s is not a duration", timeout),
                  "Write one such as 30s or 5m.");
    options->lock_timeout_ms = nanoseconds / 1000000;
    options->skip_lock = !flag_on(call, "lock", true);
    options->path = flag_text(call, "state", NULL);
    if (!options->path)
        check_workspace(call);

    /* Any other backend is where Terraform keeps its own state, which hclrun never writes. */
    if (backend_is(config, "pg") && !options->path) {
        options->conn_str = setting(call, config, "conn_str", getenv("PG_CONN_STR"));
        options->schema_name = setting(call, config, "schema_name", getenv("PG_SCHEMA_NAME"));
        if (options->schema_name && !*options->schema_name)
            options->schema_name = NULL;
        if (!options->conn_str)
            options->conn_str = ""; /* libpq then reads PGHOST and the like. */
    }
    return call->diags.error_count == errors;
}

bool backend_check_moved(Invocation *call, const State *state)
{
    if (state_path(state) || state_lineage(state).len ||
        !g_file_test(STATE_FILE, G_FILE_TEST_EXISTS))
        return true;
    Diag *diag = diag_error(&call->diags, NO_SPAN, "The state has not moved to PostgreSQL yet");
    diag_detail(diag, "There is none in the database, so hclrun would make again all that is "
                      "recorded in " STATE_FILE ".");
    diag_hint(diag, "Run \"hclrun state push " STATE_FILE "\", or delete that file to start anew.");
    return false;
}

const char *backend_terraform_path(Invocation *call, const Config *config)
{
    const char *usual = "terraform.tfstate";
    return backend_is(config, "local") ? setting(call, config, "path", usual) : usual;
}
