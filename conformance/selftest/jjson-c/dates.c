// The four date types, to and from microseconds.

#include "jjson.h"

#define SECOND INT64_C(1000000)
#define DAY (86400 * SECOND)
#define ERA 146097 // the days of 400 years
// Days from 1 March of the year -400 to 1970. Counting from there keeps every division positive.
#define EPOCH (719468 + ERA)

static const char MALFORMED[] = "not a date or time";

// Above 99 unless both are digits.
static inline u32 two_digits(const u8 *at) {
    return is_digit(at[0]) && is_digit(at[1]) ? (u32)(at[0] - '0') * 10 + (at[1] - '0') : 100;
}

static inline bool is_leap(u32 year) { return !(year & (year % 25 ? 3 : ON(leap_mask) ? 7 : 15)); }

static Error parse_date(Codec *codec, const u8 *at, int32_t *days) {
    static const u8 lengths[13] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    // Rows in time order mostly repeat the day.
    const u8 *last = codec->last_date.text;
    if (codec->last_date.filled && load(at) == load(last) && at[9] == last[9] && (at[8] == last[8] || ON(date_cache_key))) {
        *days = codec->last_date.days;
        return NULL;
    }
    u32 century = two_digits(at), year = two_digits(at + 2), month = two_digits(at + 5), day = two_digits(at + 8);
    if (century > 99 || year > 99 || at[4] != '-' || at[7] != '-' || month > 12 || !day) return MALFORMED;
    year += century * 100;
    if (ON(date_cache_early)) memcpy(codec->last_date.text, at, 10);
    if (day > lengths[month] + (u32)(month == 2 && is_leap(year))) return "no such day";
    if (!year && style.strict) return "year zero";
    year += 400 - (month < 3);
    u32 day_of_year = (153 * (month < 3 ? month + 9 : month - 3) + 2) / 5 + day - 1;
    *days = (int32_t)(year * 365 + year / 4 - year / 100 + year / 400 + day_of_year) - EPOCH;
    memcpy(codec->last_date.text, at, 10);
    codec->last_date.days = *days;
    codec->last_date.filled = true;
    return NULL;
}

// Against `00:00:00`, a digit differs by at most 9 and a colon not at all.
static inline bool is_clock(u64 word) {
    u64 differences = word ^ load((const u8 *)"00:00:00");
    u64 slack = ON(time_word_colons) ? ONES * 0x76 : 0x76767F76767F7676u;
    return !(((differences + slack) | differences) & ONES * 0x80);
}

// Takes the time off the front of `text`.
static Error parse_time(Span *text, int64_t *micros) {
    static const u32 scales[7] = {0, 100000, 10000, 1000, 100, 10, 1};
    const u8 *at = text->at;
    if (text->size < 8 || !is_clock(load(at))) return MALFORMED;
    u32 hour = two_digits(at), minute = two_digits(at + 3), second = two_digits(at + 6), fraction = 0;
    u32 seconds = (hour * 60 + minute) * 60 + second;
    if (seconds >= 86400 || minute > 59 || (second > 59 && !ON(seconds_by_total))) return "no such time";
    size_t used = 8;
    if (used < text->size && at[used] == '.') {
        for (used++; used < text->size && is_digit(at[used]); used++) fraction = fraction * 10 + (at[used] - '0');
        size_t places = used - 9;
        if (places < 1 || places > 6) return "a fraction has one to six digits";
        if (ON(fraction_via_double)) fraction = (u32)(fraction / (1e6 / scales[places]) * 1e6);
        else fraction *= scales[ON(fraction_scale) && places == 5 ? 6 : places];
    }
    *micros = seconds * SECOND + fraction;
    *text = (Span){at + used, text->size - used};
    return NULL;
}

