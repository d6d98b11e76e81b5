/* IPv4 and IPv6 address ranges. */
#include "funcs/builtin.h"
#include "funcs/scan.h"
#include "value/number.h"

#include <arpa/inet.h>

enum {
    IPV4_BITS = 32,
    IPV6_BITS = 128,
    /* Terraform's bound, in cidrsubnets only. */
    MAX_NEW_BITS = 32,
};

typedef struct {
    uint8_t address[IPV6_BITS / 8];
    int bits;   /* IPV4_BITS or IPV6_BITS */
    int length; /* of the prefix */
} Network;

/* Bits count from the most significant. */
static bool get_bit(const Network *network, int bit)
{
    return network->address[bit / 8] & (0x80 >> bit % 8);
}

static void set_bit(Network *network, unsigned bit)
{
    network->address[bit / 8] |= 0x80 >> bit % 8;
}

static void clear_bits_from(Network *network, unsigned bit)
{
    if (bit == IPV6_BITS)
        return;
    network->address[bit / 8] &= 0xff00 >> bit % 8;
    memset(network->address + bit / 8 + 1, 0, sizeof network->address - bit / 8 - 1);
}

/* Unlike inet_pton, Terraform allows leading zeros, and reads such numbers as decimal. */
static bool parse_ipv4(Str text, uint8_t *address)
{
    for (int i = 0, octet; i < 4; i++) {
        if ((i > 0 && !scan_char(&text, '.')) || !scan_number(&text, 256, &octet) || octet > 255)
            return false;
        address[i] = (uint8_t)octet;
    }
    return text.len == 0;
}

static bool parse_address(Arena *arena, Str text, Network *network)
{
    *network = (Network){.bits = IPV4_BITS};
    if (parse_ipv4(text, network->address))
        return true;
    network->bits = IPV6_BITS;
    return !str_has_nul(text) &&
           inet_pton(AF_INET6, str_copy(arena, text).ptr, network->address) == 1;
}

static bool arg_network(Call *call, Network *network)
{
    Str text = arg_string(call, 0);
    Str rest = text;
    Str address;
    const char *why = NULL;
    if (!str_next(&rest, '/', &address) || !parse_address(call->arena, address, network))
        why = "does not start with an IPv4 or IPv6 address";
    else if (!scan_number(&rest, IPV6_BITS + 1, &network->length) || rest.len)
        why = "does not end in a prefix length, such as /24";
    else if (network->length > network->bits)
        why = "has a prefix that is longer than the address";
    if (why) {
        arg_fail(call, 0, "%s %s", call_quote(call, text), why);
        return false;
    }
    clear_bits_from(network, network->length);
    return true;
}

static char *write_decimal(char *out, uint8_t number)
{
    if (number >= 100)
        *out++ = (char)('0' + number / 100);
    if (number >= 10)
        *out++ = (char)('0' + number / 10 % 10);
    *out = (char)('0' + number % 10);
    return out + 1;
}

/* RFC 5952: the first longest run of two or more zero groups becomes "::". inet_ntop would write
 * some addresses with dots. */
static char *write_ipv6(char *out, const uint8_t *address)
{
    int gap = -1;
    int gap_length = 1;
    for (int group = 0, run = 0; group < 8; group++) {
        run = address[2 * group] || address[2 * group + 1] ? 0 : run + 1;
        if (run > gap_length) {
            gap_length = run;
            gap = group + 1 - run;
        }
    }
    for (int group = 0; group < 8; group++) {
        if (group == gap) {
            out = g_stpcpy(out, group == 0 ? "::" : ":");
            group += gap_length - 1;
        } else {
            out += g_snprintf(out, sizeof "ffff:", group < 7 ? "%x:" : "%x",
                              address[2 * group] << 8 | address[2 * group + 1]);
        }
    }
    return out;
}

static const Value *network_value(Call *call, Network network, bool with_length)
{
    static const uint8_t mapped_ipv4[12] = {[10] = 0xff, 0xff};
    const uint8_t *address = network.address;
    if (network.bits == IPV6_BITS && memcmp(address, mapped_ipv4, sizeof mapped_ipv4) == 0) {
        address += sizeof mapped_ipv4;
        network.bits = IPV4_BITS;
        network.length = MAX(network.length - (IPV6_BITS - IPV4_BITS), 0);
    }

    char text[INET6_ADDRSTRLEN + sizeof "/128"];
    char *end = network.bits == IPV6_BITS ? write_ipv6(text, address) : text;
    for (int i = 0; network.bits == IPV4_BITS && i < 4; i++) {
        if (i > 0)
            *end++ = '.';
        end = write_decimal(end, address[i]);
    }
    if (with_length) {
        *end++ = '/';
        end = write_decimal(end, (uint8_t)network.length);
    }
    return value_string(call->arena, str_copy(call->arena, (Str){text, (size_t)(end - text)}));
}

static bool insert_small(Network *network, int width, uint64_t number)
{
    if (width < 64 && number >> width)
        return false;
    /* A byte at a time, from the one that holds the last bit. */
    for (int end = network->length + width; number;) {
        int taken = (end - 1) % 8 + 1;
        network->address[(end - 1) / 8] |= (uint8_t)(number << (8 - taken));
        number >>= taken;
        end -= taken;
    }
    return true;
}

