#include "cli/workdir_flags.h"
#include "config/reachable.h"
#include "engine/module_tree.h"
#include "views/terminal.h"
#include "workdir/saved_plan.h"

#include <stdlib.h>

/* Labels are made of identifiers, dots and a few plain words, so neither notation needs escapes. */
typedef struct {
    const char *name;
    const char *start;
    const char *end;
    void (*node)(GString *out, const Decl *decl, Str label);
    void (*edge)(GString *out, Arena *arena, const Decl *from, const Decl *to, bool explicit);
} Notation;

static void dot_node(GString *out, const Decl *decl, Str label)
{
    g_string_append_printf(out, "  \"%.*s\"%s;\n", STR_ARG(label),
                           decl_is_resource(decl) ? "" : " [style = rounded]");
}

static void dot_edge(GString *out, Arena *arena, const Decl *from, const Decl *to, bool explicit)
{
    Str labels[] = {decl_label(arena, from), decl_label(arena, to)};
    g_string_append_printf(out, "  \"%.*s\" -> \"%.*s\"%s;\n", STR_ARG(labels[0]),
                           STR_ARG(labels[1]), explicit ? " [style = dashed]" : "");
}

static void mermaid_node(GString *out, const Decl *decl, Str label)
{
    const char *brackets = decl_is_resource(decl) ? "[]" : "()";
    g_string_append_printf(out, "  n%u%c\"%.*s\"%c\n", decl->order, brackets[0], STR_ARG(label),
                           brackets[1]);
}

static void mermaid_edge(GString *out, Arena *arena, const Decl *from, const Decl *to,
                         bool explicit)
{
    (void)arena;
    g_string_append_printf(out, "  n%u %s n%u\n", from->order, explicit ? "-.->" : "-->",
                           to->order);
}

static const Notation notations[] = {
    {"dot", "digraph G {\n  rankdir = \"RL\";\n  node [shape = rect, fontname = \"sans-serif\"];\n",
     "}\n", dot_node, dot_edge},
    {"mermaid", "flowchart RL\n", "", mermaid_node, mermaid_edge},
};

static void write_all_edges(GString *out, Arena *arena, const Notation *notation, const Decl *decl)
{
    for (size_t i = 0; i < decl->need_count; i++)
        notation->edge(out, arena, decl, decl->needs[i].decl, decl->needs[i].explicit);
}

/* To the nearest resources, but for those that one of the others waits for anyway. */
static void write_resource_edges(GString *out, Arena *arena, const Notation *notation,
                                 const Decl *decl, NeedSearch *nearest, NeedSearch *implied)
{
    g_autoptr(GArray) beyond = g_array_new(FALSE, FALSE, sizeof(Need));
    size_t resources = 0;
    needs_search(nearest, decl->needs, decl->need_count, false);
    for (size_t i = 0; i < nearest->count; i++) {
        const Decl *needed = nearest->reached[i].need->decl;
        if (decl_is_resource(needed)) {
            g_array_append_vals(beyond, needed->needs, (guint)needed->need_count);
            resources++;
        }
    }
    needs_search(implied, (Need *)(void *)beyond->data, resources > 1 ? beyond->len : 0, true);
    for (size_t i = 0; i < nearest->count; i++) {
        const Reach *reach = &nearest->reached[i];
        if (decl_is_resource(reach->need->decl) && !needs_reached(implied, reach->need->decl))
            notation->edge(out, arena, decl, reach->need->decl, reach->explicit);
    }
}

static void write_graph(Arena *arena, const Config *config, const Notation *notation, bool all)
{
    g_autoptr(GString) out = g_string_new(notation->start);
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        if (all || decl_is_resource(decl))
            notation->node(out, decl, decl_label(arena, decl));
    }
    NeedSearch nearest = needs_prepare(arena, config), implied = needs_prepare(arena, config);
    for (size_t i = 0; i < config->decl_count; i++) {
        if (all)
            write_all_edges(out, arena, notation, config->decls[i]);
        else if (decl_is_resource(config->decls[i]))
            write_resource_edges(out, arena, notation, config->decls[i], &nearest, &implied);
        terminal_write(stdout, out);
    }
    terminal_write(stdout, g_string_append(out, notation->end));
}

static int run_graph(Invocation *call)
{
    const char *format = flag_text(call, "format", "dot");
    const Notation *notation = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(notations); i++) {
        if (strcmp(format, notations[i].name) == 0)
            notation = &notations[i];
    }
    if (!notation) {
        diag_hint(diag_error(&call->diags, NO_SPAN, "There is no format \"%s\"", format),
                  "Write -format=dot or -format=mermaid.");
        return EXIT_FAILURE;
    }
    Workdir workdir;
    const char *plan = flag_text(call, "plan", NULL);
    bool loaded = flags_workdir(call, NULL, &workdir) &&
                  (plan ? saved_plan_read(&workdir, plan) != NULL : workdir_load(&workdir));
    bool all = flag_on(call, "all", plan || flag_text(call, "type", NULL));
    if (loaded)
        write_graph(call->arena, workdir.config, notation, all);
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
