/* The protocol's messages, packed and unpacked in arenas, and what most of them have in common. */
#ifndef HCLRUN_PROVIDERS_PLUGIN_MESSAGES_H
#define HCLRUN_PROVIDERS_PLUGIN_MESSAGES_H

#include "providers/plugin/plugin.pb-c.h"
#include "schema/path.h"
#include "schema/schema.h"

Str message_pack(Arena *arena, const ProtobufCMessage *message);

/* NULL if `bytes` are no such message. */
void *message_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Str bytes);

static inline Str message_text(ProtobufCBinaryData bytes)
{
    return (Str){(const char *)bytes.data, bytes.len};
}

/* Sets an optional field of bytes. */
#define MESSAGE_SET(message, field, text)                                                          \
    ((message).has_##field = true, (message).field = message_bytes(text))

static inline ProtobufCBinaryData message_bytes(Str text)
{
    return (ProtobufCBinaryData){.len = text.len, .data = (uint8_t *)text.ptr};
}

/* Text for people: valid UTF-8, trimmed, and followed by a NUL. */
const char *message_words(Arena *arena, ProtobufCBinaryData bytes);

/* `value` is NULL for a null. */
Pb__Value *message_of_value(Arena *arena, const Value *value, const Type *type);

/* A null if `message` is NULL or empty. NULL if it holds no value of `type`. */
const Value *message_value(Arena *arena, const Pb__Value *message, const Type *type);

/* It has no steps if `message` is NULL or does not start with a name. */
AttributePath message_path(Arena *arena, const Pb__Path *message);

/* Reports a provider's errors and warnings, each at the part of `block` that it names. That need
 * only have its span. Returns false if there is an error. */
bool message_report(Arena *arena, Pb__Diagnostic *const *items, size_t count,
                    const Arguments *block, Diags *diags);

#endif
