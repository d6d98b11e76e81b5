#include "testing/borrowed.h"

/* NULL if the object has no id. */
static Str *typed_id(Arena *arena, Str type, const Value *object)
{
    const Value *id = value_get(object, STR("id"));
    if (!id || !value_is_present(id) || id->type->kind != TYPE_STRING)
        return NULL;
    Str text = str_printf(arena, "%.*s %.*s", STR_ARG(type), STR_ARG(value_text(id)));
    return arena_copy(arena, &text, sizeof text);
}

static bool is_borrowed(const Borrowed *borrowed, const Mocks *mocks, const Change *change)
{
    if (!change->import_id.len) {
        Str recorded =
            change->moved_from ? address_text(mocks->arena, change->moved_from) : change->text;
        return change->before && g_hash_table_contains(borrowed->addresses, &recorded);
    }
    const Str *id = typed_id(mocks->arena, change->address.type, change->before);
    return change->provider && !mock_objects_have(mocks->made, change->before) &&
           !(id && g_hash_table_contains(borrowed->own_ids, id));
}

static void refuse_change(const Mocks *mocks, const Change *change, Diags *diags)
{
    Diag *diag = diag_error(diags, decl_at(mocks->config, &change->address)->span,
                            "A test may not change what it has only imported");
    diag_detail(diag, "The run would %s %.*s, a real object that the test has not made.",
                action_replaces(change->action) ? "replace" : "update", STR_ARG(change->text));
    diag_hint(diag, "Use command = plan, or an override_resource block for it.");
}

bool borrowed_protect(Borrowed *borrowed, const Mocks *mocks, Plan *plan, Diags *diags)
{
    size_t errors = diags->error_count;
    for (size_t i = 0; i < plan->change_count; i++) {
        Change *change = &plan->changes[i];
        if (change->action == ACTION_CREATE)
            g_hash_table_remove(borrowed->addresses, &change->text);
        if (!is_borrowed(borrowed, mocks, change))
            continue;
        g_hash_table_add(borrowed->addresses, arena_copy(mocks->arena, &change->text, sizeof(Str)));
        if (change->action == ACTION_DELETE) {
            change->action = ACTION_FORGET;
            change->step_count = 0;
        } else if (change->after && (action_replaces(change->action) ||
                                     !value_identical(change->before, change->after))) {
            refuse_change(mocks, change, diags);
        }
    }
    return diags->error_count == errors;
}

void borrowed_note_own(Borrowed *borrowed, Arena *arena, const Snapshot *state)
{
    for (size_t i = 0; i < state->object_count; i++) {
        const Object *object = state->objects[i];
        if (!object->provider || object->address.is_data)
            continue;
        Str address = address_text(arena, &object->address);
        Str *id = typed_id(arena, object->address.type, object->value);
        if (id && !g_hash_table_contains(borrowed->addresses, &address))
            g_hash_table_add(borrowed->own_ids, id);
    }
}
