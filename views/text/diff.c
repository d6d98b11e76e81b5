#include "views/text/diff.h"

#include "base/edits.h"
#include "value/json.h"
#include "value/limits.h"
#include "value/number.h"
#include "value/print.h"
#include "views/terminal.h"

enum {
    /* What stays in sight on each side of a change. */
    CONTEXT_ITEMS = 1,
    CONTEXT_LINES = 3,
};

const Value diff_write_only = {.type = &type_bool};

static void show(DiffView *view, int level, const Value *before, const Value *after);
static void show_whole(DiffView *view, int level, Sign sign, const Value *value);

void diff_put_styled(DiffView *view, const char *style, Str text)
{
    if (view->color)
        diff_put(view, style);
    terminal_append_unmasked(view->out, text);
    if (view->color)
        diff_put(view, STYLE_RESET);
}

static void put_spaces(DiffView *view, size_t count)
{
    g_string_set_size(view->out, view->out->len + count);
    memset(view->out->str + view->out->len - count, ' ', count);
}

void diff_indent(DiffView *view, int level, Sign sign)
{
    static const char *const signs[] = {"  ", "+ ", "- ", "~ "};
    static const char *const styles[] = {"", STYLE_GREEN, STYLE_RED, STYLE_YELLOW};
    put_spaces(view, 4 * (size_t)level + 2);
    if (view->color && sign != SIGN_SAME)
        diff_put_styled(view, styles[sign], str_of(signs[sign]));
    else
        diff_put(view, signs[sign]);
}

void diff_put_hidden(DiffView *view, int level, size_t count, const char *noun)
{
    if (count == 0)
        return;
    diff_indent(view, level, SIGN_SAME);
    const char *plural = count == 1 ? "" : "s";
    diff_put_styled(
        view, STYLE_DIM,
        str_printf(view->scratch, "# (%zu unchanged %s%s hidden)", count, noun, plural));
    diff_put(view, "\n");
}

void diff_put_block_label(DiffView *view, Str label)
{
    print_go_quoted(g_string_append_c(view->out, ' '), label);
}

static void put_end(DiffView *view, int level, const char *bracket)
{
    diff_indent(view, level, SIGN_SAME);
    diff_put(view, bracket);
}

static bool is_same(const Value *a, const Value *b)
{
    return a == b || (value_is_null(a) && value_is_null(b)) ||
           (value_is_wholly_known(b) && value_identical(a, b) && value_same_marks(a, b));
}

Sign diff_sign(const Value *before, const Value *after)
{
    if (!before || !after)
        return after ? SIGN_ADD : SIGN_REMOVE;
    return is_same(before, after) ? SIGN_SAME : SIGN_CHANGE;
}

/* Providers on the older SDK cannot tell null from "". */
static bool is_blank(const Value *value)
{
    return !value ||
           (value_is_present(value) && value->type->kind == TYPE_STRING && !value->length);
}

bool diff_are_alike(const Value *before, const Value *after)
{
    bool are_objects = value_has_items(before) && value_has_items(after) &&
                       before->type->kind == TYPE_OBJECT && after->type->kind == TYPE_OBJECT &&
                       before->length == after->length && value_marks(before) == value_marks(after);
    for (size_t i = 0; are_objects && i < before->length; i++) {
        const Value *old = before->items[i], *new = after->items[i];
        if (!str_equal(before->keys[i], after->keys[i]) ||
            !(is_same(old, new) || (is_blank(old) && value_is_null(new))))
            return false;
    }
    return are_objects || is_same(before, after);
}

/* Two sequences side by side: the items of lists, or the lines of strings. */
typedef struct Pair Pair;
struct Pair {
    DiffView *view;
    int level;
    const void *from, *to;
    size_t from_count, to_count;
    EditsEqual *equal;
    /* Shows an item of either, or of both; the other's number is STR_NOT_FOUND. */
    void (*show)(const Pair *pair, size_t from, size_t to);
    /* Whether an item was edited into another, rather than replaced. May be NULL. */
    bool (*related)(const Pair *pair, size_t from, size_t to);
    size_t context;
    bool hides_all; /* that stay, even one */
    const char *noun;
};

