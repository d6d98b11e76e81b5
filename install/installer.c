#include "install/installer.h"

enum {
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
};

/* A failure is kept too, so that a host that does not answer is waited for once. */
typedef struct {
    const char *url;
    const char *problem;
} Discovery;

bool installer_read_lock(Installer *installer)
{
    if (!installer->lock)
        installer->lock = dependency_lock_read(installer->arena, NULL, installer->diags);
    return installer->lock;
}

bool installer_prepare(Installer *installer)
{
    Arena *arena = installer->arena;
    if (!installer->http) {
        installer->http = http_new(arena);
        installer->services = table_new(arena, g_str_hash, g_str_equal);
        installer->modules = table_new(arena, g_str_hash, g_str_equal);
        installer->listings = table_new(arena, g_str_hash, g_str_equal);
        installer_read_lock(installer);
        installer->cli_config = cli_config_read(arena, installer->diags);
    }
    return installer->lock && installer->cli_config;
}

Str installer_default_host(const Installer *installer)
{
    for (size_t i = 0; i < installer->lock->count; i++) {
        Str host = installer->lock->providers[i].source.host;
        if (registry_is_public(host))
            return host;
    }
    return STR(OPENTOFU_REGISTRY);
}

void installer_say(Installer *installer, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    installer->observer.say(installer->observer.context, code, str_of(message));
}

static const char *token_advice(Arena *arena, Str host, bool has_token)
{
    if (has_token)
        return str_printf(arena, "It refuses the token that is set for %s.", host.ptr).ptr;
    g_autoptr(GString) name = g_string_new(host.ptr);
    g_string_replace(name, "-", "__", 0);
    g_string_replace(name, ".", "_", 0);
    /* A shell cannot set a variable whose name has a port's colon. */
    if (strchr(name->str, ':'))
        return str_printf(arena,
                          "If it needs a token, add a credentials \"%s\" block to the CLI "
                          "configuration.",
                          host.ptr)
            .ptr;
    return str_printf(arena, "If it needs a token, set TF_TOKEN_%s.", name->str).ptr;
}

const char *installer_ask(Installer *installer, Str host, const char *url, HttpAnswer *answer)
{
    Arena *arena = installer->arena;
    const char *token = cli_config_token(installer->cli_config, host.ptr);
    /* One that was read from a file often ends in a line break. */
    HttpRequest request = {url, token ? str_copy(arena, str_trim(str_of(token))).ptr : NULL};
    const char *problem = http_get(installer->http, &request, answer);
    if (answer->status == HTTP_UNAUTHORIZED || answer->status == HTTP_FORBIDDEN)
        return str_printf(arena, "%s %s", problem, token_advice(arena, host, token)).ptr;
    return answer->status == HTTP_NOT_FOUND ? NULL : problem;
}

const char *installer_ask_json(Installer *installer, Str host, const char *url, HttpAnswer *answer,
                               const Json **json)
{
    Arena *arena = installer->arena;
    *json = NULL;
    const char *problem = installer_ask(installer, host, url, answer);
    if (problem || answer->status == HTTP_NOT_FOUND)
        return problem;
    const Json *parsed = json_parse_file(arena, answer->body, &(JsonError){0});
    if (!parsed || parsed->kind != JSON_OBJECT)
        return str_printf(arena, "The answer from %s is not a JSON object.", url_shown(arena, url))
            .ptr;
    *json = parsed;
    return NULL;
}

/* A host block of the CLI configuration stands in for the host's own answer. */
static const char *look_up(Installer *installer, Str host, const char *service, const char **url)
{
    Arena *arena = installer->arena;
    const char *base = str_printf(arena, "https://%s/.well-known/terraform.json", host.ptr).ptr;
    GHashTable *configured = g_hash_table_lookup(installer->cli_config->services, host.ptr);
    Str reference;
    if (configured) {
        const char *text = g_hash_table_lookup(configured, service);
        reference = str_of(text ? text : "");
    } else {
        HttpAnswer answer;
        const Json *services;
        const char *problem = installer_ask_json(installer, host, base, &answer, &services);
        if (problem)
            return problem;
        base = answer.url;
        reference = json_get_text(services, service);
    }

    *url = url_resolve(arena, base, reference);
    if (!*url)
        return str_printf(arena, "The host %s offers no %s service%s.", host.ptr, service,
                          configured ? ", by its block in the CLI configuration" : "")
            .ptr;
    if (!configured && !url_is_secure(*url))
        return str_printf(arena, "The host %s offers its %s service at %s, which is not HTTPS.",
                          host.ptr, service, url_shown(arena, *url))
            .ptr;
    if (!g_str_has_suffix(*url, "/"))
        *url = str_printf(arena, "%s/", *url).ptr;
    return NULL;
}

const char *installer_discover(Installer *installer, Str host, const char *service,
                               const char **url)
{
    const char *key = str_printf(installer->arena, "%s %s", host.ptr, service).ptr;
    Discovery *discovery = g_hash_table_lookup(installer->services, key);
    if (!discovery) {
        discovery = ARENA_NEW(installer->arena, Discovery);
        discovery->problem = look_up(installer, host, service, &discovery->url);
        g_hash_table_insert(installer->services, (char *)key, discovery);
    }
    *url = discovery->url;
    return discovery->problem;
}

const char *installer_download(Installer *installer, const char *url, const char *path)
{
    const InstallObserver *observer = &installer->observer;
    HttpRequest request = {
        .url = url,
        .path = path,
        .progress = observer->progress,
        .context = observer->context,
    };
    const char *problem = http_get(installer->http, &request, &(HttpAnswer){0});
    observer->progress_end(observer->context);
    return problem;
}
