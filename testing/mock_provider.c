/* A provider that answers for the instances that are mocked, and passes the other calls on. */
#include "providers/provider.h"
#include "schema/arguments.h"
#include "schema/objects.h"
#include "testing/mock_values.h"
#include "testing/mocks.h"
#include "value/convert.h"

typedef struct MockType {
    ResourceType type;
    const ResourceType *real;
    const TestProvider *provider; /* NULL if only overrides apply */
    Mocks *mocks;
    const struct MockType *next; /* for the same real type */
} MockType;

typedef struct {
    ProviderSchema schema;
    const ProviderSchema *real;
    const TestProvider *provider;
    Mocks *mocks;
} MockProvider;

static const MockType *type_of(const ProviderCall *call)
{
    return (const MockType *)call->type;
}

static const MockValues *given_for(const ProviderCall *call)
{
    const MockType *mock = type_of(call);
    return call->address ? mocks_find(mock->mocks, mock->provider, call->address, false) : NULL;
}

static bool was_made_by_mock(const ProviderCall *call)
{
    return mock_objects_have(type_of(call)->mocks->made, call->prior);
}

static bool is_destroy(const ProviderCall *call)
{
    return (call->operation == PROVIDER_APPLY || call->operation == PROVIDER_PLAN) &&
           !call->proposed;
}

/* A task makes nothing. One is overridden for its steps, and its output should still be its input.
 */
static bool is_plain_task(const ProviderCall *call)
{
    const MockValues *given = given_for(call);
    const Value *values = given ? given->values : NULL;
    return strcmp(call->type->schema.name, "task") == 0 &&
           !mock_given(call->arena, values, STR("output")) &&
           !mock_given(call->arena, values, STR("id"));
}

/* What an earlier run has really made is really destroyed, if its provider is there to do it. */
static bool is_mocked(const ProviderCall *call)
{
    const MockType *mock = type_of(call);
    if (was_made_by_mock(call) || (mock->provider && mock->real->installed))
        return true;
    return !is_destroy(call) && (mock->provider || given_for(call)) && !is_plain_task(call);
}

/* A default of a built-in type gives way to what the test says. */
static const Value *arguments_of(const ProviderCall *call, const Value *given)
{
    const Schema *schema = &call->type->schema;
    const Value *object = object_without_write_only(call->arena, schema, call->config.value);
    for (const Field *field = schema->fields; field->name; field++) {
        const Value *own = mock_given(call->arena, given, str_of(field->name));
        own = own && arguments_took_default(&call->config, field->name)
                  ? value_convert(call->arena, own, field->type, NULL)
                  : NULL;
        if (own)
            object = value_with(call->arena, object, str_of(field->name), own);
    }
    return object;
}

/* `planned` is NULL for a new object, which is made of the arguments. */
static const Value *filled(const ProviderCall *call, const Value *planned)
{
    const MockValues *given = given_for(call);
    const Value *values = given ? given->values : NULL;
    Str address = call->address ? address_text(call->arena, call->address) : STR("");
    MockFiller filler = {
        .arena = call->arena,
        .diags = call->diags,
        .span = values ? given->override->values->span : NO_SPAN,
        .seed =
            str_printf(call->arena, "%s %.*s ", type_of(call)->mocks->seed.ptr, STR_ARG(address)),
        .keeps_nulls = planned != NULL,
    };
    size_t errors = call->diags->error_count;
    const Schema *schema = &call->type->schema;
    const Value *object =
        mock_fill(&filler, schema, planned ? planned : arguments_of(call, values), values);
    return call->diags->error_count == errors ? object_mark_sensitive(call->arena, schema, object)
                                              : NULL;
}

/* As in Terraform, a mock never asks for a replacement, and an update keeps its results. */
static const Value *planned(const ProviderCall *call)
{
    const Schema *schema = &call->type->schema;
    if (call->prior)
        return object_without_write_only(call->arena, schema, call->proposed);
    const MockValues *given = given_for(call);
    const TestProvider *provider = type_of(call)->provider;
    if (given ? given->override->during_plan : provider && provider->during_plan)
        return filled(call, NULL);
    const Value *object = arguments_of(call, given ? given->values : NULL);
    return object_mark_sensitive(call->arena, schema,
                                 object_with_unknown_results(call->arena, schema, object));
}

static const Value *imported(const ProviderCall *call)
{
    const Type *type = schema_type(call->arena, &call->type->schema);
    const Value **items = ARENA_ARRAY(call->arena, const Value *, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const Field *field = schema_field(&call->type->schema, type->members[i].name);
        items[i] =
            field->block ? field_without_blocks(call->arena, field)
            : str_is(type->members[i].name, "id") && field->type == &type_string && call->id.len
                ? value_string(call->arena, call->id)
                : value_null(call->arena, type->members[i].type);
    }
    ProviderCall blank = *call;
    blank.config = (Arguments){.schema = &call->type->schema,
                               .value = value_object_of(call->arena, type, items)};
    return filled(&blank, NULL);
}

static const Value *remembered(const ProviderCall *call, const Value *object)
{
    if (object && (!call->prior || was_made_by_mock(call)))
        mock_objects_add(type_of(call)->mocks->made, object);
    return object;
}

