/* A block with for_each as a head and its items, each with a record of its own. See records.h. */
#include "steps/capture.h"
#include "steps/context.h"
#include "steps/debts.h"
#include "steps/pairing.h"
#include "value/json.h"

static Arena *lasting_arena(const StepRecords *records)
{
    return records->scope.steps->options.arena;
}

bool record_is_item_of(const StepRecord *record, Str key)
{
    return record->item.len && record->key.len == key.len + record->item.len &&
           str_starts_with(record->key, key);
}

static Str item_key(Arena *arena, const PairedStep *head, Str item)
{
    return str_concat(arena, (Str[]){head->record.key, item}, 2);
}

void items_hold_records(StepRecords *records, PairedStep *head)
{
    const Object *prior = records->prior;
    ItemList *list = head->items;
    Str key = head->prior ? head->prior->key : head->record.key;

    list->held = NULL;
    list->held_count = 0;
    for (size_t i = 0; i < prior->step_count; i++) {
        const StepRecord *record = &prior->steps[i];
        if (!record_is_item_of(record, key))
            continue;
        HeldRecord held = {.record = *record, .prior = record};
        if (!str_equal(key, head->record.key))
            held.record.key = item_key(lasting_arena(records), head, record->item);
        ARENA_APPEND(records->arena, list->held, list->held_count, held);
    }
}

Fingerprint items_head_fingerprint(const Provisioner *provisioner)
{
    Fingerprint print = {0};
    fingerprint_add(&print, ASPECT_COMMANDS, "for_each", span_text(provisioner->for_each->span));
    fingerprint_add(&print, ASPECT_SOURCE_NAMES, "for_each", STR("")); /* see is_of_head */
    for (const TrackedField *field = step_type_of(provisioner->schema)->tracked; field->name;
         field++) {
        const Expr *written = body_argument(&provisioner->block->body, field->name);
        if (written)
            fingerprint_add(&print, ASPECT_COMMANDS, field->name, span_text(written->span));
    }
    return print;
}

/* A step that has names of sources has their content too. */
static bool is_of_head(const StepRecord *record)
{
    return digest_part(record->digest, ASPECT_SOURCE_NAMES).len &&
           !digest_part(record->digest, ASPECT_CONTENT).len;
}

/* The record of a block that ran once before it had for_each, unless an item has taken it; or NULL.
 */
static const StepRecord *record_before_for_each(const PairedStep *head)
{
    const StepRecord *record = head->prior;
    if (head->rerun != RERUN_ONCE || !record || !record->digest.len || is_of_head(record) ||
        !record_has_run(record))
        return NULL;
    for (size_t i = 1; i <= head->items->count; i++) {
        if (head[i].prior == record)
            return NULL;
    }
    return record;
}

/* The end of an item's key: its label, or a salted digest where that does not say which it is. */
static Str record_item(const StepRecords *records, const StepItem *item)
{
    if (item->is_named)
        return item->label;
    JsonWriter json = {.out = g_string_new(NULL)};
    value_to_json(&json, item->identity);
    Fingerprint print = {0};
    fingerprint_add(&print, ASPECT_CONTENT, ITEM_NAME, str_take(records->arena, json.out));
    return str_printf(
        records->arena, "[%.*s]",
        STR_ARG(digest_aspect(records->arena, &print, ASPECT_CONTENT, records->salt)));
}

/* Takes the head's items off the list, and leaves room for `count` others. Returns all the records
 * that the head now holds, by item. */
static GHashTable *make_room(StepRecords *records, uint32_t number, size_t count)
{
    const PairedStep *old = records->paired;
    ItemList *list = old[number].items;
    size_t first = number + 1, after = records->count - first - list->count;

    for (const PairedStep *item = old + first; item < old + first + list->count; item++) {
        HeldRecord held = {.record = item->record, .prior = item->prior};
        if (item->has_record)
            ARENA_APPEND(records->arena, list->held, list->held_count, held);
    }
    records->count = first + count + after;
    records->paired = ARENA_ARRAY(records->arena, PairedStep, records->count);
    memcpy(records->paired, old, first * sizeof *old);
    memcpy(records->paired + first + count, old + first + list->count, after * sizeof *old);
    list->count = count;
    for (uint32_t i = 0; i < records->count; i++)
        records->paired[i].step.number = i;

    GHashTable *by_item = str_table_new(records->arena);
    for (size_t i = 0; i < list->held_count; i++)
        g_hash_table_insert(by_item, &list->held[i].record.item, &list->held[i]);
    return by_item;
}

