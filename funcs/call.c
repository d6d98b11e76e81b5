/* What happens around every body: counts, conversions, nulls, unknowns and marks. */
#include "base/unicode.h"
#include "funcs/builtin.h"
#include "funcs/file_reads.h"
#include "value/convert.h"
#include "value/number.h"
#include "value/print.h"

#include <inttypes.h>

/* Enough to recognise a path or a pattern by. */
enum {
    MAX_QUOTED_BYTES = 200
};

G_GNUC_PRINTF(4, 0)
static void *fail(Call *call, FailureKind kind, size_t index, const char *format, va_list args)
{
    GString *why = g_string_new(NULL);
    g_string_vprintf(why, format, args);
    call->failure = (Failure){kind, index, str_take(call->arena, why).ptr, NULL};
    return NULL;
}

void *call_fail(Call *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fail(call, FAILURE_CALL, 0, format, args);
    va_end(args);
    return NULL;
}

void *call_fail_limit(Call *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fail(call, FAILURE_LIMIT, 0, format, args);
    va_end(args);
    return NULL;
}

void *arg_fail(Call *call, size_t index, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fail(call, FAILURE_ARGUMENT, index, format, args);
    va_end(args);
    return NULL;
}

void *arg_fail_type(Call *call, size_t index, const char *wanted)
{
    Str name = type_name(call->arena, call->args[index]->type);
    return arg_fail(call, index, "must be %s, not %.*s", wanted, STR_ARG(name));
}

void *arg_fail_not_indexed(Call *call, size_t index)
{
    arg_fail_type(call, index, "a list or a tuple");
    if (call->args[index]->type->kind == TYPE_SET)
        call->failure.hint = "A set has no order. tolist() makes a sorted list of one.";
    return NULL;
}

static const Value *convert(Call *call, size_t index, const Value *value, const Type *type,
                            Str *why)
{
    const Value *converted = value_convert(call->arena, value, type, why);
    if (call->saw_conversion && converted && !type_equal(value->type, converted->type))
        call->saw_conversion(call, index, value, converted);
    return converted;
}

const Value *arg_convert(Call *call, size_t index, const Type *type)
{
    Str why;
    const Value *value = convert(call, index, call->args[index], type, &why);
    return value ? value : arg_fail(call, index, "%.*s", STR_ARG(why));
}

const Value *part_convert(Call *call, const Value *part, const Type *type)
{
    return part->type == type ? part : convert(call, PART_OF_ARGUMENT, part, type, NULL);
}

bool call_within(Call *call, const char *limit)
{
    if (limit)
        call_fail_limit(call, "%s", limit);
    return !limit;
}

static bool has_sensitive_argument(const Call *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (value_has_sensitive(call->given[i]))
            return true;
    return false;
}

bool arg_int(Call *call, size_t index, int64_t min, int64_t max, int64_t *integer)
{
    const Value *number = call->args[index];
    if (number_to_int(number, integer) && min <= *integer && *integer <= max)
        return true;

    if (!number_is_whole(number))
        arg_fail(call, index, "must be a whole number");
    else if (has_sensitive_argument(call)) /* a bound may come from one */
        arg_fail(call, index, "is out of range");
    else if (number_compare(number, value_int(call->arena, min)) < 0)
        arg_fail(call, index, "must be at least %" PRId64, min);
    else
        arg_fail(call, index, "must be at most %" PRId64, max);
    return false;
}

const char *call_quote(const Call *call, Str text)
{
    if (has_sensitive_argument(call))
        return "(sensitive value)";

    GString *out = g_string_new(NULL);
    size_t shown = unicode_valid_length(str_slice(text, 0, MIN(text.len, MAX_QUOTED_BYTES)));
    print_quoted(out, str_slice(text, 0, shown));
    if (shown < text.len)
        g_string_append(out, "...");
    return str_take(call->arena, out).ptr;
}

const Value *call_string(Call *call, GString *buffer, bool ok)
{
    if (ok && call_within(call, limit_string(buffer->len)))
        return value_string(call->arena, str_take(call->arena, buffer));
    g_string_free(buffer, TRUE);
    return NULL;
}

const Value *call_sequence(Call *call, const Value **items, size_t count)
{
    if (call->result->kind == TYPE_LIST)
        return value_list(call->arena, call->result->element, items, count);
    return value_tuple(call->arena, items, count);
}

const Value *call_collection(Call *call, const Value **items, size_t count)
{
    const Type *type = call->result;
    if (type->kind != TYPE_TUPLE && count > 0 && type_has_dynamic(type)) {
        const Value *result = value_collect(call->arena, type->kind, NULL, items, count);
        return result ? result : call_fail(call, "the elements have no type in common");
    }
    return type->kind == TYPE_SET ? value_set(call->arena, type->element, items, count)
                                  : call_sequence(call, items, count);
}

