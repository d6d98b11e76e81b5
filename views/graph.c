#include "views/graph.h"

#include "config/reachable.h"
#include "engine/module_tree.h"
#include "views/terminal.h"

/* Labels are made of identifiers, dots and a few plain words, so neither format needs escapes. */
struct GraphFormat {
    const char *name;
    const char *start;
    const char *end;
    void (*node)(GString *out, const Decl *decl, Str label);
    void (*edge)(GString *out, Arena *arena, const Decl *from, const Decl *to, bool explicit);
};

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

static const GraphFormat formats[] = {
    {"dot", "digraph G {\n  rankdir = \"RL\";\n  node [shape = rect, fontname = \"sans-serif\"];\n",
     "}\n", dot_node, dot_edge},
    {"mermaid", "flowchart RL\n", "", mermaid_node, mermaid_edge},
};

const GraphFormat *graph_format_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (strcmp(name, formats[i].name) == 0)
            return &formats[i];
    }
    return NULL;
}

static void write_all_edges(GString *out, Arena *arena, const GraphFormat *format, const Decl *decl)
{
    for (size_t i = 0; i < decl->need_count; i++)
        format->edge(out, arena, decl, decl->needs[i].decl, decl->needs[i].explicit);
}

/* To the nearest resources, but for those that one of the others waits for anyway. */
static void write_resource_edges(GString *out, Arena *arena, const GraphFormat *format,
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
            format->edge(out, arena, decl, reach->need->decl, reach->explicit);
    }
}

void graph_view(FILE *stream, Arena *arena, const Config *config, const GraphFormat *format,
                bool all)
{
    g_autoptr(GString) out = g_string_new(format->start);
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        if (all || decl_is_resource(decl))
            format->node(out, decl, decl_label(arena, decl));
    }
    NeedSearch nearest = needs_prepare(arena, config), implied = needs_prepare(arena, config);
    for (size_t i = 0; i < config->decl_count; i++) {
        if (all)
            write_all_edges(out, arena, format, config->decls[i]);
        else if (decl_is_resource(config->decls[i]))
            write_resource_edges(out, arena, format, config->decls[i], &nearest, &implied);
        terminal_write(stream, out);
    }
    terminal_write(stream, g_string_append(out, format->end));
}
