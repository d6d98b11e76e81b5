#include "cli/workdir_flags.h"

#include "base/duration.h"
#include "cli/interrupt.h"
#include "config/age/decrypt.h"
#include "engine/catalog.h"
#include "providers/plugin/plugin.h"
#include "views/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

const Option variable_options[] = {
    {"var", "NAME=VALUE", "Set a variable. May be repeated."},
    {"var-file", "FILE", "Read variables from a file. May be repeated."},
    {"input", NULL, "With =false, fail rather than ask for anything."},
    {0},
};

const Option state_options[] = {
    {"state", "FILE", "Use this file in place of hclrun.state."},
    {0},
};

const Option state_out_options[] = {
    {"state-out", "FILE", "Write the new state here, and leave the old one as it is."},
    {0},
};

const Option lock_options[] = {
    {"lock", NULL, "With =false, do not lock the state."},
    {"lock-timeout", "DURATION", "Wait this long for another run's lock."},
    {0},
};

const Option external_options[] = {
    {"external-state", "FILE", "Read what Terraform manages from this state file."},
    {0},
};

const Option plan_options[] = {
    {"destroy", NULL, "Destroy everything that is recorded."},
    {"target", "ADDRESS", "Take only this and what it needs. May be repeated."},
    {"exclude", "ADDRESS", "Leave out this and what depends on it. May be repeated."},
    {"limit", "PATTERNS", LIMIT_HELP},
    {"replace", "ADDRESS", "Replace this instance. May be repeated."},
    {"refresh", NULL, "With =false, do not look at what recorded objects are now."},
    {"refresh-only", NULL, "Only bring the state and the outputs up to date."},
    {0},
};

bool flags_may_ask(const Invocation *call)
{
    const char *wanted = getenv("TF_INPUT");
    bool by_default = g_strcmp0(wanted, "0") != 0 && g_strcmp0(wanted, "false") != 0;
    return flag_on(call, "input", by_default) && !flag_on(call, "json", false);
}

LoadOptions flags_load_options(Invocation *call)
{
    InputFlag *flags = NULL;
    size_t count = 0;
    for (size_t i = 0; i < call->flag_count; i++) {
        const char *name = call->flags[i].option->name;
        InputFlag flag = {strcmp(name, "var-file") == 0, call->flags[i].value};
        if (flag.is_file || strcmp(name, "var") == 0)
            ARENA_APPEND(call->arena, flags, count, flag);
    }
    return (LoadOptions){.catalog = &engine_catalog,
                         .flags = flags,
                         .flag_count = count,
                         .decrypter = decrypter_new(call->arena)};
}

static bool ask_variable(Arena *arena, const Decl *variable, Str *answer)
{
    g_autoptr(GString) question = g_string_new(NULL);
    terminal_append_unmasked(question, variable->address);
    g_string_append(question, variable->description.len ? "\n  " : "");
    terminal_append(question, variable->description);
    g_string_append(question, "\n  Enter a value: ");
    return terminal_ask(arena, question->str, decl_marks(variable), answer);
}

static bool ask_secret(Arena *arena, const char *question, Str *answer)
{
    return terminal_ask(arena, question, true, answer);
}

static bool read_lock_flags(Invocation *call, StateOptions *options)
{
    const char *timeout = flag_text(call, "lock-timeout", "0s");
    int64_t nanoseconds;
    if (!duration_parse(str_of(timeout), &nanoseconds) || nanoseconds < 0) {
        diag_hint(diag_error(&call->diags, NO_SPAN, "-lock-timeout=%s is not a duration", timeout),
                  "Write one such as 30s or 5m.");
        return false;
    }
    options->lock_timeout_ms = nanoseconds / 1000000;
    options->skip_lock = !flag_on(call, "lock", true);
    return true;
}

static bool read_parallelism(Invocation *call, size_t *parallelism)
{
    const char *text = flag_text(call, "parallelism", "10");
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT32, &number, NULL)) {
        diag_error(&call->diags, NO_SPAN, "-parallelism=%s is not a whole number from 1 up", text);
        return false;
    }
    *parallelism = (size_t)number;
    return true;
}

