#include "editor/lsp/cursor.h"

#include "config/inputs.h"
#include "config/names.h"
#include "config/scope.h"
#include "editor/lsp/test_files.h"
#include "funcs/function.h"
#include "parser/parse.h"

const Body *document_parse(const Request *request, const Source *source)
{
    static const Body empty;
    const char *path = request->document->path;
    if (request->document->is_template || g_str_has_suffix(path, ".json"))
        return &empty;
    Diags ignored = {0};
    const Body *body = parse_file(request->arena, source, path_is_prov(path), &ignored);
    diags_clear(&ignored);
    return body;
}

static void release_tokens(void *tokens)
{
    tokens_clear(tokens);
}

static const Tokens *scan(Arena *arena, Tokens blank, Syntax syntax, bool trivia)
{
    Tokens *tokens = arena_copy(arena, &blank, sizeof blank);
    bool is_json = syntax == SYNTAX_FILE && g_str_has_suffix(tokens->source->name, ".json");
    tokens->text = is_json ? STR("") : tokens->source->text;
    lexer_run(tokens, syntax, trivia);
    arena_defer(arena, release_tokens, tokens);
    return tokens;
}

const Tokens *tokens_of(const Request *request, const Source *source)
{
    return scan(request->arena, (Tokens){.source = source, .prov = path_is_prov(source->name)},
                SYNTAX_FILE, false);
}

const Tokens *document_tokens(const Request *request, const Source *source, bool trivia)
{
    const Document *document = request->document;
    return scan(request->arena, (Tokens){.source = source, .prov = document_is_prov(document)},
                document->is_template ? SYNTAX_TEMPLATE : SYNTAX_FILE, trivia);
}

/* Whether the cursor is between the braces; the closing one may be missing. */
static bool is_inside(const Body *body, uint32_t offset)
{
    return body->span.start < offset &&
           offset + str_ends_with(span_text(body->span), STR("}")) <= body->span.end;
}

static void descend_blocks(Cursor *cursor)
{
    for (size_t i = 0; i < cursor->body->block_count;) {
        const Block *block = &cursor->body->blocks[i++];
        if (span_touches(block->header, cursor->offset))
            cursor->header = block;
        if (!is_inside(&block->body, cursor->offset))
            continue;
        ARENA_APPEND(cursor->arena, cursor->blocks, cursor->block_count, block);
        cursor->layout = layout_of_block(&cursor->layout, block);
        cursor->body = &block->body;
        i = 0;
    }
    for (size_t i = 0; i < cursor->body->attribute_count; i++) {
        if (span_touches(cursor->body->attributes[i].span, cursor->offset))
            cursor->attribute = &cursor->body->attributes[i];
    }
}

typedef struct {
    uint32_t offset;
    const Expr *found;
} Search;

static void consider(void *context, const Expr *child)
{
    Search *search = context;
    if (span_touches(child->span, search->offset))
        search->found = child;
}

static void descend_expressions(Cursor *cursor, const Expr *value)
{
    Search search = {cursor->offset};
    consider(&search, value->kind == EXPR_ERROR && value->inner ? value->inner : value);
    while (search.found) {
        const Expr *expr = g_steal_pointer(&search.found);
        ARENA_APPEND(cursor->arena, cursor->path, cursor->depth, expr);
        expr_each_child(expr, consider, &search);
    }
}

static const Decl *enclosing_decl(const Cursor *cursor)
{
    static const struct {
        const char *block;
        DeclKind kind;
        size_t labels;
    } kinds[] = {
        {"variable", DECL_VARIABLE, 1},   {"output", DECL_OUTPUT, 1},     {"module", DECL_CALL, 1},
        {"check", DECL_CHECK, 1},         {"resource", DECL_RESOURCE, 2}, {"data", DECL_DATA, 2},
        {"ephemeral", DECL_EPHEMERAL, 2},
    };
    const Block *block = cursor->block_count ? cursor->blocks[0] : cursor->header;
    if (!block)
        return NULL;
    if (str_is(block->type.text, "locals") && cursor->attribute)
        return module_find(cursor->module, DECL_LOCAL, STR(""), cursor->attribute->name.text);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (str_is(block->type.text, kinds[i].block) && block->label_count == kinds[i].labels)
            return module_find(cursor->module, kinds[i].kind,
                               block->label_count == 2 ? block->labels[0].text : STR(""),
                               block->labels[block->label_count - 1].text);
    }
    return NULL;
}

Cursor cursor_in(const Request *request, const Body *body, uint32_t offset)
{
    const Document *document = request->document;
    Cursor cursor = {
        .arena = request->arena,
        .project = document->project,
        .module = document->project->config->root,
        .in_variable_file = inputs_is_file(document->path),
        .template = document->is_template ? document : NULL,
        .offset = offset,
        .body = body,
        .layout = layout_of_file(document->project->config->catalog),
    };
    if (cursor.in_variable_file)
        cursor.layout = (Layout){cursor.layout.catalog, .any_argument = true};
    else if (document->is_test)
        cursor.layout = test_layout(cursor.layout.catalog, document->path);
    else if (!cursor.template) {
        cursor.module = project_module(cursor.project, document->folder, &(size_t){0});
        cursor.layout = layout_of_module(cursor.arena, cursor.module);
    }

    descend_blocks(&cursor);
    if (cursor.attribute)
        descend_expressions(&cursor, cursor.attribute->value);
    cursor.decl = document->is_test ? NULL : enclosing_decl(&cursor);
    cursor.in_test = document->is_test &&
                     (cursor.block_count == 0 || str_is(test_run_source(cursor.blocks[0]), "."));
    return cursor;
}

