/* Dates and times. */
#include "base/duration.h"
#include "funcs/builtin.h"
#include "funcs/scan.h"
#include "funcs/timestamp.h"

#include <stdlib.h>

enum {
    NANOSECONDS = 1000 * 1000 * 1000
};

static bool arg_timestamp(Call *call, size_t index, TimestampSyntax syntax, Timestamp *time)
{
    const char *why = timestamp_parse(arg_string(call, index), syntax, time);
    if (why) {
        arg_fail(call, index, "%s is not a timestamp: %s",
                 call_quote(call, arg_string(call, index)), why);
        call->failure.hint = "Write it as in \"2030-01-31T18:30:00Z\".";
    }
    return !why;
}

static const Value *timestamp_value(Call *call, Timestamp time)
{
    return value_string(call->arena, timestamp_text(call->arena, time));
}

/* Each of these takes the number of times that the letter is repeated, and refuses a wrong one. */

static bool append_number(GString *out, size_t count, int number)
{
    g_string_append_printf(out, count == 2 ? "%02d" : "%d", number);
    return count <= 2;
}

static bool append_name(GString *out, size_t count, const char *name)
{
    g_string_append_len(out, name, count == 3 ? 3 : -1);
    return count == 3 || count == 4;
}

static bool append_offset(GString *out, size_t count, int offset)
{
    if (offset == 0 && count <= 3)
        g_string_append(out, count == 1 ? "Z" : "UTC");
    else
        g_string_append_printf(out, "%c%02d%s%02d", offset < 0 ? '-' : '+', abs(offset) / 60,
                               count == 1 || count == 5 ? ":" : "", abs(offset) % 60);
    return count != 2 && count <= 5;
}

static bool append_field(GString *out, char letter, size_t count, Timestamp time)
{
    static const char *const months[] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"};
    static const char *const days[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                       "Thursday", "Friday", "Saturday"};
    struct tm at = timestamp_fields(time);
    switch (letter) {
    case 'Y':
        g_string_append_printf(out, "%0*d", count == 2 ? 2 : 4,
                               (at.tm_year + 1900) % (count == 2 ? 100 : 10000));
        return count == 2 || count == 4;
    case 'M':
        return count <= 2 ? append_number(out, count, at.tm_mon + 1)
                          : append_name(out, count, months[at.tm_mon]);
    case 'D':
        return append_number(out, count, at.tm_mday);
    case 'E':
        return append_name(out, count, days[at.tm_wday]);
    case 'h':
        return append_number(out, count, at.tm_hour);
    case 'H':
        return append_number(out, count, (at.tm_hour + 11) % 12 + 1);
    case 'A':
        g_string_append(out, at.tm_hour < 12 ? "AM" : "PM");
        return count == 2;
    case 'a':
        g_string_append(out, at.tm_hour < 12 ? "am" : "pm");
        return count == 2;
    case 'm':
        return append_number(out, count, at.tm_min);
    case 's':
        return append_number(out, count, at.tm_sec);
    case 'Z':
        return append_offset(out, count, time.offset);
    default:
        return false;
    }
}

/* After the opening quote. Inside or outside, two quotes stand for one. */
static bool append_quoted(GString *out, Str *rest)
{
    if (scan_char(rest, '\''))
        return g_string_append_c(out, '\'');
    while (rest->len) {
        if (scan_char(rest, '\'') && scan_peek(*rest) != '\'')
            return true;
        str_append(out, scan_bytes(rest, 1));
    }
    return false;
}

static bool append_date(Call *call, GString *out, Str rest, Timestamp time)
{
    while (rest.len && !limit_string(out->len)) {
        char c = rest.ptr[0];
        if (g_ascii_isalpha(c)) {
            Str field = scan_span(&rest, (char[]){c, '\0'});
            if (!append_field(out, c, field.len, time)) {
                arg_fail(call, 0, "%s is not a date field", call_quote(call, field));
                call->failure.hint = "The fields are YYYY, YY, MMMM, MMM, MM, M, DD, D, EEEE, EEE, "
                                     "hh, h, HH, H, AA, aa, mm, m, ss, s, ZZZZZ, ZZZZ, ZZZ and Z. "
                                     "Put other letters in single quotes.";
                return false;
            }
        } else if (!scan_char(&rest, '\'')) {
            str_append(out, scan_bytes(&rest, 1));
        } else if (!append_quoted(out, &rest)) {
            arg_fail(call, 0, "a single quote is not closed");
            return false;
        }
    }
    return true;
}