static void show_common(const Pair *pair, size_t from, size_t to, size_t count)
{
    bool is_first = from == 0 && to == 0;
    bool is_last = from + count == pair->from_count && to + count == pair->to_count;
    size_t head = is_first ? 0 : pair->context, tail = is_last ? 0 : pair->context;

    /* A note that hides a single line would save nothing. */
    if (count <= head + tail + 1 && !pair->hides_all)
        head = count;
    for (size_t i = 0; i < count; i++) {
        if (i == head) {
            diff_put_hidden(pair->view, pair->level, count - head - tail, pair->noun);
            i = count - tail;
        }
        if (i < count)
            pair->show(pair, from + i, to + i);
    }
}

static void show_pair(const Pair *pair)
{
    Edits edits =
        edits_find(pair->view->scratch, pair->from_count, pair->to_count, pair->equal, pair);
    size_t from = 0, to = 0;

    while (from < pair->from_count || to < pair->to_count) {
        bool removed = from < pair->from_count && edits.removed[from];
        bool added = to < pair->to_count && edits.added[to];
        if (removed && added && pair->related && pair->related(pair, from, to)) {
            pair->show(pair, from++, to++);
        } else if (removed) {
            pair->show(pair, from++, STR_NOT_FOUND);
        } else if (added) {
            pair->show(pair, STR_NOT_FOUND, to++);
        } else {
            size_t count = 0;
            while (from + count < pair->from_count && to + count < pair->to_count &&
                   !edits.removed[from + count] && !edits.added[to + count])
                count++;
            show_common(pair, from, to, count);
            from += count;
            to += count;
        }
    }
}

static bool is_multiline(const Value *value)
{
    return value->type->kind == TYPE_STRING && value->length &&
           memchr(value->text, '\n', value->length - 1);
}

/* Without their line feeds. */
static Str *split_lines(Arena *arena, Str text, size_t *count)
{
    Str *lines = NULL;
    for (Str line; str_next(&text, '\n', &line);)
        ARENA_APPEND(arena, lines, *count, line);
    return lines;
}

static void put_line(DiffView *view, int level, Sign sign, Str line)
{
    bool has_return = str_ends_with(line, STR("\r"));
    diff_indent(view, level, sign);
    terminal_append_unmasked(view->out, str_slice(line, 0, line.len - has_return));
    if (has_return)
        diff_put_styled(view, STYLE_DIM, STR("\\r"));
    diff_put(view, "\n");
}

static bool lines_equal(const void *context, size_t from, size_t to)
{
    const Pair *pair = context;
    return str_equal(((const Str *)pair->from)[from], ((const Str *)pair->to)[to]);
}

static void show_line(const Pair *pair, size_t from, size_t to)
{
    if (from == STR_NOT_FOUND)
        put_line(pair->view, pair->level, SIGN_ADD, ((const Str *)pair->to)[to]);
    else
        put_line(pair->view, pair->level, to == STR_NOT_FOUND ? SIGN_REMOVE : SIGN_SAME,
                 ((const Str *)pair->from)[from]);
}

static void show_line_diff(DiffView *view, int level, Str before, Str after)
{
    Pair pair = {
        view,          level + 1, .equal = lines_equal, .show = show_line, .context = CONTEXT_LINES,
        .noun = "line"};
    pair.from = split_lines(view->scratch, before, &pair.from_count);
    pair.to = split_lines(view->scratch, after, &pair.to_count);
    diff_put(view, "<<-EOT\n");
    show_pair(&pair);

    bool ends_line = str_ends_with(after, STR("\n"));
    if (before.len && after.len && ends_line != str_ends_with(before, STR("\n"))) {
        diff_indent(view, level + 1, ends_line ? SIGN_ADD : SIGN_REMOVE);
        diff_put_styled(view, STYLE_DIM, STR("# (the newline at the end)\n"));
    }
    put_end(view, level, "EOT");
}

