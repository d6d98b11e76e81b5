#include "config/load/git_source.h"

#include "base/file_tree.h"
#include "base/path.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const char *parse_query(Arena *arena, Str query, GitSource *git)
{
    Str setting;
    while (str_next(&query, '&', &setting)) {
        g_autofree char *text =
            g_uri_unescape_segment(setting.ptr, setting.ptr + setting.len, NULL);
        if (text && g_str_has_prefix(text, "ref="))
            git->ref = str_copy(arena, str_of(text + strlen("ref=")));
        else if (text && g_str_has_prefix(text, "depth="))
            git->shallow = true;
        else
            return "Only ref and depth may follow the question mark.";
    }
    return NULL;
}

/* The repository ends at the first // after the one in its scheme. */
static void split_folder(Arena *arena, Str address, GitSource *git)
{
    size_t scheme = str_find(address, STR("://"));
    size_t start = scheme == STR_NOT_FOUND ? 0 : scheme + 3;
    size_t slashes = str_find(str_from(address, start), STR("//"));
    size_t end = slashes == STR_NOT_FOUND ? address.len : start + slashes;
    git->url = str_copy(arena, str_slice(address, 0, end));
    git->folder = str_copy(arena, str_from(address, MIN(end + 2, address.len)));
}

/* In github.com/OWNER/NAME/more, the rest is a folder. */
static void expand_short_form(Arena *arena, GitSource *git)
{
    g_auto(GStrv) parts = g_strsplit(git->url.ptr, "/", 4);
    if (g_strv_length(parts) < 3)
        return;
    if (parts[3])
        git->folder = str_printf(arena, "%s/%s", parts[3], git->folder.ptr);
    git->url = str_printf(arena, "https://%s/%s/%s%s", parts[0], parts[1], parts[2],
                          g_str_has_suffix(parts[2], ".git") ? "" : ".git");
}

bool git_source_parse(Arena *arena, Str source, GitSource *git, const char **problem)
{
    bool marked = str_starts_with(source, STR("git::"));
    source = str_from(source, marked ? strlen("git::") : 0);
    bool is_short = str_starts_with(source, STR("github.com/")) ||
                    str_starts_with(source, STR("bitbucket.org/"));
    if (!marked && !is_short && !str_starts_with(source, STR("git@")))
        return false;

    *git = (GitSource){.ref = STR("")};
    size_t mark = MIN(str_find(source, STR("?")), source.len);
    *problem = parse_query(arena, str_from(source, MIN(mark + 1, source.len)), git);
    split_folder(arena, str_slice(source, 0, mark), git);
    if (is_short)
        expand_short_form(arena, git);

    Str inside = path_join(arena, STR("."), git->folder);
    if (git->url.len == 0 || git->url.ptr[0] == '-' || git->ref.ptr[0] == '-')
        *problem =
            "The repository must be named, and neither it nor the ref may start with a dash.";
    else if (str_is(inside, "..") || str_starts_with(inside, STR("../")) || inside.ptr[0] == '/')
        *problem = "The folder after // must lie within the repository.";
    git->folder = str_is(inside, ".") ? STR("") : inside;
    return true;
}

/* Terraform records git@host:a/b as ssh://git@host/a/b. */
static Str canonical_url(Arena *arena, Str url)
{
    if (str_ends_with(url, STR(".git")))
        url.len -= strlen(".git");
    size_t colon = str_find(url, STR(":"));
    if (colon == STR_NOT_FOUND || str_find(url, STR("://")) != STR_NOT_FOUND)
        return url;
    return str_printf(arena, "ssh://%.*s/%.*s", (int)colon, url.ptr,
                      STR_ARG(str_from(url, colon + 1)));
}

bool git_source_equal(Arena *arena, const GitSource *a, const GitSource *b)
{
    return str_equal(a->ref, b->ref) && str_equal(a->folder, b->folder) &&
           str_equal(canonical_url(arena, a->url), canonical_url(arena, b->url));
}

static const char *without_credentials(Arena *arena, const char *text)
{
    g_autoptr(GRegex) credentials = g_regex_new("://[^/@\\s]+@", G_REGEX_RAW, 0, NULL);
    g_autofree char *hidden = g_regex_replace_literal(credentials, text, -1, 0, "://", 0, NULL);
    return str_copy(arena, str_trim(str_of(hidden))).ptr;
}

/* Returns NULL, or git's complaint. */
static const char *run_git(Arena *arena, const char *folder, const char *const *arguments)
{
    /* A git hook that runs hclrun has these set, and they would turn git to the hook's repository.
     */
    g_auto(GStrv) environment = g_get_environ();
    environment = g_environ_unsetenv(environment, "GIT_DIR");
    environment = g_environ_unsetenv(environment, "GIT_WORK_TREE");
    environment = g_environ_unsetenv(environment, "GIT_INDEX_FILE");

    g_autofree char *complaint = NULL;
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(folder, (char **)arguments, environment,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                      &complaint, &status, &error))
        return str_printf(arena, "Cannot run git: %s", error->message).ptr;
    return status == 0 ? NULL : without_credentials(arena, complaint);
}

static const char *make_clone(Arena *arena, const GitSource *git, const char *working_folder,
                              const char *path)
{
    /* ext:: would run a command that the configuration names. */
    const char *command[12] = {"git", "-c", "protocol.ext.allow=never", "clone", "--quiet"};
    size_t count = 5;
    if (git->shallow)
        command[count++] = "--depth=1";
    if (git->shallow && git->ref.len)
        command[count++] = str_printf(arena, "--branch=%s", git->ref.ptr).ptr;
    command[count++] = "--";
    command[count++] = git->url.ptr;
    command[count] = path;

    const char *problem = run_git(arena, working_folder, command);
    if (!problem && git->ref.len)
        problem = run_git(arena, path,
                          (const char *[]){"git", "checkout", "--quiet", git->ref.ptr, "--", NULL});
    if (!problem && g_file_test(str_printf(arena, "%s/.gitmodules", path).ptr, G_FILE_TEST_EXISTS))
        problem = run_git(arena, path,
                          (const char *[]){"git", "submodule", "--quiet", "update", "--init",
                                           "--recursive", NULL});
    return problem;
}

const char *git_source_fetch(Arena *arena, const GitSource *git, const char *working_folder,
                             const char *path)
{
    g_autofree char *final = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(final);
    g_autofree char *partial = g_strconcat(final, ".XXXXXX", NULL);
    if (g_mkdir_with_parents(parent, 0777) != 0 || !g_mkdtemp_full(partial, 0777))
        return str_printf(arena, "Cannot create %s: %s", path, g_strerror(errno)).ptr;

    const char *problem = make_clone(arena, git, working_folder, partial);
    if (!problem) {
        file_tree_remove(final);
        if (rename(partial, final) != 0)
            problem = str_printf(arena, "Cannot replace %s: %s", path, g_strerror(errno)).ptr;
    }
    file_tree_remove(partial);
    return problem;
}
