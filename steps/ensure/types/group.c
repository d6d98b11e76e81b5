/* ensure "group": a group of the host's users. */
#include "steps/ensure/types/system_names.h"

typedef struct {
    const Answer *answer;
    Str command;
} Group;

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    check_names(arguments, "name", &account_name_rule, diags);
    check_whole_number(arguments, "gid", 0, UINT32_MAX - 1, diags);
}

static void probe(Ensure *ensure)
{
    Group *group = ensure->state = ARENA_NEW(ensure->arena, Group);
    if (label_is_valid(ensure, "name", &account_name_rule))
        group->answer = ensure_ask(
            ensure, ensure_command(ensure, "_print_entry", "group", name_or_label(ensure), NULL));
}

static void compare(Ensure *ensure)
{
    Group *group = ensure->state;
    if (!group->answer)
        return;
    AccountEntry found = account_entry_parse(ensure->arena, group->answer->text);
    const char *name = name_or_label(ensure), *gid = id_argument(ensure, "gid");
    bool is_system = arguments_bool(ensure->arguments, "system", false);

    if (arguments_bool(ensure->arguments, "absent", false)) {
        if (!found.exists)
            return;
        ensure_differs(ensure, "it exists");
        ensure_line(ensure, "remove group %s", name);
        group->command = ensure_command(ensure, "_remove_group", name, NULL);
    } else if (!found.exists) {
        ensure_differs(ensure, "it is missing");
        ensure_line(ensure, "add %sgroup %s%s%s", is_system ? "system " : "", name,
                    gid ? ", gid " : "", gid ? gid : "");
        group->command = ensure_command(ensure, "_add_group", name, is_system ? "system" : "",
                                        gid ? gid : "", NULL);
    } else if (gid && strcmp(gid, found.fields[ENTRY_ID]) != 0) {
        ensure_differs(ensure, "its gid differs");
        ensure_line(ensure, "group %s: gid %s -> %s", name, found.fields[ENTRY_ID], gid);
        group->command =
            ensure_command(ensure, "_set_gid", name, found.fields[ENTRY_ID], gid, NULL);
    }
}

static void change(Ensure *ensure, Job *job)
{
    ensure_script(ensure, job, ((const Group *)ensure->state)->command);
}

static const Field fields[] = {
    {"name", &type_string, FIELD_OPTIONAL, "The group; by default the block's name."},
    {"system", &type_bool, FIELD_OPTIONAL, "Gives a new group an id of the system's range.",
     "false"},
    {"gid", &type_number, FIELD_OPTIONAL, "Its id."},
    {"absent", &type_bool, FIELD_OPTIONAL, "Removes it.", "false"},
    ENSURE_FIELDS,
    {0},
};

static const char notes[] =
    "It uses `groupadd` and its relatives, or else BusyBox's tools. A new `gid` changes no\n"
    "file.\n";

static const char example[] = "ensure \"group\" \"crew\" { gid = 2500 }\n";

const EnsureType ensure_type_group = {
    .step = {ENSURE_STEP("group", "A group of users.", fields, check), .has_output = true},
    .library = account_library,
    .confirms_change = true,
    .shows_all_effects = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
    .change = change,
};
