#include "steps/step.h"

#include "schema/arguments.h"
#include "steps/ensure/ensure.h"

static void report_unknown(const Step *step, Span span, const char *name, Diags *diags)
{
    Diag *diag = diag_error(diags, span, "The value of \"%s\" is not known", name);
    if (!step->provisioner->on_destroy) {
        diag_detail(diag, "It depends on something that this apply has not made.");
        return;
    }
    diag_detail(diag,
                "This destroy step needs something that is gone from the configuration and is "
                "not in the state, such as the password of a host that has left its map.");
    diag_hint(diag, "Put that back and use destroy -target, or skip the step with state rm.");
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
    if (step->undecided) {
        report_unknown(step, step->undecided->span,
                       step->undecided == step->provisioner->condition ? "if" : "for_each", diags);
        return false;
    }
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
        if (source->tree->error || source->tree->pending || step->source_rules.is_unknown)
            print->unknown |= ASPECT_BIT(ASPECT_CONTENT);
        fingerprint_add(print, ASPECT_CONTENT, arriving_name(step, source).ptr,
                        (Str){(const char *)hash->bytes, sizeof hash->bytes});
        fingerprint_add(print, ASPECT_SOURCE_NAMES, "", source->written);
    }
}

static void add_described_state(const Step *step, Fingerprint *print)
{
    for (const Field *field = step->type->schema.fields; field->name; field++) {
        if (ensure_field_describes(field) && !(field->flags & FIELD_LOCAL_PATH))
            fingerprint_add_value(print, ASPECT_COMMANDS, field->name,
                                  arguments_get(&step->arguments, field->name));
    }
}

void step_fingerprint_host(Fingerprint *print, const Schema *type, const Hop *hop, Arena *arena)
{
    fingerprint_add(print, ASPECT_HOST, type->name,
                    str_printf(arena, "%s@%s:%d", hop->user, hop->host, hop->port));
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
    if (step->type->converges)
        add_described_state(step, &print);
    add_sources(step, &print);

    const Hop *hop = &step->destination;
    if (hop->host)
        step_fingerprint_host(&print, &step->type->schema, hop, step->arena);
    else if (step->type->schema.needs_connection)
        print.unknown |= ASPECT_BIT(ASPECT_HOST);
    return print;
}

static const Value *path_to_read(const Step *step, const Value *path)
{
    for (size_t i = 0; value_is_present(path) && i < step->source_count; i++) {
        if (step->sources[i].is_old && str_equal(step->sources[i].written, value_text(path)))
            return value_string(step->arena, str_of(step->sources[i].path));
    }
    return path;
}

static const Value *paths_to_read(const Step *step, const Value *paths)
{
    if (!value_has_items(paths))
        return path_to_read(step, paths);
    const Value **items = ARENA_ARRAY(step->arena, const Value *, paths->length);
    for (size_t i = 0; i < paths->length; i++)
        items[i] = path_to_read(step, paths->items[i]);
    return value_like(step->arena, paths, items);
}

Arguments step_arguments_with_sources(const Step *step)
{
    Arguments arguments = step->arguments;
    for (const TrackedField *field = step->type->tracked; field->name; field++) {
        const Value *paths = field->names_files ? arguments_present(&arguments, field->name) : NULL;
        if (paths && step->provisioner->on_destroy)
            arguments.value = value_with(step->arena, arguments.value, str_of(field->name),
                                         paths_to_read(step, paths));
    }
    return arguments;
}

Job step_job(const Step *step, const Target *target)
{
    const Arguments *arguments = &step->arguments;
    return (Job){
        .kind = JOB_CALL,
        .target = target,
        .timeout_ms = arguments_milliseconds(arguments, "timeout", 0),
        .sudo = arguments_bool(arguments, "sudo", false),
        .sudo_user = arguments_c_string(step->arena, arguments, "sudo_user"),
        .sudo_password = arguments_c_string(step->arena, arguments, "sudo_password"),
    };
}

Str step_endpoint(Arena *arena, const Step *step)
{
    const Hop *hop = &step->destination;
    return step->evaluated && hop->host ? str_printf(arena, "%s %d", hop->host, hop->port)
                                        : STR("");
}

bool step_lacks_source(const Step *step)
{
    for (size_t i = 0; i < step->source_count; i++) {
        if (step->sources[i].tree->error)
            return true;
    }
    return false;
}
