/* The libraries that only `learn` needs, loaded when it does, so that no other start pays. */
#ifndef HCLRUN_LEARN_LIBRARY_H
#define HCLRUN_LEARN_LIBRARY_H

#include "base/diag.h"

typedef struct {
    const char *file;    /* "libseccomp.so.2" */
    const char *package; /* Debian's */
    void *handle;
    bool has_failed;
} Library;

/* Loads the library if need be. NULL after a failure, of which only the first is reported. */
void *library_symbol(Library *library, const char *name, Diags *diags);

/* A function that the library's header declares, with its type. */
#define LIBRARY_FUNCTION(library, name, diags)                                                     \
    ((__typeof__(name) *)library_symbol((library), #name, (diags)))

#endif
