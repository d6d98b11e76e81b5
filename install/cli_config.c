#include "install/cli_config.h"

#include "base/json.h"
#include "base/path.h"
#include "install/transfer/http.h"
#include "parser/parse.h"

#include <errno.h>
#include <stdlib.h>

#define TOKEN_PREFIX "TF_TOKEN_"

typedef struct {
    Arena *arena;
    Diags *diags;
    CliConfig *config;
} Reader;

static bool part_matches(Str pattern, Str part)
{
    return str_is(pattern, "*") || str_equal(pattern, part);
}

static bool any_matches(const SourcePatterns *patterns, const ProviderSource *source)
{
    for (size_t i = 0; i < patterns->count; i++) {
        const ProviderSource *pattern = &patterns->items[i];
        bool are_public = registry_is_public(pattern->host) && registry_is_public(source->host);
        if ((are_public || part_matches(pattern->host, source->host)) &&
            part_matches(pattern->namespace, source->namespace) &&
            part_matches(pattern->type, source->type))
            return true;
    }
    return false;
}

bool install_method_covers(const InstallMethod *method, const ProviderSource *source)
{
    return (method->included.count == 0 || any_matches(&method->included, source)) &&
           !any_matches(&method->excluded, source);
}

static void refuse(Reader *reader, Span span, const char *rule)
{
    diag_detail(diag_error(reader->diags, span, "Invalid CLI configuration"), "%s", rule);
}

/* The file is in HCL's first version, where ${ is text. NULL after an error. */
static const char *text_of(Reader *reader, const Expr *expr)
{
    Str text, written = span_text(expr->span);
    if (expr->kind == EXPR_TEMPLATE && str_starts_with(written, STR("\"")))
        return str_copy(reader->arena, str_slice(written, 1, written.len - 1)).ptr;
    if (expr_is_string(expr, &text) && !str_has_nul(text))
        return str_copy(reader->arena, text).ptr;
    refuse(reader, expr->span, "This must be a string.");
    return NULL;
}

static const char *required_text(Reader *reader, const Block *block, const char *name)
{
    const Attribute *attribute = body_attribute(&block->body, name);
    if (attribute)
        return text_of(reader, attribute->value);
    refuse(reader, block->header, str_printf(reader->arena, "This block needs a %s.", name).ptr);
    return NULL;
}

static const char *lower_case(Arena *arena, Str text)
{
    g_autofree char *lower = g_ascii_strdown(str_copy(arena, text).ptr, -1);
    return str_copy(arena, str_of(lower)).ptr;
}

static void read_pattern(Reader *reader, const Expr *expr, SourcePatterns *patterns)
{
    const char *text = text_of(reader, expr);
    if (!text)
        return;
    Str rest = str_of(lower_case(reader->arena, str_of(text))), parts[3];
    size_t count = 0;
    while (count < 3 && str_next(&rest, '/', &parts[count]))
        count++;
    if (count < 2 || rest.len) {
        refuse(reader, expr->span, "A pattern is HOST/NAMESPACE/TYPE, with a star for any part.");
        return;
    }
    ProviderSource pattern = {count == 3 ? parts[0] : STR(""), parts[count - 2], parts[count - 1]};
    ARENA_APPEND(reader->arena, patterns->items, patterns->count, pattern);
}

static SourcePatterns read_patterns(Reader *reader, const Block *block, const char *name)
{
    SourcePatterns patterns = {0};
    const Attribute *list = body_attribute(&block->body, name);
    if (list && list->value->kind != EXPR_TUPLE)
        refuse(reader, list->value->span, "This must be a list of patterns.");
    else if (list)
        for (size_t i = 0; i < list->value->tuple.count; i++)
            read_pattern(reader, list->value->tuple.items[i], &patterns);
    return patterns;
}

static const char *mirror_url(Reader *reader, const Block *block)
{
    const char *text = required_text(reader, block, "url");
    const char *url = text ? url_resolve(reader->arena, NULL, str_of(text)) : NULL;
    if (url && g_str_has_prefix(url, "https://"))
        return str_printf(reader->arena, "%s%s", url, g_str_has_suffix(url, "/") ? "" : "/").ptr;
    if (text)
        refuse(reader, block->header, "A network mirror's url must start with https://");
    return NULL;
}

static void read_method(Reader *reader, const Block *block)
{
    InstallMethod method = {
        .included = read_patterns(reader, block, "include"),
        .excluded = read_patterns(reader, block, "exclude"),
    };
    if (str_is(block->type.text, "filesystem_mirror")) {
        method.kind = METHOD_FOLDER_MIRROR;
        method.location = required_text(reader, block, "path");
    } else if (str_is(block->type.text, "network_mirror")) {
        method.kind = METHOD_NETWORK_MIRROR;
        method.location = mirror_url(reader, block);
    } else if (str_is(block->type.text, "direct")) {
        method.kind = METHOD_DIRECT;
    } else {
        refuse(reader, block->header,
               "hclrun installs providers by filesystem_mirror, network_mirror and direct.");
    }
    ARENA_APPEND(reader->arena, reader->config->methods, reader->config->method_count, method);
}

