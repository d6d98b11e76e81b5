/* Where providers come from: a folder mirror, a network mirror or a registry. */
#ifndef HCLRUN_INSTALL_PROVIDERS_ORIGIN_H
#define HCLRUN_INSTALL_PROVIDERS_ORIGIN_H

#include "install/installer.h"
#include "install/platform.h"
#include "install/transfer/staging.h"

/* A version that an origin has. */
typedef struct {
    const InstallMethod *method;
    ProviderSource source; /* with the host under which the origin has it */
    Str version;
} Offer;

typedef struct {
    Offer *items;
    size_t count;
} Offers;

/* Adds `asked` with that version, unless it is no valid one. */
void offers_add(Arena *arena, Offers *offers, const Offer *asked, Str version);

/* An offer's package for this platform. If there is one, one of the first three is set. */
typedef struct {
    const char *folder;  /* unpacked, on this machine */
    const char *archive; /* a zip on this machine */
    const char *url;     /* of a zip */
    Checksums expected;  /* one must match, if there are any */
    Checksums vouched;   /* of all platforms' packages, for the lock file */
    const char *trust;   /* for the user: "signed by the key 34365D9472D7468F" */
} Package;

/* Both return NULL, or what went wrong. To lack a provider or a package is not wrong. */
typedef struct {
    /* `asked` has no version. */
    const char *(*list)(Installer *installer, const Offer *asked, Offers *offers);
    const char *(*locate)(Installer *installer, const Offer *offer, const Staging *staging,
                          Package *package);
} Origin;

extern const Origin folder_mirror, network_mirror, provider_registry;

const Origin *origin_of(const InstallMethod *method);

#endif
