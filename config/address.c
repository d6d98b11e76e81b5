#include "config/address.h"

#include <inttypes.h>

int key_compare(InstanceKey a, InstanceKey b)
{
    if (a.kind != b.kind)
        return a.kind < b.kind ? -1 : 1;
    switch (a.kind) {
    case KEY_NONE:
        break;
    case KEY_INDEX:
        return (a.index > b.index) - (a.index < b.index);
    case KEY_NAME:
        return str_compare(a.name, b.name);
    }
    return 0;
}

static int compare_modules(const Address *a, const Address *b)
{
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    int order = 0;
    for (uint32_t i = 0; i < a->depth && !order; i++) {
        order = str_compare(a->modules[i].name, b->modules[i].name);
        if (!order)
            order = key_compare(a->modules[i].key, b->modules[i].key);
    }
    return order;
}

int address_compare_resources(const Address *a, const Address *b)
{
    int order = compare_modules(a, b);
    if (!order)
        order = b->is_data - a->is_data;
    if (!order)
        order = str_compare(a->type, b->type);
    return order ? order : str_compare(a->name, b->name);
}

int address_compare(const Address *a, const Address *b)
{
    int order = address_compare_resources(a, b);
    return order ? order : key_compare(a->key, b->key);
}

static bool key_matches(InstanceKey pattern, InstanceKey key)
{
    return pattern.kind == KEY_NONE || key_compare(pattern, key) == 0;
}

bool address_contains(const Address *pattern, const Address *address)
{
    if (pattern->type.len)
        return address_compare_resources(pattern, address) == 0 &&
               key_matches(pattern->key, address->key);
    if (pattern->depth > address->depth)
        return false;
    for (uint32_t i = 0; i < pattern->depth; i++) {
        const ModuleStep *wanted = &pattern->modules[i], *step = &address->modules[i];
        bool same_key = i + 1 == pattern->depth ? key_matches(wanted->key, step->key)
                                                : key_compare(wanted->key, step->key) == 0;
        if (!same_key || !str_equal(wanted->name, step->name))
            return false;
    }
    return true;
}

bool address_matches(const Address *pattern, const Address *address)
{
    if (pattern->type.len ? pattern->depth != address->depth : pattern->depth > address->depth)
        return false;
    for (uint32_t i = 0; i < pattern->depth; i++) {
        const ModuleStep *wanted = &pattern->modules[i], *step = &address->modules[i];
        if (!key_matches(wanted->key, step->key) || !str_equal(wanted->name, step->name))
            return false;
    }
    return pattern->type.len == 0 ||
           (pattern->is_data == address->is_data && str_equal(pattern->type, address->type) &&
            str_equal(pattern->name, address->name) && key_matches(pattern->key, address->key));
}

/* States are looked up by this text, so it must not follow a library's Unicode version. */
static bool needs_escape(gunichar c)
{
    return c < ' ' || (c >= 0x7F && c <= 0xA0) || c == 0xAD || (c >= 0x2000 && c <= 0x200F) ||
           (c >= 0x2028 && c <= 0x202F) || (c >= 0x205F && c <= 0x206F) || c == 0x3000 ||
           c == 0xFEFF;
}

static void append_quoted(GString *out, Str name)
{
    static const char named[] = "\"\\\n\r\t", names[] = "\"\\nrt";

    g_string_append_c(out, '"');
    for (const char *at = name.ptr, *end = at + name.len; at < end; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        const char *found = memchr(named, *at, sizeof named - 1);
        if (found)
            g_string_append_printf(out, "\\%c", names[found - named]);
        else if (needs_escape(c))
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
        if ((c == '$' || c == '%') && at + 1 < end && at[1] == '{')
            g_string_append_c(out, *at);
    }
    g_string_append_c(out, '"');
}

void key_append(GString *out, InstanceKey key)
{
    char digits[sizeof "[-9223372036854775808]"];
    switch (key.kind) {
    case KEY_NONE:
        break;
    case KEY_INDEX:
        g_snprintf(digits, sizeof digits, "[%" PRId64 "]", key.index);
        g_string_append(out, digits);
        break;
    case KEY_NAME:
        g_string_append_c(out, '[');
        append_quoted(out, key.name);
        g_string_append_c(out, ']');
        break;
    }
}

static Str spell(Arena *arena, const Address *address, bool with_keys)
{
    GString *out = g_string_sized_new(64);
    for (uint32_t i = 0; i < address->depth; i++) {
        g_string_append(out, i ? ".module." : "module.");
        str_append(out, address->modules[i].name);
        if (with_keys)
            key_append(out, address->modules[i].key);
    }
    if (address->type.len) {
        if (address->depth)
            g_string_append_c(out, '.');
        if (address->is_data)
            g_string_append(out, "data.");
        str_append(out, address->type);
        g_string_append_c(out, '.');
        str_append(out, address->name);
        if (with_keys)
            key_append(out, address->key);
    }
    return str_take(arena, out);
}

Str address_text(Arena *arena, const Address *address)
{
    return spell(arena, address, true);
}

Str address_block(Arena *arena, const Address *address)
{
    return spell(arena, address, false);
}

Str address_module(Arena *arena, const Address *address)
{
    return spell(arena, &(Address){.modules = address->modules, .depth = address->depth}, true);
}
