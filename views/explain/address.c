/* Why an instance is in the plan, and what it waits for. */
#include "views/explain/explanation.h"

#include "base/suggest.h"
#include "engine/module_tree.h"
#include "eval/rewrite.h"
#include "views/explain/arguments.h"
#include "views/explain/host_findings.h"
#include "views/masking.h"
#include "views/text/plan.h"

enum {
    MAX_INSTANCES_SHOWN = 5,   /* of one block */
    MAX_REFERENCES_SHOWN = 20, /* on the way to one resource */
    VALUE_WIDTH = 40,
};

typedef struct {
    Explanation *explanation;
    Arena *arena;
    const Plan *plan;
    const State *state;
    NeedSearch search;
    size_t *pending; /* by Decl.order: the instances that have an action */
    bool shows_arguments;
} Explainer;

G_GNUC_PRINTF(3, 4)
static ExplanationItem *add_cause(Explainer *explainer, Span span, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return explanation_add(explainer->explanation,
                           (ExplanationItem){ITEM_CAUSE, 1,
                                             str_copy(explainer->arena, str_of(text)).ptr,
                                             .span = span});
}

static bool forces_replacement(const Change *change, Str name)
{
    for (size_t i = 0; i < change->forcing_count; i++) {
        if (str_equal(attribute_path_root(&change->forcing[i]), name))
            return true;
    }
    return false;
}

/* An attribute that hclrun sets is not in the block, and is never the cause. */
static void add_differences(Explainer *explainer, const Change *change, const Decl *decl)
{
    Arena *arena = explainer->arena;
    const Value *before = value_mark_like(arena, change->before, change->after);
    const Value *after = value_mark_like(arena, change->after, change->before);
    mask_instance_change(arena, &change->address, &before, &after);
    for (size_t i = 0; value_has_items(before) && value_has_items(after) && i < after->length;
         i++) {
        const char *name = str_copy(arena, after->keys[i]).ptr;
        const Attribute *written = body_attribute(decl->resource->body, name);
        const Value *old = value_get(before, after->keys[i]);
        const Value *new = after->items[i];
        bool forcing = forces_replacement(change, after->keys[i]);
        const Schema *schema = decl->resource->schema;
        const Field *field = schema ? schema_field(schema, after->keys[i]) : NULL;
        bool computed = !written && !forcing && (!field || (field->flags & FIELD_COMPUTED));
        if (!old || computed || value_identical(old, new))
            continue;
        ExplanationItem *item = add_cause(explainer, written ? written->name.span : decl->span,
                                          "%s changes from %s to %s", name,
                                          masked_value_brief(arena, old, VALUE_WIDTH).ptr,
                                          masked_value_brief(arena, new, VALUE_WIDTH).ptr);
        item->note = forcing ? "this cannot be changed in place" : NULL;
    }
}

static void add_origin(Explainer *explainer, const Change *change, const Decl *decl)
{
    const Expr *repetition = decl->count ? decl->count : decl->for_each;
    if (!repetition || change->address.key.kind == KEY_NONE || change->action == ACTION_DELETE)
        return;
    g_autoptr(GString) key = g_string_new(NULL);
    key_append(key, change->address.key);
    add_cause(explainer, repetition->span, "%s comes from %s = %s", key->str,
              decl->count ? "count" : "for_each", expr_quote(explainer->arena, repetition));
}

static void add_steps(Explainer *explainer, const Change *change, const Decl *decl)
{
    for (size_t i = 0; i < change->step_count; i++) {
        const PlannedStep *step = &change->steps[i];
        bool declared = decl && step->number < decl->resource->provisioner_count;
        Span span = declared ? decl->resource->provisioners[step->number].block->header : NO_SPAN;
        if (step->ensures)
            explain_ensure_step(explainer->explanation, decl, step);
        else
            add_cause(explainer, span, "step %u%.*s (%.*s) will run%s%.*s", step->number + 1,
                      STR_ARG(step->item), STR_ARG(step->name.len ? step->name : step->type),
                      step->why.len ? ": " : "", STR_ARG(step->why));
        if (declared && explainer->explanation->root && !action_creates(change->action))
            explain_step_inputs(explainer->explanation, decl, step);
    }
    explain_unlisted_steps(explainer->explanation, decl, change);
}

