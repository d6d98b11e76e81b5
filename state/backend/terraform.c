/* Terraform's state of the same configuration, and the ways from it and back to it. */
#include "state/backend/backend.h"

#include "config/workspace.h"
#include "state/tfstate/tfstate.h"

#include <glib/gstdio.h>
#include <stdlib.h>

static const char *usual_path(Backend *backend)
{
    const char *workspace = backend->options.workspace;
    bool is_default = workspace_is_default(workspace);
    const char *path = is_default ? "terraform.tfstate" : "terraform.tfstate.d";
    if (str_is(backend->settings.type, "local"))
        path = backend_setting(backend->arena, &backend->settings,
                               is_default ? "path" : "workspace_dir", path, backend->diags);
    return is_default ? path
                      : str_printf(backend->arena, "%s/%s/terraform.tfstate", path, workspace).ptr;
}

/* `*text` is empty if Terraform has no state. */
static bool read_text(Backend *backend, Arena *arena, const char *path, TerraformState *found,
                      Str *text)
{
    *found = (TerraformState){.name = path};
    if (path)
        return tfstate_read_text(arena, path, text, backend->diags);

    const char *schema = backend->options.schema_name;
    if (!schema)
        schema = "terraform_remote_state";
    if (!state_read_terraform(backend->state, schema, text, backend->diags))
        return false;
    found->in_database = text->len;
    if (found->in_database) {
        found->name = str_printf(backend->arena, "the table %s.states", schema).ptr;
        return true;
    }
    GStatBuf info;
    found->name = usual_path(backend);
    return g_stat(found->name, &info) != 0 || info.st_size == 0 ||
           tfstate_read_text(arena, found->name, text, backend->diags);
}

static bool read_state(Backend *backend, Arena *text_arena, const char *path, TerraformState *found,
                       Str *text)
{
    if (!read_text(backend, text_arena, path, found, text))
        return false;
    if (text->len)
        found->snapshot = tfstate_parse(backend->arena, backend->config->catalog, found->name,
                                        *text, backend->diags);
    return found->snapshot || !text->len;
}

const TerraformState *backend_terraform(Backend *backend, const char *path)
{
    if (!path && backend->terraform.name)
        return &backend->terraform;
    TerraformState *found = path ? ARENA_NEW(backend->arena, TerraformState) : &backend->terraform;
    Arena *scratch = arena_new();
    Str text;
    bool ok = read_state(backend, scratch, path, found, &text);
    arena_free(scratch);
    return ok ? found : NULL;
}

static bool check_local_state_moved(Backend *backend)
{
    const char *file = state_file_of(backend->arena, backend->options.workspace);
    if (!*backend->place || !g_file_test(file, G_FILE_TEST_EXISTS))
        return true;
    Diag *diag = diag_error(backend->diags, NO_SPAN, "The state has not moved to %s yet",
                            backend->options.conn_str ? "PostgreSQL" : backend->place);
    diag_detail(diag, "There is none there, so hclrun would make again all that is recorded in %s.",
                file);
    diag_hint(diag, "Run \"hclrun state push %s\", or delete that file to start anew.", file);
    return false;
}

static const Object *find_declared(const Backend *backend, const State *state)
{
    size_t count;
    const Object **objects = state_objects(state, backend->arena, &count);
    for (size_t i = 0; i < count; i++) {
        if (!objects[i]->address.is_data && decl_at(backend->config, &objects[i]->address))
            return objects[i];
    }
    return NULL;
}

/* The versions that wrote format 1 ignored -backend-config, so they kept this configuration's state
 * in the schema that the block or the environment names. */
static bool check_schema_moved(Backend *backend)
{
    if (!backend->options.conn_str || !json_get_text(backend->settings.given, "schema_name").len)
        return true;
    const char *schema =
        backend_setting(backend->arena, &(BackendSettings){.block = backend->settings.block},
                        "schema_name", getenv("PG_SCHEMA_NAME"), backend->diags);
    StateOptions options = {.workspace = backend->options.workspace,
                            .conn_str = backend->options.conn_str,
                            .schema_name = schema && *schema ? schema : DEFAULT_SCHEMA};
    Diags ignored = {0}; /* a schema that is closed to this role is not this configuration's */
    State *old = state_open(backend->arena, &options, &ignored);
    const Object *object = old && state_format(old) == 1 ? find_declared(backend, old) : NULL;
    state_close(old);
    diags_clear(&ignored);
    if (!object)
        return true;

    Diag *diag =
        diag_error(backend->diags, NO_SPAN, "The state has not moved to %s yet", backend->place);
    diag_detail(
        diag, "An earlier hclrun, which ignored -backend-config, has recorded %s in schema \"%s\".",
        address_text(backend->arena, &object->address).ptr, options.schema_name);
    diag_hint(diag,
              "To move it: init -reconfigure with that schema_name and \"state pull\", then with "
              "the new one and \"state push\".\n"
              "If that is another configuration's state, set PG_SCHEMA_NAME to the new schema "
              "for the first apply.");
    return false;
}

