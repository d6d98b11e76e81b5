#include "steps/evaluate.h"

#include "base/path.h"
#include "config/evaluate.h"
#include "schema/arguments.h"
#include "steps/connection/target.h"
#include "steps/types/provisioners.h"
#include "value/convert.h"

static Evaluator evaluator(const StepScope *scope, ModuleScope *names, Diags *diags)
{
    *names = scope->owner->scope;
    names->self = scope->self;
    return (Evaluator){scope->arena, diags, scope->steps->options.host, &names->base,
                       scope->owner->cache};
}

Rerun step_rerun(StepScope *scope, uint32_t number, Diags *diags)
{
    const Provisioner *provisioner = &scope->owner->resource->provisioners[number];
    const Attribute *written = body_attribute(&provisioner->block->body, "rerun");
    Str word = STR("");

    if (written) {
        ModuleScope names;
        Evaluator ev = evaluator(scope, &names, diags);
        const Value *value = eval_as(&ev, written->value, &type_string, "the argument \"rerun\"");
        if (value_is_present(value))
            word = value_text(value);
        else if (!value_is_known(value) && !value_is_error(value))
            diag_detail(diag_error(diags, written->value->span, "Unknown rerun"),
                        "It decides what the plan holds, so it cannot wait until apply.");
    }
    if (str_is(word, "once"))
        return RERUN_ONCE;
    if (str_is(word, "always") || provisioner->on_destroy)
        return RERUN_ALWAYS;
    bool follows_changes =
        word.len || scope->owner->in_prov || provisioner->ensures || provisioner->lists_triggers;
    return follows_changes ? RERUN_ON_CHANGE : RERUN_NEVER;
}

static bool add_connection(Evaluator *ev, const Block *block, Connection *connection)
{
    Arguments arguments;
    if (!block)
        return true;
    if (!arguments_eval(ev, &connection_schema, &block->body, block->header, &arguments))
        return false;
    connection_add(ev->arena, connection, &arguments);
    return true;
}

static bool add_resource_connection(const StepOwner *owner, Evaluator *ev, Connection *connection)
{
    if (!add_connection(ev, owner->resource->connection, connection))
        return false;
    const Value *old = owner->old_connection;
    for (size_t i = 0; old && i < old->length; i++) {
        const Field *field = schema_field(&connection_schema, old->keys[i]);
        const Value *value =
            field ? value_convert(ev->arena, old->items[i], field->type, NULL) : NULL;
        for (size_t j = 0; value && value_is_known(value) && j < connection->count; j++) {
            Arguments *level = &connection->levels[j];
            level->value = value_with(ev->arena, level->value, old->keys[i], value);
        }
    }
    return true;
}

static bool check_host(const StepScope *scope, Step *step, Diags *diags)
{
    const Connection *connection = &step->connection;
    const Arguments *level = NULL;
    if (connection_has_host(connection, &level))
        return true;

    Diag *diag = NULL;
    step->lacks_host = true;
    if (connection->count) {
        diag = diag_error(diags, arguments_span(level, "host"), "Missing host");
        diag_detail(diag, "The connection's host is unset or empty.");
    } else {
        diag = diag_error(diags, step->arguments.span, "Missing connection");
        diag_detail(diag, "This step needs a connection block, in it or in its resource.");
    }
    if (scope->owner->decl && scope->owner->resource->external)
        diag_hint(diag, "Name the machine's address, as in host = self.public_ip.");
    return false;
}

/* To Terraform an empty user is an unset one. That is often root, so a .prov file must say so. */
static bool check_user(const Connection *connection, Diags *diags)
{
    const Arguments *level = connection->levels, *end = level + connection->count;
    while (level < end && value_is_null(arguments_get(level, "user")))
        level++;
    if (level == end || !level->body->in_prov || !arguments_present(level, "user") ||
        arguments_text(level, "user").len)
        return true;

    Diag *diag = diag_error(diags, arguments_span(level, "user"), "Empty user");
    diag_detail(diag, "The step would log in as another user, such as root.");
    diag_hint(diag, "To leave it unset, give null.");
    return false;
}

static bool evaluate_connection(StepScope *scope, Evaluator *ev, Step *step)
{
    Connection *connection = &step->connection;
    if (!add_connection(ev, step->provisioner->connection, connection) ||
        (!scope->shared.count && !add_resource_connection(scope->owner, ev, &scope->shared)))
        return false;
    for (size_t i = 0; i < scope->shared.count; i++)
        connection->levels[connection->count++] = scope->shared.levels[i];
    return check_host(scope, step, ev->diags) && check_user(connection, ev->diags) &&
           target_destination(&scope->steps->connector, step->arena, connection, &step->destination,
                              ev->diags);
}

/* Credentials are secret however they were written. */
static void learn_credentials(Secrets *secrets, const Arguments *arguments)
{
    for (const Field *field = arguments->schema->fields; field->name; field++) {
        const Value *value =
            field->flags & FIELD_SENSITIVE ? arguments_present(arguments, field->name) : NULL;
        /* A key is learnt once it is read, which spares doing it for each step. */
        if (value && !g_str_has_suffix(field->name, "private_key"))
            secrets_add_text(secrets, value_text(value));
    }
}