static const char *plain_reason(const Change *change)
{
    if (change->deposed.len)
        return "it is left over from a replacement that did not finish";
    if (change->reason == REASON_TAINTED)
        return "its creation failed, or it was tainted by hand";
    if (change->reason == REASON_REQUESTED)
        return "-replace names it";
    if (change->action == ACTION_CREATE)
        return "the state has no record of it";
    if (change->action == ACTION_DELETE)
        return "all that is recorded is to be destroyed";
    if (change->action == ACTION_NONE)
        return change->address.is_data ? "it was read while planning"
                                       : "the state's record matches the configuration";
    return NULL;
}

static void add_instance(Explainer *explainer, const Change *change, const Decl *decl)
{
    const char *fate = change->action == ACTION_NONE ? "needs no change" : change_fate(change);
    Span span = decl ? decl->span : NO_SPAN;
    explanation_add(explainer->explanation,
                    (ExplanationItem){ITEM_INSTANCE, 0,
                                      str_copy(explainer->arena, change->text).ptr, fate,
                                      .span = span, .decl = decl});

    const char *reason = change_reason(change) ? change_reason(change) : plain_reason(change);
    if (reason)
        add_cause(explainer, span, "because %s", reason);
    if (change->moved_from)
        add_cause(explainer, NO_SPAN, "it has moved from %s",
                  address_text(explainer->arena, change->moved_from).ptr);
    for (size_t i = 0;
         decl && change->reason == REASON_TRIGGERED && i < decl->resource->lifecycle.trigger_count;
         i++) {
        const ReplaceTrigger *trigger = &decl->resource->lifecycle.triggers[i];
        if (explainer->pending[trigger->resource->order])
            add_cause(explainer, trigger->span, "because %.*s changes",
                      STR_ARG(trigger->resource->address));
    }
    if (decl && change->before && change->after && change->action != ACTION_NONE)
        add_differences(explainer, change, decl);
    if (decl)
        add_origin(explainer, change, decl);
    if (decl && explainer->shows_arguments)
        explain_arguments(explainer->explanation, change, decl);
    add_steps(explainer, change, decl);
}

static const char *link_verb(const Decl *from, const Need *need)
{
    if (need->explicit)
        return "depends_on";
    if (from->module->call == need->decl)
        return "belongs to";
    return from->kind == DECL_END ? "includes" : "refers to";
}

static void add_references(Explainer *explainer, const Decl *start, const Reach *last)
{
    Arena *arena = explainer->arena;
    g_autoptr(GPtrArray) way = g_ptr_array_new();
    for (const Reach *reach = last; reach; reach = reach->from)
        g_ptr_array_add(way, (void *)reach);

    for (guint i = 0; i < MIN(way->len, MAX_REFERENCES_SHOWN); i++) {
        const Reach *reach = g_ptr_array_index(way, way->len - 1 - i);
        const Decl *from = reach->from ? reach->from->need->decl : start;
        Str labels[] = {decl_label(arena, from), decl_label(arena, reach->need->decl)};
        Str text = str_printf(arena, "%.*s %s %.*s", STR_ARG(labels[0]),
                              link_verb(from, reach->need), STR_ARG(labels[1]));
        explanation_add(explainer->explanation,
                        (ExplanationItem){ITEM_REFERENCE, 1, text.ptr, .span = reach->need->why,
                                          .decl = reach->need->decl});
    }
    if (way->len > MAX_REFERENCES_SHOWN)
        explanation_add(explainer->explanation, (ExplanationItem){ITEM_REMARK, 1, "and so on"});
}

static void add_wait(Explainer *explainer, Str block, Str other, const Decl *decl, const char *note)
{
    Str text = str_printf(explainer->arena, "%.*s waits for %.*s", STR_ARG(block), STR_ARG(other));
    explanation_add(explainer->explanation,
                    (ExplanationItem){ITEM_WAIT, 0, text.ptr, .note = note,
                                      decl ? decl->span : NO_SPAN, .decl = decl});
}

static void add_waits(Explainer *explainer, const Decl *decl)
{
    NeedSearch *search = &explainer->search;
    needs_search(search, decl->needs, decl->need_count, false);
    for (size_t i = 0; i < search->count; i++) {
        const Decl *other = search->reached[i].need->decl;
        if (!decl_is_resource(other))
            continue;
        size_t pending = explainer->pending[other->order];
        Str note = str_printf(explainer->arena, "%zu of its instances will change", pending);
        add_wait(explainer, decl->address, other->address, other,
                 pending > 1 ? note.ptr
                 : pending   ? "it will change"
                             : "it needs no change");
        add_references(explainer, decl, &search->reached[i]);
    }
}

