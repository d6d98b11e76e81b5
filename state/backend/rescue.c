#include "state/backend/rescue.h"

#include "config/workspace.h"
#include "state/record.h"
#include "state/store/git_exclude.h"
#include "state/store/store.h"
#include "state/tfstate/tfstate.h"

#include <unistd.h>

#define SUFFIX ".unsaved"
#define MEMORY_FOLDER "/dev/shm" /* the other places often lie on the one disk that is full */

enum {
    MAX_NAMED = 20 /* results in the message; the file has them all */
};

static bool save_as(Rescue *rescue, const char *path, const Snapshot *snapshot)
{
    Diags ignored = {0};
    bool saved = tfstate_save(path, rescue->catalog, snapshot, &ignored);
    diags_clear(&ignored);
    if (saved && rescue->path && strcmp(rescue->path, path) != 0)
        unlink(rescue->path);
    if (saved)
        rescue->path = path;
    return saved;
}

/* A file that an earlier run has left may be the only copy of that run's results. */
static bool save_beside_state(Rescue *rescue, const Snapshot *snapshot)
{
    const char *stem = state_path(rescue->state);
    if (!stem && !workspace_is_default(rescue->workspace))
        g_mkdir_with_parents(WORKSPACES_FOLDER, 0777);
    if (!stem)
        stem = state_file_of(rescue->arena, rescue->workspace);
    const char *path = str_printf(rescue->arena, "%s" SUFFIX, stem).ptr;
    return !g_file_test(path, G_FILE_TEST_EXISTS) && save_as(rescue, path, snapshot);
}

static bool save_in(Rescue *rescue, const char *folder, const Snapshot *snapshot)
{
    char *path = (char *)str_printf(rescue->arena, "%s/hclrun-XXXXXX" SUFFIX, folder).ptr;
    int fd = g_mkdir_with_parents(folder, 0700) == 0 ? g_mkstemp(path) : -1;
    if (fd < 0)
        return false;
    close(fd);
    if (save_as(rescue, path, snapshot))
        return true;
    unlink(path);
    return false;
}

/* As the XDG Base Directory Specification has it. */
static char *users_state_folder(void)
{
    const char *chosen = g_getenv("XDG_STATE_HOME");
    return chosen && g_path_is_absolute(chosen)
               ? g_build_filename(chosen, "hclrun", NULL)
               : g_build_filename(g_get_home_dir(), ".local", "state", "hclrun", NULL);
}

void rescue_save(void *context, const State *state)
{
    Rescue *rescue = context;
    Arena *scratch = arena_new();
    const Snapshot *snapshot = state_snapshot(state, scratch);
    g_autofree char *users = users_state_folder();
    rescue->state = state;
    rescue->is_complete = (rescue->path && save_as(rescue, rescue->path, snapshot)) ||
                          save_beside_state(rescue, snapshot) || save_in(rescue, users, snapshot) ||
                          save_in(rescue, g_get_tmp_dir(), snapshot) ||
                          save_in(rescue, MEMORY_FOLDER, snapshot);
    arena_free(scratch);
}

static bool is_stored(const StepRecord *step, const Object *stored)
{
    for (size_t i = 0; stored && i < stored->step_count; i++) {
        const StepRecord *old = &stored->steps[i];
        if (str_equal(old->key, step->key))
            return step_record_equal(old, step) &&
                   record_values_equal(old->captured, step->captured);
    }
    return false;
}

static void describe(Arena *arena, Uncommitted change, GPtrArray *results)
{
    const Object *object = change.current;
    const char *address = address_text(arena, &(object ? object : change.stored)->address).ptr;
    if (!object) {
        g_ptr_array_add(results, g_strdup_printf("%s: its removal", address));
        return;
    }
    if (!change.stored || !record_values_equal(change.stored->value, object->value))
        g_ptr_array_add(results, g_strdup_printf("%s: its attributes", address));
    for (size_t i = 0; i < object->step_count; i++) {
        const StepRecord *step = &object->steps[i];
        if ((step->status == STEP_DONE || step->status == STEP_FAILED) &&
            !is_stored(step, change.stored))
            g_ptr_array_add(results,
                            g_strdup_printf("%s: step \"%.*s\", %s%s", address, STR_ARG(step->key),
                                            step_status_name(step->status),
                                            step->captured ? ", and its capture" : ""));
    }
}

static const char *list_results(const Rescue *rescue)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    size_t count;
    const Uncommitted *changes = state_uncommitted(rescue->state, rescue->arena, &count);
    for (size_t i = 0; i < count; i++)
        describe(rescue->arena, changes[i], results);

    GString *text = g_string_new(results->len ? "It lacks:" : "It lacks no step's result.");
    for (guint i = 0; i < MIN(results->len, MAX_NAMED); i++)
        g_string_append_printf(text, "\n  %s", (char *)results->pdata[i]);
    if (results->len > MAX_NAMED)
        g_string_append_printf(text, "\n  and %u more", results->len - MAX_NAMED);
    return str_take(rescue->arena, text).ptr;
}

static const char *shell_word(Arena *arena, const char *text)
{
    if (!text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "./_-")])
        return text;
    g_autofree char *quoted = g_shell_quote(text);
    return str_copy(arena, str_of(quoted)).ptr;
}

static const char *push_command(const Rescue *rescue)
{
    Arena *arena = rescue->arena;
    const char *path = state_path(rescue->state), *file = shell_word(arena, rescue->path);
    if (!path || strcmp(path, state_file_of(arena, rescue->workspace)) == 0)
        return str_printf(arena, "hclrun state push %s", file).ptr;
    return str_printf(arena, "hclrun state push -state=%s %s", shell_word(arena, path), file).ptr;
}

void rescue_report(const Rescue *rescue, Diags *diags)
{
    if (!rescue->state)
        return;
    Diag *diag = diag_error(diags, NO_SPAN, "The state does not have all that this run did");
    diag_detail(diag, "%s", list_results(rescue));
    if (!rescue->path) {
        diag_hint(diag, "Earlier commits are safe, but no other place could take these results. "
                        "Once the cause is gone, apply again.");
        return;
    }
    diag_hint(diag,
              "Earlier commits are safe, and %s is in %s. Once the cause is gone, run \"%s\".%s",
              rescue->is_complete ? "all that this run knows" : "part of what this run knows",
              rescue->path, push_command(rescue),
              g_str_has_prefix(rescue->path, MEMORY_FOLDER) ? " A reboot deletes that file." : "");
    git_exclude(rescue->path, (const char *[]){"", NULL}, diags);
}
