/* Base64, URLs, gzip and character sets. */
#include "base/base64.h"
#include "base/unicode.h"
#include "funcs/builtin.h"
#include "funcs/scan.h"

#define ZLIB_CONST
#include <zlib.h>

const Value *call_base64(Call *call, Str bytes)
{
    if (!call_within(call, limit_string(((uint64_t)bytes.len + 2) / 3 * 4)))
        return NULL;
    return value_string(call->arena, base64_encode(call->arena, bytes));
}

bool arg_base64(Call *call, size_t index, Str *bytes)
{
    if (base64_decode(call->arena, arg_string(call, index), bytes))
        return true;
    arg_fail(call, index,
             "is not base64, which has A-Z, a-z, 0-9, + and / in fours, padded with =");
    return false;
}

static const Value *fn_base64encode(Call *call)
{
    return call_base64(call, arg_string(call, 0));
}

static const Value *fn_base64decode(Call *call)
{
    Str bytes;
    if (!arg_base64(call, 0, &bytes))
        return NULL;
    if (unicode_is_valid(bytes))
        return value_string(call->arena, bytes);
    arg_fail(call, 0, "what it encodes is not UTF-8 text");
    call->failure.hint = "textdecodebase64() reads other encodings. Binary data must stay base64.";
    return NULL;
}

/* Framed as Terraform frames it: no system in the header, a flush, then an empty last block. */
static const Value *fn_base64gzip(Call *call)
{
    static const char header[] = "\x1f\x8b\x08\0\0\0\0\0\0\xff";
    static const char last_block[] = "\x01\0\0\xff\xff";
    Str text = arg_string(call, 0);

    z_stream stream = {.next_in = (const Bytef *)text.ptr, .avail_in = (uInt)text.len};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return call_fail(call, "there is no memory to compress with");
    stream.avail_out = (uInt)deflateBound(&stream, text.len) + 16; /* and the flush */
    Bytef *blocks = stream.next_out = arena_alloc(call->arena, stream.avail_out, 1);
    deflate(&stream, Z_SYNC_FLUSH);

    uint32_t trailer[] = {GUINT32_TO_LE(crc32(0, (const Bytef *)text.ptr, (uInt)text.len)),
                          GUINT32_TO_LE(text.len)};
    GString *out = g_string_new_len(header, sizeof header - 1);
    g_string_append_len(out, (const char *)blocks, (gssize)stream.total_out);
    g_string_append_len(out, last_block, sizeof last_block - 1);
    g_string_append_len(out, (const char *)trailer, sizeof trailer);
    deflateEnd(&stream);
    return call_base64(call, str_take(call->arena, out));
}

static const Value *fn_urlencode(Call *call)
{
    static const char hex[] = "0123456789ABCDEF";
    Str text = arg_string(call, 0);
    GString *out = g_string_sized_new(text.len);
    for (size_t i = 0; i < text.len && !limit_string(out->len); i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (g_ascii_isalnum(c) || c == '-' || c == '.' || c == '_' || c == '~')
            g_string_append_c(out, (char)c);
        else if (c == ' ')
            g_string_append_c(out, '+');
        else
            str_append(out, (Str){(char[]){'%', hex[c >> 4], hex[c & 15]}, 3});
    }
    return call_string(call, out, true);
}

static void *fail_encoding(Call *call)
{
    arg_fail(call, 1, "%s names no encoding", call_quote(call, arg_string(call, 1)));
    call->failure.hint = "Use an IANA name, such as UTF-16LE, ISO-8859-1 or windows-1252.";
    return NULL;
}

/* iconv reads options after a slash, and takes an empty name for the locale's encoding. */
static const char *arg_encoding(Call *call)
{
    Str name = str_trim(arg_string(call, 1));
    if (name.len == 0 || str_has_nul(name) || memchr(name.ptr, '/', name.len))
        return fail_encoding(call);
    /* Terraform means Microsoft's forms of these two, as web browsers do. */
    const char *encoding = str_copy(call->arena, name).ptr;
    return g_ascii_strcasecmp(encoding, "Shift_JIS") == 0 ? "CP932"
           : g_ascii_strcasecmp(encoding, "EUC-KR") == 0  ? "CP949"
                                                          : encoding;
}

