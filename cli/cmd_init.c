#include "cli/command.h"
#include "cli/diagnostics.h"
#include "cli/terminal.h"
#include "config/config.h"
#include "engine/catalog.h"

static int run(Invocation *call)
{
    bool fetch = flag_on(call, "get", true);
    LoadOptions options = {.catalog = &engine_catalog,
                           .fetch = fetch,
                           .refetch = fetch && flag_on(call, "upgrade", false)};
    const Config *config = config_load(call->arena, &options, &call->diags);
    if (flag_text(call, "backend-config", NULL))
        diag_hint(diag_warning(&call->diags, NO_SPAN, "-backend-config is ignored"),
                  "Write the settings in the backend block, or set PG_CONN_STR.");
    if (!diagnostics_flush(&call->diags, call->color))
        return 1;

    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 1; i < config->module_count; i++) {
        const Module *module = config->modules[i];
        g_string_append_printf(out, "- %s in ", module->call->address.ptr);
        terminal_append(out, module->path);
        g_string_append_c(out, '\n');
    }
    g_string_append(
        out, config->file_count
                 ? "hclrun has been successfully initialized.\n"
                 : "This folder has no .prov or .tf files yet, so there is nothing to do.\n");
    terminal_write(stdout, out);
    return 0;
}

static const char ignored[] = "Accepted for Terraform's sake, and ignored.";

static const Option options[] = {
    {"upgrade", NULL, "Fetch git modules again, even those that are there."},
    {"get", NULL, "With -get=false, fetch nothing."},
    {"backend", NULL, ignored},
    {"backend-config", "SETTING", ignored},
    {"force-copy", NULL, ignored},
    {"input", NULL, ignored},
    {"lock", NULL, ignored},
    {"lock-timeout", "DURATION", ignored},
    {"lockfile", "MODE", ignored},
    {"plugin-dir", "FOLDER", ignored},
    {"reconfigure", NULL, ignored},
    {"var", "NAME=VALUE", ignored},
    {"var-file", "FILE", ignored},
    {0},
};

const Command command_init = {
    .name = "init",
    .summary = "Fetch the modules that come from git; with only local ones it is never needed",
    .example = "hclrun init -upgrade",
    .options = {options},
    .run = run,
};
