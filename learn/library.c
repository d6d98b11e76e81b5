#include "learn/library.h"

#include <dlfcn.h>

void *library_symbol(Library *library, const char *name, Diags *diags)
{
    if (library->has_failed)
        return NULL;
    if (!library->handle)
        library->handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library->handle ? dlsym(library->handle, name) : NULL;
    if (!symbol) {
        library->has_failed = true;
        diag_hint(diag_error(diags, NO_SPAN, "learn needs %s: %s", library->file, dlerror()),
                  "On Debian, install %s.", library->package);
    }
    return symbol;
}
