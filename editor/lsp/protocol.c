#include "editor/lsp/protocol.h"

#include "base/unicode.h"

void request_fail(Request *request, RpcError error, const char *message)
{
    request->error = error;
    request->message = message;
}

/* Takes a character off `rest`, and returns its length in UTF-16. */
static int take_units(Str *rest)
{
    return unicode_next(rest) > 0xffff ? 2 : 1;
}

uint32_t utf16_length(Str text)
{
    uint32_t units = 0;
    while (text.len)
        units += (uint32_t)take_units(&text);
    return units;
}

bool position_read(const Source *source, const Json *position, uint32_t *offset)
{
    int64_t line, units;
    if (!json_to_int(json_get(position, "line"), &line) ||
        !json_to_int(json_get(position, "character"), &units) || line < 0 || units < 0)
        return false;
    if (line >= source->line_count) {
        *offset = (uint32_t)source->text.len;
        return true;
    }
    Str rest = source_line(source, (uint32_t)line + 1);
    while (units > 0 && rest.len)
        units -= take_units(&rest);
    *offset = (uint32_t)(rest.ptr - source->text.ptr);
    return true;
}

bool range_read(const Source *source, const Json *range, Span *span)
{
    span->source = source;
    return position_read(source, json_get(range, "start"), &span->start) &&
           position_read(source, json_get(range, "end"), &span->end) && span->start <= span->end;
}

void position_write(JsonWriter *json, const char *name, const Source *source, uint32_t offset)
{
    uint32_t line = source ? source_line_at(source, offset) - 1 : 0;
    Str before = source ? str_slice(source->text, source->line_starts[line], offset) : STR("");
    /* An editor that opens a file takes its byte order mark off. */
    if (line == 0)
        before = unicode_skip_bom(before);

    json_field_open(json, name, '{');
    json_field_int(json, "line", line);
    json_field_int(json, "character", utf16_length(before));
    json_close(json, '}');
}

void range_write(JsonWriter *json, const char *name, Span span)
{
    json_field_open(json, name, '{');
    position_write(json, "start", span.source, span.start);
    position_write(json, "end", span.source, span.end);
    json_close(json, '}');
}

void text_edit_write(JsonWriter *json, Span span, Str text)
{
    json_open(json, '{');
    range_write(json, "range", span);
    json_field(json, "newText", text);
    json_close(json, '}');
}

void markdown_write(JsonWriter *json, const char *name, Str text)
{
    json_field_open(json, name, '{');
    json_field(json, "kind", STR("markdown"));
    json_field(json, "value", text);
    json_close(json, '}');
}
