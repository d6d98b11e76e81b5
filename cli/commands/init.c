/* init and get. */
#include "cli/command.h"
#include "cli/run_view.h"
#include "cli/workdir_flags.h"
#include "install/modules.h"
#include "install/providers/selection.h"
#include "providers/plugin/plugin.h"
#include "testing/suite.h"
#include "views/json/stream.h"
#include "views/progress/download.h"
#include "views/terminal.h"
#include "workdir/provider_usage.h"

#include <stdlib.h>

typedef struct {
    Invocation *call;
    bool json, has_tests;
    DownloadBar bar;
    Installer installer;
    Workdir workdir;
} Init;

static void say(void *context, const char *code, Str message)
{
    const Init *init = context;
    if (init->json) {
        JsonWriter json = json_stream_open("info", "init_output", "%.*s", STR_ARG(message));
        json_field(&json, "message_code", str_of(code));
        json_stream_close(&json);
    } else {
        g_autoptr(GString) out = g_string_new(NULL);
        terminal_append(out, message);
        terminal_write(stdout, g_string_append_c(out, '\n'));
    }
    fflush(stdout);
}

static void show_progress(void *context, uint64_t done, uint64_t total)
{
    Init *init = context;
    if (!init->json)
        download_bar_update(&init->bar, done, total);
}

static void end_progress(void *context)
{
    download_bar_end(&((Init *)context)->bar);
}

static bool read_install_flags(Invocation *call, Installer *installer)
{
    const char *mode = flag_text(call, "lockfile", "");
    installer->upgrade = flag_on(call, "upgrade", false) || flag_on(call, "update", false);
    installer->keeps_lock = *mode;
    if (*mode && strcmp(mode, "readonly") != 0)
        diag_error(&call->diags, NO_SPAN, "-lockfile takes only the mode readonly");
    else if (installer->keeps_lock && installer->upgrade)
        diag_error(&call->diags, NO_SPAN,
                   "-upgrade and -lockfile=readonly cannot be used together");

    for (size_t i = 0; i < call->flag_count; i++) {
        const char *folder = call->flags[i].value;
        if (strcmp(call->flags[i].option->name, "plugin-dir") == 0 && *folder)
            ARENA_APPEND(call->arena, installer->plugin_folders, installer->plugin_folder_count,
                         folder);
    }
    return call->diags.error_count == 0;
}

/* Their helper modules may need modules and providers of their own. A broken test is no reason to
 * keep the configuration from being used, so it is only warned of. Returns whether there are any.
 */
static bool load_tests(Invocation *call, Workdir *workdir)
{
    Diags found = {0};
    const char *folder = flag_text(call, "test-directory", DEFAULT_TEST_FOLDER);
    const TestSuite *suite = test_suite_load(call->arena, &workdir->options.load, folder, &found);
    if (found.error_count == 0)
        workdir->config = test_suite_check(call->arena, suite, workdir->config, false, &found);
    diags_soften(&found);
    diags_append(&call->diags, &found);
    diags_clear(&found);
    return suite->count > 0;
}

/* False unless every module has been read whole. Other mistakes fail the command but do not stop
 * it, so that an editor has the schemas to help mend them. No provider is looked for, since what is
 * installed may be what init is to mend. */
static bool load_with_modules(Init *init, Invocation *call)
{
    *init = (Init){.call = call,
                   .json = flag_on(call, "json", false),
                   .bar.is_live = terminal_is_capable(stdout)};
    init->installer = (Installer){
        .arena = call->arena,
        .diags = &call->diags,
        .observer = {.say = say,
                     .progress = show_progress,
                     .progress_end = end_progress,
                     .context = init},
    };
    if (!flags_workdir(call, NULL, &init->workdir) || !read_install_flags(call, &init->installer))
        return false;

    LoadOptions *options = &init->workdir.options.load;
    options->providers = NULL;
    options->allows_bare_imports = true;
    options->fetch = flag_on(call, "get", true);
    options->refetch = options->fetch && init->installer.upgrade;
    options->fetcher = options->fetch ? module_fetcher_new(&init->installer) : NULL;
    workdir_load(&init->workdir);

    const Config *config = init->workdir.config;
    for (size_t i = 0; i < config->module_count; i++) {
        if (config->modules[i]->damaged)
            return false;
    }
    for (size_t i = 1; i < config->module_count; i++) {
        const Module *module = config->modules[i];
        say(init, "module_message",
            str_printf(call->arena, "- %s in %.*s", module->call->address.ptr,
                       STR_ARG(module->path)));
    }
    if (call->diags.error_count == 0)
        init->has_tests = load_tests(call, &init->workdir);
    return true;
}

