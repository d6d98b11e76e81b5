/* What one `hclrun init` works with, whether it installs modules or providers. */
#ifndef HCLRUN_INSTALL_INSTALLER_H
#define HCLRUN_INSTALL_INSTALLER_H

#include "base/json.h"
#include "install/cli_config.h"
#include "install/dependency_lock.h"
#include "install/transfer/http.h"

typedef struct {
    /* A line for the user. `code` is its message_code in Terraform's JSON events. */
    void (*say)(void *context, const char *code, Str message);
    /* How far a download is, as in HttpRequest; and then that it is over, well or badly. */
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void (*progress_end)(void *context);
    void *context;
} InstallObserver;

/* Start with the fields up to `observer` set. It works in the working folder. */
typedef struct {
    Arena *arena;
    Diags *diags;
    bool upgrade;                /* choose versions again */
    bool keeps_lock;             /* -lockfile=readonly */
    const char **plugin_folders; /* if there are any, providers come from these alone */
    size_t plugin_folder_count;
    InstallObserver observer;

    DependencyLock *lock;
    const CliConfig *cli_config;
    Http *http;
    GHashTable *services; /* what has been discovered, by "HOST SERVICE" */
    GHashTable *listings; /* modules' versions, by URL */
    GHashTable *modules;  /* the folders that this run has filled, by module and version */
} Installer;

/* Reads the lock file and the CLI configuration, once. Nothing calls it until there is something to
 * install. False after an error, which is reported once. */
bool installer_prepare(Installer *installer);
bool installer_read_lock(Installer *installer); /* only the first */

/* The registry of an address that names none: the lock file's, or else OpenTofu's. */
Str installer_default_host(const Installer *installer);

void installer_say(Installer *installer, const char *code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* These return NULL, or sentences on what went wrong. */

/* The base URL of a service of `host`, such as providers.v1. It ends in a slash. */
const char *installer_discover(Installer *installer, Str host, const char *service,
                               const char **url);

/* Asks with the token of `host`, if there is one. A status of 404 is no problem. */
const char *installer_ask(Installer *installer, Str host, const char *url, HttpAnswer *answer);

/* The same for a JSON object, which is NULL after a 404. */
const char *installer_ask_json(Installer *installer, Str host, const char *url, HttpAnswer *answer,
                               const Json **json);

/* Downloads to the file `path`, with no token, and shows the progress. */
const char *installer_download(Installer *installer, const char *url, const char *path);

#endif
