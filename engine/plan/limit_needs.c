/* Follows the needs of the instances that -limit takes, from the last declaration to the first.
 *
 * A need is mostly for a whole block. But one host must not bring along the machines or passwords
 * of all others, so a need stays within its module instance, and one that is always written with
 * the block's own key, as in random_password.db[each.key], is for that instance alone. */
#include "config/names.h"
#include "config/walk.h"
#include "engine/plan/internal.h"

typedef struct {
    Planner *planner;
    Limit *limit;
    bool *needed;        /* by slot number: all of it is */
    GHashTable *entered; /* the module instances in which something is needed */
    GHashTable *awaited; /* see need_whole */
    GHashTable *whole;   /* those that the present declaration does not use only by its own key */
} Search;

typedef struct {
    GHashTable *whole;
    const Decl *repeated; /* the block whose key counts */
} KeyUse;

static bool is_own_key(const Expr *expr)
{
    Reference key;
    return expr && reference_of(expr_unparenthesized(expr), NULL, &key) &&
           (key.kind == REFERENCE_COUNT || (key.kind == REFERENCE_EACH && str_is(key.name, "key")));
}

static void note_reference(void *context, const Reference *reference)
{
    const KeyUse *use = context;
    const Expr *for_each = use->repeated->for_each;
    bool gives_keys = for_each && for_each->span.start == reference->span.start &&
                      for_each->span.end == reference->span.end;
    const Decl *decl = names_find(use->repeated->module, reference);
    if (decl && !gives_keys && !is_own_key(reference->key))
        g_hash_table_add(use->whole, (Decl *)decl);
}

static void find_key_uses(Search *search, const Decl *decl)
{
    KeyUse use = {.whole = search->whole, .repeated = decl};
    g_hash_table_remove_all(search->whole);
    if (decl_is_resource(decl)) {
        body_references_walk(&decl->block->body, note_reference, &use);
    } else if (decl->kind == DECL_VARIABLE && decl->variable.argument) {
        use.repeated = decl->module->call;
        references_walk(decl->variable.argument, NULL, note_reference, &use);
    } else if (decl->kind == DECL_CALL) {
        const char *const names[] = {"count", "for_each", "depends_on"};
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            const Expr *expr = body_argument(&decl->block->body, names[i]);
            if (expr)
                references_walk(expr, NULL, note_reference, &use);
        }
    }
}

static void take(LimitEntry *instance)
{
    if (instance && !instance->has_connection && instance->verdict != LIMIT_REFUSES)
        instance->is_taken = true;
}

/* In `module`, or if `decl` lies deeper, in every instance below it. */
static void need_whole(Search *search, ModuleInstance *module, const Decl *decl)
{
    if (decl->module == module->module) {
        search->needed[module->first_slot + decl->slot] = true;
        return;
    }
    if (!g_hash_table_add(search->awaited,
                          g_strdup_printf("%u %u", module->first_slot, decl->order)))
        return;
    const Module *called = decl->module;
    while (called->parent != module->module)
        called = called->parent;
    for (ModuleInstance *child = module_tree_slot(module, called->call)->newest_child; child;
         child = child->older_sibling)
        need_whole(search, child, decl);
}

static void need_instance(Search *search, ModuleInstance *module, const Decl *decl, InstanceKey key)
{
    Arena *scratch = search->planner->tree->scratch;
    Address address = module_tree_address(module, decl, key);
    Str text = address_text(scratch, &address);
    LimitEntry *instance = g_hash_table_lookup(search->limit->instances, &text);
    arena_reset(scratch);
    if (instance)
        take(instance);
    else
        need_whole(search, module, decl);
}

static bool is_by_key(const Search *search, const Decl *need, const ModuleInstance *from,
                      const Module *written_in, InstanceKey key)
{
    return key.kind != KEY_NONE && decl_is_resource(need) && need->module == written_in &&
           from->module == written_in && !g_hash_table_contains(search->whole, need);
}

/* `key` is that of the instance of `decl`, or for a variable that of its module. */
static void follow_needs(Search *search, ModuleInstance *module, const Decl *decl, InstanceKey key)
{
    const Module *written_in = decl->kind == DECL_VARIABLE ? decl->module->parent : decl->module;
    for (size_t i = 0; i < decl->need_count; i++) {
        const Decl *need = decl->needs[i].decl;
        ModuleInstance *from = need_source(module, decl, need);
        if (need == decl->module->call)
            g_hash_table_add(search->entered, module);
        else if (is_by_key(search, need, from, written_in, key))
            need_instance(search, from, need, key);
        else
            need_whole(search, from, need);
    }
}

static InstanceKey key_of(const ModuleInstance *module)
{
    return module->parent ? address_last_key(&module->address) : (InstanceKey){0};
}

static void visit(Search *search, ModuleInstance *module, const Decl *decl)
{
    Slot *slot = module_tree_slot(module, decl);
    bool is_needed = search->needed[module->first_slot + decl->slot];
    if (decl_is_resource(decl)) {
        for (LimitEntry *instance = g_hash_table_lookup(search->limit->by_slot, slot); instance;
             instance = instance->next) {
            if (is_needed)
                take(instance);
            if (!instance->is_taken)
                continue;
            search->limit->covered[decl->order] = true;
            follow_needs(search, module, decl, instance->key);
        }
    } else if (decl->kind == DECL_CALL) {
        for (ModuleInstance *child = slot->newest_child; child; child = child->older_sibling) {
            if (g_hash_table_contains(search->entered, child))
                follow_needs(search, module, decl, key_of(child));
        }
    } else if (is_needed) {
        follow_needs(search, module, decl,
                     decl->kind == DECL_VARIABLE ? key_of(module) : (InstanceKey){0});
    }
}

void limit_take_needs(Planner *planner)
{
    const Config *config = planner->run->config;
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) awaited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) whole = g_hash_table_new(NULL, NULL);
    Search search = {
        .planner = planner,
        .limit = planner->limit,
        .needed = ARENA_ARRAY(planner->run->arena, bool, planner->tree->slot_count),
        .entered = entered,
        .awaited = awaited,
        .whole = whole,
    };
    for (size_t i = config->decl_count; i-- > 0;) {
        const Decl *decl = config->decls[i];
        const ModuleInstances *modules = module_tree_instances(planner->tree, decl->module);
        find_key_uses(&search, decl);
        for (size_t j = 0; j < modules->count; j++)
            visit(&search, modules->items[j], decl);
    }
}
