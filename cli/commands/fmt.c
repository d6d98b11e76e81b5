#include "base/atomic_file.h"
#include "base/unified_diff.h"
#include "cli/command.h"
#include "editor/format.h"
#include "editor/paths.h"
#include "parser/parse.h"
#include "views/diagnostics.h"
#include "views/terminal.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Terraform's exit statuses. */
enum {
    STATUS_ERROR = 2,
    STATUS_UNFORMATTED = 3,
};

typedef struct {
    Invocation *call;
    bool check, diff, list, write, recursive;
    bool found_unformatted;
} Run;

static bool is_formattable(const char *path)
{
    static const char *const endings[] = {".tf", ".tfvars", ".tftest.hcl", ".tfmock.hcl",
                                          ".tfquery.hcl"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(path, endings[i]))
            return true;
    }
    return path_is_prov(path);
}

static void replace_file(Run *run, const char *path, Str content)
{
    AtomicOptions options = {.mode = {MODE_KEPT, 0666}, .is_durable = true};
    if (access(path, W_OK) != 0 || !atomic_file_write(path, content, &options))
        diag_error(&run->call->diags, NO_SPAN, "Cannot write %s: %s", path, g_strerror(errno));
}

/* `path` is NULL for standard input. */
static void format_file(Run *run, const char *path, const char *name, bool prov)
{
    Invocation *call = run->call;
    Str text, formatted;
    if (path ? !file_read(call->arena, path, &text) : !stdin_read(call->arena, &text)) {
        diag_error(&call->diags, NO_SPAN, "Cannot read %s: %s", name, file_error(errno));
        return;
    }
    const Source *source = source_new(call->arena, name, text);
    if (!format_source(call->arena, source, prov, &formatted, &call->diags))
        return;

    g_autoptr(GString) out = g_string_new(NULL);
    if (!str_equal(text, formatted)) {
        run->found_unformatted = true;
        if (run->list)
            g_string_append_printf(out, "%s\n", name);
        if (run->write)
            replace_file(run, path, formatted);
        if (run->diff) {
            g_string_append_printf(out, "--- old/%s\n+++ new/%s\n", name, name);
            unified_diff(out, text, formatted);
        }
    }
    if (!run->list && !run->write && !run->diff && !run->check)
        str_append(out, formatted);
    terminal_write(stdout, out);
}

static const char *path_in(Run *run, const char *folder, const char *name)
{
    if (strcmp(folder, ".") == 0)
        return str_copy(run->call->arena, str_of(name)).ptr;
    return str_printf(run->call->arena, "%s/%s", folder, name).ptr;
}

static void format_folder(Run *run, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, &error);
    if (!dir) {
        diag_error(&run->call->diags, NO_SPAN, "%s", error->message);
        return;
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(dir));) {
        if (name[0] != '.')
            g_ptr_array_add(paths, (void *)path_in(run, folder, name));
    }
    g_ptr_array_sort(paths, cstring_order);

    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (is_formattable(path))
                format_file(run, path, path, path_is_prov(path));
        } else if (run->recursive && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            format_folder(run, path);
        }
    }
}

static void format_operand(Run *run, const char *operand)
{
    /* Terraform lists every file as seen from the working folder. */
    Arena *arena = run->call->arena;
    const char *path =
        path_relative(arena, path_absolute(arena, NULL, "."), path_absolute(arena, NULL, operand));
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        format_folder(run, path);
    } else if (is_formattable(path) || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        format_file(run, path, path, path_is_prov(path));
    } else {
        Diag *diag = diag_error(&run->call->diags, NO_SPAN, "Cannot format %s", path);
        diag_detail(diag,
                    "fmt takes .prov, .provvars, .provtest, .tf, .tfvars and .tftest.hcl files.");
    }
}

static int run_fmt(Invocation *call)
{
    bool piped = call->operand_count > 0 && strcmp(call->operands[0], "-") == 0;
    bool check = flag_on(call, "check", false);
    Run run = {
        .call = call,
        .check = check,
        .diff = flag_on(call, "diff", false),
        .list = !piped && flag_on(call, "list", true),
        .write = !piped && !check && flag_on(call, "write", true),
        .recursive = flag_on(call, "recursive", false),
    };
    if (piped)
        format_file(&run, NULL, "<stdin>", flag_on(call, "prov", false));
    else if (call->operand_count == 0)
        format_folder(&run, ".");
    for (size_t i = 0; !piped && i < call->operand_count; i++)
        format_operand(&run, call->operands[i]);

    if (!diagnostics_flush(&call->diags, call->color))
        return STATUS_ERROR;
    return check && run.found_unformatted ? STATUS_UNFORMATTED : EXIT_SUCCESS;
}

static const Option options[] = {
    {"check", NULL, "Change nothing; exit with 3 if a file is not formatted."},
    {"diff", NULL, "Show the changes."},
    {"recursive", NULL, "Go into subfolders too."},
    {"list", NULL, "Name the files that differ (default true)."},
    {"write", NULL, "Rewrite the files (default true)."},
    {"prov", NULL, "Read standard input as .prov, not .tf."},
    {0},
};

const Command command_fmt = {
    .name = "fmt",
    .operands = "[FILE|FOLDER... | -]",
    .max_operands = SIZE_MAX,
    .summary = "Lay out files in the canonical style.\n"
               "With -, it formats standard input to standard output.",
    .example = "hclrun fmt -check -diff -recursive",
    .options = {options},
    .run = run_fmt,
};