static bool items_equal(const void *context, size_t from, size_t to)
{
    const Pair *pair = context;
    return is_same(((const Value *const *)pair->from)[from], ((const Value *const *)pair->to)[to]);
}

static bool items_alike(const void *context, size_t from, size_t to)
{
    const Pair *pair = context;
    return diff_are_alike(((const Value *const *)pair->from)[from],
                          ((const Value *const *)pair->to)[to]);
}

/* An item that has become sensitive is paired too, or its removal would show the secret. */
static bool items_related(const Pair *pair, size_t from, size_t to)
{
    const Value *before = ((const Value *const *)pair->from)[from];
    const Value *after = ((const Value *const *)pair->to)[to];
    return value_has_sensitive(before) || value_has_sensitive(after) ||
           (type_is_mapping(before->type) && type_is_mapping(after->type));
}

static void show_item(const Pair *pair, size_t from, size_t to)
{
    const Value *before = from == STR_NOT_FOUND ? NULL : ((const Value *const *)pair->from)[from];
    const Value *after = to == STR_NOT_FOUND ? NULL : ((const Value *const *)pair->to)[to];
    DiffView *view = pair->view;
    DiffPart part =
        diff_enter(view, before && after ? value_int(view->scratch, (int64_t)to) : NULL);
    diff_indent(view, pair->level, diff_sign(before, after));
    show(view, pair->level, before, after);
    diff_put(view, ",\n");
    diff_leave(view, &part);
}

static void show_item_diff(DiffView *view, int level, const Value *before, const Value *after)
{
    bool is_set = after->type->kind == TYPE_SET;
    bool is_providers_set = is_set && view->is_providers;
    diff_put(view, "[\n");
    show_pair(&(Pair){
        .view = view,
        .level = level + 1,
        .from = before->items,
        .to = after->items,
        .from_count = before->length,
        .to_count = after->length,
        .equal = is_providers_set ? items_alike : items_equal,
        .show = show_item,
        .related = is_providers_set ? NULL : items_related,
        .context = is_set ? 0 : CONTEXT_ITEMS,
        .hides_all = is_providers_set,
        .noun = "element",
    });
    put_end(view, level, "]");
}

typedef struct {
    Str key;
    Str label;
    const Value *before, *after;
} Member;

typedef struct {
    Member *items;
    size_t count;
    size_t width; /* of the longest label */
} Members;

static Str label_of(Arena *arena, Str key, bool in_map)
{
    bool is_name = !in_map && key.len && !g_ascii_isdigit(key.ptr[0]);
    for (size_t i = 0; is_name && i < key.len; i++)
        is_name = g_ascii_isalnum(key.ptr[i]) || key.ptr[i] == '_' || key.ptr[i] == '-';
    if (is_name)
        return key;
    GString *quoted = g_string_new(NULL);
    print_go_quoted(quoted, key);
    return str_take(arena, quoted);
}

static size_t columns(Str label)
{
    return (size_t)g_utf8_strlen(label.ptr, (gssize)label.len);
}

static const Value *item_at(const Value *mapping, size_t index, bool skip_nulls)
{
    return skip_nulls && value_is_null(mapping->items[index]) ? NULL : mapping->items[index];
}

/* Merges the sorted keys of two mappings, either of which may be NULL. */
static Members pair_members(Arena *arena, const Value *before, const Value *after, bool skip_nulls)
{
    size_t from_count = before ? before->length : 0, to_count = after ? after->length : 0;
    Members members = {ARENA_ARRAY(arena, Member, from_count + to_count)};

    for (size_t from = 0, to = 0; from < from_count || to < to_count;) {
        int order = from == from_count ? 1
                    : to == to_count   ? -1
                                       : str_compare(before->keys[from], after->keys[to]);
        const Value *owner = order < 0 ? before : after;
        Member member = {owner->keys[order < 0 ? from : to]};
        member.before = order <= 0 ? item_at(before, from++, skip_nulls) : NULL;
        member.after = order >= 0 ? item_at(after, to++, skip_nulls) : NULL;
        if (!member.before && !member.after)
            continue;
        member.label = label_of(arena, member.key, owner->type->kind == TYPE_MAP);
        members.width = MAX(members.width, columns(member.label));
        members.items[members.count++] = member;
    }
    return members;
}

