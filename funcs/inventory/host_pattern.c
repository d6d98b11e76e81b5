/* A host as an inventory names it: with ranges, and perhaps a port. */
#include "funcs/inventory/inventory.h"
#include "funcs/scan.h"

enum {
    /* Ten times the largest fleets, and still read in a second. */
    MAX_INVENTORY_HOSTS = 200 * 1000,
    /* Four times what DNS allows. Each host of a range has a copy. */
    MAX_PATTERN_LENGTH = 1024,
    MAX_RANGE_END = 100 * 1000 * 1000,
};

/* In the order in which a range goes through them. */
static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/* A range, with the text before it. */
typedef struct {
    Str before;
    int first, last, step;
    int width; /* that numbers are padded to */
    bool of_letters;
    int now;
} HostRange;

static bool parse_number(Str text, int *number)
{
    return scan_number(&text, MAX_RANGE_END, number) && text.len == 0 && *number < MAX_RANGE_END;
}

static bool parse_letter(Str text, int *index)
{
    if (text.len != 1 || !g_ascii_isalpha(text.ptr[0]))
        return false;
    *index = (int)(strchr(letters, text.ptr[0]) - letters);
    return true;
}

/* Returns what is wrong with the text between the brackets, or NULL. */
static const char *parse_range(Str text, HostRange *range)
{
    static const char form[] = "a range is written as [1:20], [01:20], [a:f] or [0:20:5]";
    Str first, last;
    if (!str_next(&text, ':', &first) || !str_next(&text, ':', &last))
        return form;
    if (first.len == 0)
        first = STR("0");
    range->step = 1;
    if (text.len && (!parse_number(text, &range->step) || range->step == 0))
        return form;

    range->of_letters = parse_letter(first, &range->first) && parse_letter(last, &range->last);
    if (!range->of_letters &&
        !(parse_number(first, &range->first) && parse_number(last, &range->last)))
        return form;
    range->width = first.len > 1 && first.ptr[0] == '0' ? (int)first.len : 0;
    if (range->width && last.len != first.len)
        return "both ends of a range with leading zeros must have as many digits";
    range->now = range->first;
    return range->first > range->last ? "a range ends before it starts" : NULL;
}

static bool has_colon_outside_brackets(Str text)
{
    int depth = 0;
    for (size_t i = 0; i < text.len; i++) {
        depth += (text.ptr[i] == '[') - (text.ptr[i] == ']');
        if (text.ptr[i] == ':' && depth == 0)
            return true;
    }
    return false;
}

/* As an IPv6 address is before a port, and unlike [a:c]x[1:2]. */
static bool is_bracketed(Str text)
{
    size_t end = 0;
    for (int depth = 0; end < text.len && (depth > 0 || end == 0); end++)
        depth += (text.ptr[end] == '[') - (text.ptr[end] == ']');
    return end == text.len && str_starts_with(text, STR("[")) && str_ends_with(text, STR("]"));
}

/* 0 if there is none. */
static int take_port(Str *pattern)
{
    const char *colon = memrchr(pattern->ptr, ':', pattern->len);
    if (!colon)
        return 0;
    Str host = str_slice(*pattern, 0, (size_t)(colon - pattern->ptr));
    int port;
    if (!parse_number(str_from(*pattern, host.len + 1), &port) || has_colon_outside_brackets(host))
        return 0;
    *pattern = is_bracketed(host) ? str_slice(host, 1, host.len - 1) : host;
    return port;
}

/* Such as the no-break space that comes with text from a web page, and looks like a separator. */
static uint32_t invisible_character(Str text)
{
    while (text.len) {
        uint32_t code = unicode_next(&text);
        if (code != ' ' && !g_unichar_isgraph(code))
            return code ? code : REPLACEMENT_CHARACTER;
    }
    return 0;
}

static bool check_pattern(const Inventory *inventory, Str pattern, FileLine where)
{
    uint32_t invisible = invisible_character(pattern);
    if (invisible)
        return inventory_fail(inventory, where,
                              "a host's name holds the invisible character U+%04X", invisible);
    if (pattern.len == 0 || pattern.len > MAX_PATTERN_LENGTH)
        return inventory_fail(inventory, where, "a host's name must have 1 to %d bytes",
                              MAX_PATTERN_LENGTH);
    return true;
}

/* Counts like an odometer. False after the last name. */
static bool advance(HostRange *ranges, size_t count)
{
    while (count--) {
        HostRange *range = &ranges[count];
        if ((range->now += range->step) <= range->last)
            return true;
        range->now = range->first;
    }
    return false;
}

static void spell_name(GString *name, const HostRange *ranges, size_t count, Str tail)
{
    g_string_truncate(name, 0);
    for (size_t i = 0; i < count; i++) {
        str_append(name, ranges[i].before);
        if (ranges[i].of_letters)
            g_string_append_c(name, letters[ranges[i].now]);
        else
            g_string_append_printf(name, "%0*d", ranges[i].width, ranges[i].now);
    }
    str_append(name, tail);
}

static bool add_host(Inventory *inventory, Group *group, Str name, const Setting *port,
                     Settings vars)
{
    bool is_new;
    InventoryHost *host = inventory_host(inventory, name, &is_new);
    if (inventory->host_count > MAX_INVENTORY_HOSTS)
        return call_fail_limit(inventory->call, "an inventory may have at most %d hosts",
                               MAX_INVENTORY_HOSTS);
    group_add_host(inventory, group, host);
    /* As in Ansible, only a host's first mention can give it a port in this way. */
    if (is_new && port->value)
        settings_add(inventory, &host->inline_vars, *port);
    for (size_t i = 0; i < vars.count; i++)
        settings_add(inventory, &host->inline_vars, vars.items[i]);
    return inventory_spend(inventory, vars.count + 1 + name.len / 8);
}

bool group_add_pattern(Inventory *inventory, Group *group, Str pattern, Settings vars,
                       FileLine where)
{
    if (!check_pattern(inventory, pattern, where))
        return false;
    int number = take_port(&pattern);
    if (!check_pattern(inventory, pattern, where))
        return false;
    Setting port = {STR("ansible_port"), number ? value_int(inventory->arena, number) : NULL,
                    where};

    HostRange *ranges = NULL;
    size_t count = 0;
    for (size_t open; (open = str_find(pattern, STR("["))) != STR_NOT_FOUND;) {
        HostRange range = {.before = scan_bytes(&pattern, open)};
        size_t close = str_find(pattern, STR("]"));
        const char *why = close == STR_NOT_FOUND
                              ? "a [ has no ]"
                              : parse_range(str_slice(pattern, 1, close), &range);
        if (why)
            return inventory_fail(inventory, where, "%s", why);
        scan_bytes(&pattern, close + 1);
        ARENA_APPEND(inventory->arena, ranges, count, range);
    }

    g_autoptr(GString) name = g_string_new(NULL);
    do {
        spell_name(name, ranges, count, pattern);
        if (!add_host(inventory, group, (Str){name->str, name->len}, &port, vars))
            return false;
    } while (advance(ranges, count));
    return true;
}
