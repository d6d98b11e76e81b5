/* A run's mocks and overrides. They work by editing its Config, which is loaded for it alone, so
 * the engine plans and applies as it always does. */
#ifndef HCLRUN_TESTING_MOCKS_H
#define HCLRUN_TESTING_MOCKS_H

#include "base/file_tree.h"
#include "testing/mock_objects.h"
#include "testing/names.h"

/* An override, or a type's defaults, evaluated. */
typedef struct {
    const Override *override;
    const TestProvider *provider; /* the mock_provider that holds it; or NULL */
    const Value *values;          /* or NULL */
    const Diags *problems;        /* in evaluating them */
} MockValues;

/* Fill in the first five. */
typedef struct {
    Arena *arena;
    const TestRun *run;
    TestHosts hosts;
    MockObjects *made;
    WriteGuard *write_guard;

    const Config *config;
    const Block **blocks; /* for each of the run's providers, like the next */
    const Diags **block_problems;
    MockValues *values; /* the strongest first */
    size_t value_count;
    GHashTable *types;   /* those of mock_type_of, by the real one */
    const Value **facts; /* for Run.mock_facts */
    Str seed;
} Mocks;

/* Evaluates the overrides, and sets the provider blocks in `options`. What fails is reported only
 * if the module turns out to use it, since a setup run comes before the outputs that they may need.
 */
void mocks_prepare(Mocks *mocks, TestNames *names, LoadOptions *options);

/* Edits what was loaded with those options. False after an error. */
bool mocks_install(Mocks *mocks, Config *config, Diags *diags);

/* For Run.overridden_outputs. `context` is the Mocks. */
const Value *mocks_module_outputs(void *context, const Module *module, const Address *address);

/* What is given for the instance at `address`, whose provider is `provider` if that is a mock; or
 * NULL. With `any_key`, for some instance of its block. */
const MockValues *mocks_find(const Mocks *mocks, const TestProvider *provider,
                             const Address *address, bool any_key);

/* The mock_provider that serves the block, or NULL. */
const TestProvider *mocks_provider_of(const Mocks *mocks, const Decl *decl);

/* With no keys. */
Address decl_address(Arena *arena, const Decl *decl);

/* mock_provider.c: types and providers whose calls a mock answers, or else passes on. */
const ResourceType *mock_type_of(Mocks *mocks, const ResourceType *real,
                                 const TestProvider *provider);
const ProviderSchema *mock_provider_new(Mocks *mocks, const ProviderSchema *real,
                                        const TestProvider *provider);
const Catalog *mock_catalog_new(Mocks *mocks, const Catalog *real);

/* mock_steps.c: keeps steps from their hosts. `is_mock` is by Decl.order. */
void mocks_hold_steps(const Mocks *mocks, const bool *is_mock, Diags *diags);

#endif
