/* An explanation as a page that holds its JSON. */
#include "views/explain/explanation.h"

#include "views/page/files.h"

/* A line of the page that starts with @ stands for a file, or for the explanation. Users' text
 * reaches the page only as JSON, in which JsonWriter escapes `<`. */
void explanation_html(GString *out, const Explanation *explanation, const Diags *diags)
{
    Str rest = str_of(embedded_text(page_files, "explanation.html"));
    for (Str line; str_next(&rest, '\n', &line); g_string_append_c(out, '\n')) {
        const char *file =
            str_starts_with(line, STR("@"))
                ? embedded_text(page_files, str_copy(explanation->arena, str_from(line, 1)).ptr)
                : NULL;
        if (str_is(line, "@explanation"))
            explanation_json(&(JsonWriter){out}, explanation, diags, true);
        else
            str_append(out, file ? str_of(file) : line);
    }
}