static void take_held(PairedStep *paired, HeldRecord *held)
{
    pair_take(paired, &held->record);
    paired->prior = held->prior;
    held->is_taken = true;
}

static void complete_item(StepRecords *records, const PairedStep *head, PairedStep *paired)
{
    if (records->prior && !records->destroying)
        pair_item(records, head, paired);
    if (paired->record.captured)
        paired->record.captured =
            capture_with_key(lasting_arena(records), paired->record.captured, paired->item);
}

static void open_item(StepRecords *records, const PairedStep *head, PairedStep *paired,
                      GHashTable *by_item)
{
    Str item = record_item(records, paired->item);
    HeldRecord *held = g_hash_table_lookup(by_item, &item);

    paired->provisioner = head->provisioner;
    paired->rerun = head->rerun;
    paired->record = (StepRecord){
        .key = item_key(records->arena, head, item),
        .item = item,
        .status = STEP_DUE,
        .once = head->record.once,
    };
    if (held)
        take_held(paired, held);
    complete_item(records, head, paired);
}

/* An item's key may be renamed. One with no name is known by its whole value, of which the step may
 * use only a part. After such an edit, a step that runs once must not do the same thing again. */
static void pair_edited_items(StepRecords *records, PairedStep *head)
{
    const ItemList *list = head->items;
    GHashTable *by_digest = str_table_new(records->arena);

    for (size_t i = 0; i < list->held_count; i++) {
        HeldRecord *held = &list->held[i];
        if (!held->is_taken && held->record.digest.len && record_has_run(&held->record))
            g_hash_table_insert(by_digest, &held->record.digest, held);
    }
    for (PairedStep *paired = head + 1; paired <= head + list->count; paired++) {
        HeldRecord *held =
            paired->has_record ? NULL : g_hash_table_lookup(by_digest, &paired->digest);
        if (!held)
            continue;
        g_hash_table_remove(by_digest, &paired->digest);
        take_held(paired, held);
        complete_item(records, head, paired);
    }
}

static void drop_taken(ItemList *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->held_count; i++) {
        if (!list->held[i].is_taken)
            list->held[kept++] = list->held[i];
    }
    list->held_count = kept;
}

/* A string, a number or a map's key is all that there is to an item, so another is a new item. */
static bool may_be_edit_of(const StepItem *item, const StepRecord *gone)
{
    if (str_starts_with(gone->item, STR("[\"")))
        return !item->is_named;
    return item->is_named || value_has_items(item->identity);
}

/* Where an item has come just as one that ran once has gone, it may be that one, edited. They are
 * lined up in order, and the last that has gone stands for any further ones. */
static void find_possible_edits(StepRecords *records, PairedStep *head)
{
    ItemList *list = head->items;
    const StepRecord *whole = record_before_for_each(head);
    const StepRecord **gone = ARENA_ARRAY(records->arena, const StepRecord *, list->held_count);
    size_t gone_count = 0, next = 0;

    for (size_t i = 0; i < list->held_count; i++) {
        const HeldRecord *held = &list->held[i];
        if (held->prior && !held->record.removed && record_has_run(&held->record))
            gone[gone_count++] = held->prior;
    }
    list->is_in_doubt = false;
    for (PairedStep *paired = head + 1; paired <= head + list->count; paired++) {
        if (paired->has_record)
            continue;
        const StepRecord *record = gone_count ? gone[MIN(next, gone_count - 1)] : NULL;
        paired->maybe_renamed = record && may_be_edit_of(paired->item, record) ? record : whole;
        list->is_in_doubt |= paired->maybe_renamed != NULL;
        next++;
    }
}

