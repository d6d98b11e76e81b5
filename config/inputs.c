#include "config/inputs.h"

#include "base/suggest.h"
#include "base/unicode.h"
#include "config/age/decrypt.h"
#include "config/evaluate.h"
#include "config/files.h"
#include "config/json_syntax.h"
#include "config/layout.h"
#include "config/warnings.h"
#include "parser/parse.h"

#include <errno.h>

/* What one source says of a variable. Text is parsed only if no later source replaces it. */
typedef struct {
    const Value *value; /* from a file, with `expr` */
    const Expr *expr;
    const char *label; /* or else "-var size" or "TF_VAR_size", with `text` */
    Str text;
    InputOrigin origin;
    bool is_encrypted; /* so `expr` is only a place, in a file of blanks */
} Given;

struct InputSources {
    Arena *arena;
    const LoadOptions *options;
    const Config *config; /* NULL for inputs_gather, which takes any name */
    Diags *diags;
    Given *given;        /* with a config, by Decl.slot */
    GHashTable *by_name; /* without one */
    InputOrigin origin;  /* of what is being taken */
};
typedef InputSources Collector;

static Collector collector_new(Arena *arena, const Config *config, Diags *diags)
{
    return (Collector){
        .arena = arena,
        .options = &config->options,
        .config = config,
        .diags = diags,
        .given = ARENA_ARRAY(arena, Given, config->root->decl_count),
        .origin = INPUT_AMBIENT,
    };
}

static const Decl *find_variable(const Collector *collector, Str name)
{
    return module_find(collector->config->root, DECL_VARIABLE, STR(""), name);
}

/* False if the configuration has no such variable. */
static bool give(Collector *collector, Str name, Given given)
{
    Arena *arena = collector->arena;
    const Decl *decl = collector->config ? find_variable(collector, name) : NULL;
    given.origin = collector->origin;
    if (decl)
        collector->given[decl->slot] = given;
    else if (!collector->config)
        g_hash_table_insert(collector->by_name, arena_copy(arena, &name, sizeof name),
                            arena_copy(arena, &given, sizeof given));
    return decl || !collector->config;
}

static void explain_undeclared(const Collector *collector, Name name, Diag *diag)
{
    const Module *root = collector->config->root;
    Suggestion suggestion = suggest_for(name.text);
    for (size_t i = 0; i < root->decl_count; i++) {
        if (root->decls[i]->kind == DECL_VARIABLE)
            suggest_offer(&suggestion, root->decls[i]->name);
    }
    diag_detail(diag, "The configuration has no variable block of that name.");
    suggest_hint(&suggestion, diag, name_inner_span(name));
}

/* Any line of a variable file may hold a secret, or a misspelt attempt at one. So if there are
 * sensitive variables, messages about such files give the place and not the line. */
static void hide_lines(const Collector *collector, size_t first)
{
    const Module *root = collector->config ? collector->config->root : NULL;
    bool has_secrets = !root;
    for (size_t i = 0; root && i < root->decl_count; i++)
        has_secrets |= root->decls[i]->kind == DECL_VARIABLE && decl_marks(root->decls[i]);

    for (size_t i = first; i < collector->diags->count; i++) {
        Diag *diag = collector->diags->items[i];
        const char *file = diag->span.source ? diag->span.source->name : NULL;
        if (file && (has_secrets || g_str_has_suffix(file, AGE_SUFFIX)))
            diag->hide_source = !config_is_file(file);
    }
}

/* The parser and the evaluator quote what they cannot read, and a secret must not be quoted. */
static void report_privately(Diags *diags, const Diags *private, const Decl *decl)
{
    for (size_t i = 0; i < private->count; i++) {
        if (private->items[i]->severity != SEVERITY_ERROR)
            continue;
        Diag *diag = diag_error(diags, private->items[i]->span,
                                "Invalid value for variable \"%.*s\"", STR_ARG(decl->name));
        diag_detail(diag, "It must be a constant, with its strings in quotes. The variable is "
                          "sensitive, so no more is shown.");
        return;
    }
}

