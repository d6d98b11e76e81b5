/* The language's own blocks, as schemas. */
#include "config/layout.h"

/* A field list with its terminator. */
#define FIELDS(...) ((const Field[]){__VA_ARGS__, {0}})

enum {
    OPTIONAL = FIELD_OPTIONAL,
    REQUIRED = FIELD_REQUIRED,
    CONSTANT = FIELD_OPTIONAL | FIELD_CONSTANT,
    KEYWORD = FIELD_OPTIONAL | FIELD_KEYWORD,
    SINGLE = FIELD_OPTIONAL | FIELD_SINGLE,
};

// clang-format off
#define BLOCK(name, schema, flags, summary) {name, NULL, flags, summary, NULL, &(schema)}
#define COUNT \
    {"count", &type_number, OPTIONAL, "How many instances to make; each sees its count.index."}
#define FOR_EACH \
    {"for_each", &type_dynamic, OPTIONAL, \
     "A map or a set of strings with an instance for each key; see each.key and each.value."}
#define DEPENDS_ON \
    {"depends_on", &type_dynamic, KEYWORD, "Resources and modules to wait for, though unused."}
#define PROVIDER \
    {"provider", &type_dynamic, KEYWORD, "Which block of its provider it uses: NAME.ALIAS."}
#define DESCRIPTION {"description", &type_string, CONSTANT, "What it is for."}
#define EPHEMERAL {"ephemeral", &type_bool, CONSTANT, "Keeps the value out of plans and the state."}
#define DEPRECATED {"deprecated", &type_string, CONSTANT, "A warning for modules that use it."}
#define PRECONDITION \
    BLOCK("precondition", condition, OPTIONAL, "Must hold before the block is evaluated.")
#define POSTCONDITION \
    BLOCK("postcondition", condition, OPTIONAL, "Must hold of the result, which is self.")
#define STEP_CONTROL \
    {"if", &type_bool, OPTIONAL, "The step is skipped when this is false."}, \
    {"for_each", &type_dynamic, OPTIONAL, \
     "A map, set or list with a run of the step for each element; see item.key and item.value."}
#define CONNECTION \
    BLOCK("connection", connection, SINGLE, "The host to provision, and how to log in.")
#define PROVISIONER \
    BLOCK("provisioner", provisioner, OPTIONAL, "A step. Steps run in the order written.")
#define DYNAMIC \
    BLOCK("dynamic", dynamic, OPTIONAL, "Makes a nested block for each element of a collection.")
#define DATA BLOCK("data", data, OPTIONAL, "Something that is read, and not managed.")

static const Field no_fields[] = {{0}};

/* Blocks whose content is free, or comes from the Catalog. */
static const Schema locals = {"locals", .fields = no_fields};
static const Schema connection = {"connection", .fields = no_fields};
static const Schema content = {"content", .fields = no_fields};
static const Schema unread = {"this", .fields = no_fields};
static const Schema unread_named = {"this", .fields = no_fields, .labels = {"name"}};
static const Schema backend = {"backend", .fields = no_fields, .labels = {"type"}};

static const Schema backend_pg = {"pg", .fields = FIELDS(
    {"conn_str", &type_string, CONSTANT, "A libpq connection string; by default $PG_CONN_STR."},
    {"schema_name", &type_string, CONSTANT, "The schema; by default $PG_SCHEMA_NAME, or hclrun."},
    {"skip_schema_creation", &type_bool, CONSTANT, "For Terraform; not used by hclrun."},
    {"skip_table_creation", &type_bool, CONSTANT, "For Terraform; not used by hclrun."},
    {"skip_index_creation", &type_bool, CONSTANT, "For Terraform; not used by hclrun."})};

static const Schema condition = {"condition", .fields = FIELDS(
    {"condition", &type_bool, REQUIRED, "What must be true."},
    {"error_message", &type_string, REQUIRED, "What to say when it is not."})};

static const Schema dynamic = {"dynamic", .labels = {"type"}, .fields = FIELDS(
    {"for_each", &type_dynamic, REQUIRED, "The collection to make blocks from."},
    {"iterator", &type_dynamic, KEYWORD, "The name with .key and .value; by default the label."},
    {"labels", &type_string_list, OPTIONAL, "The labels of each block."},
    BLOCK("content", content, REQUIRED | FIELD_SINGLE, "The body of each block."))};

/* What any block inside a resource may hold. */
static const Schema nested = {"nested", .fields = FIELDS(DYNAMIC)};

