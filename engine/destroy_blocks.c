#include "engine/destroy_blocks.h"

typedef struct {
    Arena *arena;
    GHashTable *known; /* a set of all its blocks */
    DestroyBlocks blocks;
} Builder;

static guint hash_block(gconstpointer data)
{
    const DestroyBlock *block = data;
    return str_hash(block->address) ^ g_direct_hash(block->module);
}

static gboolean is_same_block(gconstpointer left, gconstpointer right)
{
    const DestroyBlock *a = left;
    const DestroyBlock *b = right;
    return a->module == b->module && str_equal(a->address, b->address);
}

static Builder builder_new(Arena *arena, const Plan *plan)
{
    return (Builder){
        .arena = arena,
        .known = table_new(arena, hash_block, is_same_block),
        .blocks.of_change = ARENA_ARRAY(arena, DestroyBlock *, plan->change_count),
    };
}

static DestroyBlock *find_block(const Builder *builder, Str address, const Member *module)
{
    return g_hash_table_lookup(builder->known,
                               &(DestroyBlock){.address = address, .module = module});
}

static DestroyBlock *block_named(Builder *builder, Str address, const Member *module)
{
    DestroyBlock *block = find_block(builder, address, module);
    if (!block) {
        block = ARENA_NEW(builder->arena, DestroyBlock);
        *block = (DestroyBlock){.address = address, .module = module};
        g_hash_table_add(builder->known, block);
        ARENA_APPEND(builder->arena, builder->blocks.all, builder->blocks.count, block);
    }
    return block;
}

static DestroyBlock *block_of(Builder *builder, const Address *address)
{
    return block_named(builder, address_block(builder->arena, address), NULL);
}

static void add_needs(Builder *builder, DestroyBlock *block, const Str *needs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARENA_APPEND(builder->arena, block->needs, block->need_count,
                     block_named(builder, needs[i], NULL));
}

/* A block needs what the state says that it did, and what the configuration says that it does. */
static void collect_blocks(Builder *builder, const Config *config, const Dependencies *dependencies,
                           const Snapshot *recorded)
{
    const Object **objects = recorded->objects;
    for (size_t i = 0; i < recorded->object_count; i++) {
        const Object *object = objects[i];
        bool repeats = i > 0 &&
                       address_compare_resources(&objects[i - 1]->address, &object->address) == 0 &&
                       object_same_needs(objects[i - 1], object);
        if (!repeats)
            add_needs(builder, block_of(builder, &object->address), object->needs,
                      object->need_count);
    }
    for (size_t i = 0; i < config->decl_count; i++) {
        if (decl_is_resource(config->decls[i]))
            add_needs(builder, block_named(builder, config->decls[i]->address, NULL),
                      dependencies[i].needs, dependencies[i].need_count);
    }
}

/* Each instance of a module has brought the same needs again. */
static void drop_repeated_needs(const Builder *builder)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < builder->blocks.count; i++) {
        DestroyBlock *block = builder->blocks.all[i];
        size_t kept = 0;
        for (size_t j = 0; j < block->need_count; j++) {
            if (g_hash_table_add(seen, block->needs[j]))
                block->needs[kept++] = block->needs[j];
        }
        block->need_count = kept;
        g_hash_table_remove_all(seen);
    }
}

/* Puts each block after those that it needs. The state and the configuration may disagree on which
 * of two depends on the other; the need that closes such a cycle is dropped. */
static void sort_blocks(Arena *arena, DestroyBlocks *blocks)
{
    DestroyBlock **sorted = ARENA_ARRAY(arena, DestroyBlock *, blocks->count);
    DestroyBlock **path = ARENA_ARRAY(arena, DestroyBlock *, blocks->count);
    size_t done = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        size_t depth = 0;
        if (blocks->all[i]->mark == UNSEEN)
            path[depth++] = blocks->all[i];
        while (depth) {
            DestroyBlock *block = path[depth - 1];
            block->mark = ON_PATH;
            DestroyBlock **need = block->needs_visited < block->need_count
                                      ? &block->needs[block->needs_visited]
                                      : NULL;
            if (!need) {
                block->mark = SORTED;
                block->number = done;
                sorted[done++] = path[--depth];
            } else if ((*need)->mark == UNSEEN) {
                path[depth++] = *need;
            } else if ((*need)->mark == ON_PATH) {
                *need = block->needs[--block->need_count];
            } else {
                block->needs_visited++;
            }
        }
    }
    blocks->all = sorted;
}

static bool is_create_before_destroy(const Snapshot *recorded, const Change *change)
{
    if (change->action != ACTION_DELETE)
        return change->action == ACTION_CREATE_THEN_DELETE;
    const Object *object = snapshot_find(recorded, &change->address);
    return change->deposed.len || (object && object->create_before_destroy);
}

/* What a late object needs must last as long as it does. */
static void spread_late_destroys(const DestroyBlocks *blocks)
{
    for (size_t i = blocks->count; i-- > 0;) {
        const DestroyBlock *block = blocks->all[i];
        for (size_t j = 0; block->destroys_late && j < block->need_count; j++)
            block->needs[j]->destroys_late = true;
    }
}

static bool lies_within(Str block, const Decl *call)
{
    return block.len > call->address.len && str_starts_with(block, call->address) &&
           block.ptr[call->address.len] == '.';
}

