#include "views/text/output_view.h"

#include "value/print.h"
#include "views/terminal.h"

void output_view(GString *out, const Value *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_print(text, value, 0);
    terminal_append(out, (Str){text->str, text->len});
    g_string_append_c(out, '\n');
}

void outputs_view(FILE *out, const Value *outputs)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < outputs->length; i++) {
        terminal_append(text, outputs->keys[i]);
        g_string_append(text, " = ");
        if (value_has_sensitive(outputs->items[i]))
            g_string_append(text, "<sensitive>\n");
        else
            output_view(text, outputs->items[i]);
    }
    terminal_write(out, text);
}
