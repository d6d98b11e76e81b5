/* Code actions: the fixes that diagnostics carry, and those that add what is missing. */
#include "editor/lsp/expected.h"
#include "editor/lsp/skeleton.h"
#include "eval/rewrite.h"
#include "parser/parse.h"

enum {
    /* A longer fix is not spelt out in its title. */
    TITLE_WIDTH = 60,
};

/* `diag` is what it fixes, or NULL for a rewrite that changes no meaning. */
static void action_write(Request *request, Str title, const Diag *diag, Span span, Str text)
{
    bool is_its_own_fix = diag && (!diag->fix.text || str_is(text, diag->fix.text));
    JsonWriter *json = request->json;
    const Project *project = request->document->project;
    json_open(json, '{');
    json_field(json, "title", title);
    json_field(json, "kind", diag ? STR("quickfix") : STR("refactor.rewrite"));
    if (diag) {
        json_field_bool(json, "isPreferred", is_its_own_fix);
        json_field_open(json, "diagnostics", '[');
        diagnostic_write(json, request->session, request->arena, project, diag);
        json_close(json, ']');
    }
    json_field_open(json, "edit", '{');
    json_field_open(json, "changes", '{');
    json_field_open(json, session_uri(request->session, request->arena, project, span.source), '[');
    text_edit_write(json, span, text);
    json_close(json, ']');
    json_close(json, '}');
    json_close(json, '}');
    json_close(json, '}');
}

static Str title_of(Arena *arena, const Diag *diag)
{
    const char *text = diag->fix.text;
    if (!*text || strlen(text) > TITLE_WIDTH || strchr(text, '\n'))
        return str_printf(arena, "Fix: %s", diag->summary);
    return str_printf(arena, "%s %s",
                      diag->fix.span.start == diag->fix.span.end ? "Insert" : "Change to", text);
}

/* Whether the client takes actions of this kind; `only` lists kinds and their prefixes. */
static bool is_wanted(const Request *request, Str kind)
{
    const Json *only = json_get(json_get(request->params, "context"), "only");
    for (size_t i = 0; only && i < only->count; i++) {
        if (str_starts_with(kind, only->items[i]->text))
            return true;
    }
    return !only || only->kind != JSON_ARRAY;
}

/* Editors ask with the cursor alone, and users expect the fixes of its whole line. A template
 * has a source for each reader, so the texts are compared. */
static bool shares_a_line(Span a, Span b)
{
    return b.source && a.source->line_count == b.source->line_count &&
           str_equal(a.source->text, b.source->text) &&
           source_line_at(a.source, a.start) <= source_line_at(b.source, b.end) &&
           source_line_at(b.source, b.start) <= source_line_at(a.source, a.end);
}

static void offer_splat_rewrite(Request *request, const Cursor *cursor)
{
    for (size_t i = 0; i < cursor->depth; i++) {
        const Expr *splat = cursor->path[i];
        if (splat->kind == EXPR_SPLAT) {
            action_write(request, STR("Write the splat as a for expression"), NULL, splat->span,
                         rewrite_as_for(request->arena, splat, splat));
            return;
        }
    }
}

/* A module keeps its variables in a file of that name, if it has one. */
static const Source *variables_file(const Cursor *cursor)
{
    const Config *config = cursor->project->config;
    for (size_t i = 0; i < config->file_count; i++) {
        const Source *file = config->files[i];
        g_autofree char *name = g_path_get_basename(file->name);
        if (module_has_file(cursor->module, file) &&
            (strcmp(name, "variables.prov") == 0 || strcmp(name, "variables.tf") == 0))
            return file;
    }
    return NULL;
}