static bool configure_backend(Invocation *call, const Config *config)
{
    BackendInit init = {.reconfigure = flag_on(call, "reconfigure", false)};
    for (size_t i = 0; i < call->flag_count; i++) {
        if (strcmp(call->flags[i].option->name, "backend-config") == 0)
            ARENA_APPEND(call->arena, init.flags, init.flag_count, call->flags[i].value);
    }
    backend_settings_init(call->arena, config, &init, &call->diags);
    return call->diags.error_count == 0;
}

/* For editors, which start no provider. One that cannot start fails the command that needs it. */
static void cache_schemas(const ProviderUsage *usage)
{
    Arena *arena = arena_new();
    Diags unshown = {0};
    ProviderFinder *finder = plugins_new(arena, NULL, true);
    for (size_t i = 0; i < usage->need_count; i++)
        finder->find(finder, usage->needs[i].source, STR(""), NO_SPAN, &unshown);
    diags_clear(&unshown);
    arena_free(arena);
}

static bool initialize(Init *init)
{
    Invocation *call = init->call;
    const Config *config = init->workdir.config;
    bool uses_backend = flag_on(call, "backend", true);
    if (flag_on(call, "migrate-state", false))
        diag_hint(diag_warning(&call->diags, NO_SPAN, "-migrate-state moves nothing"),
                  "To change stores, use \"hclrun state pull\" and \"hclrun state push\".");
    if (uses_backend && call->diags.error_count == 0 && !configure_backend(call, config))
        return false;

    size_t errors = call->diags.error_count;
    ProviderUsage usage = workdir_provider_usage(&init->workdir, uses_backend, init->has_tests);
    usage.is_complete &= errors == 0;
    if (call->diags.error_count > errors || !providers_install(&init->installer, &usage))
        return false;
    cache_schemas(&usage);
    return true;
}

static int run_init(Invocation *call)
{
    run_view_begin(call);
    Init init;
    bool ok = load_with_modules(&init, call) && initialize(&init);
    workdir_close(&init.workdir);
    if (!run_view_diagnostics(call) || !ok)
        return EXIT_FAILURE;

    if (init.workdir.config->file_count)
        say(&init, "output_init_success_message", STR("hclrun has been successfully initialized."));
    else
        say(&init, "output_init_empty_message",
            STR("This folder has no .prov or .tf files yet, so there is nothing to do."));
    return EXIT_SUCCESS;
}

static int run_get(Invocation *call)
{
    Init init;
    bool ok = load_with_modules(&init, call);
    workdir_close(&init.workdir);
    return run_view_diagnostics(call) && ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option options[] = {
    {"upgrade", NULL, "Choose the newest allowed providers and modules, and fetch git's again."},
    {"plugin-dir", "FOLDER", "Take providers from this mirror alone. May be repeated."},
    {"lockfile", "readonly", "Install only locked providers, and leave the lock file as it is."},
    {"get", NULL, "With -get=false, fetch no module."},
    {"json", NULL, "Print one JSON event a line."},
    {"backend", NULL, "With =false, leave the backend's settings as they are, and read no state."},
    {"backend-config", "SETTING",
     "NAME=VALUE for the backend, or a file of such. May be repeated."},
    {"reconfigure", NULL, "Replace the backend's settings from the last init."},
    {"force-copy", NULL, IGNORED_FLAG},
    {"ignore-remote-version", NULL, IGNORED_FLAG},
    {"lock", NULL, IGNORED_FLAG},
    {"lock-timeout", "DURATION", IGNORED_FLAG},
    {"migrate-state", NULL, IGNORED_FLAG},
    {"test-directory", "FOLDER", TEST_FOLDER_HELP},
    {0},
};

const Command command_init = {
    .name = "init",
    .summary = "Install the providers and modules, and keep the backend's settings.",
    .example = "hclrun init -upgrade",
    .options = {options, variable_options, external_options},
    .run = run_init,
};

static const Option get_options[] = {
    {"update", NULL, "Choose the newest allowed modules, and fetch git's again."},
    {"ignore-remote-version", NULL, IGNORED_FLAG},
    {"test-directory", "FOLDER", TEST_FOLDER_HELP},
    {0},
};

const Command command_get = {
    .name = "get",
    .summary = "Install only the modules.",
    .example = "hclrun get -update",
    .options = {get_options, variable_options},
    .run = run_get,
};
