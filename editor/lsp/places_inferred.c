/* The places that no reference leads to: an output that is read from whatever holds its module, and
 * a template's variable. */
#include "editor/lsp/places.h"

enum {
    READS_IT = 1 << 0,
    READS_ANOTHER = 1 << 1,
};

typedef struct {
    TypeObserver base;
    Search *search;
    GHashTable *reads; /* by place; a template or a module is inferred once for each call */
} ReadWatch;

static void note_read(TypeObserver *observer, Name name, const Module *instance_of)
{
    ReadWatch *watch = (ReadWatch *)observer;
    Search *search = watch->search;
    if (!str_equal(name.text, search->symbol->decl->name))
        return;
    bool reads_it = search_covers(search, instance_of);
    char *place = g_strdup_printf("%s:%u", name.span.source->name, name.span.start);
    guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(watch->reads, place)) |
                 (reads_it ? READS_IT : READS_ANOTHER);
    g_hash_table_insert(watch->reads, place, GUINT_TO_POINTER(seen));

    if (reads_it)
        search_add(search, name.span, PLACE_USE);
    if (seen == (READS_IT | READS_ANOTHER))
        search_doubt(search, name.span, "The name is read there from other values too");
}

static void note_escape(TypeObserver *observer, Span span, const Module *module)
{
    Search *search = ((ReadWatch *)observer)->search;
    if (search_covers(search, module))
        search_doubt(search, span, "The module is used whole, so not every use can be found");
}

static void note_broken(TypeObserver *observer, const Expr *expr, G_GNUC_UNUSED const Type *type)
{
    Search *search = ((ReadWatch *)observer)->search;
    if (expr->kind == EXPR_ERROR &&
        str_find(span_text(expr->span), search->symbol->decl->name) != STR_NOT_FOUND)
        search_doubt(search, expr->span, "The name stands in text that has a syntax error");
}

void search_inferred_reads(Search *search)
{
    const Analysis *known = project_analysis(search->project);
    Analysis again = {.arena = search->request->arena,
                      .config = known->config,
                      .validated = known->validated,
                      .collect_inputs = known->collect_inputs};
    g_autoptr(GHashTable) reads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ReadWatch watch = {.base = {.leave = note_broken, .read = note_read, .escape = note_escape},
                       .search = search,
                       .reads = reads};
    Diags ignored = {0};
    analysis_check_types(&again, &watch.base, &ignored);
    diags_clear(&ignored);

    const Module *tested[] = {known->config->root,
                              project_module(search->project, search->folder, &(size_t){0})};
    for (size_t i = 0; i < G_N_ELEMENTS(tested) && tested[i]; i++) {
        /* One test file may run both, and each pass knows only the runs of one. */
        g_hash_table_remove_all(reads);
        Inference inference = inference_new(&again, again.arena, tested[i], NULL);
        inference.observer = &watch.base;
        search_test_reads(search, &inference);
    }
}

static bool may_pass(const TemplateCall *call, Str name)
{
    return call->variables->kind != TYPE_OBJECT || type_member(call->variables, name);
}

static void search_call(Search *search, const TemplateCall *call)
{
    Str name = search->symbol->variable.text;
    const Expr *variables = call->call->call.arguments[1];
    bool is_written = search_keys(search, variables, name, PLACE_DECLARATION);
    if (!is_written && may_pass(call, name))
        search_doubt(search, variables->span, "The variables are not written out in this call");
    if (search->new_name.len && is_written && may_pass(call, search->new_name))
        search_doubt(search, variables->span, "That name may be passed already");
}

static void search_template(Search *search, const Expr *template)
{
    Str new_name = search->new_name;
    if (template->kind == EXPR_ERROR) {
        search_doubt(search, template->span, "The template has a syntax error");
        template = template->inner ? template->inner : template;
    }
    search_name(search, template, search->symbol->variable.text);
    if (new_name.len && (search_name(NULL, template, new_name) || expr_binds(template, new_name)))
        search_doubt(search, template->span, "That name is already used in the template");
}

static void search_renderer(void *context, Project *project)
{
    Search *search = context;
    search->project = project;
    size_t next = 0, count = 0;
    for (const TemplateCall *call;
         (call = project_rendering(project, search->symbol->template, &next)); count++) {
        search_call(search, call);
        if (call->template)
            search_template(search, call->template);
        else
            search_doubt(search, call->call->span, "The template cannot be read");
    }
    if (count)
        search_test_renderings(search);
    const Analysis *analysis = project_analysis(project);
    for (size_t i = 0; count && i < analysis->template_call_count; i++) {
        const TemplateCall *call = &analysis->template_calls[i];
        if (!call->is_fixed && may_pass(call, search->symbol->variable.text))
            search_doubt(search, call->call->span, "Which template this call renders may vary");
    }
}

void search_template_variable(Search *search)
{
    Project *own = search->project;
    session_each_reader(search->request->session, own, NULL, search_renderer, search);
    search->project = own;
    if (search->found.list->len == 0)
        search_doubt(search, search->symbol->here, "No call that renders this template is known");
}
