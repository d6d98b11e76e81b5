/* What names mean in a test file: var.NAME, run.NAME and output.NAME, beside the module's own. */
#ifndef HCLRUN_TESTING_NAMES_H
#define HCLRUN_TESTING_NAMES_H

#include "config/inputs.h"
#include "engine/module_tree.h"
#include "testing/suite.h"

/* One for each file. Fill in from `arena` to `secrets`, and call test_names_start. */
typedef struct {
    Scope scope;
    Arena *arena;
    const TestFile *file;
    const Config *config;       /* under test, whose variables say how a flag's text is read */
    const InputSources *inputs; /* from flags, variable files and the environment */
    Secrets *secrets;

    Host host;
    GHashTable *values;  /* of the file's variables, by name; NULL while one is evaluated */
    GHashTable *outputs; /* of the runs so far, by name */
} TestNames;

void test_names_start(TestNames *names);

/* For what is evaluated before a run: variables, overrides and provider blocks. */
Evaluator test_names_evaluator(TestNames *names, Diags *diags);

/* The values of one run. */
typedef struct {
    Scope scope;
    TestNames *names;
    const Value *own;       /* of its variables block */
    const Value *inputs;    /* of its module's variables */
    const Value **as_given; /* these two are as in InputOptions */
    Span *given_at;
    /* The caller sets these once it has planned or applied. */
    ModuleInstance *root;
    const Value *outputs;
} RunNames;

/* False after an error. */
bool run_names_start(RunNames *run_names, TestNames *names, const TestRun *run,
                     const Config *config, Diags *diags);

/* For its assertions. */
Evaluator run_names_evaluator(RunNames *run_names, Diags *diags);

#endif
