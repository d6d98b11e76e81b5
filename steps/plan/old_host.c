/* A record of format 1 does not say where its connection led, but the digests of its steps tell
 * whether that is where it leads now. */
#include "schema/arguments.h"
#include "steps/context.h"
#include "steps/records.h"

static bool uses_shared_connection(const Provisioner *step)
{
    return step->schema->needs_connection && !step->connection;
}

static bool has_run_at(const StepRecords *records, const Provisioner *step, const Hop *hop)
{
    Fingerprint print = {0};
    step_fingerprint_host(&print, step->schema, hop, records->arena);
    Str host = digest_aspect(records->arena, &print, ASPECT_HOST, records->salt);

    for (size_t i = 0; i < records->prior->step_count; i++) {
        if (str_equal(digest_part(records->prior->steps[i].digest, ASPECT_HOST), host))
            return true;
    }
    return false;
}

static bool has_run_on_a_host(const Object *object)
{
    for (size_t i = 0; i < object->step_count; i++) {
        const StepRecord *record = &object->steps[i];
        if (record_has_run(record) && digest_part(record->digest, ASPECT_HOST).len == ASPECT_LENGTH)
            return true;
    }
    return false;
}

static bool have_run_elsewhere(const StepRecords *records, const Hop *hop)
{
    const Resource *resource = records->owner.resource;
    bool is_shared = false;
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        if (step->on_destroy || !uses_shared_connection(step))
            continue;
        if (has_run_at(records, step, hop))
            return false;
        is_shared = true;
    }
    return is_shared;
}

static void report_other_host(const Step *step, Diags *diags)
{
    Diag *diag =
        diag_error(diags, arguments_span(connection_level(&step->connection, "host"), "host"),
                   "The old host is not recorded");
    diag_detail(diag, "The instance's steps ran with another host, port or user, so its destroy "
                      "steps might act on the wrong machine.");
    diag_hint(diag, "Apply once with the old connection, which records it, and then make the "
                    "change. Or skip the destroy steps with state rm.");
}

bool steps_check_old_host(Steps *steps, const StepOwner *owner, const Object *prior, Diags *diags)
{
    if (!has_run_on_a_host(prior))
        return true;
    StepRecords records = {
        .owner = *owner, .value = prior->value, .prior = prior, .destroying = true};
    Diags repeated = {0};
    bool has_moved = false;

    records_open(&records, steps, steps->scratch, &repeated);
    for (uint32_t i = 0; i < records.count && !has_moved; i++) {
        const Provisioner *provisioner = records.paired[i].provisioner;
        Step step;
        has_moved = provisioner->on_destroy && uses_shared_connection(provisioner) &&
                    records_evaluate(&records, i, &step, &repeated) && step.destination.host &&
                    have_run_elsewhere(&records, &step.destination);
        if (has_moved)
            report_other_host(&step, diags);
    }
    diags_clear(&repeated);
    arena_reset(steps->scratch);
    return !has_moved;
}
