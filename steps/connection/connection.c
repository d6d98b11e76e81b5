/* The connection block: its schema, its rules, and how levels and `defaults` combine. */
#include "steps/connection/connection.h"

#include "base/suggest.h"
#include "schema/checks.h"
#include "value/convert.h"

const char *const key_arguments[] = {"private_key", "private_key_file", "key_file", NULL};
const char *const bastion_key_arguments[] = {"bastion_private_key", "bastion_key_file", NULL};
static const char *const route_arguments[] = {"bastion_host", "jump", NULL};
static const char *const transports[] = {"ssh", NULL};
static const char *const platforms[] = {"unix", "windows", NULL};
static const char *const host_key_checks[] = {"accept-new", "strict", "off", NULL};

static bool is_set(const Arguments *level, const char *name)
{
    const Value *value = arguments_get(level, name);
    return !value_is_null(value) &&
           (!value_is_known(value) || value->type->kind != TYPE_STRING || value->length);
}

const char *connection_choice(const Connection *connection, const char *const *names,
                              const Arguments **level)
{
    for (size_t i = 0; i < connection->count; i++) {
        *level = &connection->levels[i];
        for (const char *const *name = names; *name; name++) {
            if (is_set(*level, *name))
                return *name;
        }
    }
    return NULL;
}

const Arguments *connection_level(const Connection *connection, const char *name)
{
    const Arguments *level = &connection->levels[0];
    connection_choice(connection, (const char *const[]){name, NULL}, &level);
    return level;
}

/* In a .tf file, a step's `host = null` overrides the resource's too, as in Terraform. */
static bool writes_host(const Arguments *level)
{
    return !value_is_null(arguments_get(level, "host")) ||
           (!level->body->in_prov && body_attribute(level->body, "host") &&
            value_is_null(arguments_get(level, "defaults")));
}

bool connection_has_host(const Connection *connection, const Arguments **level)
{
    *level = &connection->levels[0];
    for (size_t i = 0; i < connection->count; i++) {
        if (writes_host(&connection->levels[i])) {
            *level = &connection->levels[i];
            return is_set(*level, "host");
        }
    }
    return false;
}

const char *connection_route(const Connection *connection, const Arguments **level)
{
    for (size_t i = 0; i < connection->count; i++) {
        *level = &connection->levels[i];
        if (is_set(*level, "jump") && !is_set(*level, "bastion_host"))
            return "jump";
        if (!value_is_null(arguments_get(*level, "bastion_host")))
            return "bastion_host";
    }
    return NULL;
}

static bool parse_port(Str text, int *port)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!g_ascii_isdigit(text.ptr[i]) || *port > UINT16_MAX)
            return false;
        *port = *port * 10 + (text.ptr[i] - '0');
    }
    return *port > 0 && *port <= UINT16_MAX;
}

bool endpoint_parse(Str text, Endpoint *endpoint)
{
    *endpoint = (Endpoint){0};
    const char *at = text.len ? memrchr(text.ptr, '@', text.len) : NULL;
    if (at) {
        endpoint->user = str_slice(text, 0, (size_t)(at - text.ptr));
        text = str_from(text, endpoint->user.len + 1);
    }

    size_t end = str_find(text, STR(":"));
    if (str_starts_with(text, STR("["))) {
        end = str_find(text, STR("]"));
        if (end == STR_NOT_FOUND)
            return false;
        endpoint->host = str_slice(text, 1, end++);
    } else {
        if (end == STR_NOT_FOUND || str_find(str_from(text, end + 1), STR(":")) != STR_NOT_FOUND)
            end = text.len;
        endpoint->host = str_slice(text, 0, end);
    }
    if (!endpoint->host.len || (at && !endpoint->user.len))
        return false;
    return end == text.len ||
           (text.ptr[end] == ':' && parse_port(str_from(text, end + 1), &endpoint->port));
}

static void check_default_names(const Value *defaults, Span span, Diags *diags)
{
    for (size_t i = 0; i < defaults->length; i++) {
        Str name = defaults->keys[i];
        const Field *field = schema_field(&connection_schema, name);
        if (field && field->renamed && !value_is_null(defaults->items[i]))
            diag_hint(diag_warning(diags, span, "%s is deprecated", field->name), "Write %s.",
                      field->renamed);
        if (field && !str_is(name, "defaults"))
            continue;

        Diag *diag = diag_error(diags, span, "Unsupported argument in defaults");
        diag_detail(diag, "\"%.*s\" cannot be set here.", STR_ARG(name));
        Suggestion suggestion = suggest_for(name);
        for (const Field *known = connection_schema.fields; known->name && !field; known++)
            suggest_offer(&suggestion, str_of(known->name));
        suggest_hint(&suggestion, diag, NO_SPAN);
    }
}

