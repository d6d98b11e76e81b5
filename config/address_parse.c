/* Addresses from text and from expressions. Text has a scanner of its own because a state holds
 * an address for every instance, and starting the real parser for each would dominate loading. */
#include "config/address.h"

#include "base/unicode.h"

/* The dotted names of an address, each with the key that follows it. */
typedef struct {
    ModuleStep *items;
    size_t count;
} Parts;

static bool is_keyword(const Parts *parts, size_t at, const char *word)
{
    return at < parts->count && parts->items[at].key.kind == KEY_NONE &&
           str_is(parts->items[at].name, word);
}

/* `var.region` has the shape of an address too. */
static bool is_reserved(Str type)
{
    static const char *const words[] = {"var",   "local", "path", "terraform",
                                        "count", "each",  "self"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (str_is(type, words[i]))
            return true;
    return false;
}

/* Returns what is wrong, or NULL. */
static const char *assemble(Arena *arena, const Parts *parts, Address *address)
{
    size_t at = 0;
    while (is_keyword(parts, at, "module"))
        at += 2;
    if (at > parts->count)
        return "The word \"module\" must be followed by a module's name";

    ModuleStep *modules = at ? ARENA_ARRAY(arena, ModuleStep, at / 2) : NULL;
    for (size_t i = 0; i < at / 2; i++)
        modules[i] = parts->items[2 * i + 1];
    *address = (Address){.modules = modules, .depth = (uint32_t)(at / 2)};
    if (at == parts->count)
        return NULL;

    address->is_data = is_keyword(parts, at, "data");
    at += address->is_data || (is_keyword(parts, at, "resource") && parts->count - at > 2);
    if (at < parts->count && is_reserved(parts->items[at].name))
        return "Only a resource, a data source or a module has an address";
    if (parts->count - at < 2)
        return "A resource is named by its type and its name";
    if (parts->count - at > 2)
        return "It must end at the resource or its instance, and name no attribute";
    if (parts->items[at].key.kind != KEY_NONE)
        return "A key goes after the resource's name, not after its type";
    address->type = parts->items[at].name;
    address->name = parts->items[at + 1].name;
    address->key = parts->items[at + 1].key;
    return NULL;
}

static bool skip(Str *rest, char c)
{
    bool found = rest->len && rest->ptr[0] == c;
    *rest = str_from(*rest, found);
    return found;
}

static Str scan_name(Str *rest)
{
    size_t length = 0;
    while (length < rest->len) {
        char c = rest->ptr[length];
        if (!g_ascii_isalnum(c) && c != '_' && c != '-' && !(c & 0x80))
            break;
        length++;
    }
    Str name = str_slice(*rest, 0, length);
    *rest = str_from(*rest, length);
    return name;
}

/* What follows a backslash. */
static bool scan_escape(Str *rest, GString *out)
{
    static const char names[] = "\"\\nrt", named[] = "\"\\\n\r\t";
    size_t digits = skip(rest, 'u') ? 4 : skip(rest, 'U') ? 8 : 0;

    if (!digits) {
        const char *found = rest->len ? memchr(names, rest->ptr[0], sizeof names - 1) : NULL;
        if (found)
            g_string_append_c(out, named[found - names]);
        return found && skip(rest, *found);
    }
    gunichar c = 0;
    for (; digits && rest->len && g_ascii_isxdigit(rest->ptr[0]); digits--) {
        c = c * 16 + (gunichar)g_ascii_xdigit_value(rest->ptr[0]);
        *rest = str_from(*rest, 1);
    }
    if (digits || !g_unichar_validate(c))
        return false;
    g_string_append_unichar(out, c);
    return true;
}

/* What follows an opening quote. */
static bool scan_string(Arena *arena, Str *rest, Str *text)
{
    GString *out = g_string_new("");
    bool ok = true;
    while (ok && rest->len && rest->ptr[0] != '"') {
        if (skip(rest, '\\')) {
            ok = scan_escape(rest, out);
            continue;
        }
        bool doubled = str_starts_with(*rest, STR("$${")) || str_starts_with(*rest, STR("%%{"));
        g_string_append_c(out, rest->ptr[0]);
        *rest = str_from(*rest, 1 + doubled);
    }
    *text = unicode_nfc(arena, str_take(arena, out));
    return ok && skip(rest, '"');
}

/* What follows an opening bracket. Returns what is wrong, or NULL. */
static const char *scan_key(Arena *arena, Str *rest, InstanceKey *key)
{
    *rest = str_trim(*rest);
    if (skip(rest, '"')) {
        key->kind = KEY_NAME;
        if (!scan_string(arena, rest, &key->name))
            return "A quoted key is not closed, or has a bad escape";
    } else if (rest->len && g_ascii_isdigit(rest->ptr[0])) {
        key->kind = KEY_INDEX;
        for (; rest->len && g_ascii_isdigit(rest->ptr[0]); *rest = str_from(*rest, 1)) {
            if (key->index >= INT64_MAX / 10)
                return "An index is too large";
            key->index = key->index * 10 + (rest->ptr[0] - '0');
        }
    } else {
        return "A key is a whole number or a quoted string. A shell removes double quotes unless "
               "the address is in single quotes, as in 'task.web[\"a\"]'";
    }
    *rest = str_trim(*rest);
    return skip(rest, ']') ? NULL : "A key must be followed by \"]\"";
}

static const char *scan_parts(Arena *arena, Str rest, Parts *parts)
{
    size_t most = 1;
    for (size_t i = 0; i < rest.len; i++)
        most += rest.ptr[i] == '.';
    parts->items = g_new0(ModuleStep, most);
    if (!unicode_is_valid(rest))
        return "It is not valid UTF-8";

    do {
        ModuleStep *part = &parts->items[parts->count++];
        part->name = scan_name(&rest);
        if (!part->name.len || g_ascii_isdigit(part->name.ptr[0]))
            return "A name is missing";
        const char *problem = skip(&rest, '[') ? scan_key(arena, &rest, &part->key) : NULL;
        if (problem)
            return problem;
    } while (skip(&rest, '.'));
    return rest.len ? "Names are joined by dots, and each has at most one key" : NULL;
}

static void explain(Diag *diag, const char *problem)
{
    diag_detail(diag, "%s.", problem);
    diag_hint(diag, "An address looks like task.web, task.web[0] or module.db[\"a\"].task.node.");
}

bool address_parse(Arena *arena, Str text, Address *address, Diags *diags)
{
    Parts parts = {0};
    const char *problem = scan_parts(arena, str_copy(arena, str_trim(text)), &parts);
    if (!problem)
        problem = assemble(arena, &parts, address);
    g_free(parts.items);
    if (problem)
        explain(diag_error(diags, NO_SPAN, "Invalid address: %.*s", STR_ARG(text)), problem);
    return !problem;
}

static bool literal_key(const Expr *expr, InstanceKey *key)
{
    if (expr_is_string(expr, &key->name)) {
        key->kind = KEY_NAME;
        return true;
    }
    if (expr->kind != EXPR_LITERAL || expr->literal->type->kind != TYPE_NUMBER ||
        expr->literal->flags & VALUE_BIG)
        return false;
    *key = (InstanceKey){.kind = KEY_INDEX, .index = expr->literal->integer};
    return true;
}

static const char *collect_parts(Arena *arena, const Expr *expr, Parts *parts)
{
    ModuleStep part = {0};
    if (expr->kind == EXPR_INDEX) {
        if (!literal_key(expr->index.key, &part.key))
            return "A key must be a whole number or a string, written out";
        expr = expr->index.collection;
    }

    if (expr->kind == EXPR_NAME) {
        part.name = expr->name;
    } else if (expr->kind == EXPR_ATTRIBUTE) {
        const char *problem = collect_parts(arena, expr->attribute.object, parts);
        if (problem)
            return problem;
        part.name = expr->attribute.name.text;
    } else {
        return "It must be written out, with no quotes around it and nothing to evaluate";
    }
    ARENA_APPEND(arena, parts->items, parts->count, part);
    return NULL;
}

bool address_from_expr(Arena *arena, const Expr *expr, Address *address, Diags *diags)
{
    if (expr->kind == EXPR_ERROR)
        return false;
    Parts parts = {0};
    const char *problem = collect_parts(arena, expr, &parts);
    if (!problem)
        problem = assemble(arena, &parts, address);
    if (problem)
        explain(diag_error(diags, expr->span, "Invalid address"), problem);
    return !problem;
}
