/* `tokens` and `ast`: what the lexer and the parser make of a text. */
#include "cli/command.h"
#include "config/inputs.h"
#include "parser/parse.h"
#include "views/syntax.h"
#include "views/terminal.h"

#include <errno.h>
#include <stdlib.h>

static bool read_operand(Invocation *call, SyntaxInput *input)
{
    const char *operand = call->operand_count ? call->operands[0] : "-";
    bool piped = strcmp(operand, "-") == 0;
    bool is_config = config_is_file(operand) || inputs_is_file(operand);
    const char *name = operand;
    Str text = str_of(operand);
    *input = (SyntaxInput){.syntax = SYNTAX_FILE, .prov = !is_config || path_is_prov(operand)};
    if (!piped && !is_config && !g_file_test(operand, G_FILE_TEST_EXISTS)) {
        name = "<expression>";
        input->syntax = SYNTAX_EXPRESSION;
    } else if (piped ? !stdin_read(call->arena, &text) : !file_read(call->arena, operand, &text)) {
        diag_error(&call->diags, NO_SPAN, "Cannot read %s: %s", operand, file_error(errno));
        return false;
    } else if (g_str_has_suffix(operand, ".json")) {
        diag_error(&call->diags, NO_SPAN, "%s is JSON, and only native syntax is shown", operand);
        return false;
    }
    if (flag_on(call, "template", g_str_has_suffix(operand, ".tftpl")))
        input->syntax = SYNTAX_TEMPLATE;
    input->source = source_new(call->arena, piped ? "<stdin>" : name, text);
    return true;
}

static int show(Invocation *call, bool as_tree)
{
    SyntaxInput input;
    if (!read_operand(call, &input))
        return EXIT_FAILURE;
    g_autoptr(GString) out = g_string_new(NULL);
    (as_tree ? tree_view : tokens_view)(out, call->arena, &input, flag_on(call, "json", false),
                                        &call->diags);
    terminal_write(stdout, out);
    return EXIT_SUCCESS;
}

static int run_tokens(Invocation *call)
{
    return show(call, false);
}

static int run_ast(Invocation *call)
{
    return show(call, true);
}

static const Option options[] = {
    {"json", NULL, "Print JSON, with the start and end of everything."},
    {"template", NULL, "Read the text as a template (the default for *.tftpl)."},
    {0},
};

const Command command_tokens = {
    .name = "tokens",
    .operands = "[FILE | EXPRESSION | -]",
    .max_operands = 1,
    .summary = "Show the tokens of a file or an expression.",
    .example = "hclrun tokens '\"port $<8000 + 80>\"'",
    .options = {options},
    .run = run_tokens,
};

const Command command_ast = {
    .name = "ast",
    .operands = "[FILE | EXPRESSION | -]",
    .max_operands = 1,
    .summary = "Show the syntax tree of a file or an expression.",
    .example = "hclrun ast 'var.hosts[*].name'",
    .options = {options},
    .run = run_ast,
};
