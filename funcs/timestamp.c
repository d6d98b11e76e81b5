#include "funcs/timestamp.h"
#include "funcs/scan.h"

#include <stdlib.h>

static bool scan_field(Str *rest, bool may_be_short, int low, int high, int *field)
{
    size_t digits = scan_number(rest, high + 1, field);
    return (digits == 2 || (digits == 1 && may_be_short)) && low <= *field && *field <= high;
}

static const char *scan_date(Str *rest, TimestampSyntax syntax, struct tm *fields)
{
    bool brief = syntax == TIMESTAMP_YAML;
    int year;
    int month;
    if (scan_number(rest, 9999, &year) != 4 || !scan_char(rest, '-'))
        return "it must start with a year of four digits and a dash";
    if (!scan_field(rest, brief, 1, 12, &month) || !scan_char(rest, '-'))
        return "the month must be 01 to 12, followed by a dash";
    /* GLib has no year 0, and the calendar repeats. */
    int days = g_date_get_days_in_month((GDateMonth)month, (GDateYear)(year + 400));
    if (!scan_field(rest, brief, 1, days, &fields->tm_mday))
        return "the day must be two digits, and in the month";
    fields->tm_year = year - 1900;
    fields->tm_mon = month - 1;
    return NULL;
}

static const char *scan_clock(Str *rest, TimestampSyntax syntax, struct tm *fields,
                              int *nanoseconds)
{
    bool brief = syntax == TIMESTAMP_YAML;
    if (!scan_field(rest, syntax != TIMESTAMP_STRICT, 0, 23, &fields->tm_hour) ||
        !scan_char(rest, ':'))
        return "the hour must be 00 to 23, followed by a colon";
    if (!scan_field(rest, brief, 0, 59, &fields->tm_min) || !scan_char(rest, ':'))
        return "the minute must be 00 to 59, followed by a colon";
    if (!scan_field(rest, brief, 0, 59, &fields->tm_sec))
        return "the second must be 00 to 59";
    if (!scan_char(rest, '.') && (syntax == TIMESTAMP_STRICT || !scan_char(rest, ',')))
        return NULL;

    Str digits = scan_span(rest, "0123456789");
    for (size_t i = 0; i < 9; i++)
        *nanoseconds = *nanoseconds * 10 + (i < digits.len ? digits.ptr[i] - '0' : 0);
    return digits.len ? NULL : "digits must follow the decimal point";
}

static const char *scan_offset(Str *rest, TimestampSyntax syntax, int *offset)
{
    if (scan_char(rest, 'Z'))
        return NULL;
    int slack = syntax != TIMESTAMP_STRICT;
    int sign = scan_char(rest, '+') ? 1 : -scan_char(rest, '-');
    int hours;
    int minutes;
    if (!sign || !scan_field(rest, false, 0, 23 + slack, &hours) || !scan_char(rest, ':') ||
        !scan_field(rest, false, 0, 59 + slack, &minutes))
        return "it must end in Z, or in an offset such as +02:00";
    *offset = sign * (hours * 60 + minutes);
    return NULL;
}

static const char *scan_time(Str *rest, TimestampSyntax syntax, struct tm *fields, Timestamp *time)
{
    bool yaml = syntax == TIMESTAMP_YAML;
    if (yaml && rest->len == 0)
        return NULL;
    if (yaml && scan_span(rest, " ").len)
        return scan_clock(rest, syntax, fields, &time->nanoseconds);
    if (!scan_char(rest, 'T') && !(yaml && scan_char(rest, 't')))
        return "a T and the time must follow the date";
    const char *why = scan_clock(rest, syntax, fields, &time->nanoseconds);
    return why ? why : scan_offset(rest, syntax, &time->offset);
}

const char *timestamp_parse(Str text, TimestampSyntax syntax, Timestamp *time)
{
    struct tm fields = {0};
    *time = (Timestamp){0};
    const char *why = scan_date(&text, syntax, &fields);
    if (why || (why = scan_time(&text, syntax, &fields, time)))
        return why;
    time->seconds = timegm(&fields) - time->offset * 60;
    return text.len ? "nothing may follow the offset" : NULL;
}

struct tm timestamp_fields(Timestamp time)
{
    time_t local = time.seconds + time.offset * 60;
    struct tm fields;
    gmtime_r(&local, &fields);
    return fields;
}

Str timestamp_text(Arena *arena, Timestamp time)
{
    struct tm at = timestamp_fields(time);
    Str zone = STR("Z");
    if (time.offset)
        zone = str_printf(arena, "%c%02d:%02d", time.offset < 0 ? '-' : '+', abs(time.offset) / 60,
                          abs(time.offset) % 60);
    return str_printf(arena, "%.4d-%02d-%02dT%02d:%02d:%02d%s", at.tm_year + 1900, at.tm_mon + 1,
                      at.tm_mday, at.tm_hour, at.tm_min, at.tm_sec, zone.ptr);
}
