/* ssh's KnownHostsCommand: a program that prints the known_hosts lines for a host. */
#ifndef HCLRUN_COMM_SSH_HOST_KEYS_KNOWN_HOSTS_COMMAND_H
#define HCLRUN_COMM_SSH_HOST_KEYS_KNOWN_HOSTS_COMMAND_H

#include "comm/job/error.h"
#include "comm/job/target.h"

/* Runs the hop's command, if it has one, and sets `hop->printed_keys`. As in ssh, that is done
 * before the handshake, with an empty `blob`, and again with the key that the server has proved. A
 * command that fails is an error, since it may have had the key that would refuse the host. */
bool known_hosts_command_run(Arena *arena, Hop *hop, Str blob, int cancel_fd, CommError *error);

#endif
