#include "steps/binding.h"

#include "funcs/file_reads.h"
#include "schema/arguments.h"
#include "steps/debts.h"
#include "steps/describe.h"
#include "steps/transfers.h"
#include "value/print.h"

#include <stdlib.h>

/* Those of a connection that say where it leads. Credentials may change freely. */
static const char *const routing_arguments[] = {
    "host", "port", "user", "ssh_config", "jump", "bastion_host", "bastion_port", "bastion_user",
};

#define CONDITION "if"

enum {
    DESTINATION_ARGUMENTS = 4 /* the first of those, which name the host itself */
};

static Str digest_of(Arena *arena, Str bytes)
{
    g_autofree char *text =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes.ptr, bytes.len);
    return str_copy(arena, str_of(text));
}

static Str source_digest(Arena *arena, const SourceTree *tree)
{
    return tree->error
               ? STR("")
               : digest_of(arena, (Str){(const char *)tree->hash.bytes, sizeof tree->hash.bytes});
}

/* One digest for each part that is known, so that an unknown entry of a list frees no other. `path`
 * says where in the argument `value` stands. */
static void add_parts(Arena *arena, NamedDigests *list, const char *name, GString *path,
                      const Value *value)
{
    if (!value_is_known(value) || (value_marks(value) & VALUE_EPHEMERAL))
        return;
    size_t length = path->len;
    bool has_items = value_is_present(value) && !type_is_primitive(value->type);

    if (has_items)
        g_string_append_printf(path, " has %u", (unsigned)value->length);
    else if (value_is_null(value))
        g_string_append(path, " is unset");
    else if (value->type->kind == TYPE_STRING)
        str_append(g_string_append(path, " is the text "), value_text(value));
    else
        value_print(g_string_append(path, " is "), value_unmark(arena, value), 0);
    NamedDigest part = {str_of(name), digest_of(arena, (Str){path->str, path->len})};
    ARENA_APPEND(arena, list->items, list->count, part);

    for (size_t i = 0; has_items && i < value->length; i++) {
        g_string_append_printf(g_string_truncate(path, length), " %zu ", i);
        if (type_is_mapping(value->type))
            print_quoted(path, value->keys[i]);
        add_parts(arena, list, name, path, value->items[i]);
    }
}

static void add_argument(Arena *arena, NamedDigests *list, const Arguments *arguments,
                         const char *name)
{
    g_autoptr(GString) path = g_string_new(name);
    add_parts(arena, list, name, path, arguments_get(arguments, name));
}

static NamedDigests digest_arguments(Arena *arena, const Step *step)
{
    const Arguments *arguments = &step->arguments;
    NamedDigests list = {0};
    for (const Field *field = arguments->schema->fields; field->name; field++) {
        /* The connection may be what sets sudo. */
        bool is_set = body_attribute(arguments->body, field->name) || !strcmp(field->name, "sudo");
        if (is_set && !(field->flags & FIELD_SENSITIVE))
            add_argument(arena, &list, arguments, field->name);
    }
    if (step->provisioner->condition && !step->undecided) {
        NamedDigest holds = {STR(CONDITION), digest_of(arena, STR(CONDITION))};
        ARENA_APPEND(arena, list.items, list.count, holds);
    }
    return list;
}

static NamedDigests digest_connection(Arena *arena, const Step *step)
{
    NamedDigests list = {0};
    for (size_t i = 0; step->connection.count && i < G_N_ELEMENTS(routing_arguments); i++) {
        const char *name = routing_arguments[i];
        const Arguments *level = connection_level(&step->connection, name);
        if (!value_is_null(arguments_get(level, name)))
            add_argument(arena, &list, level, name);
    }
    return list;
}

/* Whether the first `count` of the routing arguments are known, and will be the same in the apply.
 */
static bool is_settled(const Step *step, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *name = routing_arguments[i];
        const Value *value = arguments_get(connection_level(&step->connection, name), name);
        if (!value_is_wholly_known(value) || value_has_ephemeral(value))
            return false;
    }
    return true;
}

/* Of `hop` and, with `whole_route`, of the way to it. */
static Str route_digest(Arena *arena, const Hop *hop, bool whole_route)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; hop; hop = whole_route ? hop->via : NULL)
        g_string_append_printf(text, "%s@%s:%d %s\n", hop->user, hop->host, hop->port,
                               whole_route && hop->proxy_command ? hop->proxy_command : "");
    return digest_of(arena, (Str){text->str, text->len});
}

static void bind_sources(Steps *steps, const Step *step, bool follows_writer, StepBinding *binding)
{
    Arena *arena = steps->options.arena;

    for (size_t i = 0; i < step->source_count; i++) {
        const StepSource *source = &step->sources[i];
        if (source->ephemeral || step->source_rules.is_unknown ||
            pending_writes_writer(steps->pending_writes, source->path).len)
            continue;
        const SourceTree *tree = transfers_find_source(steps, step, source);
        NamedDigest bound = {source_key(arena, source->written, &step->source_rules),
                             source_digest(arena, tree)};
        if (!tree->error || !follows_writer)
            ARENA_APPEND(arena, binding->sources.items, binding->sources.count, bound);
    }
}

