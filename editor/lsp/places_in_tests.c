/* The places in test files where a declaration is named. */
#include "editor/lsp/places.h"
#include "editor/lsp/test_files.h"
#include "editor/paths.h"
#include "testing/suite.h"

typedef struct {
    Search *search;
    const char *root;   /* the folder that the tests are run in */
    const char *folder; /* of the module that the runs of interest run */
    Str reference;      /* as such a run names the declaration */
} TestSearch;

static bool is_run(const Block *block)
{
    return str_is(block->type.text, "run") && block->label_count == 1;
}

static bool runs_folder(const TestSearch *tests, const Block *run)
{
    Arena *arena = tests->search->request->arena;
    const char *source = str_copy(arena, test_run_source(run)).ptr;
    return strcmp(path_absolute(arena, tests->root, source), tests->folder) == 0;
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

static void search_run(const TestSearch *tests, const Body *file, const Block *run)
{
    Search *search = tests->search;
    const Decl *decl = search->symbol->decl;
    search_body(search, &run->body, tests->reference);
    for (size_t i = 0; decl->kind == DECL_VARIABLE && i < run->body.block_count; i++)
        search_values(tests, &run->body.blocks[i]);
    if (str_starts_with(tests->reference, STR("output.")))
        search_body(search, file,
                    str_printf(search->request->arena, "run.%.*s.%.*s",
                               STR_ARG(run->labels[0].text), STR_ARG(decl->name)));
}

static void search_file(const TestSearch *tests, const Body *file)
{
    Search *search = tests->search;
    size_t runs = 0, others = 0;
    for (size_t i = 0; i < file->block_count; i++) {
        const Block *block = &file->blocks[i];
        bool is_wanted = is_run(block) && runs_folder(tests, block);
        if (is_wanted)
            search_run(tests, file, block);
        runs += is_wanted;
        others += is_run(block) && !is_wanted;
    }
    /* What stands outside the runs is for all of them. */
    for (size_t i = 0; runs && i < file->block_count; i++) {
        const Block *block = &file->blocks[i];
        if (is_run(block))
            continue;
        search_body(search, &block->body, tests->reference);
        if (search->symbol->decl->kind == DECL_VARIABLE && search_values(tests, block) && others)
            search_doubt(search, block->header, "A test gives this value to another module too");
    }
}

static void search_folder(const TestSearch *tests, const char *folder)
{
    const Request *request = tests->search->request;
    Arena *arena = request->arena;
    g_autoptr(GPtrArray) paths = session_files(request->session, arena, folder, path_is_test);
    for (guint i = 0; i < paths->len; i++) {
        const Source *source = session_read(request->session, arena, paths->pdata[i]);
        Diags errors = {0};
        if (source)
            search_file(tests, test_parse(arena, request->session->catalog, source, &errors));
        if (errors.error_count &&
            str_find(source->text, tests->search->symbol->decl->name) != STR_NOT_FOUND)
            search_doubt(tests->search, errors.items[0]->span, "A test file has an error");
        diags_clear(&errors);
    }
}

static void search_tests(const TestSearch *tests)
{
    search_folder(tests, tests->root);
    search_folder(tests,
                  path_absolute(tests->search->request->arena, tests->root, DEFAULT_TEST_FOLDER));
}

void search_own_tests(Search *search)
{
    Arena *arena = search->request->arena;
    TestSearch tests = {.search = search,
                        .root = search->folder,
                        .folder = search->folder,
                        .reference = decl_reference(arena, search->symbol->decl)};
    /* It may be the helper module of a configuration above it. */
    for (int distance = 0; distance <= MAX_CALLER_DISTANCE; distance++) {
        search_tests(&tests);
        tests.root = path_absolute(arena, tests.root, "..");
    }
}

void search_callers_tests(Search *search, const Decl *decl)
{
    TestSearch tests = {.search = search,
                        .root = search->project->folder,
                        .folder = search->project->folder,
                        .reference = decl->address};
    if (decl->kind == DECL_OUTPUT)
        tests.reference = str_printf(search->request->arena, "%.*s.%.*s",
                                     STR_ARG(decl->module->call->address), STR_ARG(decl->name));
    if (decl->kind != DECL_VARIABLE && decl->kind != DECL_LOCAL)
        search_tests(&tests);
}
