/* count and for_each, and a step's for_each and if. */
#include "config/ephemeral.h"
#include "config/evaluate.h"
#include "value/json.h"
#include "value/number.h"
#include "value/print.h"

static Diag *invalid(Evaluator *ev, const Expr *expr, const char *name)
{
    Diag *diag = diag_error(ev->diags, expr->span, "Invalid %s argument", name);
    eval_show_values(ev, expr, diag);
    return diag;
}

static bool accept_unknown(Evaluator *ev, const Expr *expr, const char *name, bool must_be_known)
{
    if (!must_be_known)
        return true;
    Diag *diag = invalid(ev, expr, name);
    diag_detail(diag, "The plan must know which instances there will be, and this depends on a "
                      "value that is known only after apply.");
    diag_hint(diag, "%sApply what it depends on first, with -target.",
              strcmp(name, "count") == 0
                  ? ""
                  : "Use a map whose keys are written out; its values may be unknown. Or: ");
    return false;
}

static bool within_limit(Evaluator *ev, const Expr *expr, const char *name, uint64_t count)
{
    if (count <= MAX_INSTANCES)
        return true;
    diag_detail(invalid(ev, expr, name), "A block may have at most %d instances.", MAX_INSTANCES);
    return false;
}

static bool eval_count(Evaluator *ev, const Expr *expr, bool must_be_known, Expansion *expansion)
{
    const Value *count = eval_as(ev, expr, &type_number, "the argument \"count\"");
    if (value_is_error(count) ||
        !ephemeral_refuse(ev->diags, value_marks(count), expr->span, "count"))
        return false;
    if (!value_is_known(count))
        return accept_unknown(ev, expr, "count", must_be_known);

    if (value_is_null(count) || !number_is_whole(count) || number_sign(count) < 0) {
        diag_detail(invalid(ev, expr, "count"), "It must be a whole number, 0 or more%s.",
                    value_is_null(count) ? ", and is null" : "");
        return false;
    }
    int64_t integer;
    if (!within_limit(ev, expr, "count",
                      number_to_int(count, &integer) ? (uint64_t)integer : UINT64_MAX))
        return false;
    expansion->known = true;
    expansion->count = (size_t)integer;
    return true;
}

/* The attribute that would make the best key for an object, or an empty text. */
static Str key_attribute(const Type *object)
{
    static const char *const likely[] = {"name", "key", "id", "host"};
    for (size_t i = 0; i < G_N_ELEMENTS(likely); i++) {
        if (type_member(object, str_of(likely[i])))
            return str_of(likely[i]);
    }
    return STR("");
}

/* What a list or tuple must be wrapped in. */
static Str rewrite_sequence(Arena *arena, const Type *type, Str written)
{
    const Type *element = type->element;
    if (type->kind == TYPE_TUPLE)
        element = type->count ? type->members[0].type : &type_string;

    if (element->kind == TYPE_STRING || element->kind == TYPE_DYNAMIC)
        return str_printf(arena, "toset(%.*s)", STR_ARG(written));
    if (type_is_primitive(element))
        return str_printf(arena, "{ for item in %.*s : item => item }", STR_ARG(written));
    Str key = element->kind == TYPE_OBJECT ? key_attribute(element) : STR("");
    if (key.len)
        return str_printf(arena, "{ for item in %.*s : item.%.*s => item }", STR_ARG(written),
                          STR_ARG(key));
    return str_printf(arena, "{ for i, item in %.*s : i => item }", STR_ARG(written));
}

static bool report_type(Evaluator *ev, const Expr *expr, const Value *each)
{
    Diag *diag = invalid(ev, expr, "for_each");
    diag_detail(diag,
                "It must be a map or a set of strings, whose keys name the instances, but it "
                "is %s.",
                value_is_null(each) ? "null" : type_phrase(ev->arena, each->type));
    if (value_is_null(each)) {
        diag_hint(diag, "For no instances, give it an empty map: {}");
    } else if (type_is_sequence(each->type)) {
        Str rewritten = rewrite_sequence(ev->arena, each->type, span_text(expr->span));
        diag_hint(diag, "Write for_each = %s", rewritten.ptr);
        diag_fix(diag, expr->span, rewritten);
    } else if (each->type->kind == TYPE_NUMBER) {
        diag_hint(diag, "For a number of instances, use count.");
    }
    return false;
}

static bool check_set(Evaluator *ev, const Expr *expr, const Value *set)
{
    if (set->length && set->type->element->kind != TYPE_STRING)
        return report_type(ev, expr, set);
    for (size_t i = 0; i < set->length; i++) {
        if (value_is_null(set->items[i])) {
            Diag *diag = invalid(ev, expr, "for_each");
            diag_detail(diag, "The set holds null, which cannot name an instance.");
            diag_hint(diag, "Leave nulls out: toset(compact(...))");
            return false;
        }
    }
    return true;
}

