/* A gRPC client for unary calls on a connected socket, over nghttp2. It never waits, and has one
 * user at a time. */
#ifndef HCLRUN_PROVIDERS_PLUGIN_GRPC_H
#define HCLRUN_PROVIDERS_PLUGIN_GRPC_H

#include "base/str.h"

enum {
    /* As much as Terraform and the providers take. */
    MAX_GRPC_MESSAGE = 256 << 20,

    GRPC_OK = 0,
    GRPC_UNIMPLEMENTED = 12,
    GRPC_NO_STATUS = -1, /* the call was cut short */
};

typedef struct Grpc Grpc;

typedef struct {
    /* Once `is_done`: */
    int status;
    GString *error;  /* the words that came with the status */
    GString *answer; /* see grpc_message */
    bool is_done;

    /* For grpc.c alone. */
    GString *request;
    size_t sent;
    int32_t stream;
} GrpcCall;

/* Takes over `socket`, which does not block. */
Grpc *grpc_new(int socket);
void grpc_free(Grpc *grpc);

/* `method` is such as /tfplugin6.Provider/ReadResource. The call is freed with grpc_end. */
GrpcCall *grpc_start(Grpc *grpc, const char *method, Str request);

/* Starts a call whose answers, however many, are dropped. */
void grpc_start_unheeded(Grpc *grpc, const char *method);

/* Cancels the call unless it is done, and frees it. */
void grpc_end(Grpc *grpc, GrpcCall *call);

/* The message of a call that ended with GRPC_OK. False if there is not exactly one. */
bool grpc_message(const GrpcCall *call, Str *message);

/* Reads and writes what the socket allows. False once the connection is lost. */
bool grpc_exchange(Grpc *grpc);

/* The events to poll the socket for. */
short grpc_events(const Grpc *grpc);

#endif
