#include "comm/ssh/login/login.h"

#include "comm/ssh/host_keys/known_hosts_command.h"
#include "keys/public_key.h"
#include "keys/wire.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

/* libssh2's own lists, less SHA-1, MD5, CBC, RC4 and 3DES. */
static const char key_exchanges[] =
    "curve25519-sha256,curve25519-sha256@libssh.org,"
    "ecdh-sha2-nistp256,ecdh-sha2-nistp384,ecdh-sha2-nistp521,"
    "diffie-hellman-group-exchange-sha256,diffie-hellman-group16-sha512,"
    "diffie-hellman-group18-sha512,diffie-hellman-group14-sha256";
static const char ciphers[] = "aes128-gcm@openssh.com,aes256-gcm@openssh.com,"
                              "chacha20-poly1305@openssh.com,aes128-ctr,aes192-ctr,aes256-ctr";
static const char macs[] = "hmac-sha2-256-etm@openssh.com,hmac-sha2-512-etm@openssh.com,"
                           "hmac-sha2-256,hmac-sha2-512";

static bool unreachable(Login *login, const char *reason)
{
    return comm_fail(login->error, COMM_UNREACHABLE, "cannot connect to %s: %s", login->address,
                     reason);
}

/* Returns the events of `watch`, or 0 at the deadline or after a cancel. */
static short await(Login *login, struct pollfd watch, Instant deadline)
{
    struct pollfd fds[] = {watch, {login->cancel_fd, POLLIN}};

    poll(fds, G_N_ELEMENTS(fds), instant_timeout(deadline));
    if (fds[1].revents)
        comm_fail_cancelled(login->error);
    return (short)(fds[1].revents || instant_now() > deadline ? 0 : fds[0].revents);
}

/* Returns a socket, or -1 with errno. */
static int dial_address(Login *login, const struct addrinfo *address, Instant deadline)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;

    int failure = connect(fd, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (failure == EINPROGRESS) {
        failure = ETIMEDOUT;
        if (await(login, (struct pollfd){fd, POLLOUT}, deadline))
            getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    }
    if (failure) {
        close(fd);
        errno = failure;
        return -1;
    }
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

int login_dial(Login *login)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *addresses;
    const char *port = str_printf(login->arena, "%d", login->hop.port).ptr;
    int fd = -1;

    int status = getaddrinfo(login->hop.host, port, &hints, &addresses);
    if (status) {
        unreachable(login, status == EAI_SYSTEM ? strerror(errno) : gai_strerror(status));
        return -1;
    }
    for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
        /* A silent address leaves time for the others. */
        Instant now = instant_now();
        fd = dial_address(login, address,
                          address->ai_next ? now + (login->deadline - now) / 3 : login->deadline);
        if (fd >= 0 || login->error->kind != COMM_OK)
            break;
    }
    if (fd < 0)
        unreachable(login, strerror(errno));
    freeaddrinfo(addresses);
    return fd;
}

bool login_again(Login *login, int status)
{
    Transport *transport = login->transport;

    if (status != LIBSSH2_ERROR_EAGAIN || transport->is_aborted)
        return false;

    short revents = 0;
    if (!transport->ending)
        revents = await(login, transport_watch(transport, true), login->deadline);
    if (revents) {
        transport_serve(transport, revents);
    } else {
        /* The call is still made once more, since only by failing does it free its state. */
        transport_end(transport, "the server does not answer");
        transport->is_aborted = true;
    }
    return true;
}

static bool fail_as_other_service(Login *login)
{
    enum {
        SHOWN_LENGTH = 63
    };
    const char *opening = login->transport->login_input->str;
    Str line = str_copy(login->arena, (Str){opening, MIN(strcspn(opening, "\r\n"), SHOWN_LENGTH)});
    g_autofree char *shown = g_strescape(line.ptr, NULL);

    if (str_is(line, "Not allowed at this time"))
        return unreachable(login, "sshd turns this address away for now, after too many failed or "
                                  "unfinished logins (PerSourcePenalties or MaxStartups)");
    return unreachable(login,
                       str_printf(login->arena, "it answers \"%s\", which is not SSH", shown).ptr);
}

/* libssh2 checks the signature, but does not hand it on. It is the last field of the server's last
 * message before NEWKEYS, and up to there nothing is encrypted (RFC 4253, RFC 4419, RFC 5656). */
