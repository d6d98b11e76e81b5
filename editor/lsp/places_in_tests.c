/* The places in test files where a declaration is named. */
#include "editor/lsp/places.h"
#include "editor/lsp/test_files.h"
#include "editor/paths.h"
#include "testing/suite.h"

typedef struct TestSearch TestSearch;
struct TestSearch {
    Search *search;
    void (*visit)(const TestSearch *tests, const Body *file);
    const char *root;           /* the folder that the tests are run in */
    const char *folder;         /* of the module that the runs of interest run */
    Str reference;              /* as such a run names the declaration */
    const Inference *inference; /* in that module */
};

static bool is_run(const Block *block)
{
    return str_is(block->type.text, "run") && block->label_count == 1;
}

static bool is_wanted_run(const TestSearch *tests, const Block *block)
{
    if (!is_run(block))
        return false;
    Arena *arena = tests->search->request->arena;
    const char *source = str_copy(arena, test_run_source(block)).ptr;
    return strcmp(path_absolute(arena, tests->root, source), tests->folder) == 0;
}

static void visit_folder(const TestSearch *tests, const char *folder)
{
    const Request *request = tests->search->request;
    const Symbol *symbol = tests->search->symbol;
    Str name = symbol->decl ? symbol->decl->name : symbol->variable.text;
    Arena *arena = request->arena;
    g_autoptr(GPtrArray) paths = session_files(request->session, arena, folder, path_is_test);
    for (guint i = 0; i < paths->len; i++) {
        const Source *source = session_read(request->session, arena, paths->pdata[i]);
        if (!source)
            continue;
        Diags errors = {0};
        const Body *file = test_parse(arena, request->session->catalog, source, &errors);
        if (errors.error_count && str_find(source->text, name) != STR_NOT_FOUND)
            search_doubt(tests->search, errors.items[0]->span, "A test file has an error");
        tests->visit(tests, file);
        diags_clear(&errors);
    }
}

/* The module may also be the helper of a configuration above it. */
static void visit_files(TestSearch tests)
{
    if (tests.search->project->only)
        return;
    Arena *arena = tests.search->request->arena;
    tests.root = tests.folder;
    for (int distance = 0; distance <= MAX_CALLER_DISTANCE; distance++) {
        visit_folder(&tests, tests.root);
        visit_folder(&tests, path_absolute(arena, tests.root, DEFAULT_TEST_FOLDER));
        tests.root = path_absolute(arena, tests.root, "..");
    }
}

/* Adds the arguments and labels within `block` that give the variable. False if there are none. */
static bool search_values(const TestSearch *tests, const Block *block)
{
    const Decl *decl = tests->search->symbol->decl;
    guint before = tests->search->found.list->len;
    if (str_is(block->type.text, "variables"))
        search_arguments(tests->search, &block->body, PLACE_USE);
    if (str_is(block->type.text, "variable") && block->label_count == 1 &&
        str_equal(block->labels[0].text, decl->name))
        search_add(tests->search, name_inner_span(block->labels[0]), PLACE_USE);
    return tests->search->found.list->len > before;
}

static void search_run(const TestSearch *tests, const Block *run)
{
    Search *search = tests->search;
    search_body(search, &run->body, tests->reference, PLACE_USE);
    for (size_t i = 0; search->symbol->decl->kind == DECL_VARIABLE && i < run->body.block_count;
         i++)
        search_values(tests, &run->body.blocks[i]);
}

static void search_file(const TestSearch *tests, const Body *file)
{
    Search *search = tests->search;
    size_t runs = 0, others = 0;
    for (size_t i = 0; i < file->block_count; i++) {
        const Block *block = &file->blocks[i];
        bool is_wanted = is_wanted_run(tests, block);
        if (is_wanted)
            search_run(tests, block);
        runs += is_wanted;
        others += is_run(block) && !is_wanted;
    }
    /* What stands outside the runs is for all of them. */
    for (size_t i = 0; runs && i < file->block_count; i++) {
        const Block *block = &file->blocks[i];
        if (is_run(block))
            continue;
        search_body(search, &block->body, tests->reference, PLACE_USE);
        if (search->symbol->decl->kind == DECL_VARIABLE && search_values(tests, block) && others)
            search_doubt(search, block->header, "A test gives this value to another module too");
    }
}

