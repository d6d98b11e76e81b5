#include "cli/backend.h"

#include "base/duration.h"
#include "eval/eval.h"

#include <stdlib.h>

static bool backend_is(const Config *config, const char *name)
{
    return config->backend && config->backend->label_count == 1 &&
           str_is(config->backend->labels[0].text, name);
}

/* The backend block's argument, or else `fallback`. */
static const char *setting(Invocation *call, const Config *config, const char *name,
                           const char *fallback)
{
    const Attribute *attribute = body_attribute(&config->backend->body, name);
    if (!attribute)
        return fallback;
    Evaluator ev = {call->arena, &call->diags};
    const Value *value = eval_as(&ev, attribute->value, &type_string, name);
    return value_is_present(value) ? str_copy(call->arena, value_text(value)).ptr : fallback;
}

bool backend_choose(Invocation *call, const Config *config, StateOptions *options)
{
    size_t errors = call->diags.error_count;
    const char *timeout = flag_text(call, "lock-timeout", "0s");
    int64_t nanoseconds = 0;
    if (!duration_parse(str_of(timeout), &nanoseconds) || nanoseconds < 0)
        diag_hint(diag_error(&call->diags, NO_SPAN, "-lock-timeout=%s is not a duration", timeout),
                  "Write one such as 30s or 5m.");
    options->lock_timeout_ms = nanoseconds / 1000000;
    options->skip_lock = !flag_on(call, "lock", true);
    options->path = flag_text(call, "state", NULL);

    /* Any other backend is where Terraform keeps its own state, which hclrun never writes. */
    if (backend_is(config, "pg") && !options->path) {
        options->conn_str = setting(call, config, "conn_str", getenv("PG_CONN_STR"));
        options->schema_name = setting(call, config, "schema_name", getenv("PG_SCHEMA_NAME"));
        if (!options->conn_str)
            options->conn_str = ""; /* libpq then reads PGHOST and the like. */
    }
    return call->diags.error_count == errors;
}

const char *backend_terraform_path(Invocation *call, const Config *config)
{
    const char *usual = "terraform.tfstate";
    return backend_is(config, "local") ? setting(call, config, "path", usual) : usual;
}