static const Value *eval_constant(Collector *collector, const Expr *expr, Diags *diags)
{
    return eval_expr(&(Evaluator){collector->arena, diags, .lint = true}, expr);
}

static const Value *eval_for(Collector *collector, const Decl *decl, const Expr *expr)
{
    Diags private = {0};
    const Value *value =
        eval_constant(collector, expr, decl_marks(decl) ? &private : collector->diags);
    report_privately(collector->diags, &private, decl);
    diags_clear(&private);
    return value;
}

static void take_attribute(Collector *collector, const Attribute *attribute)
{
    Name name = attribute->name;
    if (!collector->config) {
        give(collector, name.text, (Given){.expr = attribute->value});
        return;
    }
    const Decl *decl = find_variable(collector, name.text);
    if (!decl) {
        if (!collector->config->root->damaged)
            explain_undeclared(collector, name,
                               diag_warning(collector->diags, name.span,
                                            "Value for undeclared variable \"%.*s\"",
                                            STR_ARG(name.text)));
        return;
    }

    const Value *value = eval_for(collector, decl, attribute->value);
    give(collector, name.text, (Given){value, attribute->value});
}

static void report_block(Diags *diags, const Block *block)
{
    Diag *diag = diag_error(diags, block->header, "Block in a variable file");
    diag_detail(diag,
                "A variable file only sets values. Variables are declared in .prov or .tf files.");
    if (str_is(block->type.text, "variable") && block->label_count == 1)
        diag_hint(diag, "Write %.*s = VALUE", STR_ARG(block->labels[0].text));
    else
        diag_hint(diag, "Write it with an equals sign: %.*s = { ... }", STR_ARG(block->type.text));
}

static const Body *parse_variables(Arena *arena, const Source *source, Diags *diags)
{
    const char *name = str_copy(arena, age_plain_name(source->name)).ptr;
    return g_str_has_suffix(name, ".json") ? json_syntax_variables(arena, source, diags)
                                           : parse_file(arena, source, path_is_prov(name), diags);
}

static void take_source(Collector *collector, const Source *source)
{
    const Body *body = parse_variables(collector->arena, source, collector->diags);
    for (size_t i = 0; i < body->block_count; i++)
        report_block(collector->diags, &body->blocks[i]);
    for (size_t i = 0; i < body->attribute_count; i++)
        take_attribute(collector, &body->attributes[i]);
}

/* A file with the same places and none of the text, which no message can therefore quote. */
static const Source *blank_copy(Arena *arena, const Source *source)
{
    char *text = arena_alloc(arena, source->text.len + 1, 1);
    for (size_t i = 0; i < source->text.len; i++)
        text[i] = source->text.ptr[i] == '\n' ? '\n' : ' ';
    return source_new(arena, source->name, (Str){text, source->text.len});
}

static Span place_in(const Source *blank, Span span)
{
    return (Span){blank, span.start, span.end};
}

static void take_secret(Collector *collector, const Attribute *attribute, const Source *blank,
                        Diags *private)
{
    Arena *arena = collector->arena;
    const Value *value = eval_constant(collector, attribute->value, private);
    value = value_is_error(value) ? value : value_mark(arena, value);
    const Expr *place = expr_literal(arena, value, place_in(blank, attribute->value->span));
    if (!give(collector, attribute->name.text, (Given){value, place, .is_encrypted = true}))
        diag_detail(diag_warning(collector->diags, place_in(blank, attribute->name.span),
                                 "Value for undeclared variable"),
                    "The file is encrypted, so the name is not shown.");
}

