/* What an expression is made from, however far back. */
#include "engine/destroy_values/internal.h"

#include "config/names.h"

typedef struct {
    Origins *origins;
    Site site;
} Follower;

Origins origins_new(Arena *arena)
{
    return (Origins){.arena = arena, .seen = table_new(arena, NULL, NULL)};
}

static void queue(Origins *origins, const Site *site, const Expr *expr)
{
    if (expr && g_hash_table_add(origins->seen, (void *)expr))
        ARENA_APPEND(origins->arena, origins->items, origins->count,
                     ((Operand){arena_copy(origins->arena, site, sizeof *site), expr}));
}

static void queue_body(Origins *origins, const Site *site, const Body *body)
{
    for (size_t i = 0; i < body->attribute_count; i++)
        queue(origins, site, body->attributes[i].value);
    for (size_t i = 0; i < body->block_count; i++)
        queue_body(origins, site, &body->blocks[i].body);
}

static void queue_definition(Origins *origins, Site site, const Decl *decl)
{
    site_leave_block(&site);
    if (decl->kind == DECL_LOCAL) {
        queue(origins, &site, decl->local);
    } else if (decl->kind == DECL_VARIABLE && decl->variable.argument) {
        site_enter_caller(&site);
        queue(origins, &site, decl->variable.argument);
    } else if (decl_is_resource(decl) || decl->kind == DECL_CALL) {
        queue(origins, &site, decl->for_each);
        queue_body(origins, &site,
                   decl->kind == DECL_CALL ? &decl->block->body : decl->resource->body);
    }
}

static void follow(void *context, const Reference *reference)
{
    Follower *follower = context;
    Site site = follower->site;
    const Decl *decl = names_find(site.module->module, reference);
    if (decl && g_hash_table_add(follower->origins->seen, (void *)decl)) {
        queue_definition(follower->origins, site, decl);
    } else if (reference->kind == REFERENCE_EACH && str_is(reference->name, "value") &&
               site.block) {
        site_leave_block(&site);
        queue(follower->origins, &site, follower->site.block->for_each);
    }
}

static void follow_all(Origins *origins)
{
    while (origins->followed < origins->count) {
        Operand next = origins->items[origins->followed++];
        references_walk(next.expr, NULL, follow, &(Follower){origins, *next.site});
    }
}

void origins_add(Origins *origins, const Site *site, const Expr *expr)
{
    queue(origins, site, expr);
    follow_all(origins);
}

void origins_add_triggers(Origins *origins, const Site *site)
{
    const Lifecycle *lifecycle = &site->block->resource->lifecycle;
    for (size_t i = 0; i < lifecycle->trigger_count; i++)
        queue_definition(origins, *site, lifecycle->triggers[i].resource);
    follow_all(origins);
}

void origins_add_arguments(Origins *origins, const Site *site)
{
    queue_body(origins, site, site->block->resource->body);
    origins_add_triggers(origins, site);
}

void origins_add_creation_steps(Origins *origins, const Site *site)
{
    const Resource *resource = site->block->resource;
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        if (!resource->provisioners[i].on_destroy)
            queue_body(origins, site, &resource->provisioners[i].block->body);
    }
    follow_all(origins);
}

bool origins_overlap(const Origins *a, const Origins *b)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, a->seen);
    for (void *origin; g_hash_table_iter_next(&iterator, &origin, NULL);) {
        if (g_hash_table_contains(b->seen, origin))
            return true;
    }
    return false;
}
