/* The workspace's folders and files, with the open documents in place of what is on disk. */
#include "editor/lsp/session.h"

#include "config/files.h"
#include "config/inputs.h"
#include "editor/paths.h"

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

GPtrArray *session_folders_upwards(const Session *session, const char *folder)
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

/* Without hidden ones and symbolic links. */
static void add_subfolders(GPtrArray *folders, const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    const char *name;
    while (dir && folders->len < MAX_SEARCHED_FOLDERS && (name = g_dir_read_name(dir))) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] != '.' && strcmp(name, "node_modules") != 0 &&
            g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            g_ptr_array_add(folders, g_steal_pointer(&path));
    }
}

/* Breadth first. */
static GPtrArray *workspace_folders(const Session *session)
{
    GPtrArray *folders =
        g_ptr_array_copy(session->roots, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    for (size_t i = 0; i < folders->len; i++)
        add_subfolders(folders, folders->pdata[i]);
    return folders;
}

GPtrArray *session_folders(const Session *session)
{
    g_autoptr(GPtrArray) all = workspace_folders(session);
    for (size_t i = 0; i < session->projects->len; i++) {
        const Project *open = session->projects->pdata[i];
        if (!open->only && !g_ptr_array_find_with_equal_func(all, open->folder, g_str_equal, NULL))
            g_ptr_array_add(all, g_strdup(open->folder));
    }
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < all->len; i++) {
        if (holds_configuration(session, all->pdata[i]))
            g_ptr_array_add(folders, g_strdup(all->pdata[i]));
    }
    return folders;
}

static const Document *document_at(const Session *session, const char *path)
{
    for (size_t i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (!document->is_loose && strcmp(document->path, path) == 0)
            return document;
    }
    return NULL;
}

GPtrArray *session_files(const Session *session, Arena *arena, const char *folder,
                         bool (*wanted)(const char *path))
{
    GPtrArray *paths = g_ptr_array_new();
    const char **names = files_list(arena, &(LoadOptions){folder}, STR("."), wanted);
    for (; names && *names; names++)
        g_ptr_array_add(paths, (char *)path_absolute(arena, folder, *names));
    for (size_t i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (!document->is_loose && strcmp(document->folder, folder) == 0 &&
            wanted(document->path) &&
            !g_ptr_array_find_with_equal_func(paths, document->path, g_str_equal, NULL))
            g_ptr_array_add(paths, document->path);
    }
    return paths;
}

GPtrArray *session_variable_files(const Session *session, Arena *arena, const char *root)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(root));
    GPtrArray *paths = g_ptr_array_new();
    for (size_t i = 0; i < folders->len; i++) {
        if (i > 0 && holds_configuration(session, folders->pdata[i]))
            continue;
        g_ptr_array_extend_and_steal(
            paths, session_files(session, arena, folders->pdata[i], inputs_is_file_in_any_form));
        add_subfolders(folders, folders->pdata[i]);
    }
    /* One that was never saved may be in a folder that does not exist yet. */
    for (size_t i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (!document->is_loose && inputs_is_file(document->path) &&
            strcmp(document->project->folder, root) == 0 &&
            !g_ptr_array_find_with_equal_func(paths, document->path, g_str_equal, NULL))
            g_ptr_array_add(paths, document->path);
    }
    return paths;
}

const Source *session_read(const Session *session, Arena *arena, const char *path)
{
    const Document *document = document_at(session, path);
    Str text;
    if (document)
        text = (Str){document->text->str, document->text->len};
    else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !file_read(arena, path, &text))
        return NULL;
    return source_new(arena, path, text);
}

const char *session_path_uri(const Session *session, Arena *arena, const char *path)
{
    /* Clients differ in what they escape, and compare URIs as text. */
    const Document *document = document_at(session, path);
    if (document)
        return document->uri;
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    return str_copy(arena, str_of(uri ? uri : path)).ptr;
}

const char *session_uri(const Session *session, Arena *arena, const Project *project,
                        const Source *file)
{
    return project->only ? project->only->uri
                         : session_path_uri(session, arena,
                                            path_absolute(arena, project->folder, file->name));
}
