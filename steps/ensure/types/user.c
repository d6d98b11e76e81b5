/* ensure "user": an account, its groups, and the keys that may log in to it. */
#include "comm/posix/script.h"
#include "keys/public_key.h"
#include "steps/ensure/types/system_names.h"

typedef struct {
    const char *name;
    const Answer *entry;
    const Answer *own_group; /* NULL without `group`, as the next two are without theirs */
    const Answer **groups;
    const Answer *keys;
    GString *script;
} User;

typedef struct {
    PublicKey key;
    Str options; /* such as from="10.0.0.0/8", with the space after them; or empty */
} AuthorizedKey;

typedef struct {
    AuthorizedKey *items;
    size_t count;
} AuthorizedKeys;

static const NameRule group_rule = {
    .marks = "_.@$ -",
    .barred_first = " -",
    .wording = "A group is its id, or a name of letters, digits, spaces and _ . @ $ -.",
};

static bool is_remark(Str line)
{
    line = str_trim(line);
    return !line.len || line.ptr[0] == '#';
}

/* To drop a key's options would let it do more than was meant. */
static Str options_of(Str text, const PublicKey *key)
{
    Str line = {0};
    while (str_next(&text, '\n', &line) && is_remark(line))
        continue;
    line = str_trim(str_from(line, str_starts_with(line, STR("\ufeff")) ? strlen("\ufeff") : 0));

    bool is_quoted = false;
    for (size_t i = 0; i < line.len; i++) {
        is_quoted ^= line.ptr[i] == '"' && (i == 0 || line.ptr[i - 1] != '\\');
        if (!is_quoted && (i == 0 || g_ascii_isspace(line.ptr[i - 1])) &&
            str_starts_with(str_from(line, i), key->type))
            return str_slice(line, 0, i);
    }
    return STR("");
}

static bool add_key(Arena *arena, Str text, AuthorizedKeys *keys, KeyError *error)
{
    AuthorizedKey found;
    if (!public_key_read(arena, text, &found.key, error))
        return false;
    found.options = options_of(text, &found.key);
    ARENA_APPEND(arena, keys->items, keys->count, found);
    return true;
}

/* `text` is one key in any form, or a key on each line. */
static bool read_keys(Arena *arena, Str text, AuthorizedKeys *keys, KeyError *error)
{
    size_t before = keys->count;
    bool is_list = str_find(text, STR("BEGIN ")) == STR_NOT_FOUND;

    for (Str rest = text, line; is_list && str_next(&rest, '\n', &line);)
        is_list = is_remark(line) || add_key(arena, line, keys, error);
    if (keys->count > before + 1 || (is_list && keys->count > before))
        return is_list;
    keys->count = before;
    return add_key(arena, text, keys, error);
}

static void check_keys(Arena *arena, const Arguments *arguments, Diags *diags)
{
    const Value *texts = arguments_present(arguments, "authorized_keys");
    for (size_t i = 0; texts && i < texts->length; i++) {
        KeyError error;
        if (value_is_present(texts->items[i]) &&
            !read_keys(arena, value_text(texts->items[i]), &(AuthorizedKeys){0}, &error))
            diag_detail(diag_error(diags, arguments_item_span(arguments, "authorized_keys", i),
                                   "Invalid authorized_keys"),
                        "Key %zu cannot be used: %s.", i + 1, error.message);
    }
}

static void check_path(const Arguments *arguments, const char *name, Diags *diags)
{
    const Value *path = arguments_present(arguments, name);
    if (path && (!str_starts_with(value_text(path), STR("/")) ||
                 str_find(value_text(path), STR(":")) != STR_NOT_FOUND ||
                 str_find(value_text(path), STR("\n")) != STR_NOT_FOUND))
        diag_detail(arguments_error(arguments, name, diags),
                    "It must start with /, and hold no : or newline.");
}