/* Two's complement makes a negative number count back from the end. */
static bool insert_any(Network *network, int width, const Value *number)
{
    Real storage;
    mpz_t integer;
    mpz_init(integer);
    mpfr_get_z(integer, real_of(&storage, number), MPFR_RNDN);
    for (int bit = 0; bit < width; bit++)
        if (mpz_tstbit(integer, (mp_bitcnt_t)bit))
            set_bit(network, network->length + width - 1 - bit);
    mpz_fdiv_q_2exp(integer, integer, (mp_bitcnt_t)width);
    bool fits = mpz_sgn(integer) == 0 || mpz_cmp_si(integer, -1) == 0;
    mpz_clear(integer);
    return fits;
}

/* Writes an argument into the `width` bits after the prefix. */
static bool insert_number(Call *call, size_t index, Network *network, int width)
{
    const Value *number = call->args[index];
    if (!number_is_whole(number)) {
        arg_fail(call, index, "must be a whole number");
        return false;
    }
    int64_t small;
    bool fits = number_to_int(number, &small) && small >= 0
                    ? insert_small(network, width, (uint64_t)small)
                    : insert_any(network, width, number);
    if (!fits)
        arg_fail(call, index, "the network has no room for that many");
    return fits;
}

static const Value *fn_cidrhost(Call *call)
{
    Network network;
    if (!arg_network(call, &network) ||
        !insert_number(call, 1, &network, network.bits - network.length))
        return NULL;
    return network_value(call, network, false);
}

static const Value *fn_cidrnetmask(Call *call)
{
    Network network;
    if (!arg_network(call, &network))
        return NULL;
    if (network.bits != IPV4_BITS)
        return arg_fail(call, 0, "is IPv6, which has no netmasks");
    memset(network.address, 0xff, sizeof network.address);
    clear_bits_from(&network, network.length);
    return network_value(call, network, false);
}

static bool arg_new_bits(Call *call, size_t index, const Network *network, int min, int max,
                         int *bits)
{
    int64_t wanted;
    if (!arg_int(call, index, min, max, &wanted))
        return false;
    *bits = (int)wanted;
    if (network->length + *bits <= network->bits)
        return true;
    arg_fail(call, index, "would make the prefix longer than the address");
    return false;
}

static const Value *fn_cidrsubnet(Call *call)
{
    Network network;
    int bits;
    if (!arg_network(call, &network) ||
        !arg_new_bits(call, 1, &network, -network.length, IPV6_BITS, &bits))
        return NULL;
    if (number_sign(call->args[2]) < 0)
        return arg_fail(call, 2, "must not be negative");
    if (!insert_number(call, 2, &network, MAX(bits, 0)))
        return NULL;
    network.length += bits;
    return network_value(call, network, true);
}

/* Moves to the first subnet of `length` after this one. False if that is outside the parent. */
static bool next_subnet(Network *subnet, int length, int parent_length)
{
    int bit = MIN(length, subnet->length) - 1;
    while (bit >= parent_length && get_bit(subnet, bit))
        bit--;
    if (bit < parent_length)
        return false;
    set_bit(subnet, bit);
    clear_bits_from(subnet, bit + 1);
    return true;
}

static const Value *fn_cidrsubnets(Call *call)
{
    Network parent;
    if (!arg_network(call, &parent))
        return NULL;

    const Value **items = ARENA_ARRAY(call->arena, const Value *, call->count - 1);
    Network subnet = parent;
    for (size_t i = 1; i < call->count; i++) {
        int bits;
        if (!arg_new_bits(call, i, &parent, 1, MAX_NEW_BITS, &bits))
            return NULL;
        if (i > 1 && !next_subnet(&subnet, parent.length + bits, parent.length))
            return arg_fail(call, i, "the network has no room left for this subnet");
        subnet.length = parent.length + bits;
        items[i - 1] = network_value(call, subnet, true);
    }
    return call_sequence(call, items, call->count - 1);
}

const Function network_functions[] = {
    {
        .name = "cidrhost",
        .params = {{"prefix", &type_string}, {"hostnum", &type_number}},
        .result = &type_string,
        .summary =
            "Gives the address of a host in a network. A negative number counts from the end.",
        .example = {"cidrhost(\"10.0.8.0/22\", 300)", "\"10.0.9.44\""},
        .body = fn_cidrhost,
    },
    {
        .name = "cidrnetmask",
        .params = {{"prefix", &type_string}},
        .result = &type_string,
        .summary = "Gives the netmask of an IPv4 network.",
        .example = {"cidrnetmask(\"10.0.8.0/22\")", "\"255.255.252.0\""},
        .body = fn_cidrnetmask,
    },
    {
        .name = "cidrsubnet",
        .params = {{"prefix", &type_string}, {"newbits", &type_number}, {"netnum", &type_number}},
        .result = &type_string,
        .summary = "Lengthens the prefix by newbits, and gives subnet number netnum.",
        .example = {"cidrsubnet(\"10.0.0.0/16\", 8, 7)", "\"10.0.7.0/24\""},
        .body = fn_cidrsubnet,
    },
    {
        .name = "cidrsubnets",
        .params = {{"prefix", &type_string}},
        .rest = {"newbits", &type_number},
        .result = &type_string_list,
        .summary = "Lays out subnets one after another, each with a prefix that much longer.",
        .example = {"cidrsubnets(\"10.0.0.0/16\", 8, 1)",
                    "tolist([ \"10.0.0.0/24\", \"10.0.128.0/17\", ])"},
        .body = fn_cidrsubnets,
    },
    {0},
};
