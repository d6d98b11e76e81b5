/* Writes a saved plan. */
#include "plan/file_format.h"

#include "base/atomic_file.h"
#include "state/record.h"
#include "value/json.h"

#include <errno.h>
#include <inttypes.h>

static void start_line(JsonWriter *json, const char *kind, Str name)
{
    json_open(json, '{');
    json_field(json, kind, name);
}

static void end_line(JsonWriter *json)
{
    json_close(json, '}');
    g_string_append_c(json->out, '\n');
}

static void write_text(JsonWriter *json, const char *name, Str text)
{
    if (text.len)
        json_field(json, name, text);
}

/* As one list, of each name and then its digest. */
static void write_digests(JsonWriter *json, const char *name, NamedDigests digests)
{
    if (!digests.count)
        return;
    json_field_open(json, name, '[');
    for (size_t i = 0; i < digests.count; i++) {
        json_string(json, digests.items[i].name);
        json_string(json, digests.items[i].digest);
    }
    json_close(json, ']');
}

static void write_binding(JsonWriter *json, const StepBinding *binding)
{
    json_field_open(json, "binding", '{');
    write_digests(json, "arguments", binding->arguments);
    write_digests(json, "connection", binding->connection);
    write_digests(json, "sources", binding->sources);
    write_text(json, "destination", binding->destination);
    write_text(json, "route", binding->route);
    json_close(json, '}');
}

