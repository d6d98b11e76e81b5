/* The base protocol: a Content-Length header, an empty line, and that many bytes. */
#ifndef HCLRUN_EDITOR_LSP_FRAMING_H
#define HCLRUN_EDITOR_LSP_FRAMING_H

#include "base/str.h"

#include <stdint.h>

enum {
    /* Clients send one or two short lines. */
    MAX_HEADER_SIZE = 8 << 10,
    /* A message holds at most one file, and editors give up on far smaller ones. */
    MAX_MESSAGE_SIZE = 64 << 20,
};

/* Start with `buffer` set. */
typedef struct {
    GString *buffer;
    size_t taken;
    uint64_t to_skip; /* of a message that is too large */
} Inbox;

typedef enum {
    INBOX_EMPTY,
    INBOX_MESSAGE,
    INBOX_BROKEN, /* `text` says why; the input after it is read as usual */
} InboxResult;

void inbox_add(Inbox *inbox, Str bytes);

/* `text` is good until the next inbox_add. */
InboxResult inbox_take(Inbox *inbox, Str *text);

void frame_append(GString *out, const GString *message);

#endif