/* iconv would use this machine's byte order. IANA's is big-endian, unless a mark says otherwise. */
static bool is_utf16(const char *encoding)
{
    return g_ascii_strcasecmp(encoding, "UTF-16") == 0;
}

static bool transcode(Call *call, Str *text, const char *from, const char *to, const char *why)
{
    GError *error = NULL;
    gsize length;
    char *bytes =
        g_convert(text->len ? text->ptr : "", (gssize)text->len, to, from, NULL, &length, &error);
    if (bytes)
        *text = str_copy(call->arena, (Str){bytes, length});
    else if (error->code == G_CONVERT_ERROR_ILLEGAL_SEQUENCE ||
             error->code == G_CONVERT_ERROR_PARTIAL_INPUT)
        arg_fail(call, 0, "%s", why);
    else
        fail_encoding(call);
    bool ok = bytes != NULL;
    g_free(bytes);
    g_clear_error(&error);
    return ok;
}

static const Value *fn_textencodebase64(Call *call)
{
    Str text = arg_string(call, 0);
    const char *encoding = arg_encoding(call);
    if (!encoding)
        return NULL;
    if (is_utf16(encoding)) {
        GString *marked = g_string_new(BYTE_ORDER_MARK);
        str_append(marked, text);
        text = str_take(call->arena, marked);
        encoding = "UTF-16BE";
    }
    if (!transcode(call, &text, "UTF-8", encoding, "holds a character that the encoding lacks"))
        return NULL;
    return call_base64(call, text);
}

static const Value *fn_textdecodebase64(Call *call)
{
    static const char why[] = "what it encodes is not text in that encoding";
    Str text;
    const char *encoding = arg_encoding(call);
    if (!encoding || !arg_base64(call, 0, &text))
        return NULL;
    if (is_utf16(encoding) && !unicode_has_utf16_bom(text))
        encoding = "UTF-16BE";
    if (!transcode(call, &text, encoding, "UTF-8", why))
        return NULL;
    /* Terraform takes any replacement character for a sign of failure. */
    if (!unicode_is_valid(text) || str_find(text, STR("\xef\xbf\xbd")) != STR_NOT_FOUND)
        return arg_fail(call, 0, "%s", why);
    return value_string(call->arena, text);
}

const Function encoding_functions[] = {
    {
        .name = "base64decode",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Decodes base64 that holds UTF-8 text.",
        .example = {"base64decode(\"d2Vi\")", "\"web\""},
        .body = fn_base64decode,
    },
    {
        .name = "base64encode",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Encodes a string's UTF-8 bytes as base64.",
        .example = {"base64encode(\"web\")", "\"d2Vi\""},
        .body = fn_base64encode,
    },
    {
        .name = "base64gzip",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Compresses a string with gzip, and encodes that as base64.",
        .example = {"base64gzip(\"web\")", "\"H4sIAAAAAAAA/ypPTQIAAAD//wEAAP//UTjJFQMAAAA=\""},
        .body = fn_base64gzip,
    },
    {
        .name = "textdecodebase64",
        .params = {{"source", &type_string}, {"encoding", &type_string}},
        .result = &type_string,
        .summary = "Decodes base64 that holds text in another encoding.",
        .example = {"textdecodebase64(\"6Q==\", \"ISO-8859-1\")", "\"é\""},
        .body = fn_textdecodebase64,
    },
    {
        .name = "textencodebase64",
        .params = {{"string", &type_string}, {"encoding", &type_string}},
        .result = &type_string,
        .summary = "Puts a string in another encoding, and encodes that as base64.",
        .example = {"textencodebase64(\"ls\", \"UTF-16LE\")", "\"bABzAA==\""},
        .body = fn_textencodebase64,
    },
    {
        .name = "urlencode",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Escapes a string for the query of a URL.",
        .example = {"urlencode(\"a b&c\")", "\"a+b%26c\""},
        .body = fn_urlencode,
    },
    {0},
};
