#include "config/import.h"

#include "config/ephemeral.h"
#include "schema/objects.h"
#include "value/json.h"

/* `to` with its keys evaluated, or with no `ev` left out. NULL if one is not plainly known. */
static const Expr *with_keys(Arena *arena, Evaluator *ev, const Expr *to)
{
    if (to->kind != EXPR_ATTRIBUTE && to->kind != EXPR_INDEX)
        return to;
    const Expr *base = with_keys(arena, ev, expr_base(to));
    if (!base || (to->kind == EXPR_INDEX && !ev))
        return base;

    Expr *copy = arena_copy(arena, to, sizeof *to);
    if (to->kind == EXPR_ATTRIBUTE) {
        copy->attribute.object = base;
        return copy;
    }
    const Value *key = eval_expr(ev, to->index.key);
    copy->index.collection = base;
    copy->index.key = expr_literal(arena, key, to->index.key->span);
    return value_is_present(key) && !value_is_sensitive(key) ? copy : NULL;
}

const Expr *import_without_keys(Arena *arena, const Expr *to)
{
    return with_keys(arena, NULL, to);
}

bool import_is_bare(Arena *arena, const Config *config, const Block *block, Address *to)
{
    const Expr *written = body_argument(&block->body, "to");
    Diags unshown = {0};
    bool is_plain = written && !body_argument(&block->body, "for_each") &&
                    address_from_expr(arena, written, to, &unshown) && to->type.len &&
                    !to->is_data && to->depth == 0 && to->key.kind == KEY_NONE;
    diags_clear(&unshown);
    return is_plain && !decl_at(config, to);
}

static bool report_unusable(Evaluator *ev, const Expr *expr, const char *name, const char *rule)
{
    Diag *diag = diag_error(ev->diags, expr->span, "Invalid %s in an import block", name);
    diag_detail(diag, "It must be %s, known when the plan is made.", rule);
    return false;
}

static const Value *eval_identity(Evaluator *ev, const Import *block)
{
    Field field = {.nested = block->identity_schema, .nesting = NESTING_SINGLE};
    return eval_as(ev, block->identity, field_constraint(ev->arena, &field),
                   "the argument \"identity\"");
}

static Str json_of(Arena *arena, const Value *value)
{
    JsonWriter json = {.out = g_string_new(NULL)};
    value_to_json(&json, value);
    return str_take(arena, json.out);
}

static bool request_one(Evaluator *ev, const Import *block, bool must_be_known, GArray *requests)
{
    size_t errors = ev->diags->error_count;
    const Value *id = block->id ? eval_as(ev, block->id, &type_string, "the argument \"id\"")
                                : eval_identity(ev, block);
    const Expr *to = with_keys(ev->arena, ev, block->to);
    if (value_is_error(id) || ev->diags->error_count > errors ||
        !ephemeral_refuse(ev->diags, value_marks_deep(id), import_subject(block)->span,
                          "An import block"))
        return false;
    if (!must_be_known && (!to || !value_is_wholly_known(id)))
        return true;
    if (!block->id && (!value_is_wholly_known(id) || value_is_null(id) || value_has_sensitive(id)))
        return report_unusable(ev, block->identity, "identity", "an object that is not sensitive");
    if (block->id && (!value_is_present(id) || id->length == 0))
        return report_unusable(ev, block->id, "id", "a string that is not empty");
    if (!to)
        return report_unusable(ev, block->to, "key", "a string or number that is not sensitive");

    ImportRequest request = {.id = block->id ? value_text(id) : json_of(ev->arena, id),
                             .identity = block->id ? NULL : id,
                             .block = block};
    if (!address_from_expr(ev->arena, to, &request.to, ev->diags))
        return false;
    g_array_append_val(requests, request);
    return true;
}

bool import_eval(Evaluator *ev, ModuleScope *scope, const Import *block, bool must_be_known,
                 GArray *requests)
{
    scope->repetition = (Repetition){0};
    if (!block->for_each)
        return request_one(ev, block, must_be_known, requests);

    /* Unlike a resource's, it may be a list, or null. */
    const Value *each = eval_expr(ev, block->for_each);
    if (value_is_error(each) || (!value_is_known(each) && !must_be_known))
        return !value_is_error(each);
    if (!ephemeral_refuse(ev->diags, value_marks(each), block->for_each->span, "An import block"))
        return false;
    if (value_is_null(each))
        return true;
    if (!value_has_items(each) || value_is_sensitive(each))
        return report_unusable(ev, block->for_each, "for_each",
                               "a collection that is not sensitive");
    bool ok = true;
    for (uint32_t i = 0; ok && i < each->length; i++) {
        scope->repetition.value = each->items[i];
        scope->repetition.key = type_is_mapping(each->type)    ? value_key(ev->arena, each, i)
                                : each->type->kind == TYPE_SET ? each->items[i]
                                                               : value_int(ev->arena, i);
        ok = request_one(ev, block, must_be_known, requests);
    }
    return ok;
}
