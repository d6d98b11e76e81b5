/* From the blocks of a test file, which suit their layout, to a TestFile. */
#include "config/files.h"
#include "config/load/loader.h"
#include "config/walk.h"
#include "eval/traversal.h"
#include "parser/parse.h"
#include "testing/suite.h"

typedef struct {
    Loader loader; /* for its readers of constants, conditions and variables */
    Arena *arena;
    Diags *diags;
    const LoadOptions *options;
    TestFile *file;
    bool is_damaged; /* so a run or a provider that seems to be missing may not be */
    TestHosts hosts;
} Decoder;

static const struct {
    const char *block;
    const char *values;
    const char *target;
} override_kinds[] = {
    [OVERRIDE_RESOURCE] = {"override_resource", "values", "a resource"},
    [OVERRIDE_DATA] = {"override_data", "values", "a data source"},
    [OVERRIDE_MODULE] = {"override_module", "outputs", "a module"},
    [DEFAULTS_RESOURCE] = {"mock_resource", "defaults"},
    [DEFAULTS_DATA] = {"mock_data", "defaults"},
};

static void report_repeat(Decoder *decoder, Span span, Span first, const char *what)
{
    diag_related(diag_error(decoder->diags, span, "Duplicate %s", what), first, "the first one");
}

static bool decode_during_plan(Decoder *decoder, const Body *body, bool inherited)
{
    return body_argument(body, "override_during")
               ? constant_choice(&decoder->loader, body, "override_during", "apply", "plan")
               : inherited;
}

static TestHosts decode_hosts(Decoder *decoder, const Body *body)
{
    if (!body_argument(body, "hosts"))
        return decoder->hosts;
    return constant_choice(&decoder->loader, body, "hosts", "mock", "real") ? HOSTS_REAL
                                                                            : HOSTS_MOCK;
}

static bool decode_target(Decoder *decoder, const Expr *written, Override *override)
{
    Address *target = &override->target;
    override->span = written->span;
    if (!address_from_expr(decoder->arena, written, target, decoder->diags))
        return false;
    OverrideKind fitting = !target->type.len ? OVERRIDE_MODULE
                           : target->is_data ? OVERRIDE_DATA
                                             : OVERRIDE_RESOURCE;
    if (fitting == override->kind)
        return true;
    diag_hint(diag_error(decoder->diags, written->span, "The target is not %s",
                         override_kinds[override->kind].target),
              "For %s, write %s.", override_kinds[fitting].target, override_kinds[fitting].block);
    return false;
}

static void add_override(Decoder *decoder, Overrides *overrides, Override override)
{
    for (size_t i = 0; i < overrides->count; i++) {
        const Override *other = &overrides->items[i];
        if (other->kind == override.kind &&
            address_compare(&other->target, &override.target) == 0) {
            report_repeat(decoder, override.span, other->span, override_kinds[other->kind].block);
            return;
        }
    }
    ARENA_APPEND(decoder->arena, overrides->items, overrides->count, override);
}

static void decode_overrides(Decoder *decoder, const Body *body, bool during_plan,
                             Overrides *overrides)
{
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        for (OverrideKind kind = 0; kind < G_N_ELEMENTS(override_kinds); kind++) {
            if (!str_is(block->type.text, override_kinds[kind].block))
                continue;
            Override override = {
                .kind = kind,
                .target.type = block->label_count ? block->labels[0].text : STR(""),
                .values = body_argument(&block->body, override_kinds[kind].values),
                .during_plan = decode_during_plan(decoder, &block->body, during_plan),
                .span = block->header,
            };
            const Expr *target = body_argument(&block->body, "target");
            if (!target || decode_target(decoder, target, &override))
                add_override(decoder, overrides, override);
        }
    }
}