static bool eval_for_each(Evaluator *ev, const Expr *expr, bool must_be_known, Expansion *expansion)
{
    const Value *each = eval_expr(ev, expr);
    if (value_is_error(each) ||
        !ephemeral_refuse(ev->diags, value_marks(each), expr->span, "for_each"))
        return false;
    if (value_marks(each) & VALUE_SENSITIVE) {
        Diag *diag = invalid(ev, expr, "for_each");
        diag_detail(diag, "It is sensitive, and its keys would show in every instance's address.");
        diag_hint(diag, "If the keys are no secret, use nonsensitive(toset(keys(...))) and look "
                        "each value up by each.key.");
        return false;
    }

    bool is_set = each->type->kind == TYPE_SET;
    if (value_is_null(each) ||
        !(is_set || type_is_mapping(each->type) || each->type->kind == TYPE_DYNAMIC))
        return report_type(ev, expr, each);
    if (is_set ? !value_is_wholly_known(each) : !value_is_known(each))
        return accept_unknown(ev, expr, "for_each", must_be_known);
    if ((is_set && !check_set(ev, expr, each)) || !within_limit(ev, expr, "for_each", each->length))
        return false;
    *expansion = (Expansion){KEY_NAME, true, each->length, each};
    return true;
}

bool expansion_eval(Evaluator *ev, const Decl *decl, bool must_be_known, Expansion *expansion)
{
    if (decl->count) {
        *expansion = (Expansion){KEY_INDEX};
        return eval_count(ev, decl->count, must_be_known, expansion);
    }
    if (decl->for_each) {
        *expansion = (Expansion){KEY_NAME};
        return eval_for_each(ev, decl->for_each, must_be_known, expansion);
    }
    *expansion = (Expansion){KEY_NONE, true, 1};
    return true;
}

InstanceKey expansion_key(const Expansion *expansion, size_t number)
{
    const Value *each = expansion->each;
    switch (expansion->kind) {
    case KEY_INDEX:
        return (InstanceKey){KEY_INDEX, (int64_t)number};
    case KEY_NAME:
        return (InstanceKey){KEY_NAME, .name = each->type->kind == TYPE_SET
                                                   ? value_text(each->items[number])
                                                   : each->keys[number]};
    case KEY_NONE:
        break;
    }
    return (InstanceKey){KEY_NONE};
}

Repetition expansion_repetition(Arena *arena, const Expansion *expansion, InstanceKey key)
{
    if (key.kind == KEY_NONE)
        return (Repetition){0};
    if (key.kind == KEY_INDEX)
        return (Repetition){.index = value_int(arena, key.index)};

    const Value *each = expansion ? expansion->each : NULL;
    const Value *name = value_string(arena, key.name);
    /* A key that has left a set is still its own value, which its destroy steps may need. */
    const Value *value = !each                          ? NULL
                         : each->type->kind == TYPE_SET ? name
                                                        : value_get(each, key.name);
    return (Repetition){.key = name, .value = value ? value : value_unknown(arena, &type_dynamic)};
}

const Expr *rollout_argument(const Decl *decl, const char *name)
{
    bool may_roll = decl->kind == DECL_RESOURCE || decl->kind == DECL_CALL;
    const Block *lifecycle = may_roll ? body_block(&decl->block->body, "lifecycle") : NULL;
    return lifecycle ? body_argument(&lifecycle->body, name) : NULL;
}

bool rollout_is_written(const Decl *decl)
{
    return rollout_argument(decl, "parallelism") || rollout_argument(decl, "canary") ||
           rollout_argument(decl, "max_failures");
}

typedef struct {
    Evaluator *ev;
    const Decl *decl;
    bool must_be_known;
    bool failed;
} RolloutReader;

/* UNLIMITED if it is not set. */
static uint32_t read_limit(RolloutReader *reader, const char *name, int least)
{
    Evaluator *ev = reader->ev;
    const Expr *expr = rollout_argument(reader->decl, name);
    if (!expr)
        return UNLIMITED;
    const Value *value =
        eval_as(ev, expr, &type_number, str_printf(ev->arena, "the argument \"%s\"", name).ptr);
    reader->failed |= value_is_error(value);
    if (value_is_error(value) || value_is_null(value) ||
        (!value_is_known(value) && !reader->must_be_known))
        return UNLIMITED;

    int64_t integer;
    if (value_is_known(value) && number_to_int(value, &integer) && integer >= least)
        return (uint32_t)MIN(integer, UNLIMITED - 1);
    diag_detail(invalid(ev, expr, name),
                "It must be a whole number from %d up, known when the plan is made.", least);
    reader->failed = true;
    return UNLIMITED;
}

