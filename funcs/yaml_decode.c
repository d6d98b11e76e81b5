/* yamldecode. libyaml parses; what a scalar means, and anchors, are decided here. */
#include "base/base64.h"
#include "funcs/builtin.h"
#include "funcs/scan.h"
#include "funcs/timestamp.h"
#include "value/convert.h"
#include "value/number.h"

#include <math.h>
#include <yaml.h>

#define DIGITS "0123456789"

typedef struct {
    Call *call;
    yaml_parser_t parser;
    yaml_event_t event;  /* the latest */
    GHashTable *anchors; /* to NULL while the node is still being read */
    uint64_t parts;      /* values so far, with those that merge keys copied */
} Decoder;

static void *fail(const Decoder *decoder, const char *why)
{
    return fail_to_decode(decoder->call, "YAML", decoder->event.start_mark.line + 1, why);
}

static bool advance(Decoder *decoder)
{
    yaml_parser_t *parser = &decoder->parser;
    yaml_event_delete(&decoder->event);
    if (yaml_parser_parse(parser, &decoder->event))
        return true;

    size_t line = parser->error == YAML_READER_ERROR
                      ? line_number(arg_string(decoder->call, 0), parser->problem_offset)
                      : parser->problem_mark.line + 1;
    Str why = str_printf(decoder->call->arena, "%s%s%s",
                         parser->problem ? parser->problem : "memory ran out",
                         parser->context ? " " : "", parser->context ? parser->context : "");
    fail_to_decode(decoder->call, "YAML", line, why.ptr);
    return false;
}

static bool has_tag(const yaml_char_t *tag, const char *wanted)
{
    return tag && strcmp((const char *)tag, wanted) == 0;
}

/* `words` are separated by spaces. */
static bool is_among(Str text, const char *words)
{
    Str rest = str_of(words);
    for (Str word; str_next(&rest, ' ', &word);)
        if (str_equal(word, text))
            return true;
    return false;
}

/* YAML 1.1's words, for which Norway's "no" is false. */
static const Value *resolve_word(Arena *arena, Str text)
{
    if (text.len > strlen("false"))
        return NULL;
    if (text.len == 0 || is_among(text, "~ null Null NULL"))
        return value_null(arena, &type_dynamic);
    if (is_among(text, "y Y yes Yes YES true True TRUE on On ON"))
        return value_bool(true);
    if (is_among(text, "n N no No NO false False FALSE off Off OFF"))
        return value_bool(false);
    bool negative = scan_char(&text, '-');
    if (!negative)
        scan_char(&text, '+');
    if (is_among(text, ".inf .Inf .INF"))
        return number_from_double(arena, negative ? -INFINITY : INFINITY);
    return NULL;
}

static bool looks_like_number(Str text)
{
    if (scan_text(&text, "0x"))
        return scan_span(&text, DIGITS "abcdefABCDEF").len && text.len == 0;
    if (scan_text(&text, "0o"))
        return scan_span(&text, "01234567").len && text.len == 0;

    if (!scan_char(&text, '-'))
        scan_char(&text, '+');
    size_t digits = scan_span(&text, DIGITS).len;
    if (scan_char(&text, '.'))
        digits += scan_span(&text, DIGITS).len;
    if (digits && (scan_char(&text, 'e') || scan_char(&text, 'E'))) {
        if (!scan_char(&text, '-'))
            scan_char(&text, '+');
        digits = scan_span(&text, DIGITS).len;
    }
    return digits && text.len == 0;
}

/* Only a tagged number gets here with underscores, or in binary. */
static const Value *resolve_number(Decoder *decoder, Str text)
{
    Arena *arena = decoder->call->arena;
    GString *buffer = g_string_new(NULL);
    for (Str piece; str_next(&text, '_', &piece);)
        str_append(buffer, piece);
    text = str_take(arena, buffer);

    const Value *number = number_parse(arena, text);
    if (number)
        return number;
    bool negative = scan_char(&text, '-');
    int base = scan_text(&text, "0x")   ? 16
               : scan_text(&text, "0o") ? 8
               : scan_text(&text, "0b") ? 2
                                        : 0;
    guint64 magnitude;
    if (!base || !g_ascii_string_to_unsigned(text.ptr, base, 0, UINT64_MAX, &magnitude, NULL))
        return fail(decoder, "a number is malformed or too large");
    Real storage;
    mpfr_ptr real = real_new(&storage, 64);
    mpfr_set_str(real, text.ptr, base, MPFR_RNDN);
    mpfr_setsign(real, real, negative, MPFR_RNDN);
    return number_from_real(arena, real);
}