static const Value *answer(const ProviderCall *call)
{
    if (is_destroy(call) && call->operation == PROVIDER_APPLY)
        mock_objects_remove(type_of(call)->mocks->made, call->prior);
    if (is_destroy(call))
        return value_null(call->arena, &type_dynamic);
    switch (call->operation) {
    case PROVIDER_UPGRADE:
    case PROVIDER_READ:
        return call->prior;
    case PROVIDER_PLAN:
        return planned(call);
    case PROVIDER_APPLY:
        return remembered(call, filled(call, call->prior ? call->proposed : NULL));
    case PROVIDER_READ_DATA:
    case PROVIDER_OPEN:
        return filled(call, NULL);
    case PROVIDER_IMPORT:
        return remembered(call, imported(call));
    case PROVIDER_MOVE:
        diag_error(call->diags, call->config.span, "A mock cannot change an object's type");
        return NULL;
    case PROVIDER_RENEW:
    case PROVIDER_CLOSE:
        break;
    }
    return value_null(call->arena, &type_dynamic);
}

/* Only now is every name known. */
static bool may_write(ProviderCall *call)
{
    const char *argument = call->type->written_file;
    if (!argument || call->operation != PROVIDER_APPLY || !call->proposed)
        return true;
    const char *path = arguments_path(call->arena, &call->config, argument, call->diags);
    WriteGuard *guard = type_of(call)->mocks->write_guard;
    g_autofree char *problem = path ? guard->before_write(guard, path) : NULL;
    if (problem)
        diag_error(call->diags, arguments_span(&call->config, argument), "Cannot write %s: %s",
                   arguments_shown(call->arena, &call->config, argument), problem);
    return path && !problem;
}

static void perform(ProviderCall *call, int cancel_fd)
{
    const MockType *mock = type_of(call);
    if (!is_mocked(call)) {
        if (!may_write(call))
            return;
        call->type = mock->real;
        provider_perform(call, cancel_fd);
        call->type = &mock->type;
        return;
    }
    call->result = answer(call);
    ProviderRecord record = {.schema_version = mock->real->schema_version};
    if (call->settings)
        record.config = call->settings->address;
    if (mock->real->installed)
        call->result_record =
            call->record ? call->record : arena_copy(call->arena, &record, sizeof record);
}

static bool is_slow(const ProviderCall *call)
{
    ProviderCall passed = *call;
    passed.type = type_of(call)->real;
    return !is_mocked(call) && provider_is_slow(&passed);
}

static const Provider mock_provider = {
    .is_slow = is_slow,
    .upgrade = perform,
    .read = perform,
    .plan = perform,
    .apply = perform,
    .read_data = perform,
    .import = perform,
    .move = perform,
    .open = perform,
    .renew = perform,
    .close = perform,
};

const ResourceType *mock_type_of(Mocks *mocks, const ResourceType *real,
                                 const TestProvider *provider)
{
    MockType *others = g_hash_table_lookup(mocks->types, real);
    for (const MockType *known = others; known; known = known->next) {
        if (known->provider == provider)
            return &known->type;
    }
    MockType *mock = ARENA_NEW(mocks->arena, MockType);
    *mock = (MockType){
        .type = *real, .real = real, .provider = provider, .mocks = mocks, .next = others};
    mock->type.provider = &mock_provider;
    g_hash_table_insert(mocks->types, (ResourceType *)real, mock);
    return &mock->type;
}

static const ResourceType *find_type(const ProviderSchema *schema, TypeGroup group, Str name)
{
    const MockProvider *mock = (const MockProvider *)schema;
    const ResourceType *real = mock->real->find_type(mock->real, group, name);
    return real ? mock_type_of(mock->mocks, real, mock->provider) : NULL;
}

static void validate(const ProviderSchema *schema, const ResourceType *type, Arena *arena,
                     const Arguments *arguments, Diags *diags)
{
    const ProviderSchema *real = ((const MockProvider *)schema)->real;
    real->validate(real, type, arena, arguments, diags);
}

/* Recorded objects find their types here. A mock has no settings, and checks none. */
const ProviderSchema *mock_provider_new(Mocks *mocks, const ProviderSchema *real,
                                        const TestProvider *provider)
{
    static const Field no_fields[] = {{0}};
    static const Schema no_settings = {"mock_provider", .fields = no_fields};
    MockProvider *mock = ARENA_NEW(mocks->arena, MockProvider);
    *mock = (MockProvider){
        .schema = {.source = real->source,
                   .version = real->version,
                   .hash = real->hash,
                   .config = provider ? &no_settings : real->config,
                   .find_type = find_type,
                   .validate = !provider && real->validate ? validate : NULL},
        .real = real,
        .provider = provider,
        .mocks = mocks,
    };
    return &mock->schema;
}

const Catalog *mock_catalog_new(Mocks *mocks, const Catalog *real)
{
    const ResourceType **types = NULL;
    size_t count = 0;
    for (const ResourceType *const *type = real->resources; *type; type++)
        ARENA_APPEND(mocks->arena, types, count, mock_type_of(mocks, *type, NULL));
    ARENA_APPEND(mocks->arena, types, count, NULL);
    Catalog *catalog = arena_copy(mocks->arena, real, sizeof *real);
    catalog->resources = types;
    return catalog;
}
