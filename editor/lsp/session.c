#include "editor/lsp/session.h"

#include "config/files.h"
#include "config/inputs.h"
#include "editor/paths.h"

static void project_free(void *data)
{
    Project *project = data;
    diags_clear(&project->diags);
    arena_free(project->arena);
    g_free(project->folder);
    g_free(project);
}

static void document_free(void *data)
{
    Document *document = data;
    g_string_free(document->text, true);
    g_free(document->uri);
    g_free(document->path);
    g_free(document->folder);
    g_free(document);
}

void session_init(Session *session, const Catalog *catalog)
{
    *session = (Session){
        .catalog = catalog,
        .roots = g_ptr_array_new_with_free_func(g_free),
        .documents = g_ptr_array_new_with_free_func(document_free),
        .projects = g_ptr_array_new_with_free_func(project_free),
    };
}

void session_clear(Session *session)
{
    g_ptr_array_unref(session->projects);
    g_ptr_array_unref(session->documents);
    g_ptr_array_unref(session->roots);
}

/* NULL unless it is a file: URI. */
static char *path_of(const char *uri)
{
    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);
    return path ? g_canonicalize_filename(path, "/") : NULL;
}

void session_add_root(Session *session, const char *uri)
{
    char *path = path_of(uri);
    if (path)
        g_ptr_array_add(session->roots, path);
}

Document *session_document(const Session *session, const char *uri)
{
    for (size_t i = 0; i < session->documents->len; i++) {
        Document *document = session->documents->pdata[i];
        if (strcmp(document->uri, uri) == 0)
            return document;
    }
    return NULL;
}

static bool is_read_by_folder(const char *path)
{
    return path && strrchr(path, '/')[1] != '.' && (config_is_file(path) || inputs_is_file(path));
}

/* Only its ending matters. */
static const char *loose_path(const char *uri, Str language)
{
    if (inputs_is_file(uri))
        return g_str_has_suffix(uri, ".provvars") ? "/untitled.provvars" : "/untitled.tfvars";
    bool is_tf = g_str_has_suffix(uri, ".tf") || str_is(language, "terraform");
    return is_tf ? "/untitled.tf" : "/untitled.prov";
}

Document *session_open(Session *session, const char *uri, Str language)
{
    g_autofree char *path = path_of(uri);
    Document *document = g_new0(Document, 1);
    document->uri = g_strdup(uri);
    document->is_loose = !is_read_by_folder(path);
    document->path = g_strdup(document->is_loose ? loose_path(uri, language) : path);
    document->folder = g_path_get_dirname(document->path);
    document->text = g_string_new(NULL);
    g_ptr_array_add(session->documents, document);
    return document;
}

void session_close(Session *session, Document *document)
{
    session_touch(session, document);
    if (document->is_loose)
        g_ptr_array_remove(session->projects, document->project);
    g_ptr_array_remove(session->documents, document);
}

const Module *project_module(const Project *project, const char *folder, size_t *next)
{
    while (*next < project->config->module_count) {
        const Module *module = project->config->modules[(*next)++];
        g_autofree char *relative = g_strndup(module->path.ptr, module->path.len);
        g_autofree char *absolute = g_canonicalize_filename(relative, project->folder);
        /* A module that could not be loaded has the root's path. */
        if (strcmp(absolute, folder) == 0 && !(module->parent && str_is(module->path, ".")))
            return module;
    }
    return NULL;
}

static bool project_reads(const Project *project, const char *folder)
{
    return !project->only && project_module(project, folder, &(size_t){0});
}

void session_touch(Session *session, const Document *document)
{
    for (size_t i = 0; i < session->projects->len; i++) {
        Project *project = session->projects->pdata[i];
        project->stale |=
            !document || document->project == project || project_reads(project, document->folder);
    }
}

static void project_load(Project *project, const Session *session)
{
    diags_clear(&project->diags);
    arena_reset(project->arena);
    project->preview = NULL;

    const Source **overlay = NULL;
    size_t count = 0;
    for (size_t i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (project->only ? document != project->only : document->is_loose)
            continue;
        const char *name = path_relative(project->arena, project->folder, document->path);
        Str text = {document->text->str, document->text->len};
        ARENA_APPEND(project->arena, overlay, count, source_new(project->arena, name, text));
    }
    LoadOptions options = {project->folder, session->catalog, overlay, count, project->only};
    project->config = config_load(project->arena, &options, &project->diags);
}

static Project *project_new(const Session *session, const char *folder, const Document *only)
{
    Project *project = g_new(Project, 1);
    *project = (Project){g_strdup(folder), only, .stale = true, .arena = arena_new()};
    project_load(project, session);
    return project;
}

const Source *document_source(const Document *document)
{
    const Project *project = document->project;
    const LoadOptions *options = &project->config->options;
    for (size_t i = 0; i < options->overlay_count; i++) {
        g_autofree char *path = g_canonicalize_filename(options->overlay[i]->name, project->folder);
        if (strcmp(path, document->path) == 0)
            return options->overlay[i];
    }
    g_assert_not_reached();
}

Preview *project_preview(Project *project)
{
    if (!project->preview) {
        Diags ignored = {0};
        InputOptions options = {.missing_is_unknown = true};
        const Value *inputs = inputs_collect(project->arena, project->config, &options, &ignored);
        diags_clear(&ignored);
        project->preview = config_preview(project->arena, project->config, inputs);
    }
    return project->preview;
}

static bool is_root(const Session *session, const char *folder)
{
    return g_ptr_array_find_with_equal_func(session->roots, folder, g_str_equal, NULL);
}

