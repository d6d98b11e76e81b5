/* GOption cannot read Terraform's long flags with one dash, so they are read here. */
#include "cli/options.h"

#include "base/suggest.h"

static const Option common_options[] = {
    {"no-color", NULL, "Print no colour."},
    {"help", NULL, "Print this page."},
    {0},
};

const Option ignored_options[] = {
    {"ignore-remote-version", NULL, IGNORED_FLAG},
    {"var", "NAME=VALUE", IGNORED_FLAG},
    {"var-file", "FILE", IGNORED_FLAG},
    {0},
};

/* The command's option lists by number, the common one last; NULL after that. */
static const Option *option_list(const Command *command, size_t number)
{
    size_t count = 0;
    while (count < G_N_ELEMENTS(command->options) && command->options[count])
        count++;
    return number < count ? command->options[number] : number == count ? common_options : NULL;
}

static const Option *find_option(const Command *command, Str name, Diags *diags)
{
    Suggestion suggestion = suggest_for(name);
    const Option *option;
    for (size_t i = 0; (option = option_list(command, i)); i++) {
        for (; option->name; option++) {
            if (str_is(name, option->name))
                return option;
            suggest_offer(&suggestion, str_of(option->name));
        }
    }
    Diag *diag =
        diag_error(diags, NO_SPAN, "\"hclrun %s\" has no flag -%.*s", command->name, STR_ARG(name));
    if (suggestion.best.len)
        diag_hint(diag, "Did you mean -%.*s?", STR_ARG(suggestion.best));
    else
        diag_hint(diag, "\"hclrun %s -help\" lists its flags.", command->name);
    return NULL;
}

/* The spellings are those of Go's flag package. NULL for any other. */
static const char *switch_value(const char *text)
{
    if (g_strv_contains((const char *const[]){"true", "1", "t", "T", "TRUE", "True", NULL}, text))
        return "true";
    if (g_strv_contains((const char *const[]){"false", "0", "f", "F", "FALSE", "False", NULL},
                        text))
        return "false";
    return NULL;
}

/* Returns how many words the flag took, or 0 after an error. */
static size_t read_flag(const Command *command, char *const *words, Invocation *call)
{
    const char *word = words[0] + (words[0][1] == '-' ? 2 : 1);
    Str name = {word, strcspn(word, "=")};
    const char *value = word[name.len] ? word + name.len + 1 : NULL;
    Flag flag = {find_option(command, str_is(name, "h") ? STR("help") : name, &call->diags)};
    if (!flag.option)
        return 0;

    const char *wanted = flag.option->value;
    if (wanted)
        flag.value = value ? value : words[1];
    else
        flag.value = switch_value(value ? value : "true");
    if (!flag.value) {
        diag_error(&call->diags, NO_SPAN, "The flag -%s takes a value: -%s=%s", flag.option->name,
                   flag.option->name, wanted ? wanted : "true or false");
        return 0;
    }
    ARENA_APPEND(call->arena, call->flags, call->flag_count, flag);
    return wanted && !value ? 2 : 1;
}

/* An expression such as `-1` or `-(a)` is an operand. */
static bool is_flag(const char *word)
{
    return word[0] == '-' && (g_ascii_isalpha(word[1]) || word[1] == '-');
}

bool options_parse(const Command *command, char *const *words, Invocation *call)
{
    bool flags_ended = false;
    for (size_t taken; *words; words += taken) {
        taken = 1;
        if (flags_ended || !is_flag(*words))
            ARENA_APPEND(call->arena, call->operands, call->operand_count,
                         str_copy(call->arena, str_of(*words)).ptr);
        else if (strcmp(*words, "--") == 0)
            flags_ended = true;
        else
            taken = read_flag(command, words, call);
        if (!taken)
            return false;
    }
    return true;
}

bool options_check_operands(const Command *command, Invocation *call)
{
    if (call->operand_count >= command->min_operands &&
        call->operand_count <= command->max_operands)
        return true;
    Diag *diag =
        diag_error(&call->diags, NO_SPAN, "Too %s arguments for \"hclrun %s\"",
                   call->operand_count < command->min_operands ? "few" : "many", command->name);
    diag_detail(diag, "Usage: hclrun %s [flags] %s", command->name,
                command->operands ? command->operands : "");
    if (command->max_operands == 0)
        diag_hint(diag, "To work in another folder, write: hclrun -chdir=FOLDER %s", command->name);
    return false;
}

void options_help(GString *out, const Command *command)
{
    g_string_append_printf(out, "Usage: hclrun %s [flags]%s%s\n\n%s\n\nFlags:\n", command->name,
                           command->operands ? " " : "", command->operands ? command->operands : "",
                           command->summary);
    const Option *option;
    for (size_t i = 0; (option = option_list(command, i)); i++) {
        for (; option->name; option++) {
            g_autofree char *usage =
                g_strconcat(option->name, option->value ? "=" : NULL, option->value, NULL);
            g_string_append_printf(out, "  -%-23s %s\n", usage, option->help);
        }
    }
    g_string_append_printf(out, "\nExample:\n  %s\n", command->example);
}

const char *flag_text(const Invocation *call, const char *name, const char *fallback)
{
    for (size_t i = call->flag_count; i-- > 0;) {
        if (strcmp(call->flags[i].option->name, name) == 0)
            return call->flags[i].value;
    }
    return fallback;
}

bool flag_on(const Invocation *call, const char *name, bool fallback)
{
    return strcmp(flag_text(call, name, fallback ? "true" : "false"), "true") == 0;
}
