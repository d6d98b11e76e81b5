#include "state/store/git.h"

#include <glib.h>
#include <string.h>

bool git_is_above(const char *folder)
{
    g_autofree char *marker = g_build_filename(folder, ".git", NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    return g_file_test(marker, G_FILE_TEST_EXISTS) ||
           (strcmp(parent, folder) != 0 && git_is_above(parent));
}

char *git_ask(const char *folder, const char *const *arguments)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "git");
    g_strv_builder_add(builder, "-c");
    g_strv_builder_add(builder, "core.fsmonitor=");
    for (; *arguments; arguments++)
        g_strv_builder_add(builder, *arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    /* A git hook sets these, and they would make `folder` the top of another work tree. */
    g_auto(GStrv) environment =
        g_environ_unsetenv(g_environ_unsetenv(g_get_environ(), "GIT_DIR"), "GIT_WORK_TREE");

    g_autofree char *output = NULL;
    int status;
    if (!g_spawn_sync(folder, command, environment,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL,
                      &status, NULL) ||
        status != 0)
        return NULL;
    return g_strndup(output, strlen(output) - g_str_has_suffix(output, "\n"));
}

char *git_head(void)
{
    g_autofree char *folder = g_get_current_dir();
    return git_is_above(folder)
               ? git_ask(folder, (const char *[]){"rev-parse", "--verify", "HEAD", NULL})
               : NULL;
}
