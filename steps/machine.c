#include "steps/machine.h"

#include "schema/arguments.h"

enum {
    SSH_PORT = 22
};

/* A digest of where the connection leads, as it is written: an alias stays the same when
 * ~/.ssh/config sends it elsewhere. Empty for a local step, and while the host is not known. */
static Str address_of(const StepRecords *records, const Step *step)
{
    static const char *const names[] = {"host", "jump", "bastion_host"};
    const Connection *connection = &step->connection;
    Fingerprint print = {0};
    if (!step->evaluated || !step->destination.host)
        return STR("");

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        fingerprint_add_value(&print, ASPECT_HOST, names[i],
                              arguments_get(connection_level(connection, names[i]), names[i]));
    int port = (int)arguments_int(connection_level(connection, "port"), "port", SSH_PORT);
    fingerprint_add(&print, ASPECT_HOST, "port", str_printf(step->arena, "%d", port));
    return print.unknown ? STR("") : digest_aspect(step->arena, &print, ASPECT_HOST, records->salt);
}

static Arena *lasting_arena(const StepRecords *records)
{
    return records->scope.steps->options.arena;
}

void machines_open(StepRecords *records)
{
    for (size_t i = 0; i < records->count; i++) {
        PairedStep *paired = &records->paired[i];
        const Machine *machine = paired->record.machine;
        Str address = machine ? address_of(records, &paired->step) : STR("");

        if (address.len && !str_equal(address, machine->address)) {
            Machine *moved = arena_copy(lasting_arena(records), machine, sizeof *machine);
            moved->address = str_copy(lasting_arena(records), address);
            paired->record.machine = moved;
        }
        paired->expected_machine = paired->record.machine;
    }
}

static bool is_at(const Machine *machine, Str address)
{
    return machine && address.len && str_equal(machine->address, address);
}

/* The machine of the steps that have no connection block of their own; or NULL. */
static const Machine *machine_of_resource(const StepRecords *records)
{
    const Object *prior = records->prior;
    for (size_t i = 0; i < records->count; i++) {
        const PairedStep *paired = &records->paired[i];
        for (size_t j = 0; !paired->provisioner->connection && j < prior->step_count; j++) {
            if (prior->steps[j].machine && str_equal(prior->steps[j].key, paired->record.key))
                return prior->steps[j].machine;
        }
    }
    return NULL;
}

/* A step that has not run yet belongs to the machine of the other steps at its address. */
static const Machine *expected_machine(const StepRecords *records, const Step *step, Str address)
{
    const Object *prior = records->prior;
    if (!prior || records->paired[step->number].expected_machine)
        return records->paired[step->number].expected_machine;

    for (size_t i = 0; i < records->count; i++) {
        if (is_at(records->paired[i].expected_machine, address))
            return records->paired[i].expected_machine;
    }
    for (size_t i = 0; i < prior->step_count; i++) {
        if (is_at(prior->steps[i].machine, address))
            return prior->steps[i].machine;
    }
    return records->destroying && !step->provisioner->connection ? machine_of_resource(records)
                                                                 : NULL;
}

void machine_expect(const StepRecords *records, const Step *step, Hop *hop)
{
    const Machine *machine = expected_machine(records, step, address_of(records, step));
    const char **keys = NULL;

    hop->machine_key_count = 0;
    for (size_t i = 0; machine && i < machine->host_key_count; i++)
        ARENA_APPEND(step->arena, keys, hop->machine_key_count,
                     str_copy(step->arena, machine->host_keys[i]).ptr);
    hop->machine_keys = keys;
}

static bool has_key(const Machine *machine, Str key)
{
    for (size_t i = 0; machine && i < machine->host_key_count; i++) {
        if (str_equal(machine->host_keys[i], key))
            return true;
    }
    return false;
}

static bool share_a_key(const Machine *a, const Machine *b)
{
    for (size_t i = 0; i < a->host_key_count; i++) {
        if (has_key(b, a->host_keys[i]))
            return true;
    }
    return false;
}

/* `known`, which may be NULL, at `address` and with `key` among its keys. */
static const Machine *with_key(Arena *arena, const Machine *known, Str address, Str key)
{
    if (is_at(known, address) && has_key(known, key))
        return known;

    Machine *machine = ARENA_NEW(arena, Machine);
    Str *keys = NULL;
    for (size_t i = 0; known && i < known->host_key_count; i++)
        ARENA_APPEND(arena, keys, machine->host_key_count, known->host_keys[i]);
    if (!has_key(known, key))
        ARENA_APPEND(arena, keys, machine->host_key_count, str_copy(arena, key));
    machine->host_keys = keys;
    machine->address = str_copy(arena, address);
    return machine;
}

void machine_learn(StepRecords *records, const Step *step, const char *host_key)
{
    Str address = address_of(records, step), key = str_of(host_key);
    const Machine *known = expected_machine(records, step, address);
    bool is_news = !is_at(records->last_machine, address) || !has_key(records->last_machine, key);
    if (is_news)
        records->last_machine = with_key(lasting_arena(records), known, address, key);
    const Machine *machine = records->last_machine;

    for (size_t i = 0; i < records->count; i++) {
        PairedStep *paired = &records->paired[i];
        StepRecord *record = &paired->record;
        /* Where nothing has succeeded, as at a mistyped address, there is nothing to protect. */
        if (paired->provisioner->ensures || (!record->machine && !record_has_run(record)))
            continue;
        if (paired->expected_machine && !share_a_key(paired->expected_machine, machine))
            continue;
        if (i == step->number || is_at(record->machine, address) ||
            (is_news && str_equal(address_of(records, &paired->step), address)))
            record->machine = machine;
    }
}
