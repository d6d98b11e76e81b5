/* Jobs on a Windows host. Files go over SFTP. Commands are uploaded as a script, run through the
 * server's default shell, which may be cmd.exe or PowerShell, and removed. */
#ifndef HCLRUN_COMM_WINDOWS_WINDOWS_H
#define HCLRUN_COMM_WINDOWS_WINDOWS_H

#include "comm/job/chain.h"

/* Does the head job, and fills in its result. */
void windows_run(Chain *chain);

#endif
