#include "engine/steps/context.h"

#include "engine/steps/lines.h"

static void saw_sensitive(void *secrets, const Value *value)
{
    secrets_add_value(secrets, value);
}

Steps *steps_new(const StepsOptions *options)
{
    Steps *steps = g_new(Steps, 1);
    *steps = (Steps){
        .options = *options,
        .scratch = arena_new(),
        .secrets = secrets_new(options->arena),
        .sources = sources_new(options->arena),
        .foresight = foresight_new(options->arena),
        .ssh_config = ssh_config_new(g_getenv("HOME")),
        .keys = str_table_new(options->arena),
        .committing = g_ptr_array_new(),
    };
    options->host->saw_sensitive = saw_sensitive;
    options->host->context = steps->secrets;
    return steps;
}

void steps_free(Steps *steps)
{
    if (!steps)
        return;
    g_ptr_array_unref(steps->committing);
    ssh_config_free(steps->ssh_config);
    arena_free(steps->scratch);
    g_free(steps);
}

void steps_stop(Steps *steps)
{
    steps->stopped = true;
}

static void mask(const Steps *steps, Arena *arena, const char **text)
{
    if (!*text)
        return;
    GString *masked = g_string_new(NULL);
    lines_clean(steps->secrets, masked, str_of(*text));
    *text = str_take(arena, masked).ptr;
}

void steps_forward(const Steps *steps, Diags *from, Diags *to, Str address, bool as_warnings)
{
    for (size_t i = 0; i < from->count; i++) {
        Diag *diag = from->items[i];
        if (as_warnings)
            diag->severity = SEVERITY_WARNING;
        mask(steps, from->arena, &diag->detail);
        for (size_t j = 0; j < diag->value_count; j++)
            mask(steps, from->arena, &diag->values[j]);
    }
    diags_set_address(from, 0, address);
    diags_append(to, from);
    diags_clear(from);
}