static bool is_built_in_resource(const Object *object)
{
    return !object->external && !object->address.is_data;
}

/* The file `path` is mostly another configuration's state. It is this one's where that is out of
 * sight, and the file has the resources that are declared here. */
static bool check_terraform_moved(Backend *backend, const char *path)
{
    const TerraformState *found = backend_terraform(backend, path);
    const Snapshot *applied = found ? found->snapshot : NULL;
    for (size_t i = 0; applied && i < applied->object_count; i++) {
        if (!is_built_in_resource(applied->objects[i]) ||
            (path && !decl_at(backend->config, &applied->objects[i]->address)))
            continue;
        Diag *diag =
            diag_error(backend->diags, NO_SPAN, "Terraform has already applied this configuration");
        diag_detail(
            diag,
            "It has recorded %s in %s. hclrun has no state yet, so it would make everything again.",
            address_text(backend->arena, &applied->objects[i]->address).ptr, found->name);
        if (found->in_database)
            diag_hint(diag,
                      "To carry on from there, run: terraform state pull | hclrun state push -\n"
                      "If that is another configuration's state, give this one a schema_name of "
                      "its own.");
        else
            diag_hint(diag, "To carry on from there, run: hclrun state push %s", found->name);
        return false;
    }
    return found;
}

bool backend_check_takeover(Backend *backend, const char *path)
{
    return !state_is_unused(backend->state) ||
           (check_local_state_moved(backend) && check_schema_moved(backend) &&
            check_terraform_moved(backend, NULL) &&
            (!path || !backend_hiding_terraform(backend).len ||
             check_terraform_moved(backend, path)));
}

/* Some resource that Terraform manages, by the state or the configuration; or NULL. */
static const char *find_external(const Backend *backend, const Snapshot *own)
{
    for (size_t i = 0; i < own->object_count; i++) {
        if (own->objects[i]->external)
            return address_text(backend->arena, &own->objects[i]->address).ptr;
    }
    for (size_t i = 0; i < backend->config->decl_count; i++) {
        const Decl *decl = backend->config->decls[i];
        if (decl->kind == DECL_RESOURCE && decl->resource->external)
            return decl->address.ptr;
    }
    return NULL;
}

/* In a state that hclrun's does not stem from, an instance of a built-in type is Terraform's too.
 */
static const char *find_foreign(const Backend *backend, const Snapshot *own, const Snapshot *theirs)
{
    for (size_t i = 0; !str_equal(own->lineage, theirs->lineage) && i < theirs->object_count; i++) {
        const Object *object = theirs->objects[i];
        if (is_built_in_resource(object) && !snapshot_find(own, &object->address))
            return address_text(backend->arena, &object->address).ptr;
    }
    return NULL;
}

bool backend_pull(Backend *backend, const char *path, GString *out)
{
    const Snapshot *own = state_snapshot(backend->state, backend->arena);
    bool leaves = true;
    if (!path && !backend_leaves_to_terraform(backend, &leaves))
        return false;
    if (!leaves) {
        tfstate_write(out, backend->config->catalog, own, STR(""));
        return true;
    }
    TerraformState theirs;
    Str text;
    if (!read_state(backend, backend->arena, path, &theirs, &text))
        return false;

    const char *dropped = find_external(backend, own);
    bool found = theirs.snapshot && (theirs.snapshot->lineage.len || theirs.snapshot->object_count);
    if (dropped && found)
        dropped = find_foreign(backend, own, theirs.snapshot);
    if (!dropped) {
        tfstate_write(out, backend->config->catalog, own, text);
        return true;
    }
    Diag *diag =
        diag_error(backend->diags, NO_SPAN, "The pulled state would lack what Terraform manages");
    if (found)
        diag_detail(diag, "%s has %s, whose type is built in, and hclrun's state does not.",
                    theirs.name, dropped);
    else
        diag_detail(diag, "%s is Terraform's, and there is no state in %s to take it from.",
                    dropped, theirs.name);
    diag_hint(diag, "Name Terraform's state with -external-state=FILE. For hclrun's part alone, as "
                    "a backup or to change stores, add -external=false.");
    return false;
}