static void take_encrypted(Collector *collector, const char *name)
{
    Arena *arena = collector->arena;
    const LoadOptions *options = collector->options;
    const Source *source =
        options->decrypter ? age_decrypt(options->decrypter, files_on_disk(arena, options, name),
                                         name, collector->diags)
                           : NULL;
    if (!source)
        return;
    const Source *blank = blank_copy(arena, source);
    Diags private = {0};
    const Body *body = parse_variables(arena, source, &private);
    if (body->block_count)
        report_block(&private, &body->blocks[0]);
    for (size_t i = 0; i < body->attribute_count && !private.error_count; i++)
        take_secret(collector, &body->attributes[i], blank, &private);

    size_t first = 0;
    while (first < private.count && private.items[first]->severity != SEVERITY_ERROR)
        first++;
    if (first < private.count)
        diag_detail(diag_error(collector->diags, place_in(blank, private.items[first]->span),
                               "Invalid variable file"),
                    "%s It is encrypted, so no more is shown.",
                    unicode_is_valid(source->text) && !unicode_is_utf16(source->text)
                        ? "It must set each variable to a constant, with strings in quotes."
                        : "Its plain text is not UTF-8.");
    diags_clear(&private);
}

static void take_file(Collector *collector, InputFlag *flag)
{
    if (g_str_has_suffix(flag->text, AGE_SUFFIX)) {
        take_encrypted(collector, flag->text);
        return;
    }
    LoadOptions options = *collector->options;
    options.overlay_only = false;
    if (!flag->file)
        flag->file = files_read(collector->arena, &options, flag->text);
    if (flag->file) {
        take_source(collector, flag->file);
    } else {
        const char *why = file_error(errno);
        diag_error(collector->diags, NO_SPAN, "Cannot read the variable file %s: %s", flag->text,
                   why);
    }
}

bool inputs_is_file(const char *path)
{
    return g_str_has_suffix(path, ".tfvars") || g_str_has_suffix(path, ".tfvars.json") ||
           g_str_has_suffix(path, ".provvars");
}

/* The files that load by themselves: round by round, and within a round by name. */
static const char *const automatic[][2] = {
    {"terraform.tfvars", "terraform.tfvars.json"},
    {"*.auto.tfvars", "*.auto.tfvars.json"},
    {"hclrun.provvars"},
    {"*.auto.provvars"},
};

bool inputs_is_file_in_any_form(const char *path)
{
    g_autofree char *plain = g_strndup(path, age_plain_name(path).len);
    return inputs_is_file(plain);
}

static void take_automatic_files(Collector *collector, Str folder)
{
    const char **names =
        files_list(collector->arena, collector->options, folder, inputs_is_file_in_any_form);
    for (size_t round = 0; names && round < G_N_ELEMENTS(automatic); round++) {
        const char *const *patterns = automatic[round];
        for (const char **name = names; *name; name++) {
            g_autofree char *base = g_path_get_basename(*name);
            base[age_plain_name(base).len] = '\0';
            if (g_pattern_match_simple(patterns[0], base) ||
                (patterns[1] && g_pattern_match_simple(patterns[1], base)))
                take_file(collector, &(InputFlag){true, *name});
        }
    }
}

/* Its origin is INPUT_UNSET if the environment has nothing. */
static Given from_environment(Arena *arena, Str variable)
{
    const char *name = str_printf(arena, "TF_VAR_%.*s", STR_ARG(variable)).ptr;
    const char *text = g_getenv(name);
    return text ? (Given){.label = name, str_of(text), INPUT_AMBIENT} : (Given){0};
}

static void take_environment(Collector *collector)
{
    const Module *root = collector->config->root;
    for (size_t i = 0; i < root->decl_count; i++) {
        if (root->decls[i]->kind == DECL_VARIABLE)
            collector->given[i] = from_environment(collector->arena, root->decls[i]->name);
    }
}

