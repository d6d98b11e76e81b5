/* random_id, random_integer and random_uuid. */
#include "providers/builtin/random.h"

#include "base/base64.h"
#include "value/number.h"

#include <gmp.h>
#include <inttypes.h>

/* Keys and secrets need a few dozen. */
enum {
    MAX_ID_BYTES = 1 << 16
};

static void check_id(Arena *arena, const Arguments *arguments, Diags *diags)
{
    (void)arena;
    check_whole_number(arguments, "byte_length", 0, MAX_ID_BYTES, diags);
}

static Str decimal_of(Arena *arena, Str bytes)
{
    mpz_t number;
    mpz_init(number);
    mpz_import(number, bytes.len, 1, 1, 0, 0, bytes.ptr);
    char *digits = arena_alloc(arena, mpz_sizeinbase(number, 10) + 2, 1);
    mpz_get_str(digits, 10, number);
    mpz_clear(number);
    return str_of(digits);
}

static void set_prefixed(ResourceCall *call, const char *name, Str text)
{
    GString *out = g_string_new(NULL);
    str_append(out, arguments_text(&call->arguments, "prefix"));
    str_append(out, text);
    attribute_set_text(call, name, str_take(call->arena, out));
}

static const Value *spell_id(ResourceCall *call, Str bytes)
{
    Arena *arena = call->arena;
    Str standard = base64_encode(arena, bytes);
    char *url = arena_copy(arena, standard.ptr, standard.len + 1);
    g_strdelimit(g_strdelimit(url, "+", '-'), "/", '_');
    Str id = {url, strcspn(url, "=")};

    set_prefixed(call, "b64_std", standard);
    set_prefixed(call, "b64_url", id);
    set_prefixed(call, "hex", hex_encode(arena, bytes));
    set_prefixed(call, "dec", decimal_of(arena, bytes));
    return attribute_set_text(call, "id", id);
}

static const Value *create_id(ResourceCall *call)
{
    return spell_id(
        call, random_bytes(call->arena, (size_t)arguments_int(&call->arguments, "byte_length", 0)));
}

static const Value *import_id(ResourceCall *call, Str id)
{
    size_t start = id.len;
    while (start > 0 && id.ptr[start - 1] != ',')
        start--;
    Str url = str_from(id, start), bytes;
    char *standard =
        (char *)str_printf(call->arena, "%.*s%.*s", STR_ARG(url), (int)(-url.len % 4), "===").ptr;
    if (strcspn(standard, "+/=") != url.len)
        return NULL;
    g_strdelimit(g_strdelimit(standard, "-", '+'), "_", '/');
    if (!base64_decode(call->arena, str_of(standard), &bytes) || bytes.len > MAX_ID_BYTES)
        return NULL;
    if (start > 1)
        attribute_set_text(call, "prefix", str_slice(id, 0, start - 1));
    attribute_set(call, "byte_length", value_int(call->arena, (int64_t)bytes.len));
    return spell_id(call, bytes);
}

static const Field id_fields[] = {
    {"byte_length", &type_number, FIXED_REQUIRED, "How many random bytes to make."},
    {"prefix", &type_string, FIXED_OPTIONAL, "Text to put before each form but id."},
    KEEPERS_FIELD,
    {"b64_std", &type_string, FIELD_COMPUTED, "The bytes in base64."},
    {"b64_url", &type_string, FIELD_COMPUTED, "The bytes in base64 for URLs, without padding."},
    {"hex", &type_string, FIELD_COMPUTED, "The bytes in hexadecimal."},
    {"dec", &type_string, FIELD_COMPUTED, "The bytes as one decimal number."},
    {"id", &type_string, FIELD_COMPUTED, "b64_url without the prefix."},
    {0},
};

static const BuiltinActions random_id_actions = {
    .create = create_id,
    .import = import_id,
    .import_form = "the bytes in base64 for URLs, without padding, or PREFIX,BYTES",
};

const ResourceType resource_random_id = {
    .schema = {"random_id", "Random bytes, in several spellings.", id_fields, check_id},
    .source = HASHICORP_SOURCE("random"),
    .derived_results = NAME_LIST("b64_std", "b64_url", "hex", "dec"),
    .derived_from = NAME_LIST("prefix"),
    .provider = &builtin_provider,
    .implementation = &random_id_actions,
};

