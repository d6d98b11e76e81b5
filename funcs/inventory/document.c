#include "funcs/inventory/document.h"

#include "base/json.h"
#include "base/source.h"
#include "funcs/builtin.h"
#include "funcs/inventory/scalar.h"
#include "funcs/scan.h"
#include "value/convert.h"
#include "value/json.h"

#include <yaml.h>

typedef struct {
    Inventory *inventory;
    Arena *arena;
    const char *file;
    yaml_parser_t parser;
    yaml_event_t event;  /* the latest */
    GHashTable *anchors; /* of the nodes that are complete */
} Loader;

static void *fail(const Loader *loader, const char *why)
{
    FileLine where = {loader->file, loader->event.start_mark.line + 1};
    return inventory_fail(loader->inventory, where, "%s", why);
}

static const Node *node_new(Inventory *inventory, Node node)
{
    if (!node.value)
        return NULL;
    /* Aliases share their values, so a few lines can describe billions. */
    if (!inventory_spend(inventory, node.count + 1) ||
        !call_within(inventory->call, limit_value(node.value)))
        return NULL;
    return arena_copy(inventory->arena, &node, sizeof node);
}

/* A repeated key keeps its first place and its last value. */
static size_t drop_repeats(Member *members, size_t count)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        Member *place = g_hash_table_lookup(firsts, members[i].key.ptr);
        if (!place)
            g_hash_table_insert(firsts, (char *)members[i].key.ptr, place = &members[kept++]);
        *place = members[i];
    }
    return kept;
}

static const Node *mapping_new(Inventory *inventory, Member *members, size_t count)
{
    Entry *entries = ARENA_ARRAY(inventory->arena, Entry, count);
    for (size_t i = 0; i < count; i++) {
        members[i].key = str_copy(inventory->arena, members[i].key);
        entries[i] = (Entry){members[i].key, members[i].node->value};
    }
    const Value *value = value_object(inventory->arena, entries, count);
    if (value->length != count)
        count = drop_repeats(members, count);
    return node_new(inventory, (Node){value, members, count});
}

static bool next_event(Loader *loader)
{
    const yaml_parser_t *parser = &loader->parser;
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return true;
    FileLine where = {loader->file,
                      parser->error == YAML_READER_ERROR ? 0 : parser->problem_mark.line + 1};
    return inventory_fail(loader->inventory, where, "this is not YAML: %s%s%s",
                          parser->problem ? parser->problem : "memory ran out",
                          parser->context ? " " : "", parser->context ? parser->context : "");
}

static Str scalar_text(const Loader *loader)
{
    return str_copy(loader->arena, (Str){(const char *)loader->event.data.scalar.value,
                                         loader->event.data.scalar.length});
}

static const Value *tagged_scalar(Loader *loader, const char *tag, Str text)
{
    if (strcmp(tag, "!vault") == 0 || strcmp(tag, "!vault-encrypted") == 0)
        return inventory_fail_vaulted(loader->inventory,
                                      (FileLine){loader->file, loader->event.start_mark.line + 1});
    bool is_literal = strcmp(tag, "!unsafe") == 0;
    if (is_literal || strcmp(tag, YAML_STR_TAG) == 0) {
        const Value *string = value_string(loader->arena, text);
        if (is_literal)
            g_hash_table_add(loader->inventory->literal, (void *)string);
        return string;
    }

    const Value *value = scalar_resolve(loader->arena, text);
    if (strcmp(tag, YAML_INT_TAG) == 0 || strcmp(tag, YAML_FLOAT_TAG) == 0)
        value = value_convert(loader->arena, value, &type_number, NULL);
    else if (strcmp(tag, YAML_BOOL_TAG) == 0)
        value = value_convert(loader->arena, value, &type_bool, NULL);
    else if (strcmp(tag, YAML_NULL_TAG) != 0 && strcmp(tag, YAML_TIMESTAMP_TAG) != 0)
        return fail(loader, "a value has a tag that is not supported");
    return value ? value : fail(loader, "a value does not suit its tag");
}

