#include "views/text/plan.h"

#include "views/masking.h"
#include "views/terminal.h"
#include "views/text/blocks.h"
#include "views/text/drift.h"
#include "views/text/plan_steps.h"

enum {
    WRITE_SIZE = 64 << 10,
};

typedef struct {
    const char *symbol; /* three columns */
    const char *style;
    const char *legend;
    const char *fate;
} ActionLook;

static const ActionLook looks[] = {
    [ACTION_NONE] = {"   ", STYLE_RESET},
    [ACTION_CREATE] = {"  +", STYLE_GREEN, "create", "will be created"},
    [ACTION_READ] = {" <=", STYLE_CYAN, "read during apply", "will be read during apply"},
    [ACTION_UPDATE] = {"  ~", STYLE_YELLOW, "update in-place", "will be updated in-place"},
    [ACTION_DELETE] = {"  -", STYLE_RED, "destroy", "will be destroyed"},
    [ACTION_DELETE_THEN_CREATE] = {"-/+", STYLE_RED, "destroy, then create anew",
                                   "must be replaced"},
    [ACTION_CREATE_THEN_DELETE] = {"+/-", STYLE_RED, "create anew, then destroy",
                                   "must be replaced"},
    [ACTION_FORGET] = {"  .", STYLE_RED, "forget", "will be forgotten, but not destroyed"},
};

static bool is_shown(const Plan *plan, const Change *change)
{
    if (plan->refresh_only && change->drifted_from)
        return false;
    return change->action != ACTION_NONE || (change_does_something(change) && change->after);
}

static void show_legend_line(DiffView *view, const char *symbol, const char *style,
                             const char *text)
{
    diff_put_styled(view, style, str_of(symbol));
    g_string_append_printf(view->out, " %s\n", text);
}

static void show_legend(DiffView *view, const Plan *plan)
{
    bool used[G_N_ELEMENTS(looks)] = {false}, has_steps = false;
    for (size_t i = 0; i < plan->change_count; i++) {
        used[plan->changes[i].action] = true;
        has_steps |= plan->changes[i].step_count > 0;
    }
    diff_put(view, "\n");
    size_t start = view->out->len;
    for (size_t i = 0; i < G_N_ELEMENTS(looks); i++) {
        if (used[i] && looks[i].legend)
            show_legend_line(view, looks[i].symbol, looks[i].style, looks[i].legend);
    }
    if (has_steps)
        show_legend_line(view, STEP_SYMBOL, STYLE_CYAN, "run a step");
    diff_put(view, view->out->len > start ? "\n" : "");
    diff_put(view, "hclrun will perform the following actions:\n");
}

const char *change_fate(const Change *change)
{
    if (action_replaces(change->action) && change->reason == REASON_TAINTED)
        return "is tainted, so must be replaced";
    if (action_replaces(change->action) && change->reason == REASON_REQUESTED)
        return "will be replaced, as requested";
    if (action_replaces(change->action) && change->reason == REASON_TRIGGERED)
        return "will be replaced due to changes in replace_triggered_by";
    return looks[change->action].fate;
}

const char *change_reason(const Change *change)
{
    switch (change->reason) {
    case REASON_NONE:
    case REASON_TAINTED:
    case REASON_REQUESTED:
    case REASON_TRIGGERED:
    case REASON_CANNOT_UPDATE:
        break;
    case REASON_VANISHED:
        return "it was removed or changed outside hclrun";
    case REASON_STEPS:
        return change->step_count ? "steps are due" : "an earlier change may affect its host";
    case REASON_NO_BLOCK:
        return "its block is not in the configuration";
    case REASON_NO_MODULE:
        return "its module is not in the configuration";
    case REASON_COUNT_INDEX:
        return "its index is out of range for count";
    case REASON_EACH_KEY:
        return "its key is not in for_each";
    case REASON_WRONG_REPETITION:
        return "count or for_each was added, removed or swapped; a moved block would keep it";
    case REASON_CONFIG_UNKNOWN:
        return "some of its arguments are not known yet";
    case REASON_DEPENDENCY_PENDING:
        return "something that it depends on will change";
    case REASON_IN_CHECK:
        return "its check block needs it fresh";
    }
    return NULL;
}