static void put_label(DiffView *view, int level, Sign sign, Str label, size_t width)
{
    diff_indent(view, level, sign);
    str_append(view->out, label);
    put_spaces(view, width - MIN(width, columns(label)));
    diff_put(view, " = ");
}

void diff_member(DiffView *view, int level, Str name, size_t width, const Value *before,
                 const Value *after)
{
    put_label(view, level, diff_sign(before, after), name, width);
    show(view, level, before, after);
    if (!after)
        diff_put_styled(view, STYLE_DIM, STR(" -> null"));
    diff_put(view, "\n");
}

static bool identifies(const DiffView *view, Str name)
{
    return str_is(name, "id") || str_is(name, "name") ||
           str_is(name, view->is_providers ? "tags" : "filename");
}

static void show_member_diffs(DiffView *view, int level, const Value *before, const Value *after,
                              bool is_body)
{
    bool is_map = after && after->type->kind == TYPE_MAP;
    bool has_schema = view->is_providers && !is_map;
    Members members = pair_members(view->scratch, before, after, is_body || has_schema);
    size_t hidden = 0;

    for (size_t i = 0; i < members.count; i++) {
        const Member *member = &members.items[i];
        bool is_unset = has_schema && !(view->is_update && before && after) &&
                        is_blank(member->before) && is_blank(member->after);
        bool stays = diff_sign(member->before, member->after) == SIGN_SAME;
        if (!view->shows_all &&
            (is_unset || (stays && (is_map || !identifies(view, member->key))))) {
            hidden++;
            continue;
        }
        DiffPart part = diff_enter(view, value_string(view->scratch, member->key));
        bool was_unset = has_schema && is_blank(member->before) && !is_blank(member->after) &&
                         !(member->before && value_is_sensitive(member->before));
        diff_member(view, level, member->label, members.width, was_unset ? NULL : member->before,
                    member->after);
        diff_leave(view, &part);
    }
    diff_put_hidden(view, level, hidden, is_map ? "element" : "attribute");
}

static void show_members(DiffView *view, int level, Sign sign, const Value *value)
{
    bool has_schema = view->is_providers && value->type->kind == TYPE_OBJECT;
    Members members = pair_members(view->scratch, NULL, value, has_schema);
    size_t hidden = 0;
    for (size_t i = 0; i < members.count; i++) {
        const Member *member = &members.items[i];
        if (has_schema && sign != SIGN_SAME && is_blank(member->after)) {
            hidden++;
            continue;
        }
        put_label(view, level, sign, member->label, members.width);
        show_whole(view, level, sign, member->after);
        diff_put(view, "\n");
    }
    diff_put_hidden(view, level, hidden, "attribute");
}

/* The object or array in a string that jsonencode may have made, or NULL. Only a provider's is
 * taken for one whatever its layout, since a file's own lines say more. */
static const Value *decoded_json(const DiffView *view, const Value *string)
{
    if (is_multiline(string) && !view->is_providers)
        return NULL;
    const Json *json = json_parse(view->scratch, value_text(string), &(JsonError){0});
    const Value *value = json && json->count ? value_from_json(view->scratch, json) : NULL;
    return value && !limit_value(value) ? value : NULL;
}

/* No schema is behind what a string holds. */
static void show_json(DiffView *view, int level, Sign sign, const Value *before, const Value *after)
{
    bool is_providers = view->is_providers;
    bool only_layout_differs = sign == SIGN_CHANGE && is_same(before, after);
    view->is_providers = false;
    diff_put(view, only_layout_differs ? "jsonencode( # whitespace changes\n" : "jsonencode(\n");
    diff_indent(view, level + 1, sign == SIGN_CHANGE && !only_layout_differs ? sign : SIGN_SAME);
    if (sign == SIGN_CHANGE)
        show(view, level + 1, before, after);
    else
        show_whole(view, level + 1, sign, after);
    diff_put(view, "\n");
    put_end(view, level, ")");
    view->is_providers = is_providers;
}

