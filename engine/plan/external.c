/* Instances that Terraform manages: read from its state, compared, and given their steps. */
#include "engine/plan/internal.h"

#include "base/suggest.h"
#include "keys/public_key.h"
#include "value/convert.h"
#include "value/print.h"

static bool same_public_key(Arena *arena, Str a, Str b)
{
    PublicKey first, second;
    KeyError error;
    return public_key_read(arena, a, &first, &error) &&
           public_key_read(arena, b, &second, &error) && public_key_equal(&first, &second);
}

static bool agrees(Arena *arena, const Value *configured, const Value *recorded);

/* With no schema a list cannot be told from a set, so order is ignored. Each search starts at the
 * same position, which keeps the usual case linear. */
static bool items_agree(Arena *arena, const Value *configured, const Value *recorded)
{
    for (uint32_t i = 0; i < configured->length; i++) {
        uint32_t tried = 0;
        while (tried < recorded->length && !agrees(arena, configured->items[i],
                                                   recorded->items[(i + tried) % recorded->length]))
            tried++;
        if (tried == recorded->length)
            return false;
    }
    return configured->length >= recorded->length;
}

/* Providers add defaults and convert types, so only what is written is compared, and loosely. */
static bool agrees(Arena *arena, const Value *configured, const Value *recorded)
{
    if (!value_is_present(configured))
        return true;
    if (!recorded || value_is_null(recorded))
        return !type_is_primitive(configured->type)
                   ? configured->length == 0
                   : configured->type->kind == TYPE_STRING && configured->length == 0;
    if (type_is_sequence(configured->type))
        return type_is_sequence(recorded->type) && items_agree(arena, configured, recorded);
    if (type_is_mapping(configured->type)) {
        for (uint32_t i = 0; i < configured->length && type_is_mapping(recorded->type); i++) {
            if (!agrees(arena, configured->items[i], value_get(recorded, configured->keys[i])))
                return false;
        }
        return type_is_mapping(recorded->type);
    }
    const Value *converted = value_convert(arena, configured, recorded->type, NULL);
    return converted && (value_identical(converted, recorded) ||
                         (recorded->type->kind == TYPE_STRING &&
                          same_public_key(arena, value_text(converted), value_text(recorded))));
}

typedef struct {
    Evaluator ev; /* its errors are dropped: nothing here is needed to provision */
    const Lifecycle *lifecycle;
    const char *path;
} Comparison;

static bool is_ignored(const Lifecycle *lifecycle, Str name)
{
    for (size_t i = 0; lifecycle && i < lifecycle->ignored_count; i++) {
        if (str_equal(value_text(lifecycle->ignored[i].steps[0]), name))
            return true;
    }
    return lifecycle && lifecycle->ignore_all;
}

static size_t compare_body(Comparison *comparison, const Body *body, const Value *recorded,
                           bool is_top, Diags *diags);

/* Compares a nested block with whichever recorded block of its type is most like it. */
static size_t compare_block(Comparison *comparison, const Block *block, const Value *recorded,
                            Diags *diags)
{
    if (!value_is_present(recorded) || !type_is_sequence(recorded->type))
        return compare_body(comparison, &block->body, recorded, false, diags);
    const Value *nearest = NULL;
    size_t fewest = SIZE_MAX;
    for (uint32_t i = 0; i < recorded->length && fewest; i++) {
        size_t differences =
            compare_body(comparison, &block->body, recorded->items[i], false, NULL);
        if (differences < fewest) {
            fewest = differences;
            nearest = recorded->items[i];
        }
    }
    if (!nearest && diags)
        diag_warning(diags, block->header, "%s has no such %.*s block", comparison->path,
                     STR_ARG(block->type.text));
    if (nearest && fewest && diags)
        compare_body(comparison, &block->body,
                     value_mark_if(comparison->ev.arena, nearest, value_is_sensitive(recorded)),
                     false, diags);
    return nearest ? fewest : 1;
}