static void take_flag(Collector *collector, const char *flag)
{
    const char *equals = strchr(flag, '=');
    if (!equals) {
        /* The text is not repeated: it may be a secret that lost its name to the shell. */
        diag_hint(diag_error(collector->diags, NO_SPAN, "A -var option has no equals sign"),
                  "Write -var 'NAME=VALUE', or -var-file=FILE for a file of values.");
        return;
    }
    Name name = {{flag, (size_t)(equals - flag)}};
    const char *label = str_printf(collector->arena, "-var %.*s", STR_ARG(name.text)).ptr;
    if (give(collector, name.text, (Given){.label = label, str_of(equals + 1)}))
        return;
    Diag *diag = diag_error(collector->diags, NO_SPAN, "Value for undeclared variable \"%.*s\"",
                            STR_ARG(name.text));
    explain_undeclared(collector, name, diag);
    if (find_variable(collector, str_trim(name.text)))
        diag_hint(diag, "Leave out the spaces around the equals sign.");
}

/* Text is a string unless the type calls for more, and then it is an expression. */
static void parse_text(Collector *collector, const Decl *decl, Given *given)
{
    Arena *arena = collector->arena;
    const Variable *variable = &decl->variable;
    const Source *source = source_new(arena, given->label, given->text);

    if (!unicode_is_valid(source->text)) {
        diag_error(collector->diags, NO_SPAN, "The value from %s is not UTF-8 text", given->label);
        given->value = &value_error;
    } else if (!variable->has_type || type_is_primitive(variable->type)) {
        given->value = value_string(arena, source->text);
        given->expr =
            expr_literal(arena, given->value, (Span){source, 0, (uint32_t)source->text.len});
    } else {
        Diags private = {0};
        Diags *diags = decl_marks(decl) ? &private : collector->diags;
        size_t errors = diags->error_count;
        size_t first = collector->diags->count;
        given->expr = parse_expression(arena, source, false, diags);
        given->value = diags->error_count > errors ? &value_error
                                                   : eval_constant(collector, given->expr, diags);
        report_privately(collector->diags, &private, decl);
        diags_clear(&private);
        if (value_is_error(given->value) && collector->diags->count > first)
            diag_hint(collector->diags->items[collector->diags->count - 1],
                      "The type of var.%.*s is %s, so write the value as in a file, in the shell's "
                      "single quotes: '[\"a\", \"b\"]' or '{ key = \"a\" }'",
                      STR_ARG(decl->name), type_name(arena, variable->type).ptr);
    }
}

static const Value *accept_one(Collector *collector, const Decl *decl)
{
    Given *given = &collector->given[decl->slot];
    if (given->label)
        parse_text(collector, decl, given);

    Evaluator ev = {collector->arena, collector->diags};
    const Value *value =
        variable_accept(&ev, decl, given->value, given->expr ? given->expr->span : NO_SPAN);
    if (given->expr && !given->is_encrypted && !value_is_error(value))
        warn_dropped_attributes(given->value, given->expr, decl->variable.type, collector->diags);
    return value;
}

static bool is_missing(const Collector *collector, const Decl *decl)
{
    return collector->given[decl->slot].origin == INPUT_UNSET && !decl->variable.fallback;
}

static const Value *accept_all(Collector *collector, const InputOptions *options)
{
    Arena *arena = collector->arena;
    const Module *root = collector->config->root;
    Entry *entries = NULL;
    size_t count = 0;
    bool failed = false;

    for (size_t i = 0; i < root->decl_count; i++) {
        const Decl *decl = root->decls[i];
        if (decl->kind != DECL_VARIABLE)
            continue;
        Given *given = &collector->given[i];
        Str answer;
        if (is_missing(collector, decl) && !failed && options->ask &&
            options->ask(arena, decl, &answer))
            *given = (Given){.label = "your answer", answer, INPUT_TYPED};
        if (options->origins)
            options->origins[i] = given->origin;
        if (is_missing(collector, decl) && options->missing_is_unknown)
            given->value = value_unknown(arena, &type_dynamic);

        Entry entry = {decl->name, accept_one(collector, decl)};
        if (options->as_given)
            options->as_given[i] = given->value;
        if (options->given_at && given->expr)
            options->given_at[i] = given->expr->span;
        failed |= value_is_error(entry.value);
        ARENA_APPEND(arena, entries, count, entry);
    }
    return failed ? NULL : value_object(arena, entries, count);
}

