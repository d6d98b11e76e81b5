#include "comm/ssh/login/agent.h"

#include "keys/private_key.h"
#include "keys/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    SUCCESS = 6,
    REQUEST_IDENTITIES = 11,
    IDENTITIES_ANSWER = 12,
    SIGN_REQUEST = 13,
    SIGN_RESPONSE = 14,
    EXTENSION = 27,
    FLAG_RSA_SHA2_256 = 2,
    FLAG_RSA_SHA2_512 = 4,
    MAX_ANSWER = 256 << 10, /* as in OpenSSH */
};

int agent_connect(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (!path ||
        g_strlcpy(address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path)
        return -1;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0) {
        close(fd);
        return -1;
    }
    fcntl(fd, F_SETFL, O_NONBLOCK);
    return fd;
}

/* Sends (POLLOUT) or receives (POLLIN) all of `length` bytes. */
static bool carry(const Agent *agent, short direction, char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        struct pollfd fds[] = {{agent->fd, direction}, {agent->cancel_fd, POLLIN}};
        poll(fds, G_N_ELEMENTS(fds), -1);
        ssize_t count = direction == POLLIN
                            ? recv(agent->fd, bytes + done, length - done, 0)
                            : send(agent->fd, bytes + done, length - done, MSG_NOSIGNAL);
        if (fds[1].revents || count == 0 || (count < 0 && errno != EAGAIN))
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

/* The rest of the answer if it is of the `expected` type, and otherwise nothing. */
static Wire ask(const Agent *agent, const GString *request, uint8_t expected)
{
    GString *packet = wire_buffer(agent->arena);
    char header[4];

    wire_put_string(packet, wire_written(request));
    if (!carry(agent, POLLOUT, packet->str, packet->len) ||
        !carry(agent, POLLIN, header, sizeof header))
        return (Wire){0};

    uint32_t length = wire_u32(&(Wire){{header, sizeof header}});
    char *body = length <= MAX_ANSWER ? arena_alloc(agent->arena, length, 1) : NULL;
    Wire answer = {{body, length}};
    return body && carry(agent, POLLIN, body, length) && wire_u8(&answer) == expected ? answer
                                                                                      : (Wire){0};
}

const AgentKey *agent_keys(const Agent *agent, size_t *count)
{
    GString *request = wire_buffer(agent->arena);
    AgentKey *keys = NULL;

    wire_put_u8(request, REQUEST_IDENTITIES);
    Wire answer = ask(agent, request, IDENTITIES_ANSWER);
    *count = 0;
    for (uint32_t left = wire_u32(&answer); left && !answer.failed; left--) {
        AgentKey key = {wire_string(&answer)};
        key.comment = wire_string(&answer);
        if (!answer.failed)
            ARENA_APPEND(agent->arena, keys, *count, key);
    }
    return keys;
}

Str agent_sign(const Agent *agent, Str key, Str algorithm, Str data)
{
    GString *request = wire_buffer(agent->arena);

    wire_put_u8(request, SIGN_REQUEST);
    wire_put_string(request, key);
    wire_put_string(request, data);
    wire_put_u32(request, str_starts_with(algorithm, STR("rsa-sha2-512"))   ? FLAG_RSA_SHA2_512
                          : str_starts_with(algorithm, STR("rsa-sha2-256")) ? FLAG_RSA_SHA2_256
                                                                            : 0);
    Wire answer = ask(agent, request, SIGN_RESPONSE);
    return wire_string(&answer);
}

static GString *bind_request(Arena *arena, const ServerProof *proof, bool is_forwarding)
{
    GString *request = wire_buffer(arena);

    wire_put_u8(request, EXTENSION);
    wire_put_string(request, STR("session-bind@openssh.com"));
    wire_put_string(request, proof->host_key);
    wire_put_string(request, proof->session_id);
    wire_put_string(request, proof->signature);
    wire_put_u8(request, is_forwarding);
    return request;
}

void agent_bind(Agent *agent, const ServerProof *proof)
{
    if (!agent->is_bound)
        ask(agent, bind_request(agent->arena, proof, false), SUCCESS);
    agent->is_bound = true;
}

/* That of a host for which no key is meant. */
static ServerProof make_up_proof(Arena *arena)
{
    PrivateKey key = private_key_adopt(arena, EVP_PKEY_Q_keygen(NULL, NULL, "ED25519"));
    Str session_id = STR("hclrun");

    return (ServerProof){
        .host_key = key.public_key.blob,
        .session_id = session_id,
        .signature = private_key_sign(arena, &key, key.public_key.type, session_id),
    };
}

/* After a login by password, libssh2 has not shown the session's id. An unbound connection would
 * let the host pose as this machine, so it is bound to another host, and limited keys are hidden.
 */
Str agent_forwarding_request(Arena *arena, const ServerProof *proof)
{
    ServerProof used = proof->session_id.len ? *proof : make_up_proof(arena);
    GString *packet = wire_buffer(arena);

    wire_put_string(packet, wire_written(bind_request(arena, &used, true)));
    return wire_written(packet);
}
