#include "steps/transfers.h"

#include "base/path.h"
#include "comm/local/download_claims.h"
#include "comm/local/transfer.h"
#include "plan/plan_file.h"
#include "schema/arguments.h"
#include "steps/context.h"
#include "steps/omitted_files.h"

#include <inttypes.h>

/* StepRecord.placement is one of these, and a digest of the folder's name and its destination. */
#define AS_DESTINATION "as "
#define INTO_DESTINATION "in "

typedef struct {
    /* Of a destination with the source's name added: by all steps, and by those that are due. */
    DownloadClaims *planned, *due;
    DownloadClaims *files; /* of all that may be, or has turned out to be, a file */
    bool has_reserved;
} Downloads;

struct Transfers {
    const char *const *omitted; /* NULL until a step has a source */
    /* A destroy step may download a newer copy to where a creation step did. */
    Downloads of_creation, of_destroy;
    GHashTable *first_objects; /* by address: the Objects that had placements when the run began */
};

static Downloads downloads_new(Arena *arena)
{
    return (Downloads){.planned = download_claims_new(arena),
                       .due = download_claims_new(arena),
                       .files = download_claims_new(arena)};
}

static bool has_placement(const Object *object)
{
    for (size_t i = 0; i < object->step_count; i++) {
        if (object->steps[i].placement.len)
            return !object->deposed.len;
    }
    return false;
}

Transfers *transfers_new(const StepsOptions *options)
{
    Arena *arena = options->arena;
    Transfers *transfers = ARENA_NEW(arena, Transfers);
    *transfers = (Transfers){.of_creation = downloads_new(arena),
                             .of_destroy = downloads_new(arena),
                             .first_objects = str_table_new(arena)};
    download_claims_set_guard(transfers->of_creation.files, options->download_guard);
    download_claims_set_guard(transfers->of_destroy.files, options->download_guard);

    size_t count = 0;
    const Object **objects = options->state ? state_objects(options->state, arena, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const Object *object = objects[i];
        if (!has_placement(object))
            continue;
        Str address = address_text(arena, &object->address);
        g_hash_table_insert(transfers->first_objects, arena_copy(arena, &address, sizeof address),
                            (gpointer)object);
    }
    return transfers;
}

static SourceRules with_omitted(Steps *steps, SourceRules rules)
{
    Transfers *transfers = steps->transfers;
    if (!transfers->omitted)
        transfers->omitted = omitted_files(&steps->options);
    rules.filter.omitted = transfers->omitted;
    rules.filter.omitted_opening = PLAN_MAGIC;
    rules.filter.omits = omitted_by_content;
    rules.filter.context = &steps->options;
    return rules;
}

void transfers_find_sources(Steps *steps, Step *step)
{
    for (size_t i = 0; i < step->source_count; i++)
        step->sources[i].tree = transfers_find_source(steps, step, &step->sources[i]);
}

const SourceTree *transfers_find_source(Steps *steps, const Step *step, const StepSource *source)
{
    SourceRules rules = with_omitted(steps, step->source_rules);
    return source_hash_cached(steps->sources, step->arena, source->path, &rules);
}

void transfers_refresh_sources(Steps *steps, Step *step, Runner *runner)
{
    for (size_t i = 0; i < step->source_count; i++) {
        SourceRules rules = with_omitted(steps, step->source_rules);
        step->sources[i].tree =
            source_hash_refresh(steps->sources, step->sources[i].path, &rules, runner);
    }
}

const SourceTree *transfers_refresh_by_key(Steps *steps, Str key)
{
    Arena *arena = steps->options.arena;
    SourceRules rules = with_omitted(steps, (SourceRules){0});
    const char *path = path_expand_home(arena, source_key_parse(arena, key, &rules));
    return source_hash_refresh(steps->sources, path, &rules, NULL);
}

static Downloads *downloads_of(const Steps *steps, const Step *step)
{
    Transfers *transfers = steps->transfers;
    return step->provisioner->on_destroy ? &transfers->of_destroy : &transfers->of_creation;
}

static const char *step_label(const Step *step, Str address)
{
    Str item = step->item ? step->item->label : STR("");
    return str_printf(step->arena, "step %" PRIu32 "%.*s of %.*s", step->provisioner->number + 1,
                      STR_ARG(item), STR_ARG(address))
        .ptr;
}

