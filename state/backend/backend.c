#include "state/backend/backend.h"

#include "config/workspace.h"
#include "state/store/store.h"

#include <stdlib.h>

static bool mentions(const Source *source, const char *text)
{
    return str_find(source->text, str_of(text)) != STR_NOT_FOUND;
}

/* Whether an error at `place` may have hidden or spoilt the block that chooses PostgreSQL. */
static bool may_spoil_backend(const Config *config, Span place)
{
    const Block *backend = config->backend;
    bool is_pg = backend && backend->label_count && str_is(backend->labels[0].text, "pg");
    Span block = is_pg ? backend->span : NO_SPAN;
    if (!place.source || (place.source == block.source && !config->root->damaged &&
                          (place.start < block.start || place.start >= block.end)))
        return false;
    return mentions(place.source, "backend") && mentions(place.source, "\"pg\"");
}

const Config *backend_load_config(Arena *arena, const LoadOptions *options, Diags *diags)
{
    Diags found = {0};
    const Config *config = config_load(arena, options, &found);
    bool in_doubt = false;
    for (size_t i = 0; i < found.count && !in_doubt; i++)
        in_doubt = found.items[i]->severity == SEVERITY_ERROR &&
                   may_spoil_backend(config, found.items[i]->span);
    if (in_doubt)
        diags_append(diags, &found);
    diags_clear(&found);
    return in_doubt ? NULL : config;
}

static const char *setting(Backend *backend, const char *name, const char *fallback)
{
    return backend_setting(backend->arena, &backend->settings, name, fallback, backend->diags);
}

static void choose_pg(Backend *backend)
{
    StateOptions *options = &backend->options;
    const char *schema = setting(backend, "schema_name", getenv("PG_SCHEMA_NAME"));
    const char *conn_str = setting(backend, "conn_str", getenv("PG_CONN_STR"));
    options->schema_name = schema && *schema ? schema : NULL;
    options->conn_str = conn_str ? conn_str : ""; /* libpq then reads PGHOST and the like. */
    backend->place =
        str_printf(backend->arena, "schema \"%s\"", options->schema_name ? schema : DEFAULT_SCHEMA)
            .ptr;
}

static bool has_local_state(void)
{
    g_autoptr(GDir) workspaces = g_dir_open(WORKSPACES_FOLDER, 0, NULL);
    return g_file_test(STATE_FILE, G_FILE_TEST_EXISTS) ||
           (workspaces && g_dir_read_name(workspaces));
}

/* The backend block says that the state is shared, so a local one must be chosen knowingly. */
static void refuse_local_state(Backend *backend, Diag *diag)
{
    diag->hide_source = true; /* a block of one line may hold an access key */
    diag_detail(diag, "With a state in this folder, each checkout would have its own, and would "
                      "run every step again.");
    diag_hint(diag,
              "To share the state, use backend \"pg\", or name one file with -state. To keep it in "
              "this folder, add -state=%s; once that file exists, the flag is not needed.\n"
              "If Terraform has applied this configuration, first give its state to \"hclrun state "
              "push\", or all that it has made will be made again.",
              state_file_of(backend->arena, backend->options.workspace));
}

static bool is_outside_folder(const char *path)
{
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *prefix = g_build_filename(folder, "/", NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, folder);
    return !g_str_has_prefix(absolute, prefix);
}

/* `path` names Terraform's state. One that comes from init is how a folder is switched between
 * several, so each gets a state of hclrun's beside it. */
static void choose_local(Backend *backend)
{
    bool is_default = workspace_is_default(backend->options.workspace);
    const char *path = setting(backend, is_default ? "path" : "workspace_dir", "");
    if (is_default && json_get_text(backend->settings.given, "path").len) {
        backend->place = backend->options.path = str_printf(backend->arena, "%s.hclrun", path).ptr;
        g_autofree char *folder = g_path_get_dirname(path);
        if (backend->options.writing)
            g_mkdir_with_parents(folder, 0777); /* a failure shows when the lock is made there */
    } else if (*path && is_outside_folder(path) && !has_local_state()) {
        refuse_local_state(backend, diag_error(backend->diags, backend->settings.block->header,
                                               "hclrun does not keep its state in %s", path));
    }
}

static bool choose_store(Backend *backend)
{
    size_t errors = backend->diags->error_count;
    StateOptions *options = &backend->options;
    if (!options->workspace)
        options->workspace = backend->config->root->workspace;
    backend->place = "";
    if (!workspace_check_name(options->workspace, backend->diags) ||
        !backend_settings_read(backend->arena, backend->config, &backend->settings, backend->diags))
        return false;
    if (options->path)
        return true;

    if (str_is(backend->settings.type, "pg"))
        choose_pg(backend);
    else if (str_is(backend->settings.type, "local"))
        choose_local(backend);
    else if (!has_local_state())
        refuse_local_state(backend, diag_error(backend->diags, backend->settings.block->header,
                                               "hclrun has no \"%.*s\" backend",
                                               STR_ARG(backend->settings.type)));
    return backend->diags->error_count == errors;
}

bool backend_open(Backend *backend)
{
    if (!choose_store(backend))
        return false;
    backend->rescue = (Rescue){.arena = backend->arena,
                               .catalog = backend->config->catalog,
                               .workspace = backend->options.workspace};
    backend->options.rescue = rescue_save;
    backend->options.rescue_context = &backend->rescue;
    backend->state = state_open(backend->arena, &backend->options, backend->diags);
    return backend->state;
}

State *backend_open_other(Backend *backend, const char *path)
{
    const char *own = state_path(backend->state);
    g_autofree char *first = own ? g_canonicalize_filename(own, NULL) : NULL;
    g_autofree char *second = g_canonicalize_filename(path, NULL);
    if (g_strcmp0(first, second) == 0)
        return backend->state;
    StateOptions options = backend->options;
    options.path = path;
    options.conn_str = NULL;
    return backend->other = state_open(backend->arena, &options, backend->diags);
}

bool backend_redirect(Backend *backend, const char *path)
{
    if (backend->options.conn_str) {
        diag_detail(diag_error(backend->diags, NO_SPAN, "-state-out cannot go with PostgreSQL"),
                    "The shared state would not learn what this run does.");
        return false;
    }
    State *original = backend->state, *copy = backend_open_other(backend, path);
    if (copy && copy != original) {
        const Snapshot *content = state_snapshot(original, backend->arena);
        state_replace(copy, content);
        state_set_identity(copy, content->lineage, content->serial + 1);
        backend->state = copy;
        backend->other = original;
    }
    return copy;
}

void backend_close(Backend *backend)
{
    rescue_report(&backend->rescue, backend->diags);
    state_close(backend->state);
    state_close(backend->other);
}
