#include "steps/debts.h"

#define RERUN STR("rerun")

static Arena *lasting_arena(const StepRecords *records)
{
    return records->scope.steps->options.arena;
}

static bool owes(const StepRecord *record, Debt debt)
{
    for (size_t i = 0; i < record->debt_count; i++) {
        if (str_equal(record->debts[i].action, debt.action) &&
            str_equal(record->debts[i].cause, debt.cause))
            return true;
    }
    return false;
}

/* The old list may be the state's, and so stays as it is. */
static void add(const StepRecords *records, StepRecord *record, Debt debt)
{
    if (owes(record, debt))
        return;
    Debt *debts = ARENA_ARRAY(lasting_arena(records), Debt, record->debt_count + 1);
    for (size_t i = 0; i < record->debt_count; i++)
        debts[i] = record->debts[i];
    debts[record->debt_count++] = debt;
    record->debts = debts;
}

static void charge(StepRecords *records, PairedStep *debtor, Str action, NewDebts *debts)
{
    Str cause = records->paired[debts->number].provisioner->reference;

    if (owes(&debtor->record, (Debt){action, cause}))
        return;
    if (!debts->cause.len)
        debts->cause = str_copy(lasting_arena(records), cause);
    add(records, &debtor->record, (Debt){action, debts->cause});
}

/* Without rerun_on, any earlier step sets a provisioner off. One debt is enough to say so, and an
 * earlier provisioner makes it due instead. */
static bool follows_any(const PairedStep *debtor, const Provisioner *cause)
{
    const Provisioner *step = debtor->provisioner;

    return cause->ensures && !step->ensures && !step->lists_triggers &&
           debtor->rerun == RERUN_ON_CHANGE && debtor->record.status == STEP_DONE &&
           debtor->record.debt_count == 0;
}

NewDebts debts_incur(StepRecords *records, uint32_t number)
{
    const Provisioner *cause = records->paired[number].provisioner;
    NewDebts debts = {.number = number};

    for (size_t i = number + 1; i < records->count; i++) {
        PairedStep *debtor = &records->paired[i];
        const Provisioner *step = debtor->provisioner;
        if (!debtor->planned)
            continue;
        if (follows_any(debtor, cause))
            charge(records, debtor, RERUN, &debts);
        for (size_t j = 0; j < step->trigger_count; j++) {
            if (step->triggers[j].cause == cause)
                charge(records, debtor, step->triggers[j].action, &debts);
        }
    }
    return debts;
}

/* Each change has its own copy of its cause, by which its debts are known wherever they have gone.
 */
void debts_cancel(StepRecords *records, const NewDebts *debts)
{
    for (size_t i = debts->number + 1; debts->cause.len && i < records->count; i++) {
        StepRecord *record = &records->paired[i].record;
        Debt *kept = ARENA_ARRAY(lasting_arena(records), Debt, record->debt_count);
        size_t count = 0;
        for (size_t j = 0; j < record->debt_count; j++) {
            if (record->debts[j].cause.ptr != debts->cause.ptr)
                kept[count++] = record->debts[j];
        }
        record->debts = kept;
        record->debt_count = count;
    }
}

void debts_pass_to_items(StepRecords *records, PairedStep *head)
{
    for (size_t i = 0; i < head->record.debt_count; i++) {
        for (PairedStep *item = head + 1; item <= head + head->items->count; item++)
            add(records, &item->record, head->record.debts[i]);
    }
    head->record.debt_count = 0;
}

bool debts_are_recorded(const Object *object)
{
    for (size_t i = 0; object && i < object->step_count; i++) {
        if (object->steps[i].debt_count)
            return true;
    }
    return false;
}

void debts_inherit(StepRecords *records, const Object *old)
{
    for (size_t i = 0; old && i < old->step_count; i++) {
        const StepRecord *record = &old->steps[i];
        for (size_t j = 0; record->debt_count && j < records->count; j++) {
            PairedStep *paired = &records->paired[j];
            if (paired->provisioner->ensures && str_equal(paired->record.key, record->key)) {
                paired->record.debts = record->debts;
                paired->record.debt_count = record->debt_count;
            }
        }
    }
}