/* Its overrides come after the block's own, which therefore win. */
static void decode_mock_source(Decoder *decoder, TestProvider *provider)
{
    const Body *body = &provider->block->body;
    Str written = constant_text(&decoder->loader, body, "source");
    if (!written.len)
        return;
    Str path = path_join(decoder->arena, STR("."), written);
    const char *only[] = {path.ptr, NULL};
    const char **names = is_mock_file(path.ptr)
                             ? only
                             : files_list(decoder->arena, decoder->options, path, is_mock_file);
    if (!names || !*names)
        diag_detail(
            diag_error(decoder->diags, body_argument(body, "source")->span, "No mock files found"),
            "\"%s\" is no folder with .tfmock.hcl files. The path starts from the "
            "configuration's folder.",
            path.ptr);

    Overrides shared = {0};
    for (; names && *names; names++) {
        const Body *mocks =
            test_file_parse(decoder->arena, decoder->options, *names, decoder->diags);
        if (mocks)
            decode_overrides(decoder, mocks, provider->during_plan, &shared);
    }
    for (size_t i = 0; i < shared.count; i++)
        ARENA_APPEND(decoder->arena, provider->overrides.items, provider->overrides.count,
                     shared.items[i]);
}

static const TestProvider *find_provider(const TestFile *file, Str name, Str alias)
{
    for (size_t i = 0; i < file->provider_count; i++) {
        if (str_equal(file->providers[i].name, name) && str_equal(file->providers[i].alias, alias))
            return &file->providers[i];
    }
    return NULL;
}

static void decode_provider(Decoder *decoder, const Block *block)
{
    TestFile *file = decoder->file;
    TestProvider provider = {
        .block = block,
        .name = block->labels[0].text,
        .alias = constant_text(&decoder->loader, &block->body, "alias"),
        .is_mock = str_is(block->type.text, "mock_provider"),
    };
    if (provider.is_mock) {
        provider.during_plan = decode_during_plan(decoder, &block->body, false);
        decode_overrides(decoder, &block->body, provider.during_plan, &provider.overrides);
        decode_mock_source(decoder, &provider);
    }
    const TestProvider *first = find_provider(file, provider.name, provider.alias);
    if (first)
        report_repeat(decoder, block->header, first->block->header, "provider block");
    else
        ARENA_APPEND(decoder->arena, file->providers, file->provider_count, provider);
}

/* They are declared as a module's are, in one that has nothing else. */
static const Module *decode_variables(Decoder *decoder, const Body *body)
{
    Folder folder = {.path = STR(".")};
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        if (str_is(block->type.text, "variable"))
            ARENA_APPEND(decoder->arena, folder.blocks, folder.block_count, block);
    }
    Module *module = module_new(&decoder->loader, NULL, NULL, folder.path);
    decode_folder(&decoder->loader, module, &folder);
    return module;
}

/* NAME or NAME.ALIAS */
static Str split_provider_name(Arena *arena, const Expr *expr, Str *alias)
{
    Str name = *alias = traversal_keyword(arena, expr);
    str_next(alias, '.', &name);
    return name;
}

static void decode_passed_providers(Decoder *decoder, TestRun *run)
{
    const TestFile *file = decoder->file;
    const Expr *map = body_argument(&run->block->body, "providers");
    for (size_t i = 0; !map && i < file->provider_count; i++) {
        const TestProvider *own = &file->providers[i];
        ARENA_APPEND(decoder->arena, run->providers, run->provider_count,
                     ((PassedProvider){own, own->name, own->alias}));
    }
    if (map && map->kind != EXPR_OBJECT)
        diag_hint(diag_error(decoder->diags, map->span, "Invalid providers"),
                  "Write a map such as { aws = aws.fake }.");

    for (size_t i = 0; map && map->kind == EXPR_OBJECT && i < map->object.count; i++) {
        const ObjectItem *item = &map->object.items[i];
        PassedProvider passed;
        Str alias, name = split_provider_name(decoder->arena, item->value, &alias);
        passed.name = split_provider_name(decoder->arena, item->key, &passed.alias);
        if ((passed.provider = find_provider(file, name, alias)))
            ARENA_APPEND(decoder->arena, run->providers, run->provider_count, passed);
        else if (!decoder->is_damaged)
            diag_detail(diag_error(decoder->diags, item->value->span, "Undeclared provider"),
                        "This file has no provider or mock_provider block of that name and alias.");
    }
}

