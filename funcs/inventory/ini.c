/* Inventories in Ansible's INI format. */
#include "funcs/inventory/inventory.h"
#include "funcs/scan.h"

typedef enum {
    SECTION_HOSTS,
    SECTION_CHILDREN,
    SECTION_VARS,
} Section;

typedef struct {
    Inventory *inventory;
    FileLine where;
    Group *group;
    Section section;
} IniReader;

static bool fail(const IniReader *reader, const char *why)
{
    return inventory_fail(reader->inventory, reader->where, "%s", why);
}

static bool is_blank(uint32_t code)
{
    return code == '\v' || g_unichar_isspace(code);
}

/* Of Unicode's white space too. */
static Str trim(Str text)
{
    Str kept = {0};
    while (text.len) {
        const char *start = text.ptr;
        if (is_blank(unicode_next(&text)))
            continue;
        kept.ptr = kept.ptr ? kept.ptr : start;
        kept.len = (size_t)(text.ptr - kept.ptr);
    }
    return kept.ptr ? kept : STR("");
}

static Str scan_group_name(Str *rest)
{
    Str after = *rest;
    for (Str ahead = after; ahead.len; after = ahead) {
        uint32_t code = unicode_next(&ahead);
        if (code == ':' || code == ']' || is_blank(code))
            break;
    }
    return scan_bytes(rest, rest->len - after.len);
}

static bool is_only_comment(Str rest)
{
    rest = trim(rest);
    return rest.len == 0 || rest.ptr[0] == '#';
}

/* A line that starts with a bracket may also be a host: [::1]:2222, or [a:c].example.net. */
static bool parse_header(Str line, Str *name, Str *kind)
{
    if (!scan_char(&line, '['))
        return false;
    *name = scan_group_name(&line);
    bool has_kind = scan_char(&line, ':');
    *kind = has_kind ? scan_group_name(&line) : STR("hosts");
    return name->len && kind->len && scan_char(&line, ']') && is_only_comment(line);
}

static bool start_section(IniReader *reader, Str name, Str kind)
{
    if (str_is(kind, "hosts"))
        reader->section = SECTION_HOSTS;
    else if (str_is(kind, "children"))
        reader->section = SECTION_CHILDREN;
    else if (str_is(kind, "vars"))
        reader->section = SECTION_VARS;
    else
        return fail(reader, "a section is [GROUP], [GROUP:children] or [GROUP:vars]");
    reader->group = inventory_group(reader->inventory, name, reader->where);
    group_start_section(reader->inventory, reader->group);
    reader->group->defined |= reader->section != SECTION_VARS;
    return true;
}

static bool split_setting(Str text, Str *name, Str *value)
{
    size_t equals = str_find(text, STR("="));
    if (equals == STR_NOT_FOUND)
        return false;
    *name = str_slice(text, 0, equals);
    *value = str_from(text, equals + 1);
    return true;
}

static Setting setting_of(const IniReader *reader, Str name, Str value)
{
    return (Setting){name, python_literal_or_text(reader->inventory->arena, value), reader->where};
}

static bool has_wide_blank(Str text)
{
    while (text.len) {
        uint32_t code = unicode_next(&text);
        if (code > 0x7f && is_blank(code))
            return true;
    }
    return false;
}

static bool read_host(IniReader *reader, Str line)
{
    Str *words;
    size_t count;
    if (!split_words(reader->inventory->arena, line, &words, &count))
        return fail(reader, "a quote is not closed, or the line ends in a backslash");
    if (str_ends_with(words[0], STR(":")) && !str_ends_with(words[0], STR("::")))
        return fail(reader, "a host's name ends in a colon, with no port after it");
    if (str_find(words[0], STR("=")) != STR_NOT_FOUND && !has_wide_blank(words[0]))
        return fail(reader, "the line starts with a variable, not a host; a group's variables go "
                            "under [GROUP:vars]");

    Settings vars = {0};
    for (size_t i = 1; i < count; i++) {
        Str name, value;
        if (!split_setting(words[i], &name, &value))
            return inventory_fail(reader->inventory, reader->where,
                                  "word %zu is not NAME=VALUE; put a value that has spaces in "
                                  "quotes, and start a comment with #",
                                  i + 1);
        /* It looks like two variables, and would be read as one. */
        if (has_wide_blank(words[i]) && str_find(value, STR("=")) != STR_NOT_FOUND &&
            str_find(line, STR("\"")) == STR_NOT_FOUND && str_find(line, STR("'")) == STR_NOT_FOUND)
            return fail(reader, "variables are parted by a no-break space, not a plain one");
        settings_add(reader->inventory, &vars, setting_of(reader, name, value));
    }
    return group_add_pattern(reader->inventory, reader->group, words[0], vars, reader->where);
}

static bool read_child(IniReader *reader, Str line)
{
    Str name = scan_group_name(&line);
    if (name.len == 0 || !is_only_comment(line))
        return fail(reader, "a line under [GROUP:children] is the name of one group");
    Group *child = inventory_group(reader->inventory, name, reader->where);
    if (child->has_section)
        group_add_child(reader->inventory, reader->group, child);
    else
        ARENA_APPEND(reader->inventory->arena, child->awaited_by.items, child->awaited_by.count,
                     reader->group);
    return true;
}

static bool read_variable(IniReader *reader, Str line)
{
    Str name, value;
    if (!split_setting(line, &name, &value))
        return fail(reader, "a line under [GROUP:vars] is NAME=VALUE");
    return group_set(reader->inventory, reader->group, setting_of(reader, trim(name), trim(value)));
}

static bool read_line(IniReader *reader, Str line)
{
    line = trim(line);
    if (line.len == 0 || line.ptr[0] == '#' || line.ptr[0] == ';')
        return true;
    if (!unicode_is_valid(line) || str_has_nul(line))
        return fail(reader, "the line is not UTF-8 text; it may be Latin-1");

    Str name, kind;
    if (parse_header(line, &name, &kind))
        return start_section(reader, name, kind);
    if (line.ptr[0] == '[' && str_ends_with(line, STR("]")))
        return fail(reader, "a section's name must not be empty, or hold spaces");
    if (!inventory_spend(reader->inventory, 1))
        return false;
    switch (reader->section) {
    case SECTION_HOSTS:
        return read_host(reader, line);
    case SECTION_CHILDREN:
        return read_child(reader, line);
    case SECTION_VARS:
        return read_variable(reader, line);
    }
    g_assert_not_reached();
}

bool inventory_read_ini(Inventory *inventory, const char *file, Str text)
{
    IniReader reader = {.inventory = inventory, .where = {file}, .group = inventory->ungrouped};
    while (text.len) {
        size_t length = 0;
        while (length < text.len && text.ptr[length] != '\n' && text.ptr[length] != '\r')
            length++;
        reader.where.line++;
        if (!read_line(&reader, scan_bytes(&text, length)))
            return false;
        scan_char(&text, '\r');
        scan_char(&text, '\n');
    }
    return true;
}