static const Value *resolve_timestamp(Arena *arena, Str text)
{
    Timestamp time;
    if (timestamp_parse(text, TIMESTAMP_YAML, &time))
        return NULL;
    return value_string(arena, timestamp_text(arena, time));
}

static const Value *resolve_tagged(Decoder *decoder, const yaml_char_t *tag, Str text)
{
    Arena *arena = decoder->call->arena;
    if (has_tag(tag, YAML_INT_TAG) || has_tag(tag, YAML_FLOAT_TAG))
        return resolve_number(decoder, text);
    if (has_tag(tag, YAML_NULL_TAG))
        return value_null(arena, &type_dynamic);
    const Value *time = has_tag(tag, YAML_TIMESTAMP_TAG) ? resolve_timestamp(arena, text) : NULL;
    return time ? time : fail(decoder, "a value does not suit its tag");
}

static bool is_scalar_tag(const yaml_char_t *tag)
{
    Str name = str_of((const char *)tag);
    return scan_text(&name, "tag:yaml.org,2002:") &&
           is_among(name, "str binary bool int float null timestamp");
}

/* As in Terraform, what a scalar looks like comes before any tag but !!str and !!binary. */
static const Value *read_scalar(Decoder *decoder)
{
    Arena *arena = decoder->call->arena;
    const yaml_char_t *tag = decoder->event.data.scalar.tag;
    yaml_scalar_style_t style = decoder->event.data.scalar.style;
    Str text = str_copy(arena, (Str){(const char *)decoder->event.data.scalar.value,
                                     decoder->event.data.scalar.length});
    if (tag && !is_scalar_tag(tag))
        return fail(decoder, "a tag is not one of YAML's own");

    Str bytes;
    bool is_binary = has_tag(tag, "tag:yaml.org,2002:binary");
    if (is_binary && !base64_decode(arena, text, &bytes))
        return fail(decoder, "a !!binary value is not base64");
    bool quoted =
        style == YAML_SINGLE_QUOTED_SCALAR_STYLE || style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (is_binary || has_tag(tag, YAML_STR_TAG) || quoted)
        return value_string(arena, text);

    const Value *value = resolve_word(arena, text);
    if (!value && !tag && is_among(text, ".nan .NaN .NAN"))
        return fail(decoder, ".nan is not a number that a value can hold");
    if (!value && looks_like_number(text) && !(value = resolve_number(decoder, text)))
        return NULL;
    if (!value && tag)
        return resolve_tagged(decoder, tag, text);
    if (!value && !(value = resolve_timestamp(arena, text)))
        return value_string(arena, text);

    /* An untagged block is a string, though by then its text has been read as if it were plain. */
    if (tag || style == YAML_PLAIN_SCALAR_STYLE)
        return value;
    return value_convert(arena, value, &type_string, NULL);
}

static const Value *read_node(Decoder *decoder, int depth);

static bool count_parts(Decoder *decoder, size_t count)
{
    return call_within(decoder->call, limit_parts(decoder->parts += count));
}

static const Value *read_sequence(Decoder *decoder, int depth)
{
    const Value **items = NULL;
    size_t count = 0;
    while (advance(decoder)) {
        if (decoder->event.type == YAML_SEQUENCE_END_EVENT)
            return value_tuple(decoder->call->arena, items, count);
        const Value *item = read_node(decoder, depth + 1);
        if (!item)
            break;
        ARENA_APPEND(decoder->call->arena, items, count, item);
    }
    return NULL;
}

static const Value *read_key(Decoder *decoder)
{
    if (decoder->event.type != YAML_SCALAR_EVENT)
        return fail(decoder, "a key is not a string");
    const Value *key = read_scalar(decoder);
    if (key && value_is_null(key))
        return fail(decoder, "a key is null");
    return key ? value_convert(decoder->call->arena, key, &type_string, NULL) : NULL;
}

