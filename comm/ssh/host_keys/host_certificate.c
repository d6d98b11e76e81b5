/* The first, unencrypted, half of a key exchange (RFC 4253 and RFC 5656), as far as the reply that
 * holds the server's key. */
#include "comm/ssh/host_keys/host_certificate.h"

#include "keys/wire.h"

#include <errno.h>
#include <openssl/evp.h>
#include <poll.h>
#include <sys/socket.h>

#define GREETING "SSH-2.0-hclrun\r\n"
#define CERT "-cert-v01@openssh.com"

enum {
    MESSAGE_DISCONNECT = 1,
    MESSAGE_KEXINIT = 20,
    MESSAGE_ECDH_INIT = 30,
    MESSAGE_ECDH_REPLY = 31,
    COOKIE_SIZE = 16,
    BLOCK_SIZE = 8,
    MIN_PADDING = 4,
    MAX_RECEIVED = 512 << 10, /* twice the largest packet that OpenSSH sends */
};

static const char *const exchanges = "curve25519-sha256,curve25519-sha256@libssh.org,"
                                     "ecdh-sha2-nistp256";
static const char *const certificate_types =
    "ssh-ed25519" CERT ",ecdsa-sha2-nistp256" CERT ",ecdsa-sha2-nistp384" CERT
    ",ecdsa-sha2-nistp521" CERT ",rsa-sha2-512" CERT ",rsa-sha2-256" CERT;

typedef struct {
    Arena *arena;
    int socket, cancel_fd;
    int64_t deadline;
    char *received;
    size_t read_count, used_count;
} Probe;

static bool wait_for(const Probe *probe, short events)
{
    for (;;) {
        int64_t left_ms = (probe->deadline - g_get_monotonic_time()) / 1000;
        struct pollfd watched[] = {{probe->socket, events}, {probe->cancel_fd, POLLIN}};
        int ready = left_ms > 0 ? poll(watched, 2, (int)MIN(left_ms, G_MAXINT)) : 0;
        if (ready >= 0 || errno != EINTR)
            return ready > 0 && !watched[1].revents;
    }
}

static bool is_final(ssize_t result)
{
    return result == 0 || (result < 0 && errno != EAGAIN && errno != EINTR);
}

