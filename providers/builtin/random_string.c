/* random_string and random_password. */
#include "providers/builtin/random.h"

#include "base/unicode.h"

#include <crypt.h>

enum {
    MAX_STRING_LENGTH = 1 << 16, /* far above any name or password */
    BCRYPT_COST = 10,
    BCRYPT_INPUT_SIZE = 72, /* it reads no further */
};

static const struct {
    const char *name;
    const char *minimum;
    const char *characters;
} classes[] = {
    {"upper", "min_upper", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"},
    {"lower", "min_lower", "abcdefghijklmnopqrstuvwxyz"},
    {"numeric", "min_numeric", "0123456789"},
    {"special", "min_special", "!@#$%&*()-_=+[]{}<>:?"},
};

typedef struct {
    uint32_t *points;
    size_t count;
} Characters;

static void append_all(Arena *arena, Characters *set, Str text)
{
    while (text.len)
        ARENA_APPEND(arena, set->points, set->count, unicode_next(&text));
}

static void draw(Arena *arena, Characters *result, const Characters *from, size_t count)
{
    g_assert(from->count > 0); /* check_classes has seen to it */
    for (size_t i = 0; i < count; i++)
        ARENA_APPEND(arena, result->points, result->count,
                     from->points[random_up_to(from->count - 1)]);
}

static Str shuffled_text(Arena *arena, Characters *set)
{
    char *text = arena_alloc(arena, set->count + 1, 4);
    size_t length = 0;
    while (set->count) {
        size_t pick = random_up_to(--set->count);
        length += (size_t)g_unichar_to_utf8(set->points[pick], text + length);
        set->points[pick] = set->points[set->count];
    }
    return (Str){text, length};
}

/* As in Terraform, a minimum holds even for a class that is turned off. */
static Str generate(ResourceCall *call)
{
    Arena *arena = call->arena;
    Characters result = {0};
    Characters allowed = {0};
    Str special = arguments_text(&call->arguments, "override_special");
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        bool overridden = special.len && strcmp(classes[i].name, "special") == 0;
        Str text = overridden ? special : str_of(classes[i].characters);
        Characters class = {0};
        append_all(arena, &class, text);
        draw(arena, &result, &class,
             (size_t)arguments_int(&call->arguments, classes[i].minimum, 0));
        if (arguments_bool(&call->arguments, classes[i].name, false))
            append_all(arena, &allowed, text);
    }
    draw(arena, &result, &allowed,
         (size_t)arguments_int(&call->arguments, "length", 0) - result.count);
    return shuffled_text(arena, &result);
}

static bool is_off(const Arguments *arguments, const char *name)
{
    const Value *value = arguments_get(arguments, name);
    return value_is_present(value) && !value->boolean;
}

static void check_classes(const Arguments *arguments, Diags *diags)
{
    const Value *number = arguments_get(arguments, "number");
    const Value *numeric = arguments_get(arguments, "numeric");
    if (value_is_present(number) && value_is_present(numeric) &&
        number->boolean != numeric->boolean)
        diag_detail(arguments_error(arguments, "number", diags),
                    "It is the old name of numeric, and the two disagree.");
    else if (is_off(arguments, "upper") && is_off(arguments, "lower") &&
             is_off(arguments, "special") &&
             (is_off(arguments, "numeric") || is_off(arguments, "number")))
        diag_detail(diag_error(diags, arguments->span, "No characters to choose from"),
                    "At least one of upper, lower, numeric and special must be true.");
}

static void check_string(Arena *arena, const Arguments *arguments, Diags *diags)
{
    (void)arena;
    check_classes(arguments, diags);
    int64_t needed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        const Value *minimum = arguments_get(arguments, classes[i].minimum);
        if (check_whole_number(arguments, classes[i].minimum, 0, MAX_STRING_LENGTH, diags) &&
            value_is_present(minimum))
            needed += minimum->integer;
    }
    const Value *length = arguments_get(arguments, "length");
    if (check_whole_number(arguments, "length", 1, MAX_STRING_LENGTH, diags) &&
        value_is_present(length) && length->integer < needed)
        diag_detail(arguments_error(arguments, "length", diags),
                    "It is less than min_upper, min_lower, min_numeric and min_special together.");
}

/* `number` is the old name of `numeric`. Whichever is set gives both their value. */
static const Value *plan_string(ResourceCall *call)
{
    const Value *numeric = arguments_get(&call->arguments, "numeric");
    if (value_is_null(numeric))
        numeric = arguments_get(&call->arguments, "number");
    if (value_is_null(numeric))
        numeric = value_bool(true);
    attribute_set(call, "number", numeric);
    return attribute_set(call, "numeric", numeric);
}

