#include "testing/overwritten.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Uploads leave this folder out, and fileset() does not meet what is in it beside the test's files.
 */
#define ASIDE_FOLDER ".hclrun/before-test"

/* It runs its input only once that ends, which it does however hclrun ends. */
#define RESTORER                                                                                   \
    "trap '' HUP INT TERM\n"                                                                       \
    "put_back() {\n"                                                                               \
    "    if [ -e \"$1\" ] || [ -h \"$1\" ]; then mkdir -p \"${2%/*}/\" && mv -f \"$1\" \"$2\"; "   \
    "fi\n"                                                                                         \
    "}\n"                                                                                          \
    "eval \"$(cat)\"\n"                                                                            \
    "rmdir -p " ASIDE_FOLDER "\n"

struct OverwrittenFiles {
    WriteGuard guard;
    GMutex lock;
    /* By the file_place of each path that the test has written: where its file is, or NULL if it
     * had none. From then on, what is at the path is the test's. */
    GHashTable *asides;
    GPid restorer;
    FILE *orders; /* its input; NULL until it is needed */
};

/* A signal to hclrun's process group must not reach it. */
static void leave_session(G_GNUC_UNUSED void *unused)
{
    setsid();
}

static bool start_restorer(OverwrittenFiles *files)
{
    const char *argv[] = {"/bin/sh", "-c", RESTORER, NULL};
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES |
                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    int input;
    if (g_spawn_async_with_pipes(NULL, (char **)argv, NULL, flags, leave_session, NULL,
                                 &files->restorer, &input, NULL, NULL, NULL))
        files->orders = fdopen(input, "w");
    return files->orders;
}

/* The order comes first, so that there is no moment at which a kill would strand the file. */
static bool move_aside(OverwrittenFiles *files, const char *place, const char *aside)
{
    g_autofree char *from = g_shell_quote(aside), *to = g_shell_quote(place);
    return (files->orders || start_restorer(files)) &&
           fprintf(files->orders, "put_back %s %s\n", from, to) > 0 && fflush(files->orders) == 0 &&
           rename(place, aside) == 0;
}

/* Hidden, and the same in every run, so that a run finds what another has left. */
static char *aside_in(const char *folder, const char *place)
{
    g_autofree char *name = g_path_get_basename(place);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, place, -1);
    return g_strdup_printf("%s/.%.100s.before-test-%.12s", folder, name, digest);
}

static bool is_there(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0;
}

static char *set_aside(OverwrittenFiles *files, const char *place)
{
    g_autofree char *folder = g_path_get_dirname(place);
    g_autofree char *usual = aside_in(ASIDE_FOLDER, place), *beside = aside_in(folder, place);
    const char *left = is_there(usual) ? usual : is_there(beside) ? beside : NULL;
    if (left)
        return g_strdup_printf("another test has set it aside as %s; if none is running, move that "
                               "back or delete it",
                               left);
    struct stat info;
    if (lstat(place, &info) != 0 || !(S_ISREG(info.st_mode) || S_ISLNK(info.st_mode))) {
        g_hash_table_insert(files->asides, g_strdup(place), NULL);
        return NULL;
    }

    /* Only a rename keeps all that a file has, and that cannot leave its file system. */
    g_mkdir_with_parents(ASIDE_FOLDER, 0700);
    const char *aside = move_aside(files, place, usual)    ? usual
                        : move_aside(files, place, beside) ? beside
                                                           : NULL;
    if (aside)
        g_hash_table_insert(files->asides, g_strdup(place), g_strdup(aside));
    if (aside && file_tree_copy(aside, place))
        return NULL;
    return g_strdup_printf("the test cannot set aside what is there: %s", g_strerror(errno));
}

static char *keep(OverwrittenFiles *files, const char *place)
{
    return g_hash_table_contains(files->asides, place) ? NULL : set_aside(files, place);
}

/* A write goes through a symbolic link, and a destroy removes the link itself. */
static char *before_write(WriteGuard *guard, const char *path)
{
    OverwrittenFiles *files = (OverwrittenFiles *)guard;
    g_autofree char *place = file_place(path), *target = realpath(path, NULL);
    g_mutex_lock(&files->lock);
    char *problem = keep(files, place);
    if (!problem && target)
        problem = keep(files, target);
    g_mutex_unlock(&files->lock);
    return problem;
}

static void release(void *data)
{
    OverwrittenFiles *files = data;
    g_hash_table_destroy(files->asides);
    g_mutex_clear(&files->lock);
}

OverwrittenFiles *overwritten_new(Arena *arena)
{
    OverwrittenFiles *files = ARENA_NEW(arena, OverwrittenFiles);
    files->guard.before_write = before_write;
    files->asides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_mutex_init(&files->lock);
    arena_defer(arena, release, files);
    return files;
}

WriteGuard *overwritten_guard(OverwrittenFiles *files)
{
    return &files->guard;
}

bool overwritten_has(OverwrittenFiles *files, const char *path)
{
    g_autofree char *place = file_place(path);
    g_mutex_lock(&files->lock);
    bool has = g_hash_table_lookup(files->asides, place);
    g_mutex_unlock(&files->lock);
    return has;
}

static void report_stranded(void *place, void *aside, void *diags)
{
    if (aside && is_there(aside))
        diag_detail(diag_error(diags, NO_SPAN, "Cannot put back %s, which the test has overwritten",
                               (char *)place),
                    "It is kept as %s.", (char *)aside);
}

bool overwritten_restore(OverwrittenFiles *files, Diags *diags)
{
    if (!files->orders)
        return true;
    size_t errors = diags->error_count;
    fclose(g_steal_pointer(&files->orders));
    while (waitpid(files->restorer, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_hash_table_foreach(files->asides, report_stranded, diags);
    return diags->error_count == errors;
}
