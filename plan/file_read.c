/* Reads a saved plan, of any format so far. */
#include "plan/file_format.h"

#include "config/workspace.h"
#include "state/record.h"
#include "value/json.h"

#include <errno.h>
#include <inttypes.h>

#define ZIP_MAGIC STR("PK\3\4")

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
        .new_identity = read_text(reader, line, "new_identity"),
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
        reader->damaged |= !strings_decode(reader->arena, json_get(line, "checksums"),
                                           &provider.checksums, &provider.checksum_count);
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
