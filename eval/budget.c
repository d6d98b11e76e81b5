/* The memory and the time that one evaluation may use. */
#include "eval/pass.h"

#include <time.h>

enum {
    /* An expression that needs no more than this is spared MAX_RUN_MEMORY. */
    SMALL_EVALUATION = 1 << 10,
    /* Reading the processor's clock is a system call, which costs more than most expressions. So
     * those that start within this time share a reading. */
    CPU_READING_LASTS_US = 2000,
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

static double thread_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

double pass_starting_cpu(Host *host)
{
    if (!host)
        return thread_cpu_seconds();
    int64_t now = g_get_monotonic_time();
    if (now - host->cpu_read_at_us > CPU_READING_LASTS_US) {
        host->cpu_seconds = thread_cpu_seconds();
        host->cpu_read_at_us = now;
    }
    return host->cpu_seconds;
}

void pass_count_time(Pass *pass, int discount)
{
    time_t now = time(NULL);
    if (now == pass->second)
        return;
    double cpu = thread_cpu_seconds();
    pass->spent += (cpu - pass->cpu) / discount;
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
