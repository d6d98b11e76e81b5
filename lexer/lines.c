#include "lexer/lines.h"

/* Any line may look ahead, so this keeps a text from being read over and over. */
enum {
    MAX_LOOKAHEAD = 16 << 10
};

uint32_t line_indent(Str text, uint32_t line)
{
    uint32_t at = line;
    while (at < text.len && (text.ptr[at] == ' ' || text.ptr[at] == '\t'))
        at++;
    return at - line;
}

LineStart line_start(Str text, uint32_t line)
{
    LineStart start = {line_indent(text, line)};
    Str rest = str_from(text, line + start.indent);
    if (rest.len > 0 && !strchr("\r\n#/<", rest.ptr[0]))
        start.lead = rest.ptr[0];
    return start;
}

bool line_is_top_header(Str text, uint32_t line)
{
    static const char *const headers[] = {
        "resource \"", "data \"",  "variable \"", "output \"", "module \"", "provider \"",
        "check \"",    "locals {", "terraform {", "moved {",   "removed {", "import {",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        if (str_starts_with(str_from(text, line), str_of(headers[i])))
            return true;
    }
    return false;
}

Indented lines_indented(Str text, uint32_t line, uint32_t indent)
{
    Indented indented = {0};
    Str rest = str_slice(text, line, MIN(text.len, (size_t)line + MAX_LOOKAHEAD));
    for (Str next; str_next(&rest, '\n', &next);) {
        LineStart start = line_start(next, 0);
        if (!start.lead)
            continue;
        if (start.indent <= indent) {
            if (indented.present && start.indent == indent && strchr(")]}", start.lead))
                indented.closer = start.lead;
            break;
        }
        indented.present = true;
    }
    return indented;
}
