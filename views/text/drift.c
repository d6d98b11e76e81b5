#include "views/text/drift.h"

#include "views/masking.h"
#include "views/relevant.h"
#include "views/terminal.h"
#include "views/text/blocks.h"

typedef struct {
    DiffView *view;
    Arena *arena;
    const Plan *plan;
    const Config *config;
    GHashTable *relevant; /* "ADDRESS ATTRIBUTE", or "ADDRESS " for all; NULL until it is needed */
} Drift;

static Str relevance_key(Arena *arena, Str resource, Str attribute)
{
    return str_printf(arena, "%.*s %.*s", STR_ARG(resource), STR_ARG(attribute));
}

static void index_relevant(Drift *drift)
{
    size_t count;
    const RelevantAttribute *all =
        relevant_attributes(drift->arena, drift->plan, drift->config, &count);
    drift->relevant = str_table_new(drift->arena);
    for (size_t i = 0; i < count; i++) {
        const AttributePath *path = &all[i].path;
        bool is_named = path->count && path->steps[0]->type->kind == TYPE_STRING;
        Str key = relevance_key(drift->arena, all[i].resource,
                                is_named ? attribute_path_root(path) : STR(""));
        g_hash_table_add(drift->relevant, arena_copy(drift->arena, &key, sizeof key));
    }
}

static bool is_relevant(Drift *drift, const Change *change, Str attribute)
{
    Arena *arena = drift->view->scratch;
    if (!drift->relevant)
        index_relevant(drift);
    Address block = change->address;
    block.key = (InstanceKey){0};
    const Str resources[] = {change->text, address_text(arena, &block)};
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        Str part = relevance_key(arena, resources[i], attribute);
        Str whole = relevance_key(arena, resources[i], STR(""));
        if (g_hash_table_contains(drift->relevant, &part) ||
            g_hash_table_contains(drift->relevant, &whole))
            return true;
    }
    return false;
}

/* Providers on the older SDK turn null into an empty value at an object's first refresh. */
static bool is_empty(const Value *value)
{
    return value_is_null(value) || (value_is_known(value) && value->length == 0 &&
                                    (value->type->kind == TYPE_STRING || value_has_items(value)));
}

static bool is_undone(const Change *change, Str attribute, const Value *found)
{
    const Value *planned = change->after ? value_get(change->after, attribute) : NULL;
    return planned && value_is_wholly_known(planned) && !value_identical(planned, found);
}

/* The recorded object with those changes that are worth showing. */
static const Value *worth_showing(Drift *drift, const Change *change, const Value *found)
{
    const Value *shown = change->drifted_from;
    for (size_t i = 0; i < found->length; i++) {
        Str name = found->keys[i];
        const Value *old = value_get(shown, name), *new = found->items[i];
        if (old && !value_identical(old, new) && !(is_empty(old) && is_empty(new)) &&
            (is_undone(change, name, new) || is_relevant(drift, change, name)))
            shown = value_with(drift->view->scratch, shown, name, new);
    }
    return shown;
}

static void show_object(DiffView *view, const Change *change, const Value *found)
{
    diff_put(view, "\n  # ");
    diff_put_styled(view, STYLE_BOLD, change->text);
    diff_put(view, found ? " has changed\n" : " has been deleted\n");
    diff_indent(view, 0, found ? SIGN_CHANGE : SIGN_REMOVE);
    g_string_append_printf(view->out, "resource \"%.*s\" \"%.*s\" {\n",
                           STR_ARG(change->address.type), STR_ARG(change->address.name));
    const Value *recorded = change->drifted_from;
    mask_instance_change(view->scratch, &change->address, &recorded, &found);
    view->is_update = true;
    view->forcing = (Forcing){0};
    diff_instance(view, change->type, recorded, found);
    diff_put(view, "    }\n");
}

bool drift_show(DiffView *view, const Plan *plan, const Config *config)
{
    Drift drift = {view, arena_new(), plan, config};
    size_t shown = 0;
    for (size_t i = 0; i < plan->change_count && !plan->destroy; i++) {
        const Change *change = &plan->changes[i];
        if (!change->drifted_from)
            continue;
        const Value *found = change_found(plan, change);
        if (found && !plan->refresh_only)
            found = worth_showing(&drift, change, found);
        if (found != change->drifted_from) {
            if (shown++ == 0)
                diff_put_styled(view, STYLE_BOLD,
                                STR("\nNote: Objects have changed outside of hclrun\n"));
            show_object(view, change, found);
        }
        arena_reset(view->scratch);
    }
    arena_free(drift.arena);
    return shown;
}
