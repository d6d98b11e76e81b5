/* What a half-typed name in the console could become. */
#include "cli/console/console.h"

#include "funcs/function.h"
#include "parser/parse.h"

typedef struct {
    Str typed;
    GPtrArray *found;
} Completer;

static void offer(const Completer *completer, Str start, Str end)
{
    char *name = g_strdup_printf("%.*s%.*s", STR_ARG(start), STR_ARG(end));
    if (str_starts_with(str_of(name), completer->typed))
        g_ptr_array_add(completer->found, name);
    else
        g_free(name);
}

static void offer_roots(const Completer *completer, const Module *module)
{
    static const char *const fixed[] = {
        "path.cwd", "path.module", "path.root", "terraform.workdir", "true",
        "false",    "null",        ":type ",    ":explain ",         ":help",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        offer(completer, str_of(fixed[i]), STR(""));
    for (const FunctionTopic *topic = function_topics; topic->title; topic++) {
        for (const Function *function = topic->functions; function->name; function++)
            offer(completer, str_of(function->name), STR("("));
    }
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        if (decl->kind != DECL_OUTPUT && decl->kind != DECL_CHECK && decl->kind != DECL_END &&
            decl->kind != DECL_PROVIDER)
            offer(completer, decl->address, STR(""));
    }
}

/* `start` ends with the dot. */
static void offer_attributes(const Completer *completer, const Console *console, Str start)
{
    Diags ignored = {0};
    Evaluator ev = {arena_new(), &ignored, console->host, console->scope};
    const Expr *expr = console_parse(console, &ev, str_slice(start, 0, start.len - 1));
    const Value *value = expr ? eval_expr(&ev, expr) : &value_error;
    if (type_is_mapping(value->type) && !value_is_sensitive(value)) {
        bool present = value_is_present(value);
        for (size_t i = 0; i < (present ? value->length : value->type->count); i++) {
            Str name = present ? value->keys[i] : value->type->members[i].name;
            if (is_identifier(name))
                offer(completer, start, name);
        }
    }
    diags_clear(&ignored);
    arena_free(ev.arena);
}

/* The name at the end of `line`, with whatever attributes and indexes lead up to it. */
static Str last_word(Str line)
{
    size_t start = line.len;
    for (int brackets = 0; start > 0; start--) {
        char c = line.ptr[start - 1];
        bool in_name = g_ascii_isalnum(c) || (unsigned char)c >= 0x80 || strchr("_-.", c);
        if (c == ']')
            brackets++;
        else if (c == '[' && brackets > 0)
            brackets--;
        else if (!in_name && brackets == 0 && !(c == ':' && start == 1))
            break;
    }
    return str_from(line, start);
}

GPtrArray *console_complete(const Console *console, Str line, size_t *typed)
{
    Completer completer = {last_word(line), g_ptr_array_new_with_free_func(g_free)};
    offer_roots(&completer, console->config->root);
    const char *dot = g_strrstr_len(completer.typed.ptr, (gssize)completer.typed.len, ".");
    if (dot && completer.found->len == 0)
        offer_attributes(&completer, console,
                         str_slice(completer.typed, 0, (size_t)(dot - completer.typed.ptr) + 1));
    g_ptr_array_sort(completer.found, cstring_order);
    *typed = completer.typed.len;
    return completer.found;
}
