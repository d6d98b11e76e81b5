/* Modules from registries, and archives at URLs. They go where Terraform puts them, and in its
 * list, so path.module is the same for both tools and either can use the other's. */
#ifndef HCLRUN_INSTALL_MODULES_H
#define HCLRUN_INSTALL_MODULES_H

#include "config/module_fetcher.h"
#include "install/installer.h"

/* It lives in the installer's arena. */
const ModuleFetcher *module_fetcher_new(Installer *installer);

#endif
