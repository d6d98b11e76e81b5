/* What the files of built-in functions share. */
#ifndef HCLRUN_FUNCS_BUILTIN_H
#define HCLRUN_FUNCS_BUILTIN_H

#include "funcs/function.h"
#include "value/limits.h"

extern const Function string_functions[], format_functions[], replace_functions[],
    number_functions[], list_functions[], search_functions[], map_functions[], set_functions[],
    conversion_functions[], encoding_functions[], data_functions[], file_functions[],
    path_functions[], crypto_functions[], time_functions[], network_functions[];

/* Bodies that have a file of their own. */
FunctionBody fn_csvdecode, fn_fileset, fn_inventory, fn_yamldecode, fn_yamlencode;

/* False, having failed the call, if `limit` is a phrase from value/limits.h and not NULL. */
bool call_within(Call *call, const char *limit);

/* Frees `buffer`. If `ok` is false, so that the call has failed, returns NULL. */
const Value *call_string(Call *call, GString *buffer, bool ok);

const Value *call_unknown(Call *call);

/* Refuses an argument's type: "must be `wanted`, not string". Returns NULL. */
void *arg_fail_type(Call *call, size_t index, const char *wanted);

/* The same where a list or a tuple is wanted, with a hint for a set. */
void *arg_fail_not_indexed(Call *call, size_t index);

/* An argument as another type, or NULL having failed the call. */
const Value *arg_convert(Call *call, size_t index, const Type *type);

/* The same for a part of an argument, but NULL leaves it to the caller to fail the call. */
const Value *part_convert(Call *call, const Value *part, const Type *type);

bool arg_is_pipe(Call *call, size_t index);

/* The content of the file or pipe that an argument names. Otherwise fails the call. */
bool arg_file(Call *call, size_t index, Str *bytes);

/* The same for a `path` that was made from that argument. On failure only sets errno. */
bool call_read_file(Call *call, const char *path, Str *bytes);

/* Why the file that an argument names cannot be read, from an errno value. Returns NULL. */
void *arg_fail_file(Call *call, size_t index, int error);

bool arg_base64(Call *call, size_t index, Str *bytes);
const Value *call_base64(Call *call, Str bytes);

/* Any int64_t. */
static inline bool arg_integer(Call *call, size_t index, int64_t *integer)
{
    return arg_int(call, index, INT64_MIN, INT64_MAX, integer);
}

/* For Function.result_type. */
const Type *type_of_first(Call *call);

/* An unknown in a set may turn out to repeat another item. */
static inline bool length_is_known(const Value *value)
{
    if (value->type->kind == TYPE_SET && value_is_known(value))
        return value->length <= 1 || value_is_wholly_known(value);
    return value_is_known(value);
}

/* A list or a tuple. */
static inline bool type_is_indexed(const Type *type)
{
    return type->kind == TYPE_LIST || type->kind == TYPE_TUPLE;
}

/* A list or a tuple, as `call->result` says. It adopts `items`. */
const Value *call_sequence(Call *call, const Value **items, size_t count);

/* The same, or a set, for items that were converted to an element type which may hold `any`. */
const Value *call_collection(Call *call, const Value **items, size_t count);

/* A wholly known `value`, which came from argument number `index`, as a string of JSON. */
const Value *call_json(Call *call, size_t index, const Value *value);

/* Refuses the first argument, which should have been text in `format`. Returns NULL. */
void *fail_to_decode(Call *call, const char *format, size_t line, const char *why);

#endif
