#include "steps/describe.h"

#include "mask/lines.h"
#include "schema/arguments.h"

typedef struct {
    Description base;
    const Step *step;
} StepDescription;

void step_show(const Step *step, GString *out, Str text, bool sensitive)
{
    Secrets *secrets = step->secrets;
    if (sensitive && secrets_cannot_mask(secrets, text))
        g_string_append(out, MASK);
    else
        lines_clean(secrets, out, text);
}

static void show(Description *description, const Value *string, Span span)
{
    const Step *step = ((StepDescription *)description)->step;
    if (value_is_known(string)) {
        step_show(step, description->text, value_text(string), value_is_sensitive(string));
        return;
    }
    /* A command with one unknown part is unknown as a whole, but its source still says much. */
    step_show(step, description->text, span_text(span), false);
    g_string_append(description->text, " " NOT_YET_KNOWN);
}

static void show_text(Description *description, Str text, bool sensitive)
{
    step_show(((StepDescription *)description)->step, description->text, text, sensitive);
}

static StepDescription description_new(const Step *step)
{
    return (StepDescription){{&step->arguments, g_string_new(NULL), show, show_text}, step};
}

Str step_announcement(const Step *step, const Job *job)
{
    StepDescription description = description_new(step);
    if (step->type->announce)
        step->type->announce(&description.base, job);
    return str_take(step->arena, description.base.text);
}

void step_set_lines(Arena *arena, Str text, PlannedStep *shown)
{
    Str *lines = NULL;
    for (Str line; str_next(&text, '\n', &line);)
        ARENA_APPEND(arena, lines, shown->line_count, line);
    shown->lines = lines;
}

void step_add_lines(Arena *arena, const Step *step, PlannedStep *shown)
{
    StepDescription description = description_new(step);
    if (step->evaluated)
        step->type->describe(&description.base);
    else
        g_string_append(description.base.text, NOT_YET_KNOWN);
    for (size_t i = 0; i < step->source_count; i++) {
        const StepSource *source = &step->sources[i];
        if (!source->is_old)
            continue;
        step_show(step, g_string_append_c(description.base.text, '('), source->written,
                  source->sensitive);
        g_string_append(description.base.text, " as it was at the last apply)\n");
    }

    step_set_lines(arena, str_take(arena, description.base.text), shown);
}

static bool is_sensitive(const Step *step, const char *name)
{
    return value_is_sensitive(arguments_get(connection_level(&step->connection, name), name));
}

static Str host_text(Arena *arena, const Step *step)
{
    const Hop *hop = &step->destination;
    if (!step->type->schema.needs_connection)
        return STR("");
    if (!step->evaluated || !hop->host)
        return STR(NOT_YET_KNOWN);

    bool needs_brackets = strchr(hop->host, ':') && hop->host[0] != '[';
    GString *text = g_string_new(NULL);
    step_show(step, text, str_of(hop->user), is_sensitive(step, "user"));
    g_string_append(text, needs_brackets ? "@[" : "@");
    step_show(step, text, str_of(hop->host), is_sensitive(step, "host"));
    g_string_append(text, needs_brackets ? "]:" : ":");
    step_show(step, text, str_printf(step->arena, "%d", hop->port), is_sensitive(step, "port"));
    return str_take(arena, text);
}

PlannedStep step_heading(Arena *arena, const Step *step)
{
    return (PlannedStep){
        .number = step->provisioner->number,
        .item = step->item ? str_copy(arena, step->item->label) : STR(""),
        .on_destroy = step->provisioner->on_destroy,
        .type = str_of(step->type->schema.name),
        .ensures = step->provisioner->ensures,
        .name = step->provisioner->ensures ? step->provisioner->label : step->provisioner->name,
        .host = host_text(arena, step),
        .sensitive = step->evaluated && arguments_bool(&step->arguments, "sensitive", false),
    };
}

static bool has_unmaskable(Secrets *secrets, const Value *value, bool marked)
{
    marked |= value_is_sensitive(value);
    if (!value_is_present(value))
        return false;
    if (type_is_primitive(value->type))
        return marked && value->type->kind == TYPE_STRING &&
               secrets_cannot_mask(secrets, value_text(value));
    for (size_t i = 0; i < value->length; i++) {
        if (has_unmaskable(secrets, value->items[i], marked))
            return true;
    }
    return false;
}

static bool is_too_short(const Step *step, const char *name)
{
    const Value *value = arguments_present(connection_level(&step->connection, name), name);
    return value && !secrets_add_text(step->secrets, value_text(value));
}

bool step_must_withhold(const Step *step)
{
    return has_unmaskable(step->secrets, step->arguments.value, false) ||
           (step->connection.count &&
            (is_too_short(step, "password") || is_too_short(step, "bastion_password")));
}

/* Whether the step was given a value with one of `marks`. With `unmaskable`, only such a one
 * counts. */
static bool is_given(const Step *step, Marks marks, bool unmaskable)
{
    for (const TrackedField *field = step->type->tracked; field->name; field++) {
        const Value *value = arguments_present(&step->arguments, field->name);
        if (value && (value_marks_deep(value) & marks) &&
            (!unmaskable || has_unmaskable(step->secrets, value, false)))
            return true;
    }
    return false;
}

bool step_may_reveal(const Step *step, Str output)
{
    return (is_given(step, VALUE_MARKS, false) && secrets_occur_in(step->secrets, output)) ||
           (is_given(step, VALUE_MARKS, true) && secrets_short_occur_in(step->secrets, output));
}

bool step_reveals_ephemeral(const Step *step, Str output)
{
    return secrets_ephemeral_occur_in(step->secrets, output) ||
           (is_given(step, VALUE_EPHEMERAL, true) && secrets_short_occur_in(step->secrets, output));
}
