/* Finds private keys by their form, so they are masked though nothing marked them sensitive: PEM,
 * OpenSSH, PGP, ssh.com and PuTTY files, and the base64 of a PEM or OpenSSH file. */
#ifndef HCLRUN_MASK_PRIVATE_KEYS_H
#define HCLRUN_MASK_PRIVATE_KEYS_H

#include "mask/ranges.h"

/* Starts zeroed, and carries a key over from one line of output to the next. */
typedef struct {
    size_t gap_left; /* bytes that may pass before more of the key comes; 0 outside a key */
    bool is_encoded; /* the whole file is in base64, so no END line closes it */
    bool after_full_line;
} KeyScanner;

/* Adds to `found` the parts of keys that start before `end`. BEGIN and END lines stay readable. */
void private_keys_find(KeyScanner *scanner, Str text, size_t end, Ranges *found);

#endif