static const Value *finish_string(ResourceCall *call, Str result)
{
    attribute_set_text(call, "result", result);
    return attribute_set_text(call, "id", result);
}

static const Value *finish_password(ResourceCall *call, Str password)
{
    attribute_set_text(call, "result", password);
    Str result = arguments_text(&call->arguments, "result");
    result.len = MIN(result.len, BCRYPT_INPUT_SIZE);

    char setting[CRYPT_GENSALT_OUTPUT_SIZE];
    struct crypt_data *work = ARENA_NEW(call->arena, struct crypt_data);
    const char *hash = NULL;
    if (crypt_gensalt_rn("$2a$", BCRYPT_COST, NULL, 0, setting, sizeof setting))
        hash = crypt_rn(str_copy(call->arena, result).ptr, setting, work, sizeof *work);
    if (!hash) {
        diag_detail(diag_error(call->diags, call->arguments.span, "Cannot hash the password"),
                    "This system's libcrypt has no bcrypt.");
        return NULL;
    }
    attribute_set_text(call, "bcrypt_hash", str_of(hash));
    return attribute_set_text(call, "id", STR("none"));
}

static const Value *create_string(ResourceCall *call)
{
    return finish_string(call, generate(call));
}

static const Value *create_password(ResourceCall *call)
{
    return finish_password(call, generate(call));
}

/* As in Terraform, the length is in bytes, and the other arguments have their defaults. */
static const Value *import_string(ResourceCall *call, Str id)
{
    attribute_set(call, "length", value_int(call->arena, (int64_t)id.len));
    plan_string(call);
    return finish_string(call, id);
}

static const Value *import_password(ResourceCall *call, Str id)
{
    import_string(call, id);
    return finish_password(call, id);
}

// clang-format off
#define STRING_FIELDS                                                                              \
    {"length", &type_number, FIXED_REQUIRED, "How many characters it has."},                       \
    {"upper", &type_bool, FIXED_OPTIONAL, "Whether it may have A to Z.", "true"},                  \
    {"lower", &type_bool, FIXED_OPTIONAL, "Whether it may have a to z.", "true"},                  \
    {"numeric", &type_bool, FIXED_OPTIONAL, "Whether it may have digits; true if left out."},      \
    {"number", &type_bool, FIXED_OPTIONAL, "The old name of numeric."},                            \
    {"special", &type_bool, FIXED_OPTIONAL, "Whether it may have special characters.", "true"},    \
    {"override_special", &type_string, FIXED_OPTIONAL,                                             \
     "The special characters, in place of `!@#$%&*()-_=+[]{}<>:?`."},                              \
    {"min_upper", &type_number, FIXED_OPTIONAL, "The fewest upper-case letters.", "0"},            \
    {"min_lower", &type_number, FIXED_OPTIONAL, "The fewest lower-case letters.", "0"},            \
    {"min_numeric", &type_number, FIXED_OPTIONAL, "The fewest digits.", "0"},                      \
    {"min_special", &type_number, FIXED_OPTIONAL, "The fewest special characters.", "0"},          \
    KEEPERS_FIELD
// clang-format on

static const Field string_fields[] = {
    STRING_FIELDS,
    {"result", &type_string, FIELD_COMPUTED, "The string."},
    {"id", &type_string, FIELD_COMPUTED, "The same as result."},
    {0},
};

static const Field password_fields[] = {
    STRING_FIELDS,
    {"result", &type_string, FIELD_COMPUTED | FIELD_SENSITIVE, "The password."},
    {"bcrypt_hash", &type_string, FIELD_COMPUTED | FIELD_SENSITIVE,
     "The bcrypt hash of its first 72 bytes."},
    {"id", &type_string, FIELD_COMPUTED, "Always \"none\"."},
    {0},
};

static const BuiltinActions random_string_actions = {
    .plan = plan_string,
    .create = create_string,
    .import = import_string,
    .import_form = "the string itself",
};

const ResourceType resource_random_string = {
    .schema = {"random_string", "Random characters.", string_fields, check_string},
    .source = HASHICORP_SOURCE("random"),
    .schema_version = 2,
    .derived_results = NAME_LIST("id", "result"),
    .derived_from = NAME_LIST("override_special"),
    .provider = &builtin_provider,
    .implementation = &random_string_actions,
};

static const BuiltinActions random_password_actions = {
    .is_slow = true,
    .plan = plan_string,
    .create = create_password,
    .import = import_password,
    .import_form = "the password itself",
};

const ResourceType resource_random_password = {
    .schema = {"random_password", "A random_string that is never shown.", password_fields,
               check_string},
    .source = HASHICORP_SOURCE("random"),
    .schema_version = 3,
    .provider = &builtin_provider,
    .implementation = &random_password_actions,
};