static void show_string(DiffView *view, int level, Sign sign, const Value *value)
{
    const Value *json = view->is_providers ? decoded_json(view, value) : NULL;
    if (json) {
        show_json(view, level, sign, NULL, json);
        return;
    }
    if (!is_multiline(value)) {
        print_go_quoted(view->out, value_text(value));
        return;
    }
    diff_put(view, "<<-EOT\n");
    for (Str rest = value_text(value), line; str_next(&rest, '\n', &line);)
        put_line(view, level + 1, SIGN_SAME, line);
    put_end(view, level, "EOT");
}

/* With `sign` on every line within it. */
static void show_whole(DiffView *view, int level, Sign sign, const Value *value)
{
    if (value == &diff_write_only) {
        diff_put(view, "(write-only attribute)");
    } else if (value_is_sensitive(value)) {
        diff_put(view, "(sensitive value)");
    } else if (!value_is_present(value)) {
        diff_put(view, value_is_null(value) ? "null" : "(known after apply)");
    } else if (value->type->kind == TYPE_BOOL) {
        diff_put(view, value->boolean ? "true" : "false");
    } else if (value->type->kind == TYPE_NUMBER) {
        number_append(view->out, value);
    } else if (value->type->kind == TYPE_STRING) {
        show_string(view, level, sign, value);
    } else if (value->length == 0) {
        diff_put(view, type_is_mapping(value->type) ? "{}" : "[]");
    } else if (type_is_mapping(value->type)) {
        diff_put(view, "{\n");
        show_members(view, level + 1, sign, value);
        put_end(view, level, "}");
    } else {
        diff_put(view, "[\n");
        for (size_t i = 0; i < value->length; i++) {
            diff_indent(view, level + 1, sign);
            show_whole(view, level + 1, sign, value->items[i]);
            diff_put(view, ",\n");
        }
        put_end(view, level, "]");
    }
}

/* False if the two are best shown whole. */
static bool show_string_diff(DiffView *view, int level, const Value *before, const Value *after)
{
    const Value *from = decoded_json(view, before);
    const Value *to = from ? decoded_json(view, after) : NULL;
    if (to && (view->is_providers || !is_same(from, to)))
        show_json(view, level, SIGN_CHANGE, from, to);
    else if (is_multiline(before) || is_multiline(after))
        show_line_diff(view, level, value_text(before), value_text(after));
    else
        return false;
    return true;
}

/* False if the two have nothing in common. */
static bool show_inner_diff(DiffView *view, int level, const Value *before, const Value *after)
{
    if (!value_is_present(before) || !value_is_present(after))
        return false;
    if (before->type->kind == TYPE_STRING && after->type->kind == TYPE_STRING)
        return show_string_diff(view, level, before, after);
    if (type_is_sequence(before->type) && type_is_sequence(after->type)) {
        show_item_diff(view, level, before, after);
        return true;
    }
    if (!type_is_mapping(before->type) || !type_is_mapping(after->type))
        return false;
    diff_put(view, "{\n");
    show_member_diffs(view, level + 1, before, after, false);
    put_end(view, level, "}");
    return true;
}

static void show(DiffView *view, int level, const Value *before, const Value *after)
{
    Sign sign = diff_sign(before, after);
    if (!before || !after || sign == SIGN_SAME) {
        show_whole(view, level, sign, after ? after : before);
    } else if (value_is_sensitive(before) || value_is_sensitive(after)) {
        diff_put(view, "(sensitive value)");
    } else if (!show_inner_diff(view, level, before, after)) {
        show_whole(view, level, SIGN_REMOVE, before);
        diff_put_styled(view, STYLE_YELLOW, STR(" -> "));
        show_whole(view, level, SIGN_ADD, after);
    }
}

void diff_attributes(DiffView *view, int level, const Value *before, const Value *after)
{
    show_member_diffs(view, level, before, after, true);
}