static void check_integer(Arena *arena, const Arguments *arguments, Diags *diags)
{
    (void)arena;
    const Value *min = arguments_get(arguments, "min");
    int64_t least = INT64_MIN;
    if (check_whole_number(arguments, "min", INT64_MIN, INT64_MAX, diags) && value_is_present(min))
        number_to_int(min, &least);
    const Value *max = arguments_get(arguments, "max");
    if (check_whole_number(arguments, "max", INT64_MIN, INT64_MAX, diags) &&
        value_is_present(max) && max->integer < least)
        diag_detail(arguments_error(arguments, "max", diags), "It must not be less than min.");
}

static const Value *create_integer(ResourceCall *call)
{
    uint64_t min = (uint64_t)arguments_int(&call->arguments, "min", 0);
    uint64_t span = (uint64_t)arguments_int(&call->arguments, "max", 0) - min;
    Str seed = arguments_text(&call->arguments, "seed");
    if (seed.len && span >= INT64_MAX) {
        diag_detail(arguments_error(&call->arguments, "seed", call->diags),
                    "With a seed, max and min must be less than 2^63 - 1 apart.");
        return NULL;
    }
    int64_t result =
        (int64_t)(min + (seed.len ? random_seeded(call->arena, seed, span) : random_up_to(span)));
    attribute_set(call, "result", value_int(call->arena, result));
    return attribute_set_text(call, "id", str_printf(call->arena, "%" PRId64, result));
}

static const Value *import_integer(ResourceCall *call, Str id)
{
    static const char *const names[] = {"result", "min", "max"};
    g_auto(GStrv) parts = g_strsplit(str_copy(call->arena, id).ptr, ",", 0);
    guint count = g_strv_length(parts);
    if (count != 3 && count != 4)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        gint64 number;
        if (!g_ascii_string_to_signed(parts[i], 10, G_MININT64, G_MAXINT64, &number, NULL))
            return NULL;
        attribute_set(call, names[i], value_int(call->arena, number));
    }
    if (count == 4)
        attribute_set_text(call, "seed", str_copy(call->arena, str_of(parts[3])));
    return attribute_set_text(call, "id", str_copy(call->arena, str_of(parts[0])));
}

static const Field integer_fields[] = {
    {"min", &type_number, FIXED_REQUIRED, "The least that it may be."},
    {"max", &type_number, FIXED_REQUIRED, "The most that it may be."},
    {"seed", &type_string, FIXED_OPTIONAL,
     "Text that decides the result, as it does in Terraform."},
    KEEPERS_FIELD,
    {"result", &type_number, FIELD_COMPUTED, "The number."},
    {"id", &type_string, FIELD_COMPUTED, "The number, as a string."},
    {0},
};

static const BuiltinActions random_integer_actions = {
    .create = create_integer,
    .import = import_integer,
    .import_form = "RESULT,MIN,MAX or RESULT,MIN,MAX,SEED",
};

const ResourceType resource_random_integer = {
    .schema = {"random_integer", "A random whole number.", integer_fields, check_integer},
    .source = HASHICORP_SOURCE("random"),
    .derived_results = NAME_LIST("id", "result"),
    .derived_from = NAME_LIST("min", "max", "seed"),
    .provider = &builtin_provider,
    .implementation = &random_integer_actions,
};

static const Value *create_uuid(ResourceCall *call)
{
    /* As in Terraform, every bit is random: it has no version. */
    const char *hex = hex_encode(call->arena, random_bytes(call->arena, 16)).ptr;
    Str uuid = str_printf(call->arena, "%.8s-%.4s-%.4s-%.4s-%s", hex, hex + 8, hex + 12, hex + 16,
                          hex + 20);
    attribute_set_text(call, "result", uuid);
    return attribute_set_text(call, "id", uuid);
}

static const Value *import_uuid(ResourceCall *call, Str id)
{
    g_autofree char *lower = g_ascii_strdown(id.ptr, (gssize)id.len);
    if (!g_uuid_string_is_valid(lower))
        return NULL;
    Str uuid = str_copy(call->arena, str_of(lower));
    attribute_set_text(call, "result", uuid);
    return attribute_set_text(call, "id", uuid);
}

static const Field uuid_fields[] = {
    KEEPERS_FIELD,
    {"result", &type_string, FIELD_COMPUTED, "128 random bits, written as a UUID."},
    {"id", &type_string, FIELD_COMPUTED, "The same as result."},
    {0},
};

static const BuiltinActions random_uuid_actions = {
    .create = create_uuid,
    .import = import_uuid,
    .import_form = "a UUID",
};

const ResourceType resource_random_uuid = {
    .schema = {"random_uuid", "A random UUID.", uuid_fields},
    .source = HASHICORP_SOURCE("random"),
    .provider = &builtin_provider,
    .implementation = &random_uuid_actions,
};
