/* Uploads and downloads over SFTP, for Windows and for Unix hosts that offer nothing else. */
#ifndef HCLRUN_COMM_SFTP_SFTP_H
#define HCLRUN_COMM_SFTP_SFTP_H

#include "comm/job/chain.h"

/* Does the head job, which is a transfer, and fills in its result. */
void sftp_transfer(Chain *chain);

#endif
