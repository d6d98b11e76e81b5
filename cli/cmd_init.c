#include "cli/command.h"
#include "cli/diagnostics.h"
#include "cli/terminal.h"
#include "config/config.h"
#include "engine/catalog.h"

static int run(Invocation *call)
{
    bool fetch = flag_on(call, "get", true);
    bool again = flag_on(call, "upgrade", false) || flag_on(call, "update", false);
    LoadOptions options = {.catalog = &engine_catalog, .fetch = fetch, .refetch = fetch && again};
    const Config *config = config_load(call->arena, &options, &call->diags);
    if (flag_text(call, "backend-config", NULL))
        diag_hint(diag_warning(&call->diags, NO_SPAN, "-backend-config is ignored"),
                  "Write the settings in the backend block, or set PG_CONN_STR.");
    if (flag_on(call, "migrate-state", false))
        diag_hint(diag_warning(&call->diags, NO_SPAN, "-migrate-state moves nothing"),
                  "To change stores, use \"hclrun state pull\" and \"hclrun state push\".");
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

static const Option options[] = {
    {"upgrade", NULL, "Fetch git modules again, even those that are there."},
    {"get", NULL, "With -get=false, fetch nothing."},
    {"backend", NULL, IGNORED_FLAG},
    {"backend-config", "SETTING", IGNORED_FLAG},
    {"force-copy", NULL, IGNORED_FLAG},
    {"ignore-remote-version", NULL, IGNORED_FLAG},
    {"input", NULL, IGNORED_FLAG},
    {"lock", NULL, IGNORED_FLAG},
    {"lock-timeout", "DURATION", IGNORED_FLAG},
    {"lockfile", "MODE", IGNORED_FLAG},
    {"migrate-state", NULL, IGNORED_FLAG},
    {"plugin-dir", "FOLDER", IGNORED_FLAG},
    {"reconfigure", NULL, IGNORED_FLAG},
    {"test-directory", "FOLDER", IGNORED_FLAG},
    {"var", "NAME=VALUE", IGNORED_FLAG},
    {"var-file", "FILE", IGNORED_FLAG},
    {0},
};

const Command command_init = {
    .name = "init",
    .summary = "Fetch the modules that come from git; with only local ones it is never needed.",
    .example = "hclrun init -upgrade",
    .options = {options},
    .run = run,
};

static const Option get_options[] = {
    {"update", NULL, "Fetch git modules again, even those that are there."},
    {"test-directory", "FOLDER", IGNORED_FLAG},
    {0},
};

const Command command_get = {
    .name = "get",
    .summary = "The same as init.",
    .example = "hclrun get -update",
    .options = {get_options},
    .run = run,
};