static const Value *read_scalar(Loader *loader)
{
    const char *tag = (const char *)loader->event.data.scalar.tag;
    if (tag && strcmp(tag, "!") != 0)
        return tagged_scalar(loader, tag, scalar_text(loader));
    if (loader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        return scalar_resolve(loader->arena, scalar_text(loader));
    return value_string(loader->arena, scalar_text(loader));
}

static const Node *read_node(Loader *loader, int depth);

static const Node *read_sequence(Loader *loader, int depth)
{
    Node node = {0};
    while (next_event(loader)) {
        if (loader->event.type == YAML_SEQUENCE_END_EVENT) {
            const Value **items = ARENA_ARRAY(loader->arena, const Value *, node.count);
            for (size_t i = 0; i < node.count; i++)
                items[i] = node.members[i].node->value;
            node.value = value_tuple(loader->arena, items, node.count);
            return node_new(loader->inventory, node);
        }
        Member item = {.node = read_node(loader, depth + 1)};
        if (!item.node)
            break;
        ARENA_APPEND(loader->arena, node.members, node.count, item);
    }
    return NULL;
}

static bool add_members(Loader *loader, Node *to, const Node *from)
{
    for (size_t i = 0; i < from->count; i++)
        ARENA_APPEND(loader->arena, to->members, to->count, from->members[i]);
    return inventory_spend(loader->inventory, from->count);
}

/* What `<<` is given: a mapping, or a list of them in which the first wins. */
static bool merge(Loader *loader, Node *merged, const Node *given)
{
    if (node_is_mapping(given))
        return add_members(loader, merged, given);
    bool ok = given->value->type->kind == TYPE_TUPLE;
    for (size_t i = given->count; ok && i--;) {
        ok = node_is_mapping(given->members[i].node);
        if (ok && !add_members(loader, merged, given->members[i].node))
            return false;
    }
    return ok || fail(loader, "<< must be given a mapping, or a list of mappings");
}

static bool read_key(Loader *loader, int depth, Member *member)
{
    bool is_scalar = loader->event.type == YAML_SCALAR_EVENT;
    member->line = loader->event.start_mark.line + 1;
    const Node *key = read_node(loader, depth);
    if (!key)
        return false;
    if (value_has_items(key->value))
        return fail(loader, "a key is a list or a mapping; a value that starts with {{ needs "
                            "quotes around it");
    member->key = scalar_key(loader->arena, key->value);
    member->spelling = is_scalar ? scalar_text(loader) : member->key;
    return true;
}

static const Node *read_mapping(Loader *loader, int depth)
{
    Node merged = {0}, own = {0};
    while (next_event(loader)) {
        if (loader->event.type == YAML_MAPPING_END_EVENT) {
            if (merged.count && !add_members(loader, &merged, &own))
                break;
            const Node *all = merged.count ? &merged : &own;
            return mapping_new(loader->inventory, all->members, all->count);
        }
        bool is_plain =
            loader->event.type == YAML_SCALAR_EVENT && loader->event.data.scalar.plain_implicit;
        Member member = {0};
        if (!read_key(loader, depth + 1, &member) || !next_event(loader) ||
            !(member.node = read_node(loader, depth + 1)))
            break;
        if (!is_plain || !str_is(member.key, "<<"))
            ARENA_APPEND(loader->arena, own.members, own.count, member);
        else if (!merge(loader, &merged, member.node))
            break;
    }
    return NULL;
}

static const Node *read_collection(Loader *loader, int depth, const yaml_char_t *tag)
{
    static const char *const tags[] = {"!", "!unsafe", YAML_MAP_TAG, YAML_SEQ_TAG, NULL};
    if (tag && !g_strv_contains(tags, (const char *)tag))
        return fail(loader, "a value has a tag that is not supported");
    if (depth > MAX_VALUE_DEPTH)
        return call_fail_limit(loader->inventory->call, "YAML may be nested at most %d deep",
                               MAX_VALUE_DEPTH);
    return loader->event.type == YAML_MAPPING_START_EVENT ? read_mapping(loader, depth)
                                                          : read_sequence(loader, depth);
}

/* The node that starts with the latest event. */
static const Node *read_node(Loader *loader, int depth)
{
    const yaml_event_t *event = &loader->event;
    const Node *node;
    if (event->type == YAML_ALIAS_EVENT) {
        node = g_hash_table_lookup(loader->anchors, event->data.alias.anchor);
        return node ? node : fail(loader, "an alias has no anchor before it");
    }

    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_mapping = event->type == YAML_MAPPING_START_EVENT;
    const yaml_char_t *given = is_scalar    ? event->data.scalar.anchor
                               : is_mapping ? event->data.mapping_start.anchor
                                            : event->data.sequence_start.anchor;
    const char *anchor = given ? str_copy(loader->arena, str_of((const char *)given)).ptr : NULL;
    if (is_scalar)
        node = node_new(loader->inventory, (Node){read_scalar(loader)});
    else
        node = read_collection(loader, depth,
                               is_mapping ? event->data.mapping_start.tag
                                          : event->data.sequence_start.tag);
    if (node && anchor)
        g_hash_table_insert(loader->anchors, (char *)anchor, (void *)node);
    return node;
}

static const Node *read_stream(Loader *loader)
{
    const Node *root = NULL;
    while (next_event(loader)) {
        if (loader->event.type == YAML_STREAM_END_EVENT)
            return root ? root
                        : node_new(loader->inventory,
                                   (Node){value_null(loader->arena, &type_dynamic)});
        if (loader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (root)
            return fail(loader, "a second document starts");
        if (!next_event(loader) || !(root = read_node(loader, 0)))
            break;
    }
    return NULL;
}

/* Only an inventory's objects are walked, so arrays need no nodes for their items. */
static const Node *from_json(Inventory *inventory, const Source *source, const Json *json)
{
    Arena *arena = inventory->arena;
    if (json->kind != JSON_OBJECT) {
        const Value *value = value_from_json(arena, json);
        return value ? node_new(inventory, (Node){value})
                     : call_fail_limit(inventory->call, "%s", limit_number);
    }
    Member *members = ARENA_ARRAY(arena, Member, json->count);
    for (size_t i = 0; i < json->count; i++) {
        const Json *key = json->items[i]->key;
        size_t line = source_line_at(source, key->start);
        if (str_is(key->text, "__ansible_vault"))
            return inventory_fail_vaulted(inventory, (FileLine){source->name, line});
        members[i] = (Member){unicode_nfc(arena, key->text), key->text, line,
                              from_json(inventory, source, json->items[i])};
        if (!members[i].node)
            return NULL;
    }
    return mapping_new(inventory, members, json->count);
}

/* JSON is tried first, since YAML reads some of it differently: 1e3, tabs, surrogate pairs. */
const Node *document_read(Inventory *inventory, const char *file, Str text)
{
    size_t valid = unicode_valid_length(text);
    if (valid < text.len)
        return inventory_fail(inventory, (FileLine){file, line_number(text, valid)},
                              "the line is not UTF-8 text; it may be Latin-1");
    JsonError not_json;
    const Json *json = json_parse(inventory->arena, text, &not_json);
    if (json)
        return from_json(inventory, source_new(inventory->arena, file, text), json);

    Loader loader = {
        .inventory = inventory,
        .arena = inventory->arena,
        .file = file,
        .anchors = table_new(inventory->arena, g_str_hash, g_str_equal),
    };
    yaml_parser_initialize(&loader.parser);
    yaml_parser_set_input_string(&loader.parser, (const yaml_char_t *)text.ptr, text.len);
    const Node *root = read_stream(&loader);
    if (loader.parser.error && (str_find(text, STR("\n\t")) != STR_NOT_FOUND ||
                                str_find(text, STR("\xc2\xa0")) != STR_NOT_FOUND))
        inventory->call->failure.hint =
            "The file has tabs or no-break spaces, where YAML needs plain spaces.";
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return root;
}