static const Value *read_mapping(Decoder *decoder, int depth)
{
    Arena *arena = decoder->call->arena;
    Entry *entries = NULL;
    size_t count = 0;
    while (advance(decoder)) {
        if (decoder->event.type == YAML_MAPPING_END_EVENT)
            return value_object(arena, entries, count);

        const Value *key = read_key(decoder);
        bool merges = key && !decoder->event.data.scalar.tag && str_is(value_text(key), "<<");
        const Value *value = key && advance(decoder) ? read_node(decoder, depth + 1) : NULL;
        if (!value)
            break;
        if (!merges) {
            ARENA_APPEND(arena, entries, count, ((Entry){value_text(key), value}));
            continue;
        }
        if (value->type->kind != TYPE_OBJECT)
            return fail(decoder, "<< must be given one mapping; repeat it to merge several");
        if (!count_parts(decoder, value->length))
            break;
        for (size_t i = 0; i < value->length; i++)
            ARENA_APPEND(arena, entries, count, ((Entry){value->keys[i], value->items[i]}));
    }
    return NULL;
}

static const Value *read_alias(Decoder *decoder)
{
    Str name = str_of((const char *)decoder->event.data.alias.anchor);
    void *value;
    if (!g_hash_table_lookup_extended(decoder->anchors, &name, NULL, &value))
        return fail(decoder, "an alias has no anchor before it");
    return value ? value : fail(decoder, "an alias stands inside its own anchor");
}

static const Value *read_content(Decoder *decoder, int depth)
{
    const yaml_event_t *event = &decoder->event;
    if (event->type == YAML_SCALAR_EVENT)
        return read_scalar(decoder);
    if (depth > MAX_VALUE_DEPTH)
        return call_fail_limit(decoder->call, "YAML may be nested at most %d deep",
                               MAX_VALUE_DEPTH);

    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    const yaml_char_t *tag =
        is_map ? event->data.mapping_start.tag : event->data.sequence_start.tag;
    if (tag && !has_tag(tag, is_map ? YAML_MAP_TAG : YAML_SEQ_TAG))
        return fail(decoder, "a collection has a tag other than its own");
    const Value *value = is_map ? read_mapping(decoder, depth) : read_sequence(decoder, depth);
    /* Aliases share their values, so a few lines can describe billions. */
    return value && call_within(decoder->call, limit_value(value)) ? value : NULL;
}

/* The node that starts with the latest event. */
static const Value *read_node(Decoder *decoder, int depth)
{
    const yaml_event_t *event = &decoder->event;
    if (!count_parts(decoder, 1))
        return NULL;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(decoder);

    const yaml_char_t *anchor = event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                                : event->type == YAML_MAPPING_START_EVENT
                                    ? event->data.mapping_start.anchor
                                    : event->data.sequence_start.anchor;
    if (!anchor)
        return read_content(decoder, depth);

    Str *name = ARENA_NEW(decoder->call->arena, Str);
    *name = str_copy(decoder->call->arena, str_of((const char *)anchor));
    g_hash_table_insert(decoder->anchors, name, NULL);
    const Value *value = read_content(decoder, depth);
    g_hash_table_insert(decoder->anchors, name, (void *)value);
    return value;
}

/* Steps over the start or end of the stream or the document, to the event after it. */
static bool advance_twice(Decoder *decoder)
{
    if (!advance(decoder))
        return false;
    return advance(decoder);
}

static const Value *read_stream(Decoder *decoder)
{
    if (!advance_twice(decoder))
        return NULL;
    if (decoder->event.type != YAML_DOCUMENT_START_EVENT)
        return arg_fail(decoder->call, 0, "holds no YAML document");
    const Value *value = advance(decoder) ? read_node(decoder, 0) : NULL;
    if (!value || !advance_twice(decoder))
        return NULL;
    if (decoder->event.type != YAML_STREAM_END_EVENT)
        return fail(decoder, "a second document starts");
    return value;
}

const Value *fn_yamldecode(Call *call)
{
    Str text = arg_string(call, 0);
    Decoder decoder = {.call = call, .anchors = str_table_new(call->arena)};
    yaml_parser_initialize(&decoder.parser);
    yaml_parser_set_input_string(&decoder.parser, (const yaml_char_t *)(text.len ? text.ptr : ""),
                                 text.len);
    const Value *value = read_stream(&decoder);
    yaml_event_delete(&decoder.event);
    yaml_parser_delete(&decoder.parser);
    return value;
}
