/* csvdecode: RFC 4180, with LF or CRLF. Empty lines are skipped. */
#include "funcs/builtin.h"
#include "funcs/scan.h"

typedef struct {
    Call *call;
    Str rest;
    const Value **fields; /* of the latest record */
    size_t count;
} Reader;

static void *fail_at(const Reader *reader, Str where, const char *why)
{
    Str text = arg_string(reader->call, 0);
    return fail_to_decode(reader->call, "CSV", line_number(text, text.len - where.len), why);
}

static bool scan_line_end(Str *rest)
{
    return scan_char(rest, '\n') || scan_text(rest, "\r\n") ||
           (rest->len == 1 && scan_char(rest, '\r'));
}

static bool at_field_end(Str rest)
{
    return rest.len == 0 || rest.ptr[0] == ',' || scan_line_end(&rest);
}

static const Value *read_quoted_field(Reader *reader)
{
    Str start = reader->rest;
    GString *buffer = g_string_new(NULL);
    bool closed = false;
    while (reader->rest.len && !closed) {
        if (scan_text(&reader->rest, "\r\n"))
            g_string_append_c(buffer, '\n');
        else if (!scan_char(&reader->rest, '"') || scan_peek(reader->rest) == '"')
            str_append(buffer, scan_bytes(&reader->rest, 1));
        else
            closed = true;
    }
    Str text = str_take(reader->call->arena, buffer);
    if (!closed)
        return fail_at(reader, start, "a quote is not closed");
    if (!at_field_end(reader->rest))
        return fail_at(reader, reader->rest, "a quote inside a quoted field must be doubled");
    return value_string(reader->call->arena, text);
}

static const Value *read_field(Reader *reader)
{
    if (scan_char(&reader->rest, '"'))
        return read_quoted_field(reader);

    size_t length = 0;
    for (; !at_field_end(str_from(reader->rest, length)); length++)
        if (reader->rest.ptr[length] == '"')
            return fail_at(reader, reader->rest, "a field that holds a quote must start with one");
    return value_string(reader->call->arena, scan_bytes(&reader->rest, length));
}

static bool has_record(Reader *reader)
{
    while (scan_line_end(&reader->rest))
        continue;
    return reader->rest.len;
}

static bool read_record(Reader *reader)
{
    reader->fields = NULL;
    reader->count = 0;
    do {
        const Value *field = read_field(reader);
        if (!field || !call_within(reader->call, limit_parts(reader->count + 1)))
            return false;
        ARENA_APPEND(reader->call->arena, reader->fields, reader->count, field);
    } while (scan_char(&reader->rest, ','));
    return true;
}

/* Gives the type of a row. */
static const Type *read_header(Reader *reader)
{
    Call *call = reader->call;
    if (!has_record(reader))
        return arg_fail(call, 0, "has no header line");
    if (!read_record(reader))
        return NULL;

    TypeMember *members = ARENA_ARRAY(call->arena, TypeMember, reader->count);
    GHashTable *seen = str_table_new(call->arena);
    for (size_t i = 0; i < reader->count; i++) {
        members[i] = (TypeMember){value_text(reader->fields[i]), &type_string};
        if (!g_hash_table_add(seen, &members[i].name))
            return arg_fail(call, 0, "two columns are named %s", call_quote(call, members[i].name));
    }
    return type_object(call->arena, members, reader->count);
}

const Value *fn_csvdecode(Call *call)
{
    Reader reader = {call, arg_string(call, 0)};
    /* Spreadsheets write one, and it would hide in the first column's name. */
    reader.rest = unicode_skip_bom(reader.rest);
    const Type *type = read_header(&reader);
    if (!type)
        return NULL;

    /* Of each column, among the sorted attributes. */
    size_t *places = ARENA_ARRAY(call->arena, size_t, reader.count);
    for (size_t i = 0; i < reader.count; i++)
        places[i] = (size_t)(type_member(type, value_text(reader.fields[i])) - type->members);

    const Value **rows = NULL;
    size_t count = 0;
    while (has_record(&reader)) {
        Str start = reader.rest;
        if (!read_record(&reader) || !call_within(call, limit_parts(count * (type->count + 1))))
            return NULL;
        if (reader.count != type->count)
            return fail_at(&reader, start,
                           str_printf(call->arena,
                                      "the number of fields is %zu, not the header's %u",
                                      reader.count, type->count)
                               .ptr);
        const Value **items = ARENA_ARRAY(call->arena, const Value *, type->count);
        for (size_t i = 0; i < type->count; i++)
            items[places[i]] = reader.fields[i];
        ARENA_APPEND(call->arena, rows, count, value_object_of(call->arena, type, items));
    }
    return value_list(call->arena, type, rows, count);
}
