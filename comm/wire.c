#include "comm/wire.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

void wire_end(Wire *wire, const char *reason)
{
    if (!wire->ending)
        wire->ending = g_strdup(reason);
}

static LIBSSH2_RECV_FUNC(receive)
{
    Wire *wire = *abstract;

    if (wire->is_aborted)
        return -ECONNABORTED;
    if (!wire->is_readable || wire->ending)
        return -EAGAIN;

    ssize_t count = recv(socket, buffer, length, flags);
    if (count > 0) {
        wire->signs_of_life++;
        return count;
    }
    if (count == 0)
        wire_end(wire, "the server closed the connection");
    else if (errno != EAGAIN)
        wire_end(wire, g_strerror(errno));
    wire->is_readable = false;
    return -EAGAIN;
}

/* A broken socket swallows everything; reading finds out why, after what has already arrived. */
static size_t send_some(const Wire *wire, const char *bytes, size_t length)
{
    ssize_t count = send(wire->fd, bytes, length, MSG_NOSIGNAL);

    if (count >= 0)
        return (size_t)count;
    return errno == EAGAIN ? 0 : length;
}

static LIBSSH2_SEND_FUNC(transmit)
{
    Wire *wire = *abstract;
    size_t sent = wire->backlog->len ? 0 : send_some(wire, buffer, length);

    (void)socket, (void)flags;
    g_string_append_len(wire->backlog, (const char *)buffer + sent, (gssize)(length - sent));
    return (ssize_t)length;
}

static LIBSSH2_DISCONNECT_FUNC(hear_goodbye)
{
    char *text = g_strdup_printf("the server hung up with \"%.*s\"", message_len,
                                 message_len ? message : "");

    (void)session, (void)reason, (void)language, (void)language_len;
    wire_end(*abstract, text);
    g_free(text);
}

Wire *wire_new(int fd)
{
    Wire *wire = g_new0(Wire, 1);

    wire->fd = fd;
    wire->backlog = g_string_new(NULL);
    wire->session = libssh2_session_init_ex(NULL, NULL, NULL, wire);
    g_assert(wire->session); /* only out of memory, which GLib treats the same way */
    libssh2_session_set_blocking(wire->session, false);
    libssh2_session_callback_set2(wire->session, LIBSSH2_CALLBACK_RECV,
                                  (libssh2_cb_generic *)receive);
    libssh2_session_callback_set2(wire->session, LIBSSH2_CALLBACK_SEND,
                                  (libssh2_cb_generic *)transmit);
    libssh2_session_callback_set2(wire->session, LIBSSH2_CALLBACK_DISCONNECT,
                                  (libssh2_cb_generic *)hear_goodbye);
    return wire;
}

void wire_free(Wire *wire)
{
    if (!wire)
        return;
    if (!wire->ending && libssh2_userauth_authenticated(wire->session))
        libssh2_session_disconnect(wire->session, "done");
    shutdown(wire->fd, SHUT_WR);
    wire->is_aborted = true; /* so that freeing cannot return EAGAIN */
    libssh2_session_free(wire->session);
    close(wire->fd);
    g_string_free(wire->backlog, true);
    g_free(wire->ending);
    g_free(wire);
}

struct pollfd wire_watch(const Wire *wire, bool wants_input)
{
    short events = (short)((wants_input ? POLLIN : 0) | (wire->backlog->len ? POLLOUT : 0));

    return (struct pollfd){events && !wire->ending ? wire->fd : -1, events};
}

void wire_serve(Wire *wire, short revents)
{
    if (revents & ~POLLOUT)
        wire->is_readable = true;
    if (revents && wire->backlog->len) {
        size_t sent = send_some(wire, wire->backlog->str, wire->backlog->len);
        g_string_erase(wire->backlog, 0, (gssize)sent);
        wire->signs_of_life += sent > 0;
    }
}

const char *wire_error(const Wire *wire)
{
    char *text = NULL;

    libssh2_session_last_error(wire->session, &text, NULL, false);
    return text;
}
