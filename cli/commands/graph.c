#include "views/graph.h"
#include "cli/workdir_flags.h"
#include "workdir/saved_plan.h"

#include <stdlib.h>

static int run_graph(Invocation *call)
{
    const char *name = flag_text(call, "format", "dot");
    const GraphFormat *format = graph_format_named(name);
    if (!format) {
        diag_hint(diag_error(&call->diags, NO_SPAN, "There is no format \"%s\"", name),
                  "Write -format=dot or -format=mermaid.");
        return EXIT_FAILURE;
    }
    Workdir workdir;
    const char *plan = flag_text(call, "plan", NULL);
    bool loaded = flags_workdir(call, NULL, &workdir) &&
                  (plan ? saved_plan_read(&workdir, plan) != NULL : workdir_load(&workdir));
    bool all = flag_on(call, "all", plan || flag_text(call, "type", NULL));
    if (loaded)
        graph_view(stdout, call->arena, workdir.config, format, all);
    workdir_close(&workdir);
    return loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option own_options[] = {
    {"format", "NAME", "dot (the default) or mermaid."},
    {"all", NULL, "Draw variables, locals, outputs and modules too."},
    {"type", "TYPE", "Terraform's way to say -all, whatever the type."},
    {"plan", "FILE", "Draw all of this saved plan's configuration."},
    {"draw-cycles", NULL, IGNORED_FLAG},
    {"module-depth", "N", IGNORED_FLAG},
    {0},
};

const Command command_graph = {
    .name = "graph",
    .summary = "Draw which resource waits for which.",
    .example = "hclrun graph | dot -Tsvg > graph.svg",
    .options = {own_options, ignored_options},
    .run = run_graph,
};
