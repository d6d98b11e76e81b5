/* The table of built-in functions, and how one is called. */
#ifndef HCLRUN_FUNCS_FUNCTION_H
#define HCLRUN_FUNCS_FUNCTION_H

#include "funcs/host.h"

typedef struct Call Call;

/* What a parameter lets through to the body. Without these, null is refused, an unknown makes the
 * result unknown, and marks at any depth move from the argument to the result. */
enum {
    TAKES_NULL = 1 << 0,
    TAKES_UNKNOWN = 1 << 1,
    TAKES_DYNAMIC = 1 << 2, /* a null or unknown that has no type yet */
    TAKES_MARKED = 1 << 3,
    TAKES_MARKED_ITEMS = 1 << 4, /* only the argument's own mark moves to the result */
    TAKES_ANYTHING = TAKES_NULL | TAKES_UNKNOWN | TAKES_DYNAMIC | TAKES_MARKED,
};

typedef struct {
    const char *name;
    const Type *type; /* that the argument is converted to */
    unsigned takes;
} Param;

/* Functions that need the evaluator have an entry here and their body there. */
typedef enum {
    FORM_PLAIN,
    FORM_TRY,
    FORM_CAN,
    FORM_CONVERT,
    FORM_TEMPLATEFILE,
    FORM_TEMPLATESTRING,
    FORM_TYPE, /* in the console only */
} Form;

typedef enum {
    PURE,
    READS_FILES,    /* may give another result after a provisioner has run */
    NEVER_THE_SAME, /* unknown until apply */
} Purity;

/* Returns the result, or NULL by way of call_fail. */
typedef const Value *FunctionBody(Call *call);

enum {
    MAX_PARAMS = 3
};

typedef struct Function {
    const char *name;
    Param params[MAX_PARAMS]; /* unused ones have no name */
    Param rest;               /* if named, any number of these may follow */
    const Type *result;
    const char *summary;
    struct {
        const char *call;
        const char *result; /* as the console prints it, with each line break as one space */
    } example;
    /* If set, checks the arguments and narrows `result`. It sees unknown arguments too. */
    const Type *(*result_type)(Call *call);
    FunctionBody *body;
    Form form;
    Purity purity;
    bool nullable; /* so an unknown result cannot be told from null */
    /* A provider's function has these in place of `params`, since it may have any number. */
    const Param *provided_params;
    size_t provided_param_count;
} Function;

typedef struct {
    const char *title;
    const Function *functions; /* ends with a zeroed entry */
    const char *notes;         /* for the manual, in Markdown, or NULL */
} FunctionTopic;

/* Every function, in the order of the manual. Ends with a zeroed entry. */
extern const FunctionTopic function_topics[];

/* Accepts a `core::` prefix. NULL if there is none. `host` keeps an index, and may be NULL. */
const Function *function_find(Host *host, Str name);

/* Without `rest`. */
static inline size_t function_param_count(const Function *function)
{
    if (function->provided_param_count)
        return function->provided_param_count;
    size_t count = 0;
    while (count < MAX_PARAMS && function->params[count].name)
        count++;
    return count;
}

/* The parameter that takes argument number `index`, or NULL. */
static inline const Param *function_param(const Function *function, size_t index)
{
    if (index < MAX_PARAMS && function->params[index].name)
        return &function->params[index];
    if (index < function->provided_param_count)
        return &function->provided_params[index];
    return function->rest.name ? &function->rest : NULL;
}

/* "join(separator string, ...lists list(string)) string" */
Str function_signature(Arena *arena, const Function *function);

typedef enum {
    FAILURE_TOO_FEW,
    FAILURE_TOO_MANY, /* `argument` is the first extra one */
    FAILURE_TYPE,     /* `argument` does not convert to its parameter's type */
    FAILURE_ARGUMENT, /* `argument` is null, or the body refused it */
    FAILURE_CALL,     /* no one argument is to blame */
    FAILURE_LIMIT,    /* likewise; try and can should not hide it */
} FailureKind;

/* Its text holds nothing sensitive. */
typedef struct {
    FailureKind kind;
    size_t argument;
    const char *why;  /* a phrase with no capital or full stop: "must not be null" */
    const char *hint; /* sentences, or NULL */
} Failure;

#define PART_OF_ARGUMENT SIZE_MAX

/* The caller fills in the first group and zeroes the rest. */
struct Call {
    const Function *function;
    Arena *arena;
    Host *host;
    const Value *const *given; /* none is value_error */
    size_t count;
    FunctionBody *body;           /* only for a function whose form is not FORM_PLAIN */
    void *context;                /* for that body, and for the next two */
    bool (*has_time)(Call *call); /* or NULL; see call_has_time */
    /* If set, is shown each change of type: of an argument, or with PART_OF_ARGUMENT, of a part. */
    void (*saw_conversion)(Call *call, size_t argument, const Value *from, const Value *to);

    const Value **args; /* converted, and unmarked unless the parameter TAKES_MARKED */
    const Type *result;
    Marks marks;     /* that the result will get; a body may add to them */
    bool is_hashing; /* set by a body whose time counts for less; see HASHING_DISCOUNT */
    Failure failure;
};

/* Checks and converts the arguments, and runs the body. NULL on failure; see `call->failure`. */
const Value *function_call(Call *call);

/* For bodies. All return NULL. */
void *call_fail(Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
void *call_fail_limit(Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
void *arg_fail(Call *call, size_t index, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For a loop whose work may grow faster than its input and its result. If the expression's time is
 * up, that has been reported, and the body must return NULL. */
static inline bool call_has_time(Call *call)
{
    return !call->has_time || call->has_time(call);
}

static inline Str arg_string(const Call *call, size_t index)
{
    return value_text(call->args[index]);
}

/* Fails the call unless the argument is a whole number from `min` to `max`. */
bool arg_int(Call *call, size_t index, int64_t min, int64_t max, int64_t *integer);

/* For messages: `text` quoted and shortened, or "(sensitive value)" if any argument is sensitive.
 */
const char *call_quote(const Call *call, Str text);

/* Reads the file that a string argument names, as file() does: `~` is the home folder, a relative
 * path starts from the host's folder, and the text must be UTF-8. Otherwise fails the call. */
bool arg_file_text(Call *call, size_t index, Str *text);

#endif
