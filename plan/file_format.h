/* What the writer and the reader of a saved plan agree on. The file is JSON, one item to a line, so
 * that reading a large plan never holds more than a line's tree. */
#ifndef HCLRUN_PLAN_FILE_FORMAT_H
#define HCLRUN_PLAN_FILE_FORMAT_H

#include "plan/plan_file.h"

#include <zlib.h>

enum {
    PLAN_FORMAT = 2
};

static const char *const action_names[] = {
    [ACTION_NONE] = "none",
    [ACTION_CREATE] = "create",
    [ACTION_READ] = "read",
    [ACTION_UPDATE] = "update",
    [ACTION_DELETE] = "delete",
    [ACTION_DELETE_THEN_CREATE] = "delete_then_create",
    [ACTION_CREATE_THEN_DELETE] = "create_then_delete",
    [ACTION_FORGET] = "forget",
};

static const char *const reason_names[] = {
    [REASON_NONE] = "",
    [REASON_TAINTED] = "tainted",
    [REASON_REQUESTED] = "requested",
    [REASON_TRIGGERED] = "triggered",
    [REASON_CANNOT_UPDATE] = "cannot_update",
    [REASON_VANISHED] = "vanished",
    [REASON_STEPS] = "steps",
    [REASON_NO_BLOCK] = "no_block",
    [REASON_NO_MODULE] = "no_module",
    [REASON_COUNT_INDEX] = "count_index",
    [REASON_EACH_KEY] = "each_key",
    [REASON_WRONG_REPETITION] = "wrong_repetition",
    [REASON_CONFIG_UNKNOWN] = "config_unknown",
    [REASON_DEPENDENCY_PENDING] = "dependency_pending",
    [REASON_IN_CHECK] = "in_check",
};

static inline int64_t checksum(Str text)
{
    return (int64_t)crc32_z(0, (const Bytef *)text.ptr, text.len);
}

#endif
