#include "cli/commands/state_command.h"

#include "engine/catalog.h"
#include "state/store/git_exclude.h"
#include "state/tfstate/tfstate.h"

#include <stdlib.h>

const Option backup_options[] = {
    {"backup", "FILE", "Save the state here first, not in hclrun.state.backup; - for nowhere."},
    {0},
};

int state_command_run(Invocation *call, const char *operation, StateAction *action)
{
    Workdir workdir;
    bool ok = flags_workdir(call, operation, &workdir) && workdir_open_state(&workdir) &&
              action(call, workdir.state);
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool state_command_backup(Invocation *call, const State *state)
{
    /* A shared state's secrets are not left on this machine unasked. */
    const char *own = state_path(state);
    const char *path =
        flag_text(call, "backup", own ? str_printf(call->arena, "%s.backup", own).ptr : "-");
    if (strcmp(path, "-") == 0 || state_lineage(state).len == 0)
        return true;
    if (flag_text(call, "backup", NULL) && !workdir_may_overwrite("backup", path, &call->diags))
        return false;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        git_exclude(path, (const char *[]){"", NULL}, &call->diags);
    return tfstate_save(path, &engine_catalog, state_snapshot(state, call->arena), &call->diags);
}

bool state_command_starts_instance(const Object *const *objects, size_t index)
{
    return index == 0 || address_compare(&objects[index - 1]->address, &objects[index]->address);
}
