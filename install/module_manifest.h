/* .terraform/modules/modules.json: which module is in which folder. */
#ifndef HCLRUN_INSTALL_MODULE_MANIFEST_H
#define HCLRUN_INSTALL_MODULE_MANIFEST_H

#include "base/str.h"

typedef struct {
    Str key;
    Str source;
    Str version; /* or empty */
    Str folder;  /* empty to have no entry of that key */
} ManifestEntry;

/* Replaces the entry of that key, and keeps the others. Returns NULL, or what went wrong. */
const char *module_manifest_put(Arena *arena, const ManifestEntry *entry);

#endif