static bool was_needed_by(const Object *object, Str block)
{
    for (size_t i = 0; object && i < object->need_count; i++) {
        if (str_equal(object->needs[i], block))
            return true;
    }
    return false;
}

/* Destruction goes the other way, and by what the state recorded. */
static void add_waits_to_destroy(Explainer *explainer, Str block)
{
    const Plan *plan = explainer->plan;
    const Address *last = NULL;
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (!action_deletes(change->action) ||
            (last && address_compare_resources(last, &change->address) == 0) ||
            !was_needed_by(state_find(explainer->state, change->text, change->deposed), block))
            continue;
        last = &change->address;
        add_wait(explainer, block, address_block(explainer->arena, last),
                 decl_at(explainer->explanation->config, last),
                 "that depended on it, and so is destroyed first");
    }
}

/* `changes` are those of one block, and at least one. */
static void add_block(Explainer *explainer, const Change *const *changes, size_t count)
{
    Explanation *explanation = explainer->explanation;
    const Decl *decl = decl_at(explanation->config, &changes[0]->address);
    Str block = address_block(explainer->arena, &changes[0]->address);

    size_t most = explanation->all ? count : MAX_INSTANCES_SHOWN;
    size_t shown = 0;
    bool stays = false;
    bool goes = false;
    /* Those with an action come first, as they are what the question is about. */
    for (int acting = 1; acting >= 0; acting--) {
        for (size_t i = 0; i < count; i++) {
            stays |= changes[i]->after != NULL;
            goes |= action_deletes(changes[i]->action);
            if ((changes[i]->action != ACTION_NONE) == acting && shown++ < most)
                add_instance(explainer, changes[i], decl);
        }
    }
    if (count > most)
        explanation_add(explanation, (ExplanationItem){ITEM_REMARK, 0,
                                                       str_printf(explainer->arena,
                                                                  "%zu more of %s are not shown",
                                                                  count - most, block.ptr)
                                                           .ptr});

    size_t before = explanation->count;
    if (decl && stays)
        add_waits(explainer, decl);
    if (goes)
        add_waits_to_destroy(explainer, block);
    if (explanation->count == before)
        add_wait(explainer, block, STR("no other resource"), decl, NULL);
    if (decl)
        ARENA_APPEND(explainer->arena, explanation->roots, explanation->root_count, ((Need){decl}));
}

static void report_absent(const Explainer *explainer, const Address *pattern, Diags *diags)
{
    Str wanted = address_text(explainer->arena, pattern);
    Diag *diag = diag_error(diags, NO_SPAN, "The plan has no instance at %s", wanted.ptr);
    Suggestion suggestion = suggest_for(wanted);
    for (size_t i = 0; i < explainer->plan->change_count; i++)
        suggest_offer(&suggestion, explainer->plan->changes[i].text);
    const Config *config = explainer->explanation->config;
    if (decl_at(config, pattern))
        diag_detail(diag, "The block is there, but its count or for_each makes no such instance.");
    for (size_t i = 0; i < config->decl_count; i++) {
        if (!str_equal(config->decls[i]->address, wanted))
            suggest_offer(&suggestion, config->decls[i]->address);
    }
    suggest_hint(&suggestion, diag, NO_SPAN);
}

void explain_address(Explanation *explanation, const Plan *plan, const State *state,
                     const Address *pattern, Diags *diags)
{
    Arena *arena = explanation->arena;
    const Config *config = explanation->config;
    Explainer explainer = {explanation,
                           arena,
                           plan,
                           state,
                           needs_prepare(arena, config),
                           ARENA_ARRAY(arena, size_t, config->decl_count)};
    const Change **chosen = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        const Decl *decl = decl_at(config, &change->address);
        if (decl && change->action != ACTION_NONE)
            explainer.pending[decl->order]++;
        if (address_contains(pattern, &change->address))
            ARENA_APPEND(arena, chosen, count, change);
    }
    if (count == 0)
        report_absent(&explainer, pattern, diags);
    explainer.shows_arguments = explanation->root && (count == 1 || explanation->all);

    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count &&
               address_compare_resources(&chosen[start]->address, &chosen[end]->address) == 0)
            end++;
        add_block(&explainer, &chosen[start], end - start);
    }
    explanation_remark_on_omissions(explanation);
}
