/* Which providers a configuration names, and which of them it cannot do without. */
#ifndef HCLRUN_INSTALL_PROVIDERS_USAGE_H
#define HCLRUN_INSTALL_PROVIDERS_USAGE_H

#include "config/config.h"
#include "install/installed.h"

/* A later one outweighs an earlier. */
typedef enum {
    USE_NONE, /* it is only required or configured */
    USE_BUILT_IN,
    USE_TERRAFORMS, /* its resources are external */
    USE_PROGRAM,
} ProviderUse;

/* What one module, or the state, has to do with one provider. */
typedef struct {
    const Module *module; /* NULL for the state */
    Str source;           /* as written */
    Str constraints;      /* the module's own, or empty */
    ProviderUse use;
    Span span;
} ProviderMention;

typedef struct {
    ProviderMention *mentions; /* in the order of Config.modules, and the state's last */
    size_t mention_count;
    ProviderNeed *needs; /* each provider with USE_PROGRAM, once */
    size_t need_count;
    bool is_complete; /* no state that is out of sight may need another */
} ProviderUsage;

/* What the state says. */
typedef struct {
    bool was_read;
    bool leaves_to_terraform;
    const Str *providers; /* as in ProviderRecord.config */
    size_t provider_count;
} RecordedUsage;

/* `config` has no damaged module, and needs no schemas. Reports invalid constraints. */
ProviderUsage provider_usage(Arena *arena, const Config *config, const RecordedUsage *recorded,
                             Diags *diags);

#endif
