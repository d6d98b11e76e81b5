#include "providers/plugin/grpc.h"

#include <errno.h>
#include <nghttp2/nghttp2.h>
#include <openssl/crypto.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* Before each message: whether it is compressed, and its length in four bytes. */
    PREFIX_SIZE = 5,
    WINDOW_SIZE = 16 << 20,
};

struct Grpc {
    nghttp2_session *session;
    int socket;
};

static ssize_t send_bytes(G_GNUC_UNUSED nghttp2_session *session, const uint8_t *bytes, size_t size,
                          G_GNUC_UNUSED int flags, void *data)
{
    const Grpc *grpc = data;
    ssize_t sent = send(grpc->socket, bytes, size, MSG_NOSIGNAL);
    if (sent >= 0)
        return sent;
    return errno == EAGAIN ? NGHTTP2_ERR_WOULDBLOCK : NGHTTP2_ERR_CALLBACK_FAILURE;
}

static ssize_t receive_bytes(G_GNUC_UNUSED nghttp2_session *session, uint8_t *bytes, size_t size,
                             G_GNUC_UNUSED int flags, void *data)
{
    const Grpc *grpc = data;
    ssize_t received = recv(grpc->socket, bytes, size, 0);
    if (received > 0)
        return received;
    return received < 0 && errno == EAGAIN ? NGHTTP2_ERR_WOULDBLOCK : NGHTTP2_ERR_EOF;
}

static int take_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                       size_t name_size, const uint8_t *value, size_t value_size,
                       G_GNUC_UNUSED uint8_t flags, G_GNUC_UNUSED void *data)
{
    GrpcCall *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    Str key = {(const char *)name, name_size};
    const char *text = (const char *)value; /* nghttp2 ends it with a NUL */
    if (call && str_is(key, "grpc-status")) {
        call->status = (int)strtol(text, NULL, 10);
    } else if (call && str_is(key, "grpc-message")) {
        g_autofree char *decoded = g_uri_unescape_segment(text, text + value_size, NULL);
        g_string_assign(call->error, decoded ? decoded : text);
    }
    return 0;
}

static int take_data(nghttp2_session *session, G_GNUC_UNUSED uint8_t flags, int32_t stream,
                     const uint8_t *bytes, size_t size, G_GNUC_UNUSED void *data)
{
    GrpcCall *call = nghttp2_session_get_stream_user_data(session, stream);
    if (!call)
        return 0;
    if (call->answer->len + size <= PREFIX_SIZE + MAX_GRPC_MESSAGE) {
        str_append(call->answer, (Str){(const char *)bytes, size});
        return 0;
    }
    g_string_printf(call->error, "its answer is past the limit of %d MiB", MAX_GRPC_MESSAGE >> 20);
    call->is_done = true;
    nghttp2_session_set_stream_user_data(session, stream, NULL);
    return nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, stream, NGHTTP2_CANCEL);
}

static int end_stream(nghttp2_session *session, int32_t stream, G_GNUC_UNUSED uint32_t error,
                      G_GNUC_UNUSED void *data)
{
    GrpcCall *call = nghttp2_session_get_stream_user_data(session, stream);
    if (call)
        call->is_done = true;
    return 0;
}

/* A stream that has no call sends an empty message. */
static ssize_t give_request(nghttp2_session *session, int32_t stream, uint8_t *bytes, size_t room,
                            uint32_t *flags, G_GNUC_UNUSED nghttp2_data_source *source,
                            G_GNUC_UNUSED void *data)
{
    GrpcCall *call = nghttp2_session_get_stream_user_data(session, stream);
    if (!call) {
        if (room < PREFIX_SIZE)
            return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
        *flags |= NGHTTP2_DATA_FLAG_EOF;
        memset(bytes, 0, PREFIX_SIZE);
        return PREFIX_SIZE;
    }
    size_t size = MIN(room, call->request->len - call->sent);
    memcpy(bytes, call->request->str + call->sent, size);
    call->sent += size;
    if (call->sent == call->request->len)
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    return (ssize_t)size;
}

