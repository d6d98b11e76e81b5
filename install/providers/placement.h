/* Checks a provider's package, and puts it in the working folder, by way of the plugin cache if
 * there is one. Nothing that fails a check is ever there. */
#ifndef HCLRUN_INSTALL_PROVIDERS_PLACEMENT_H
#define HCLRUN_INSTALL_PROVIDERS_PLACEMENT_H

#include "install/providers/origin.h"

/* In both, `entry` is what the lock file is to say. If it has checksums, the package must match
 * one. It gains those that are learnt. */

/* Links to the plugin cache's copy, if there is one that can be trusted. */
bool place_from_cache(Installer *installer, LockedProvider *entry);

/* Returns NULL, or what went wrong. `trust` is as in Package, or NULL if the offer has no package
 * for this platform. */
const char *place_offer(Installer *installer, const Offer *offer, LockedProvider *entry,
                        const char **trust);

#endif
