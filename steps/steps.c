#include "steps/context.h"

#include "mask/lines.h"
#include "steps/transfers.h"

static void saw_sensitive(void *secrets, const Value *value)
{
    secrets_add_value(secrets, value);
}

static void saw_nonsensitive(void *secrets, const Value *value)
{
    secrets_release(secrets, value);
}

static bool will_be_written(void *pending_writes, const char *path)
{
    return pending_writes_writer(pending_writes, path).len > 0;
}

Steps *steps_new(const StepsOptions *options)
{
    Steps *steps = g_new(Steps, 1);
    *steps = (Steps){
        .options = *options,
        .scratch = arena_new(),
        .secrets = options->secrets,
        .sources = source_hash_new(options->arena),
        .old_sources = str_table_new(options->arena),
        .transfers = transfers_new(options),
        .pending_writes = pending_writes_new(options->arena),
        .committing = g_ptr_array_new(),
        .listings = str_table_new(options->arena),
        .edit_turns = str_table_new(options->arena),
        .replaced_debtors = str_table_new(options->arena),
        .sources_at_start = str_table_new(options->arena),
    };
    if (options->binds)
        options->host->files_read = table_new(options->arena, g_str_hash, g_str_equal);
    steps->connector = (Connector){
        .arena = options->arena,
        .secrets = steps->secrets,
        .ssh_config = ssh_config_new(g_getenv("HOME"), options->interrupt_fd),
        .keys = str_table_new(options->arena),
        .reaches_only_loopback = options->reaches_only_loopback,
        .ask_secret = options->ask_secret,
        .will_be_written = will_be_written,
        .context = steps->pending_writes,
    };
    options->host->saw_sensitive = saw_sensitive;
    options->host->saw_nonsensitive = saw_nonsensitive;
    options->host->context = steps->secrets;
    return steps;
}

void steps_free(Steps *steps)
{
    if (!steps)
        return;
    g_ptr_array_unref(steps->committing);
    ssh_config_free(steps->connector.ssh_config);
    arena_free(steps->scratch);
    g_free(steps);
}

void steps_forget_writes(Steps *steps)
{
    steps->connector.context = steps->pending_writes = pending_writes_new(steps->options.arena);
    steps->privacy = NULL;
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

const char *steps_quote(Arena *arena, Str word)
{
    const char *plain = str_copy(arena, word).ptr;
    bool is_safe = true;
    for (size_t i = 0; i < word.len; i++)
        is_safe &= g_ascii_isalnum(plain[i]) || strchr("_-.:", plain[i]);
    g_autofree char *quoted = g_shell_quote(plain);
    return is_safe ? plain : str_copy(arena, str_of(quoted)).ptr;
}
