/* state list, state show and state rm. */
#include "views/text/state.h"
#include "cli/commands/state_command.h"
#include "providers/plugin/plugin.h"

static bool has_id(const Object *object, const char *id)
{
    const Value *own = value_get(object->value, STR("id"));
    return own && value_is_present(own) && own->type->kind == TYPE_STRING &&
           str_is(value_text(own), id);
}

/* A deposed object follows its instance's current one. */
static bool starts_instance(const Object *const *objects, size_t index)
{
    return index == 0 || address_compare(&objects[index - 1]->address, &objects[index]->address);
}

static bool list(Invocation *call, State *state)
{
    const char *id = flag_text(call, "id", NULL);
    if (!state_lineage(state).len) {
        diag_hint(diag_error(&call->diags, NO_SPAN, "There is no state yet"),
                  "\"hclrun apply\" makes one, and \"hclrun state push\" takes over Terraform's.");
        return false;
    }
    size_t count;
    const Object **objects = state_select(call->arena, state, call->operands, call->operand_count,
                                          SEVERITY_ERROR, &count, &call->diags);
    for (size_t i = 0; objects && i < count; i++) {
        if (starts_instance(objects, i) && (!id || has_id(objects[i], id)))
            puts(address_text(call->arena, &objects[i]->address).ptr);
    }
    return objects;
}

static int run_list(Invocation *call)
{
    return state_command_run(call, NULL, list);
}

static const Option list_options[] = {
    {"id", "ID", "List only the instances with this id."},
    {0},
};

const Command command_state_list = {
    .name = "state list",
    .operands = "[ADDRESS...]",
    .max_operands = SIZE_MAX,
    .summary = "List the recorded instances, or those within the addresses.",
    .example = "hclrun state list module.web",
    .options = {list_options, state_options},
    .run = run_list,
};

static bool show(Invocation *call, State *state)
{
    const Object *object =
        state_select_one(call->arena, state, call->operands[0], true, &call->diags);
    if (object)
        object_view(stdout, object, plugins_new(call->arena, NULL, false), call->color);
    return object;
}

static int run_show(Invocation *call)
{
    return state_command_run(call, NULL, show);
}

const Command command_state_show = {
    .name = "state show",
    .operands = "ADDRESS",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show one recorded instance.",
    .example = "hclrun state show 'task.web[\"blue\"]'",
    .options = {state_options},
    .run = run_show,
};

static bool forget(Invocation *call, State *state)
{
    bool dry_run = flag_on(call, "dry-run", false);
    size_t count, instances = 0;
    const Object **objects = state_select(call->arena, state, call->operands, call->operand_count,
                                          SEVERITY_WARNING, &count, &call->diags);
    if (objects && count == 0 && !dry_run) {
        diag_error(&call->diags, NO_SPAN, "There is nothing to remove");
        return false;
    }
    if (!objects || (!dry_run && !state_command_backup(call, state)))
        return false;

    for (size_t i = 0; i < count; i++)
        state_remove(state, objects[i]);
    if (!dry_run && !state_commit_edit(state, &call->diags))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (!starts_instance(objects, i))
            continue;
        printf("%s %s\n", dry_run ? "Would remove" : "Removed",
               address_text(call->arena, &objects[i]->address).ptr);
        instances++;
    }
    if (!dry_run)
        printf("Successfully removed %zu resource instance(s).\n", instances);
    return true;
}

static int run_rm(Invocation *call)
{
    return state_command_run(call, "state rm", forget);
}

static const Option rm_options[] = {
    {"dry-run", NULL, "Only list what would be forgotten."},
    {0},
};

const Command command_state_rm = {
    .name = "state rm",
    .operands = "ADDRESS...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Forget instances without destroying them.",
    .example = "hclrun state rm 'task.web[2]'",
    .options = {rm_options, backup_options, state_options, lock_options, ignored_options},
    .run = run_rm,
};
