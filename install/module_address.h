/* The sources of modules that are downloaded. Each text in these is followed by a NUL. */
#ifndef HCLRUN_INSTALL_MODULE_ADDRESS_H
#define HCLRUN_INSTALL_MODULE_ADDRESS_H

#include "base/str.h"

/* [HOST/]NAMESPACE/NAME/SYSTEM[//FOLDER] */
typedef struct {
    Str host;   /* in lower case; or empty */
    Str name;   /* the next three parts, which are safe in a URL */
    Str folder; /* or empty */
} RegistryModule;

bool registry_module_parse(Arena *arena, Str text, RegistryModule *module);

/* URL[//FOLDER][?archive=TYPE&checksum=sha256:HEX] */
typedef struct {
    const char *url; /* without those three */
    Str folder;      /* or empty */
    Str checksum;    /* or empty */
    bool is_archive; /* by its name's ending or the archive argument */
} ArchiveSource;

/* False unless it is an HTTP or HTTPS URL. It may be relative to `base`, if that is not NULL. */
bool archive_source_parse(Arena *arena, const char *base, Str text, ArchiveSource *source);

#endif
