#include "cli/commands/state_command.h"
#include "engine/catalog.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Invocation *call;
    State *source;
    State *state; /* where they go; mostly the same */
    Address from;
    Address to;
    const Object **objects; /* those within `from` */
    size_t count;
} Move;

/* The key that `address` has where `from` ends. */
static InstanceKey key_within(const Address *from, const Address *address)
{
    return from->type.len ? address->key : address->modules[from->depth - 1].key;
}

/* With no key on either side, a whole block moves and its instances keep theirs. */
static Address destination(const Move *move, const Address *address)
{
    const Address *from = &move->from, *to = &move->to;
    bool keeps_key =
        address_last_key(from).kind == KEY_NONE && address_last_key(to).kind == KEY_NONE;
    InstanceKey key = keeps_key ? key_within(from, address) : address_last_key(to);
    Address result = from->type.len ? *to : *address;
    if (from->type.len) {
        result.key = key;
        return result;
    }

    result.depth = to->depth + address->depth - from->depth;
    ModuleStep *modules = ARENA_ARRAY(move->call->arena, ModuleStep, result.depth);
    for (uint32_t i = 0; i < result.depth; i++)
        modules[i] = i < to->depth ? to->modules[i] : address->modules[i - to->depth + from->depth];
    modules[to->depth - 1].key = key;
    result.modules = modules;
    return result;
}

/* task and terraform_data are one type under two names. */
static bool same_type(const Address *a, const Address *b)
{
    const ResourceType *first = engine_type_at(a);
    const ResourceType *second = engine_type_at(b);
    return a->is_data == b->is_data &&
           (str_equal(a->type, b->type) || resource_types_are_same(first, second));
}

/* Returns what is wrong, or NULL. */
static const char *check_shapes(const Move *move)
{
    if (!move->from.type.len && move->to.type.len)
        return "A module can move only to another module's address.";
    if (!same_type(&move->from, &move->to))
        return "A resource cannot change its type.";
    if (address_last_key(&move->from).kind != KEY_NONE ||
        address_last_key(&move->to).kind == KEY_NONE)
        return NULL;
    for (size_t i = 0; i < move->count; i++) {
        if (key_within(&move->from, &move->objects[i]->address).kind != KEY_NONE)
            return "It has instances with keys. Name the one that is to move.";
    }
    return NULL;
}

static const char *check_vacant(const Move *move)
{
    /* One instance may take the keyless place in a block that has others. */
    bool exact = address_last_key(&move->from).kind != KEY_NONE &&
                 address_last_key(&move->to).kind == KEY_NONE;
    size_t count;
    const Object **objects = state_objects(move->state, move->call->arena, &count);
    for (size_t i = 0; i < count; i++) {
        const Address *address = &objects[i]->address;
        if (address_contains(&move->to, address) &&
            (!exact || key_within(&move->to, address).kind == KEY_NONE))
            return str_printf(move->call->arena, "The state already has %s.",
                              address_text(move->call->arena, address).ptr)
                .ptr;
    }
    return NULL;
}

/* Whatever needed a block that has moved now needs the new one too, so that it is still destroyed
 * first. The next apply drops the old name. */
static void follow_needs(const Move *move, GHashTable *new_blocks)
{
    Arena *arena = move->call->arena;
    size_t count;
    const Object **objects = state_objects(move->state, arena, &count);
    for (size_t i = 0; i < count; i++) {
        Object object = *objects[i];
        Str own = address_block(arena, &object.address), *needs = NULL;
        object.need_count = 0;
        for (size_t j = 0; j < objects[i]->need_count; j++) {
            const Str *renamed = g_hash_table_lookup(new_blocks, &objects[i]->needs[j]);
            if (!str_equal(objects[i]->needs[j], own))
                ARENA_APPEND(arena, needs, object.need_count, objects[i]->needs[j]);
            if (renamed && !str_equal(*renamed, own))
                ARENA_APPEND(arena, needs, object.need_count, *renamed);
        }
        object.needs = needs;
        state_put(move->state, &object);
    }
}

static void move_objects(const Move *move)
{
    Arena *arena = move->call->arena;
    GHashTable *new_blocks = str_table_new(arena);
    for (size_t i = 0; i < move->count; i++)
        state_remove(move->source, move->objects[i]);
    for (size_t i = 0; i < move->count; i++) {
        Object object = *move->objects[i];
        Str *names = ARENA_ARRAY(arena, Str, 2);
        names[0] = address_block(arena, &object.address);
        object.address = destination(move, &object.address);
        names[1] = address_block(arena, &object.address);
        if (!str_equal(names[0], names[1]))
            g_hash_table_insert(new_blocks, &names[0], &names[1]);
        state_put(move->state, &object);
    }
    follow_needs(move, new_blocks);
}

static bool move_addresses(Invocation *call, State *state, State *target)
{
    Move move = {call, state, target};
    move.objects =
        state_command_select(call, state, call->operands, 1, SEVERITY_ERROR, &move.count);
    if (!move.objects ||
        !address_parse(call->arena, str_of(call->operands[0]), &move.from, &call->diags) ||
        !address_parse(call->arena, str_of(call->operands[1]), &move.to, &call->diags))
        return false;
    if (move.from.type.len && !move.to.type.len) {
        Address inside = move.from;
        inside.modules = move.to.modules;
        inside.depth = move.to.depth;
        move.to = inside;
    }

    const char *from = address_text(call->arena, &move.from).ptr;
    const char *to = address_text(call->arena, &move.to).ptr;
    const char *problem = check_shapes(&move);
    if (!problem)
        problem = check_vacant(&move);
    if (problem) {
        diag_detail(diag_error(&call->diags, NO_SPAN, "Cannot move %s to %s", from, to), "%s",
                    problem);
        return false;
    }
    if (flag_on(call, "dry-run", false)) {
        printf("Would move %s to %s\n", from, to);
        return true;
    }
    if (!state_command_backup(call, state))
        return false;
    move_objects(&move);
    /* In this order, a failure leaves the objects in both states rather than in neither. */
    if (!state_commit_edit(target, &call->diags) || !state_commit_edit(state, &call->diags))
        return false;
    printf("Moved %s to %s\nSuccessfully moved %zu object(s).\n", from, to, move.count);
    return true;
}

static int run_mv(Invocation *call)
{
    Workdir workdir = {call, .ignores_state_out = true};
    const char *out = flag_text(call, "state-out", NULL);
    State *target = NULL;
    if (workdir_open_state(&workdir, "state mv"))
        target = out ? workdir_other_state(&workdir, out) : workdir.state;
    bool ok = target && move_addresses(call, workdir.state, target);
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option options[] = {
    {"dry-run", NULL, "Only check the move."},
    {"state-out", "FILE", "Move it into this other state, which is made if need be."},
    {"backup-out", "FILE", IGNORED_FLAG},
    {0},
};

const Command command_state_mv = {
    .name = "state mv",
    .operands = "FROM TO",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Give a recorded instance, resource or module another address.",
    .example = "hclrun state mv 'task.web[0]' 'task.web[\"blue\"]'",
    .options = {options, backup_options, state_options, lock_options, ignored_options},
    .run = run_mv,
};
