/* The free occurrences of a reference in a tree, found by its spelling. */
#include "editor/lsp/places.h"

typedef struct {
    Search *search; /* NULL only to count them */
    Str reference;
    PlaceKind kind;
    size_t count;
} Walk;

static bool spells(const Expr *expr, Str reference)
{
    while (expr->kind == EXPR_ATTRIBUTE) {
        Str name = expr->attribute.name.text;
        if (reference.len <= name.len || !str_ends_with(reference, name) ||
            reference.ptr[reference.len - name.len - 1] != '.')
            return false;
        reference.len -= name.len + 1;
        expr = expr->attribute.object;
        if (str_ends_with(reference, STR(REQUIRED_KEY))) {
            if (expr->kind != EXPR_INDEX)
                return false;
            reference.len -= strlen(REQUIRED_KEY);
        }
        if (expr->kind == EXPR_INDEX)
            expr = expr->index.collection;
    }
    return expr->kind == EXPR_NAME && str_equal(expr->name, reference);
}

static bool is_loop(const Expr *expr)
{
    return expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR;
}

static bool loop_binds(const Loop *loop, Str name)
{
    return str_equal(loop->key_name.text, name) || str_equal(loop->value_name.text, name);
}

static Str root_name(const Walk *walk)
{
    Str rest = walk->reference, root = rest;
    str_next(&rest, '.', &root);
    return root;
}

static void walk_expr(void *context, const Expr *expr)
{
    Walk *walk = context;
    if (spells(expr, walk->reference)) {
        walk->count++;
        if (walk->search)
            search_add(walk->search,
                       expr->kind == EXPR_NAME ? expr->span : expr->attribute.name.span,
                       walk->kind);
    } else if (is_loop(expr) && loop_binds(expr->loop, root_name(walk))) {
        walk_expr(walk, expr->loop->collection);
    } else {
        expr_each_child(expr, walk_expr, walk);
    }
}

size_t search_name(Search *search, const Expr *expr, Str name)
{
    Walk walk = {.search = search, .reference = name};
    walk_expr(&walk, expr);
    return walk.count;
}

size_t search_loop(Search *search, const Loop *loop, Str name)
{
    Walk walk = {.search = search, .reference = name};
    const Expr *parts[] = {loop->key, loop->value, loop->condition};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            walk_expr(&walk, parts[i]);
    }
    return walk.count;
}

typedef struct {
    Str name;
    bool found;
} BinderSearch;

static void find_binder(void *context, const Expr *expr)
{
    BinderSearch *search = context;
    search->found |= is_loop(expr) && loop_binds(expr->loop, search->name);
    expr_each_child(expr, find_binder, search);
}

bool expr_binds(const Expr *expr, Str name)
{
    BinderSearch search = {.name = name};
    find_binder(&search, expr);
    return search.found;
}

static void walk_body(Walk *walk, const Body *body)
{
    for (size_t i = 0; i < body->attribute_count; i++)
        walk_expr(walk, body->attributes[i].value);
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        if (str_equal(block_element_name(block), root_name(walk)))
            walk_expr(walk, body_argument(&block->body, "for_each"));
        else
            walk_body(walk, &block->body);
    }
}

size_t search_body(Search *search, const Body *body, Str reference, PlaceKind kind)
{
    Walk walk = {.search = search, .reference = reference, .kind = kind};
    walk_body(&walk, body);
    return walk.count;
}
