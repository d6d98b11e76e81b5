/* The function reference, from the table that calls use. */
#include "base/suggest.h"
#include "cli/command.h"
#include "funcs/function.h"

#include <stdio.h>
#include <stdlib.h>

static const char introduction[] =
    "# Functions\n"
    "\n"
    "<!-- Written by `hclrun functions -markdown` from the tables in funcs/. -->\n"
    "\n"
    "These are the functions of Terraform 1.15, with `shellquote` and `sshpublickey` added.\n"
    "`hclrun functions` lists them, and `hclrun functions NAME` describes one. Any name may be\n"
    "written with the prefix `core::`.\n"
    "\n"
    "Arguments are converted to the types shown, and `...` marks one that may be repeated. Null "
    "is\n"
    "refused, except by the functions that convert, encode or choose among values. An unknown\n"
    "argument makes the result unknown, and a sensitive one makes it sensitive.\n"
    "See also the [limits](limits.md) and the [differences from Terraform](differences.md).\n";

static void print_markdown(Arena *arena)
{
    fputs(introduction, stdout);
    for (const FunctionTopic *topic = function_topics; topic->title; topic++) {
        printf("\n## %s\n", topic->title);
        if (topic->notes)
            printf("\n%s", topic->notes);
        for (const Function *function = topic->functions; function->name; function++)
            printf("\n### %s\n\n`%s`\n\n%s\n\n```\n> %s\n%s\n```\n", function->name,
                   function_signature(arena, function).ptr, function->summary,
                   function->example.call, function->example.result);
    }
}

static void print_list(void)
{
    for (const FunctionTopic *topic = function_topics; topic->title; topic++) {
        printf("%s%s\n", topic == function_topics ? "" : "\n", topic->title);
        for (const Function *function = topic->functions; function->name; function++)
            printf("  %-17s %s\n", function->name, function->summary);
    }
}

static bool print_one(Invocation *call, const char *name)
{
    const Function *found = function_find(NULL, str_of(name));
    if (found) {
        printf("%s\n\n%s\n\n> %s\n%s\n", function_signature(call->arena, found).ptr, found->summary,
               found->example.call, found->example.result);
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
        print_markdown(call->arena);
    else
        print_list();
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