static bool send_all(const Probe *probe, Str bytes)
{
    while (bytes.len && wait_for(probe, POLLOUT)) {
        ssize_t sent = send(probe->socket, bytes.ptr, bytes.len, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (is_final(sent))
            return false;
        bytes = str_from(bytes, (size_t)MAX(sent, 0));
    }
    return bytes.len == 0;
}

static bool receive(Probe *probe, size_t count, Str *bytes)
{
    while (probe->read_count - probe->used_count < count) {
        if (count > MAX_RECEIVED - probe->used_count || !wait_for(probe, POLLIN))
            return false;
        ssize_t got = recv(probe->socket, probe->received + probe->read_count,
                           MAX_RECEIVED - probe->read_count, MSG_DONTWAIT);
        if (is_final(got))
            return false;
        probe->read_count += (size_t)MAX(got, 0);
    }
    *bytes = (Str){probe->received + probe->used_count, count};
    probe->used_count += count;
    return true;
}

/* Other lines may come before the one that starts with "SSH-". */
static bool receive_greeting(Probe *probe)
{
    size_t line_start = 0;
    for (Str byte; receive(probe, 1, &byte);) {
        if (byte.ptr[0] != '\n')
            continue;
        Str line = {probe->received + line_start, probe->used_count - line_start};
        if (str_starts_with(line, STR("SSH-")))
            return true;
        line_start = probe->used_count;
    }
    return false;
}

/* Skips other messages. `*payload` follows the message's number, and still has its padding. */
static bool receive_message(Probe *probe, uint8_t wanted, Wire *payload)
{
    for (Str length; receive(probe, 4, &length);) {
        *payload = (Wire){0};
        if (!receive(probe, wire_u32(&(Wire){length}), &payload->rest))
            return false;
        wire_u8(payload); /* the length of the padding */
        uint8_t number = wire_u8(payload);
        if (number == wanted || number == MESSAGE_DISCONNECT)
            return number == wanted;
    }
    return false;
}

static void put_packet(GString *out, const GString *payload)
{
    size_t padding = MIN_PADDING;
    while ((5 + payload->len + padding) % BLOCK_SIZE)
        padding++;
    wire_put_u32(out, (uint32_t)(1 + payload->len + padding));
    wire_put_u8(out, (uint8_t)padding);
    str_append(out, wire_written(payload));
    while (padding--)
        wire_put_u8(out, 0);
}

/* The first of `ours` that is among `theirs`, or empty. */
static Str first_shared(const char *ours, Str theirs)
{
    Str name;
    for (Str rest = str_of(ours); str_next(&rest, ',', &name);)
        for (Str others = theirs, other; str_next(&others, ',', &other);)
            if (str_equal(name, other))
                return name;
    return STR("");
}

static void put_ephemeral_key(GString *out, Str exchange)
{
    EVP_PKEY *key = str_starts_with(exchange, STR("curve25519"))
                        ? EVP_PKEY_Q_keygen(NULL, NULL, "X25519")
                        : EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    unsigned char *point = NULL;
    size_t length = key ? EVP_PKEY_get1_encoded_public_key(key, &point) : 0;
    wire_put_string(out, (Str){(const char *)point, length});
    OPENSSL_free(point);
    EVP_PKEY_free(key);
}

/* No cipher is ever used, so the rest of the server's own offer is simply sent back to it. */
static bool send_offer(const Probe *probe, Str exchange, Str type, Wire *theirs)
{
    enum {
        OTHER_LISTS = 8 /* ciphers, MACs, compression and languages, each way */
    };
    GString *offer = wire_buffer(probe->arena);
    wire_put_u8(offer, MESSAGE_KEXINIT);
    str_append(offer, (Str){(const char[COOKIE_SIZE]){0}, COOKIE_SIZE});
    wire_put_string(offer, exchange);
    wire_put_string(offer, type);
    for (int i = 0; i < OTHER_LISTS; i++)
        wire_put_string(offer, wire_string(theirs));
    wire_put_u8(offer, 0);  /* no guess follows */
    wire_put_u32(offer, 0); /* reserved */

    GString *start = wire_buffer(probe->arena);
    wire_put_u8(start, MESSAGE_ECDH_INIT);
    put_ephemeral_key(start, exchange);

    GString *both = wire_buffer(probe->arena);
    put_packet(both, offer);
    put_packet(both, start);
    return !theirs->failed && send_all(probe, wire_written(both));
}

static bool fetch(Probe *probe, Str *certificate)
{
    Wire message;
    if (!send_all(probe, STR(GREETING)) || !receive_greeting(probe) ||
        !receive_message(probe, MESSAGE_KEXINIT, &message))
        return false;
    wire_bytes(&message, COOKIE_SIZE);
    Str exchange = first_shared(exchanges, wire_string(&message));
    Str type = first_shared(certificate_types, wire_string(&message));
    if (exchange.len == 0 || type.len == 0)
        return !message.failed;

    if (!send_offer(probe, exchange, type, &message) ||
        !receive_message(probe, MESSAGE_ECDH_REPLY, &message))
        return false;
    *certificate = str_copy(probe->arena, wire_string(&message));
    return !message.failed;
}

bool host_certificate_fetch(Arena *arena, int socket, int cancel_fd, int64_t deadline,
                            Str *certificate)
{
    Probe probe = {arena, socket, cancel_fd, deadline, g_malloc(MAX_RECEIVED)};
    *certificate = STR("");
    bool ok = fetch(&probe, certificate);
    g_free(probe.received);
    return ok;
}
