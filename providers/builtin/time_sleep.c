/* time_sleep. */
#include "providers/builtin/types.h"

#include "base/duration.h"

#include <poll.h>
#include <time.h>

/* As in Terraform: one number, and one of four units. */
static bool parse_pause(Str text, int64_t *nanoseconds)
{
    Str unit = text;
    while (unit.len && (g_ascii_isdigit(unit.ptr[0]) || unit.ptr[0] == '.'))
        unit = str_from(unit, 1);
    return (str_is(unit, "ms") || str_is(unit, "s") || str_is(unit, "m") || str_is(unit, "h")) &&
           duration_parse(text, nanoseconds);
}

static void check_sleep(Arena *arena, const Arguments *arguments, Diags *diags)
{
    (void)arena;
    static const char *const names[] = {"create_duration", "destroy_duration"};
    bool any_set = false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const Value *pause = arguments_get(arguments, names[i]);
        any_set |= !value_is_null(pause);
        if (value_is_present(pause) && !parse_pause(value_text(pause), &(int64_t){0}))
            diag_detail(arguments_error(arguments, names[i], diags),
                        "It must be a number followed by ms, s, m or h, such as \"90s\".");
    }
    if (!any_set)
        diag_detail(diag_error(diags, arguments->span, "Missing argument"),
                    "A time_sleep needs create_duration, destroy_duration or both.");
}

static bool pause_for(ResourceCall *call, const char *name)
{
    int64_t nanoseconds = 0;
    if (!parse_pause(arguments_text(&call->arguments, name), &nanoseconds))
        return true;
    int64_t end = g_get_monotonic_time() + nanoseconds / 1000;
    for (int64_t left; (left = end - g_get_monotonic_time()) > 0;) {
        int wait_ms = (int)MIN(left / 1000 + 1, G_MAXINT);
        if (poll(&(struct pollfd){call->cancel_fd, POLLIN}, 1, wait_ms) > 0) {
            diag_error(call->diags, call->arguments.span, "The pause was interrupted");
            return false;
        }
    }
    return true;
}

static const Value *create_sleep(ResourceCall *call)
{
    return pause_for(call, "create_duration") ? attribute_set_time(call, "id", time(NULL)) : NULL;
}

static bool import_pause(ResourceCall *call, const char *name, Str text)
{
    if (text.len)
        attribute_set_text(call, name, text);
    return !text.len || parse_pause(text, &(int64_t){0});
}

static const Value *import_sleep(ResourceCall *call, Str id)
{
    size_t comma = str_find(id, STR(","));
    if (comma == STR_NOT_FOUND || id.len == 1 ||
        !import_pause(call, "create_duration", str_slice(id, 0, comma)) ||
        !import_pause(call, "destroy_duration", str_from(id, comma + 1)))
        return NULL;
    /* As in Terraform, empty rather than null. */
    attribute_set(call, "triggers", value_map(call->arena, &type_string, NULL, 0));
    return attribute_set_time(call, "id", time(NULL));
}

static bool destroy_sleep(ResourceCall *call)
{
    return pause_for(call, "destroy_duration");
}

static const Field sleep_fields[] = {
    {"create_duration", &type_string, FIELD_OPTIONAL,
     "How long creating it takes: a number followed by ms, s, m or h."},
    {"destroy_duration", &type_string, FIELD_OPTIONAL, "How long destroying it takes."},
    {"triggers", &type_string_map, FIXED_OPTIONAL, "It is replaced when these change."},
    {"id", &type_string, FIELD_COMPUTED, "When it was created, in RFC 3339."},
    {0},
};

static const BuiltinActions time_sleep_actions = {
    .is_slow = true,
    .create = create_sleep,
    .destroy = destroy_sleep,
    .import = import_sleep,
    .import_form = "CREATE_DURATION,DESTROY_DURATION, of which one may be empty",
};

const ResourceType resource_time_sleep = {
    .schema = {"time_sleep", "A pause between other resources.", sleep_fields, check_sleep},
    .source = HASHICORP_SOURCE("time"),
    .provider = &builtin_provider,
    .implementation = &time_sleep_actions,
};