void items_report_possible_edit(const StepRecords *records, const PairedStep *paired, Str address,
                                Diags *diags)
{
    Arena *arena = records->arena;
    const StepRecord *old = paired->maybe_renamed;
    Str block = str_slice(old->key, 0, old->key.len - old->item.len);
    const char *key = steps_quote(arena, str_concat(arena, (Str[]){block, paired->record.item}, 2));
    const char *instance = steps_quote(arena, address);

    Diag *diag = diag_error(diags, paired->provisioner->for_each->span,
                            "Step \"%.*s\"%.*s of %.*s may have run before an edit",
                            STR_ARG(paired->provisioner->name), STR_ARG(paired->item->label),
                            STR_ARG(address));
    diag_detail(diag, "It must run only once. It has no record, but %s.",
                old->item.len ? "an element that has run has just left for_each"
                              : "the step ran before it had for_each");
    diag_hint(diag,
              "If it has run: hclrun state step %s %s rename %s\n"
              "If it is new: hclrun state step %s %s new",
              instance, steps_quote(arena, old->key), key, instance, key);
}

static bool lists_these(const PairedStep *head, const StepItems *items)
{
    if (head->items->is_known != items->known || head->items->count != items->count)
        return false;
    for (size_t i = 0; i < items->count; i++) {
        const Value *then = head[1 + i].item->object, *now = items->items[i].object;
        if (!value_identical(then, now) || !value_same_marks(then, now))
            return false;
    }
    return true;
}

static void make_due(StepRecord *record)
{
    if (record->status == STEP_DONE)
        record->status = STEP_DUE;
}

/* A head is left due when an earlier step ran before its items were known. */
static void pass_on_status(PairedStep *head)
{
    const ItemList *list = head->items;
    if (head->record.status != STEP_DONE && head->rerun == RERUN_ON_CHANGE) {
        for (size_t i = 0; i < list->count; i++)
            make_due(&head[1 + i].record);
        for (size_t i = 0; i < list->held_count; i++)
            make_due(&list->held[i].record);
    }
    head->record.status = STEP_DONE;
}

static void items_list(StepRecords *records, uint32_t number)
{
    Arena *current = records->scope.arena;
    Diags ignored = {0}; /* the items are then not known, and the head reports why */
    StepItems items;

    records_refresh(records, records->arena);
    records_set_self(records, number);
    step_items(&records->scope, records->paired[number].provisioner, &items, &ignored);
    diags_clear(&ignored);

    if (!lists_these(&records->paired[number], &items)) {
        GHashTable *by_item = make_room(records, number, items.count);
        PairedStep *head = &records->paired[number];
        head->items->is_known = items.known;
        for (size_t i = 0; i < items.count; i++) {
            head[1 + i].item = &items.items[i];
            open_item(records, head, &head[1 + i], by_item);
        }
        if (head->rerun == RERUN_ONCE && head->items->held_count)
            pair_edited_items(records, head);
        drop_taken(head->items);
        if (head->rerun == RERUN_ONCE && records->prior && !records->destroying)
            find_possible_edits(records, head);
    }
    pass_on_status(&records->paired[number]);
    records_refresh(records, current);
}

void items_open(StepRecords *records, uint32_t number)
{
    PairedStep *head = &records->paired[number];
    Fingerprint print = items_head_fingerprint(head->provisioner);

    head->has_record = true;
    head->record = (StepRecord){
        .key = head->record.key,
        .status = head->prior ? head->record.status : STEP_DONE,
        .once = head->record.once,
        .digest = digest_text(records->arena, &print, records->salt),
        .debts = head->record.debts,
        .debt_count = head->record.debt_count,
    };
    items_list(records, number);

    /* The record of what the block did without for_each lasts until the items account for it. */
    head = &records->paired[number];
    const StepRecord *whole = record_before_for_each(head);
    if (whole && (head->items->is_in_doubt || !head->items->count))
        head->record.digest = whole->digest;
}

void items_settle(StepRecords *records, uint32_t number)
{
    items_list(records, number);
    ItemList *list = records->paired[number].items;
    list->is_settled = list->is_known;
    if (list->is_settled)
        debts_pass_to_items(records, &records->paired[number]);
}

const Value *items_captured(Arena *arena, const PairedStep *head)
{
    const ItemList *list = head->items;
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    for (size_t i = 0; i <= list->count; i++) {
        if (head[i].planned)
            return capture_of_items(arena, NULL, head[i].planned);
        g_ptr_array_add(found, (void *)&head[i].record);
    }
    for (size_t i = 0; !list->is_known && i < list->held_count; i++)
        g_ptr_array_add(found, &list->held[i].record);
    return capture_of_items(arena, found, NULL);
}