void search_tests(Search *search, const char *folder, Str reference)
{
    visit_files((TestSearch){
        .search = search, .visit = search_file, .folder = folder, .reference = reference});
}

/* NULL if it names none. */
static const Module *overridden_module(const TestSearch *tests, const Block *override)
{
    const Expr *target = body_argument(&override->body, "target");
    Address address;
    Diags ignored = {0};
    bool is_valid =
        target && address_from_expr(tests->search->request->arena, target, &address, &ignored);
    diags_clear(&ignored);
    const Module *module = is_valid ? tests->inference->module : NULL;
    for (size_t i = 0; module && i < address.depth; i++) {
        const Decl *call = module_find(module, DECL_CALL, STR(""), address.modules[i].name);
        module = call ? call->called : NULL;
    }
    return module;
}

static void search_override(const TestSearch *tests, const Block *block)
{
    Search *search = tests->search;
    const Expr *outputs =
        str_is(block->type.text, "override_module") ? body_argument(&block->body, "outputs") : NULL;
    if (outputs && search_covers(search, overridden_module(tests, block)) &&
        !search_keys(search, outputs, search->symbol->decl->name, PLACE_USE) &&
        outputs->kind != EXPR_OBJECT)
        search_doubt(search, outputs->span, "The outputs are not written out in this override");
}

/* What a variables block gives goes on into a module. */
static void infer_block(Inference *inference, const Block *block)
{
    const Body *body = &block->body;
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (str_is(block->type.text, "variables"))
            infer_escaping(inference, body->attributes[i].value);
        else
            infer(inference, body->attributes[i].value);
    }
    for (size_t i = 0; i < body->block_count; i++)
        infer_block(inference, &body->blocks[i]);
}

/* Both `output` and each run of the module are an instance of it. */
static void infer_file(const TestSearch *tests, const Body *file)
{
    Inference inside = *tests->inference;
    const Type *outputs = type_of_instance(inside.analysis, inside.module);
    TypeMember *runs = NULL;
    size_t count = 0;
    for (size_t i = 0; i < file->block_count; i++) {
        if (is_wanted_run(tests, &file->blocks[i]))
            ARENA_APPEND(inside.arena, runs, count,
                         ((TypeMember){.name = file->blocks[i].labels[0].text, .type = outputs}));
    }
    if (count == 0)
        return;
    inference_bind(&inside, STR("run"), type_object(inside.arena, runs, count));
    Inference outside = inside;
    outside.module = NULL;
    inference_bind(&inside, STR("output"), outputs);

    for (size_t i = 0; i < file->block_count; i++) {
        const Block *block = &file->blocks[i];
        bool is_wanted = is_wanted_run(tests, block);
        infer_block(is_wanted ? &inside : &outside, block);
        search_override(tests, block);
        for (size_t j = 0; is_wanted && j < block->body.block_count; j++)
            search_override(tests, &block->body.blocks[j]);
    }
}

void search_test_reads(Search *search, const Inference *inference)
{
    visit_files((TestSearch){.search = search,
                             .visit = infer_file,
                             .folder = module_folder(search, inference->module),
                             .inference = inference});
}

static void doubt_if_rendered(const TestSearch *tests, const Body *file)
{
    const Source *source = file->span.source;
    g_autofree char *name = g_path_get_basename(tests->search->symbol->template);
    size_t at = str_find(source->text, str_of(name));
    if (at != STR_NOT_FOUND)
        search_doubt(tests->search, (Span){source, (uint32_t)at, (uint32_t)at},
                     "A test may render this template too");
}

void search_test_renderings(Search *search)
{
    visit_files((TestSearch){
        .search = search, .visit = doubt_if_rendered, .folder = search->project->folder});
}