static const Schema variable = {"variable", .labels = {"name"}, .fields = FIELDS(
    {"type", &type_dynamic, KEYWORD, "What a value is converted to, such as list(string)."},
    {"default", &type_dynamic, CONSTANT, "The value when none is given."},
    DESCRIPTION,
    {"sensitive", &type_bool, CONSTANT, "Hides the value, and whatever is made from it."},
    {"nullable", &type_bool, CONSTANT, "If false, null stands for the default.", "true"},
    {"const", &type_bool, CONSTANT, "Lets a module's source and version use it."},
    EPHEMERAL, DEPRECATED,
    BLOCK("validation", condition, OPTIONAL, "A rule that the value must meet."))};

static const Schema output = {"output", .labels = {"name"}, .fields = FIELDS(
    {"value", &type_dynamic, REQUIRED, "The result."},
    {"type", &type_dynamic, KEYWORD, "What the value is converted to."},
    DESCRIPTION,
    {"sensitive", &type_bool, CONSTANT, "Hides the value. Needed at the root if it holds a secret."},
    EPHEMERAL, DEPRECATED, DEPENDS_ON, PRECONDITION)};

static const Schema provisioner = {"provisioner", .labels = {"type"}, .fields = FIELDS(
    {"when", &type_dynamic, KEYWORD, "create, or destroy to run before the instance goes."},
    {"on_failure", &type_dynamic, KEYWORD, "fail, or continue to go on with the next step."},
    STEP_CONTROL, CONNECTION)};

static const Schema ensure = {"ensure", .labels = {"type", "name"}, .fields = FIELDS(
    STEP_CONTROL, CONNECTION)};

#define ROLLOUT \
    {"parallelism", &type_number, OPTIONAL, "How many instances run at a time, in key order."}, \
    {"canary", &type_number, OPTIONAL, "How many must succeed before any other starts."}, \
    {"max_failures", &type_number, OPTIONAL, \
     "How many may fail before no more start; 0 if parallelism or canary is set."}

static const Schema lifecycle = {"lifecycle", .fields = FIELDS(
    {"create_before_destroy", &type_bool, CONSTANT, "Makes a replacement before the old one goes."},
    {"prevent_destroy", &type_bool, CONSTANT, "Refuses any plan that would destroy an instance."},
    {"ignore_changes", &type_dynamic, KEYWORD, "Arguments that keep their old values, or all."},
    {"replace_triggered_by", &type_dynamic, KEYWORD,
     "Resources, or attributes of them, whose change replaces this one."},
    ROLLOUT, PRECONDITION, POSTCONDITION)};

static const Schema resource = {"resource", .labels = {"type", "name"}, .fields = FIELDS(
    COUNT, FOR_EACH, DEPENDS_ON, PROVIDER, CONNECTION, PROVISIONER, DYNAMIC,
    BLOCK("ensure", ensure, OPTIONAL, "A step that describes something on the host, and makes it so."),
    BLOCK("lifecycle", lifecycle, SINGLE, "How instances are changed, replaced and checked."))};

static const Schema data_lifecycle = {"data source's lifecycle", .fields = FIELDS(
    PRECONDITION, POSTCONDITION)};

static const Schema data = {"data", .labels = {"type", "name"}, .fields = FIELDS(
    COUNT, FOR_EACH, DEPENDS_ON, PROVIDER, DYNAMIC,
    BLOCK("lifecycle", data_lifecycle, SINGLE, "Conditions on what is read."))};

static const Schema ephemeral_lifecycle = {"ephemeral resource's lifecycle", .fields = FIELDS(
    PRECONDITION, POSTCONDITION)};

static const Schema ephemeral = {"ephemeral", .labels = {"type", "name"}, .fields = FIELDS(
    COUNT, FOR_EACH, DEPENDS_ON, PROVIDER, DYNAMIC,
    BLOCK("lifecycle", ephemeral_lifecycle, SINGLE, "Conditions on what is opened."))};

static const Schema provider = {"provider", .labels = {"name"}, .fields = FIELDS(
    {"alias", &type_string, CONSTANT, "Tells it from the provider's other blocks: NAME.ALIAS."},
    {"version", &type_string, CONSTANT, "The versions that will do; better in required_providers."},
    DYNAMIC)};

static const Schema module_lifecycle = {"module's lifecycle", .fields = FIELDS(ROLLOUT)};

