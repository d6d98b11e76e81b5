/* What a module's required_providers say, and so which provider a block's type belongs to. */
#include "config/config.h"

#include "eval/traversal.h"

const Expr *object_expr_member(Arena *arena, const Expr *object, Str name)
{
    for (size_t i = 0; object && object->kind == EXPR_OBJECT && i < object->object.count; i++) {
        if (str_equal(traversal_keyword(arena, object->object.items[i].key), name))
            return object->object.items[i].value;
    }
    return NULL;
}

static Str without_prefix(Str text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool has_it = text.len > length && g_ascii_strncasecmp(text.ptr, prefix, length) == 0;
    return has_it ? str_from(text, length) : text;
}

static Str shortest_source(Str source)
{
    source = without_prefix(source, "registry.terraform.io/");
    return without_prefix(without_prefix(source, "registry.opentofu.org/"), "hashicorp/");
}

bool provider_sources_match(Str a, Str b)
{
    a = shortest_source(a);
    b = shortest_source(b);
    return a.len == b.len && (a.len == 0 || g_ascii_strncasecmp(a.ptr, b.ptr, a.len) == 0);
}

Str module_provider_source(Arena *arena, const Module *module, Str name)
{
    /* From last to first, since an override's entry comes later. */
    for (size_t i = module->requirement_count; i-- > 0;) {
        const Attribute *entry = module->requirements[i];
        if (!str_equal(entry->name.text, name))
            continue;
        const Expr *written = object_expr_member(arena, entry->value, STR("source"));
        Str source;
        if (written && expr_is_string(written, &source))
            return source;
        break;
    }
    return str_is(name, "terraform") ? STR(TERRAFORM_SOURCE) : name;
}

static void add_constraint(GString *all, const Expr *version)
{
    Str text;
    if (version && expr_is_string(version, &text) && str_trim(text).len)
        g_string_append_printf(all, "%s%.*s", all->len ? ", " : "", STR_ARG(text));
}

static bool is_overridden(const Module *module, size_t number)
{
    for (size_t i = number + 1; i < module->requirement_count; i++) {
        if (str_equal(module->requirements[i]->name.text, module->requirements[number]->name.text))
            return true;
    }
    return false;
}

static void add_constraints_of(Arena *arena, const Module *module, Str source, GString *all)
{
    for (size_t i = 0; i < module->requirement_count; i++) {
        const Attribute *entry = module->requirements[i];
        const Expr *version = object_expr_member(arena, entry->value, STR("version"));
        if (!is_overridden(module, i) &&
            provider_sources_match(module_provider_source(arena, module, entry->name.text), source))
            add_constraint(all, version ? version : entry->value);
    }
    for (size_t i = 0; i < module->provider_count; i++) {
        const Block *block = module->providers[i];
        if (provider_sources_match(module_provider_source(arena, module, block->labels[0].text),
                                   source))
            add_constraint(all, body_argument(&block->body, "version"));
    }
}

Str config_provider_constraints(Arena *arena, const Config *config, Str source)
{
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < config->module_count; i++)
        add_constraints_of(arena, config->modules[i], source, all);
    return str_take(arena, all);
}

const ProviderSchema *module_find_provider(Arena *arena, const Module *module, Str name, Span span,
                                           Diags *diags)
{
    ProviderFinder *finder = module->options->providers;
    return finder ? finder->find(finder, module_provider_source(arena, module, name), STR(""), span,
                                 diags)
                  : NULL;
}

Str block_provider_name(Arena *arena, const Body *body, Str type, Str *alias)
{
    const Expr *chosen = body ? body_argument(body, "provider") : NULL;
    Str rest = type, name = type;
    if (chosen && !expr_is_string(chosen, &rest))
        rest = traversal_keyword(arena, chosen);
    str_next(&rest, chosen ? '.' : '_', &name);
    *alias = chosen ? rest : STR("");
    return name;
}

/* A built-in type stands in for HashiCorp's provider, and for no other of the same name. */
static bool is_built_in_here(Arena *arena, const Module *module, const ResourceType *type, Str name)
{
    return str_is(str_of(type->source), TERRAFORM_SOURCE) ||
           provider_sources_match(module_provider_source(arena, module, name),
                                  str_of(type->source));
}

FoundType module_find_type(Arena *arena, const Module *module, TypeGroup group, Name type,
                           const Body *body, Diags *diags)
{
    Str alias, name = block_provider_name(arena, body, type.text, &alias);
    const ResourceType *built_in =
        group == TYPES_EPHEMERAL
            ? NULL
            : catalog_find(module->options->catalog, type.text, group == TYPES_DATA);
    if (built_in && is_built_in_here(arena, module, built_in, name))
        return (FoundType){.type = built_in};

    FoundType found = {.source = module_provider_source(arena, module, name)};
    if (group == TYPES_EPHEMERAL || !module->options->leaves_to_terraform)
        found.provider = module_find_provider(arena, module, name, type.span, diags);
    if (found.provider)
        found.type = found.provider->find_type(found.provider, group, type.text);
    return found;
}
