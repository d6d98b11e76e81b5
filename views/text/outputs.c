#include "views/text/outputs.h"

#include "views/masking.h"
#include "views/terminal.h"

void outputs_view(FILE *out, const Value *outputs)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Arena *scratch = arena_new();
    for (size_t i = 0; i < outputs->length; i++) {
        const Value *value = outputs->items[i];
        terminal_append_unmasked(text, outputs->keys[i]);
        g_string_append(text, " = ");
        terminal_append_unmasked(text, value_has_sensitive(value)
                                           ? STR("<sensitive>")
                                           : masked_value_text(scratch, value));
        g_string_append_c(text, '\n');
    }
    terminal_write(out, text);
    arena_free(scratch);
}
