/* ensure "package": packages that are installed, or not, with apt or dnf. */
#include "comm/posix/script.h"
#include "steps/ensure/types/system_names.h"

static const char library[] =
#include "steps/ensure/types/package.inc"
#include "steps/facts/system.inc"
    ;

typedef struct {
    const Value *names;
    const Answer *answer;
    const Answer *removals; /* NULL unless a plan has apt remove some */
    bool uses_apt;
    Str *due; /* the names to install or remove */
    size_t due_count;
} Packages;

/* Both managers would take others for a pattern, a file or an option; and apt a final "-" for the
 * order to remove. */
static const NameRule name_rule = {
    .marks = "_.+:-",
    .barred_first = ".+:-",
    .barred_last = ":-",
    .wording = "A package's name has letters, digits and _ . + : -, with no - at either end. Its "
               "version goes in `version`, and the packages of one step in `names`.",
};

static const NameRule version_rule = {
    .marks = "_.+:~^*-",
    .barred_last = "-",
    .wording = "A version has letters, digits and _ . + : ~ ^ -, and may end in *.",
};

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    const Value *names = arguments_present(arguments, "names");

    check_step_fields(arguments, diags);
    check_names(arguments, "names", &name_rule, diags);
    check_names(arguments, "version", &version_rule, diags);
    if (!arguments_present(arguments, "version"))
        return;
    if (names && names->length != 1)
        diag_detail(arguments_error(arguments, "version", diags),
                    "It is for one package, and this step has %u.", (unsigned)names->length);
}

static void probe(Ensure *ensure)
{
    Packages *packages = ensure->state = ARENA_NEW(ensure->arena, Packages);
    const Value *label = value_string(ensure->arena, ensure->label);

    packages->names = arguments_present(ensure->arguments, "names");
    if (!packages->names)
        packages->names = value_list(ensure->arena, &type_string,
                                     arena_copy(ensure->arena, &label, sizeof(Value *)), 1);
    if (!packages->names->length || !label_is_valid(ensure, "names", &name_rule))
        return;

    GString *question = g_string_new("_print_packages");
    for (size_t i = 0; i < packages->names->length; i++)
        script_add_word(question, value_text(packages->names->items[i]));
    packages->answer = ensure_ask(ensure, str_take(ensure->arena, question));
    if (!ensure->is_planning)
        ensure->side_effects = ensure_ask(ensure, STR("_print_all_packages"));
}

static void probe_further(Ensure *ensure)
{
    Packages *packages = ensure->state;
    Str rest = packages->answer ? packages->answer->text : STR(""), line = {0};

    if (!ensure->is_planning || !arguments_bool(ensure->arguments, "absent", false) ||
        !str_next(&rest, '\n', &line))
        return;
    const char *question = str_is(line, "apt") ? "_print_apt_removals" : "_print_dnf_removals";
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < packages->names->length && str_next(&rest, '\n', &line); i++) {
        if (str_find(line, STR(" ")) != STR_NOT_FOUND) /* it has a version */
            script_add_word(names, value_text(packages->names->items[i]));
    }
    if (names->len)
        packages->removals =
            ensure_ask(ensure, str_printf(ensure->arena, "%s%s", question, names->str));
}

static void list_dependents(Ensure *ensure, const Packages *packages)
{
    GHashTable *named = str_table_new(ensure->arena);

    for (size_t i = 0; i < packages->due_count; i++)
        g_hash_table_add(named, &packages->due[i]);
    for (Str rest = packages->removals->text, name; str_next(&rest, '\n', &name);) {
        if (!g_hash_table_contains(named, &name))
            ensure_line(ensure, "remove %.*s, which needs %s", STR_ARG(name),
                        packages->due_count == 1 ? "it" : "one of them");
    }
}

static bool has_version(Str spellings, const char *wanted)
{
    for (Str spelling; str_next(&spellings, ' ', &spelling);) {
        g_autofree char *text = g_strndup(spelling.ptr, spelling.len);
        if (g_pattern_match_simple(wanted, text))
            return true;
    }
    return false;
}

