#include "testing/names.h"

#include "base/suggest.h"
#include "config/walk.h"

#include <time.h>

static const Decl *declared_in_file(const TestFile *file, Str name)
{
    return module_find(file->declared, DECL_VARIABLE, STR(""), name);
}

/* NULL if no source sets it. */
static const Value *outside_value(TestNames *names, const Decl *decl, Str name, Span *where,
                                  Diags *diags)
{
    Decl untyped = {.name = name, .variable.type = &type_dynamic};
    if (!decl)
        decl = module_find(names->config->root, DECL_VARIABLE, STR(""), name);
    const Value *value =
        inputs_find(names->arena, names->inputs, decl ? decl : &untyped, where, diags);
    return value && decl ? value_add_marks(names->arena, value, decl_marks(decl)) : value;
}

/* From its variables block, its variable block, or both. */
static const Value *evaluate_variable(TestNames *names, Str name, Span *where, Diags *diags)
{
    Evaluator ev = test_names_evaluator(names, diags);
    const Decl *decl = declared_in_file(names->file, name);
    const Expr *expr = variables_find(names->file->variables, name);
    const Value *value =
        expr ? eval_expr(&ev, expr) : outside_value(names, decl, name, where, diags);
    return decl ? variable_accept(&ev, decl, value, *where) : value;
}

/* What the file makes of a variable, or NULL. `user` is the module's variable that will take it,
 * or NULL. Each is evaluated once, so that every run sees the same timestamp() or uuid(). */
static const Value *file_value(TestNames *names, const Decl *user, Str name, Span *where,
                               Diags *diags)
{
    const Decl *decl = declared_in_file(names->file, name);
    const Expr *expr = variables_find(names->file->variables, name);
    *where = expr ? expr->span : NO_SPAN;
    void *known = NULL;
    bool is_begun = g_hash_table_lookup_extended(names->values, &name, NULL, &known);
    if (known)
        return known;
    /* In its own expression, as in `size = var.size * 2`, a name means the outer value. */
    if (is_begun || (!decl && !expr))
        return outside_value(names, user, name, where, diags);

    Str *key = arena_copy(names->arena, &name, sizeof name);
    g_hash_table_insert(names->values, key, NULL);
    const Value *value = evaluate_variable(names, name, where, diags);
    g_hash_table_insert(names->values, key, (Value *)value);
    secrets_add_unused(names->secrets, value);
    Evaluator ev = test_names_evaluator(names, diags);
    if (!value_is_error(value) && (!decl || variable_check(&ev, decl, NO_SPAN)))
        return value;
    g_hash_table_remove(names->values, key);
    return &value_error;
}

static const Value *resolve_variable(TestNames *names, Evaluator *ev, const Reference *reference)
{
    const Value *value = file_value(names, NULL, reference->name, &(Span){0}, ev->diags);
    if (value)
        return value;
    Diag *diag =
        diag_error(ev->diags, reference->span, "No value for var.%.*s", STR_ARG(reference->name));
    diag_detail(diag, "%s",
                g_hash_table_contains(names->values, &reference->name)
                    ? "Its value rests on itself."
                    : "Neither this file's variables block nor a flag, a variable file or the "
                      "environment sets it.");
    return &value_error;
}

static const Value *resolve_run(const TestNames *names, Evaluator *ev, const Reference *reference)
{
    const Value *outputs = g_hash_table_lookup(names->outputs, &reference->name);
    if (outputs)
        return outputs;
    diag_detail(
        diag_error(ev->diags, reference->span, "No earlier run \"%.*s\"", STR_ARG(reference->name)),
        "This is needed before any run of that name has ended.");
    return &value_error;
}

static const Value *resolve_in_file(Scope *scope, Evaluator *ev, const Reference *reference)
{
    TestNames *names = (TestNames *)scope;
    if (reference->kind == REFERENCE_VARIABLE)
        return resolve_variable(names, ev, reference);
    if (reference_starts_with(reference, "run"))
        return resolve_run(names, ev, reference);
    diag_detail(diag_error(ev->diags, reference->span, "Invalid reference"),
                "Outside assert blocks, a test file sees only var.NAME and run.NAME.");
    return &value_error;
}

static void saw_sensitive(void *secrets, const Value *value)
{
    secrets_add_value(secrets, value);
}

void test_names_start(TestNames *names)
{
    const LoadOptions *options = &names->config->options;
    names->scope.resolve = resolve_in_file;
    names->values = str_table_new(names->arena);
    names->outputs = str_table_new(names->arena);
    names->host = (Host){
        .arena = names->arena,
        .phase = PHASE_CONSOLE,
        .folder = options->folder,
        .plan_time = time(NULL),
        .overlay = options->overlay,
        .overlay_count = options->overlay_count,
        .saw_sensitive = saw_sensitive,
        .context = names->secrets,
    };
}

Evaluator test_names_evaluator(TestNames *names, Diags *diags)
{
    return (Evaluator){
        .arena = names->arena, .diags = diags, .host = &names->host, .scope = &names->scope};
}

