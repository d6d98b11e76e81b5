/* The arguments of the backend block, with what `init -backend-config` has put over them. */
#ifndef HCLRUN_STATE_BACKEND_SETTINGS_H
#define HCLRUN_STATE_BACKEND_SETTINGS_H

#include "base/json.h"
#include "config/config.h"

typedef struct {
    Str type;           /* "pg", "s3", "cloud"...; "local" if there is no block */
    const Block *block; /* or NULL */
    const Json *given;  /* an object of the values from init; or NULL */
} BackendSettings;

/* Whether hclrun can keep a state in a backend of this type. */
bool backend_is_supported(Str type);

/* Takes the values from hclrun's last init in this folder, or failing that from Terraform's. */
bool backend_settings_read(Arena *arena, const Config *config, BackendSettings *settings,
                           Diags *diags);

/* The type of backend that the last `terraform init` in this folder set up; or empty. */
Str backend_type_of_terraform(Arena *arena);

/* The value from init, or else the block's, or else `fallback`. */
const char *backend_setting(Arena *arena, const BackendSettings *settings, const char *name,
                            const char *fallback, Diags *diags);

typedef struct {
    const char **flags; /* of -backend-config: each NAME=VALUE, a file of such, or empty */
    size_t flag_count;
    bool reconfigure; /* they may differ from the last init's, and none drops those */
} BackendInit;

/* Keeps the values for later commands. */
bool backend_settings_init(Arena *arena, const Config *config, const BackendInit *init,
                           Diags *diags);

#endif
