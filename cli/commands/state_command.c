#include "cli/commands/state_command.h"

#include "base/suggest.h"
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

static void report_missing(Invocation *call, const State *state, const Address *wanted,
                           Severity severity)
{
    Str text = address_text(call->arena, wanted);
    Diag *diag = (severity == SEVERITY_ERROR ? diag_error : diag_warning)(
        &call->diags, NO_SPAN, "The state has no instance %s", text.ptr);
    Suggestion suggestion = suggest_for(text);
    size_t count;
    const Object **objects = state_objects(state, call->arena, &count);

    for (size_t i = 0; i < count; i++) {
        Str name = address_text(call->arena, &objects[i]->address);
        if (address_contains(wanted, &objects[i]->address) && !str_equal(name, text)) {
            diag_hint(diag, "Name a single instance, such as %s.", name.ptr);
            return;
        }
        suggest_offer(&suggestion, name);
    }
    if (count == 0)
        diag_detail(diag, "The state is empty.");
    else if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "\"hclrun state list\" shows what it has.");
}

const Object **state_command_select(Invocation *call, const State *state,
                                    const char *const *patterns, size_t pattern_count,
                                    Severity severity, size_t *count)
{
    size_t total;
    const Object **objects = state_objects(state, call->arena, &total);
    bool *chosen = ARENA_ARRAY(call->arena, bool, total);

    for (size_t i = 0; i < pattern_count; i++) {
        Address pattern;
        bool found = false;
        if (!address_parse(call->arena, str_of(patterns[i]), &pattern, &call->diags))
            return NULL;
        for (size_t j = 0; j < total; j++) {
            if (address_contains(&pattern, &objects[j]->address))
                found = chosen[j] = true;
        }
        if (!found)
            report_missing(call, state, &pattern, severity);
        if (!found && severity == SEVERITY_ERROR)
            return NULL;
    }
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        if (chosen[i] || pattern_count == 0)
            objects[(*count)++] = objects[i];
    }
    return objects;
}

const Object *state_command_find(Invocation *call, const State *state, const char *address,
                                 bool required)
{
    Address wanted;
    if (!address_parse(call->arena, str_of(address), &wanted, &call->diags))
        return NULL;
    const Object *object = state_find(state, address_text(call->arena, &wanted), STR(""));
    if (!object && required)
        report_missing(call, state, &wanted, SEVERITY_ERROR);
    return object;
}
