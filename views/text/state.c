#include "views/text/state.h"

#include "providers/plugin/plugin.h"
#include "state/record.h"
#include "state/tfstate/tfstate.h"
#include "views/masking.h"
#include "views/terminal.h"
#include "views/text/blocks.h"
#include "views/text/outputs.h"

static const ResourceType *installed_type(ProviderFinder *providers, const Object *object)
{
    const ProviderRecord *record = object->provider;
    return record ? plugins_find_type(providers, tfstate_provider_source(record->config),
                                      &object->address)
                  : NULL;
}

static const Value *id_alone(Arena *arena, const Value *object)
{
    Entry id = {STR("id"), value_get(object, STR("id"))};
    return value_object(arena, arena_copy(arena, &id, sizeof id), id.value != NULL);
}

static bool has_shape_of(const ResourceType *type, const ProviderRecord *record)
{
    return !record->raw_attributes.len && type->schema_version == record->schema_version;
}

void object_view(FILE *out, const Object *object, ProviderFinder *providers, bool color)
{
    g_autoptr(GString) text = g_string_new("# ");
    DiffView view = {.out = text, .scratch = arena_new(), .color = color};
    const Address *address = &object->address;

    diff_put_styled(&view, STYLE_BOLD, address_text(view.scratch, address));
    diff_put(&view, object->tainted ? ": (tainted)" : ":");
    if (object->deposed.len)
        terminal_append_unmasked(
            text, str_printf(view.scratch, " (deposed object %.*s)", STR_ARG(object->deposed)));
    if (object->external)
        diff_put(&view, " (Terraform manages it)");
    g_string_append_printf(text, "\n%s \"%.*s\" \"%.*s\" {\n",
                           address->is_data ? "data" : "resource", STR_ARG(address->type),
                           STR_ARG(address->name));
    const Value *none = NULL, *value = object->value;
    const ResourceType *type = installed_type(providers, object);
    bool may_lack_marks = !type && object_is_as_adopted(object);
    if (may_lack_marks)
        value = id_alone(view.scratch, value);
    mask_instance_change(view.scratch, address, &none, &value);
    diff_recorded(&view, type && has_shape_of(type, object->provider) ? type : NULL, value);
    if (may_lack_marks)
        diff_put(&view, "    # Only its provider knows which attributes are secret. To see the "
                        "others, run: hclrun init\n");

    for (size_t i = 0; i < object->step_count; i++) {
        const StepRecord *step = &object->steps[i];
        if (step->status != STEP_DONE)
            terminal_append_unmasked(text, str_printf(view.scratch, "    # step %.*s: %s\n",
                                                      STR_ARG(step->key),
                                                      step_status_name(step->status)));
    }
    diff_put(&view, "}\n");
    terminal_write(out, text);
    arena_free(view.scratch);
}

void state_view(FILE *out, const Snapshot *snapshot, ProviderFinder *providers, bool color)
{
    if (snapshot->object_count == 0 && snapshot->outputs->length == 0)
        fputs("The state is empty.\n", out);
    for (size_t i = 0; i < snapshot->object_count; i++) {
        fputs(i ? "\n" : "", out);
        object_view(out, snapshot->objects[i], providers, color);
    }
    if (snapshot->outputs->length) {
        fputs("\nOutputs:\n\n", out);
        outputs_view(out, snapshot->outputs);
    }
}