static bool holds_configuration(const Session *session, const char *folder)
{
    for (size_t i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (!document->is_loose && strcmp(document->folder, folder) == 0 &&
            config_is_file(document->path))
            return true;
    }
    Arena *arena = arena_new();
    const char **names = files_list(arena, &(LoadOptions){folder}, STR("."), config_is_file);
    bool holds = names && *names;
    arena_free(arena);
    return holds;
}

/* `folder` and some of those above it, nearest first, as far as they hold configuration. */
static GPtrArray *folders_upwards(const Session *session, const char *folder)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    char *current = g_strdup(folder);
    for (int distance = 0; distance <= MAX_CALLER_DISTANCE; distance++) {
        if (holds_configuration(session, current))
            g_ptr_array_add(folders, g_strdup(current));
        if (is_root(session, current) || strcmp(current, "/") == 0)
            break;
        char *parent = g_path_get_dirname(current);
        g_free(current);
        current = parent;
    }
    g_free(current);
    return folders;
}

/* The project that is rooted in `folder`, which is added if need be. */
static Project *project_at(Session *session, const char *folder)
{
    for (size_t i = 0; i < session->projects->len; i++) {
        Project *project = session->projects->pdata[i];
        if (!project->only && strcmp(project->folder, folder) == 0)
            return project;
    }
    Project *project = project_new(session, folder, NULL);
    g_ptr_array_add(session->projects, project);
    return project;
}

/* A module is checked as part of what calls it, and a variable file, which may be in a folder such
 * as env/, against the nearest configuration. */
static Project *choose_project(Session *session, const Document *document)
{
    if (document->is_loose) {
        Project *project = project_new(session, document->folder, document);
        g_ptr_array_add(session->projects, project);
        return project;
    }
    g_autoptr(GPtrArray) folders = folders_upwards(session, document->folder);
    if (inputs_is_file(document->path))
        return project_at(session, folders->len ? folders->pdata[0] : document->folder);
    for (size_t i = folders->len; i-- > 1;)
        project_at(session, folders->pdata[i]);
    for (size_t i = 0; i < session->projects->len; i++) {
        Project *project = session->projects->pdata[i];
        if (project_reads(project, document->folder) &&
            strcmp(project->folder, document->folder) != 0)
            return project;
    }
    return project_at(session, document->folder);
}

/* Returns false if no document belongs to it. */
static bool project_check(Project *project, const Session *session)
{
    bool used = false;
    for (size_t i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (document->project != project)
            continue;
        if (project->stale && inputs_is_file(document->path))
            inputs_check_file(project->arena, project->config, document_source(document),
                              &project->diags);
        used = true;
    }
    if (used && project->stale)
        config_validate(project->arena, project->config, &project->diags);
    project->stale = false;
    return used;
}

static bool has_lost_its_project(const Document *document)
{
    return !document->project || (!document->is_loose && !inputs_is_file(document->path) &&
                                  !project_reads(document->project, document->folder));
}

void session_refresh(Session *session)
{
    /* A newly opened document is in no overlay yet. */
    for (size_t i = 0; i < session->documents->len; i++) {
        if (!((Document *)session->documents->pdata[i])->project)
            session_touch(session, NULL);
    }
    for (size_t i = 0; i < session->projects->len; i++) {
        Project *project = session->projects->pdata[i];
        if (project->stale)
            project_load(project, session);
    }
    for (size_t i = 0; i < session->documents->len; i++) {
        Document *document = session->documents->pdata[i];
        if (!has_lost_its_project(document))
            continue;
        document->project = choose_project(session, document);
        /* One that is not stale may hold an old text of this document. */
        if (!document->project->stale)
            project_load(document->project, session);
        document->project->stale = true;
    }
    for (guint i = session->projects->len; i-- > 0;) {
        if (!project_check(session->projects->pdata[i], session))
            g_ptr_array_remove_index(session->projects, i);
    }
}

/* The workspace's folders, breadth first, without hidden ones and symbolic links. */
static GPtrArray *workspace_folders(const Session *session)
{
    GPtrArray *folders =
        g_ptr_array_copy(session->roots, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    for (size_t i = 0; i < folders->len; i++) {
        g_autoptr(GDir) dir = g_dir_open(folders->pdata[i], 0, NULL);
        const char *name;
        while (dir && folders->len < MAX_SEARCHED_FOLDERS && (name = g_dir_read_name(dir))) {
            g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
            if (name[0] != '.' && strcmp(name, "node_modules") != 0 &&
                g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                g_ptr_array_add(folders, g_steal_pointer(&path));
        }
    }
    return folders;
}

void session_each_reader(Session *session, const Project *project, const char *folder,
                         ProjectVisitor *visit, void *context)
{
    visit(context, project);
    if (project->only)
        return;
    g_autoptr(GPtrArray) folders = workspace_folders(session);
    for (size_t i = 0; i < session->projects->len; i++) {
        const Project *open = session->projects->pdata[i];
        if (!open->only &&
            !g_ptr_array_find_with_equal_func(folders, open->folder, g_str_equal, NULL))
            g_ptr_array_add(folders, g_strdup(open->folder));
    }
    for (size_t i = 0; i < folders->len; i++) {
        const char *candidate = folders->pdata[i];
        if (strcmp(candidate, project->folder) == 0 || !holds_configuration(session, candidate))
            continue;
        Project *other = project_new(session, candidate, NULL);
        if (project_reads(other, folder))
            visit(context, other);
        project_free(other);
    }
}

const char *session_uri(const Session *session, Arena *arena, const Project *project,
                        const Source *file)
{
    if (project->only)
        return project->only->uri;
    const char *path = path_absolute(arena, project->folder, file->name);
    /* Clients differ in what they escape, and compare URIs as text. */
    for (size_t i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (!document->is_loose && strcmp(document->path, path) == 0)
            return document->uri;
    }
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    return str_copy(arena, str_of(uri ? uri : path)).ptr;
}