Grpc *grpc_new(int socket)
{
    Grpc *grpc = g_new0(Grpc, 1);
    grpc->socket = socket;

    nghttp2_session_callbacks *callbacks;
    if (nghttp2_session_callbacks_new(&callbacks) != 0)
        g_error("out of memory");
    nghttp2_session_callbacks_set_send_callback(callbacks, send_bytes);
    nghttp2_session_callbacks_set_recv_callback(callbacks, receive_bytes);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, take_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, take_data);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, end_stream);
    if (nghttp2_session_client_new(&grpc->session, callbacks, grpc) != 0)
        g_error("out of memory");
    nghttp2_session_callbacks_del(callbacks);

    nghttp2_settings_entry window = {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_SIZE};
    nghttp2_submit_settings(grpc->session, NGHTTP2_FLAG_NONE, &window, 1);
    nghttp2_session_set_local_window_size(grpc->session, NGHTTP2_FLAG_NONE, 0, WINDOW_SIZE);
    return grpc;
}

void grpc_free(Grpc *grpc)
{
    if (!grpc)
        return;
    nghttp2_session_del(grpc->session);
    close(grpc->socket);
    g_free(grpc);
}

static nghttp2_nv header(const char *name, const char *value)
{
    return (nghttp2_nv){.name = (uint8_t *)name,
                        .value = (uint8_t *)value,
                        .namelen = strlen(name),
                        .valuelen = strlen(value)};
}

static int32_t submit(Grpc *grpc, const char *method, GrpcCall *call)
{
    nghttp2_nv headers[] = {
        header(":method", "POST"),
        header(":scheme", "http"),
        header(":path", method),
        header(":authority", "localhost"),
        header("content-type", "application/grpc"),
        header("te", "trailers"),
    };
    return nghttp2_submit_request(grpc->session, NULL, headers, G_N_ELEMENTS(headers),
                                  &(nghttp2_data_provider){.read_callback = give_request}, call);
}

GrpcCall *grpc_start(Grpc *grpc, const char *method, Str request)
{
    GrpcCall *call = g_new0(GrpcCall, 1);
    call->status = GRPC_NO_STATUS;
    call->error = g_string_new(NULL);
    call->answer = g_string_new(NULL);
    call->request = g_string_sized_new(PREFIX_SIZE + request.len);

    uint32_t length = GUINT32_TO_BE((uint32_t)request.len);
    g_string_append_c(call->request, '\0');
    str_append(call->request, (Str){(const char *)&length, sizeof length});
    str_append(call->request, request);

    call->stream = submit(grpc, method, call);
    if (call->stream < 0) {
        g_string_assign(call->error, nghttp2_strerror(call->stream));
        call->is_done = true;
    }
    return call;
}

void grpc_start_unheeded(Grpc *grpc, const char *method)
{
    submit(grpc, method, NULL);
}

static void wipe(GString *buffer)
{
    OPENSSL_cleanse(buffer->str, buffer->len);
    g_string_free(buffer, TRUE);
}

void grpc_end(Grpc *grpc, GrpcCall *call)
{
    if (!call->is_done) {
        nghttp2_session_set_stream_user_data(grpc->session, call->stream, NULL);
        nghttp2_submit_rst_stream(grpc->session, NGHTTP2_FLAG_NONE, call->stream, NGHTTP2_CANCEL);
    }
    wipe(call->request);
    wipe(call->answer);
    wipe(call->error);
    g_free(call);
}

bool grpc_message(const GrpcCall *call, Str *message)
{
    const GString *answer = call->answer;
    uint32_t length;
    if (answer->len < PREFIX_SIZE || answer->str[0] != 0)
        return false;
    memcpy(&length, answer->str + 1, sizeof length);
    *message = str_from((Str){answer->str, answer->len}, PREFIX_SIZE);
    return message->len == GUINT32_FROM_BE(length);
}

bool grpc_exchange(Grpc *grpc)
{
    return nghttp2_session_recv(grpc->session) == 0 && nghttp2_session_send(grpc->session) == 0 &&
           (nghttp2_session_want_read(grpc->session) || nghttp2_session_want_write(grpc->session));
}

short grpc_events(const Grpc *grpc)
{
    return POLLIN | (nghttp2_session_want_write(grpc->session) ? POLLOUT : 0);
}
