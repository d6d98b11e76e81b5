#include "editor/lsp/framing.h"

void inbox_add(Inbox *inbox, Str bytes)
{
    g_string_erase(inbox->buffer, 0, (gssize)inbox->taken);
    inbox->taken = 0;
    size_t skipped = (size_t)MIN(inbox->to_skip, bytes.len);
    inbox->to_skip -= skipped;
    str_append(inbox->buffer, str_from(bytes, skipped));
}

/* The name may stand anywhere: after a message with a wrong length, the rest of it comes first. */
static bool find_length(Str header, guint64 *length)
{
    Str name = STR("content-length:");
    for (; header.len >= name.len; header = str_from(header, 1)) {
        if (g_ascii_strncasecmp(header.ptr, name.ptr, name.len) != 0)
            continue;
        Str rest = str_from(header, name.len);
        Str line = STR("");
        str_next(&rest, '\n', &line);
        g_autofree char *digits = g_strstrip(g_strndup(line.ptr, line.len));
        return g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT64, length, NULL);
    }
    return false;
}

InboxResult inbox_take(Inbox *inbox, Str *text)
{
    Str rest = {inbox->buffer->str + inbox->taken, inbox->buffer->len - inbox->taken};
    Str blank_line = STR("\r\n\r\n");
    size_t header = str_find(str_slice(rest, 0, MIN(rest.len, MAX_HEADER_SIZE)), blank_line);
    if (header == STR_NOT_FOUND) {
        if (rest.len < MAX_HEADER_SIZE)
            return INBOX_EMPTY;
        /* The second half may hold the start of a real header. */
        inbox->taken += MAX_HEADER_SIZE / 2;
        *text = STR("The message's header does not end within the limit of 8 KiB");
        return INBOX_BROKEN;
    }

    Str content = str_from(rest, header + blank_line.len);
    guint64 length;
    if (!find_length(str_slice(rest, 0, header), &length)) {
        inbox->taken += rest.len - content.len;
        *text = STR("The message has no valid Content-Length");
        return INBOX_BROKEN;
    }
    if (length <= MAX_MESSAGE_SIZE && length > content.len)
        return INBOX_EMPTY;

    size_t present = (size_t)MIN(length, content.len);
    inbox->taken += rest.len - content.len + present;
    inbox->to_skip = length - present;
    if (length > MAX_MESSAGE_SIZE) {
        *text = STR("The message is larger than the limit of 64 MiB");
        return INBOX_BROKEN;
    }
    *text = str_slice(content, 0, present);
    return INBOX_MESSAGE;
}

void frame_append(GString *out, const GString *message)
{
    g_string_append_printf(out, "Content-Length: %zu\r\n\r\n", message->len);
    g_string_append_len(out, message->str, (gssize)message->len);
}
