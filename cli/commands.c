#include "cli/command.h"

// clang-format off

extern const Command command_init;
extern const Command command_validate;
extern const Command command_fmt;
extern const Command command_tokens;
extern const Command command_ast;
extern const Command command_lsp;
extern const Command command_plan;
extern const Command command_apply;
extern const Command command_destroy;
extern const Command command_console;
extern const Command command_explain;
extern const Command command_graph;
extern const Command command_functions;

const Command *const commands[] = {
    &command_init,
    &command_validate,
    &command_fmt,
    &command_plan,
    &command_apply,
    &command_destroy,
    &command_console,
    &command_explain,
    &command_graph,
    &command_tokens,
    &command_ast,
    &command_lsp,
    &command_functions,
    NULL,
};