static void check(Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    check_names(arguments, "name", &account_name_rule, diags);
    check_names(arguments, "group", &group_rule, diags);
    check_names(arguments, "groups", &group_rule, diags);
    check_whole_number(arguments, "uid", 0, UINT32_MAX - 1, diags);
    check_path(arguments, "home", diags);
    check_path(arguments, "shell", diags);
    check_keys(arena, arguments, diags);
}

static const Answer *ask_entry(Ensure *ensure, const char *table, Str key)
{
    return ensure_ask(ensure, ensure_command(ensure, "_print_entry", table,
                                             str_copy(ensure->arena, key).ptr, NULL));
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void probe(Ensure *ensure)
{
    User *user = ensure->state = ARENA_NEW(ensure->arena, User);
    const Value *group = arguments_present(ensure->arguments, "group");
    const Value *groups = arguments_present(ensure->arguments, "groups");
    if (!label_is_valid(ensure, "name", &account_name_rule))
        return;

    user->name = name_or_label(ensure);
    user->entry = ask_entry(ensure, "passwd", str_of(user->name));
    if (arguments_bool(ensure->arguments, "absent", false))
        return;
    if (group)
        user->own_group = ask_entry(ensure, "group", value_text(group));
    if (groups)
        user->groups = ARENA_ARRAY(ensure->arena, const Answer *, groups->length);
    for (size_t i = 0; groups && i < groups->length; i++)
        user->groups[i] = ask_entry(ensure, "group", value_text(groups->items[i]));
    if (arguments_present(ensure->arguments, "authorized_keys"))
        user->keys =
            ensure_ask(ensure, ensure_command(ensure, "_print_keys", user->name,
                                              or_empty(ensure_text(ensure, "home")), NULL));
}

static void add_command(const Ensure *ensure, Str command)
{
    GString *script = ((User *)ensure->state)->script;
    str_append(g_string_append(script, script->len ? " &&\n" : ""), command);
}

static void remove_user(Ensure *ensure, const User *user, const AccountEntry *found)
{
    if (!strcmp(found->fields[ENTRY_ID], "0") ||
        !strcmp(user->name, ensure->login->target->hop.user)) {
        ensure_fail(ensure, "%s is root, or the user who logs in, and is not removed", user->name);
        return;
    }
    ensure_differs(ensure, "it exists");
    ensure_line(ensure, "remove user %s, but not %s", user->name, found->fields[USER_HOME]);
    add_command(ensure, ensure_command(ensure, "_remove_user", user->name, NULL));
}

static void add_user(Ensure *ensure, const User *user, const AccountEntry *group)
{
    static const char *const settings[] = {"group", "home", "shell"};
    bool is_system = arguments_bool(ensure->arguments, "system", false);
    const char *uid = id_argument(ensure, "uid");
    g_autoptr(GString) details = g_string_new(NULL);

    if (uid)
        g_string_append_printf(details, ", uid %s", uid);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (ensure_text(ensure, settings[i]))
            g_string_append_printf(details, ", %s %s", settings[i],
                                   ensure_shown(ensure, settings[i]));
    }
    ensure_differs(ensure, "it is missing");
    ensure_line(ensure, "add %suser %s%s", is_system ? "system " : "", user->name, details->str);
    add_command(ensure, ensure_command(ensure, "_add_user", user->name, is_system ? "system" : "",
                                       or_empty(uid), group->fields[ENTRY_NAME],
                                       or_empty(ensure_text(ensure, "home")),
                                       or_empty(ensure_text(ensure, "shell")), NULL));
}

/* Returns `wanted` if that is set and differs, and otherwise "". */
static const char *compare_setting(Ensure *ensure, const char *name, const char *found,
                                   const char *wanted)
{
    if (!wanted || !*wanted || !strcmp(found, wanted))
        return "";
    ensure_differs(ensure, str_printf(ensure->arena, "its %s differs", name).ptr);
    ensure_line(ensure, "user %s: %s %s -> %s", ((User *)ensure->state)->name, name, found, wanted);
    return wanted;
}

