#include "editor/lsp/step_names.h"

#include "config/names.h"

StepName step_name(Arena *arena, const Block *block)
{
    if (str_is(block->type.text, "ensure") && block->label_count == 2)
        return (StepName){str_printf(arena, "ensure.%.*s.%.*s", STR_ARG(block->labels[0].text),
                                     STR_ARG(block->labels[1].text)),
                          name_inner_span(block->labels[1])};
    const Expr *name = body_argument(&block->body, "name");
    Str text;
    if (str_is(block->type.text, "provisioner") && name && expr_is_string(name, &text))
        return (StepName){str_printf(arena, "self.steps.%.*s", STR_ARG(text)),
                          name_inner_span((Name){text, name->span})};
    return (StepName){0};
}

/* The name that `expr` takes, as an attribute or as a key that is written out; or empty. */
static Str name_taken(const Expr *expr)
{
    Str name = STR("");
    if (expr->kind == EXPR_ATTRIBUTE)
        return expr->attribute.name.text;
    if (expr->kind == EXPR_INDEX)
        expr_is_string(expr->index.key, &name);
    return name;
}

/* The resource that `path[depth]` takes an instance of: self, task.web, or task.web[0]. */
static const Decl *owner_of(const Cursor *cursor, size_t depth, const Expr *instance)
{
    if (instance->kind == EXPR_SPLAT_ITEM) {
        while (cursor->path[depth]->kind != EXPR_SPLAT)
            depth--;
        instance = cursor->path[depth]->splat.source;
    } else if (instance->kind == EXPR_INDEX) {
        instance = instance->index.collection;
    }
    Reference reference;
    if (!reference_of(instance, cursor_bindings(cursor), &reference))
        return NULL;
    return reference.kind == REFERENCE_SELF ? cursor->decl : names_find(cursor->module, &reference);
}

static Span find_step(const Cursor *cursor, const Decl *owner, Str reference)
{
    const Body *body = owner && owner->kind == DECL_RESOURCE ? &owner->block->body : NULL;
    for (size_t i = 0; body && i < body->block_count; i++) {
        StepName step = step_name(cursor->arena, &body->blocks[i]);
        if (str_equal(step.reference, reference))
            return step.name;
    }
    return NO_SPAN;
}

Span cursor_named_step(const Cursor *cursor)
{
    for (size_t i = cursor->template ? 0 : cursor->depth; i-- > 0;) {
        Str name = name_taken(cursor->path[i]);
        const Expr *group = name.len ? expr_base(cursor->path[i]) : NULL;
        if (!group || group->kind != EXPR_ATTRIBUTE)
            continue;
        const Expr *root = group->attribute.object;
        Str type = group->attribute.name.text;
        if (root->kind == EXPR_NAME && str_is(root->name, "ensure"))
            return find_step(
                cursor, cursor->decl,
                str_printf(cursor->arena, "ensure.%.*s.%.*s", STR_ARG(type), STR_ARG(name)));
        if (str_is(type, "steps") && cursor->offset > root->span.end)
            return find_step(cursor, owner_of(cursor, i, root),
                             str_printf(cursor->arena, "self.steps.%.*s", STR_ARG(name)));
    }
    return NO_SPAN;
}
