#include "base/suggest.h"
#include "cli/commands/state_command.h"
#include "value/convert.h"
#include "value/json.h"
#include "value/print.h"
#include "views/json/show.h"
#include "views/terminal.h"
#include "views/text/outputs.h"

#include <stdlib.h>
#include <unistd.h>

static bool print_all(Invocation *call, const Value *outputs)
{
    if (flag_on(call, "json", false)) {
        g_autoptr(GString) text = g_string_new(NULL);
        show_json_outputs(&(JsonWriter){.out = text, .pretty = true}, outputs);
        terminal_write(stdout, g_string_append_c(text, '\n'));
    } else if (outputs->length) {
        outputs_view(stdout, outputs);
    } else {
        diag_hint(diag_warning(&call->diags, NO_SPAN, "The state has no outputs"),
                  "An output is recorded by \"hclrun apply\", unless it is null.");
    }
    return true;
}

static bool report_missing(Invocation *call, const Value *outputs, const char *name)
{
    Suggestion suggestion = suggest_for(str_of(name));
    for (size_t i = 0; i < outputs->length; i++)
        suggest_offer(&suggestion, outputs->keys[i]);
    Diag *diag = diag_error(&call->diags, NO_SPAN, "The state has no output \"%s\"", name);
    if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "An output is recorded by \"hclrun apply\", unless it is null.");
    return false;
}

static void append_value(GString *out, const Value *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_print(text, value, 0);
    terminal_append_unmasked(out, (Str){text->str, text->len});
    g_string_append_c(out, '\n');
}

static bool append_raw(Invocation *call, GString *out, const Value *value)
{
    const Value *string = value_convert(call->arena, value, &type_string, NULL);
    if (!string || !value_is_present(string)) {
        Diag *diag = diag_error(&call->diags, NO_SPAN, "-raw prints only a string, number or bool");
        diag_detail(diag, "The output \"%s\" is %.*s.", call->operands[0],
                    STR_ARG(string ? STR("null") : type_name(call->arena, value->type)));
        diag_hint(diag, "Use -json instead.");
        return false;
    }
    /* It may be what a host printed, which must not command a terminal. */
    if (isatty(STDOUT_FILENO))
        terminal_append_unmasked(out, value_text(string));
    else
        str_append(out, value_text(string));
    return true;
}

static bool print_outputs(Invocation *call, State *state)
{
    const Value *outputs = state_outputs(state);
    if (call->operand_count == 0)
        return print_all(call, outputs);
    const Value *value = value_get(outputs, str_of(call->operands[0]));
    if (!value)
        return report_missing(call, outputs, call->operands[0]);

    /* As in Terraform, asking for a sensitive output by name shows it. */
    value = value_unmark_deep(call->arena, value);
    g_autoptr(GString) text = g_string_new(NULL);
    if (flag_on(call, "json", false)) {
        value_to_json(&(JsonWriter){.out = text}, value);
        g_string_append_c(text, '\n');
    } else if (!flag_on(call, "raw", false)) {
        append_value(text, value);
    } else if (!append_raw(call, text, value)) {
        return false;
    }
    terminal_write(stdout, text);
    return true;
}

static int run_output(Invocation *call)
{
    if (flag_on(call, "raw", false) && flag_on(call, "json", false))
        diag_error(&call->diags, NO_SPAN, "Only one of -raw and -json can be given");
    else if (flag_on(call, "raw", false) && call->operand_count == 0)
        diag_error(&call->diags, NO_SPAN, "-raw needs the name of an output");
    else
        return state_command_run(call, NULL, print_outputs);
    return EXIT_FAILURE;
}

static const Option options[] = {
    {"json", NULL, "Print JSON, sensitive values too."},
    {"raw", NULL, "Print a string, number or bool with no quotes and no newline."},
    {0},
};

const Command command_output = {
    .name = "output",
    .operands = "[NAME]",
    .max_operands = 1,
    .summary = "Print the outputs of the last apply.\n"
               "A sensitive output is printed only when it is named, or with -json.",
    .example = "hclrun output -raw join_token",
    .options = {options, state_options},
    .run = run_output,
};
