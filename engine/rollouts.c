#include "engine/rollouts.h"

typedef struct {
    Arena *arena;
    Arena *scratch;
    const Config *config;
    Rollouts *rollouts;
    GHashTable *limits;    /* of Rollout, by block */
    RolloutGroup **latest; /* by Decl.order */
} Builder;

/* The changes come in address order, so those within one member lie together. */
static Member *add_member(Builder *builder, const Decl *decl, const Rollout *limits,
                          const Member *enclosing)
{
    Rollouts *rollouts = builder->rollouts;
    RolloutGroup *group = builder->latest[decl->order];
    if (!group || group->enclosing != enclosing) {
        group = builder->latest[decl->order] = ARENA_NEW(builder->arena, RolloutGroup);
        *group = (RolloutGroup){
            .decl = decl,
            .limits = *limits,
            .number = rollouts->group_count,
            .enclosing = enclosing,
        };
        ARENA_APPEND(builder->arena, rollouts->groups, rollouts->group_count, group);
    }
    Member *member = ARENA_NEW(builder->arena, Member);
    *member = (Member){.group = group, .number = rollouts->member_count++};
    ARENA_APPEND(builder->arena, group->members, group->member_count, member);
    return member;
}

static void count_change(Member *member, const Change *change)
{
    if (change->address.is_data)
        return;
    if (change->action != ACTION_NONE && change->action != ACTION_FORGET && !member->has_changes) {
        member->has_changes = true;
        member->group->changed_count++;
    }
    member->existed |= change->before != NULL;
    member->stays |= change->after != NULL;
}

static Member *enter_module(Builder *builder, const Decl *call, const Change *change,
                            Member *enclosing)
{
    const Rollout *limits = g_hash_table_lookup(builder->limits, &call->address);
    if (!limits)
        return enclosing;

    Address module = {.modules = change->address.modules, .depth = call->called->depth};
    Str text = address_text(builder->scratch, &module);
    Member *member = g_hash_table_lookup(builder->rollouts->modules, &text);
    if (!member) {
        member = add_member(builder, call, limits, enclosing);
        text = str_copy(builder->arena, text);
        g_hash_table_insert(builder->rollouts->modules,
                            arena_copy(builder->arena, &text, sizeof text), member);
        builder->rollouts->has_modules = true;
    }
    count_change(member, change);
    return member;
}

static Member *place_change(Builder *builder, const Change *change)
{
    const Module *module = builder->config->root;
    Member *member = NULL;
    for (uint32_t i = 0; i < change->address.depth; i++) {
        const Decl *call = module_find(module, DECL_CALL, STR(""), change->address.modules[i].name);
        if (!call)
            return member;
        member = enter_module(builder, call, change, member);
        module = call->called;
    }

    const Decl *decl = decl_at(builder->config, &change->address);
    const Rollout *limits = decl ? g_hash_table_lookup(builder->limits, &decl->address) : NULL;
    if (limits) {
        member = add_member(builder, decl, limits, member);
        count_change(member, change);
    }
    return member;
}

const Rollouts *rollouts_of(Arena *arena, const Config *config, const Plan *plan)
{
    Rollouts *rollouts = ARENA_NEW(arena, Rollouts);
    rollouts->of_change = ARENA_ARRAY(arena, Member *, plan->change_count);
    rollouts->modules = str_table_new(arena);
    if (plan->rollout_count == 0)
        return rollouts;

    Builder builder = {
        .arena = arena,
        .scratch = arena_new(),
        .config = config,
        .rollouts = rollouts,
        .limits = str_table_new(arena),
        .latest = ARENA_ARRAY(arena, RolloutGroup *, config->decl_count),
    };
    for (size_t i = 0; i < plan->rollout_count; i++)
        g_hash_table_insert(builder.limits, &plan->rollouts[i].block, &plan->rollouts[i].limits);
    for (size_t i = 0; i < plan->change_count; i++) {
        rollouts->of_change[i] = place_change(&builder, &plan->changes[i]);
        arena_reset(builder.scratch);
    }
    arena_free(builder.scratch);
    return rollouts;
}
