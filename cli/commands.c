#include "cli/command.h"

// clang-format off

const Command *const commands[] = {
    NULL,
};
