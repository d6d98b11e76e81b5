#include "cli/command.h"
#include "cli/run_view.h"
#include "cli/workdir_flags.h"
#include "views/json/stream.h"
#include "views/terminal.h"

static void say(const Invocation *call, const char *code, Str message)
{
    if (flag_on(call, "json", false)) {
        JsonWriter json = json_stream_open("info", "init_output", "%.*s", STR_ARG(message));
        json_field(&json, "message_code", str_of(code));
        json_stream_close(&json);
        return;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    terminal_append(out, message);
    terminal_write(stdout, g_string_append_c(out, '\n'));
}

static void configure_backend(Invocation *call, const Config *config)
{
    BackendInit init = {.reconfigure = flag_on(call, "reconfigure", false)};
    for (size_t i = 0; i < call->flag_count; i++) {
        if (strcmp(call->flags[i].option->name, "backend-config") == 0)
            ARENA_APPEND(call->arena, init.flags, init.flag_count, call->flags[i].value);
    }
    backend_settings_init(call->arena, config, &init, &call->diags);
}

static int run(Invocation *call)
{
    run_view_begin(call);
    bool fetch = flag_on(call, "get", true);
    bool again = flag_on(call, "upgrade", false) || flag_on(call, "update", false);
    LoadOptions options = flags_load_options(call);
    options.fetch = fetch;
    options.refetch = fetch && again;
    const Config *config = config_load(call->arena, &options, &call->diags);
    if (flag_on(call, "backend", true) && call->diags.error_count == 0)
        configure_backend(call, config);
    if (flag_on(call, "migrate-state", false))
        diag_hint(diag_warning(&call->diags, NO_SPAN, "-migrate-state moves nothing"),
                  "To change stores, use \"hclrun state pull\" and \"hclrun state push\".");
    if (!run_view_diagnostics(call))
        return 1;

    for (size_t i = 1; i < config->module_count; i++) {
        const Module *module = config->modules[i];
        say(call, "module_message",
            str_printf(call->arena, "- %s in %.*s", module->call->address.ptr,
                       STR_ARG(module->path)));
    }
    if (config->file_count)
        say(call, "output_init_success_message", STR("hclrun has been successfully initialized."));
    else
        say(call, "output_init_empty_message",
            STR("This folder has no .prov or .tf files yet, so there is nothing to do."));
    return 0;
}

static const Option options[] = {
    {"upgrade", NULL, "Fetch git modules again, even those that are there."},
    {"get", NULL, "With -get=false, fetch nothing."},
    {"json", NULL, "Print one JSON event a line."},
    {"backend", NULL, "With =false, leave the backend's settings as they are."},
    {"backend-config", "SETTING",
     "NAME=VALUE for the backend, or a file of such. May be repeated."},
    {"reconfigure", NULL, "Replace the backend's settings from the last init."},
    {"force-copy", NULL, IGNORED_FLAG},
    {"ignore-remote-version", NULL, IGNORED_FLAG},
    {"lock", NULL, IGNORED_FLAG},
    {"lock-timeout", "DURATION", IGNORED_FLAG},
    {"lockfile", "MODE", IGNORED_FLAG},
    {"migrate-state", NULL, IGNORED_FLAG},
    {"plugin-dir", "FOLDER", IGNORED_FLAG},
    {"test-directory", "FOLDER", IGNORED_FLAG},
    {0},
};

const Command command_init = {
    .name = "init",
    .summary = "Fetch the modules that come from git, and keep the backend's settings.",
    .example = "hclrun init -upgrade",
    .options = {options, variable_options},
    .run = run,
};

static const Option get_options[] = {
    {"update", NULL, "Fetch git modules again, even those that are there."},
    {"ignore-remote-version", NULL, IGNORED_FLAG},
    {"test-directory", "FOLDER", IGNORED_FLAG},
    {0},
};

const Command command_get = {
    .name = "get",
    .summary = "Fetch the modules that come from git.",
    .example = "hclrun get -update",
    .options = {get_options, variable_options},
    .run = run,
};
