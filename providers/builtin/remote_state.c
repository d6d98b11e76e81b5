/* The terraform_remote_state data source, for a state in a local file. */
#include "providers/builtin/types.h"

#include "state/tfstate/tfstate.h"

static const char *const settings[] = {"path", "workspace_dir", NULL};

static bool check_mapping(const Arguments *arguments, const char *name, Diags *diags)
{
    const Value *value = arguments_get(arguments, name);
    if (!value_is_present(value))
        return false;
    if (!type_is_mapping(value->type))
        diag_detail(arguments_error(arguments, name, diags), "It must be an object or a map.");
    return type_is_mapping(value->type);
}

static bool is_path(const Value *value)
{
    return !value_is_present(value) ||
           (value->type->kind == TYPE_STRING && !str_has_nul(value_text(value)));
}

/* Another backend is refused only when it is read, so such a module still validates. */
static void check_remote_state(Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_mapping(arguments, "defaults", diags);
    const Value *backend = arguments_get(arguments, "backend");
    if (!check_mapping(arguments, "config", diags) || !value_is_present(backend) ||
        !str_is(value_text(backend), "local"))
        return;

    const Value *config = arguments_get(arguments, "config");
    for (uint32_t i = 0; i < config->length; i++)
        if (check_choice(arguments, "config", value_string(arena, config->keys[i]), settings,
                         diags) &&
            !is_path(config->items[i]))
            diag_detail(arguments_error(arguments, "config", diags), "Its %.*s must be a path.",
                        STR_ARG(config->keys[i]));
}

static Str setting(const ResourceCall *call, const char *name, const char *fallback)
{
    const Value *config = arguments_get(&call->arguments, "config");
    const Value *value = value_is_present(config) ? value_get(config, str_of(name)) : NULL;
    return value && value_is_present(value) ? value_text(value) : str_of(fallback);
}

static const char *chosen_path(ResourceCall *call)
{
    const char *workspace = arguments_path(call->arena, &call->arguments, "workspace", call->diags);
    if (!workspace)
        return NULL;
    if (*workspace == '\0' || strcmp(workspace, "default") == 0)
        return str_copy(call->arena, setting(call, "path", "terraform.tfstate")).ptr;
    Str folder = setting(call, "workspace_dir", "terraform.tfstate.d");
    return str_printf(call->arena, "%.*s/%s/terraform.tfstate", STR_ARG(folder), workspace).ptr;
}

static void add_entries(Arena *arena, const Value *from, Entry **entries, size_t *count)
{
    for (uint32_t i = 0; value_is_present(from) && i < from->length; i++) {
        const Value *item = from->items[i];
        Entry entry = {from->keys[i], value_is_sensitive(from) ? value_mark(arena, item) : item};
        ARENA_APPEND(arena, *entries, *count, entry);
    }
}

static const Value *read_remote_state(ResourceCall *call)
{
    if (!str_is(arguments_text(&call->arguments, "backend"), "local")) {
        Diag *diag = arguments_error(&call->arguments, "backend", call->diags);
        diag_detail(diag, "Only the \"local\" backend can be read.");
        diag_hint(diag, "Save that state to a file with `state pull`, and name the file in "
                        "config = { path = ... }.");
        return NULL;
    }
    const char *path = chosen_path(call);
    const Value *outputs = path ? state_file_outputs(call->arena, path, call->diags) : NULL;
    if (!outputs)
        return NULL;

    Entry *entries = NULL;
    size_t count = 0;
    add_entries(call->arena, arguments_get(&call->arguments, "defaults"), &entries, &count);
    add_entries(call->arena, outputs, &entries, &count);
    return attribute_set(call, "outputs", value_object(call->arena, entries, count));
}

/* As in Terraform, the other state's sensitive marks do not reach expressions, though those of
 * `defaults` do. They are recorded all the same, so that the values are never shown. */
static const Value *unmark_outputs(Arena *arena, const Value *object)
{
    const Value *outputs = value_get(object, STR("outputs"));
    const Value *defaults = value_get(object, STR("defaults"));
    if (!outputs || !value_has_items(outputs) || !type_is_mapping(outputs->type))
        return object;
    bool has_defaults = defaults && value_has_items(defaults) && type_is_mapping(defaults->type);
    const Value **items = ARENA_ARRAY(arena, const Value *, outputs->length);
    for (size_t i = 0; i < outputs->length; i++) {
        const Value *item = outputs->items[i];
        const Value *fallback = has_defaults ? value_get(defaults, outputs->keys[i]) : NULL;
        bool is_secret_default = fallback && value_identical(fallback, item) &&
                                 (value_is_sensitive(defaults) || value_has_sensitive(fallback));
        items[i] = is_secret_default ? item : value_unmark_deep(arena, item);
    }
    return value_with(arena, object, STR("outputs"), value_like(arena, outputs, items));
}

static const Field remote_state_fields[] = {
    {"backend", &type_string, FIELD_REQUIRED, "Must be \"local\"."},
    {"config", &type_dynamic, FIELD_OPTIONAL,
     "An object with path, by default terraform.tfstate, or with workspace_dir."},
    {"workspace", &type_string, FIELD_OPTIONAL, "The Terraform workspace to read."},
    {"defaults", &type_dynamic, FIELD_OPTIONAL, "Values for outputs that the state lacks."},
    {"outputs", &type_dynamic, FIELD_COMPUTED, "An object of the state's root outputs."},
    {0},
};

const ResourceType data_remote_state = {
    .schema = {"terraform_remote_state",
               "The outputs of another configuration's state file, hclrun's or Terraform's.",
               remote_state_fields, check_remote_state},
    .source = TERRAFORM_SOURCE,
    .derived_results = NAME_LIST("outputs"),
    .derived_from = NAME_LIST("defaults"),
    .unmark_for_expressions = unmark_outputs,
    .provider = &builtin_provider,
    .implementation = &(const BuiltinActions){.create = read_remote_state},
};
