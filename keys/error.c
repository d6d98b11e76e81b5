#include "keys/error.h"

bool key_fail(KeyError *error, KeyFault fault, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error->fault = fault;
    g_vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    return false;
}