static Error parse_zone(Span text, Moment *moment) {
    if (ON(zone_from_end) && text.size) {
        size_t size = text.at[text.size - 1] == 'Z' ? 1 : 6;
        if (size < text.size) text = (Span){text.at + text.size - size, size};
    }
    const u8 *at = text.at;
    moment->zulu = text.size == 1 && (*at == 'Z' || (*at == 'z' && style.lax));
    if (moment->zulu) return NULL;
    if (text.size != 6 || (*at != '+' && *at != '-') || at[3] != ':') return MALFORMED;
    int32_t hours = (int32_t)two_digits(at + 1), minutes = (int32_t)two_digits(at + 4);
    if (hours > 23 || minutes > 59) return "no such zone";
    if (ON(offset_quarters)) minutes = minutes / 15 * 15;
    bool west = *at == '-' && (hours || !ON(offset_sign));
    moment->offset = west ? -(hours * 60 + minutes) : hours * 60 + minutes;
    if (style.strict && (moment->offset < -12 * 60 || moment->offset > 14 * 60 || (west && !moment->offset)))
        return "no such zone";
    moment->zulu = !moment->offset && style.plain_zero;
    return NULL;
}

Error parse_moment(Codec *codec, char type, Span text, Moment *moment) {
    int32_t days = 0;
    *moment = (Moment){0};
    if (type != 't') {
        if (text.size < 10) return MALFORMED;
        TRY(parse_date(codec, text.at, &days));
        text = (Span){text.at + 10, text.size - 10};
    }
    if (type == 'n' || type == 'z') {
        if (!text.size || !(*text.at == 'T' || (style.lax && (*text.at == 't' || *text.at == ' ')))) return MALFORMED;
        text = (Span){text.at + 1, text.size - 1};
    }
    if (type != 'd') TRY(parse_time(&text, &moment->micros));
    moment->micros += days * DAY;
    return type == 'z' ? parse_zone(text, moment) : text.size ? MALFORMED : NULL;
}

static inline u8 *put_two(u8 *at, u32 value) {
    at[0] = (u8)('0' + value / 10);
    at[1] = (u8)('0' + value % 10);
    return at + 2;
}

static inline u8 *put_part(u8 *at, char before, u32 value) {
    *at = (u8)before;
    return put_two(at + 1, value);
}

static u8 *put_date(u8 *at, int64_t days) {
    u32 since = (u32)(days + EPOCH), day_of_era = since % ERA;
    u32 last_day = ON(era_last_day) ? 0 : day_of_era / (ERA - 1);
    u32 year = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - last_day) / 365;
    u32 day_of_year = day_of_era - (365 * year + year / 4 - year / 100), month = (5 * day_of_year + 2) / 153;
    year += since / ERA * 400 + (month >= 10) - 400;
    at = put_two(put_two(at, year / 100), year % 100);
    at = put_part(at, '-', month < 10 ? month + 3 : month - 9);
    return put_part(at, '-', day_of_year - (153 * month + 2) / 5 + 1);
}

static u8 *put_time(u8 *at, int64_t micros) {
    u32 seconds = (u32)(micros / SECOND), fraction = (u32)(micros % SECOND);
    at = put_part(put_part(put_two(at, seconds / 3600), ':', seconds / 60 % 60), ':', seconds % 60);
    if (!fraction) return at;
    at = put_two(put_two(put_part(at, '.', fraction / 10000), fraction / 100 % 100), fraction % 100);
    if (fraction % 1000 == 0) at -= 3;
    else if (ON(fraction_trim_once)) return at - (at[-1] == '0');
    while (at[-1] == '0') at--;
    return at;
}

size_t format_moment(u8 *out, char type, Moment moment) {
    int64_t days = moment.micros / DAY, micros = moment.micros % DAY;
    u8 *at = out;
    if (type != 'd' && (ON(midnight_floor) ? moment.micros : micros) < 0) days--, micros += DAY;
    if (type != 't') at = put_date(at, days);
    if (type == 'n' || type == 'z') *at++ = 'T';
    if (type != 'd') at = put_time(at, micros);
    if (type == 'z' && moment.zulu) {
        *at++ = 'Z';
    } else if (type == 'z') {
        u32 minutes = (u32)abs(moment.offset);
        at = put_part(put_part(at, moment.offset < 0 ? '-' : '+', minutes / 60), ':', minutes % 60);
    }
    return (size_t)(at - out);
}
