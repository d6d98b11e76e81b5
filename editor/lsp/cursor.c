#include "editor/lsp/cursor.h"

#include "config/evaluate.h"
#include "config/inputs.h"
#include "parser/parse.h"

const Body *document_parse(const Request *request, const Source *source)
{
    static const Body empty;
    const char *path = request->document->path;
    if (g_str_has_suffix(path, ".json"))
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

const Tokens *tokens_of(const Request *request, const Source *source)
{
    Tokens *tokens = ARENA_NEW(request->arena, Tokens);
    bool is_json = g_str_has_suffix(source->name, ".json");
    *tokens =
        (Tokens){source, is_json ? STR("") : source->text, .prov = path_is_prov(source->name)};
    lexer_run(tokens, SYNTAX_FILE, false);
    arena_defer(request->arena, release_tokens, tokens);
    return tokens;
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
        {"variable", DECL_VARIABLE, 1}, {"output", DECL_OUTPUT, 1},     {"module", DECL_CALL, 1},
        {"check", DECL_CHECK, 1},       {"resource", DECL_RESOURCE, 2}, {"data", DECL_DATA, 2},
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

Cursor cursor_at(const Request *request, const Source *source, uint32_t offset)
{
    const Document *document = request->document;
    Cursor cursor = {
        .arena = request->arena,
        .project = document->project,
        .module = document->project->config->root,
        .in_variable_file = inputs_is_file(document->path),
        .offset = offset,
        .body = document_parse(request, source),
        .layout = layout_of_file(request->session->catalog),
    };
    if (cursor.in_variable_file)
        cursor.layout = (Layout){cursor.layout.catalog, .any_argument = true};
    else
        cursor.module = project_module(cursor.project, document->folder, &(size_t){0});

    descend_blocks(&cursor);
    if (cursor.attribute)
        descend_expressions(&cursor, cursor.attribute->value);
    cursor.decl = enclosing_decl(&cursor);
    return cursor;
}

static const Binding *bind(Arena *arena, const Binding *outer, Str name, const Value *value)
{
    Binding *binding = ARENA_NEW(arena, Binding);
    *binding = (Binding){outer, name, value};
    return name.len ? binding : outer;
}

static const Binding *iterator_bindings(const Cursor *cursor)
{
    const Value *iterator = step_item_unknown(cursor->arena).object;
    const Binding *bindings = NULL;
    for (size_t i = 0; i < cursor->block_count; i++) {
        const Block *block = cursor->blocks[i];
        const Attribute *for_each = body_attribute(&block->body, "for_each");
        bool is_step =
            str_is(block->type.text, "provisioner") || str_is(block->type.text, "ensure");
        if (is_step && for_each && for_each != cursor->attribute)
            bindings = bind(cursor->arena, bindings, STR(ITEM_NAME), iterator);
        if (str_is(block->type.text, "dynamic") && i + 1 < cursor->block_count)
            bindings = bind(cursor->arena, bindings, block_iterator(block), iterator);
    }
    return bindings;
}

const Binding *cursor_bindings(const Cursor *cursor)
{
    const Binding *bindings = iterator_bindings(cursor);
    const Value *unknown = value_unknown(cursor->arena, &type_dynamic);
    for (size_t i = 0; i + 1 < cursor->depth; i++) {
        const Expr *expr = cursor->path[i];
        if ((expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR) &&
            cursor->path[i + 1] != expr->loop->collection) {
            bindings = bind(cursor->arena, bindings, expr->loop->key_name.text, unknown);
            bindings = bind(cursor->arena, bindings, expr->loop->value_name.text, unknown);
        }
    }
    return bindings;
}

bool bindings_have(const Binding *bindings, Str name)
{
    while (bindings && !str_equal(bindings->name, name))
        bindings = bindings->outer;
    return bindings;
}

typedef struct {
    Observer base;
    const Expr *wanted;
    Sighting sighting;
} Watch;

static void on_leave(Observer *observer, const Expr *expr, const Value *result)
{
    Watch *watch = (Watch *)observer;
    if (expr == watch->wanted && !value_is_error(result) && watch->sighting.count++ == 0)
        watch->sighting.value = result;
}

static bool starts_at_splat_item(const Expr *expr)
{
    while (expr_base(expr))
        expr = expr_base(expr);
    return expr->kind == EXPR_SPLAT_ITEM;
}

static void evaluate(const Cursor *cursor, const Expr *expr, const Binding *bindings,
                     Observer *observer, Diags *diags)
{
    if (!cursor->decl)
        return;
    ModuleScope scope = preview_scope(project_preview(cursor->project), cursor->decl);
    Host *host = ARENA_NEW(cursor->arena, Host);
    *host = (Host){cursor->arena, PHASE_VALIDATE, cursor->project->folder};
    eval_expr(&(Evaluator){cursor->arena, diags, host, &scope.base, .observer = observer,
                           .bindings = bindings},
              expr);
}

Sighting cursor_evaluate(const Cursor *cursor, const Expr *expr)
{
    Watch watch = {{.leave = on_leave}, expr};
    Diags ignored = {0};
    evaluate(cursor, cursor->path[0], iterator_bindings(cursor), &watch.base, &ignored);
    /* The evaluation passed it by, as it does the body of a loop over nothing. */
    if (!watch.sighting.value && !starts_at_splat_item(expr))
        evaluate(cursor, expr, cursor_bindings(cursor), &watch.base, &ignored);
    diags_clear(&ignored);
    return watch.sighting;
}

void cursor_foresee(const Cursor *cursor, Diags *diags)
{
    if (cursor->attribute && !cursor_in_constant(cursor))
        evaluate(cursor, cursor->attribute->value, iterator_bindings(cursor), NULL, diags);
}

bool cursor_in_constant(const Cursor *cursor)
{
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

const Decl *cursor_named_decl(const Cursor *cursor, Span *name)
{
    const Module *module = cursor->module;
    if (cursor->in_variable_file) {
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
    return NULL;
}

Str decl_reference(Arena *arena, const Decl *decl)
{
    static const char *const prefixes[] = {
        [DECL_VARIABLE] = "var.", [DECL_LOCAL] = "local.", [DECL_OUTPUT] = "output.",
        [DECL_RESOURCE] = "",     [DECL_DATA] = "data.",   [DECL_CALL] = "module.",
        [DECL_END] = "",          [DECL_CHECK] = "check.",
    };
    if (decl->kind == DECL_RESOURCE || decl->kind == DECL_DATA)
        return str_printf(arena, "%s%.*s.%.*s", prefixes[decl->kind], STR_ARG(decl->resource->type),
                          STR_ARG(decl->name));
    return str_printf(arena, "%s%.*s", prefixes[decl->kind], STR_ARG(decl->name));
}