static const Address *decode_addresses(Decoder *decoder, const Body *body, const char *name,
                                       size_t *count)
{
    const Expr *const *items = constant_list(&decoder->loader, body, name, count);
    Address *addresses = ARENA_ARRAY(decoder->arena, Address, *count);
    for (size_t i = 0; i < *count; i++) {
        if (address_from_expr(decoder->arena, items[i], &addresses[i], decoder->diags) &&
            strcmp(name, "replace") == 0 && (addresses[i].is_data || !addresses[i].type.len))
            diag_error(decoder->diags, items[i]->span, "Only a resource can be replaced");
    }
    return addresses;
}

static PlanOptions decode_plan_options(Decoder *decoder, const Block *block)
{
    PlanOptions options = {.refresh = true};
    if (!block)
        return options;
    const Body *body = &block->body;
    options.refresh = constant_bool(&decoder->loader, body, "refresh", true);
    options.targets = decode_addresses(decoder, body, "target", &options.target_count);
    options.replace = decode_addresses(decoder, body, "replace", &options.replace_count);
    if (constant_choice(&decoder->loader, body, "mode", "normal", "refresh-only"))
        options.mode = PLAN_REFRESH_ONLY;
    if (options.mode == PLAN_REFRESH_ONLY && (!options.refresh || options.replace_count))
        diag_error(decoder->diags, block->header,
                   "mode = refresh-only cannot go with replace, or with refresh = false");
    return options;
}

static void decode_module(Decoder *decoder, const Block *block, TestRun *run)
{
    Str source = constant_text(&decoder->loader, &block->body, "source");
    run->module_span = body_argument(&block->body, "source")->span;
    if (!str_starts_with(source, STR("./")) && !str_starts_with(source, STR("../"))) {
        Diag *diag = diag_error(decoder->diags, run->module_span, "Invalid module source");
        diag_detail(diag, "A run takes a folder, whose path starts with ./ or ../");
        diag_hint(diag, "To use a module from elsewhere, call it from such a folder.");
        return;
    }
    run->state_key = path_join(decoder->arena, STR("."), source);
    run->module_path = run->state_key.ptr;
}

static void decode_expected(Decoder *decoder, const Expr *expr, TestRun *run)
{
    static const struct {
        const char *word;
        DeclKind kind;
    } words[] = {{"var", DECL_VARIABLE}, {"output", DECL_OUTPUT}, {"check", DECL_CHECK}};

    ExpectedFailure expected = {.kind = DECL_END, .span = expr->span};
    Reference reference;
    bool is_reference = reference_of(expr, NULL, &reference) && reference.kind != REFERENCE_BARE;
    for (size_t i = 0; is_reference && i < G_N_ELEMENTS(words); i++) {
        if (str_is(reference.root.text, words[i].word)) {
            expected.kind = words[i].kind;
            expected.address.name = reference.name;
        }
    }
    Diags dropped = {0};
    if (expected.kind == DECL_END && !(is_reference && reference.kind == REFERENCE_LOCAL) &&
        address_from_expr(decoder->arena, expr, &expected.address, &dropped) &&
        expected.address.depth == 0)
        expected.kind = expected.address.is_data ? DECL_DATA : DECL_RESOURCE;
    diags_clear(&dropped);

    if (expected.kind != DECL_END)
        ARENA_APPEND(decoder->arena, run->expected, run->expected_count, expected);
    else
        diag_detail(diag_error(decoder->diags, expr->span, "No failure can be expected of this"),
                    "It must be a variable, output, check block, resource or data source of the "
                    "module under test.");
}

static void check_run_reference(void *context, const Reference *reference)
{
    Decoder *decoder = context;
    if (reference_starts_with(reference, "run") && !decoder->is_damaged &&
        !test_file_find_run(decoder->file, reference->name))
        diag_detail(diag_error(decoder->diags, reference->span, "No earlier run \"%.*s\"",
                               STR_ARG(reference->name)),
                    "A run sees the outputs of those before it in its file. Its own are "
                    "output.NAME.");
}