static void show_heading(DiffView *view, const Change *change)
{
    Str origin = change->moved_from ? address_text(view->scratch, change->moved_from) : STR("");
    const char *reason = change_reason(change);

    diff_put(view, "\n  # ");
    if (change->action == ACTION_NONE && origin.len) {
        diff_put_styled(view, STYLE_BOLD, origin);
        diff_put(view, " has moved to ");
    }
    diff_put_styled(view, STYLE_BOLD, change->text);
    if (change->deposed.len)
        terminal_append(view->out, str_printf(view->scratch, " (deposed object %.*s)",
                                              STR_ARG(change->deposed)));
    if (change->action != ACTION_NONE)
        g_string_append_printf(view->out, " %s", change_fate(change));
    else if (change->import_id.len)
        diff_put(view, " will be imported");
    diff_put(view, "\n");

    if (change->deposed.len)
        diff_put(view, "  # (left over from a replacement that did not finish)\n");
    else if (reason)
        g_string_append_printf(view->out, "  # (because %s)\n", reason);
    if (change->import_id.len && change->action != ACTION_NONE)
        diff_put(view, action_replaces(change->action)
                           ? "  # (after it is imported, so this destroys the imported object)\n"
                           : "  # (after it is imported)\n");
    if (change->external)
        diff_put(view, "  # (Terraform manages it; hclrun only runs its steps)\n");
    if (origin.len && change->action != ACTION_NONE)
        g_string_append_printf(view->out, "  # (moved from %s)\n", origin.ptr);
}

static void show_attributes(DiffView *view, const Change *change)
{
    const Value *before = change->before, *after = change->after;
    if (change->action == ACTION_CREATE || change->action == ACTION_READ)
        before = NULL;
    else if (change->action == ACTION_FORGET)
        after = before;
    mask_instance_change(view->scratch, &change->address, &before, &after);
    view->forcing = (Forcing){change->forcing, change->forcing_count};
    view->is_update = change->action == ACTION_UPDATE;
    view->shows_all = change->import_id.len && change->type && change->type->installed;
    diff_instance(view, change->type, before, after);
    view->shows_all = false;
}

static bool has_step_lines(const Change *change)
{
    return change->step_count || change->rechecks_after.len;
}

/* One that `is_shared` by several instances leaves out their hosts, and attributes that stay. */
static void show_body(DiffView *view, const Change *change, bool is_shared)
{
    const ActionLook *look = &looks[change->action];
    diff_put_styled(view, look->style, str_of(look->symbol));
    diff_put(view, change->address.is_data ? " data \"" : " resource \"");
    str_append(view->out, change->address.type);
    diff_put(view, "\" \"");
    str_append(view->out, change->address.name);
    diff_put(view, "\" {\n");
    if (!is_shared || change->reason != REASON_STEPS) {
        show_attributes(view, change);
        diff_put(view, has_step_lines(change) ? "\n" : "");
    }
    plan_steps_show(view, change, is_shared ? plan_steps_common_host(change) : STR(""));
    diff_put(view, "    }\n");
}

static bool may_share_body(const Change *change)
{
    bool ensures = change->rechecks_after.len > 0;
    for (size_t i = 0; i < change->step_count; i++)
        ensures |= change->steps[i].ensures;
    return ensures && !change->moved_from && !change->import_id.len && !change->deposed.len;
}

/* For each change, the next whose listing is alike; or NULL. `is_later` marks all but the first. */
typedef struct {
    const Change *next;
    bool is_later;
} Likeness;

static Likeness *find_alike(Arena *arena, const DiffView *model, const Plan *plan)
{
    Likeness *likenesses = ARENA_ARRAY(arena, Likeness, plan->change_count);
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    DiffView view = {.out = text, .scratch = model->scratch};

    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (!may_share_body(change))
            continue;
        g_string_printf(text, "%s %d\n", address_block(view.scratch, &change->address).ptr,
                        change->reason);
        show_body(&view, change, true);
        char *digest =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
        Likeness *previous = g_hash_table_lookup(latest, digest);
        if (previous)
            previous->next = change;
        likenesses[i].is_later = previous != NULL;
        g_hash_table_insert(latest, digest, &likenesses[i]);
        arena_reset(view.scratch);
    }
    return likenesses;
}

