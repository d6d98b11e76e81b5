#include "learn/sandbox.h"

#ifdef __linux__

#include "learn/library.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    const char *calls; /* with spaces between; each architecture lacks some */
    uint32_t action;
    struct scmp_arg_cmp condition; /* unless `op` is 0 */
} CallRule;

/* Any other call fails with EPERM. */
static const CallRule call_rules[] = {
    {.calls = "brk mmap mmap2 mremap mprotect madvise munmap "
              "read write readv writev close pipe2 eventfd2 poll ppoll ppoll_time64 "
              "futex futex_time64 rseq set_robust_list sched_yield sched_getaffinity "
              "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall "
              "time gettimeofday clock_gettime clock_gettime64 nanosleep clock_nanosleep getrandom "
              "getpid gettid getuid getuid32 geteuid geteuid32 getcwd exit exit_group",
     .action = SCMP_ACT_ALLOW},
    {.calls = "fcntl fcntl64",
     .action = SCMP_ACT_ALLOW,
     .condition = {.arg = 1, .op = SCMP_CMP_LE, .datum_a = F_SETFL}},
    /* To read a limit, and not to set one. */
    {.calls = "prlimit64", .action = SCMP_ACT_ALLOW, .condition = {.arg = 2, .op = SCMP_CMP_EQ}},
    /* A thread, and not a process. A filter cannot see the flags of clone3; told that there is no
     * such call, the C library uses clone. */
    {.calls = "clone",
     .action = SCMP_ACT_ALLOW,
     .condition = {.op = SCMP_CMP_MASKED_EQ, .datum_a = CLONE_THREAD, .datum_b = CLONE_THREAD}},
    {.calls = "clone3", .action = SCMP_ACT_ERRNO(ENOSYS)},
    /* The disk looks empty, as for a first plan in a new folder. */
    {.calls = "open openat stat stat64 lstat lstat64 newfstatat fstatat64 statx access faccessat "
              "faccessat2 readlink readlinkat",
     .action = SCMP_ACT_ERRNO(ENOENT)},
};

/* Each function returns 0, or an errno value made negative. */
typedef struct {
    __typeof__(seccomp_init) *init;
    __typeof__(seccomp_syscall_resolve_name) *resolve_name;
    __typeof__(seccomp_rule_add_array) *rule_add;
    __typeof__(seccomp_load) *load;
    __typeof__(seccomp_release) *release;
} Seccomp;

static int add_rule(const Seccomp *seccomp, scmp_filter_ctx filter, const CallRule *rule)
{
    g_auto(GStrv) names = g_strsplit(rule->calls, " ", 0);
    int result = 0;
    for (char **name = names; *name && result == 0; name++) {
        int number = seccomp->resolve_name(*name);
        if (number >= 0)
            result = seccomp->rule_add(filter, rule->action, number, rule->condition.op != 0,
                                       &rule->condition);
    }
    return result;
}

static int filter_calls(const Seccomp *seccomp)
{
    scmp_filter_ctx filter = seccomp->init(SCMP_ACT_ERRNO(EPERM));
    if (!filter)
        return -ENOSYS;
    /* So that it can abort when memory runs out. */
    const CallRule own_signals = {
        .calls = "tgkill",
        .action = SCMP_ACT_ALLOW,
        .condition = {.op = SCMP_CMP_EQ, .datum_a = (scmp_datum_t)getpid()},
    };
    int result = add_rule(seccomp, filter, &own_signals);
    for (size_t i = 0; i < G_N_ELEMENTS(call_rules) && result == 0; i++)
        result = add_rule(seccomp, filter, &call_rules[i]);
    if (result == 0)
        result = seccomp->load(filter);
    seccomp->release(filter);
    return result;
}

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_max, most);
    return setrlimit(resource, &limit) == 0;
}

/* The sixth number of statm counts the pages of data and stack. */
static rlim_t data_size(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/statm", &text, NULL, NULL))
        return 0;
    g_auto(GStrv) numbers = g_strsplit(text, " ", 0);
    return g_strv_length(numbers) > 5
               ? g_ascii_strtoull(numbers[5], NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE)
               : 0;
}

/* iconv loads a file for each encoding, and keeps it while a converter is open. */
static void load_common_encodings(void)
{
    static const char *const names[] = {"UTF-16LE", "UTF-16BE", "ISO-8859-1", "windows-1252"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_iconv_open(names[i], "UTF-8");
}

bool sandbox_enter(Diags *diags)
{
    Library library = {.file = "libseccomp.so.2", .package = "libseccomp2"};
    Seccomp seccomp = {
        .init = LIBRARY_FUNCTION(&library, seccomp_init, diags),
        .resolve_name = LIBRARY_FUNCTION(&library, seccomp_syscall_resolve_name, diags),
        .rule_add = LIBRARY_FUNCTION(&library, seccomp_rule_add_array, diags),
        .load = LIBRARY_FUNCTION(&library, seccomp_load, diags),
        .release = LIBRARY_FUNCTION(&library, seccomp_release, diags),
    };
    if (library.has_failed)
        return false;

    load_common_encodings();
    alarm(SANDBOX_WALL_SECONDS);
    bool is_limited = lower_limit(RLIMIT_CPU, SANDBOX_CPU_SECONDS) && lower_limit(RLIMIT_CORE, 0) &&
                      lower_limit(RLIMIT_DATA, data_size() + ((rlim_t)SANDBOX_MEMORY_MIB << 20));
    int error = is_limited ? -filter_calls(&seccomp) : errno;
    if (error)
        diag_detail(diag_error(diags, NO_SPAN, "Cannot set up the sandbox: %s", g_strerror(error)),
                    "learn evaluates nothing without it, and needs a kernel with seccomp filters.");
    return !error;
}

#else

bool sandbox_enter(Diags *diags)
{
    diag_error(diags, NO_SPAN, "learn needs Linux, for its sandbox");
    return false;
}

#endif
