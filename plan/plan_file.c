/* JSON, one item to a line, so that reading a large plan never holds more than a line's tree. */
#include "plan/plan_file.h"

#include "base/atomic_file.h"
#include "config/workspace.h"
#include "state/record.h"
#include "value/json.h"

#include <errno.h>
#include <inttypes.h>
#include <zlib.h>

#define ZIP_MAGIC STR("PK\3\4")

enum {
    PLAN_FORMAT = 2
};

static const char *const action_names[] = {
    [ACTION_NONE] = "none",
    [ACTION_CREATE] = "create",
    [ACTION_READ] = "read",
    [ACTION_UPDATE] = "update",
    [ACTION_DELETE] = "delete",
    [ACTION_DELETE_THEN_CREATE] = "delete_then_create",
    [ACTION_CREATE_THEN_DELETE] = "create_then_delete",
    [ACTION_FORGET] = "forget",
};

static const char *const reason_names[] = {
    [REASON_NONE] = "",
    [REASON_TAINTED] = "tainted",
    [REASON_REQUESTED] = "requested",
    [REASON_TRIGGERED] = "triggered",
    [REASON_CANNOT_UPDATE] = "cannot_update",
    [REASON_VANISHED] = "vanished",
    [REASON_STEPS] = "steps",
    [REASON_NO_BLOCK] = "no_block",
    [REASON_NO_MODULE] = "no_module",
    [REASON_COUNT_INDEX] = "count_index",
    [REASON_EACH_KEY] = "each_key",
    [REASON_WRONG_REPETITION] = "wrong_repetition",
    [REASON_CONFIG_UNKNOWN] = "config_unknown",
    [REASON_DEPENDENCY_PENDING] = "dependency_pending",
    [REASON_IN_CHECK] = "in_check",
};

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

