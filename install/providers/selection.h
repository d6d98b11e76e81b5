/* Chooses a version of each provider, installs it, and keeps the lock file. */
#ifndef HCLRUN_INSTALL_PROVIDERS_SELECTION_H
#define HCLRUN_INSTALL_PROVIDERS_SELECTION_H

#include "install/installer.h"
#include "install/providers/usage.h"

/* What is installed and locked already costs no request. The lock file is written only if all went
 * well, and something in it has changed. An entry goes once nothing mentions its provider. False
 * after an error. */
bool providers_install(Installer *installer, const ProviderUsage *usage);

#endif
