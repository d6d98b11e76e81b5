/* After an interrupt, a reader that has paused, such as a pager, must not keep hclrun from ending
 * what it runs. So a stream that would block goes to a temporary file from then on. At exit the
 * reader gets what is in it, unless it is still not reading. */
#ifndef HCLRUN_CLI_STALLED_OUTPUT_H
#define HCLRUN_CLI_STALLED_OUTPUT_H

/* Call it before the other. A second call does nothing. */
void stalled_output_prepare(void);

/* Looks at stdout and stderr now, and then every second. A signal handler may call it. */
void stalled_output_watch(void);

#endif