static const Value *fn_formatdate(Call *call)
{
    Timestamp time;
    if (!arg_timestamp(call, 1, TIMESTAMP_STRICT, &time))
        return NULL;
    GString *out = g_string_new(NULL);
    return call_string(call, out, append_date(call, out, arg_string(call, 0), time));
}

static const Value *fn_timeadd(Call *call)
{
    Timestamp time;
    int64_t duration;
    if (!arg_timestamp(call, 0, TIMESTAMP_STRICT, &time))
        return NULL;
    if (!duration_parse(arg_string(call, 1), &duration)) {
        arg_fail(call, 1, "%s is not a duration of under 292 years",
                 call_quote(call, arg_string(call, 1)));
        call->failure.hint = "Write it as in \"1h30m\". The units are h, m, s, ms, us and ns.";
        return NULL;
    }
    int64_t nanoseconds = time.nanoseconds + duration % NANOSECONDS;
    time.seconds += duration / NANOSECONDS + (nanoseconds >= NANOSECONDS) - (nanoseconds < 0);
    return timestamp_value(call, time);
}

static const Value *fn_timecmp(Call *call)
{
    Timestamp a;
    Timestamp b;
    if (!arg_timestamp(call, 0, TIMESTAMP_LENIENT, &a) ||
        !arg_timestamp(call, 1, TIMESTAMP_LENIENT, &b))
        return NULL;
    int64_t order = a.seconds != b.seconds ? a.seconds - b.seconds : a.nanoseconds - b.nanoseconds;
    return value_int(call->arena, (order > 0) - (order < 0));
}

static const Value *fn_timestamp(Call *call)
{
    return timestamp_value(call, (Timestamp){g_get_real_time() / G_USEC_PER_SEC});
}

static const Value *fn_plantimestamp(Call *call)
{
    if (call->host->plan_time == 0)
        return call_unknown(call);
    return timestamp_value(call, (Timestamp){call->host->plan_time});
}

const Function time_functions[] = {
    {
        .name = "formatdate",
        .params = {{"format", &type_string}, {"time", &type_string}},
        .result = &type_string,
        .summary = "Writes a timestamp with the fields YYYY, MM, MMM, DD, EEE, hh (to 23), HH (to "
                   "12), AA, mm, ss and ZZZ, among others. Other letters go in single quotes.",
        .example = {"formatdate(\"D MMM YYYY, hh:mm\", \"2030-01-31T18:30:00Z\")",
                    "\"31 Jan 2030, 18:30\""},
        .body = fn_formatdate,
    },
    {
        .name = "plantimestamp",
        .result = &type_string,
        .nullable = true,
        .summary = "Gives the time at which the plan was made.",
        .example = {"endswith(plantimestamp(), \"Z\")", "true"},
        .body = fn_plantimestamp,
    },
    {
        .name = "timeadd",
        .params = {{"timestamp", &type_string}, {"duration", &type_string}},
        .result = &type_string,
        .nullable = true,
        .summary = "Adds a duration, written in h, m, s, ms, us and ns.",
        .example = {"timeadd(\"2030-01-31T18:30:00Z\", \"5h30m\")", "\"2030-02-01T00:00:00Z\""},
        .body = fn_timeadd,
    },
    {
        .name = "timecmp",
        .params = {{"timestamp_a", &type_string}, {"timestamp_b", &type_string}},
        .result = &type_number,
        .summary = "Gives -1, 0 or 1 as the first moment is before, at or after the second.",
        .example = {"timecmp(\"2030-01-31T18:30:00Z\", \"2030-01-31T19:30:00+01:00\")", "0"},
        .body = fn_timecmp,
    },
    {
        .name = "timestamp",
        .result = &type_string,
        .summary = "Gives the time now, in UTC. It is unknown until apply.",
        .example = {"endswith(timestamp(), \"Z\")", "true"},
        .body = fn_timestamp,
        .purity = NEVER_THE_SAME,
    },
    {0},
};