void transfers_check_download(Steps *steps, const Step *step, Str address, bool is_due,
                              Diags *diags)
{
    const char *argument = step->evaluated ? step->type->written_path : NULL;
    if (!argument || !arguments_present(&step->arguments, argument))
        return;

    Downloads *downloads = downloads_of(steps, step);
    const char *label = step_label(step, address);
    const char *destination =
        path_expand_home(step->arena, arguments_text(&step->arguments, argument));
    const char *source = arguments_c_string(step->arena, &step->arguments, "source");
    const char *name = source ? transfer_source_name(step->arena, source) : NULL;
    if (!name)
        return;

    g_autofree char *path = g_build_filename(destination, name, NULL);
    download_claims_add(downloads->files, destination, label);
    download_claims_add(downloads->files, path, label);
    const char *other = download_claims_add(downloads->planned, path, label);
    if (is_due)
        download_claims_add(downloads->due, path, label);
    else
        other = download_claims_find(downloads->due, path, label);
    if (!other)
        return;

    Diag *diag =
        diag_error(diags, arguments_span(&step->arguments, argument), "Two downloads to one path");
    diag_detail(diag, "One of %s and %s would replace what the other has downloaded.", other,
                label);
    diag_hint(diag, "Give each a destination of its own, such as one that holds each.key.");
}

/* The lineage is a salt, since a destination may be secret. */
static Str placement_text(Arena *arena, const Steps *steps, const Transfer *transfer,
                          const char *prefix)
{
    const char *name = transfer_source_name(arena, transfer->source);
    Str subject = str_printf(arena, "%.*s %s/%s", STR_ARG(state_lineage(steps->options.state)),
                             transfer->destination, name ? name : "");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject.ptr, -1);
    return str_printf(arena, "%s%.*s", prefix, ASPECT_LENGTH, digest);
}

TreeFilter transfers_filter(Steps *steps, const Step *step)
{
    return with_omitted(steps, step->source_rules).filter;
}

/* A folder that is downloaded into the configuration's may hold any name. */
static void reserve_own_files(const Steps *steps, Downloads *downloads)
{
    if (downloads->has_reserved)
        return;
    downloads->has_reserved = true;
    for (const char *const *path = omitted_own_files(&steps->options); *path; path++)
        download_claims_reserve(downloads->files, *path);
    const Config *config = steps->options.config;
    for (size_t i = 0; i < config->file_count; i++)
        download_claims_reserve(downloads->files, config->files[i]->name);
}

void transfers_prepare(Steps *steps, const Step *step, Str address, const StepRecord *record,
                       Job *job)
{
    Transfer *transfer = &job->transfer;
    if (step->type->written_path) {
        reserve_own_files(steps, downloads_of(steps, step));
        transfer->claims = downloads_of(steps, step)->files;
        transfer->step = step_label(step, address);
    }
    if (!transfer->source || !step->source_count)
        return;

    const SourceTree *tree = step->sources[0].tree;
    transfer->tree = tree->error ? NULL : tree->root;
    transfer->filter = transfers_filter(steps, step);
    if (transfer->placement != FOLDER_AS_WITH_SCP || !record->placement.len)
        return;
    if (str_equal(record->placement, placement_text(step->arena, steps, transfer, AS_DESTINATION)))
        transfer->placement = FOLDER_AS_DESTINATION;
    if (str_equal(record->placement,
                  placement_text(step->arena, steps, transfer, INTO_DESTINATION)))
        transfer->placement = FOLDER_INTO_DESTINATION;
}

void transfers_record_placement(Steps *steps, const Job *job, StepRecord *record)
{
    const Transfer *transfer = &job->transfer;
    if (transfer->placement == FOLDER_AS_DESTINATION)
        record->placement = placement_text(steps->options.arena, steps, transfer, AS_DESTINATION);
    else if (transfer->placement == FOLDER_INTO_DESTINATION)
        record->placement = placement_text(steps->options.arena, steps, transfer, INTO_DESTINATION);
}

/* A folder that went in by its name left its destination as it was, so the new instance can judge
 * for itself. */
void transfers_inherit_placements(StepRecords *records, Str address)
{
    const Object *old =
        g_hash_table_lookup(records->scope.steps->transfers->first_objects, &address);

    for (size_t i = 0; old && i < old->step_count; i++) {
        if (!str_starts_with(old->steps[i].placement, STR(AS_DESTINATION)))
            continue;
        for (size_t j = 0; j < records->count; j++) {
            StepRecord *record = &records->paired[j].record;
            if (str_equal(record->key, old->steps[i].key))
                record->placement = old->steps[i].placement;
        }
    }
}
