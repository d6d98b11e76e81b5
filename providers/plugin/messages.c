#include "providers/plugin/messages.h"

#include "base/unicode.h"
#include "config/layout.h"
#include "providers/plugin/encoding.h"

enum {
    SEVERITY_OF_WARNING = 2
};

Str message_pack(Arena *arena, const ProtobufCMessage *message)
{
    uint8_t *bytes = arena_alloc(arena, 1, protobuf_c_message_get_packed_size(message));
    return (Str){(const char *)bytes, protobuf_c_message_pack(message, bytes)};
}

static void *allocate(void *arena, size_t size)
{
    return arena_alloc(arena, 1, size);
}

static void leave(G_GNUC_UNUSED void *arena, G_GNUC_UNUSED void *memory)
{
}

void *message_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Str bytes)
{
    ProtobufCAllocator allocator = {.alloc = allocate, .free = leave, .allocator_data = arena};
    return protobuf_c_message_unpack(descriptor, &allocator, bytes.len, (const uint8_t *)bytes.ptr);
}

const char *message_words(Arena *arena, ProtobufCBinaryData bytes)
{
    return str_copy(arena, str_trim(unicode_repair(arena, message_text(bytes)))).ptr;
}

Pb__Value *message_of_value(Arena *arena, const Value *value, const Type *type)
{
    Pb__Value message = PB__VALUE__INIT;
    MESSAGE_SET(message, msgpack, msgpack_of_value(arena, value, type));
    return arena_copy(arena, &message, sizeof message);
}

const Value *message_value(Arena *arena, const Pb__Value *message, const Type *type)
{
    if (message && message->msgpack.len)
        return value_of_msgpack(arena, message_text(message->msgpack), type);
    if (message && message->json.len)
        return value_of_json_text(arena, message_text(message->json), type);
    return value_null(arena, type);
}

AttributePath message_path(Arena *arena, const Pb__Path *message)
{
    AttributePath path = {0};
    for (size_t i = 0; message && i < message->n_steps; i++) {
        const Pb__Step *step = message->steps[i];
        if (!step->has_name && (i == 0 || (!step->has_key && !step->has_index)))
            break;
        Str text = unicode_repair(arena, message_text(step->has_name ? step->name : step->key));
        ARENA_APPEND(arena, path.steps, path.count,
                     step->has_name || step->has_key ? value_string(arena, text)
                                                     : value_int(arena, step->index));
    }
    return path;
}

/* The block of that type with the number `index`. Past a dynamic block there is no telling. */
static const Block *nested_block(const Body *body, Str type, int64_t index)
{
    const Block *found = NULL;
    for (size_t i = 0; i < body->block_count && index >= 0; i++) {
        if (!str_equal(block_made_type(&body->blocks[i]), type))
            continue;
        found = &body->blocks[i];
        index = str_equal(found->type.text, type) ? index - 1 : -1;
    }
    return found;
}

/* As much of the path as is written out. */
static Span span_at(const Body *body, Span header, const Value *const *steps, size_t count)
{
    if (!body || count == 0 || steps[0]->type->kind != TYPE_STRING)
        return header;
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (str_equal(body->attributes[i].name.text, value_text(steps[0])))
            return body->attributes[i].value->span;
    }
    bool has_index = count > 1 && steps[1]->type->kind == TYPE_NUMBER;
    const Block *block =
        nested_block(body, value_text(steps[0]), has_index ? steps[1]->integer : 0);
    if (!block)
        return header;
    const Block *content =
        str_is(block->type.text, "dynamic") ? body_block(&block->body, "content") : block;
    return span_at(content ? &content->body : NULL, block->header, steps + 1 + has_index,
                   count - 1 - has_index);
}

bool message_report(Arena *arena, Pb__Diagnostic *const *items, size_t count,
                    const Arguments *block, Diags *diags)
{
    size_t errors = diags->error_count;
    for (size_t i = 0; i < count; i++) {
        AttributePath path = message_path(arena, items[i]->path);
        Span span = span_at(block->body, block->span, path.steps, path.count);
        Diag *diag = (items[i]->severity == SEVERITY_OF_WARNING ? diag_warning : diag_error)(
            diags, span, "%s", message_words(arena, items[i]->summary));
        const char *detail = message_words(arena, items[i]->detail);
        if (*detail)
            diag_detail(diag, "%s", detail);
        const Value *subject = path.count ? attribute_path_get(block->value, &path) : NULL;
        diag->hide_source = subject && value_has_sensitive(subject);
    }
    return diags->error_count == errors;
}