Cursor cursor_at(const Request *request, const Source *source, uint32_t offset)
{
    Cursor cursor = cursor_in(request, document_parse(request, source), offset);
    if (cursor.template) {
        Diags ignored = {0};
        descend_expressions(&cursor, parse_template(request->arena, source,
                                                    document_is_prov(cursor.template), &ignored));
        diags_clear(&ignored);
    }
    return cursor;
}

Cursor cursor_at_caller(const Cursor *in_template, const TemplateCall *call)
{
    Body *body = ARENA_NEW(in_template->arena, Body);
    *body = (Body){.blocks = call->decl->block, .block_count = 1};
    Cursor cursor = {
        .arena = in_template->arena,
        .project = in_template->project,
        .module = call->decl->module,
        .decl = call->decl,
        .offset = call->call->span.start + 1,
        .body = body,
        .layout = layout_of_module(in_template->arena, call->decl->module),
    };

    descend_blocks(&cursor);
    if (cursor.attribute)
        descend_expressions(&cursor, cursor.attribute->value);
    return cursor;
}

bool cursor_in_inputs(const Cursor *cursor)
{
    return cursor->in_variable_file ||
           (cursor->in_test && cursor->block_count &&
            str_is(cursor->blocks[cursor->block_count - 1]->type.text, "variables"));
}

bool cursor_in_constant(const Cursor *cursor)
{
    if (!cursor->attribute)
        return false;
    const Field *field = layout_field(&cursor->layout, cursor->attribute->name.text);
    return field && (field->flags & (FIELD_CONSTANT | FIELD_KEYWORD));
}

/* On `var` or on a resource's type, the name that follows is meant. */
static uint32_t offset_of_name(const Cursor *cursor)
{
    const Binding *bound = cursor_bindings(cursor);
    for (size_t i = 0; i < cursor->depth; i++) {
        Reference reference;
        if (reference_of(cursor->path[i], bound, &reference) && reference.name_span.source)
            return reference.name_span.end;
    }
    return cursor->offset;
}

/* Loading notes no uses in a test, where output.NAME is a name too. */
static const Decl *named_in_test(const Cursor *cursor, Span *name)
{
    const Binding *bound = cursor_bindings(cursor);
    for (size_t i = 0; i < cursor->depth; i++) {
        Reference reference;
        if (!reference_of(cursor->path[i], bound, &reference))
            continue;
        *name = reference.name_span;
        return str_is(reference.root.text, "output")
                   ? module_find(cursor->module, DECL_OUTPUT, STR(""), reference.name)
                   : names_find(cursor->module, &reference);
    }
    return cursor_inferred_output(cursor, name);
}

const Decl *cursor_named_decl(const Cursor *cursor, Span *name)
{
    const Module *module = cursor->module;
    if (cursor->in_test && cursor->depth)
        return named_in_test(cursor, name);
    if (cursor_in_inputs(cursor)) {
        if (!cursor->attribute || !span_touches(cursor->attribute->name.span, cursor->offset))
            return NULL;
        *name = cursor->attribute->name.span;
        return module_find(module, DECL_VARIABLE, STR(""), cursor->attribute->name.text);
    }

    const Source *source = cursor->body->span.source;
    uint32_t offset = offset_of_name(cursor);
    for (size_t i = 0; i < module->use_count; i++) {
        *name = module->uses[i].span;
        if (name->source == source && span_touches(*name, offset))
            return module->uses[i].decl;
    }
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        *name = name_inner_span((Name){decl->name, decl->name_span});
        if (decl->kind != DECL_END && name->source == source &&
            span_touches(decl->name_span, offset))
            return decl;
    }
    return cursor_inferred_output(cursor, name);
}

bool module_has_file(const Module *module, const Source *file)
{
    g_autofree char *folder = g_path_get_dirname(file->name);
    return str_is(module->path, folder);
}

const Function *cursor_function(const Cursor *cursor, Str name)
{
    Diags ignored = {0};
    const Function *function = function_find(NULL, name);
    if (!function && cursor->module && str_starts_with(name, STR("provider::"))) {
        ModuleScope scope = module_scope(cursor->module, STR(""), NULL, NULL);
        function = scope.base.find_function(&scope.base, &(Evaluator){cursor->arena, &ignored},
                                            (Name){.text = name}, &(bool){false});
    }
    diags_clear(&ignored);
    return function;
}

bool is_template_call(const Expr *expr)
{
    const Function *function =
        expr->kind == EXPR_CALL ? function_find(NULL, expr->call.name.text) : NULL;
    return function && function->form == FORM_TEMPLATEFILE && expr->call.count == 2;
}

Str decl_reference(Arena *arena, const Decl *decl)
{
    static const char *const prefixes[] = {
        [DECL_VARIABLE] = "var.", [DECL_LOCAL] = "local.", [DECL_OUTPUT] = "output.",
        [DECL_RESOURCE] = "",     [DECL_DATA] = "data.",   [DECL_CALL] = "module.",
        [DECL_END] = "",          [DECL_CHECK] = "check.", [DECL_EPHEMERAL] = "ephemeral.",
        [DECL_PROVIDER] = "",
    };
    if (decl_has_type(decl))
        return str_printf(arena, "%s%.*s.%.*s", prefixes[decl->kind], STR_ARG(decl->resource->type),
                          STR_ARG(decl->name));
    return str_printf(arena, "%s%.*s", prefixes[decl->kind], STR_ARG(decl->name));
}
