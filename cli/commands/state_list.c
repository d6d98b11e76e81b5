/* state list. */
#include "cli/commands/state_command.h"

#include <stdio.h>

static bool has_id(const Object *object, const char *id)
{
    const Value *own = value_get(object->value, STR("id"));
    return own && value_is_present(own) && own->type->kind == TYPE_STRING &&
           str_is(value_text(own), id);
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
        if (state_command_starts_instance(objects, i) && (!id || has_id(objects[i], id)))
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
