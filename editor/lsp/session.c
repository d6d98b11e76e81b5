#include "editor/lsp/session.h"

#include "config/inputs.h"
#include "editor/lsp/test_files.h"
#include "editor/paths.h"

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
    return path && strrchr(path, '/')[1] != '.' &&
           (config_is_file(path) || inputs_is_file(path) || path_is_test(path));
}

/* A template may have any name, so any other kind of file that an editor sends is taken as one. */
static bool may_be_template(const char *path, Str language)
{
    if (!path || config_is_file(path) || inputs_is_file(path) || path_is_test(path) ||
        g_str_has_suffix(path, ".hcl"))
        return false;
    return strchr(strrchr(path, '/'), '.') ||
           !(str_is(language, "prov") || str_is(language, "terraform"));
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
    document->is_template = may_be_template(path, language);
    document->is_loose = !document->is_template && !is_read_by_folder(path);
    document->is_test = !document->is_loose && path_is_test(path);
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

void session_touch(Session *session, const Document *document)
{
    for (size_t i = 0; i < session->projects->len; i++) {
        Project *project = session->projects->pdata[i];
        project->stale |= !document || document->is_template || document->project == project ||
                          project_reads(project, document->folder);
    }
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

/* Of the projects that are loaded. The last is the innermost module, so the first has more. */
static Project *loaded_renderer(const Session *session, const Document *template)
{
    for (size_t i = 0; i < session->projects->len; i++) {
        if (project_renders(session->projects->pdata[i], template))
            return session->projects->pdata[i];
    }
    return NULL;
}

/* `near` are the configurations in and above its folder. NULL if nothing renders it. */
static Project *find_renderer(Session *session, const Document *template, const GPtrArray *near)
{
    for (size_t i = near->len; i-- > 0;)
        project_at(session, near->pdata[i]);
    Project *found = loaded_renderer(session, template);
    g_autoptr(GPtrArray) all =
        !found && path_is_template(template->path) ? session_folders(session) : NULL;
    for (size_t i = 0; all && !found && i < all->len; i++) {
        Project *other = project_new(session, all->pdata[i], NULL);
        if (project_renders(other, template))
            g_ptr_array_add(session->projects, found = other);
        else
            project_free(other);
    }
    return found;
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
    g_autoptr(GPtrArray) folders = session_folders_upwards(session, document->folder);
    Project *renderer = document->is_template ? find_renderer(session, document, folders) : NULL;
    if (renderer)
        return renderer;
    if (document->is_template || document->is_test || inputs_is_file(document->path))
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

static bool has_lost_its_project(const Session *session, const Document *document)
{
    if (!document->project)
        return true;
    if (document->is_template)
        return !project_renders(document->project, document) && loaded_renderer(session, document);
    return !document->is_loose && !document->is_test && !inputs_is_file(document->path) &&
           !project_reads(document->project, document->folder);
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
        if (!has_lost_its_project(session, document))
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

void session_each_reader(Session *session, Project *project, const char *folder,
                         ProjectVisitor *visit, void *context)
{
    visit(context, project);
    g_autoptr(GPtrArray) folders = project->only ? NULL : session_folders(session);
    for (size_t i = 0; folders && i < folders->len; i++) {
        if (strcmp(folders->pdata[i], project->folder) == 0)
            continue;
        Project *other = project_new(session, folders->pdata[i], NULL);
        if (!folder || project_reads(other, folder))
            visit(context, other);
        project_free(other);
    }
}