static void take_all(Collector *collector)
{
    const LoadOptions *options = collector->options;
    if (collector->config)
        take_environment(collector);
    take_automatic_files(collector, STR("."));
    collector->origin = INPUT_TYPED;
    for (size_t i = 0; i < options->flag_count; i++) {
        if (options->flags[i].is_file)
            take_file(collector, &options->flags[i]);
        else
            take_flag(collector, options->flags[i].text);
    }
}

const Value *inputs_early(Arena *arena, const Config *config, const Decl *variable, Diags *diags)
{
    const LoadOptions *options = &config->options;
    if (options->saved_inputs)
        return value_get(options->saved_inputs, variable->name);

    /* What is wrong with other values is for inputs_collect to say, unless it cost this one. */
    Diags others = {0};
    Collector collector = collector_new(arena, config, &others);
    take_all(&collector);
    collector.diags = diags;
    size_t first = diags->count;
    const Value *value = is_missing(&collector, variable) ? NULL : accept_one(&collector, variable);
    if (!value || value_is_error(value))
        diags_append(diags, &others);
    hide_lines(&collector, first);
    diags_clear(&others);
    return value;
}

const Value *inputs_collect(Arena *arena, const Config *config, const InputOptions *options,
                            Diags *diags)
{
    Collector collector = collector_new(arena, config, diags);
    size_t first = diags->count;
    size_t errors = diags->error_count;

    take_all(&collector);
    const Value *inputs = diags->error_count == errors ? accept_all(&collector, options) : NULL;
    hide_lines(&collector, first);
    return inputs;
}

void inputs_check_file(Arena *arena, const Config *config, const Source *file, Diags *diags)
{
    Collector collector = collector_new(arena, config, diags);
    size_t first = diags->count;
    take_source(&collector, file);
    accept_all(&collector, &(InputOptions){.missing_is_unknown = true});
    hide_lines(&collector, first);
}

void inputs_review(Arena *arena, const Config *config, Diags *diags)
{
    Diags found = {0};
    Collector collector = collector_new(arena, config, &found);
    take_automatic_files(&collector, STR("."));
    accept_all(&collector, &(InputOptions){.missing_is_unknown = true});
    hide_lines(&collector, 0);
    warn_instead(diags, &found);
}

const InputSources *inputs_gather(Arena *arena, const LoadOptions *options, const char *folder,
                                  Diags *diags)
{
    Collector collector = {
        .arena = arena,
        .options = options,
        .diags = diags,
        .by_name = str_table_new(arena),
        .origin = INPUT_AMBIENT,
    };
    size_t first = diags->count;
    take_all(&collector);
    if (folder && strcmp(folder, ".") != 0)
        take_automatic_files(&collector, str_of(folder));
    hide_lines(&collector, first);
    return arena_copy(arena, &collector, sizeof collector);
}

const Value *inputs_find(Arena *arena, const InputSources *sources, const Decl *variable,
                         Span *where, Diags *diags)
{
    Collector collector = {.arena = arena, .diags = diags};
    const Given *found = g_hash_table_lookup(sources->by_name, &variable->name);
    Given given = found ? *found : from_environment(arena, variable->name);
    if (given.origin == INPUT_UNSET)
        return NULL;
    size_t first = diags->count;
    if (given.label)
        parse_text(&collector, variable, &given);
    else if (!given.value)
        given.value = eval_for(&collector, variable, given.expr);
    hide_lines(&collector, first);
    *where = given.expr ? given.expr->span : NO_SPAN;
    return given.value;
}