static void write_steps(JsonWriter *json, const char *name, const PlannedStep *steps, size_t count)
{
    if (!count)
        return;
    json_field_open(json, name, '[');
    for (size_t i = 0; i < count; i++) {
        const PlannedStep *step = &steps[i];
        json_open(json, '{');
        json_field_int(json, "number", step->number);
        json_field_bool(json, "on_destroy", step->on_destroy);
        json_field_bool(json, "conditional", step->conditional);
        if (step->ensures)
            json_field_bool(json, "ensures", true);
        if (step->is_seen)
            json_field_bool(json, "seen", true);
        json_field(json, "type", step->type);
        write_text(json, "name", step->name);
        write_text(json, "item", step->item);
        write_text(json, "host", step->host);
        write_text(json, "why", step->why);
        json_field_strings(json, "lines", step->lines, step->line_count);
        if (step->binding)
            write_binding(json, step->binding);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* A path of one step is only its name. */
static void write_forcing(JsonWriter *json, const Change *change)
{
    json_field_open(json, "forcing", '[');
    for (size_t i = 0; i < change->forcing_count; i++) {
        const AttributePath *path = &change->forcing[i];
        if (path->count > 1)
            json_open(json, '[');
        for (size_t j = 0; j < path->count; j++)
            value_to_json(json, path->steps[j]);
        if (path->count > 1)
            json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_change(JsonWriter *json, Arena *arena, const Change *change)
{
    start_line(json, "change", change->text);
    write_text(json, "deposed", change->deposed);
    write_text(json, "import_id", change->import_id);
    if (change->moved_from)
        json_field(json, "moved_from", address_text(arena, change->moved_from));
    json_field(json, "action", str_of(action_names[change->action]));
    write_text(json, "reason", str_of(reason_names[change->reason]));
    if (change->external)
        json_field_bool(json, "external", true);
    value_encode_field(json, "before", change->before);
    if (change->before && change->after == change->before)
        json_field_bool(json, "same_after", true);
    else
        value_encode_field(json, "after", change->after);
    value_encode_field(json, "drifted_from", change->drifted_from);
    provider_record_encode(json, change->provider);
    write_text(json, "new_identity", change->new_identity);
    if (change->imports_by_identity)
        json_field_bool(json, "by_identity", true);
    value_encode_field(json, "facts", change->facts);
    if (change->forcing_count)
        write_forcing(json, change);
    write_steps(json, "steps", change->steps, change->step_count);
    write_steps(json, "standby", change->standby, change->standby_count);
    write_text(json, "rechecks_after", change->rechecks_after);
    end_line(json);
}

static void write_addresses(JsonWriter *json, Arena *arena, const char *kind,
                            const Address *addresses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        start_line(json, kind, address_text(arena, &addresses[i]));
        end_line(json);
    }
}

static void write_objects(JsonWriter *json, Arena *arena, const char *kind, const Snapshot *all)
{
    for (size_t i = 0; i < all->object_count; i++) {
        start_line(json, kind, address_text(arena, &all->objects[i]->address));
        record_encode(json, all->objects[i]);
        end_line(json);
    }
}

static void write_checks(JsonWriter *json, Arena *arena, const Plan *plan)
{
    for (size_t i = 0; i < plan->check_count; i++) {
        const CheckResult *check = &plan->checks[i];
        start_line(json, "check", check->decl);
        write_text(json, "where", address_text(arena, &check->where));
        json_field(json, "status", str_of(check_status_names[check->status]));
        json_field_strings(json, "problems", check->problems, check->problem_count);
        end_line(json);
    }
}

static void write_rollouts(JsonWriter *json, const Plan *plan)
{
    for (size_t i = 0; i < plan->rollout_count; i++) {
        const Rollout *limits = &plan->rollouts[i].limits;
        start_line(json, "rollout", plan->rollouts[i].block);
        json_field_int(json, "parallelism", limits->parallelism);
        json_field_int(json, "canary", limits->canary);
        json_field_int(json, "max_failures", limits->max_failures);
        end_line(json);
    }
}

static void write_items(JsonWriter *json, Arena *arena, const SavedPlan *saved)
{
    const Plan *plan = saved->plan;
    start_line(json, "lineage", plan->lineage);
    json_field(json, "workspace", plan->workspace);
    write_text(json, "state_place", saved->state_place);
    json_field_int(json, "serial", plan->serial);
    json_field_int(json, "time", plan->time);
    json_field_bool(json, "destroy", plan->destroy);
    if (plan->refresh_only)
        json_field_bool(json, "refresh_only", true);
    json_field_bool(json, "leaves_to_terraform", plan->leaves_to_terraform);
    value_encode_field(json, "inputs", plan->inputs);
    value_encode_field(json, "unconverted", plan->unconverted);
    value_encode_field(json, "recorded_outputs", plan->records.outputs);
    if (plan->variable_file_count)
        json_field_strings(json, "variable_files", plan->variable_files, plan->variable_file_count);
    write_digests(json, "files_read", plan->files_read);
    if (plan->is_narrowed)
        json_field_strings(json, "blocks", plan->blocks, plan->block_count);
    end_line(json);

    for (size_t i = 0; i < saved->file_count; i++) {
        start_line(json, "file", str_of(saved->files[i]->name));
        json_field(json, "text", saved->files[i]->text);
        end_line(json);
    }
    for (size_t i = 0; i < plan->provider_count; i++) {
        start_line(json, "provider", plan->providers[i].address);
        json_field(json, "version", plan->providers[i].version);
        json_field_strings(json, "checksums", plan->providers[i].checksums,
                           plan->providers[i].checksum_count);
        end_line(json);
    }
    write_addresses(json, arena, "target", plan->targets, plan->target_count);
    write_addresses(json, arena, "module", plan->modules, plan->module_count);
    write_rollouts(json, plan);
    for (size_t i = 0; i < plan->change_count; i++)
        write_change(json, arena, &plan->changes[i]);
    for (size_t i = 0; i < plan->output_count; i++) {
        const OutputChange *output = &plan->outputs[i];
        start_line(json, "output", output->name);
        json_field(json, "action", str_of(action_names[output->action]));
        value_encode_field(json, "before", output->before);
        value_encode_field(json, "after", output->after);
        end_line(json);
    }
    write_objects(json, arena, "record", &plan->records);
    write_objects(json, arena, "external_object", &plan->external);
    write_checks(json, arena, plan);
}

bool plan_file_write(const char *path, const SavedPlan *saved, Diags *diags)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Arena *arena = arena_new();
    write_items(&(JsonWriter){.out = text}, arena, saved);
    g_string_prepend(text, str_printf(arena, "{\"hclrun_plan\":%d,\"crc32\":%" PRId64 "}\n",
                                      PLAN_FORMAT, checksum((Str){text->str, text->len}))
                               .ptr);
    arena_free(arena);

    bool readable = text->len <= MAX_FILE_SIZE;
    if (readable && private_file_write(path, (Str){text->str, text->len}))
        return true;
    diag_error(diags, NO_SPAN, "Cannot save the plan in %s: %s", path,
               readable ? g_strerror(errno) : file_error(EFBIG));
    return false;
}
