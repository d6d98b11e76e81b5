#include "cli/command.h"

// clang-format off

extern const Command command_console;

const Command *const commands[] = {
    &command_console,
    NULL,
};
