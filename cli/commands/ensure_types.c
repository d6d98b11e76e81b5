#include "views/text/ensure_types.h"
#include "base/suggest.h"
#include "cli/command.h"
#include "engine/catalog.h"

#include <stdlib.h>

static bool print_one(Invocation *call, const char *name)
{
    const Schema *found = schema_find(engine_catalog.ensures, str_of(name));
    if (found) {
        ensure_type_view(stdout, call->arena, found);
        return true;
    }
    Suggestion suggestion = suggest_for(str_of(name));
    for (const Schema *const *type = engine_catalog.ensures; *type; type++)
        suggest_offer(&suggestion, str_of((*type)->name));
    suggest_hint(&suggestion, diag_error(&call->diags, NO_SPAN, "No ensure type is named %s", name),
                 NO_SPAN);
    return false;
}

static int run_ensure_types(Invocation *call)
{
    if (call->operand_count)
        return print_one(call, call->operands[0]) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (flag_on(call, "markdown", false))
        ensure_types_markdown_view(stdout, call->arena);
    else
        ensure_types_view(stdout);
    return EXIT_SUCCESS;
}

static const Option own_options[] = {
    {"markdown", NULL, "Print the manual's page of all types."},
    {0},
};

const Command command_ensure_types = {
    .name = "ensure-types",
    .operands = "[TYPE]",
    .max_operands = 1,
    .summary = "List the types of ensure steps, or describe one.",
    .example = "hclrun ensure-types directory",
    .options = {own_options},
    .run = run_ensure_types,
};
