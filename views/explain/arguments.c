#include "views/explain/arguments.h"

#include "config/names.h"
#include "steps/digests/digest.h"
#include "steps/ensure/ensure.h"
#include "views/explain/expression.h"

enum {
    MAX_REFERENCES_SHOWN = 20, /* behind one argument */
    REFERENCE_DEPTH = 2,       /* below the step, which is below its instance */
};

static bool is_unchanged(const Change *change, Str name)
{
    if (!change->before || !value_has_items(change->before))
        return false;
    const Value *before = value_get(change->before, name);
    const Value *after = value_get(change->after, name);
    return before && after && value_identical(before, after);
}

void explain_arguments(Explanation *explanation, const Change *change, const Decl *decl)
{
    const Body *body = decl->resource->body;
    if (!change->after || !value_has_items(change->after))
        return;
    ModuleInstance *module = module_tree_enter(explanation->root->tree, &change->address);
    for (size_t i = 0; module && i < body->attribute_count; i++) {
        Str name = body->attributes[i].name.text;
        Definition definition;
        if (!expr_is_written_out(body->attributes[i].value) &&
            (explanation->all || !is_unchanged(change, name)) &&
            definition_of_argument(explanation->arena, module, decl, change->address.key, name,
                                   &definition))
            explain_definition(explanation, &definition, 1);
    }
}

/* The references of one argument. */
typedef struct {
    Explanation *explanation;
    const Decl *owner;
    const char *argument;
    Need *needs;
    size_t count;
    bool uses_repetition; /* of the resource */
    bool uses_item;       /* of the step's for_each */
} Inputs;

static void add_link(Explanation *explanation, Str from, Str to, const Need *need)
{
    Arena *arena = explanation->arena;
    const Decl *decl = need->decl;
    ExplanationItem item = {
        .kind = ITEM_REFERENCE,
        .depth = REFERENCE_DEPTH,
        .text = str_printf(arena, "%.*s refers to %.*s", STR_ARG(from), STR_ARG(to)).ptr,
        .span = need->why,
        .decl = decl,
    };
    const Value *given;
    const char *origin = decl && decl->kind == DECL_VARIABLE && !decl->module->parent
                             ? variable_origin(explanation, decl, &given)
                             : NULL;
    const Value *value = origin ? module_tree_slot(explanation->root, decl)->value : NULL;
    if (value)
        item.note =
            str_printf(arena, "it is %s, %s", explanation_brief(explanation, value), origin).ptr;
    explanation_add(explanation, item);
}

static void add_need(void *context, const Reference *reference)
{
    Inputs *inputs = context;
    const Decl *decl = names_find(inputs->owner->module, reference);
    const Decl *output = decl && decl->kind == DECL_CALL
                             ? module_find(decl->called, DECL_OUTPUT, STR(""), reference->attribute)
                             : NULL;
    Need need = {.decl = output ? output : decl, .why = reference->span};
    if (decl) {
        ARENA_APPEND(inputs->explanation->arena, inputs->needs, inputs->count, need);
        return;
    }
    inputs->uses_repetition |=
        reference->kind == REFERENCE_EACH || reference->kind == REFERENCE_COUNT;
    inputs->uses_item |= str_is(reference->root.text, ITEM_NAME);
    add_link(inputs->explanation, str_of(inputs->argument), span_text(reference->span), &need);
}

/* Returns whether `expr` uses the step's item. */
static bool add_inputs(Explanation *explanation, const Decl *owner, const char *argument,
                       const Expr *expr)
{
    Arena *arena = explanation->arena;
    Inputs inputs = {.explanation = explanation, .owner = owner, .argument = argument};
    references_walk(expr, NULL, add_need, &inputs);

    NeedSearch *search = explanation_search(explanation, inputs.needs, inputs.count);
    size_t shown = explanation->all ? search->count : MIN(search->count, MAX_REFERENCES_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        const Reach *reach = &search->reached[i];
        const Decl *from = reach->from ? reach->from->need->decl : NULL;
        /* Whatever is in a module needs its call, but takes no value from it. */
        if (!from || (from->module->call != reach->need->decl && from->kind != DECL_CALL))
            add_link(explanation, from ? decl_label(arena, from) : str_of(argument),
                     decl_label(arena, reach->need->decl), reach->need);
    }
    if (shown < search->count)
        explanation_add(
            explanation,
            (ExplanationItem){.kind = ITEM_REMARK, .depth = REFERENCE_DEPTH, .text = "and so on"});
    const Expr *repetition = owner->count ? owner->count : owner->for_each;
    if (inputs.uses_repetition && repetition && repetition != expr)
        add_inputs(explanation, owner, owner->count ? "count" : "for_each", repetition);
    return inputs.uses_item;
}

static bool add_argument(Explanation *explanation, const Decl *owner, const Block *block,
                         const char *name)
{
    const Expr *expr = block ? body_argument(&block->body, name) : NULL;
    return expr && add_inputs(explanation, owner, name, expr);
}

void explain_step_inputs(Explanation *explanation, const Decl *decl, const PlannedStep *step)
{
    static const char *const destination[] = {"host", "port", "user"};
    const Provisioner *provisioner = &decl->resource->provisioners[step->number];
    size_t before = explanation->count;
    bool uses_item = false;

    /* What an ensure step finds amiss may come of any of its arguments. */
    for (const Field *field = provisioner->schema->fields; provisioner->ensures && field->name;
         field++) {
        if (ensure_field_describes(field))
            uses_item |= add_argument(explanation, decl, provisioner->block, field->name);
    }
    for (const TrackedField *field = step_type_of(provisioner->schema)->tracked;
         !provisioner->ensures && field->name; field++) {
        if (step->changed & ASPECT_BIT(field->aspect))
            uses_item |= add_argument(explanation, decl, provisioner->block, field->name);
    }
    for (size_t i = 0; (step->changed & ASPECT_BIT(ASPECT_HOST)) && i < G_N_ELEMENTS(destination);
         i++) {
        const Block *own = provisioner->connection;
        bool is_own = own && body_argument(&own->body, destination[i]);
        uses_item |= add_argument(explanation, decl, is_own ? own : decl->resource->connection,
                                  destination[i]);
    }
    if (uses_item && provisioner->for_each)
        add_inputs(explanation, decl, "the step's for_each", provisioner->for_each);
    if (step->changed && explanation->count == before)
        explanation_add(explanation,
                        (ExplanationItem){.kind = ITEM_REMARK,
                                          .depth = REFERENCE_DEPTH,
                                          .text = "no reference feeds that, so the block or a file "
                                                  "that it reads has been edited"});
}