static const Value *default_for(Arena *arena, const Value *defaults, const Field *field, Span span,
                                Diags *diags)
{
    if (!value_is_known(defaults))
        return value_unknown(arena, field->type);
    const Value *given = value_get(defaults, str_of(field->name));
    if (!given)
        return value_null(arena, field->type);

    Str why = {0};
    const Value *value = value_convert(arena, given, field->type, &why);
    if (!value) {
        diag_detail(diag_error(diags, span, "Invalid %s in defaults", field->name),
                    "Its value does not fit: %.*s.", STR_ARG(why));
        return value_unknown(arena, field->type);
    }
    return value_add_marks(arena, value, value_marks(defaults));
}

/* Makes a block's `defaults` look like a block of its own. False if there are none. */
static bool defaults_level(Arena *arena, const Arguments *block, Arguments *level, Diags *diags)
{
    const Value *defaults = arguments_get(block, "defaults");
    Span span = arguments_span(block, "defaults");
    if (value_is_null(defaults))
        return false;
    if (value_is_known(defaults) && !type_is_mapping(defaults->type)) {
        diag_detail(arguments_error(block, "defaults", diags),
                    "It must be an object of connection arguments, such as { user = \"deploy\" }.");
        return false;
    }
    if (value_is_known(defaults))
        check_default_names(defaults, span, diags);

    Entry *entries = NULL;
    size_t count = 0;
    for (const Field *field = connection_schema.fields; field->name; field++) {
        Entry entry = {str_of(field->name), default_for(arena, defaults, field, span, diags)};
        ARENA_APPEND(arena, entries, count, entry);
    }
    Body *body = ARENA_NEW(arena, Body);
    body->in_prov = block->body->in_prov;
    *level = (Arguments){&connection_schema, body, span, value_object(arena, entries, count)};
    return true;
}

void connection_add(Arena *arena, Connection *connection, const Arguments *block)
{
    Diags repeated = {0};
    connection->levels[connection->count++] = *block;
    if (defaults_level(arena, block, &connection->levels[connection->count], &repeated))
        connection->count++;
    diags_clear(&repeated);
}

static bool has_text(const Arguments *level, const char *name)
{
    const Value *value = arguments_present(level, name);
    return value && value->length;
}

static void check_at_most_one(const Arguments *level, const char *const *names, Diags *diags)
{
    const char *first = NULL;
    for (const char *const *name = names; *name; name++) {
        if (!has_text(level, *name))
            continue;
        if (first)
            diag_hint(diag_error(diags, arguments_span(level, *name), "Both %s and %s are set",
                                 first, *name),
                      "Keep one of them.");
        first = *name;
    }
}

static void check_word(const Arguments *level, const char *name, const char *const *choices,
                       Diags *diags)
{
    if (has_text(level, name))
        check_choice(level, name, arguments_get(level, name), choices, diags);
}

static void check_transport(const Arguments *level, Diags *diags)
{
    const Value *type = arguments_present(level, "type");
    if (type && str_is(value_text(type), "winrm")) {
        Diag *diag = diag_error(diags, arguments_span(level, "type"), "Only SSH is supported");
        diag_detail(diag, "hclrun does not speak WinRM. It reaches Windows through its OpenSSH "
                          "server.");
        diag_hint(diag, "Write type = \"ssh\" and target_platform = \"windows\".");
    } else {
        check_word(level, "type", transports, diags);
    }

    if (has_text(level, "proxy_host")) {
        Diag *diag =
            diag_error(diags, arguments_span(level, "proxy_host"), "Proxies are not supported");
        diag_detail(diag, "hclrun does not connect through an HTTP or SOCKS proxy.");
        diag_hint(diag, "Go through an SSH host, with jump or bastion_host.");
    }
}

static void check_jumps(const Arguments *level, Diags *diags)
{
    const Value *jumps = arguments_present(level, "jump");
    for (size_t i = 0; jumps && i < jumps->length; i++) {
        Endpoint endpoint;
        if (value_is_present(jumps->items[i]) &&
            !endpoint_parse(value_text(jumps->items[i]), &endpoint))
            diag_detail(diag_error(diags, arguments_item_span(level, "jump", i), "Invalid jump"),
                        "A hop is [user@]host[:port], such as \"ops@edge.example.net:2222\".");
    }
}

