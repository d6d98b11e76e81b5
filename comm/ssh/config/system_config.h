/* The system's ssh_config, in which a site may pin its hosts' keys, as FreeIPA does. */
#ifndef HCLRUN_COMM_SSH_CONFIG_SYSTEM_CONFIG_H
#define HCLRUN_COMM_SSH_CONFIG_SYSTEM_CONFIG_H

#include "base/str.h"

#define SYSTEM_SSH_FOLDER "/etc/ssh"
#define SYSTEM_SSH_CONFIG SYSTEM_SSH_FOLDER "/ssh_config"

typedef struct {
    /* Of the lines that pin keys, in included files too. Most systems have none, which spares
     * running ssh for each host. */
    size_t pin_count;
    const char *text;    /* in a form that can follow a user's file */
    const char *problem; /* why ssh would miss some of those lines in `text`; or NULL */
} SystemConfig;

SystemConfig system_config_read(Arena *arena);

#endif
