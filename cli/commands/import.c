#include "engine/import.h"
#include "cli/commands/state_command.h"
#include "engine/module_tree.h"

#include <stdio.h>
#include <stdlib.h>

/* A count or for_each that is not known yet may have any key. */
static bool is_configured(const ModuleTree *tree, const Address *address)
{
    const Decl *decl = address->is_data ? NULL : decl_at(tree->run->config, address);
    Str module = address_module(tree->run->arena, address);
    const ModuleInstance *instance = g_hash_table_lookup(tree->by_address, &module);
    if (!decl || !instance)
        return false;
    const Expansion *expansion = &module_tree_slot(instance, decl)->expansion;
    for (size_t i = 0; i < expansion->count; i++) {
        if (key_compare(expansion_key(expansion, i), address->key) == 0)
            return true;
    }
    return !expansion->known && expansion->kind == address->key.kind;
}

static bool import(Invocation *call, Workdir *workdir)
{
    Address address;
    if (!address_parse(call->arena, str_of(call->operands[0]), &address, &call->diags))
        return false;
    workdir->options.load.may_be_incomplete = true;
    const ModuleInstance *root = workdir_recall(workdir);
    if (!root || call->diags.error_count ||
        !backend_check_takeover(&workdir->backend, workdir->options.external_state))
        return false;

    Str text = address_text(call->arena, &address);
    if (!is_configured(root->tree, &address)) {
        diag_hint(diag_error(&call->diags, NO_SPAN, "The configuration has no resource instance %s",
                             text.ptr),
                  "Write its block first, and give its key if that has count or for_each.");
        return false;
    }
    if (state_find(workdir->state, text, STR(""))) {
        diag_hint(diag_error(&call->diags, NO_SPAN, "The state already has %s", text.ptr),
                  "\"hclrun state rm\" forgets it.");
        return false;
    }
    ImportRequest request = {.to = address, .id = str_of(call->operands[1])};
    const Object *object = import_object(root->tree, &request);
    if (!object || !state_command_backup(call, workdir->state))
        return false;
    state_put(workdir->state, object);
    if (!state_commit_edit(workdir->state, &call->diags))
        return false;
    printf("Import successful! %s is in the state, and its steps count as done.\n", text.ptr);
    return true;
}

static int run_import(Invocation *call)
{
    Workdir workdir;
    bool ok = flags_workdir(call, "import", &workdir) && import(call, &workdir);
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option options[] = {
    {"ignore-remote-version", NULL, IGNORED_FLAG},
    {"parallelism", "N", IGNORED_FLAG},
    {0},
};

const Command command_import = {
    .name = "import",
    .operands = "ADDRESS ID",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Record an instance as made already, so that its steps do not run.",
    .example = "hclrun import 'task.web[\"blue\"]' blue",
    .options = {variable_options, external_options, backup_options, state_options,
                state_out_options, lock_options, options},
    .run = run_import,
};