static void show_alike(DiffView *view, const Plan *plan, const Change *first,
                       const Likeness *likenesses)
{
    diff_put(view, "\n");
    const char *reason = change_reason(first);
    for (const Change *change = first; change; change = likenesses[change - plan->changes].next) {
        Str host = plan_steps_common_host(change);
        diff_put(view, "  # ");
        diff_put_styled(view, STYLE_BOLD, change->text);
        g_string_append_printf(view->out, " %s%s", change_fate(change), host.len ? ", on " : "");
        terminal_append_unmasked(view->out, host);
        diff_put(view, "\n");
    }
    if (reason)
        g_string_append_printf(view->out, "  # (because %s)\n", reason);
    show_body(view, first, true);
}

const char *plan_summary(Arena *arena, Tally tally)
{
    return str_printf(arena, "%s%zu to add, %zu to change, %zu to destroy.",
                      tally.import ? str_printf(arena, "%zu to import, ", tally.import).ptr : "",
                      tally.add, tally.change, tally.destroy)
        .ptr;
}

static void show_changes(FILE *out, DiffView *view, const Plan *plan)
{
    Arena *arena = arena_new();
    const Likeness *likenesses = find_alike(arena, view, plan);
    size_t shown = 0;
    for (size_t i = 0; i < plan->change_count; i++) {
        if (!is_shown(plan, &plan->changes[i]) || likenesses[i].is_later)
            continue;
        if (shown++ == 0)
            show_legend(view, plan);
        if (likenesses[i].next) {
            show_alike(view, plan, &plan->changes[i], likenesses);
        } else {
            show_heading(view, &plan->changes[i]);
            show_body(view, &plan->changes[i], false);
        }
        arena_reset(view->scratch);
        if (view->out->len >= WRITE_SIZE)
            terminal_write(out, view->out);
    }
    arena_free(arena);
    if (shown == 0)
        return;
    diff_put_styled(view, STYLE_BOLD, STR("\nPlan:"));
    g_string_append_printf(view->out, " %s\n", plan_summary(view->scratch, plan_tally(plan)));
}

static void show_outputs(DiffView *view, const Plan *plan)
{
    size_t width = 0;
    for (size_t i = 0; i < plan->output_count; i++) {
        if (plan->outputs[i].action != ACTION_NONE)
            width = MAX(width, plan->outputs[i].name.len);
    }
    if (width)
        diff_put(view, "\nChanges to Outputs:\n");
    for (size_t i = 0; i < plan->output_count; i++) {
        const OutputChange *output = &plan->outputs[i];
        const Value *before = output->before, *after = output->after;
        if (output->action == ACTION_NONE || (!before && !after))
            continue;
        mask_change(view->scratch, &before, &after);
        diff_member(view, 0, output->name, width, before, after);
    }
}

static const char *why_nothing_changes(const Plan *plan)
{
    if (plan->is_narrowed)
        return " Instances that -limit or -exclude leaves out were not looked at.\n";
    if (plan->destroy)
        return " There is nothing to destroy.\n";
    for (size_t i = 0; i < plan->change_count; i++) {
        for (size_t j = 0; j < plan->changes[i].standby_count; j++) {
            if (plan->changes[i].standby[j].is_seen)
                return " No step is due, and the hosts are as their ensure steps describe.\n";
        }
    }
    for (size_t i = 0; i < plan->records.object_count; i++) {
        const Object *object = plan->records.objects[i];
        if (object->step_count || object->steps_adopted)
            return " No step is due. Hosts were not checked.\n";
    }
    return " Everything matches the configuration.\n";
}

void plan_view(FILE *out, const Plan *plan, const Config *config, bool color)
{
    g_autoptr(GString) text = g_string_new(NULL);
    DiffView view = {.out = text, .scratch = arena_new(), .color = color};

    bool is_empty = plan_is_empty(plan);
    bool has_drift = (plan->refresh_only || !is_empty) && drift_show(&view, plan, config);
    if (has_drift && plan->refresh_only)
        diff_put(
            &view,
            "\nThis plan only refreshes. Applying it records the changes above in the state.\n");
    if (is_empty && !has_drift) {
        diff_put_styled(&view, STYLE_GREEN, STR("\nNo changes."));
        diff_put(&view, why_nothing_changes(plan));
    } else {
        show_changes(out, &view, plan);
        show_outputs(&view, plan);
    }
    terminal_write(out, text);
    arena_free(view.scratch);
}