bool rollout_eval(Evaluator *ev, const Decl *decl, bool must_be_known, Rollout *rollout)
{
    RolloutReader reader = {.ev = ev, .decl = decl, .must_be_known = must_be_known};
    uint32_t parallelism = read_limit(&reader, "parallelism", 1);
    uint32_t canary = read_limit(&reader, "canary", 0);
    uint32_t max_failures = read_limit(&reader, "max_failures", 0);
    if (max_failures == UNLIMITED && (parallelism != UNLIMITED || canary != UNLIMITED))
        max_failures = 0;

    rollout->parallelism = MIN(rollout->parallelism, parallelism);
    rollout->max_failures = MIN(rollout->max_failures, max_failures);
    if (canary != UNLIMITED && canary > 0)
        rollout->canary = rollout->canary ? MIN(rollout->canary, canary) : canary;
    return !reader.failed;
}

static const Value *item_object(Arena *arena, const Value *key, const Value *value)
{
    Entry entries[] = {{STR("key"), key}, {STR("value"), value}};
    return value_object(arena, entries, G_N_ELEMENTS(entries));
}

StepItem step_item_unknown(Arena *arena)
{
    const Value *unknown = value_unknown(arena, &type_dynamic);
    return (StepItem){.object = item_object(arena, unknown, unknown), .identity = unknown};
}

static bool holds_only_strings(const Value *list)
{
    for (size_t i = 0; i < list->length; i++) {
        if (list->items[i]->type->kind != TYPE_STRING)
            return false;
    }
    return true;
}

static StepItem item_at(Arena *arena, const Value *each, size_t index, bool is_string_list)
{
    Marks marks = value_marks(each);
    const Value *value = value_add_marks(arena, each->items[index], marks);
    bool is_map = type_is_mapping(each->type);
    const Value *key = is_map ? value_add_marks(arena, value_key(arena, each, index), marks)
                       : is_string_list ? value
                                        : value_int(arena, (int64_t)index);
    StepItem item = {
        .object = item_object(arena, key, value),
        .identity = is_map ? key : value,
        .is_named = (is_map || is_string_list) && !value_is_sensitive(key),
    };

    GString *label = g_string_new("[");
    if (item.is_named)
        print_quoted(label, value_text(key));
    else
        g_string_append_printf(label, "%zu", index);
    item.label = str_take(arena, g_string_append_c(label, ']'));
    return item;
}

static bool check_elements(Evaluator *ev, const Expr *expr, const Value *list)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < list->length; i++) {
        if (value_is_null(list->items[i])) {
            diag_detail(invalid(ev, expr, "for_each"), "Its element %zu is null.", i);
            return false;
        }
        JsonWriter json = {.out = g_string_new(NULL)};
        value_to_json(&json, list->items[i]);
        void *first;
        bool is_repeated = g_hash_table_lookup_extended(places, json.out->str, NULL, &first);
        g_hash_table_insert(places, g_string_free(json.out, false), GSIZE_TO_POINTER(i));
        if (is_repeated) {
            Diag *diag = invalid(ev, expr, "for_each");
            diag_detail(diag,
                        "Its elements %zu and %zu are the same, and each is known by its value.",
                        GPOINTER_TO_SIZE(first), i);
            diag_hint(diag, "Drop the repeats with distinct(), or use a map.");
            return false;
        }
    }
    return true;
}

bool step_items_eval(Evaluator *ev, const Expr *for_each, StepItems *items)
{
    const Value *each = eval_expr(ev, for_each);
    *items = (StepItems){.known = value_is_null(each)};
    if (value_is_error(each) || items->known)
        return items->known;
    if (type_is_primitive(each->type)) {
        diag_detail(invalid(ev, for_each, "for_each"),
                    "A step needs a map, a set or a list, but this is %s.",
                    type_phrase(ev->arena, each->type));
        return false;
    }

    bool is_map = type_is_mapping(each->type);
    if (!ephemeral_refuse(ev->diags, is_map ? value_marks(each) : value_marks_deep(each),
                          for_each->span, "What tells a step's items apart"))
        return false;
    if (is_map ? !value_is_known(each) : !value_is_wholly_known(each))
        return true;
    if (each->length > MAX_STEP_ITEMS) {
        diag_detail(invalid(ev, for_each, "for_each"), "A step may have at most %d items.",
                    MAX_STEP_ITEMS);
        return false;
    }
    if (!is_map && !check_elements(ev, for_each, each))
        return false;

    StepItem *all = ARENA_ARRAY(ev->arena, StepItem, each->length);
    bool is_string_list = !is_map && holds_only_strings(each);
    for (size_t i = 0; i < each->length; i++)
        all[i] = item_at(ev->arena, each, i, is_string_list);
    *items = (StepItems){.known = true, .items = all, .count = each->length};
    return true;
}

const Value *step_condition_eval(Evaluator *ev, const Expr *condition)
{
    if (!condition)
        return value_bool(true);
    const Value *value = eval_as(ev, condition, &type_bool, "the argument \"if\"");
    if (!value_is_null(value))
        return value;
    diag_detail(invalid(ev, condition, "if"), "It must be true or false, and is null.");
    return &value_error;
}