static Str find_host_signature(const GString *input)
{
    enum {
        NEWKEYS = 21,
        KEX_REPLY = 31,
        GROUP_EXCHANGE_REPLY = 33
    };
    Wire stream = {wire_written(input)};
    Str signature = STR("");

    for (Str line; str_next(&stream.rest, '\n', &line) && !str_starts_with(line, STR("SSH-"));)
        continue;
    while (!stream.failed) {
        Wire packet = {wire_string(&stream)};
        wire_u8(&packet); /* the length of the padding */
        uint8_t number = wire_u8(&packet);
        if (number == NEWKEYS)
            break;
        for (int i = 0; i < 3 && (number == KEX_REPLY || number == GROUP_EXCHANGE_REPLY); i++)
            signature = wire_string(&packet);
    }
    return signature;
}

static bool read_host_key(Login *login)
{
    Str blob = {0};
    PublicKey key;
    KeyError problem;

    blob.ptr = libssh2_session_hostkey(login->transport->session, &blob.len, NULL);
    if (!public_key_from_blob(login->arena, str_copy(login->arena, blob), &key, &problem))
        return comm_fail(login->error, COMM_HOST_KEY, "the host key of %s cannot be used: %s",
                         login->address, problem.message);
    login->host_key = public_key_text(login->arena, &key).ptr;
    login->proof = (ServerProof){
        .host_key = key.blob,
        .signature = str_copy(login->arena, find_host_signature(login->transport->login_input)),
    };
    return true;
}

static bool shake_hands(Login *login, const char *host_keys)
{
    LIBSSH2_SESSION *session = login->transport->session;
    int status;

    if (libssh2_session_method_pref(session, LIBSSH2_METHOD_KEX, key_exchanges) ||
        libssh2_session_method_pref(session, LIBSSH2_METHOD_HOSTKEY, host_keys) ||
        libssh2_session_method_pref(session, LIBSSH2_METHOD_CRYPT_CS, ciphers) ||
        libssh2_session_method_pref(session, LIBSSH2_METHOD_CRYPT_SC, ciphers) ||
        libssh2_session_method_pref(session, LIBSSH2_METHOD_MAC_CS, macs) ||
        libssh2_session_method_pref(session, LIBSSH2_METHOD_MAC_SC, macs))
        return comm_fail(login->error, COMM_LOCAL, "libssh2 lacks the algorithms that are needed");

    do
        status = libssh2_session_handshake(session, login->transport->fd);
    while (login_again(login, status));

    const char *banner = libssh2_session_banner_get(session);
    login->penalties->server_keeps_penalties |= server_keeps_penalties(banner);
    if (status == 0)
        return read_host_key(login);
    if (login->transport->login_input->len && !(banner && g_str_has_prefix(banner, "SSH-")))
        return fail_as_other_service(login);
    if (login->transport->ending)
        return unreachable(login, login->transport->ending);
    if (status == LIBSSH2_ERROR_KEX_FAILURE)
        return unreachable(login, "the server offers only algorithms that are weak or unknown");
    return unreachable(login, transport_error(login->transport));
}

static bool check_host(Login *login)
{
    LIBSSH2_SESSION *session = login->transport->session;
    const char *banner = libssh2_session_banner_get(session);
    if (!known_hosts_command_run(login->arena, &login->hop, login->proof.host_key, login->cancel_fd,
                                 login->error))
        return false;

    Trust trust = known_hosts_check(login->known_hosts, &login->hop, login->proof.host_key,
                                    login->certificate, login->error);

    if (trust == TRUST_NONE)
        return false;
    login->key_has_changed = trust == TRUST_DESPITE_CHANGE;
    if (trust == TRUST_BY_CERTIFICATE)
        login->proof.host_key = login->certificate; /* an agent's limits may name the authority */
    if (login->expects_unix && banner && strstr(banner, "Windows"))
        return comm_fail(login->error, COMM_PLATFORM,
                         "%s runs Windows (it greets with %s), but the connection is for Unix\n"
                         "Set target_platform = \"windows\" in the connection block, or \"unix\" "
                         "if the greeting is wrong.",
                         login->address, banner);
    return true;
}

Transport *login_begin(Login *login, int fd)
{
    const char *host_keys =
        known_hosts_algorithms(login->known_hosts, login->arena, &login->hop, login->certificate);

    login->transport = transport_new(fd);
    if (shake_hands(login, host_keys) && check_host(login))
        return login->transport;
    login->penalties->key_checks++;
    transport_free(login->transport);
    return NULL;
}

bool login_ask_key(Login *login, int fd, const char *algorithms)
{
    login->host_key = NULL;
    login->transport = transport_new(fd);
    if (!shake_hands(login, algorithms) &&
        libssh2_session_last_errno(login->transport->session) == LIBSSH2_ERROR_KEX_FAILURE)
        comm_error_clear(login->error);
    login->penalties->key_checks++;
    transport_free(g_steal_pointer(&login->transport));
    return login->error->kind == COMM_OK;
}