static void offer_declaration(Request *request, const Diag *diag)
{
    Str reference = span_text(diag->span);
    Cursor cursor = cursor_at(request, request->source, diag->span.end);
    if (cursor.block_count == 0)
        return;
    Str name = str_from(reference, strlen("var."));
    Expected expected = cursor.depth ? cursor_expected(&cursor, cursor.depth - 1) : (Expected){0};
    const Source *file = variables_file(&cursor);
    uint32_t at = file ? (uint32_t)file->text.len : block_start_with_comments(cursor.blocks[0]);
    Insertion insertion = skeleton_of_variable(
        request->arena, (Span){file ? file : request->source, at, at}, name, expected.type);
    action_write(request, str_printf(request->arena, "Declare the variable %.*s", STR_ARG(name)),
                 diag, insertion.span, insertion.text);
}

/* If `diag` stands on the header of a block that lacks something. */
static void offer_required(Request *request, const Diag *diag)
{
    Cursor cursor = cursor_at(request, request->source, diag->span.start);
    if (!cursor.header || cursor.header->header.start != diag->span.start)
        return;
    Layout layout = layout_of_block(&cursor.layout, cursor.header);
    const Decl *decl = cursor.block_count == 0 ? cursor.decl : NULL;
    Insertion insertion =
        skeleton_of_required(request->arena, cursor.header, &layout,
                             decl && decl->kind == DECL_CALL ? decl->called : NULL);
    if (insertion.text.len)
        action_write(request, STR("Add the required arguments"), diag, insertion.span,
                     insertion.text);
}

static bool is_undeclared_variable(const Module *module, Str reference)
{
    if (!module || !str_starts_with(reference, STR("var.")))
        return false;
    Str name = str_from(reference, strlen("var."));
    return is_identifier(name) && !module_find(module, DECL_VARIABLE, STR(""), name);
}

static void offer_additions(Request *request, const Cursor *cursor, Span range)
{
    const Diags *diags = &request->document->project->diags;
    const Block *around = cursor->block_count ? cursor->blocks[cursor->block_count - 1] : NULL;
    GHashTable *offered = str_table_new(request->arena);
    for (size_t i = 0; i < diags->count; i++) {
        const Diag *diag = diags->items[i];
        if (diag->span.source != range.source || diag->severity != SEVERITY_ERROR)
            continue;
        bool is_undeclared = is_undeclared_variable(cursor->module, span_text(diag->span));
        bool is_near = shares_a_line(range, diag->span) ||
                       (around && around->header.start == diag->span.start);
        Str subject = is_undeclared ? span_text(diag->span)
                                    : str_printf(request->arena, "%u", diag->span.start);
        if (!is_near ||
            !g_hash_table_add(offered, arena_copy(request->arena, &subject, sizeof subject)))
            continue;
        (is_undeclared ? offer_declaration : offer_required)(request, diag);
    }
}

static void offer_fixes(Request *request, const Cursor *cursor, Span range)
{
    Diags diags = {0};
    diags_append(&diags, &request->document->project->diags);
    cursor_foresee(cursor, &diags);
    for (size_t i = 0; i < diags.count; i++) {
        const Diag *diag = diags.items[i];
        if (diag->fix.text && diag->fix.span.source &&
            (shares_a_line(range, diag->span) || shares_a_line(range, diag->fix.span)))
            action_write(request, title_of(request->arena, diag), diag, diag->fix.span,
                         str_of(diag->fix.text));
    }
    diags_clear(&diags);
}

void answer_code_action(Request *request)
{
    Span range;
    if (!range_read(request->source, json_get(request->params, "range"), &range)) {
        request_fail(request, RPC_INVALID_PARAMS, "The request has no valid range");
        return;
    }
    /* A selection of whole lines starts in the indent, before any argument. */
    uint32_t start = range.start + (uint32_t)strspn(range.source->text.ptr + range.start, " \t");
    Cursor cursor = cursor_at(request, request->source, start);
    json_open(request->json, '[');
    if (is_wanted(request, STR("quickfix"))) {
        offer_fixes(request, &cursor, range);
        offer_additions(request, &cursor, range);
    }
    if (is_wanted(request, STR("refactor.rewrite")))
        offer_splat_rewrite(request, &cursor);
    json_close(request->json, ']');
}