static int64_t checksum(Str text)
{
    return (int64_t)crc32_z(0, (const Bytef *)text.ptr, text.len);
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

typedef struct {
    Arena *arena;
    Arena *scratch;   /* one line's */
    const Json *line; /* the one being read */
    Plan *plan;
    const Source **files;
    size_t file_count;
    Str state_place;
    bool damaged;
} Reader;

static Str read_text(Reader *reader, const Json *json, const char *name)
{
    Str text = json_get_text(json, name);
    return text.len ? str_copy(reader->arena, text) : text;
}

static int64_t read_int(Reader *reader, const Json *json, const char *name)
{
    int64_t number = 0;
    reader->damaged |= !json_to_int(json_get(json, name), &number);
    return number;
}

static int read_name(Reader *reader, const char *field, const char *const *names, size_t count)
{
    int index = name_decode(names, count, json_get_text(reader->line, field));
    reader->damaged |= index < 0;
    return MAX(index, 0);
}

static Action read_action(Reader *reader)
{
    return (Action)read_name(reader, "action", action_names, G_N_ELEMENTS(action_names));
}

static const Value *read_value(Reader *reader, const char *name, const Value *like)
{
    const Json *json = json_get(reader->line, name);
    const Value *value = value_decode(reader->scratch, json);
    reader->damaged |= json && !value;
    return value ? value_keep_like(reader->arena, reader->scratch, value, like) : NULL;
}

/* An instance's, which may be unknown as a whole. */
static const Value *read_attributes(Reader *reader, const char *name, const Value *like)
{
    const Value *value = read_value(reader, name, like);
    reader->damaged |= value && value_is_present(value) && value->type->kind != TYPE_OBJECT;
    return value;
}

static const Value *read_named_values(Reader *reader, const char *name)
{
    const Value *value = read_attributes(reader, name, NULL);
    reader->damaged |= value && !value_is_present(value);
    return value;
}

static Address read_address(Reader *reader, const char *name)
{
    Address address = {0};
    Diags ignored = {0};
    reader->damaged |=
        !address_parse(reader->arena, json_get_text(reader->line, name), &address, &ignored);
    diags_clear(&ignored);
    return address;
}

static NamedDigests read_digests(Reader *reader, const Json *json, const char *name)
{
    const Str *texts = NULL;
    size_t count = 0;
    if (!strings_decode(reader->arena, json_get(json, name), &texts, &count) || count % 2) {
        reader->damaged = true;
        return (NamedDigests){0};
    }
    NamedDigest *items = ARENA_ARRAY(reader->arena, NamedDigest, count / 2);
    for (size_t i = 0; i < count / 2; i++)
        items[i] = (NamedDigest){texts[2 * i], texts[2 * i + 1]};
    return (NamedDigests){items, count / 2};
}

static const StepBinding *read_binding(Reader *reader, const Json *json)
{
    if (!json)
        return NULL;
    StepBinding binding = {
        .arguments = read_digests(reader, json, "arguments"),
        .connection = read_digests(reader, json, "connection"),
        .sources = read_digests(reader, json, "sources"),
        .destination = read_text(reader, json, "destination"),
        .route = read_text(reader, json, "route"),
    };
    return arena_copy(reader->arena, &binding, sizeof binding);
}

static const PlannedStep *read_steps(Reader *reader, const char *name, size_t *count)
{
    const Json *list = json_get(reader->line, name);
    if (!list)
        return NULL;
    PlannedStep *steps = ARENA_ARRAY(reader->arena, PlannedStep, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const Json *json = list->items[i];
        steps[i] = (PlannedStep){
            .number = (uint32_t)read_int(reader, json, "number"),
            .on_destroy = json_get_as(json, "on_destroy", JSON_TRUE),
            .ensures = json_get_as(json, "ensures", JSON_TRUE),
            .is_seen = json_get_as(json, "seen", JSON_TRUE),
            .is_standby = strcmp(name, "standby") == 0,
            .type = read_text(reader, json, "type"),
            .name = read_text(reader, json, "name"),
            .item = read_text(reader, json, "item"),
            .host = read_text(reader, json, "host"),
            .why = read_text(reader, json, "why"),
            .conditional = json_get_as(json, "conditional", JSON_TRUE),
            .binding = read_binding(reader, json_get(json, "binding")),
        };
        /* Format 1 has no binding, and says that a step is conditional only in its reason. */
        if (!json_get(json, "conditional")) {
            steps[i].conditional = str_starts_with(steps[i].why, STR("if "));
            steps[i].bound_by_text = true;
        }
        reader->damaged |= !strings_decode(reader->arena, json_get(json, "lines"), &steps[i].lines,
                                           &steps[i].line_count);
    }
    *count = list->count;
    return steps;
}

static AttributePath read_path(Reader *reader, const Json *json)
{
    bool is_name = json->kind == JSON_STRING;
    AttributePath path = {0};
    for (size_t i = 0; i < (is_name ? 1 : json->count); i++) {
        const Json *step = is_name ? json : json->items[i];
        int64_t index = 0;
        reader->damaged |= step->kind != JSON_STRING && (i == 0 || !json_to_int(step, &index));
        ARENA_APPEND(reader->arena, path.steps, path.count,
                     step->kind == JSON_STRING
                         ? value_string(reader->arena, str_copy(reader->arena, step->text))
                         : value_int(reader->arena, index));
    }
    reader->damaged |= path.count == 0;
    return path;
}

static void read_forcing(Reader *reader, const Json *list, Change *change)
{
    AttributePath *paths = ARENA_ARRAY(reader->arena, AttributePath, list->count);
    for (size_t i = 0; i < list->count; i++)
        paths[i] = read_path(reader, list->items[i]);
    change->forcing = paths;
    change->forcing_count = list->count;
    reader->damaged |= list->kind != JSON_ARRAY;
}

static void read_rollout(Reader *reader)
{
    const Json *line = reader->line;
    PlannedRollout rollout = {
        .block = read_text(reader, line, "rollout"),
        .limits = {.parallelism = (uint32_t)read_int(reader, line, "parallelism"),
                   .canary = (uint32_t)read_int(reader, line, "canary"),
                   .max_failures = (uint32_t)read_int(reader, line, "max_failures")},
    };
    ARENA_APPEND(reader->arena, reader->plan->rollouts, reader->plan->rollout_count, rollout);
}

/* Format 1 has a block's parallelism with each of its changes. */
static void read_old_rollout(Reader *reader, const Change *change)
{
    int64_t parallelism;
    if (!json_to_int(json_get(reader->line, "parallelism"), &parallelism) || parallelism <= 0)
        return;
    PlannedRollout rollout = {
        .block = address_block(reader->arena, &change->address),
        .limits.parallelism = (uint32_t)parallelism,
    };
    ARENA_APPEND(reader->arena, reader->plan->rollouts, reader->plan->rollout_count, rollout);
}

static void read_change(Reader *reader)
{
    const Json *line = reader->line;
    Plan *plan = reader->plan;
    Change last = plan->change_count ? plan->changes[plan->change_count - 1] : (Change){0};
    Change change = {
        .address = read_address(reader, "change"),
        .text = read_text(reader, line, "change"),
        .deposed = read_text(reader, line, "deposed"),
        .import_id = read_text(reader, line, "import_id"),
        .action = read_action(reader),
        .reason = (Reason)read_name(reader, "reason", reason_names, G_N_ELEMENTS(reason_names)),
        .external = json_get_as(line, "external", JSON_TRUE),
        .before = read_attributes(reader, "before", last.before),
        .drifted_from = read_attributes(reader, "drifted_from", last.before),
        .imports_by_identity = json_get_as(line, "by_identity", JSON_TRUE),
    };
    change.after =
        json_get(line, "same_after") ? change.before : read_attributes(reader, "after", last.after);
    reader->damaged |= !provider_record_decode(reader->arena, line, &change.provider);
    change.facts = read_value(reader, "facts", NULL);
    reader->damaged |= action_deletes(change.action) && !change.before;
    if (json_get(line, "moved_from")) {
        Address from = read_address(reader, "moved_from");
        change.moved_from = arena_copy(reader->arena, &from, sizeof from);
    }
    if (json_get(line, "forcing"))
        read_forcing(reader, json_get(line, "forcing"), &change);
    change.steps = read_steps(reader, "steps", &change.step_count);
    change.standby = read_steps(reader, "standby", &change.standby_count);
    change.rechecks_after = read_text(reader, line, "rechecks_after");
    read_old_rollout(reader, &change);
    ARENA_APPEND(reader->arena, plan->changes, plan->change_count, change);
}

static void read_object(Reader *reader, const char *kind, Snapshot *records)
{
    Object *object = ARENA_NEW(reader->arena, Object);
    const Value *like =
        records->object_count ? records->objects[records->object_count - 1]->value : NULL;
    reader->damaged |= !record_decode(reader->arena, reader->scratch, reader->line, like, object);
    object->address = read_address(reader, kind);
    ARENA_APPEND(reader->arena, records->objects, records->object_count, object);
}

static void read_check(Reader *reader)
{
    const Json *line = reader->line;
    CheckResult check = {
        read_text(reader, line, "check"),
        json_get(line, "where") ? read_address(reader, "where") : (Address){0},
        (CheckStatus)read_name(reader, "status", check_status_names,
                               G_N_ELEMENTS(check_status_names)),
    };
    reader->damaged |= !strings_decode(reader->arena, json_get(line, "problems"), &check.problems,
                                       &check.problem_count);
    ARENA_APPEND(reader->arena, reader->plan->checks, reader->plan->check_count, check);
}

static void read_header(Reader *reader)
{
    const Json *line = reader->line;
    Plan *plan = reader->plan;
    plan->lineage = read_text(reader, line, "lineage");
    plan->workspace =
        json_get(line, "workspace") ? read_text(reader, line, "workspace") : STR(DEFAULT_WORKSPACE);
    reader->state_place = read_text(reader, line, "state_place");
    plan->serial = read_int(reader, line, "serial");
    plan->time = read_int(reader, line, "time");
    plan->destroy = json_get_as(line, "destroy", JSON_TRUE);
    plan->refresh_only = json_get_as(line, "refresh_only", JSON_TRUE);
    plan->leaves_to_terraform = !json_get_as(line, "leaves_to_terraform", JSON_FALSE);
    plan->inputs = read_named_values(reader, "inputs");
    reader->damaged |= !strings_decode(reader->arena, json_get(line, "variable_files"),
                                       &plan->variable_files, &plan->variable_file_count);
    plan->files_read = read_digests(reader, line, "files_read");
    plan->is_narrowed = json_get(line, "blocks");
    reader->damaged |=
        !strings_decode(reader->arena, json_get(line, "blocks"), &plan->blocks, &plan->block_count);
    plan->unconverted = read_named_values(reader, "unconverted");
    const Value *outputs = read_named_values(reader, "recorded_outputs");
    plan->records.outputs = outputs ? outputs : value_object(reader->arena, NULL, 0);
}

static void append_address(Reader *reader, const char *kind, const Address **list, size_t *count)
{
    Address *grown = arena_grow(reader->arena, *list, *count, sizeof *grown);
    grown[(*count)++] = read_address(reader, kind);
    *list = grown;
}

static void read_line(Reader *reader)
{
    const Json *line = reader->line;
    Str kind = line->items[0]->key->text;
    Plan *plan = reader->plan;

    if (str_is(kind, "change")) {
        read_change(reader);
    } else if (str_is(kind, "output")) {
        OutputChange output = {read_text(reader, line, "output"), read_action(reader),
                               read_value(reader, "before", NULL),
                               read_value(reader, "after", NULL)};
        ARENA_APPEND(reader->arena, plan->outputs, plan->output_count, output);
    } else if (str_is(kind, "record")) {
        read_object(reader, "record", &plan->records);
    } else if (str_is(kind, "external_object")) {
        read_object(reader, "external_object", &plan->external);
    } else if (str_is(kind, "check")) {
        read_check(reader);
    } else if (str_is(kind, "file")) {
        const Source *file =
            source_new(reader->arena, json_get_text(line, "file").ptr, json_get_text(line, "text"));
        ARENA_APPEND(reader->arena, reader->files, reader->file_count, file);
    } else if (str_is(kind, "provider")) {
        PlannedProvider provider = {.address = read_text(reader, line, "provider"),
                                    .version = read_text(reader, line, "version")};
        ARENA_APPEND(reader->arena, plan->providers, plan->provider_count, provider);
    } else if (str_is(kind, "target")) {
        append_address(reader, "target", &plan->targets, &plan->target_count);
    } else if (str_is(kind, "rollout")) {
        read_rollout(reader);
    } else if (str_is(kind, "module")) {
        append_address(reader, "module", &plan->modules, &plan->module_count);
    } else if (str_is(kind, "lineage")) {
        read_header(reader);
    } else {
        reader->damaged = true;
    }
}

static bool read_items(Arena *arena, Str rest, SavedPlan *saved)
{
    Reader reader = {.arena = arena, .scratch = arena_new(), .plan = ARENA_NEW(arena, Plan)};
    for (Str line; !reader.damaged && str_next(&rest, '\n', &line); arena_reset(reader.scratch)) {
        reader.line = json_parse(reader.scratch, line, &(JsonError){0});
        if (reader.line && reader.line->kind == JSON_OBJECT && reader.line->count)
            read_line(&reader);
        else
            reader.damaged = true;
    }
    arena_free(reader.scratch);
    *saved = (SavedPlan){.plan = reader.plan,
                         .files = reader.files,
                         .file_count = reader.file_count,
                         .state_place = reader.state_place};
    return !reader.damaged && reader.plan->inputs;
}

static bool parse_plan(Arena *arena, const char *path, Str text, SavedPlan *saved, Diags *diags)
{
    Str first = STR("");
    int64_t format, crc;
    str_next(&text, '\n', &first);
    const Json *header =
        str_starts_with(first, PLAN_MAGIC) ? json_parse(arena, first, &(JsonError){0}) : NULL;

    if (!json_to_int(json_get(header, "hclrun_plan"), &format)) {
        Diag *diag = diag_error(diags, NO_SPAN, "%s is not a saved plan", path);
        if (str_starts_with(first, ZIP_MAGIC))
            diag_detail(diag, "It may be one of Terraform's, which only Terraform can read.");
        diag_hint(diag, "\"hclrun plan -out=FILE\" saves one.");
    } else if (format > PLAN_FORMAT) {
        diag_detail(diag_error(diags, NO_SPAN, "A newer hclrun saved the plan in %s", path),
                    "It has format %" PRId64 ", and this version reads formats up to %d.", format,
                    PLAN_FORMAT);
    } else if (!json_to_int(json_get(header, "crc32"), &crc) || crc != checksum(text) ||
               !read_items(arena, text, saved)) {
        diag_hint(diag_error(diags, NO_SPAN, "The plan in %s is damaged", path),
                  "It was cut short or edited, or its line endings were converted. Plan again.");
    } else {
        return true;
    }
    return false;
}

bool plan_file_read(Arena *arena, const char *path, SavedPlan *saved, Diags *diags)
{
    Arena *scratch = arena_new();
    Str text;
    bool ok = file_read(scratch, path, &text);
    if (!ok)
        diag_error(diags, NO_SPAN, "Cannot read the plan in %s: %s", path, file_error(errno));
    ok = ok && parse_plan(arena, path, text, saved, diags);
    arena_free(scratch);
    return ok;
}

bool plan_file_detect(const char *path)
{
    return file_starts_with(path, PLAN_MAGIC) || file_starts_with(path, ZIP_MAGIC);
}
