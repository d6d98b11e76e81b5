/* state pull and state push. */
#include "cli/commands/state_command.h"
#include "engine/catalog.h"
#include "state/tfstate/tfstate.h"
#include "views/terminal.h"

#include <errno.h>
#include <stdlib.h>

#define ADOPT_ADVICE                                                                               \
    "To adopt what Terraform manages, run: hclrun state pull | hclrun state push -adopt -"

static bool pull(Invocation *call, Workdir *workdir)
{
    /* As in Terraform, no state at all prints nothing. */
    if (!state_lineage(workdir->state).len)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!flag_on(call, "external", true))
        tfstate_write(text, &engine_catalog, state_snapshot(workdir->state, call->arena), STR(""));
    else if (!backend_pull(&workdir->backend, workdir->options.external_state, text))
        return false;
    terminal_write(stdout, text);
    return true;
}

static int run_pull(Invocation *call)
{
    Workdir workdir;
    bool ok =
        flags_workdir(call, NULL, &workdir) && workdir_open_state(&workdir) && pull(call, &workdir);
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option pull_options[] = {
    {"external", NULL, "With =false, leave out the resources that Terraform manages."},
    {0},
};

const Command command_state_pull = {
    .name = "state pull",
    .summary = "Print the state as Terraform's JSON, secrets too.",
    .example = "(umask 077; hclrun state pull > snapshot.json)",
    .options = {pull_options, external_options, state_options, ignored_options},
    .run = run_pull,
};

static const Snapshot *read_operand(Invocation *call, bool adopts)
{
    const char *name = call->operands[0];
    bool is_file = strcmp(name, "-") != 0;
    if (is_file && adopts && state_file_detect(name)) {
        diag_hint(diag_error(&call->diags, NO_SPAN,
                             "-adopt needs Terraform's JSON, which %s is not", name),
                  ADOPT_ADVICE);
        return NULL;
    }
    if (is_file && !adopts)
        return state_file_read(call->arena, &engine_catalog, name, &call->diags);

    Str text;
    if (is_file && !tfstate_read_text(call->arena, name, &text, &call->diags))
        return NULL;
    if (!is_file && !stdin_read(call->arena, &text)) {
        diag_error(&call->diags, NO_SPAN, "Cannot read standard input: %s", file_error(errno));
        return NULL;
    }
    return (adopts ? tfstate_adopt : tfstate_parse)(
        call->arena, &engine_catalog, is_file ? name : "standard input", text, &call->diags);
}

/* Terraform's own file knows nothing of what hclrun has done since it took the state over. */
static bool check_steps_are_kept(Invocation *call, const Snapshot *given, const Snapshot *current)
{
    for (size_t i = 0; i < current->object_count; i++) {
        const Object *object = current->objects[i];
        const Object *replacement = snapshot_find(given, &object->address);
        if (object->step_count == 0 || (replacement && !replacement->steps_adopted))
            continue;
        Diag *diag =
            diag_error(&call->diags, NO_SPAN, "%s lacks hclrun's records", call->operands[0]);
        diag_detail(diag, "Adopting it would lose those of the steps of %s.",
                    address_text(call->arena, &object->address).ptr);
        diag_hint(diag, ADOPT_ADVICE);
        return false;
    }
    return true;
}

static void tell_of_owners(const Snapshot *read, bool adopts)
{
    size_t count = 0;
    for (size_t i = 0; i < read->object_count; i++) {
        const Object *object = read->objects[i];
        count += !object->address.is_data && (adopts ? object->provider != NULL : object->external);
    }
    const char *noun = count == 1 ? "instance" : "instances";
    if (count && adopts)
        printf("hclrun now manages the providers' %zu %s. Run \"hclrun init\" next, and no longer "
               "run Terraform on its own state.\n",
               count, noun);
    else if (count)
        printf("Terraform still manages the providers' %zu %s. To change that, push with -adopt.\n",
               count, noun);
}

static bool push(Invocation *call, State *state)
{
    bool adopts = flag_on(call, "adopt", false);
    const Snapshot *read = read_operand(call, adopts);
    if (!read)
        return false;
    if (read->lineage.len == 0) {
        diag_detail(diag_error(&call->diags, NO_SPAN, "%s holds no state", call->operands[0]),
                    "It is empty, or has no \"lineage\".");
        return false;
    }
    Snapshot given = snapshot_own_part(call->arena, read);
    const Snapshot *current = state_snapshot(state, call->arena);
    if (!flag_on(call, "force", false) &&
        ((adopts && !check_steps_are_kept(call, &given, current)) ||
         !snapshot_check_push(&given, call->operands[0], current, adopts, &call->diags)))
        return false;
    if (!state_command_backup(call, state))
        return false;
    state_push(state, &given);
    backend_note_owner(state, read, adopts);
    if (!state_commit_edit(state, &call->diags))
        return false;
    tell_of_owners(read, adopts);
    return true;
}

static int run_push(Invocation *call)
{
    return state_command_run(call, "state push", push);
}

static const Option push_options[] = {
    {"adopt", NULL, "Take over the resources of Terraform's providers too."},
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
