/* For tests that make their inputs with real tools, in a folder of their own. */
#ifndef HCLRUN_TESTS_SCRATCH_H
#define HCLRUN_TESTS_SCRATCH_H

#include "tests/unit/unit.h"

#include "base/source.h"

#include <stdlib.h>
#include <unistd.h>

/* Runs `script` with sh -e, and returns what it printed, trimmed. */
static inline Str scratch_run(Arena *arena, const char *script)
{
    char *out = NULL;
    char *err = NULL;
    int status = 0;
    char *argv[] = {"/bin/sh", "-ec", (char *)script, NULL};
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &out, &err, &status, NULL) ||
        status != 0)
        fail_msg("%s: %s", script, err ? err : "it does not start");
    Str printed = str_copy(arena, str_trim(str_of(out ? out : "")));
    g_free(out);
    g_free(err);
    return printed;
}

static inline Str scratch_read(Arena *arena, const char *path)
{
    Str content = STR("");
    if (!file_read(arena, path, &content))
        fail_msg("cannot read %s", path);
    return content;
}

/* Makes a new folder the working folder and HOME, and runs `script` there. */
static inline void scratch_enter(const char *script)
{
    char *folder = g_dir_make_tmp("hclrun-test-XXXXXX", NULL);
    if (!folder || chdir(folder) != 0 || !g_setenv("HOME", folder, TRUE))
        abort();
    g_free(folder);
    Arena *arena = arena_new();
    scratch_run(arena, script);
    arena_free(arena);
}

static inline void scratch_leave(void)
{
    Arena *arena = arena_new();
    scratch_run(arena, "case $PWD in */hclrun-test-*) rm -rf \"$PWD\";; esac");
    arena_free(arena);
}

static inline void assert_mentions(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "", part);
}

#endif
