/* A configuration's test files, decoded. Everything lives in the arena that it was loaded into. */
#ifndef HCLRUN_TESTING_SUITE_H
#define HCLRUN_TESTING_SUITE_H

#include "config/config.h"
#include "engine/plan/planner.h"

#define DEFAULT_TEST_FOLDER "tests"
#define TEST_FOLDER_HELP "Where tests are, besides the configuration's folder (default tests)."

/* Which hosts the steps of a run may reach. */
typedef enum {
    HOSTS_UNSTATED, /* those on loopback; in a run that only plans, none */
    HOSTS_MOCK,
    HOSTS_REAL,
} TestHosts;

typedef enum {
    OVERRIDE_RESOURCE,
    OVERRIDE_DATA,
    OVERRIDE_MODULE,
    DEFAULTS_RESOURCE, /* mock_resource, of whose target only the type is set */
    DEFAULTS_DATA,
} OverrideKind;

typedef struct {
    OverrideKind kind;
    Address target;
    const Expr *values; /* or NULL */
    bool during_plan;   /* its values are known before the apply */
    Span span;
} Override;

typedef struct {
    Override *items;
    size_t count;
} Overrides;

/* A provider or mock_provider block. */
typedef struct {
    const Block *block;
    Str name;
    Str alias; /* or empty */
    bool is_mock;
    bool during_plan;
    Overrides overrides;
} TestProvider;

/* One of the file's providers, under the name that the configuration has for it. */
typedef struct {
    const TestProvider *provider;
    Str name;
    Str alias;
} PassedProvider;

/* An entry of expect_failures. */
typedef struct {
    DeclKind kind;
    Address address; /* only the name, unless it is a resource or data source */
    Span span;
} ExpectedFailure;

typedef struct {
    Str name;
    const Block *block;
    bool applies;
    PlanOptions plan;
    TestHosts hosts;
    const char *module_path; /* NULL for the configuration under test */
    Span module_span;
    Str state_key;         /* empty for the configuration under test, unless the run gives one */
    const Body *variables; /* or NULL */
    PassedProvider *providers;
    size_t provider_count;
    Overrides overrides;
    Conditions assertions;
    ExpectedFailure *expected;
    size_t expected_count;
} TestRun;

typedef struct {
    const char *name;
    bool is_in_test_folder;
    const Body *variables;  /* or NULL */
    const Module *declared; /* its variable blocks */
    TestProvider *providers;
    size_t provider_count;
    Overrides overrides;
    TestRun *runs;
    size_t run_count;
} TestFile;

typedef struct {
    const char *folder; /* that holds tests besides the configuration's own */
    TestFile *files;    /* by name */
    size_t count;
} TestSuite;

/* Reads the test files beside the configuration and in `folder`. Never NULL, but good for nothing
 * after an error. */
TestSuite *test_suite_load(Arena *arena, const LoadOptions *options, const char *folder,
                           Diags *diags);

/* By the ending of the name. */
bool is_test_file(const char *name);
bool is_mock_file(const char *name);

/* decode.c */
void test_file_decode(Arena *arena, const LoadOptions *options, const Body *body, TestFile *file,
                      Diags *diags);

/* NULL, with an error, if it cannot be read. Blocks that break the layout are left out. */
const Body *test_file_parse(Arena *arena, const LoadOptions *options, const char *name,
                            Diags *diags);

const TestRun *test_file_find_run(const TestFile *file, Str name);

/* The value of an argument in a variables block, which may be NULL. */
const Expr *variables_find(const Body *variables, Str name);

/* check.c */

/* Loads the modules that the runs name. With `names_too`, it also does test_run_check for every
 * run. Returns `config` with those among its `modules`, which is good only for finding providers.
 */
const Config *test_suite_check(Arena *arena, const TestSuite *suite, const Config *config,
                               bool names_too, Diags *diags);

/* Whether what the run asserts, expects and overrides is in `config`, which is the run's own. */
bool test_run_check(Arena *arena, const TestRun *run, const Config *config, Diags *diags);

/* Warns of each one whose target is not in `config`. */
void overrides_check(Arena *arena, const Overrides *overrides, const Config *config, Diags *diags);

const Decl *expected_failure_decl(const ExpectedFailure *expected, const Config *config);

/* Whether it is WORD.NAME, such as run.setup, which elsewhere would be a resource. */
static inline bool reference_starts_with(const Reference *reference, const char *word)
{
    return reference->kind == REFERENCE_RESOURCE && str_is(reference->root.text, word);
}

#endif
