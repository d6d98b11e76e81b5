/* yamlencode: block style, with every string quoted. libyaml lays it out. */
#include "funcs/builtin.h"
#include "value/number.h"

#include <yaml.h>

typedef struct {
    Arena *arena;
    yaml_emitter_t emitter;
    yaml_event_t event;
} Encoder;

static int write_bytes(void *data, unsigned char *bytes, size_t size)
{
    GString *out = data;
    g_string_append_len(out, (const char *)bytes, (gssize)size);
    return !limit_string(out->len);
}

/* `made` is what the call that filled in the event returned. */
static bool emit(Encoder *encoder, int made)
{
    return made && yaml_emitter_emit(&encoder->emitter, &encoder->event);
}

static bool emit_scalar(Encoder *encoder, Str text, yaml_scalar_style_t style)
{
    yaml_char_t *bytes = (yaml_char_t *)(text.len ? text.ptr : "");
    return emit(encoder, yaml_scalar_event_initialize(&encoder->event, NULL, NULL, bytes,
                                                      (int)text.len, 1, 1, style));
}

static bool emit_string(Encoder *encoder, Str text)
{
    bool has_lines = str_find(text, STR("\n")) != STR_NOT_FOUND;
    return emit_scalar(encoder, text,
                       has_lines ? YAML_LITERAL_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static bool is_plain(const Value *value)
{
    return value_is_null(value) || value->type->kind == TYPE_BOOL ||
           value->type->kind == TYPE_NUMBER;
}

static Str plain_text(Arena *arena, const Value *value)
{
    if (value_is_null(value))
        return STR("null");
    if (value->type->kind == TYPE_BOOL)
        return value->boolean ? STR("true") : STR("false");
    if (number_is_infinite(value))
        return number_sign(value) > 0 ? STR("+Inf") : STR("-Inf");
    return number_text(arena, value);
}

static bool emit_value(Encoder *encoder, const Value *value)
{
    if (is_plain(value))
        return emit_scalar(encoder, plain_text(encoder->arena, value), YAML_PLAIN_SCALAR_STYLE);
    if (value->type->kind == TYPE_STRING)
        return emit_string(encoder, value_text(value));

    yaml_event_t *event = &encoder->event;
    bool is_map = type_is_mapping(value->type);
    bool ok = emit(encoder, is_map ? yaml_mapping_start_event_initialize(event, NULL, NULL, 1,
                                                                         YAML_BLOCK_MAPPING_STYLE)
                                   : yaml_sequence_start_event_initialize(
                                         event, NULL, NULL, 1, YAML_BLOCK_SEQUENCE_STYLE));
    for (size_t i = 0; ok && i < value->length; i++)
        ok = (!is_map || emit_string(encoder, value->keys[i])) &&
             emit_value(encoder, value->items[i]);
    return ok && emit(encoder, is_map ? yaml_mapping_end_event_initialize(event)
                                      : yaml_sequence_end_event_initialize(event));
}

const Value *fn_yamlencode(Call *call)
{
    const Value *value = call->args[0];
    if (!value_is_wholly_known(value))
        return call_unknown(call);

    GString *out = g_string_new(NULL);
    Encoder encoder = {call->arena};
    yaml_event_t *event = &encoder.event;
    yaml_emitter_initialize(&encoder.emitter);
    yaml_emitter_set_output(&encoder.emitter, write_bytes, out);
    yaml_emitter_set_unicode(&encoder.emitter, 1);
    /* The end of the document flushes. Terraform marks that end only after a lone plain scalar,
     * where libyaml would do so at the end of the stream, and by another rule. */
    bool ok = emit(&encoder, yaml_stream_start_event_initialize(event, YAML_UTF8_ENCODING)) &&
              emit(&encoder, yaml_document_start_event_initialize(event, NULL, NULL, NULL, 1)) &&
              emit_value(&encoder, value) &&
              emit(&encoder, yaml_document_end_event_initialize(event, !is_plain(value)));
    yaml_emitter_delete(&encoder.emitter);
    if (!ok && call_within(call, limit_string(out->len)))
        call_fail(call, "there is no memory to write YAML with");
    return call_string(call, out, ok);
}
