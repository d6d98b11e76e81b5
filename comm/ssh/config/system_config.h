/* The system's ssh_config, in which a site may pin its hosts' keys, as FreeIPA does. */
#ifndef HCLRUN_COMM_SSH_CONFIG_SYSTEM_CONFIG_H
#define HCLRUN_COMM_SSH_CONFIG_SYSTEM_CONFIG_H

#include "base/str.h"

#define SYSTEM_SSH_FOLDER "/etc/ssh"
#define SYSTEM_SSH_CONFIG SYSTEM_SSH_FOLDER "/ssh_config"

/* Its text, in a form that can follow a user's file. NULL if neither it nor a file that it includes
 * has a line that pins keys: most have none, which spares running ssh for each host. */
const char *system_config_with_pins(Arena *arena);

#endif