static const Schema module = {"module", .labels = {"name"}, .fields = FIELDS(
    {"source", &type_string, REQUIRED, "A path that starts with ./ or ../, or a git:: URL."},
    {"version", &type_string, OPTIONAL, "The versions of a registry module that will do."},
    {"providers", &type_dynamic, KEYWORD, "The provider blocks that it gets: { aws = aws.west }."},
    COUNT, FOR_EACH, DEPENDS_ON,
    BLOCK("lifecycle", module_lifecycle, SINGLE, "How its instances take turns, each as a whole."))};

static const Schema moved = {"moved", .fields = FIELDS(
    {"from", &type_dynamic, REQUIRED | FIELD_KEYWORD, "The address in the state."},
    {"to", &type_dynamic, REQUIRED | FIELD_KEYWORD, "The address in the configuration."})};

static const Schema removed_lifecycle = {"removed block's lifecycle", .fields = FIELDS(
    {"destroy", &type_bool, CONSTANT, "If false, it is only forgotten.", "true"})};

static const Schema removed = {"removed", .fields = FIELDS(
    {"from", &type_dynamic, REQUIRED | FIELD_KEYWORD, "The resource or module that is gone."},
    BLOCK("lifecycle", removed_lifecycle, SINGLE, "Whether to destroy it."),
    CONNECTION, PROVISIONER)};

static const Schema check = {"check", .labels = {"name"}, .fields = FIELDS(
    BLOCK("assert", condition, REQUIRED, "Gives a warning unless it holds."),
    DATA)};

static const Schema terraform = {"terraform", .fields = FIELDS(
    {"required_version", &type_string, CONSTANT, "Terraform's version; not checked by hclrun."},
    {"language", &type_dynamic, KEYWORD, "The language's edition. There is only TF2021."},
    {"experiments", &type_dynamic, KEYWORD, "Terraform's experiments; not used by hclrun."},
    BLOCK("backend", backend, SINGLE, "Where the state is kept: \"local\" or \"pg\"."),
    BLOCK("required_providers", unread, OPTIONAL, "The source and versions of each provider."),
    BLOCK("provider_meta", unread_named, OPTIONAL, "What this module tells a provider of itself."),
    BLOCK("cloud", unread, SINGLE, "HCP Terraform, a backend that hclrun lacks."))};

static const Schema import = {"import", .fields = FIELDS(
    {"to", &type_dynamic, REQUIRED | FIELD_KEYWORD, "The instance that exists already."},
    {"id", &type_string, OPTIONAL, "What it is known by; the form depends on its type."},
    {"identity", &type_dynamic, OPTIONAL, "In place of id, the attributes that tell it apart."},
    {"for_each", &type_dynamic, OPTIONAL, "A collection with one import for each element."},
    PROVIDER)};

static const Schema file = {"file", .fields = FIELDS(
    BLOCK("resource", resource, OPTIONAL, "Something to create and provision."),
    BLOCK("variable", variable, OPTIONAL, "An input, read as var.NAME."),
    BLOCK("locals", locals, OPTIONAL, "Named values, read as local.NAME."),
    BLOCK("output", output, OPTIONAL, "A result, for the user or the calling module."),
    DATA,
    BLOCK("module", module, OPTIONAL, "Calls another folder, with arguments for its variables."),
    BLOCK("moved", moved, OPTIONAL, "Gives what is in the state a new address."),
    BLOCK("removed", removed, OPTIONAL, "Says what becomes of a resource whose block is gone."),
    BLOCK("check", check, OPTIONAL, "Assertions that warn, and never stop a run."),
    BLOCK("terraform", terraform, OPTIONAL, "Settings, such as where the state is kept."),
    BLOCK("provider", provider, OPTIONAL, "A provider's settings, such as its region."),
    BLOCK("ephemeral", ephemeral, OPTIONAL, "Something read for one run, and never recorded."),
    BLOCK("import", import, OPTIONAL, "Records an instance as made already."))};

/* Test files. */
#define DURING \
    {"override_during", &type_dynamic, KEYWORD, "apply, or plan to make the values known sooner."}
#define TARGET {"target", &type_dynamic, REQUIRED | FIELD_KEYWORD, "The address that it stands for."}
#define HOSTS {"hosts", &type_dynamic, KEYWORD, "mock to keep steps from all hosts, or real for any."}
#define PARALLEL {"parallel", &type_bool, CONSTANT, "For Terraform; hclrun runs one at a time."}
#define VARIABLES BLOCK("variables", variables, SINGLE, "Values for the module's variables.")
#define OVERRIDES \
    BLOCK("override_resource", override, OPTIONAL, "Stands in for a resource."), \
    BLOCK("override_data", override, OPTIONAL, "Stands in for a data source.")