/* `found` is the package's line of _print_packages. */
static bool package_differs(Ensure *ensure, Str name, Str found)
{
    const char *version = ensure_text(ensure, "version");
    Str state = {0}, installed = {0};
    str_next(&found, ' ', &state);
    str_next(&(Str){found.ptr, found.len}, ' ', &installed);

    if (arguments_bool(ensure->arguments, "absent", false)) {
        if (!installed.len)
            return false;
        ensure_differs(ensure, "it is installed");
        ensure_line(ensure, "remove %.*s %.*s", STR_ARG(name), STR_ARG(installed));
    } else if (str_is(state, "installed")) {
        if (!version || has_version(found, version))
            return false;
        ensure_differs(ensure, "its version differs");
        ensure_line(ensure, "%.*s %.*s -> %s", STR_ARG(name), STR_ARG(installed),
                    ensure_shown(ensure, "version"));
    } else {
        if (!version && str_is(state, "provided"))
            return false;
        ensure_differs(ensure, installed.len ? "it is half installed" : "it is not installed");
        ensure_line(ensure, "install %.*s%s%s", STR_ARG(name), version ? " " : "",
                    ensure_shown(ensure, "version"));
    }
    return true;
}

static void compare(Ensure *ensure)
{
    Packages *packages = ensure->state;
    Str rest = packages->answer ? packages->answer->text : STR(""), line = {0};

    packages->uses_apt = str_next(&rest, '\n', &line) && str_is(line, "apt");
    for (size_t i = 0; i < packages->names->length && str_next(&rest, '\n', &line); i++) {
        Str name = value_text(packages->names->items[i]);
        if (package_differs(ensure, name, line))
            ARENA_APPEND(ensure->arena, packages->due, packages->due_count, name);
    }
    if (packages->removals)
        list_dependents(ensure, packages);
}

/* Only those that differ are named, since both managers would upgrade the others. */
static void change(Ensure *ensure, Job *job)
{
    const Packages *packages = ensure->state;
    bool removes = arguments_bool(ensure->arguments, "absent", false);
    const char *version = removes ? NULL : ensure_text(ensure, "version");
    GString *command = g_string_new(packages->uses_apt ? "_apt" : "_dnf");

    g_string_append(command, removes ? " remove" : " install");
    if (version && packages->uses_apt)
        g_string_append(command, " --allow-downgrades");
    for (size_t i = 0; i < packages->due_count; i++) {
        Str name = packages->due[i];
        script_add_word(command, version ? str_printf(ensure->arena, "%.*s%c%s", STR_ARG(name),
                                                      packages->uses_apt ? '=' : '-', version)
                                         : name);
    }
    ensure_script(ensure, job, str_take(ensure->arena, command));
}

static const Field fields[] = {
    {"names", &type_string_list, FIELD_OPTIONAL,
     "The packages, which are changed in one transaction; by default the block's name."},
    {"version", &type_string, FIELD_OPTIONAL,
     "For one package: its version, which may end in *. By default any will do."},
    {"absent", &type_bool, FIELD_OPTIONAL, "Removes them, but not their configuration files.",
     "false"},
    ENSURE_FIELDS,
    {0},
};

static const char notes[] =
    "Only the packages that differ are passed to apt or dnf, so the others are not upgraded. A\n"
    "virtual package counts as installed if one that provides it is. `version` may downgrade.\n"
    "Nothing is asked, and a configuration file that was edited is kept. Removing a package\n"
    "removes those that need it, and the plan lists them.\n"
    "\n"
    "An apply refreshes the index when that lacks what is asked for; a plan never does. The\n"
    "step waits while another package manager holds a lock, for as long as its `timeout`\n"
    "allows, and finishes the work of a dpkg that was cut off.\n";

static const char example[] = "ensure \"package\" \"web\" { names = [\"nginx\", \"curl\"] }\n"
                              "ensure \"package\" \"postgresql-15\" { version = \"15.*\" }\n"
                              "ensure \"package\" \"telnet\" { absent = true }\n";

const EnsureType ensure_type_package = {
    .step = {ENSURE_STEP("package", "Packages that are installed, with apt or dnf.", fields, check),
             .has_output = true},
    .library = library,
    .confirms_change = true,
    .shows_all_effects = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .probe_further = probe_further,
    .compare = compare,
    .change = change,
};