static void check_level(const Arguments *level, Diags *diags)
{
    check_plain_text(level, diags);
    check_transport(level, diags);
    check_word(level, "target_platform", platforms, diags);
    check_word(level, "host_key_check", host_key_checks, diags);
    /* As in Terraform, port 0 means the default, and so does a timeout that cannot be read. */
    check_whole_number(level, "port", 0, UINT16_MAX, diags);
    check_whole_number(level, "bastion_port", 0, UINT16_MAX, diags);
    check_duration(level, "timeout", level->body->in_prov ? SEVERITY_ERROR : SEVERITY_WARNING,
                   diags);
    check_at_most_one(level, key_arguments, diags);
    check_at_most_one(level, bastion_key_arguments, diags);
    check_at_most_one(level, route_arguments, diags);
    check_jumps(level, diags);
}

static void check(Arena *arena, const Arguments *block, Diags *diags)
{
    Arguments defaults;
    check_level(block, diags);
    if (defaults_level(arena, block, &defaults, diags))
        check_level(&defaults, diags);
}

/* No field has a default here: null must mean that a lower level decides. */
#define TEXT &type_string, FIELD_OPTIONAL
#define SECRET &type_string, FIELD_OPTIONAL | FIELD_SENSITIVE
#define NUMBER &type_number, FIELD_OPTIONAL
#define SWITCH &type_bool, FIELD_OPTIONAL

static const Field fields[] = {
    {"defaults", &type_dynamic, FIELD_OPTIONAL,
     "An object of connection arguments; the block's own win."},
    {"type", TEXT, "Only \"ssh\" is supported.", .choices = transports},
    {"host", TEXT,
     "The host's name or address. It must be set here, in defaults or at the other "
     "level."},
    {"port", NUMBER, "The SSH port; by default 22."},
    {"user", TEXT, "Whom to log in as; by default root."},
    {"timeout", TEXT, "How long to keep trying to connect; by default \"5m\"."},
    {"target_platform", TEXT, "\"unix\" (the default) or \"windows\".", .choices = platforms},
    {"script_path", TEXT, "Where scripts are put on the host; %RAND% becomes a random name."},

    {"password", SECRET, "The user's password."},
    {"private_key", SECRET, "The text of a private key: PEM, PKCS#8, OpenSSH or PuTTY."},
    {"private_key_file", TEXT | FIELD_LOCAL_PATH,
     "The path of a private key, which may start with ~/."},
    {"key_file", TEXT, "The path or the text of a private key.", .renamed = "private_key_file"},
    {"passphrase", SECRET, "For an encrypted key; asked for at a terminal when it is missing."},
    {"certificate", TEXT, "The text of an OpenSSH certificate for the key."},
    {"agent", SWITCH, "Whether to try the keys of the SSH agent; by default true."},
    {"agent_identity", TEXT, "The agent's key to try first."},
    {"forward_agent", SWITCH, "Offers the SSH agent to remote commands; by default false."},

    {"sudo", SWITCH, "Whether the steps act as root, unless they say otherwise; by default false."},
    {"sudo_password", SECRET, "The password for sudo, unless a step has its own."},

    {"host_key", TEXT, "The host's public key, or that of its certificate authority."},
    {"host_key_check", TEXT, "\"accept-new\" (the default), \"strict\" or \"off\", for every hop.",
     .choices = host_key_checks},
    {"ssh_config", SWITCH,
     "Whether ~/.ssh/config supplies what is left out; true in .prov, false in .tf."},

    {"jump", &type_string_list, FIELD_OPTIONAL,
     "[user@]host[:port] hops, in order, with this block's credentials."},
    {"bastion_host", TEXT, "A host to connect through."},
    {"bastion_port", NUMBER, "The bastion's port; by default the same as port."},
    {"bastion_user", TEXT, "The user on the bastion; by default the same as user."},
    {"bastion_password", SECRET, "The password on the bastion; by default the same as password."},
    {"bastion_private_key", SECRET, "The text of the bastion's key; by default the host's key."},
    {"bastion_key_file", TEXT, "The path or the text of the bastion's key.",
     .renamed = "bastion_private_key"},
    {"bastion_certificate", TEXT, "A certificate for the bastion's key."},
    {"bastion_host_key", TEXT, "The bastion's public key, or that of its certificate authority."},

    {"proxy_scheme", TEXT, "Not supported."},
    {"proxy_host", TEXT, "Not supported: go through an SSH host with jump."},
    {"proxy_port", NUMBER, "Not supported."},
    {"proxy_user_name", TEXT, "Not supported."},
    {"proxy_user_password", SECRET, "Not supported."},
    {"https", SWITCH, "For WinRM, so ignored."},
    {"insecure", SWITCH, "For WinRM, so ignored."},
    {"use_ntlm", SWITCH, "For WinRM, so ignored."},
    {"cacert", TEXT, "For WinRM, so ignored."},
    {0},
};

const Schema connection_schema = {"connection", "How to reach a host over SSH.", fields, check};