const Value *call_unknown(Call *call)
{
    if (call->function->nullable || call->result->kind == TYPE_DYNAMIC)
        return value_unknown(call->arena, call->result);
    return value_unknown_not_null(call->arena, call->result);
}

const Type *type_of_first(Call *call)
{
    return call->args[0]->type;
}

static bool check_count(Call *call)
{
    size_t wanted = function_param_count(call->function);
    bool open_ended = call->function->rest.name != NULL;
    if (call->count == wanted || (call->count > wanted && open_ended))
        return true;

    call_fail(call, "takes %s%zu argument%s, not %zu", open_ended ? "at least " : "", wanted,
              wanted == 1 ? "" : "s", call->count);
    call->failure.kind = call->count < wanted ? FAILURE_TOO_FEW : FAILURE_TOO_MANY;
    call->failure.argument = MIN(call->count, wanted);
    return false;
}

static bool convert_arguments(Call *call)
{
    call->args = ARENA_ARRAY(call->arena, const Value *, call->count);
    for (size_t i = 0; i < call->count; i++) {
        const Param *param = function_param(call->function, i);
        const Value *arg = call->given[i];
        Str why;
        if (arg->type != param->type && param->type->kind != TYPE_DYNAMIC &&
            !(arg = convert(call, i, arg, param->type, &why))) {
            call->failure = (Failure){FAILURE_TYPE, i, str_copy(call->arena, why).ptr, NULL};
            return false;
        }
        if (value_has_sensitive(arg) && !(param->takes & (TAKES_MARKED | TAKES_MARKED_ITEMS))) {
            call->marks |= value_marks_deep(arg);
            arg = value_unmark_deep(call->arena, arg);
        }
        call->args[i] = arg;
    }
    return true;
}

static bool can_run(Call *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (!value_is_known(call->args[i]) &&
            !(function_param(call->function, i)->takes & TAKES_UNKNOWN))
            return false;
    /* Reading would leave nothing for the plan, and an editor's standard input is its protocol. */
    if (call->function->purity == READS_FILES && call->host->phase == PHASE_VALIDATE)
        return !arg_is_pipe(call, 0);
    return call->function->purity != NEVER_THE_SAME ||
           (call->host->phase != PHASE_VALIDATE && call->host->phase != PHASE_PLAN);
}

/* In most calls the body can take the arguments as they are given. False if it cannot. */
static bool take_as_given(Call *call)
{
    const Function *function = call->function;
    if (function->purity != PURE || function->provided_params)
        return false;
    call->args = ARENA_ARRAY(call->arena, const Value *, call->count);
    size_t i = 0;
    for (; i < call->count; i++) {
        const Param *param = function_param(function, i);
        const Value *arg = call->args[i] = call->given[i];
        if (!param || !value_is_plain(arg) ||
            (arg->type != param->type && param->type != &type_dynamic))
            return false;
    }
    return i >= MAX_PARAMS || !function->params[i].name;
}

static bool find_result_type(Call *call)
{
    const Function *function = call->function;
    call->result = function->result;
    return !function->result_type || (call->result = function->result_type(call));
}

static const Value *run_body(Call *call)
{
    return call->body ? call->body(call) : call->function->body(call);
}

static const Value *run(Call *call)
{
    const Function *function = call->function;
    for (size_t i = 0; i < call->count; i++) {
        const Value *arg = call->args[i];
        if (value_is_present(arg))
            continue;
        unsigned takes = function_param(function, i)->takes;
        if (value_is_null(arg) && !(takes & TAKES_NULL))
            return arg_fail(call, i, "must not be null");
        if (arg->type->kind == TYPE_DYNAMIC && !(takes & TAKES_DYNAMIC))
            return value_unknown(call->arena, &type_dynamic);
    }

    if (!find_result_type(call))
        return NULL;
    if (!can_run(call))
        return call_unknown(call);

    for (size_t i = 0; i < call->count; i++)
        if (value_is_sensitive(call->args[i]) &&
            (function_param(function, i)->takes & TAKES_MARKED_ITEMS)) {
            call->marks |= value_marks(call->args[i]);
            call->args[i] = value_unmark(call->arena, call->args[i]);
        }
    bool is_noted =
        function->purity == READS_FILES && call->host->files_read && !arg_is_pipe(call, 0);
    const Value *result = run_body(call);
    if (is_noted)
        file_reads_note(call, result);
    return result;
}

const Value *function_call(Call *call)
{
    const Value *result = NULL;
    if (take_as_given(call))
        result = find_result_type(call) ? run_body(call) : NULL;
    else if (check_count(call) && convert_arguments(call))
        result = run(call);
    return result ? value_add_marks(call->arena, result, call->marks) : NULL;
}