static void compare_settings(Ensure *ensure, const User *user, const AccountEntry *found,
                             const AccountEntry *group)
{
    const char *const *now = found->fields;
    const char *uid = compare_setting(ensure, "uid", now[ENTRY_ID], id_argument(ensure, "uid"));
    const char *gid = compare_setting(ensure, "gid", now[USER_GID], group->fields[ENTRY_ID]);
    const char *home = compare_setting(ensure, "home", now[USER_HOME], ensure_text(ensure, "home"));
    const char *shell =
        compare_setting(ensure, "shell", now[USER_SHELL], ensure_text(ensure, "shell"));

    if (*uid || *gid || *home || *shell)
        add_command(ensure, ensure_command(ensure, "_change_user", user->name, uid, gid, home,
                                           shell, NULL));
    if (*home && !arguments_bool(ensure->arguments, "system", false))
        add_command(ensure, ensure_command(ensure, "_make_home", user->name, NULL));
}

/* `gid` is that of the group that will be the user's own; it is empty if that is yet to be made. */
static void compare_groups(Ensure *ensure, const User *user, const char *gid)
{
    const Value *wanted = arguments_present(ensure->arguments, "groups");
    for (size_t i = 0; wanted && i < wanted->length; i++) {
        AccountEntry group = account_entry_parse(ensure->arena, user->groups[i]->text);
        Str name = value_text(wanted->items[i]);
        g_auto(GStrv) members = g_strsplit(group.fields[GROUP_MEMBERS], ",", -1);

        if (!group.exists && (*gid || !str_is(name, user->name))) {
            ensure_fail(ensure, "the host has no group %.*s", STR_ARG(name));
        } else if (group.exists && strcmp(group.fields[ENTRY_ID], gid) != 0 &&
                   !g_strv_contains((const char *const *)members, user->name)) {
            ensure_differs(ensure, "it lacks a group");
            ensure_line(ensure, "add %s to group %.*s", user->name, STR_ARG(name));
            add_command(ensure, ensure_command(ensure, "_join_group", user->name,
                                               group.fields[ENTRY_NAME], NULL));
        }
    }
}

static GHashTable *blobs_in(Arena *arena, Str file)
{
    GHashTable *blobs = str_table_new(arena);
    for (Str line; str_next(&file, '\n', &line);) {
        PublicKey *key = ARENA_NEW(arena, PublicKey);
        if (!is_remark(line) && public_key_read(arena, line, key, &(KeyError){0}))
            g_hash_table_add(blobs, &key->blob);
    }
    return blobs;
}

static void compare_keys(Ensure *ensure, const User *user)
{
    Arena *arena = ensure->arena;
    const Value *texts = arguments_present(ensure->arguments, "authorized_keys");
    GHashTable *present = blobs_in(arena, user->keys->text);
    g_autoptr(GString) lines = g_string_new(NULL);
    AuthorizedKeys wanted = {0};

    for (size_t i = 0; i < texts->length; i++)
        read_keys(arena, value_text(texts->items[i]), &wanted, &(KeyError){0});
    for (size_t i = 0; i < wanted.count; i++) {
        PublicKey *key = &wanted.items[i].key;
        if (!g_hash_table_add(present, &key->blob))
            continue;
        Str comment =
            str_printf(arena, "%s%.*s", key->comment.len ? " " : "", STR_ARG(key->comment));
        ensure_differs(ensure, "it lacks a key");
        ensure_line(ensure, "authorize for %s: %s%s", user->name,
                    public_key_fingerprint(arena, key).ptr, comment.ptr);
        script_add_word(lines, str_printf(arena, "%.*s%s%s", STR_ARG(wanted.items[i].options),
                                          public_key_text(arena, key).ptr, comment.ptr));
    }
    if (lines->len)
        add_command(ensure,
                    str_printf(arena, "%.*s%s",
                               STR_ARG(ensure_command(ensure, "_add_keys", user->name, NULL)),
                               lines->str));
}