/* The innermost of `module` and the members around it that has the block; or NULL. */
static const Member *member_with(const Member *module, Str block)
{
    while (module && !lies_within(block, module->group->decl))
        module = module->group->enclosing;
    return module;
}

/* A part is new to the block that stands for it in the member around, as that may be in turn. */
static void join_parts(Builder *parts, DestroyBlock *part)
{
    while (part->module) {
        DestroyBlock *whole = block_named(parts, part->address, part->module->group->enclosing);
        ARENA_APPEND(parts->arena, whole->needs, whole->need_count, part);
        if (whole->is_split)
            return;
        whole->is_split = true;
        part = whole;
    }
}

/* The groups of the innermost module with a rollout that has `block`. */
static const GPtrArray *groups_around(GHashTable *by_call, Str block)
{
    for (size_t end = block.len; end-- > 0;) {
        const GPtrArray *groups =
            block.ptr[end] == '.' ? g_hash_table_lookup(by_call, &(Str){block.ptr, end}) : NULL;
        if (groups)
            return groups;
    }
    return NULL;
}

static void add_part(Builder *parts, const DestroyBlock *whole, const Member *module)
{
    DestroyBlock *part = block_named(parts, whole->address, module);
    part->destroys_late = whole->destroys_late;
    for (size_t i = 0; i < whole->need_count; i++) {
        Str address = whole->needs[i]->address;
        DestroyBlock *need = find_block(parts, address, member_with(module, address));
        if (need)
            ARENA_APPEND(parts->arena, part->needs, part->need_count, need);
    }
    join_parts(parts, part);
}

static GHashTable *groups_by_call(Arena *arena, const Rollouts *rollouts)
{
    GHashTable *by_call = str_table_new(arena);
    for (size_t i = 0; i < rollouts->group_count; i++) {
        const Decl *decl = rollouts->groups[i]->decl;
        if (decl->kind != DECL_CALL)
            continue;
        GPtrArray *groups = g_hash_table_lookup(by_call, &decl->address);
        if (!groups) {
            groups = g_ptr_array_new();
            arena_defer(arena, (void (*)(void *))g_ptr_array_unref, groups);
            g_hash_table_insert(by_call, (Str *)&decl->address, groups);
        }
        g_ptr_array_add(groups, rollouts->groups[i]);
    }
    return by_call;
}

static DestroyBlocks split_by_member(Arena *arena, const DestroyBlocks *wholes, const Plan *plan,
                                     const Rollouts *rollouts)
{
    Builder parts = builder_new(arena, plan);
    GHashTable *by_call = groups_by_call(arena, rollouts);
    for (size_t i = 0; i < wholes->count; i++) {
        const GPtrArray *groups = groups_around(by_call, wholes->all[i]->address);
        if (!groups)
            add_part(&parts, wholes->all[i], NULL);
        for (guint j = 0; groups && j < groups->len; j++) {
            const RolloutGroup *group = groups->pdata[j];
            for (size_t k = 0; k < group->member_count; k++)
                add_part(&parts, wholes->all[i], group->members[k]);
        }
    }
    for (size_t i = 0; i < plan->change_count; i++)
        parts.blocks.of_change[i] = block_named(&parts, wholes->of_change[i]->address,
                                                member_module(rollouts->of_change[i]));
    sort_blocks(arena, &parts.blocks);
    return parts.blocks;
}

/* Of several causes, the one that lies farthest out holds up the most. */
static void note_dependency_destroy(DestroyBlock *block, const Change *cause, uint32_t depth)
{
    depth = MIN(depth, member_depth(block->module));
    if (cause && (!block->dependency_destroy || depth < block->dependency_depth)) {
        block->dependency_destroy = cause;
        block->dependency_depth = depth;
    }
}

static void find_early_destroys(const DestroyBlocks *blocks, const Plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        DestroyBlock *block = blocks->of_change[i];
        if (action_deletes(change->action) && !destroys_late(block, change) &&
            !block->early_destroy)
            block->early_destroy = change;
    }
    for (size_t i = 0; i < blocks->count; i++) {
        DestroyBlock *block = blocks->all[i];
        for (size_t j = 0; j < block->need_count; j++) {
            const DestroyBlock *need = block->needs[j];
            if (block->is_split && !block->early_destroy)
                block->early_destroy = need->early_destroy;
            note_dependency_destroy(block, need->early_destroy, member_depth(need->module));
            note_dependency_destroy(block, need->dependency_destroy, need->dependency_depth);
        }
    }
}

DestroyBlocks destroy_blocks_of(const ModuleTree *tree, const Plan *plan,
                                const Dependencies *dependencies, const Rollouts *rollouts,
                                const Snapshot *recorded)
{
    Builder builder = builder_new(tree->scratch, plan);
    collect_blocks(&builder, tree->run->config, dependencies, recorded);
    drop_repeated_needs(&builder);
    for (size_t i = 0; i < plan->change_count; i++) {
        DestroyBlock *block = block_of(&builder, &plan->changes[i].address);
        block->destroys_late |= is_create_before_destroy(recorded, &plan->changes[i]);
        builder.blocks.of_change[i] = block;
    }
    DestroyBlocks blocks = builder.blocks;
    sort_blocks(tree->scratch, &blocks);
    spread_late_destroys(&blocks);
    if (rollouts->has_modules)
        blocks = split_by_member(tree->scratch, &blocks, plan, rollouts);
    find_early_destroys(&blocks, plan);
    return blocks;
}
