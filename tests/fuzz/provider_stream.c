/* What a provider sends on its socket, while two calls wait: HTTP/2, with gRPC in it. */
#include "providers/plugin/grpc.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    MAX_SENT = 32 << 10 /* which a socket takes without a reader */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int sockets[2];
    if (size > MAX_SENT || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets) != 0)
        return 0;
    Grpc *grpc = grpc_new(sockets[0]);
    GrpcCall *calls[] = {grpc_start(grpc, "/a/First", STR("one")),
                         grpc_start(grpc, "/a/Second", STR(""))};
    grpc_start_unheeded(grpc, "/a/Stream");
    grpc_exchange(grpc);
    if (write(sockets[1], data, size) != (ssize_t)size || shutdown(sockets[1], SHUT_WR) != 0)
        abort();
    grpc_exchange(grpc);

    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        Str message;
        if (calls[i]->is_done && calls[i]->status == GRPC_OK && grpc_message(calls[i], &message) &&
            message.len > size)
            abort();
        grpc_end(grpc, calls[i]);
    }
    grpc_free(grpc);
    close(sockets[1]);
    return 0;
}