static void read_installation(Reader *reader, const Block *block)
{
    if (reader->config->file)
        refuse(reader, block->header, "There may be only one provider_installation block.");
    reader->config->file = block->header.source->name;
    for (size_t i = 0; i < block->body.block_count; i++)
        read_method(reader, &block->body.blocks[i]);

    const Attribute *overrides = body_attribute(&block->body, "dev_overrides");
    if (overrides && overrides->value->kind == EXPR_OBJECT && overrides->value->object.count)
        diag_detail(diag_warning(reader->diags, overrides->name.span, "dev_overrides is ignored"),
                    "hclrun runs only providers that it has installed. Give init -plugin-dir for "
                    "one that you have built.");
}

static void read_host(Reader *reader, const Block *block, const char *host)
{
    GHashTable *urls = table_new(reader->arena, g_str_hash, g_str_equal);
    g_hash_table_insert(reader->config->services, (char *)host, urls);
    const Attribute *services = body_attribute(&block->body, "services");
    if (!services || services->value->kind != EXPR_OBJECT) {
        refuse(reader, block->header, "This block needs services = { NAME = URL }.");
        return;
    }
    for (size_t i = 0; i < services->value->object.count; i++) {
        const ObjectItem *item = &services->value->object.items[i];
        const char *name = text_of(reader, item->key);
        if (name && item->value->kind != EXPR_OBJECT)
            g_hash_table_insert(urls, (char *)name, (char *)text_of(reader, item->value));
    }
}

static gboolean append_variable(const GMatchInfo *match, GString *out, gpointer unused)
{
    (void)unused;
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = g_getenv(name);
    g_string_append(out, value ? value : "");
    return FALSE;
}

/* The folder may hold $HOME or ${HOME}. */
static void read_plugin_cache(Reader *reader, const Body *body)
{
    const Attribute *folder = body_attribute(body, "plugin_cache_dir");
    const char *text = folder ? text_of(reader, folder->value) : NULL;
    if (text) {
        g_autoptr(GRegex) variable =
            g_regex_new("\\$(?|(\\w+)|\\{(\\w+)\\})", G_REGEX_RAW, 0, NULL);
        g_autofree char *expanded =
            g_regex_replace_eval(variable, text, -1, 0, 0, append_variable, NULL, NULL);
        reader->config->plugin_cache = path_expand_home(reader->arena, str_of(expanded));
    }
    const Attribute *trust = body_attribute(body, "plugin_cache_may_break_dependency_lock_file");
    reader->config->trusts_plugin_cache |= trust && str_is(span_text(trust->value->span), "true");
}

static void read_body(Reader *reader, const Body *body)
{
    read_plugin_cache(reader, body);
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        const char *host =
            block->label_count ? lower_case(reader->arena, block->labels[0].text) : NULL;
        if (str_is(block->type.text, "provider_installation"))
            read_installation(reader, block);
        else if (host && str_is(block->type.text, "host"))
            read_host(reader, block, host);
        else if (host && str_is(block->type.text, "credentials"))
            g_hash_table_insert(reader->config->tokens, (char *)host,
                                (char *)required_text(reader, block, "token"));
    }
}

/* What `terraform login` writes. */
static void read_credentials_json(Reader *reader, const char *path, Str text)
{
    JsonError error;
    const Json *root = json_parse_file(reader->arena, text, &error);
    if (!root)
        diag_error(reader->diags, NO_SPAN, "%s is not JSON: %s", path, error.message);
    const Json *hosts = json_get_as(root, "credentials", JSON_OBJECT);
    for (size_t i = 0; hosts && i < hosts->count; i++)
        g_hash_table_insert(reader->config->tokens,
                            (char *)lower_case(reader->arena, hosts->items[i]->key->text),
                            (char *)json_get_text(hosts->items[i], "token").ptr);
    if (json_get(root, "provider_installation"))
        diag_error(reader->diags, NO_SPAN,
                   "hclrun reads provider_installation only as HCL, and %s is JSON", path);
}

/* Only HCL's first version lets a block's arguments have names in quotes, as these have. */
static Str with_overrides_as_object(Arena *arena, Str text)
{
    g_autoptr(GRegex) header = g_regex_new("\\bdev_overrides[ \\t]*\\{", G_REGEX_RAW, 0, NULL);
    g_autofree char *changed = g_regex_replace_literal(header, text.ptr, (gssize)text.len, 0,
                                                       "dev_overrides = {", 0, NULL);
    return str_has_nul(text) ? text : str_copy(arena, str_of(changed));
}

