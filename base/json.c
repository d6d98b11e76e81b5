/* yajl checks the grammar and decodes strings. This adds the tree and the offsets, and makes up
 * for where yajl departs from RFC 8259 or from Terraform. */
#include "base/json.h"

#include "base/unicode.h"

#include <yajl/yajl_parse.h>

typedef struct {
    Arena *arena;
    Str text;
    size_t first; /* where yajl starts */
    size_t done;  /* where the last token ended */
    yajl_handle yajl;
    bool at_end;      /* yajl has had all the text, and its offsets mean nothing now */
    GPtrArray *stack; /* each open array or object, followed by its items so far */
    size_t open;      /* how many entries there are up to the innermost of those; 0 for none */
    int depth;
    const Json *key; /* of the member that comes next */
    JsonError *error;
} Reader;

static bool fail(Reader *reader, size_t offset, const char *message)
{
    *reader->error = (JsonError){message, (uint32_t)offset};
    return false;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* yajl tells only where a token ends. It starts after the punctuation that follows the last. */
static size_t next_token(const Reader *reader)
{
    const char *text = reader->text.ptr;
    size_t at = reader->done;
    while (at < reader->text.len && (is_space(text[at]) || text[at] == ',' || text[at] == ':'))
        at++;
    return at;
}

static bool take_token(Reader *reader, size_t *start)
{
    *start = next_token(reader);
    if (reader->text.ptr[*start] == '\f' || reader->text.ptr[*start] == '\v')
        return fail(reader, *start, "a control character is not allowed here");
    reader->done =
        reader->at_end ? reader->text.len : reader->first + yajl_get_bytes_consumed(reader->yajl);
    return true;
}

static Json *new_node(Reader *reader, JsonKind kind, Str text)
{
    size_t start;
    if (!take_token(reader, &start))
        return NULL;
    Json *node = ARENA_NEW(reader->arena, Json);
    *node = (Json){.kind = kind, .start = (uint32_t)start, .end = (uint32_t)reader->done};
    node->text = text.len ? str_copy(reader->arena, text) : STR("");
    return node;
}

static bool add_item(Reader *reader, JsonKind kind, Str text)
{
    Json *node = new_node(reader, kind, text);
    if (!node)
        return false;
    node->key = g_steal_pointer(&reader->key);
    g_ptr_array_add(reader->stack, node);
    return true;
}

static int on_null(void *reader)
{
    return add_item(reader, JSON_NULL, STR(""));
}

static int on_bool(void *reader, int truth)
{
    return add_item(reader, truth ? JSON_TRUE : JSON_FALSE, STR(""));
}

static int on_number(void *reader, const char *digits, size_t length)
{
    return add_item(reader, JSON_NUMBER, (Str){digits, length});
}

static int on_string(void *reader, const unsigned char *text, size_t length)
{
    return add_item(reader, JSON_STRING, (Str){(const char *)text, length});
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    Reader *reader = context;
    reader->key = new_node(reader, JSON_STRING, (Str){(const char *)text, length});
    return reader->key != NULL;
}

static bool open_container(Reader *reader, JsonKind kind)
{
    if (++reader->depth > MAX_JSON_DEPTH)
        return fail(
            reader, next_token(reader),
            str_printf(reader->arena, "the nesting is past the limit of %d levels", MAX_JSON_DEPTH)
                .ptr);
    if (!add_item(reader, kind, STR("")))
        return false;
    Json *node = reader->stack->pdata[reader->stack->len - 1];
    node->count = reader->open; /* until it closes */
    reader->open = reader->stack->len;
    return true;
}

static int on_array(void *reader)
{
    return open_container(reader, JSON_ARRAY);
}

static int on_object(void *reader)
{
    return open_container(reader, JSON_OBJECT);
}

static int on_close(void *context)
{
    Reader *reader = context;
    size_t start, first = reader->open;
    if (!take_token(reader, &start))
        return false;

    Json *node = reader->stack->pdata[first - 1];
    reader->open = node->count;
    reader->depth--;
    node->end = (uint32_t)reader->done;
    node->count = reader->stack->len - first;
    node->items =
        arena_copy(reader->arena, reader->stack->pdata + first, node->count * sizeof(Json *));
    g_ptr_array_set_size(reader->stack, (gint)first);
    return true;
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_bool,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_map_key = on_key,
    .yajl_start_map = on_object,
    .yajl_end_map = on_close,
    .yajl_start_array = on_array,
    .yajl_end_array = on_close,
};

/* The code unit of a \uXXXX escape at `at`, or 0. */
static unsigned escaped_unit(Str text, size_t at)
{
    if (at + 6 > text.len || text.ptr[at] != '\\' || text.ptr[at + 1] != 'u')
        return 0;
    unsigned unit = 0;
    for (size_t i = at + 2; i < at + 6; i++) {
        if (!g_ascii_isxdigit(text.ptr[i]))
            return 0;
        unit = unit * 16 + (unsigned)g_ascii_xdigit_value(text.ptr[i]);
    }
    return unit;
}

/* yajl garbles half a surrogate pair. \uFFFD is as long, so offsets stay as they are. */
static Str replace_lone_surrogates(Arena *arena, Str text)
{
    char *copy = NULL;
    for (size_t at = 0; at < text.len; at += 2) {
        const char *backslash = memchr(text.ptr + at, '\\', text.len - at);
        if (!backslash)
            break;
        at = (size_t)(backslash - text.ptr);
        unsigned half = escaped_unit(text, at) & 0xFC00;
        if (half == 0xD800 && (escaped_unit(text, at + 6) & 0xFC00) == 0xDC00) {
            at += 6;
        } else if (half == 0xD800 || half == 0xDC00) {
            copy = copy ? copy : arena_copy(arena, text.ptr, text.len);
            memset(copy + at + 2, 'F', 3);
            copy[at + 5] = 'D';
        }
    }
    return (Str){copy ? copy : text.ptr, text.len};
}

/* Says what stands where the grammar broke, which tells more than yajl's own message. */
static bool fail_syntax(Reader *reader)
{
    size_t at = next_token(reader);
    Str rest = str_from(reader->text, at);
    Str gap = str_trim(str_slice(reader->text, reader->done, at));
    size_t stopped = reader->first + yajl_get_bytes_consumed(reader->yajl);

    if (reader->at_end && reader->stack->len == 0 && rest.len == 0)
        return fail(reader, at, "there is no value");
    if (rest.len && g_ascii_isdigit(rest.ptr[0]) && at && reader->text.ptr[at - 1] == '0')
        return fail(reader, at - 1, "a number cannot have a leading zero");
    /* Only at the end of the text does yajl know that a last number is whole. */
    if (reader->at_end && rest.len && rest.ptr[0] != '"' && g_ascii_isdigit(rest.ptr[rest.len - 1]))
        return fail(reader, at, "a number cannot stand here");
    if (reader->at_end)
        return fail(reader, at, "the text ends in the middle of a value");
    if (unicode_bom_length(rest))
        return fail(reader, at, "a byte order mark is not allowed here");
    if (str_starts_with(rest, STR("\xE2\x80\x9C")) || str_starts_with(rest, STR("\xE2\x80\x9D")))
        return fail(reader, at, "a string needs straight double quotes, not curly ones");
    if (str_starts_with(rest, STR("\xC2\xA0")))
        return fail(reader, at, "a no-break space is not white space");
    if (rest.len && (rest.ptr[0] == '/' || rest.ptr[0] == '#'))
        return fail(reader, at, "comments are not allowed");
    if (rest.len && rest.ptr[0] == '\'')
        return fail(reader, at, "a string needs double quotes");
    if (rest.len && (rest.ptr[0] == ']' || rest.ptr[0] == '}') && str_is(gap, ","))
        return fail(reader, (size_t)(gap.ptr - reader->text.ptr),
                    "no comma may follow the last item");

    unsigned char *report = yajl_get_error(reader->yajl, 0, NULL, 0);
    const char *colon = strchr((char *)report, ':');
    Str message = str_trim(str_of(colon ? colon + 1 : (char *)report));
    message.len -= str_ends_with(message, STR("."));
    bool in_string = str_starts_with(rest, STR("\"")) && report[0] == 'l'; /* "lexical error" */
    fail(reader, in_string ? stopped : at, str_copy(reader->arena, message).ptr);
    yajl_free_error(reader->yajl, report);
    return false;
}

static bool read_all(Reader *reader)
{
    Str input = str_from(reader->text, reader->first);
    yajl_status status = yajl_parse(reader->yajl, (const unsigned char *)input.ptr, input.len);
    if (status == yajl_status_ok) {
        reader->at_end = true;
        status = yajl_complete_parse(reader->yajl);
    }
    if (status == yajl_status_client_canceled)
        return false;
    if (status != yajl_status_ok)
        return fail_syntax(reader);

    /* yajl overlooks a last token that is not finished. */
    for (size_t at = reader->done; at < reader->text.len; at++) {
        if (!is_space(reader->text.ptr[at]))
            return fail(reader, at, "more text follows the value");
    }
    return true;
}

static const Json *parse_from(Arena *arena, Str text, size_t first, JsonError *error)
{
    Reader reader = {.arena = arena, .first = first, .done = first, .error = error};
    const char *invalid;

    if (text.len > UINT32_MAX) {
        fail(&reader, 0, "the text is past the limit of 4 GiB");
        return NULL;
    }
    if (text.len && !g_utf8_validate_len(text.ptr, text.len, &invalid)) {
        fail(&reader, (size_t)(invalid - text.ptr),
             unicode_is_utf16(text) ? "the text is UTF-16, and must be saved as UTF-8"
             : *invalid             ? "the text is not UTF-8, but perhaps Latin-1"
                                    : "a NUL byte is not allowed here");
        return NULL;
    }

    reader.text = replace_lone_surrogates(arena, text);
    reader.stack = g_ptr_array_sized_new(32);
    reader.yajl = yajl_alloc(&callbacks, NULL, &reader);
    yajl_config(reader.yajl, yajl_dont_validate_strings, 1);
    const Json *root = read_all(&reader) ? reader.stack->pdata[0] : NULL;
    yajl_free(reader.yajl);
    g_ptr_array_unref(reader.stack);
    return root;
}

const Json *json_parse(Arena *arena, Str text, JsonError *error)
{
    return parse_from(arena, text, 0, error);
}

const Json *json_parse_file(Arena *arena, Str text, JsonError *error)
{
    return parse_from(arena, text, unicode_bom_length(text), error);
}

const Json *json_get(const Json *object, const char *name)
{
    if (!object || object->kind != JSON_OBJECT)
        return NULL;
    Str wanted = str_of(name);
    for (size_t i = object->count; i-- > 0;) {
        if (str_equal(object->items[i]->key->text, wanted))
            return object->items[i];
    }
    return NULL;
}

const Json *json_get_as(const Json *object, const char *name, JsonKind kind)
{
    const Json *member = json_get(object, name);
    return member && member->kind == kind ? member : NULL;
}

Str json_get_text(const Json *object, const char *name)
{
    const Json *member = json_get_as(object, name, JSON_STRING);
    return member ? member->text : STR("");
}

bool json_to_int(const Json *json, int64_t *integer)
{
    gint64 parsed;
    if (!json || json->kind != JSON_NUMBER ||
        !g_ascii_string_to_signed(json->text.ptr, 10, INT64_MIN, INT64_MAX, &parsed, NULL))
        return false;
    *integer = parsed;
    return true;
}
