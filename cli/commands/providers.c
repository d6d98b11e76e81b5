#include "views/text/providers.h"
#include "cli/workdir_flags.h"
#include "providers/plugin/plugin.h"
#include "views/terminal.h"
#include "workdir/provider_usage.h"

#include <stdlib.h>

static bool list(Invocation *call, Workdir *workdir)
{
    workdir->options.load.providers = NULL;
    const DependencyLock *lock = dependency_lock_read(call->arena, NULL, &call->diags);
    if (!lock || !workdir_load(workdir))
        return false;
    ProviderUsage usage = workdir_provider_usage(workdir, true, false);
    providers_view(stdout, workdir->config, &usage, lock);
    return call->diags.error_count == 0;
}

static bool print_schemas(Invocation *call, ProviderFinder *providers)
{
    if (strcmp(call->operands[0], "schema") != 0) {
        diag_error(&call->diags, NO_SPAN, "hclrun has no command \"providers %s\"",
                   call->operands[0]);
        return false;
    }
    if (!flag_on(call, "json", false)) {
        diag_error(&call->diags, NO_SPAN, "\"providers schema\" needs -json");
        return false;
    }
    const DependencyLock *lock = dependency_lock_read(call->arena, NULL, &call->diags);
    if (!lock)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text};
    json_open(&json, '{');
    json_field(&json, "format_version", STR("1.0"));
    json_field_open(&json, "provider_schemas", '{');
    for (size_t i = 0; i < lock->count; i++) {
        Str source = provider_source_text(call->arena, &lock->providers[i].source);
        const ProviderSchema *provider =
            providers->find(providers, source, STR(""), NO_SPAN, &call->diags);
        if (!provider)
            return false;
        json_key(&json, source);
        plugin_write_schemas(&json, provider);
    }
    json_close(&json, '}');
    json_close(&json, '}');
    terminal_write(stdout, g_string_append_c(text, '\n'));
    return true;
}

static int run_providers(Invocation *call)
{
    Workdir workdir;
    bool ok = flags_workdir(call, NULL, &workdir) &&
              (call->operand_count ? print_schemas(call, workdir.options.load.providers)
                                   : list(call, &workdir));
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option options[] = {
    {"json", NULL, "Needed by schema, which prints nothing else."},
    {"test-directory", "FOLDER", IGNORED_FLAG},
    {0},
};

const Command command_providers = {
    .name = "providers",
    .operands = "[schema]",
    .max_operands = 1,
    .summary = "List the providers of each module and of the state, and which are installed.\n"
               "With schema -json, print the types and functions of those in the lock file.",
    .example = "hclrun providers",
    .options = {options, variable_options, external_options, state_options},
    .run = run_providers,
};
