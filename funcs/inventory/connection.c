/* From a host's ansible_* variables to the arguments of a connection block. */
#include "funcs/inventory/inventory.h"
#include "funcs/scan.h"
#include "value/convert.h"
#include "value/number.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    Inventory *inventory;
    const InventoryHost *host;
    Settings vars;
    Entry *arguments; /* of those with one name, the last wins */
    size_t count;
    bool failed;
} Translation;

bool setting_is_secret(Str name)
{
    return scan_text(&name, "ansible_") &&
           (str_ends_with(name, STR("pass")) || str_ends_with(name, STR("password")) ||
            str_ends_with(name, STR("passphrase")) || str_ends_with(name, STR("private_key")));
}

static void refuse(Translation *translation, const Setting *setting, const char *why,
                   const char *hint)
{
    if (translation->failed)
        return;
    translation->failed = true;
    inventory_fail(translation->inventory, setting->where, "ansible_%.*s of host \"%.*s\" %s",
                   STR_ARG(str_from(setting->name, strlen("ansible_"))),
                   STR_ARG(translation->host->name), why);
    translation->inventory->call->failure.hint = hint;
}

static bool is_template(const Inventory *inventory, const Value *value)
{
    if (value->type->kind != TYPE_STRING || g_hash_table_contains(inventory->literal, value))
        return false;
    Str text = value_text(value);
    return str_find(text, STR("{{")) != STR_NOT_FOUND || str_find(text, STR("{%")) != STR_NOT_FOUND;
}

/* The variable that is set under the first of `names`, less their "ansible_"; or NULL. */
static const Setting *find(Translation *translation, const char *const *names)
{
    const Settings *vars = &translation->vars;
    for (; *names; names++) {
        size_t i = vars->count;
        while (i && !str_is(str_from(vars->items[i - 1].name, strlen("ansible_")), *names))
            i--;
        if (i == 0 || value_is_null(vars->items[i - 1].value))
            continue;
        const Setting *setting = &vars->items[i - 1];
        if (value_has_items(setting->value))
            refuse(translation, setting, "must not be a list or a mapping", NULL);
        else if (is_template(translation->inventory, setting->value))
            refuse(translation, setting, "is a Jinja template, and those are not evaluated",
                   "Write the value itself, or leave it out and set it in the connection block. "
                   "For a secret, use a variable from an .age file.");
        return translation->failed ? NULL : setting;
    }
    return NULL;
}

static Str text_of(const Translation *translation, const Setting *setting)
{
    Arena *arena = translation->inventory->arena;
    return str_copy(arena, value_text(value_convert(arena, setting->value, &type_string, NULL)));
}

static bool is_one_of(Str text, const char *const *words)
{
    for (; *words; words++)
        if (text.len == strlen(*words) && g_ascii_strncasecmp(text.ptr, *words, text.len) == 0)
            return true;
    return false;
}

static void set(Translation *translation, const char *argument, const Value *value)
{
    ARENA_APPEND(translation->inventory->arena, translation->arguments, translation->count,
                 ((Entry){str_of(argument), value}));
}

static void set_text(Translation *translation, const char *argument, Str text)
{
    set(translation, argument, value_string(translation->inventory->arena, text));
}

static void copy_text(Translation *translation, const char *argument, const char *const *names)
{
    Arena *arena = translation->inventory->arena;
    const Setting *setting = find(translation, names);
    if (setting)
        set(translation, argument,
            value_mark_if(arena, value_string(arena, text_of(translation, setting)),
                          setting_is_secret(setting->name)));
}

static bool is_true(Translation *translation, const Setting *setting)
{
    Str text = text_of(translation, setting);
    if (is_one_of(text, NAMES("true", "yes", "on", "y", "t", "1")))
        return true;
    if (!is_one_of(text, NAMES("false", "no", "off", "n", "f", "0")))
        refuse(translation, setting, "must be true or false", NULL);
    return false;
}

static void allow_only(Translation *translation, const char *const *names,
                       const char *const *accepted, const char *why, const char *hint)
{
    const Setting *setting = find(translation, names);
    if (setting && !is_one_of(text_of(translation, setting), accepted))
        refuse(translation, setting, why, hint);
}

static void set_port(Translation *translation, const Setting *setting, Str text)
{
    const Value *number = number_parse(translation->inventory->arena, text);
    int64_t port;
    if (number && number_to_int(number, &port) && port > 0 && port <= UINT16_MAX)
        set(translation, "port", number);
    else
        refuse(translation, setting, "must be a port, from 1 to 65535", NULL);
}

static void set_jump(Translation *translation, Str hops)
{
    Arena *arena = translation->inventory->arena;
    const Value **items = NULL;
    size_t count = 0;
    for (Str hop; !str_is(hops, "none") && str_next(&hops, ',', &hop);)
        ARENA_APPEND(arena, items, count, value_string(arena, hop));
    set(translation, "jump", value_list(arena, &type_string, items, count));
}

