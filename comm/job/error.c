#include "comm/job/error.h"

#include <errno.h>
#include <string.h>

bool comm_fail(CommError *error, CommErrorKind kind, const char *format, ...)
{
    if (error->kind != COMM_OK)
        return false;

    va_list arguments;
    va_start(arguments, format);
    *error = (CommError){kind, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return false;
}

bool comm_fail_errno(CommError *error, const char *format, ...)
{
    const char *reason = strerror(errno);

    va_list arguments;
    va_start(arguments, format);
    char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    comm_fail(error, COMM_LOCAL, "%s: %s", what, reason);
    g_free(what);
    return false;
}

bool comm_fail_cancelled(CommError *error)
{
    return comm_fail(error, COMM_CANCELLED, "it was cancelled");
}

bool comm_fail_timeout(CommError *error, int64_t timeout_ms)
{
    return comm_fail(error, COMM_TIMEOUT, "it timed out after %gs, and was ended",
                     (double)timeout_ms / 1000);
}

void comm_error_clear(CommError *error)
{
    g_free(error->text);
    *error = (CommError){0};
}
