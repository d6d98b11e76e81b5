/* The memory and the time that one evaluation may use. */
#include "eval/pass.h"

#include <math.h>

/* An expression that needs no more than this is spared MAX_RUN_MEMORY. */
enum {
    SMALL_EVALUATION = 1 << 10
};

const char *pass_limit_memory(const Pass *pass, size_t more)
{
    size_t used = arena_used(pass->arena) + more;
    size_t grown = used - pass->memory_at_start;
    if (grown <= SMALL_EVALUATION)
        return NULL;
    if (grown > MAX_EVAL_MEMORY)
        return "one expression may use at most 1 GiB of memory";
    return used + pass->memory_elsewhere > MAX_RUN_MEMORY
               ? "all values together may use at most 2 GiB of memory"
               : NULL;
}

void pass_count_time(Pass *pass, int discount)
{
    time_t now = time(NULL);
    if (now == pass->second)
        return;
    double cpu = (double)clock() / CLOCKS_PER_SEC;
    /* The process's clock also holds what other threads used, and at first all that came before. */
    pass->spent += fmin(fmax(difftime(now, pass->second), 0), cpu - pass->cpu) / discount;
    pass->second = now;
    pass->cpu = cpu;
}

bool pass_has_time_slowly(Pass *pass, const Expr *expr)
{
    const char *setting = g_getenv("HCLRUN_EXPRESSION_SECONDS");
    double seconds = setting ? g_ascii_strtod(setting, NULL) : 0;
    seconds = seconds > 0 ? seconds : MAX_EVAL_SECONDS;
    pass_count_time(pass, 1);
    if (pass->spent <= seconds)
        return true;
    Str limit = str_printf(pass->arena,
                           "one expression may take at most %g s of processor time, unless "
                           "HCLRUN_EXPRESSION_SECONDS allows more",
                           seconds);
    pass_stop(pass, expr->span, limit.ptr);
    return false;
}
