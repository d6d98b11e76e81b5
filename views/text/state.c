#include "views/text/state.h"

#include "state/record.h"
#include "views/masking.h"
#include "views/terminal.h"
#include "views/text/blocks.h"
#include "views/text/outputs.h"

void object_view(FILE *out, const Object *object, bool color)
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
    mask_instance_change(view.scratch, address, &none, &value);
    diff_recorded(&view, NULL, value);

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

void state_view(FILE *out, const Snapshot *snapshot, bool color)
{
    if (snapshot->object_count == 0 && snapshot->outputs->length == 0)
        fputs("The state is empty.\n", out);
    for (size_t i = 0; i < snapshot->object_count; i++) {
        fputs(i ? "\n" : "", out);
        object_view(out, snapshot->objects[i], color);
    }
    if (snapshot->outputs->length) {
        fputs("\nOutputs:\n\n", out);
        outputs_view(out, snapshot->outputs);
    }
}
