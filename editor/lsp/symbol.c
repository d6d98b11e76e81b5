/* What the cursor names. */
#include "editor/lsp/places.h"

static bool find_loop_variable(Symbol *symbol)
{
    const Cursor *cursor = &symbol->cursor;
    const Expr *last = cursor->depth ? cursor->path[cursor->depth - 1] : NULL;
    for (size_t i = cursor->depth; i-- > 0;) {
        const Expr *expr = cursor->path[i];
        if ((expr->kind != EXPR_FOR && expr->kind != EXPR_TEMPLATE_FOR) ||
            (expr != last && cursor->path[i + 1] == expr->loop->collection))
            continue;
        const Name names[] = {expr->loop->value_name, expr->loop->key_name};
        for (size_t j = 0; j < G_N_ELEMENTS(names); j++) {
            bool declares = span_touches(names[j].span, cursor->offset);
            if (declares || (last->kind == EXPR_NAME && str_equal(last->name, names[j].text))) {
                symbol->here = declares ? names[j].span : last->span;
                symbol->loop = expr->loop;
                symbol->variable = names[j];
                return true;
            }
        }
    }
    return false;
}

/* A name in a template, or a key of the object that a call passes to one. */
static bool find_template_variable(Symbol *symbol)
{
    const Cursor *cursor = &symbol->cursor;
    if (cursor->depth == 0)
        return false;
    const Expr *last = cursor->path[cursor->depth - 1];
    if (cursor->template && last->kind == EXPR_NAME) {
        symbol->template = cursor->template->path;
        symbol->variable = (Name){last->name, last->span};
    }
    const Expr *call = cursor->depth >= 3 ? cursor->path[cursor->depth - 3] : NULL;
    const Expr *object = call && is_template_call(call) ? call->call.arguments[1] : NULL;
    for (size_t i = 0; object && object->kind == EXPR_OBJECT && i < object->object.count; i++) {
        Str name;
        if (object->object.items[i].key == last && expr_is_string(last, &name)) {
            symbol->template = cursor_path(cursor, call->call.arguments[0]);
            symbol->variable = (Name){name, name_inner_span((Name){name, last->span})};
        }
    }
    symbol->here = symbol->variable.span;
    return symbol->template;
}

bool symbol_find(const Request *request, Symbol *symbol)
{
    *symbol = (Symbol){cursor_at(request, request->source, request->offset)};
    return find_loop_variable(symbol) || find_template_variable(symbol) ||
           (symbol->decl = cursor_named_decl(&symbol->cursor, &symbol->here));
}

Span symbol_span(const Symbol *symbol)
{
    const Decl *decl = symbol->decl;
    return decl ? name_inner_span((Name){decl->name, decl->name_span}) : symbol->variable.span;
}
