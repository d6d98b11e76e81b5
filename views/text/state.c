#include "views/text/state.h"

#include "schema/objects.h"
#include "state/record.h"
#include "state/tfstate/tfstate.h"
#include "views/masking.h"
#include "views/terminal.h"
#include "views/text/blocks.h"
#include "views/text/outputs.h"

static const ResourceType *installed_type(ProviderFinder *providers, const Object *object)
{
    const ProviderRecord *record = object->provider;
    if (!record)
        return NULL;
    Diags unshown = {0};
    const ProviderSchema *provider = providers->find(
        providers, tfstate_provider_source(record->config), STR(""), NO_SPAN, &unshown);
    diags_clear(&unshown);
    const Address *address = &object->address;
    return provider ? provider->find_type(provider, address->is_data ? TYPES_DATA : TYPES_MANAGED,
                                          address->type)
                    : NULL;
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
    /* A state that an older Terraform wrote leaves these marks to the schema. */
    if (type)
        value = object_mark_sensitive(view.scratch, &type->schema, value);
    mask_instance_change(view.scratch, address, &none, &value);
    diff_recorded(&view, type && has_shape_of(type, object->provider) ? type : NULL, value);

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
