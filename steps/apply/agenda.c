/* Applying: finds which of an instance's steps, as they now stand, the plan's steps are. */
#include "steps/apply/sequence.h"
#include "steps/binding.h"
#include "steps/machine.h"
#include "steps/transfers.h"

/* Moves a record to the run's arena. One that was adopted gets the digest of its step as it stands.
 */
static void update_record(Sequence *sequence, PairedStep *paired)
{
    Arena *lasting = sequence->steps->options.arena;
    StepRecord *record = &paired->record;

    record->key = str_copy(lasting, record->key);
    record->item = str_from(record->key, record->key.len - record->item.len);
    paired->has_record |= paired->planned && !paired->maybe_renamed;
    sequence->was_cut_off |= record->status == STEP_STARTED || record->status == STEP_FAILED;
    if (paired->items)
        record->digest = str_copy(lasting, record->digest);
    if (record->status != STEP_DONE || !paired->step.evaluated)
        return;
    if (!record->digest.len && !paired->unknown)
        record->digest = str_copy(lasting, paired->digest);
}

/* For an instance that has nothing to do: the plan has found its ensure step as described. */
static void note_holding(Sequence *sequence, PairedStep *paired)
{
    if (paired->planned->is_seen && paired->step.evaluated) {
        paired->has_record = true;
        paired->record.status = STEP_DONE;
        paired->record.debt_count = 0;
        if (!str_equal(paired->record.digest, paired->digest))
            paired->record.digest = str_copy(sequence->steps->options.arena, paired->digest);
    }
    paired->planned = NULL;
}

/* A step that runs once may find its record only now, when more of its text is known. */
static void assign(Sequence *sequence, PairedStep *paired, const PlannedStep *planned)
{
    bool has_run = paired->rerun == RERUN_ONCE && paired->record.status == STEP_DONE;
    paired->planned = has_run ? NULL : planned;
    if (paired->planned && planned->is_standby && sequence->request.change->action == ACTION_NONE)
        note_holding(sequence, paired);
}

/* The plan's entry for an item that it did not list; or NULL. `all` is its entry for the items that
 * it did not know. */
static const PlannedStep *plan_of_unlisted(const Sequence *sequence, PairedStep *paired,
                                           const PlannedStep *all, bool apply_made_items)
{
    static const PlannedStep unbound = {0};
    const StepsRequest *request = &sequence->request;

    if (all && paired->provisioner->captures && !paired->record.captured &&
        paired->rerun == RERUN_ON_CHANGE && paired->record.status == STEP_DONE)
        paired->record.status = STEP_DUE;
    if (all)
        return paired->rerun != RERUN_NEVER || paired->record.status != STEP_DONE ? all : NULL;
    /* This apply may have made it, as when for_each lists the files of a build. */
    bool may_be_made = apply_made_items && request->change->step_count &&
                       (request->is_new || paired->rerun != RERUN_NEVER);
    return may_be_made && (!paired->has_record || paired->provisioner->ensures) ? &unbound : NULL;
}

/* One of the plan's entries that no item has taken; or NULL. The head is then refused for it. */
static const PlannedStep *find_lost_item(GHashTable *by_item)
{
    GHashTableIter iter;
    void *entry;
    for (g_hash_table_iter_init(&iter, by_item); g_hash_table_iter_next(&iter, NULL, &entry);) {
        const PlannedStep *planned = entry;
        if (planned->item.len && planned->binding && !planned->is_standby)
            return planned;
    }
    return NULL;
}

static void assign_items(Sequence *sequence, PairedStep *head)
{
    const ItemList *list = head->items;
    GHashTable *by_item = str_table_new(sequence->arena);
    const PlannedStep *any = NULL;

    for (size_t i = 0; i < sequence->agenda_count; i++) {
        const PlannedStep *planned = sequence->agenda[i];
        if (planned->number == head->provisioner->number) {
            g_hash_table_insert(by_item, (Str *)&planned->item, (void *)planned);
            any = planned;
        }
    }
    const PlannedStep *all = g_hash_table_lookup(by_item, &STR(""));
    head->planned = !list->is_known ? any : list->is_settled ? NULL : all;
    bool apply_made_items =
        list->is_settled && binding_apply_explains_change(sequence->steps, sequence->arena);

    for (PairedStep *paired = head + 1; paired <= head + list->count; paired++) {
        const PlannedStep *planned = g_hash_table_lookup(by_item, &paired->item->label);
        g_hash_table_remove(by_item, &paired->item->label);
        if (!planned && list->is_settled)
            planned = plan_of_unlisted(sequence, paired, all, apply_made_items);
        assign(sequence, paired, planned);
    }
    if (list->is_settled && binding_meets_edit(sequence->steps, sequence->arena))
        head->planned = find_lost_item(by_item);
}

void agenda_settle_items(Sequence *sequence, uint32_t number)
{
    StepRecords *records = &sequence->records;
    if (records->paired[number].provisioner->on_destroy != records->destroying)
        return;

    items_settle(records, number);
    PairedStep *head = &records->paired[number];
    assign_items(sequence, head);
    for (PairedStep *paired = head + 1; paired <= head + head->items->count; paired++) {
        if (!paired->expected_machine && paired->prior)
            paired->expected_machine = paired->prior->machine;
        update_record(sequence, paired);
    }
}

static void assign_all(Sequence *sequence)
{
    const StepRecords *records = &sequence->records;
    size_t block_count = records->owner.resource->provisioner_count;
    const PlannedStep **by_block = ARENA_ARRAY(sequence->arena, const PlannedStep *, block_count);

    for (size_t i = 0; i < sequence->agenda_count; i++) {
        if (sequence->agenda[i]->number < block_count)
            by_block[sequence->agenda[i]->number] = sequence->agenda[i];
    }
    for (size_t j = 0; j < records->count; j++) {
        PairedStep *paired = &records->paired[j];
        if (paired->item || paired->provisioner->on_destroy != records->destroying)
            continue;
        if (paired->items)
            assign_items(sequence, paired);
        else
            assign(sequence, paired, by_block[paired->provisioner->number]);
    }
}

static void list_agenda(Sequence *sequence)
{
    const Change *change = sequence->request.change;

    for (size_t i = 0; i < change->step_count; i++)
        ARENA_APPEND(sequence->arena, sequence->agenda, sequence->agenda_count, &change->steps[i]);
    for (size_t i = 0; i < change->standby_count; i++)
        ARENA_APPEND(sequence->arena, sequence->agenda, sequence->agenda_count,
                     &change->standby[i]);
}

void agenda_open(Sequence *sequence)
{
    const StepsRequest *request = &sequence->request;
    StepRecords *records = &sequence->records;
    Diags repeated = {0};

    *records = (StepRecords){
        .owner = request->owner,
        .value = request->change->external ? request->change->after : request->object.value,
        .prior =
            request->is_new ? NULL : arena_copy(sequence->arena, &request->object, sizeof(Object)),
        .destroying = request->destroying,
    };
    records_open(records, sequence->steps, sequence->arena, &repeated);
    diags_clear(&repeated);

    if (request->is_new)
        debts_inherit(records, g_hash_table_lookup(sequence->steps->replaced_debtors,
                                                   &request->change->text));
    list_agenda(sequence);
    assign_all(sequence);
    machines_open(records);
    if (request->is_new)
        transfers_inherit_placements(records, request->change->text);
    for (size_t i = 0; i < records->count; i++)
        update_record(sequence, &records->paired[i]);
}
