/* ensure "service": a service that runs and starts at boot, or does not. */
#include "steps/ensure/types/system_names.h"

static const char library[] =
#include "steps/ensure/types/service.inc"
    ;

typedef struct {
    const Answer *answer;
    const char *boot_verb; /* each NULL if there is nothing to do */
    const char *run_verb;
} Service;

/* systemctl would take others for a pattern or a path. */
static const NameRule name_rule = {
    .marks = "_.@:+\\-",
    .barred_first = ".-",
    .wording =
        "A service's name has letters, digits and _ . @ : + \\ -, and starts with no . or -.",
};

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    check_names(arguments, "name", &name_rule, diags);
}

static void probe(Ensure *ensure)
{
    Service *service = ensure->state = ARENA_NEW(ensure->arena, Service);
    if (label_is_valid(ensure, "name", &name_rule))
        service->answer = ensure_ask(
            ensure, ensure_command(ensure, "_print_service", name_or_label(ensure), NULL));
}

static const char *choose(Ensure *ensure, const char *verb, const char *why)
{
    ensure_differs(ensure, why);
    ensure_line(ensure, "%s %s", verb, name_or_label(ensure));
    return verb;
}

/* An unsettled unit is on its way up or down, perhaps between two crashes. */
static const char *compare_running(Ensure *ensure, Str state, bool is_wanted)
{
    if (str_is(state, "running"))
        return is_wanted ? NULL : choose(ensure, "stop", "it is running");
    if (str_is(state, "unsettled"))
        return choose(ensure, is_wanted ? "restart" : "stop", "it is starting or stopping");
    if (!is_wanted)
        return NULL;
    return choose(ensure, "start", str_is(state, "failed") ? "it has failed" : "it is not running");
}

static void compare(Ensure *ensure)
{
    Service *service = ensure->state;
    bool runs = arguments_bool(ensure->arguments, "running", true);
    bool boots = arguments_bool(ensure->arguments, "enabled", true);
    Str at_boot = service->answer ? str_trim(service->answer->text) : STR(""), now;

    ensure->drops_debts = !runs;
    if (!str_next(&at_boot, ' ', &now))
        return;
    if ((runs || boots) && str_is(at_boot, "missing")) {
        ensure_fail(ensure, "the host has no service %s", name_or_label(ensure));
        return;
    }
    if ((runs || boots) && str_is(at_boot, "masked")) {
        ensure_fail(ensure, "%s is masked\nIf that is a mistake, undo it with systemctl unmask.",
                    name_or_label(ensure));
        return;
    }
    service->run_verb = compare_running(ensure, now, runs);
    if (str_is(at_boot, boots ? "disabled" : "enabled"))
        service->boot_verb = boots ? choose(ensure, "enable", "it does not start at boot")
                                   : choose(ensure, "disable", "it starts at boot");
}

/* A service that cannot be reloaded would owe its reload for ever, even once reload_on is gone. */
static const char *owed_verb(const Ensure *ensure)
{
    if (ensure_owes(ensure, "restart"))
        return "restart";
    if (!ensure_owes(ensure, "reload"))
        return NULL;
    return ensure_lists_steps(ensure->arguments, "reload_on") ? "reload" : "reload-or-restart";
}

/* A start or a restart pays every debt. */
static void change(Ensure *ensure, Job *job)
{
    const Service *service = ensure->state;
    const char *verb = service->run_verb;

    if (!verb && !ensure->drops_debts)
        verb = owed_verb(ensure);
    const char *first = service->boot_verb ? service->boot_verb : verb;
    ensure_script(ensure, job,
                  ensure_command(ensure, "_change_service", name_or_label(ensure), first,
                                 service->boot_verb ? verb : NULL, NULL));
}

static const Field fields[] = {
    {"name", &type_string, FIELD_OPTIONAL, "The service or unit; by default the block's name."},
    {"running", &type_bool, FIELD_OPTIONAL, "Whether it runs now.", "true"},
    {"enabled", &type_bool, FIELD_OPTIONAL, "Whether it starts when the host boots.", "true"},
    STEP_LIST_FIELD("restart_on", "Earlier steps whose change restarts it."),
    STEP_LIST_FIELD("reload_on", "Earlier steps whose change reloads it."),
    ENSURE_FIELDS,
    {0},
};

static const char notes[] =
    "With systemd, the units are read again before each start, restart or reload. Otherwise\n"
    "the step uses `service`, and `update-rc.d`, `chkconfig` or `rc-update`. `enabled` is ignored "
    "for a\n"
    "unit that cannot be enabled, such as a static one.\n"
    "\n"
    "A service that this step starts is not also restarted, and one that is to stay stopped is\n"
    "not restarted at all. One that is not still active a second after its start fails the\n"
    "step, which shows the end of its log. To run a unit that ends by itself, use a `command`.\n";

static const char example[] = "ensure \"service\" \"nginx\" {}\n"
                              "ensure \"service\" \"cups\" {\n"
                              "  running = false\n"
                              "  enabled = false\n"
                              "}\n";

const EnsureType ensure_type_service = {
    .step = {ENSURE_STEP("service", "A service that runs, and starts at boot.", fields, check),
             .has_output = true},
    .library = library,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
    .change = change,
};
