#include "cli/backend.h"

#include "base/duration.h"
#include "cli/workdir.h"
#include "config/workspace.h"
#include "eval/eval.h"

#include <glib/gstdio.h>
#include <stdlib.h>

static bool backend_is(const Config *config, const char *name)
{
    return config->backend && config->backend->label_count == 1 &&
           str_is(config->backend->labels[0].text, name);
}

/* Whether an error at `place` may have hidden or spoilt the block that chooses PostgreSQL. */
static bool may_spoil_backend(const Config *config, Span place)
{
    Span block = backend_is(config, "pg") ? config->backend->span : NO_SPAN;
    if (!place.source || (place.source == block.source && !config->root->damaged &&
                          (place.start < block.start || place.start >= block.end)))
        return false;
    return str_find(place.source->text, STR("backend")) != STR_NOT_FOUND &&
           str_find(place.source->text, STR("\"pg\"")) != STR_NOT_FOUND;
}

const Config *backend_load(Invocation *call)
{
    Diags found = {0};
    LoadOptions options = workdir_load_options(call);
    const Config *config = config_load(call->arena, &options, &found);
    bool in_doubt = false;
    for (size_t i = 0; i < found.count && !in_doubt; i++)
        in_doubt = found.items[i]->severity == SEVERITY_ERROR &&
                   may_spoil_backend(config, found.items[i]->span);
    if (in_doubt)
        diags_append(&call->diags, &found);
    diags_clear(&found);
    return in_doubt ? NULL : config;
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
    if (!options->workspace)
        options->workspace = config->root->workspace;
    workspace_check_name(options->workspace, &call->diags);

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

bool backend_check_moved(Invocation *call, const Config *config, const State *state)
{
    const char *file = state_file_of(call->arena, config->root->workspace);
    if (state_path(state) || !g_file_test(file, G_FILE_TEST_EXISTS))
        return true;
    Diag *diag = diag_error(&call->diags, NO_SPAN, "The state has not moved to PostgreSQL yet");
    diag_detail(diag,
                "There is none in the database, so hclrun would make again all that is "
                "recorded in %s.",
                file);
    diag_hint(diag, "Run \"hclrun state push %s\", or delete that file to start anew.", file);
    return false;
}

static const char *terraform_path(Invocation *call, const Config *config)
{
    const char *workspace = config->root->workspace;
    bool is_default = workspace_is_default(workspace);
    const char *path = is_default ? "terraform.tfstate" : "terraform.tfstate.d";
    if (backend_is(config, "local"))
        path = setting(call, config, is_default ? "path" : "workspace_dir", path);
    return is_default ? path
                      : str_printf(call->arena, "%s/%s/terraform.tfstate", path, workspace).ptr;
}

bool backend_read_terraform(Invocation *call, const Config *config, const StateOptions *options,
                            State *state, TerraformState *found)
{
    const char *schema = options->schema_name ? options->schema_name : "terraform_remote_state";
    Str text;
    if (!state_read_terraform(state, schema, &text, &call->diags))
        return false;
    if (text.len) {
        const char *name = str_printf(call->arena, "the table %s.states", schema).ptr;
        *found = (TerraformState){name, true, tfstate_parse(call->arena, name, text, &call->diags)};
        return found->snapshot;
    }

    GStatBuf info;
    *found = (TerraformState){terraform_path(call, config)};
    if (g_stat(found->name, &info) != 0 || info.st_size == 0)
        return true;
    found->snapshot = tfstate_read(call->arena, found->name, &call->diags);
    return found->snapshot;
}

bool backend_check_terraform(Invocation *call, const TerraformState *found)
{
    const Snapshot *applied = found->snapshot;
    for (size_t i = 0; applied && i < applied->object_count; i++) {
        const Object *object = applied->objects[i];
        if (object->external || object->address.is_data)
            continue;
        Diag *diag =
            diag_error(&call->diags, NO_SPAN, "Terraform has already applied this configuration");
        diag_detail(
            diag,
            "It has recorded %s in %s. hclrun has no state yet, so it would make everything again.",
            address_text(call->arena, &object->address).ptr, found->name);
        if (found->in_database)
            diag_hint(diag,
                      "To carry on from there, run: terraform state pull | hclrun state push -\n"
                      "If that is another configuration's state, give this one a schema_name of "
                      "its own.");
        else
            diag_hint(diag, "To carry on from there, run: hclrun state push %s", found->name);
        return false;
    }
    return true;
}