static void read_file(Reader *reader, const char *path)
{
    Str text;
    if (!file_read(reader->arena, path, &text)) {
        /* People name /dev/null to have no configuration. */
        if (errno != ENODEV)
            diag_error(reader->diags, NO_SPAN, "Cannot read the CLI configuration %s: %s", path,
                       file_error(errno));
    } else if (g_str_has_suffix(path, ".json")) {
        read_credentials_json(reader, path, text);
    } else {
        size_t errors = reader->diags->error_count;
        Source *source =
            source_new(reader->arena, path, with_overrides_as_object(reader->arena, text));
        const Body *body = parse_file(reader->arena, source, false, reader->diags);
        if (reader->diags->error_count == errors)
            read_body(reader, body);
    }
}

static const char *in_folder(Reader *reader, const char *folder, const char *name)
{
    return str_printf(reader->arena, "%s/%s", folder, name).ptr;
}

static void read_folder(Reader *reader, const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) paths = g_array_new(FALSE, FALSE, sizeof(const char *));
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        const char *path = in_folder(reader, folder, name);
        if (g_str_has_suffix(name, ".tfrc") || g_str_has_suffix(name, ".tfrc.json"))
            g_array_append_val(paths, path);
    }
    g_array_sort(paths, cstring_order);
    for (guint i = 0; i < paths->len; i++)
        read_file(reader, g_array_index(paths, const char *, i));
}

static void read_users_files(Reader *reader)
{
    const char *home = g_get_home_dir();
    const char *const choices[] = {
        in_folder(reader, home, ".tofurc"),
        in_folder(reader, home, ".terraformrc"),
        in_folder(reader, g_get_user_config_dir(), "opentofu/tofurc"),
    };
    read_folder(reader, in_folder(reader, g_get_user_config_dir(), "opentofu"));
    read_folder(reader, in_folder(reader, home, ".terraform.d"));
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        if (g_file_test(choices[i], G_FILE_TEST_EXISTS)) {
            read_file(reader, choices[i]);
            return;
        }
    }
}

static void imply_mirror(Reader *reader, const char *folder, const char *name)
{
    InstallMethod method = {.kind = METHOD_FOLDER_MIRROR,
                            .location = in_folder(reader, folder, name)};
    if (g_file_test(method.location, G_FILE_TEST_IS_DIR))
        ARENA_APPEND(reader->arena, reader->config->methods, reader->config->method_count, method);
}

static void imply_methods(Reader *reader)
{
    imply_mirror(reader, ".", "terraform.d/plugins");
    imply_mirror(reader, g_get_home_dir(), ".terraform.d/plugins");
    imply_mirror(reader, g_get_user_data_dir(), "opentofu/plugins");
    imply_mirror(reader, g_get_user_data_dir(), "terraform/plugins");
    for (const char *const *folder = g_get_system_data_dirs(); *folder; folder++)
        imply_mirror(reader, *folder, "terraform/plugins");
    ARENA_APPEND(reader->arena, reader->config->methods, reader->config->method_count,
                 ((InstallMethod){.kind = METHOD_DIRECT}));
}

/* A variable's name has _ for a dot, and __ for a dash. */
static void read_token_variables(Reader *reader)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (!g_str_has_prefix(*name, TOKEN_PREFIX))
            continue;
        g_autoptr(GString) host = g_string_new(*name + strlen(TOKEN_PREFIX));
        g_string_replace(host, "__", "-", 0);
        g_string_replace(host, "_", ".", 0);
        g_hash_table_insert(reader->config->tokens,
                            (char *)lower_case(reader->arena, str_of(host->str)),
                            (char *)g_getenv(*name));
    }
}

static const char *setting(const char *variable)
{
    const char *value = g_getenv(variable);
    return value && *value ? value : NULL;
}

const CliConfig *cli_config_read(Arena *arena, Diags *diags)
{
    CliConfig *config = ARENA_NEW(arena, CliConfig);
    config->tokens = table_new(arena, g_str_hash, g_str_equal);
    config->services = table_new(arena, g_str_hash, g_str_equal);
    Reader reader = {arena, diags, config};
    size_t errors = diags->error_count, first = diags->count;
    if (setting("TF_CLI_CONFIG_FILE"))
        read_file(&reader, setting("TF_CLI_CONFIG_FILE"));
    else
        read_users_files(&reader);
    /* Any line may hold a token. */
    for (size_t i = first; i < diags->count; i++)
        diags->items[i]->hide_source = true;

    if (!config->file)
        imply_methods(&reader);
    read_token_variables(&reader);
    if (setting("TF_PLUGIN_CACHE_DIR"))
        config->plugin_cache = setting("TF_PLUGIN_CACHE_DIR");
    const char *trust = setting("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE");
    config->trusts_plugin_cache |= trust && strcmp(trust, "0") != 0;
    return diags->error_count == errors ? config : NULL;
}

const char *cli_config_token(const CliConfig *config, const char *host)
{
    const char *token = g_hash_table_lookup(config->tokens, host);
    return token && *token ? token : NULL;
}
