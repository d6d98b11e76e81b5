/* Checks test files against the configurations that they test. */
#include "base/suggest.h"
#include "config/files.h"
#include "config/names.h"
#include "testing/suite.h"

#include <errno.h>

typedef struct {
    const Config *config;
    Diags *diags;
} Checker;

static void report_undeclared(const Checker *checker, DeclKind kind, Str name, Span span)
{
    const Module *root = checker->config->root;
    Suggestion suggestion = suggest_for(name);
    for (size_t i = 0; i < root->decl_count; i++) {
        if (root->decls[i]->kind == kind)
            suggest_offer(&suggestion, root->decls[i]->name);
    }
    Diag *diag = diag_error(checker->diags, span, "Undeclared %s \"%.*s\"", decl_kind_name(kind),
                            STR_ARG(name));
    diag_detail(diag, "The module under test declares no %s of that name.", decl_kind_name(kind));
    suggest_hint(&suggestion, diag, NO_SPAN);
}

/* A variable need not be declared, since it may come from a flag or the environment. */
static void check_reference(void *context, const Reference *reference)
{
    const Checker *checker = context;
    const Module *root = checker->config->root;
    if (reference->kind == REFERENCE_VARIABLE || reference_starts_with(reference, "run"))
        return;
    if (reference_starts_with(reference, "output")) {
        if (!module_find(root, DECL_OUTPUT, STR(""), reference->name))
            report_undeclared(checker, DECL_OUTPUT, reference->name, reference->span);
    } else if (!names_find(root, reference)) {
        names_check(root, reference, (Surroundings){0}, checker->diags);
    }
}

const Decl *expected_failure_decl(const ExpectedFailure *expected, const Config *config)
{
    return module_find(config->root, expected->kind, expected->address.type,
                       expected->address.name);
}

static bool has_target(const Config *config, const Address *target)
{
    if (target->type.len)
        return decl_at(config, target);
    const Module *module = config->root;
    for (uint32_t i = 0; module && i < target->depth; i++) {
        const Decl *call = module_find(module, DECL_CALL, STR(""), target->modules[i].name);
        module = call ? call->called : NULL;
    }
    return module;
}

void overrides_check(Arena *arena, const Overrides *overrides, const Config *config, Diags *diags)
{
    for (size_t i = 0; i < overrides->count; i++) {
        const Override *override = &overrides->items[i];
        if (override->kind <= OVERRIDE_MODULE && !has_target(config, &override->target))
            diag_detail(diag_warning(diags, override->span, "Nothing to override"),
                        "The configuration has no %s.", address_text(arena, &override->target).ptr);
    }
}

bool test_run_check(Arena *arena, const TestRun *run, const Config *config, Diags *diags)
{
    size_t errors = diags->error_count;
    Checker checker = {config, diags};
    for (size_t i = 0; i < run->assertions.count; i++) {
        references_walk(run->assertions.items[i].condition, NULL, check_reference, &checker);
        references_walk(run->assertions.items[i].message, NULL, check_reference, &checker);
    }
    for (size_t i = 0; i < run->expected_count; i++) {
        const ExpectedFailure *expected = &run->expected[i];
        if (!expected_failure_decl(expected, config))
            report_undeclared(&checker, expected->kind, expected->address.name, expected->span);
    }
    overrides_check(arena, &run->overrides, config, diags);
    return diags->error_count == errors;
}

/* NULL after an error. */
static const Config *load_module(Arena *arena, const TestRun *run, const Config *config,
                                 Diags *diags)
{
    LoadOptions options = config->options;
    options.root_path = run->module_path;
    const char **names = files_list(arena, &options, str_of(run->module_path), config_is_file);
    if (!names || !*names) {
        const char *why = names ? "It has no configuration file" : g_strerror(errno);
        diag_detail(diag_error(diags, run->module_span, "Module not found"),
                    "Cannot use \"%s\": %s. The path starts from the configuration's folder.",
                    run->module_path, why);
        return NULL;
    }
    size_t errors = diags->error_count;
    const Config *module = config_load(arena, &options, diags);
    return diags->error_count == errors ? module : NULL;
}

static void add_modules(Arena *arena, Config *to, const Config *from)
{
    for (size_t i = 0; from && i < from->module_count; i++)
        ARENA_APPEND(arena, to->modules, to->module_count, from->modules[i]);
}

const Config *test_suite_check(Arena *arena, const TestSuite *suite, const Config *config,
                               bool names_too, Diags *diags)
{
    GHashTable *modules = table_new(arena, g_str_hash, g_str_equal);
    Config *all = arena_copy(arena, config, sizeof *config);
    all->modules = NULL;
    all->module_count = 0;
    add_modules(arena, all, config);
    for (size_t i = 0; i < suite->count; i++) {
        const TestFile *file = &suite->files[i];
        bool tests_root = false;
        for (size_t j = 0; j < file->run_count; j++) {
            const TestRun *run = &file->runs[j];
            const char *path = run->module_path;
            if (path && !g_hash_table_contains(modules, path)) {
                const Config *module = load_module(arena, run, config, diags);
                g_hash_table_insert(modules, (char *)path, (Config *)module);
                add_modules(arena, all, module);
            }
            const Config *own = path ? g_hash_table_lookup(modules, path) : config;
            if (own && names_too)
                test_run_check(arena, run, own, diags);
            tests_root |= !path;
        }
        if (tests_root)
            overrides_check(arena, &file->overrides, config, diags);
    }
    return all;
}