static void free_script(void *script)
{
    g_string_free(script, true);
}

static void compare(Ensure *ensure)
{
    User *user = ensure->state;
    if (!user->entry)
        return;
    AccountEntry found = account_entry_parse(ensure->arena, user->entry->text);
    AccountEntry group =
        account_entry_parse(ensure->arena, user->own_group ? user->own_group->text : STR(""));
    user->script = g_string_new(NULL);
    arena_defer(ensure->arena, free_script, user->script);

    if (arguments_bool(ensure->arguments, "absent", false)) {
        if (found.exists)
            remove_user(ensure, user, &found);
        return;
    }
    if (user->own_group && !group.exists &&
        (found.exists || strcmp(ensure_text(ensure, "group"), user->name) != 0)) {
        ensure_fail(ensure, "the host has no group %s", ensure_shown(ensure, "group"));
        return;
    }
    if (found.exists)
        compare_settings(ensure, user, &found, &group);
    else
        add_user(ensure, user, &group);
    compare_groups(ensure, user, group.exists ? group.fields[ENTRY_ID] : found.fields[USER_GID]);
    if (user->keys)
        compare_keys(ensure, user);
}

static void change(Ensure *ensure, Job *job)
{
    const User *user = ensure->state;

    ensure_script(ensure, job, (Str){user->script->str, user->script->len});
    /* A login keeps the groups that it began with, so the later steps need a new one. */
    job->command.expect_disconnect = strcmp(user->name, job->target->hop.user) == 0;
}

static const Field fields[] = {
    {"name", &type_string, FIELD_OPTIONAL, "The user; by default the block's name."},
    {"system", &type_bool, FIELD_OPTIONAL,
     "Gives a new user an id of the system's range, and makes no home.", "false"},
    {"uid", &type_number, FIELD_OPTIONAL, "Its id."},
    {"group", &type_string, FIELD_OPTIONAL,
     "Its primary group; for a new user, by default one of its own name."},
    {"groups", &type_string_list, FIELD_OPTIONAL, "Groups that it is in, beside any others."},
    {"home", &type_string, FIELD_OPTIONAL, "Its home folder. A change moves no files."},
    {"shell", &type_string, FIELD_OPTIONAL, "Its login shell."},
    {"authorized_keys", &type_string_list, FIELD_OPTIONAL,
     "Public keys that may log in to it, beside any others."},
    {"absent", &type_bool, FIELD_OPTIONAL, "Removes it, but not its home.", "false"},
    ENSURE_FIELDS,
    {0},
};

static const char notes[] =
    "It uses `useradd` and its relatives, or else BusyBox's tools. A new user has no password\n"
    "that works. It gets a group of its own name and, unless it is a `system` user without\n"
    "keys, a home. Root, and the user who logs in, are never removed. After a change to the user\n"
    "who logs in, hclrun logs in again, so the later steps have its new groups.\n"
    "\n"
    "Each of `authorized_keys` is a key in any form that `sshpublickey` reads, or several lines\n"
    "of such a file. A key that is there already is left as it is, whatever its comment and\n"
    "options. One that is added keeps its own.\n";

static const char example[] =
    "ensure \"user\" \"ada\" {\n"
    "  groups          = [\"adm\"]\n"
    "  shell           = \"/bin/bash\"\n"
    "  authorized_keys = [for name in fileset(\".\", \"keys/ada*.pub\") : file(name)]\n"
    "}\n";

const EnsureType ensure_type_user = {
    .step = {ENSURE_STEP("user", "A user, with its groups and SSH keys.", fields, check),
             .has_output = true},
    .library = account_library,
    .confirms_change = true,
    .shows_all_effects = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
    .change = change,
};
