/* Validation passes over a block that has a syntax error. Here those of its arguments that are
 * whole are evaluated, each by itself. */
#include "analysis/inference.h"

#include "config/layout.h"
#include "config/names.h"
#include "schema/checks.h"

static bool has_syntax_error(const Body *body)
{
    bool found = body->damaged;
    for (size_t i = 0; i < body->block_count && !found; i++)
        found = has_syntax_error(&body->blocks[i].body);
    return found;
}

typedef struct {
    const Module *module;
    bool resolves;
} Resolution;

static void note_reference(void *context, const Reference *reference)
{
    Resolution *resolution = context;
    Diags ignored = {0};
    Surroundings any = {.count = true, .each = true, .self = true};
    resolution->resolves &= names_find(resolution->module, reference) ||
                            names_check(resolution->module, reference, any, &ignored);
    diags_clear(&ignored);
}

/* Loading has dealt with a name that means nothing. */
static bool resolves(const Module *module, const Expr *expr)
{
    Resolution resolution = {.module = module, .resolves = true};
    references_walk(expr, NULL, note_reference, &resolution);
    return resolution.resolves;
}

static void check_argument(Evaluator *ev, const Block *block, const Layout *layout,
                           const Attribute *attribute)
{
    const Field *field = layout_field(layout, attribute->name.text);
    if (!field || !field->type) {
        eval_expr(ev, attribute->value);
        return;
    }
    if (field->flags & (FIELD_CONSTANT | FIELD_KEYWORD))
        return;
    const char *what = str_printf(ev->arena, "the argument \"%s\"", field->name).ptr;
    const Value *value = eval_as(ev, attribute->value, field->type, what);
    if (field->choices && value->type->kind == TYPE_STRING && value->length) {
        Arguments one = {.schema = layout->own,
                         .body = &block->body,
                         .span = block->header,
                         .value =
                             value_object(ev->arena, &(Entry){attribute->name.text, value}, 1)};
        check_choice(&one, field->name, value, field->choices, ev->diags);
    }
}

static void check_block(Evaluator *ev, const Module *module, const Layout *outer,
                        const Block *block)
{
    const Body *body = &block->body;
    Layout layout = layout_of_block(outer, block);
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (resolves(module, body->attributes[i].value))
            check_argument(ev, block, &layout, &body->attributes[i]);
    }
    for (size_t i = 0; i < body->block_count; i++) {
        if (layout.any_block || layout_field(&layout, body->blocks[i].type.text))
            check_block(ev, module, &layout, &body->blocks[i]);
    }
}

void check_damaged_blocks(Analysis *analysis, Diags *diags)
{
    const Config *config = analysis->config;
    Arena *arena = analysis->arena;
    const Value *unknown = value_unknown(arena, &type_dynamic);
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        /* A module's arguments are evaluated for its variables, and each local by itself. */
        if (!decl->broken || (!decl_has_type(decl) && decl->kind != DECL_OUTPUT) ||
            !has_syntax_error(&decl->block->body))
            continue;
        /* What was lost may be a count or a for_each. */
        ModuleScope scope = preview_scope(analysis->validated, decl);
        scope.repetition = (Repetition){.index = unknown, .key = unknown, .value = unknown};
        scope.self = unknown;
        Evaluator ev = {
            .arena = arena, .diags = diags, .host = &analysis->host, .scope = &scope.base};
        Layout file = layout_of_module(arena, decl->module);
        check_block(&ev, decl->module, &file, decl->block);
    }
}
