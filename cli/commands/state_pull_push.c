/* state pull and state push. */
#include "cli/commands/state_command.h"
#include "state/record.h"
#include "state/tfstate/tfstate.h"
#include "views/terminal.h"

#include <errno.h>
#include <inttypes.h>

static bool pull(Invocation *call, State *state)
{
    /* As in Terraform, no state at all prints nothing. */
    g_autoptr(GString) text = g_string_new(NULL);
    if (state_lineage(state).len)
        tfstate_write(text, state_snapshot(state, call->arena));
    terminal_write(stdout, text);
    return true;
}

static int run_pull(Invocation *call)
{
    return state_command_run(call, NULL, pull);
}

const Command command_state_pull = {
    .name = "state pull",
    .summary = "Print the state as Terraform's JSON, secrets too.",
    .example = "(umask 077; hclrun state pull > snapshot.json)",
    .options = {state_options, ignored_options},
    .run = run_pull,
};

static bool same_content(const Snapshot *a, const Snapshot *b)
{
    bool same = a->object_count == b->object_count && value_identical(a->outputs, b->outputs);
    for (size_t i = 0; same && i < a->object_count; i++)
        same = object_order(&a->objects[i], &b->objects[i]) == 0 &&
               record_equal(a->objects[i], b->objects[i]);
    return same;
}

static bool check_succeeds(Invocation *call, const Snapshot *given, const Snapshot *current)
{
    bool related = str_equal(given->lineage, current->lineage);
    if (flag_on(call, "force", false) ||
        (current->object_count == 0 && current->outputs->length == 0) ||
        (related && (given->serial > current->serial || same_content(given, current))))
        return true;

    Diag *diag = diag_error(&call->diags, NO_SPAN, "%s is %s the current state", call->operands[0],
                            related ? "no newer than" : "not related to");
    if (related)
        diag_detail(diag, "Its serial is %" PRId64 ", and the state's is %" PRId64 ".",
                    given->serial, current->serial);
    else
        diag_detail(diag, "Its lineage is \"%.*s\", and the state's is \"%.*s\".",
                    STR_ARG(given->lineage), STR_ARG(current->lineage));
    diag_hint(diag, "To replace the state all the same, add -force.");
    return false;
}

static const Snapshot *read_operand(Invocation *call)
{
    Str text;
    if (strcmp(call->operands[0], "-") != 0)
        return state_file_read(call->arena, call->operands[0], &call->diags);
    if (stdin_read(call->arena, &text))
        return tfstate_parse(call->arena, "standard input", text, &call->diags);
    diag_error(&call->diags, NO_SPAN, "Cannot read standard input: %s", file_error(errno));
    return NULL;
}

static bool push(Invocation *call, State *state)
{
    const Snapshot *read = read_operand(call);
    if (!read)
        return false;
    if (read->lineage.len == 0) {
        diag_detail(diag_error(&call->diags, NO_SPAN, "%s holds no state", call->operands[0]),
                    "It is empty, or has no \"lineage\".");
        return false;
    }
    Snapshot given = snapshot_own_part(call->arena, read);
    const Snapshot *current = state_snapshot(state, call->arena);
    if (!check_succeeds(call, &given, current) || !state_command_backup(call, state))
        return false;

    state_replace(state, &given);
    /* The serial never goes back, or a stale plan could come to match it. */
    state_set_identity(state, given.lineage, MAX(given.serial, current->serial + 1));
    return state_commit_edit(state, &call->diags);
}

static int run_push(Invocation *call)
{
    return state_command_run(call, "state push", push);
}

static const Option push_options[] = {
    {"force", NULL, "Replace a newer or unrelated state too."},
    {0},
};

const Command command_state_push = {
    .name = "state push",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Replace the state with a file of Terraform's or hclrun's.\n"
               "The name - stands for standard input.",
    .example = "hclrun state push terraform.tfstate",
    .options = {push_options, backup_options, state_options, lock_options, ignored_options},
    .run = run_push,
};
