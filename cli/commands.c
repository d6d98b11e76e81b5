#include "cli/command.h"

// clang-format off

extern const Command command_console;
extern const Command command_functions;

const Command *const commands[] = {
    &command_console,
    &command_functions,
    NULL,
};
