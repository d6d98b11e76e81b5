#include "comm/ssh/transport/transport.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* libssh2 reads on for as long as there is input, heeding neither a deadline nor a cancel. A
     * login takes a few KiB, and OpenSSH's largest packet, for a banner, is 256 KiB. */
    MAX_LOGIN_BYTES = 512 << 10
};

void transport_end(Transport *transport, const char *reason)
{
    if (!transport->ending)
        transport->ending = g_strdup(reason);
}

static void keep_login_input(Transport *transport, const char *bytes, size_t count)
{
    g_string_append_len(transport->login_input, bytes, (gssize)count);
    if (transport->login_input->len > MAX_LOGIN_BYTES)
        transport_end(transport, "the server sends more than the limit of 512 KiB before a login");
}

/* Until it runs a command, sshd holds a small packet back while an earlier one is unacknowledged,
 * and Linux would put that off for 40 ms. The option does not last. */
static void acknowledge(int socket)
{
#ifdef TCP_QUICKACK
    setsockopt(socket, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
#else
    (void)socket;
#endif
}

static LIBSSH2_RECV_FUNC(receive)
{
    Transport *transport = *abstract;

    if (transport->is_aborted)
        return -ECONNABORTED;
    if (!transport->is_readable || transport->ending)
        return -EAGAIN;

    ssize_t count = recv(socket, buffer, length, flags);
    if (count > 0) {
        transport->activity++;
        if (!libssh2_userauth_authenticated(transport->session))
            keep_login_input(transport, buffer, (size_t)count);
        return count;
    }
    if (count == 0)
        transport_end(transport, "the server closed the connection");
    else if (errno != EAGAIN)
        transport_end(transport, strerror(errno));
    else
        acknowledge(socket);
    transport->is_readable = false;
    return -EAGAIN;
}

/* A broken socket swallows everything; reading finds out why, after what has already arrived. */
static size_t send_some(const Transport *transport, const char *bytes, size_t length)
{
    ssize_t count = send(transport->fd, bytes, length, MSG_NOSIGNAL);

    if (count >= 0)
        return (size_t)count;
    return errno == EAGAIN ? 0 : length;
}

static LIBSSH2_SEND_FUNC(transmit)
{
    Transport *transport = *abstract;

    (void)socket, (void)flags;
    size_t sent = transport->backlog->len ? 0 : send_some(transport, buffer, length);
    g_string_append_len(transport->backlog, (const char *)buffer + sent, (gssize)(length - sent));
    return (ssize_t)length;
}

static LIBSSH2_DISCONNECT_FUNC(hear_goodbye)
{
    char *text = g_strdup_printf("the server hung up with \"%.*s\"", message_len,
                                 message_len ? message : "");

    (void)session, (void)reason, (void)language, (void)language_len;
    transport_end(*abstract, text);
    g_free(text);
}

Transport *transport_new(int fd)
{
    Transport *transport = g_new0(Transport, 1);

    transport->fd = fd;
    transport->backlog = g_string_new(NULL);
    transport->login_input = g_string_new(NULL);
    transport->session = libssh2_session_init_ex(NULL, NULL, NULL, transport);
    g_assert(transport->session); /* only out of memory, which GLib treats the same way */
    libssh2_session_set_blocking(transport->session, false);
    libssh2_session_callback_set2(transport->session, LIBSSH2_CALLBACK_RECV,
                                  (libssh2_cb_generic *)receive);
    libssh2_session_callback_set2(transport->session, LIBSSH2_CALLBACK_SEND,
                                  (libssh2_cb_generic *)transmit);
    libssh2_session_callback_set2(transport->session, LIBSSH2_CALLBACK_DISCONNECT,
                                  (libssh2_cb_generic *)hear_goodbye);
    return transport;
}

void transport_free(Transport *transport)
{
    if (!transport)
        return;
    if (!transport->ending && libssh2_userauth_authenticated(transport->session))
        libssh2_session_disconnect(transport->session, "done");
    shutdown(transport->fd, SHUT_WR);
    transport->is_aborted = true; /* so that freeing cannot return EAGAIN */
    libssh2_session_free(transport->session);
    close(transport->fd);
    proxy_stop(transport->proxy, NULL);
    g_string_free(transport->backlog, true);
    g_string_free(transport->login_input, true);
    g_free(transport->ending);
    g_free(transport);
}

struct pollfd transport_watch(const Transport *transport, bool wants_input)
{
    short events = (short)((wants_input ? POLLIN : 0) | (transport->backlog->len ? POLLOUT : 0));

    return (struct pollfd){events && !transport->ending ? transport->fd : -1, events};
}

void transport_serve(Transport *transport, short revents)
{
    if (revents & ~POLLOUT)
        transport->is_readable = true;
    if (revents && transport->backlog->len) {
        size_t sent = send_some(transport, transport->backlog->str, transport->backlog->len);
        g_string_erase(transport->backlog, 0, (gssize)sent);
        transport->activity += sent > 0;
    }
}

bool transport_check(Transport *transport, ssize_t status)
{
    if (status < 0 && status != LIBSSH2_ERROR_EAGAIN) {
        transport_end(transport, transport_error(transport));
        transport->is_aborted = true;
    }
    return status >= 0;
}

const char *transport_error(const Transport *transport)
{
    char *text = NULL;

    libssh2_session_last_error(transport->session, &text, NULL, false);
    return text;
}