static const Value *resolve_in_run(Scope *scope, Evaluator *ev, const Reference *reference)
{
    const RunNames *run_names = (const RunNames *)scope;
    Scope *file_scope = &run_names->names->scope;
    if (reference->kind == REFERENCE_VARIABLE) {
        const Value *value = value_get(run_names->inputs, reference->name);
        value = value ? value : value_get(run_names->own, reference->name);
        return value ? value : resolve_in_file(file_scope, ev, reference);
    }
    if (reference_starts_with(reference, "run"))
        return resolve_in_file(file_scope, ev, reference);
    if (reference_starts_with(reference, "output"))
        return value_get(run_names->outputs, reference->name);

    ModuleScope module = module_tree_scope(run_names->root);
    const Value *value = module.base.resolve(&module.base, ev, reference);
    /* Its failure was expected, and so has not been reported. */
    return value_is_error(value) ? value_unknown(ev->arena, &type_dynamic) : value;
}

Evaluator run_names_evaluator(RunNames *run_names, Diags *diags)
{
    Evaluator ev = test_names_evaluator(run_names->names, diags);
    ev.scope = &run_names->scope;
    return ev;
}

typedef struct {
    Str name;
    bool found;
} VariableSearch;

static void match_variable(void *context, const Reference *reference)
{
    VariableSearch *search = context;
    search->found |=
        reference->kind == REFERENCE_VARIABLE && str_equal(reference->name, search->name);
}

static void warn_if_unused(const TestRun *run, const Module *root, Name name, Diags *diags)
{
    VariableSearch search = {name.text};
    body_references_walk(&run->block->body, match_variable, &search);
    if (search.found || module_find(root, DECL_VARIABLE, STR(""), name.text))
        return;
    Suggestion suggestion = suggest_for(name.text);
    for (size_t i = 0; i < root->decl_count; i++) {
        if (root->decls[i]->kind == DECL_VARIABLE)
            suggest_offer(&suggestion, root->decls[i]->name);
    }
    Diag *diag = diag_warning(diags, name.span, "Value for undeclared variable \"%.*s\"",
                              STR_ARG(name.text));
    diag_detail(diag, "The module under test has no variable block of that name.");
    suggest_hint(&suggestion, diag, NO_SPAN);
}

static const Value *own_values(TestNames *names, const TestRun *run, const Module *root,
                               Diags *diags)
{
    Evaluator ev = test_names_evaluator(names, diags);
    size_t count = run->variables ? run->variables->attribute_count : 0;
    Entry *entries = ARENA_ARRAY(names->arena, Entry, count);
    for (size_t i = 0; i < count; i++) {
        const Attribute *attribute = &run->variables->attributes[i];
        entries[i] = (Entry){attribute->name.text, eval_expr(&ev, attribute->value)};
        warn_if_unused(run, root, attribute->name, diags);
    }
    return value_object(names->arena, entries, count);
}

static const Value *input_value(RunNames *run_names, const TestRun *run, const Decl *decl,
                                Diags *diags)
{
    Evaluator ev = test_names_evaluator(run_names->names, diags);
    const Expr *own = variables_find(run->variables, decl->name);
    Span *where = &run_names->given_at[decl->slot];
    *where = own ? own->span : NO_SPAN;
    const Value *given = own ? value_get(run_names->own, decl->name)
                             : file_value(run_names->names, decl, decl->name, where, diags);
    run_names->as_given[decl->slot] = given;
    if (!given && !decl->variable.fallback) {
        Diag *diag = diag_error(diags, run->block->header,
                                "No value for required variable \"%.*s\"", STR_ARG(decl->name));
        diag_related(diag, decl->span, "declared with no default");
        diag_hint(diag, "Set it in a variables block, of this run or of the file.");
        return &value_error;
    }
    if (given && !value_is_error(given) && !value_is_wholly_known(given)) {
        diag_detail(
            diag_error(diags, *where, "Unknown value for variable \"%.*s\"", STR_ARG(decl->name)),
            "It rests on an output of a run that only plans.");
        return &value_error;
    }
    return variable_accept(&ev, decl, given, *where);
}

bool run_names_start(RunNames *run_names, TestNames *names, const TestRun *run,
                     const Config *config, Diags *diags)
{
    Arena *arena = names->arena;
    const Module *root = config->root;
    size_t errors = diags->error_count;
    *run_names = (RunNames){
        .scope.resolve = resolve_in_run,
        .names = names,
        .own = own_values(names, run, root, diags),
        .as_given = ARENA_ARRAY(arena, const Value *, root->decl_count),
        .given_at = ARENA_ARRAY(arena, Span, root->decl_count),
    };
    Entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < root->decl_count; i++) {
        const Decl *decl = root->decls[i];
        if (decl->kind == DECL_VARIABLE)
            ARENA_APPEND(arena, entries, count,
                         ((Entry){decl->name, input_value(run_names, run, decl, diags)}));
    }
    run_names->inputs = value_object(arena, entries, count);
    secrets_add_unused(names->secrets, run_names->inputs);
    return diags->error_count == errors;
}
