#include "cli/commands/state_command.h"
#include "engine/catalog.h"
#include "state/move.h"

#include <stdio.h>
#include <stdlib.h>

/* A resource that is moved to a module's address keeps its name there. */
static bool read_move(Invocation *call, Move *move)
{
    Address to;
    if (!address_parse(call->arena, str_of(call->operands[0]), &move->from, &call->diags) ||
        !address_parse(call->arena, str_of(call->operands[1]), &to, &call->diags))
        return false;
    move->to = to.type.len ? to : move->from;
    move->to.modules = to.modules;
    move->to.depth = to.depth;
    return true;
}

static bool move_addresses(Invocation *call, State *source, State *target)
{
    Move move = {0};
    size_t count;
    if (!state_select(call->arena, source, call->operands, 1, SEVERITY_ERROR, &count,
                      &call->diags) ||
        !read_move(call, &move))
        return false;

    const char *from = address_text(call->arena, &move.from).ptr;
    const char *to = address_text(call->arena, &move.to).ptr;
    const char *problem = move_check(call->arena, &engine_catalog, &move, source, target);
    if (problem) {
        diag_detail(diag_error(&call->diags, NO_SPAN, "Cannot move %s to %s", from, to), "%s",
                    problem);
        return false;
    }
    if (flag_on(call, "dry-run", false)) {
        printf("Would move %s to %s\n", from, to);
        return true;
    }
    if (!state_command_backup(call, source))
        return false;
    move_objects(call->arena, &move, source, target);
    /* In this order, a failure leaves the objects in both states rather than in neither. */
    if (!state_commit_edit(target, &call->diags) || !state_commit_edit(source, &call->diags))
        return false;
    printf("Moved %s to %s\nSuccessfully moved %zu object(s).\n", from, to, count);
    return true;
}

static int run_mv(Invocation *call)
{
    Workdir workdir;
    bool ok = flags_workdir(call, "state mv", &workdir);
    const char *out = g_steal_pointer(&workdir.options.state_out); /* the state to move into */
    State *target = NULL;
    if (ok && workdir_open_state(&workdir))
        target = out ? backend_open_other(&workdir.backend, out) : workdir.state;
    ok = target && move_addresses(call, workdir.state, target);
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option options[] = {
    {"dry-run", NULL, "Only check the move."},
    {"state-out", "FILE", "Move it into this other state, which is made if need be."},
    {"backup-out", "FILE", IGNORED_FLAG},
    {0},
};

const Command command_state_mv = {
    .name = "state mv",
    .operands = "FROM TO",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Give a recorded instance, resource or module another address.",
    .example = "hclrun state mv 'task.web[0]' 'task.web[\"blue\"]'",
    .options = {options, backup_options, state_options, lock_options, ignored_options},
    .run = run_mv,
};
