#include "views/text/functions.h"
#include "base/suggest.h"
#include "cli/command.h"

#include <stdlib.h>

static bool print_one(Invocation *call, const char *name)
{
    const Function *found = function_find(NULL, str_of(name));
    if (found) {
        function_view(stdout, call->arena, found);
        return true;
    }
    Suggestion suggestion = suggest_for(str_of(name));
    for (const FunctionTopic *topic = function_topics; topic->title; topic++)
        for (const Function *function = topic->functions; function->name; function++)
            suggest_offer(&suggestion, str_of(function->name));
    suggest_hint(&suggestion, diag_error(&call->diags, NO_SPAN, "No function is named %s", name),
                 NO_SPAN);
    return false;
}

static int run_functions(Invocation *call)
{
    if (call->operand_count)
        return print_one(call, call->operands[0]) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (flag_on(call, "markdown", false))
        functions_markdown_view(stdout, call->arena);
    else
        functions_view(stdout);
    return EXIT_SUCCESS;
}

static const Option own_options[] = {
    {"markdown", NULL, "Print the manual's page of all functions."},
    {0},
};

const Command command_functions = {
    .name = "functions",
    .operands = "[NAME]",
    .max_operands = 1,
    .summary = "List the built-in functions, or describe one.",
    .example = "hclrun functions cidrsubnet",
    .options = {own_options},
    .run = run_functions,
};