static void note_reference(void *found, G_GNUC_UNUSED const Reference *reference)
{
    *(bool *)found = true;
}

static void check_assertions(Decoder *decoder, const Conditions *assertions)
{
    for (size_t i = 0; i < assertions->count; i++) {
        const Expr *condition = assertions->items[i].condition;
        bool refers = false;
        references_walk(condition, NULL, note_reference, &refers);
        if (!refers)
            diag_detail(diag_error(decoder->diags, condition->span, "The assertion tests nothing"),
                        "Its condition must refer to something, such as an output.");
    }
}

static void decode_run(Decoder *decoder, const Block *block)
{
    const Body *body = &block->body;
    const Block *variables = body_block(body, "variables"), *module = body_block(body, "module");
    TestRun run = {
        .name = str_copy(decoder->arena, block->labels[0].text),
        .block = block,
        .applies = !constant_choice(&decoder->loader, body, "command", "apply", "plan"),
        .plan = decode_plan_options(decoder, body_block(body, "plan_options")),
        .hosts = decode_hosts(decoder, body),
        .state_key = STR(""),
        .variables = variables ? &variables->body : NULL,
        .assertions = decode_conditions(&decoder->loader, body, "assert"),
    };
    if (module)
        decode_module(decoder, module, &run);
    Str state_key = constant_text(&decoder->loader, body, "state_key");
    if (state_key.len)
        run.state_key = state_key;
    constant_bool(&decoder->loader, body, "parallel", false);
    decode_passed_providers(decoder, &run);
    decode_overrides(decoder, body, false, &run.overrides);
    size_t count;
    const Expr *const *expected = constant_list(&decoder->loader, body, "expect_failures", &count);
    for (size_t i = 0; i < count; i++)
        decode_expected(decoder, expected[i], &run);
    check_assertions(decoder, &run.assertions);
    body_references_walk(body, check_run_reference, decoder);

    TestFile *file = decoder->file;
    const TestRun *first = test_file_find_run(file, run.name);
    if (first)
        report_repeat(decoder, block->header, first->block->header, "run");
    else if (!is_identifier(run.name))
        diag_detail(diag_error(decoder->diags, block->labels[0].span, "Invalid run name"),
                    "A name starts with a letter or an underscore, and goes on with letters, "
                    "digits, underscores and dashes.");
    ARENA_APPEND(decoder->arena, file->runs, file->run_count, run);
}

static const Block *single_block(Decoder *decoder, const Body *body, const char *type)
{
    const Block *first = body_block(body, type);
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        if (str_is(block->type.text, type) && block != first)
            report_repeat(decoder, block->header, first->header,
                          str_printf(decoder->arena, "%s block", type).ptr);
    }
    return first;
}

void test_file_decode(Arena *arena, const LoadOptions *options, const Body *body, TestFile *file,
                      Diags *diags)
{
    Config config = {.catalog = options->catalog, .options = *options};
    Decoder decoder = {
        .loader = {.arena = arena,
                   .diags = diags,
                   .config = arena_copy(arena, &config, sizeof config)},
        .arena = arena,
        .diags = diags,
        .options = options,
        .file = file,
        .is_damaged = body->damaged,
    };
    const Block *settings = single_block(&decoder, body, "test");
    if (settings)
        decoder.hosts = decode_hosts(&decoder, &settings->body);
    const Block *variables = single_block(&decoder, body, "variables");
    file->variables = variables ? &variables->body : NULL;
    file->declared = decode_variables(&decoder, body);
    decode_overrides(&decoder, body, false, &file->overrides);

    const Block *end = body->blocks + body->block_count;
    for (const Block *block = body->blocks; block < end; block++) {
        if (str_ends_with(block->type.text, STR("provider")))
            decode_provider(&decoder, block);
    }
    for (const Block *block = body->blocks; block < end; block++) {
        if (str_is(block->type.text, "run"))
            decode_run(&decoder, block);
    }
}