const StepBinding *binding_new(Steps *steps, const Step *step, const Target *target,
                               bool follows_writer)
{
    Arena *arena = steps->options.arena;
    StepBinding *binding = ARENA_NEW(arena, StepBinding);

    binding->arguments = digest_arguments(arena, step);
    binding->connection = digest_connection(arena, step);
    bind_sources(steps, step, follows_writer, binding);
    if (target && is_settled(step, DESTINATION_ARGUMENTS))
        binding->destination = route_digest(arena, &target->hop, false);
    if (target && is_settled(step, G_N_ELEMENTS(routing_arguments)))
        binding->route = route_digest(arena, &target->hop, true);
    return binding;
}

static int compare_names(const void *a, const void *b)
{
    return str_compare(((const NamedDigest *)a)->name, ((const NamedDigest *)b)->name);
}

void steps_end_plan(Steps *steps, Plan *plan)
{
    GHashTable *read = g_steal_pointer(&steps->options.host->files_read);
    bool has_steps = false;

    steps_hide_private_diffs(steps, plan);
    plan->variable_files = steps->options.variable_files;
    plan->variable_file_count = steps->options.variable_file_count;
    for (size_t i = 0; i < plan->change_count; i++)
        has_steps |= plan->changes[i].step_count > 0 || plan->changes[i].standby_count > 0;
    if (!read || !has_steps || !g_hash_table_size(read))
        return;

    NamedDigest *files = NULL;
    GHashTableIter iter;
    void *call, *digest;
    for (g_hash_table_iter_init(&iter, read); g_hash_table_iter_next(&iter, &call, &digest);) {
        const char *path = file_reads_path(steps->scratch, call);
        if (!pending_writes_writer(steps->pending_writes, path).len)
            ARENA_APPEND(steps->options.arena, files, plan->files_read.count,
                         ((NamedDigest){str_of(call), str_of(digest)}));
        arena_reset(steps->scratch);
    }
    if (files)
        qsort(files, plan->files_read.count, sizeof *files, compare_names);
    plan->files_read.items = files;
}

static void look_at_sources(Steps *steps, const PlannedStep *planned, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const StepBinding *binding = planned[i].binding;
        for (size_t j = 0; binding && j < binding->sources.count; j++) {
            const Str *key = &binding->sources.items[j].name;
            if (!g_hash_table_contains(steps->sources_at_start, key))
                g_hash_table_insert(steps->sources_at_start, (Str *)key,
                                    (SourceTree *)transfers_refresh_by_key(steps, *key));
        }
    }
}

void steps_begin_apply(Steps *steps, const Plan *plan)
{
    Arena *arena = steps->options.arena;

    /* A saved plan is applied without its flags. */
    steps->options.variable_files = plan->variable_files;
    steps->options.variable_file_count = plan->variable_file_count;
    for (size_t i = 0; i < plan->files_read.count; i++) {
        NamedDigest now = {plan->files_read.items[i].name,
                           file_reads_repeat(arena, plan->files_read.items[i].name.ptr)};
        if (!str_equal(now.digest, plan->files_read.items[i].digest))
            ARENA_APPEND(arena, steps->edited_files.items, steps->edited_files.count, now);
    }
    if (steps->options.binds) {
        ssh_config_free(steps->connector.ssh_config);
        steps->connector.ssh_config = ssh_config_new(g_getenv("HOME"), steps->options.interrupt_fd);
    }
    for (size_t j = 0; j < plan->change_count; j++) {
        const Change *change = &plan->changes[j];
        look_at_sources(steps, change->steps, change->step_count);
        look_at_sources(steps, change->standby, change->standby_count);
        const Object *old = action_replaces(change->action)
                                ? state_find(steps->options.state, change->text, STR(""))
                                : NULL;
        if (debts_are_recorded(old))
            g_hash_table_insert(steps->replaced_debtors, (Str *)&change->text, (Object *)old);
    }
}

static Diag *refuse(const Step *step, Span span, Diags *diags)
{
    Diag *diag = diag_error(diags, span, "The step has changed since the plan was made");
    diag_hint(diag, "It was not run%s. Make a new plan.",
              step->provisioner->on_destroy ? ", and its instance stays" : "");
    return diag;
}

/* The name of the first argument that is not as it was planned; or NULL. Both lists are in the same
 * order, and the plan's lacks only what was unknown. */
static const char *first_change(NamedDigests planned, NamedDigests now)
{
    for (size_t i = 0, j = 0; i < planned.count; i++, j++) {
        while (j < now.count && !str_equal(now.items[j].digest, planned.items[i].digest))
            j++;
        if (j == now.count)
            return planned.items[i].name.ptr;
    }
    return NULL;
}

bool binding_meets_edit(const Steps *steps, Arena *arena)
{
    for (size_t i = 0; i < steps->edited_files.count; i++) {
        const NamedDigest *edited = &steps->edited_files.items[i];
        if (str_equal(file_reads_repeat(arena, edited->name.ptr), edited->digest))
            return true;
    }
    return false;
}

bool binding_apply_explains_change(const Steps *steps, Arena *arena)
{
    return steps->may_have_written && !binding_meets_edit(steps, arena);
}