#define MODULE_OVERRIDE BLOCK("override_module", override_module, OPTIONAL, "Stands in for a module.")
#define MOCKS \
    BLOCK("mock_resource", mock_type, OPTIONAL, "Results for all resources of a type."), \
    BLOCK("mock_data", mock_type, OPTIONAL, "Results for all data sources of a type."), OVERRIDES

static const Schema variables = {"variables", .fields = no_fields};

static const Schema override = {"override", .fields = FIELDS(TARGET, DURING,
    {"values", &type_dynamic, OPTIONAL, "An object of results; the others are made up."})};

static const Schema override_module = {"override_module", .fields = FIELDS(TARGET, DURING,
    {"outputs", &type_dynamic, OPTIONAL, "An object of outputs; the others are null."})};

static const Schema mock_type = {"mock", .labels = {"type"}, .fields = FIELDS(DURING,
    {"defaults", &type_dynamic, OPTIONAL, "An object of results; the others are made up."})};

static const Schema mock_provider = {"mock_provider", .labels = {"name"}, .fields = FIELDS(
    {"alias", &type_string, CONSTANT, "Tells it from the provider's other blocks: NAME.ALIAS."},
    {"source", &type_string, CONSTANT, "A folder of .tfmock.hcl files with further mocks."},
    DURING, MOCKS)};

static const Schema plan_options = {"plan_options", .fields = FIELDS(
    {"mode", &type_dynamic, KEYWORD, "normal, or refresh-only."},
    {"refresh", &type_bool, CONSTANT, "Whether to look at what exists.", "true"},
    {"replace", &type_dynamic, KEYWORD, "Instances to replace."},
    {"target", &type_dynamic, KEYWORD, "Plans only these, and what they need."})};

static const Schema run_module = {"run's module", .fields = FIELDS(
    {"source", &type_string, REQUIRED | FIELD_CONSTANT, "A path that starts with ./ or ../"})};

static const Schema run = {"run", .labels = {"name"}, .fields = FIELDS(
    {"command", &type_dynamic, KEYWORD, "apply, or plan to change nothing."},
    {"expect_failures", &type_dynamic, KEYWORD, "What must fail one of its conditions."},
    {"providers", &type_dynamic, KEYWORD, "The file's providers that it gets: { aws = aws.fake }."},
    {"state_key", &type_string, CONSTANT, "Runs with the same key share a state."},
    HOSTS, PARALLEL, VARIABLES, OVERRIDES, MODULE_OVERRIDE,
    BLOCK("assert", condition, OPTIONAL, "Must hold afterwards."),
    BLOCK("module", run_module, SINGLE, "Another folder to run, in a state of its own."),
    BLOCK("plan_options", plan_options, SINGLE, "What the flags of plan would say."))};

static const Schema test = {"test", .fields = FIELDS(HOSTS, PARALLEL)};

static const Schema test_file = {"test file", .fields = FIELDS(
    BLOCK("run", run, OPTIONAL, "A plan or an apply, and what must hold after it."),
    VARIABLES, OVERRIDES, MODULE_OVERRIDE,
    BLOCK("variable", variable, OPTIONAL, "An input of this file, read as var.NAME."),
    BLOCK("provider", provider, OPTIONAL, "Replaces the configuration's block of that name."),
    BLOCK("mock_provider", mock_provider, OPTIONAL, "Stands in for a provider."),
    BLOCK("test", test, SINGLE, "Defaults for the file's runs."))};

static const Schema mock_file = {"mock file", .fields = FIELDS(MOCKS)};
// clang-format on

Layout layout_of_test_file(const Catalog *catalog)
{
    return (Layout){catalog, &test_file};
}

Layout layout_of_mock_file(const Catalog *catalog)
{
    return (Layout){catalog, &mock_file};
}

Layout layout_of_file(const Catalog *catalog)
{
    return (Layout){catalog, &file};
}

Layout layout_of_module(Arena *arena, const Module *within)
{
    return (Layout){
        .catalog = within->options->catalog, .meta = &file, .module = within, .arena = arena};
}

const Field *layout_field(const Layout *layout, Str name)
{
    const Field *field = layout->meta ? schema_field(layout->meta, name) : NULL;
    return field || !layout->own ? field : schema_field(layout->own, name);
}

