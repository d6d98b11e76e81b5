#include "cli/needs.h"
#include "cli/terminal.h"
#include "cli/workdir.h"
#include "engine/world.h"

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

static void write_edges(GString *out, Arena *arena, const Notation *notation, const Decl *decl,
                        NeedSearch *search)
{
    if (!search) {
        for (size_t i = 0; i < decl->need_count; i++)
            notation->edge(out, arena, decl, decl->needs[i].decl, decl->needs[i].explicit);
        return;
    }
    needs_search(search, decl->needs, decl->need_count, false);
    for (size_t i = 0; i < search->count; i++) {
        const Reach *reach = &search->reached[i];
        if (decl_is_resource(reach->need->decl))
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
    NeedSearch search = needs_prepare(arena, config);
    for (size_t i = 0; i < config->decl_count; i++) {
        if (all || decl_is_resource(config->decls[i]))
            write_edges(out, arena, notation, config->decls[i], all ? NULL : &search);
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
    Workdir workdir = {call};
    bool loaded = workdir_load(&workdir);
    bool all = flag_on(call, "all", flag_text(call, "type", NULL) != NULL);
    if (loaded)
        write_graph(call->arena, workdir.config, notation, all);
    workdir_close(&workdir);
    return loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option own_options[] = {
    {"format", "NAME", "dot (the default) or mermaid."},
    {"all", NULL, "Draw variables, locals, outputs and modules too."},
    {"type", "TYPE", "Terraform's way to say -all, whatever the type."},
    {"draw-cycles", NULL, IGNORED_FLAG},
    {0},
};

const Command command_graph = {
    .name = "graph",
    .summary = "Draw which resource waits for which.",
    .example = "hclrun graph | dot -Tsvg > graph.svg",
    .options = {own_options},
    .run = run_graph,
};