static bool source_holds(const Steps *steps, const StepBinding *binding, const Step *step,
                         const StepSource *source)
{
    Str key = source_key(step->arena, source->written, &step->source_rules);
    Str now = source_digest(step->arena, source->tree);
    for (size_t i = 0; i < binding->sources.count; i++) {
        const NamedDigest *bound = &binding->sources.items[i];
        if (!str_equal(bound->name, key) || str_equal(bound->digest, now))
            continue;
        const SourceTree *at_start = g_hash_table_lookup(steps->sources_at_start, &bound->name);
        return steps->may_have_written && !str_equal(source_digest(step->arena, at_start), now);
    }
    return true;
}

static bool sources_hold(const Steps *steps, const StepBinding *binding, const Step *step,
                         Diags *diags)
{
    for (size_t i = 0; i < step->source_count; i++) {
        const StepSource *source = &step->sources[i];
        if (source_holds(steps, binding, step, source))
            continue;
        g_autoptr(GString) path = g_string_new(NULL);
        step_show(step, path, source->written, source->sensitive);
        diag_detail(refuse(step, source->span, diags), "%s is not what it was then.", path->str);
        return false;
    }
    return true;
}

static bool route_holds(const StepBinding *binding, const Step *step, const Target *target,
                        Diags *diags)
{
    const char *part = NULL;
    if (binding->destination.len &&
        !str_equal(binding->destination, route_digest(step->arena, &target->hop, false)))
        part = "another host, port or user";
    else if (binding->route.len &&
             !str_equal(binding->route, route_digest(step->arena, &target->hop, true)))
        part = "other jump hosts, or another proxy command";
    if (part)
        diag_detail(refuse(step,
                           arguments_span(connection_level(&step->connection, "host"), "host"),
                           diags),
                    "~/.ssh/config now gives it %s.", part);
    return !part;
}

static bool has_gap(Str text)
{
    return str_find(text, STR(NOT_YET_KNOWN)) != STR_NOT_FOUND ||
           str_find(text, STR(MASK)) != STR_NOT_FOUND;
}

static bool text_differs(Str then, Str now)
{
    return !has_gap(then) && !has_gap(now) && !str_equal(then, now);
}

/* What was unknown may take any number of lines, and is marked only on its last. So the lines are
 * compared from the end, as far as the first gap. */
static bool lines_differ(const PlannedStep *then, const PlannedStep *now)
{
    size_t i = then->line_count, j = now->line_count;
    for (; i > 0 && !has_gap(then->lines[i - 1]); i--, j--) {
        if (j > 0 && has_gap(now->lines[j - 1]))
            return false;
        if (j == 0 || !str_equal(then->lines[i - 1], now->lines[j - 1]))
            return true;
    }
    return i == 0 && j > 0;
}

static bool text_holds(const Steps *steps, const PlannedStep *planned, const Step *step,
                       Diags *diags)
{
    PlannedStep now = step_heading(step->arena, step);
    step_add_lines(step->arena, step, &now);
    bool moved = text_differs(planned->host, now.host);
    if (steps->may_have_written || !(moved || lines_differ(planned, &now)))
        return true;
    diag_detail(refuse(step, step->arguments.span, diags),
                "Its %s is not the one that the plan showed.", moved ? "host" : "text");
    return false;
}

static bool binds_condition(const StepBinding *binding)
{
    const NamedDigests *bound = &binding->arguments;
    return bound->count && str_is(bound->items[bound->count - 1].name, CONDITION);
}

bool binding_allows_skip(const Steps *steps, const PlannedStep *planned, const Step *step,
                         Diags *diags)
{
    const Provisioner *provisioner = step->provisioner;
    bool is_gone = provisioner->for_each && !step->item;
    if (!planned->binding || !(is_gone || binds_condition(planned->binding)) ||
        !binding_meets_edit(steps, step->arena))
        return true;

    const Expr *cause = is_gone ? provisioner->for_each : provisioner->condition;
    diag_detail(refuse(step, cause->span, diags),
                "%s, as when a file that it reads has been edited.",
                is_gone ? "\"for_each\" has lost an item" : "\"if\" is false now");
    return false;
}

bool binding_holds(Steps *steps, const PlannedStep *planned, const Step *step, const Target *target,
                   Diags *diags)
{
    const StepBinding *binding = planned->binding;
    if (!binding)
        return !planned->bound_by_text || text_holds(steps, planned, step, diags);

    const char *own = first_change(binding->arguments, digest_arguments(step->arena, step));
    const char *routing = first_change(binding->connection, digest_connection(step->arena, step));
    if ((own || routing) && !binding_apply_explains_change(steps, step->arena)) {
        const char *name = own ? own : routing;
        const Arguments *level = own ? &step->arguments : connection_level(&step->connection, name);
        diag_detail(refuse(step, arguments_span(level, name), diags),
                    "\"%s\" has another value now, as when a file that it reads has been edited.",
                    name);
        return false;
    }
    return sources_hold(steps, binding, step, diags) &&
           (!target || routing || route_holds(binding, step, target, diags));
}
