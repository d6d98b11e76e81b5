/* Jobs on Unix hosts. */
#ifndef HCLRUN_COMM_POSIX_POSIX_H
#define HCLRUN_COMM_POSIX_POSIX_H

#include "comm/posix/shell.h"

enum {
    /* Up to here, a shell spells a file out faster than it starts a program to copy it. */
    POSIX_SMALL_FILE_SIZE = 16 << 10
};

/* files.sh and put_in_place.sh, for shell_send_library. */
extern const char posix_file_functions[];

/* Finishes the head, and as many jobs after it as can go through the same shell. */
void posix_run(Chain *chain);

/* Finishes the head, which is a command that reboots. */
void posix_reboot(Chain *chain);

/* Each takes the first job that the shell has not begun. False once the head has an error; the job
 * is otherwise finished or, if it is an upload or a call that only changes, due. */
bool posix_command(Shell *shell, const Job *job);
bool posix_upload(Shell *shell, const Job *job);
bool posix_download(Shell *shell, const Job *job);
bool posix_call(Shell *shell, const Job *job);

/* Begins an upload, or goes on with a call that has begun. Sends the transfer's settings, the
 * call's opening, and the files. */
bool posix_send_transfer(Shell *shell, const Job *job);

/* For a job that has begun: runs its command, and does not finish it. */
bool posix_run_command(Shell *shell, const Job *job);

/* For a job that has begun: sends a CALL_ASKS, and waits for all that it prints. */
bool posix_ask(Shell *shell, const JobCall *call, const Listener *listener);

#endif
