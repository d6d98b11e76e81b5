#include "steps/ensure/types/system_names.h"

#include <inttypes.h>

const char account_library[] =
#include "steps/ensure/types/account.inc"
    ;

const NameRule account_name_rule = {
    .marks = "_.@$-",
    .barred_first = "-",
    .bars_numbers = true,
    .wording = "The name of a user or group has letters, digits and _ . @ $ -. It does not start "
               "with -, and is not a number.",
};

static bool follows_rule(Str name, const NameRule *rule)
{
    bool is_number = true;
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        if (!g_ascii_isalnum(c) && (!c || !strchr(rule->marks, c)))
            return false;
        is_number &= g_ascii_isdigit(c);
    }
    return name.len && !(is_number && rule->bars_numbers) &&
           !(rule->barred_first && strchr(rule->barred_first, name.ptr[0])) &&
           !(rule->barred_last && strchr(rule->barred_last, name.ptr[name.len - 1]));
}

void check_names(const Arguments *arguments, const char *argument, const NameRule *rule,
                 Diags *diags)
{
    const Value *value = arguments_present(arguments, argument);
    bool is_list = value && value_has_items(value);

    for (size_t i = 0; value && i < (is_list ? value->length : 1); i++) {
        const Value *name = is_list ? value->items[i] : value;
        if (value_is_present(name) && !follows_rule(value_text(name), rule))
            diag_detail(diag_error(diags, arguments_item_span(arguments, argument, i), "Invalid %s",
                                   argument),
                        "%s", rule->wording);
    }
}

bool label_is_valid(Ensure *ensure, const char *argument, const NameRule *rule)
{
    if (arguments_present(ensure->arguments, argument) || follows_rule(ensure->label, rule))
        return true;
    ensure_fail(ensure, "the block's name cannot stand in for `%s`\n%s", argument, rule->wording);
    return false;
}

const char *name_or_label(const Ensure *ensure)
{
    const char *name = ensure_text(ensure, "name");
    return name ? name : str_copy(ensure->arena, ensure->label).ptr;
}

AccountEntry account_entry_parse(Arena *arena, Str line)
{
    Str rest = {0};
    str_next(&line, '\n', &rest);

    AccountEntry entry = {.exists = rest.len > 0};
    for (size_t i = 0; i < G_N_ELEMENTS(entry.fields); i++) {
        Str field;
        entry.fields[i] = str_next(&rest, ':', &field) ? str_copy(arena, field).ptr : "";
    }
    return entry;
}

const char *id_argument(const Ensure *ensure, const char *argument)
{
    int64_t id = arguments_int(ensure->arguments, argument, -1);
    return id < 0 ? NULL : str_printf(ensure->arena, "%" PRId64, id).ptr;
}