/* A block with a type's own fields, which may be anything if the type is not built in. */
static Layout typed(const Catalog *catalog, const Schema *meta, const Schema *own)
{
    return (Layout){catalog, meta, own, .any_argument = !own, .any_block = !own};
}

Layout layout_of_provider(const Catalog *catalog, const Schema *own)
{
    return typed(catalog, &provider, own);
}

/* Whoever declares the block reports what is wrong with its provider. */
static const Schema *type_schema(const Layout *outer, const Schema *kind, Str label,
                                 const Body *body)
{
    TypeGroup group = kind == &resource ? TYPES_MANAGED
                      : kind == &data   ? TYPES_DATA
                                        : TYPES_EPHEMERAL;
    const ResourceType *found = NULL;
    if (outer->module) {
        Diags dropped = {0};
        found = module_find_type(outer->arena, outer->module, group, (Name){.text = label}, body,
                                 &dropped)
                    .type;
        diags_clear(&dropped);
    } else if (group != TYPES_EPHEMERAL) {
        found = catalog_find(outer->catalog, label, group == TYPES_DATA);
    }
    return found ? &found->schema : NULL;
}

/* Only a provider that is in use has been looked for, and only once all modules are loaded. */
static const Schema *settings_schema(const Layout *outer, Str name)
{
    for (size_t i = 0; outer->module && i < outer->module->decl_count; i++) {
        const Decl *decl = outer->module->decls[i];
        if (decl->kind == DECL_PROVIDER &&
            provider_sources_match(module_provider_source(outer->arena, outer->module, name),
                                   decl->provider.installed->source))
            return decl->provider.installed->config;
    }
    return NULL;
}

static Layout enter(const Layout *outer, Str type, Str label, const Body *body)
{
    const Catalog *catalog = outer->catalog;
    const Field *field = layout_field(outer, type);
    const Schema *schema = field ? field_block(field) : NULL;

    if (schema == &backend && str_is(label, "pg"))
        return typed(catalog, NULL, &backend_pg);
    if (!schema || schema == &unread || schema == &unread_named || schema == &backend)
        return typed(catalog, &nested, NULL);
    if (schema == &resource || schema == &data || schema == &ephemeral)
        return typed(catalog, schema, type_schema(outer, schema, label, body));
    if (schema == &provider)
        return typed(catalog, schema, settings_schema(outer, label));
    if (schema == &check)
        return (Layout){catalog, schema, .module = outer->module, .arena = outer->arena};
    if (schema == &provisioner)
        return typed(catalog, schema, schema_find(catalog->provisioners, label));
    if (schema == &ensure)
        return typed(catalog, schema, schema_find(catalog->ensures, label));
    if (schema == &connection)
        return typed(catalog, NULL, catalog->connection);
    if (schema == &content)
        return typed(catalog, &nested, outer->content);
    if (schema == &dynamic) {
        const Field *made = outer->own ? schema_field(outer->own, label) : NULL;
        return (Layout){catalog, schema, .content = made ? field_block(made) : NULL};
    }
    if (outer->own && field == schema_field(outer->own, type))
        return typed(catalog, &nested, schema);
    return (Layout){catalog, schema,
                    .any_argument = schema == &locals || schema == &module || schema == &variables};
}

Layout layout_enter(const Layout *outer, Str type, Str label)
{
    return enter(outer, type, label, NULL);
}

Layout layout_of_block(const Layout *outer, const Block *block)
{
    return enter(outer, block->type.text, block->label_count ? block->labels[0].text : STR(""),
                 &block->body);
}

size_t schema_label_count(const Schema *schema)
{
    return (schema->labels[0] != NULL) + (schema->labels[1] != NULL);
}

Span name_inner_span(Name name)
{
    Str written = span_text(name.span);
    if (written.len < 2 || written.ptr[0] != '"' || written.ptr[written.len - 1] != '"')
        return name.span;
    return (Span){name.span.source, name.span.start + 1, name.span.end - 1};
}

Str block_made_type(const Block *block)
{
    bool is_dynamic = str_is(block->type.text, "dynamic") && block->label_count > 0;
    return is_dynamic ? block->labels[0].text : block->type.text;
}

Str block_iterator(const Block *dynamic_block)
{
    const Attribute *iterator = body_attribute(&dynamic_block->body, "iterator");
    if (iterator && iterator->value->kind == EXPR_NAME)
        return iterator->value->name;
    return block_made_type(dynamic_block);
}
