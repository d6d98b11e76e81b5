#include "workdir/provider_usage.h"

/* The next command reports whatever is wrong with the state. Init may be what mends it. */
static void read_recorded(Workdir *workdir, RecordedUsage *recorded)
{
    Diags *diags = workdir->diags, unshown = {0};
    bool leaves;
    workdir->diags = &unshown;
    if (workdir_open_state(workdir) && backend_leaves_to_terraform(&workdir->backend, &leaves)) {
        recorded->was_read = true;
        recorded->providers =
            backend_recorded_providers(&workdir->backend, &recorded->provider_count);
        recorded->leaves_to_terraform |= leaves;
    }
    workdir->diags = workdir->backend.diags = diags;
    diags_clear(&unshown);
}

static bool is_in_database(const Config *config)
{
    return config->backend && config->backend->label_count &&
           str_is(config->backend->labels[0].text, "pg");
}

ProviderUsage workdir_provider_usage(Workdir *workdir, bool reads_state, bool for_tests)
{
    RecordedUsage recorded = {.leaves_to_terraform = workdir->options.external_state};
    /* A database is not waited for where there is no sign of any provider. */
    if (reads_state && is_in_database(workdir->config) &&
        !g_file_test(DEPENDENCY_LOCK_FILE, G_FILE_TEST_EXISTS)) {
        Diags unshown = {0};
        reads_state =
            provider_usage(workdir->arena, workdir->config, &recorded, &unshown).need_count;
        diags_clear(&unshown);
    }
    if (reads_state)
        read_recorded(workdir, &recorded);
    if (for_tests && recorded.leaves_to_terraform) {
        recorded.leaves_to_terraform = false;
        recorded.was_read = false; /* Terraform's was not, and may need more of the lock file */
    }
    return provider_usage(workdir->arena, workdir->config, &recorded, workdir->diags);
}
