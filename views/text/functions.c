#include "views/text/functions.h"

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

void functions_markdown_view(FILE *out, Arena *arena)
{
    fputs(introduction, out);
    for (const FunctionTopic *topic = function_topics; topic->title; topic++) {
        fprintf(out, "\n## %s\n", topic->title);
        if (topic->notes)
            fprintf(out, "\n%s", topic->notes);
        for (const Function *function = topic->functions; function->name; function++)
            fprintf(out, "\n### %s\n\n`%s`\n\n%s\n\n```\n> %s\n%s\n```\n", function->name,
                    function_signature(arena, function).ptr, function->summary,
                    function->example.call, function->example.result);
    }
}

void functions_view(FILE *out)
{
    for (const FunctionTopic *topic = function_topics; topic->title; topic++) {
        fprintf(out, "%s%s\n", topic == function_topics ? "" : "\n", topic->title);
        for (const Function *function = topic->functions; function->name; function++)
            fprintf(out, "  %-17s %s\n", function->name, function->summary);
    }
}

void function_view(FILE *out, Arena *arena, const Function *function)
{
    fprintf(out, "%s\n\n%s\n\n> %s\n%s\n", function_signature(arena, function).ptr,
            function->summary, function->example.call, function->example.result);
}