/* Counts the arguments that differ, and warns of each if `diags` is set. */
static size_t compare_body(Comparison *comparison, const Body *body, const Value *recorded,
                           bool is_top, Diags *diags)
{
    Arena *arena = comparison->ev.arena;
    const Lifecycle *lifecycle = is_top ? comparison->lifecycle : NULL;
    size_t differences = 0;
    if (!value_is_present(recorded) || !type_is_mapping(recorded->type))
        return 0;

    for (size_t i = 0; i < body->attribute_count; i++) {
        const Attribute *attribute = &body->attributes[i];
        Str name = attribute->name.text;
        const Value *actual = is_ignored(lifecycle, name) ? NULL : value_get(recorded, name);
        const Value *configured = actual ? eval_expr(&comparison->ev, attribute->value) : NULL;
        if (!actual || agrees(arena, configured, actual))
            continue;
        differences++;
        if (!diags)
            continue;
        /* If either value is a secret, the other is an older or newer one. */
        bool secret = value_has_sensitive(configured) || value_has_sensitive(actual) ||
                      value_is_sensitive(recorded);
        Diag *diag =
            diag_warning(diags, attribute->value->span, "The argument \"%.*s\" differs from %s",
                         STR_ARG(name), comparison->path);
        diag->hide_source = secret;
        diag_value(diag, "the configuration's is %s",
                   value_brief(arena, value_mark_if(arena, configured, secret), 70).ptr);
        diag_value(diag, "the state's is %s",
                   value_brief(arena, value_mark_if(arena, actual, secret), 70).ptr);
        diag_detail(diag,
                    "hclrun does not manage this resource, and takes it as the state has it.");
        diag_hint(diag, "To change it, run terraform apply.");
    }
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        const Value *actual =
            is_ignored(lifecycle, block->type.text) ? NULL : value_get(recorded, block->type.text);
        if (actual)
            differences +=
                compare_block(comparison, block,
                              value_mark_if(arena, actual, value_is_sensitive(recorded)), diags);
    }
    return differences;
}

static void report_out_of_sight(const Candidate *candidate, Str backend)
{
    const Decl *decl = candidate->decl;
    Diag *diag = diag_error(candidate->ev.diags, decl->span, "Terraform may have made %.*s already",
                            STR_ARG(decl->address));
    diag_detail(diag, "Its state is in the \"%.*s\" backend, which this run cannot read.",
                STR_ARG(backend));
    diag_hint(diag, "Save that state with \"terraform state pull\". Then name the file with "
                    "-external-state, or take it over with \"hclrun state push -adopt\".\n"
                    "If Terraform has made nothing, remove the backend block and the .terraform "
                    "folder, and run \"hclrun init\".");
}

static void report_missing(const Candidate *candidate)
{
    const PlanOptions *options = candidate->planner->options;
    const Decl *decl = candidate->decl;
    if (!options->external && options->external_backend.len) {
        report_out_of_sight(candidate, options->external_backend);
        return;
    }
    Diag *diag = diag_error(candidate->ev.diags, decl->span, "%.*s is not in Terraform's state",
                            STR_ARG(decl->address));
    diag_detail(diag,
                "hclrun does not make resources of type %.*s. It reads them from %s, which %s%s.",
                STR_ARG(decl->resource->type), options->external_path,
                options->external ? "has no " : "does not exist",
                options->external ? candidate->change.text.ptr : "");

    Suggestion suggestion = suggest_for(decl->resource->type);
    const Catalog *catalog = candidate->planner->run->config->catalog;
    for (const ResourceType *const *type = catalog_list(catalog, decl->kind == DECL_DATA); *type;
         type++) {
        if (!str_is(decl->resource->type, (*type)->schema.name))
            suggest_offer(&suggestion, str_of((*type)->schema.name));
    }
    if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag,
                  "Run terraform apply first, or name its state file with -external-state=FILE.%s",
                  options->external
                      ? ""
                      : "\nFor hclrun to make it, install its provider with \"hclrun init\".");
}

bool external_same_id(const Value *a, const Value *b)
{
    const Value *first = value_get(a, STR("id"));
    const Value *second = value_get(b, STR("id"));
    return first && second ? value_identical(first, second) : first == second;
}

bool plan_external(Candidate *candidate)
{
    const PlanOptions *options = candidate->planner->options;
    const Resource *resource = candidate->decl->resource;
    Change *change = &candidate->change;
    if (candidate->prior && candidate->prior->provider) {
        provider_report_missing(&candidate->diags, candidate->decl->span,
                                resource->provider_source);
        return false;
    }
    const Object *object =
        options->external ? snapshot_find(options->external, &change->address) : NULL;
    if (!object) {
        report_missing(candidate);
        return false;
    }
    change->external = true;
    if (plan_is_asked_to_replace(candidate))
        diag_hint(diag_warning(candidate->ev.diags, candidate->decl->span,
                               "-replace does nothing to what Terraform manages"),
                  "To run its steps again, forget them with hclrun state rm.");
    change->before = change->after = object->value;

    Diags dropped = {0};
    Comparison comparison = {
        .ev = candidate->ev, .lifecycle = &resource->lifecycle, .path = options->external_path};
    comparison.ev.diags = &dropped;
    compare_body(&comparison, resource->body, object->value, true, candidate->ev.diags);
    diags_clear(&dropped);

    /* A machine that Terraform has replaced has had none of the steps. */
    if (candidate->prior && !external_same_id(candidate->prior->value, object->value))
        candidate->prior = NULL;
    return true;
}