/* What follows ssh's -o. False if a connection has nothing like it. */
static bool take_option(Translation *translation, Str value)
{
    size_t length = 0;
    while (length < value.len && g_ascii_isalpha(value.ptr[length]))
        length++;
    Str name = scan_bytes(&value, length);
    scan_span(&value, " \t=");
    bool is_off = is_one_of(value, NAMES("no", "false", "off"));

    if (is_one_of(name, NAMES("ProxyJump")))
        set_jump(translation, value);
    else if (is_one_of(name, NAMES("ForwardAgent")))
        set(translation, "forward_agent", value_bool(!is_off));
    else if (is_one_of(name, NAMES("IdentitiesOnly")))
        set(translation, "agent", value_bool(is_off));
    else if (is_one_of(name, NAMES("StrictHostKeyChecking")))
        set_text(translation, "host_key_check",
                 is_off                                  ? STR("off")
                 : is_one_of(value, NAMES("accept-new")) ? STR("accept-new")
                                                         : STR("strict"));
    else if (is_one_of(name, NAMES("UserKnownHostsFile")))
        return str_is(value, "/dev/null");
    else /* these only tune ssh itself */
        return is_one_of(name, NAMES("Compression", "ConnectTimeout", "ControlMaster",
                                     "ControlPath", "ControlPersist", "LogLevel",
                                     "ServerAliveCountMax", "ServerAliveInterval"));
    return true;
}

static bool take_ssh_words(Translation *translation, const Str *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Str rest = words[i];
        bool is_jump = scan_text(&rest, "-J");
        if (is_jump || scan_text(&rest, "-o")) {
            if (rest.len == 0 && ++i < count)
                rest = words[i];
            if (is_jump && rest.len)
                set_jump(translation, rest);
            else if (!take_option(translation, rest))
                return false;
        } else if (str_is(rest, "-A")) {
            set(translation, "forward_agent", value_bool(true));
        } else if (!str_is(rest, "-C") && !str_is(rest, "-q")) {
            return false;
        }
    }
    return true;
}

static void take_ssh_arguments(Translation *translation, const char *name)
{
    const Setting *setting = find(translation, NAMES(name));
    Str *words;
    size_t count;
    if (setting && !(split_words(translation->inventory->arena, text_of(translation, setting),
                                 &words, &count) &&
                     take_ssh_words(translation, words, count)))
        refuse(translation, setting, "has an option of ssh that a connection cannot honour",
               "For a ProxyCommand that goes through another host, write -J HOST. Other options "
               "may go in ~/.ssh/config.");
}

static void take_login(Translation *translation)
{
    allow_only(translation, NAMES("connection"),
               NAMES("ssh", "smart", "paramiko", "paramiko_ssh", "ansible.builtin.ssh",
                     "ansible.builtin.paramiko_ssh"),
               "is a transport other than SSH",
               "Take the host out of the inventory. To run a command on this machine, use "
               "local-exec.");
    allow_only(translation, NAMES("ssh_executable"), NAMES("ssh", "/usr/bin/ssh"),
               "names a program, and hclrun connects by itself", NULL);
    allow_only(translation, NAMES("ssh_pkcs11_provider"), NAMES(""), "is not supported",
               "Add the token's key to the SSH agent.");

    set(translation, "host", translation->host->label);
    copy_text(translation, "host", NAMES("ssh_host", "host"));
    copy_text(translation, "user", NAMES("ssh_user", "user"));
    copy_text(translation, "private_key_file", NAMES("ssh_private_key_file", "private_key_file"));
    copy_text(translation, "password", NAMES("ssh_password", "ssh_pass", "password"));
    const Setting *setting = find(translation, NAMES("ssh_port", "port"));
    if (setting)
        set_port(translation, setting, text_of(translation, setting));

    take_ssh_arguments(translation, "ssh_extra_args");
    take_ssh_arguments(translation, "ssh_common_args");
    take_ssh_arguments(translation, "ssh_args");
    setting = find(translation, NAMES("ssh_host_key_checking", "host_key_checking"));
    if (setting && !is_true(translation, setting))
        set_text(translation, "host_key_check", STR("off"));
    setting = find(translation, NAMES("shell_type"));
    if (setting && is_one_of(text_of(translation, setting), NAMES("powershell", "cmd")))
        set_text(translation, "target_platform", STR("windows"));
}

static void take_sudo(Translation *translation)
{
    allow_only(translation, NAMES("become_method"), NAMES("sudo", "ansible.builtin.sudo"),
               "is a way of becoming root other than sudo", NULL);
    allow_only(translation, NAMES("sudo_exe", "become_exe"), NAMES("sudo", "/usr/bin/sudo"),
               "is a way of becoming root other than sudo", NULL);
    allow_only(translation, NAMES("sudo_flags", "become_flags"), NAMES("", "-H -S -n"),
               "has flags for sudo, and a connection takes none", NULL);
    allow_only(translation, NAMES("sudo_user", "become_user"), NAMES("root"),
               "is not root, and a connection's sudo is always to root",
               "Set sudo_user in the steps that need it.");

    copy_text(translation, "sudo_password", NAMES("sudo_pass", "become_pass", "become_password"));
    const Setting *become = find(translation, NAMES("become"));
    if (become)
        set(translation, "sudo", value_bool(is_true(translation, become)));
}

const Value *inventory_connection(Inventory *inventory, const InventoryHost *host, Settings vars)
{
    Translation translation = {.inventory = inventory, .host = host, .vars = vars};
    take_login(&translation);
    take_sudo(&translation);
    return translation.failed
               ? NULL
               : value_object(inventory->arena, translation.arguments, translation.count);
}
