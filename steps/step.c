#include "steps/step.h"

#include "base/path.h"
#include "config/evaluate.h"
#include "schema/arguments.h"
#include "steps/connection/target.h"
#include "steps/types/provisioners.h"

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
    return word.len || scope->owner->in_prov ? RERUN_ON_CHANGE : RERUN_NEVER;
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

static bool check_host(const StepScope *scope, Step *step, Diags *diags)
{
    const Connection *connection = &step->connection;
    const Arguments *level = NULL;
    if (connection_choice(connection, (const char *const[]){"host", NULL}, &level))
        return true;

    Diag *diag = NULL;
    step->lacks_host = true;
    if (connection->count) {
        diag = diag_error(diags, arguments_span(&connection->levels[0], "host"), "Missing host");
        diag_detail(diag, "The connection's host is unset or empty.");
    } else {
        diag = diag_error(diags, step->arguments.span, "Missing connection");
        diag_detail(diag, "This provisioner needs a connection block, in it or in its resource.");
    }
    if (scope->owner->decl && !scope->owner->resource->schema)
        diag_hint(diag, "Name the machine's address, as in host = self.public_ip.");
    return false;
}

static bool evaluate_connection(StepScope *scope, Evaluator *ev, Step *step)
{
    Connection *connection = &step->connection;
    if (!add_connection(ev, step->provisioner->connection, connection) ||
        (!scope->shared.count &&
         !add_connection(ev, scope->owner->resource->connection, &scope->shared)))
        return false;
    for (size_t i = 0; i < scope->shared.count; i++)
        connection->levels[connection->count++] = scope->shared.levels[i];
    return check_host(scope, step, ev->diags) &&
           target_destination(step->steps, step->arena, connection, &step->destination, ev->diags);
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

static void add_source(Step *step, const Value *path, Span span, bool sensitive)
{
    if (!value_is_present(path))
        return;
    StepSource source = {path_expand_home(step->arena, value_text(path)), value_text(path), span,
                         sensitive};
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
                       value_has_sensitive(value));
    }
}

bool step_evaluate(StepScope *scope, uint32_t number, Step *step, Diags *diags)
{
    const Provisioner *provisioner = &scope->owner->resource->provisioners[number];
    const Block *block = provisioner->block;
    ModuleScope names;
    Evaluator ev = evaluator(scope, &names, diags);

    *step = (Step){scope->steps, scope->arena, provisioner, provisioner_type(provisioner->schema),
                   number};
    if (!arguments_eval(&ev, provisioner->schema, &block->body, block->header, &step->arguments) ||
        (step->type->kind != JOB_LOCAL && !evaluate_connection(scope, &ev, step)))
        return false;

    learn_credentials(step->steps->secrets, &step->arguments);
    for (size_t i = 0; i < step->connection.count; i++)
        learn_credentials(step->steps->secrets, &step->connection.levels[i]);
    find_sources(step);
    step->evaluated = true;
    return true;
}

static void report_unknown(const Step *step, Span span, const char *name, Diags *diags)
{
    Diag *diag = diag_error(diags, span, "The value of \"%s\" is not known", name);
    if (!step->provisioner->on_destroy) {
        diag_detail(diag, "It depends on something that this apply has not made.");
        return;
    }
    diag_detail(diag, "This destroy step depends on something that is gone, such as a file, or the "
                      "each.value of a module instance that is no longer asked for.");
    diag_hint(diag, "Put that back and use destroy -target, or skip the step with state rm. To "
                    "spare the need, keep the value in the resource's input, and read self.input.");
}

static bool arguments_are_known(const Step *step, const Arguments *arguments, Diags *diags)
{
    for (size_t i = 0; !value_is_wholly_known(arguments->value); i++) {
        if (value_is_wholly_known(arguments->value->items[i]))
            continue;
        g_autofree char *name =
            g_strndup(arguments->value->keys[i].ptr, arguments->value->keys[i].len);
        report_unknown(step, arguments_span(arguments, name), name, diags);
        return false;
    }
    return true;
}

bool step_is_known(const Step *step, Diags *diags)
{
    bool known = arguments_are_known(step, &step->arguments, diags);
    for (size_t i = 0; known && i < step->connection.count; i++)
        known = arguments_are_known(step, &step->connection.levels[i], diags);
    return known;
}

/* The name under which a source arrives, where the arguments show that it keeps its own. */
static Str arriving_name(const Step *step, const StepSource *source)
{
    const Value *destination = arguments_present(&step->arguments, "destination");
    Str path = str_of(source->path);
    if (!source->tree->is_folder &&
        !(destination && str_ends_with(value_text(destination), STR("/"))))
        return STR("");
    const char *slash = strrchr(path.ptr, '/');
    return slash ? str_of(slash + 1) : path;
}

static void add_sources(const Step *step, Fingerprint *print)
{
    for (size_t i = 0; i < step->source_count; i++) {
        const StepSource *source = &step->sources[i];
        const Hash *hash = &source->tree->hash;
        if (source->tree->error || source->tree->pending)
            print->unknown |= ASPECT_BIT(ASPECT_CONTENT);
        fingerprint_add(print, ASPECT_CONTENT, arriving_name(step, source).ptr,
                        (Str){(const char *)hash->bytes, sizeof hash->bytes});
        fingerprint_add(print, ASPECT_SOURCE_NAMES, "", source->written);
    }
}

Fingerprint step_fingerprint(const Step *step)
{
    Fingerprint print = {0};
    if (!step->evaluated)
        return (Fingerprint){.unknown = ALL_ASPECTS};

    for (const TrackedField *field = step->type->tracked; field->name; field++) {
        const Value *value = arguments_get(&step->arguments, field->name);
        if (!field->names_files || !value_is_wholly_known(value))
            fingerprint_add_value(&print, field->aspect, field->name, value);
    }
    add_sources(step, &print);

    const Hop *hop = &step->destination;
    if (hop->host)
        fingerprint_add(&print, ASPECT_HOST, step->type->schema.name,
                        str_printf(step->arena, "%s@%s:%d", hop->user, hop->host, hop->port));
    else if (step->type->kind != JOB_LOCAL)
        print.unknown |= ASPECT_BIT(ASPECT_HOST);
    return print;
}

bool step_lacks_source(const Step *step)
{
    for (size_t i = 0; i < step->source_count; i++) {
        if (step->sources[i].tree->error)
            return true;
    }
    return false;
}