static void add_source(Step *step, const Value *path, Span span, Marks marks)
{
    if (!value_is_present(path))
        return;
    StepSource source = {
        .path = path_expand_home(step->arena, value_text(path)),
        .written = value_text(path),
        .span = span,
        .sensitive = marks != 0,
        .ephemeral = marks & VALUE_EPHEMERAL,
    };
    ARENA_APPEND(step->arena, step->sources, step->source_count, source);
}

static void find_sources(Step *step)
{
    for (const TrackedField *field = step->type->tracked; field->name; field++) {
        const Value *value =
            field->names_files ? arguments_present(&step->arguments, field->name) : NULL;
        if (!value)
            continue;
        bool is_list = value->type->kind == TYPE_LIST;
        for (size_t i = 0; i < (is_list ? value->length : 1); i++)
            add_source(step, is_list ? value->items[i] : value,
                       arguments_item_span(&step->arguments, field->name, i),
                       value_marks_deep(value));
    }
}

static void take_old_sources(const StepOwner *owner, Step *step)
{
    for (size_t i = 0; owner->old_sources && i < step->source_count; i++) {
        StepSource *source = &step->sources[i];
        const char *copy =
            g_hash_table_lookup(owner->old_sources, str_copy(step->arena, source->written).ptr);
        source->is_old = copy != NULL;
        source->path = copy ? copy : source->path;
    }
}

/* The connection's sudo and sudo_password are the defaults of the step's. */
static bool settle_sudo(Step *step, Diags *diags)
{
    Arguments *arguments = &step->arguments;
    static const char *const names[] = {"sudo", "sudo_password"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const Value *shared =
            arguments_get(connection_level(&step->connection, names[i]), names[i]);
        if (!value_is_null(shared) && (arguments_took_default(arguments, names[i]) ||
                                       value_is_null(arguments_get(arguments, names[i]))))
            arguments->value = value_with(step->arena, arguments->value, str_of(names[i]), shared);
    }
    if (!arguments_text(arguments, "sudo_user").len || arguments_bool(arguments, "sudo", true))
        return true;
    Diag *diag = arguments_error(arguments, "sudo_user", diags);
    diag_detail(diag, "The step does not use sudo, so it would act as the user who logs in.");
    diag_hint(diag, "Set sudo = true on the step or in its connection.");
    return false;
}

/* `ev` sees the step's item. */
static bool evaluate_arguments(StepScope *scope, Evaluator *ev, Step *step)
{
    const Block *block = step->provisioner->block;
    if (!arguments_eval(ev, &step->type->schema, &block->body, block->header, &step->arguments))
        return false;
    if (step->type->schema.needs_connection &&
        !(evaluate_connection(scope, ev, step) && settle_sudo(step, ev->diags)))
        return false;

    learn_credentials(step->secrets, &step->arguments);
    secrets_add_private_keys(step->secrets, step->arguments.value);
    for (size_t i = 0; i < step->connection.count; i++)
        learn_credentials(step->secrets, &step->connection.levels[i]);
    if (!arguments_bool(&step->arguments, "absent", false))
        find_sources(step);
    take_old_sources(scope->owner, step);
    if (step->source_count && step->type->source_rules)
        step->source_rules = step->type->source_rules(step->arena, &step->arguments);
    return true;
}

bool step_items(StepScope *scope, const Provisioner *provisioner, StepItems *items, Diags *diags)
{
    ModuleScope names;
    Evaluator ev = evaluator(scope, &names, diags);
    return step_items_eval(&ev, provisioner->for_each, items);
}

Step step_blank(const StepScope *scope, const Provisioner *provisioner, const StepItem *item)
{
    return (Step){
        .arena = scope->arena,
        .secrets = scope->steps->secrets,
        .provisioner = provisioner,
        .type = step_type_of(provisioner->schema),
        .item = item,
    };
}

bool step_evaluate(StepScope *scope, Step *step, Diags *diags)
{
    const Provisioner *provisioner = step->provisioner;
    ModuleScope names;
    Evaluator ev = evaluator(scope, &names, diags);
    Binding item = {.name = STR(ITEM_NAME), .value = step->item ? step->item->object : NULL};

    if (provisioner->for_each && !step->item) {
        if (!step_items_eval(&ev, provisioner->for_each, &(StepItems){0}))
            return false;
        step->undecided = provisioner->for_each;
        item.value = step_item_unknown(step->arena).object;
    }
    ev.bindings = item.value ? &item : NULL;

    const Value *wanted = step_condition_eval(&ev, provisioner->condition);
    step->skipped = value_is_present(wanted) && !wanted->boolean;
    if (step->skipped || value_is_error(wanted))
        return false;
    if (!value_is_known(wanted) && !step->undecided)
        step->undecided = provisioner->condition;

    Diags dropped = {0};
    ev.diags = step->undecided ? &dropped : diags;
    step->evaluated = evaluate_arguments(scope, &ev, step);
    diags_clear(&dropped);
    /* A mock is evaluated all the same, so that a test finds the mistakes in it. */
    step->skipped = provisioner->mock && (step->evaluated || step->undecided);
    step->evaluated &= !step->skipped;
    return step->evaluated;
}