bool flags_workdir(Invocation *call, const char *operation, Workdir *workdir)
{
    bool may_ask = flags_may_ask(call);
    WorkdirOptions options = {
        .load = flags_load_options(call),
        .cwd = call->cwd,
        .secrets = call->secrets,
        .state = {.path = flag_text(call, "state", NULL), .operation = operation},
        .state_out = flag_text(call, "state-out", NULL),
        .external_state = flag_text(call, "external-state", NULL),
        .ask_variable = may_ask ? ask_variable : NULL,
        .ask_secret = may_ask && isatty(STDIN_FILENO) ? ask_secret : NULL,
        .interrupt_fd = interrupt_descriptor(),
        .watch_plan = interrupt_watch_plan,
    };
    if (options.interrupt_fd < 0)
        diag_error(&call->diags, NO_SPAN, "Cannot start the run: %s", g_strerror(errno));
    /* Until the state says otherwise; see workdir_load_for_run. */
    options.load.leaves_to_terraform = true;
    options.load.providers = plugins_new(call->arena, NULL, true);
    plugins_stop_on(options.load.providers, options.interrupt_fd);
    *workdir = (Workdir){.arena = call->arena, .diags = &call->diags, .options = options};
    return options.interrupt_fd >= 0 && read_parallelism(call, &workdir->options.parallelism) &&
           read_lock_flags(call, &workdir->options.state);
}

static bool read_addresses(Invocation *call, const char *name, const Address **result,
                           size_t *count)
{
    Address *addresses = NULL;
    for (size_t i = 0; i < call->flag_count; i++) {
        Address address;
        if (strcmp(call->flags[i].option->name, name) != 0)
            continue;
        if (!address_parse(call->arena, str_of(call->flags[i].value), &address, &call->diags))
            return false;
        ARENA_APPEND(call->arena, addresses, *count, address);
    }
    *result = addresses;
    return true;
}

const char *flags_limit(const Invocation *call)
{
    const char *patterns = NULL;
    for (size_t i = 0; i < call->flag_count; i++) {
        const Flag *flag = &call->flags[i];
        if (strcmp(flag->option->name, "limit") == 0)
            patterns = patterns ? str_printf(call->arena, "%s,%s", patterns, flag->value).ptr
                                : flag->value;
    }
    return patterns;
}

static bool check_replaceable(Invocation *call, const PlanOptions *options)
{
    for (size_t i = 0; i < options->replace_count; i++) {
        const Address *address = &options->replace[i];
        if (address->type.len && !address->is_data)
            continue;
        diag_detail(diag_error(&call->diags, NO_SPAN, "Invalid -replace=%s",
                               address_text(call->arena, address).ptr),
                    "Only an instance of a resource can be replaced, and this is a %s.",
                    address->is_data ? "data source" : "module");
        return false;
    }
    return true;
}

static bool read_plan_flags(Invocation *call, PlanOptions *options)
{
    if (!read_addresses(call, "target", &options->targets, &options->target_count) ||
        !read_addresses(call, "exclude", &options->excludes, &options->exclude_count) ||
        !read_addresses(call, "replace", &options->replace, &options->replace_count) ||
        !check_replaceable(call, options))
        return false;
    bool destroy = options->mode == PLAN_DESTROY || flag_on(call, "destroy", false);
    bool refresh_only = options->mode == PLAN_REFRESH_ONLY || flag_on(call, "refresh-only", false);
    options->mode = destroy ? PLAN_DESTROY : refresh_only ? PLAN_REFRESH_ONLY : PLAN_NORMAL;
    options->limit = flags_limit(call);
    options->refresh = flag_on(call, "refresh", true);
    if (destroy + refresh_only + (options->replace_count > 0) > 1)
        diag_error(&call->diags, NO_SPAN,
                   "Only one of -destroy, -refresh-only and -replace can be given");
    else if (options->target_count && options->exclude_count)
        diag_error(&call->diags, NO_SPAN, "-exclude cannot go with -target");
    else if (refresh_only && !options->refresh)
        diag_error(&call->diags, NO_SPAN, "-refresh-only cannot go with -refresh=false");
    else
        return true;
    return false;
}

const Plan *flags_plan(Invocation *call, Workdir *workdir, PlanMode mode)
{
    PlanOptions options = {.mode = mode, .for_saving = flag_text(call, "out", NULL)};
    return read_plan_flags(call, &options) ? workdir_plan(workdir, options) : NULL;
}
