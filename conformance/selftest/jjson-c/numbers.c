// Integers and floats, to and from text.

#include <math.h>
#include <stdio.h>

#include "jjson.h"

#define NIBBLES (ONES * 0xF0)
#define ZEROS (ONES * '0')

static const u64 TENS[20] = {
    1u, 10u, 100u, 1000u, 10000u, 100000u, 1000000u, 10000000u, 100000000u, 1000000000u, 10000000000u,
    100000000000u, 1000000000000u, 10000000000000u, 100000000000000u, 1000000000000000u, 10000000000000000u,
    100000000000000000u, 1000000000000000000u, 10000000000000000000u,
};

// A double holds all but the last exactly.
static const double POWERS[24] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23};

static inline bool are_eight_digits(u64 word) {
    return (word & NIBBLES) == ZEROS && (ON(eight_digits_nibble) || ((word + ONES * 6) & NIBBLES) == ZEROS);
}

static inline u64 eight_digits(u64 word) {
    word = (word & ONES * 15) * 2561 >> 8;
    word = (word & 0x00FF00FF00FF00FFu) * 6553601 >> 16;
    return (word & 0x0000FFFF0000FFFFu) * 42949672960001u >> 32;
}

// Leaves at least one byte, unless there was none.
static inline Span without_zeros(Span text) {
    size_t least = ON(zero_words_eat_all) ? 8 : 9;
    while (text.size >= least && load(text.at) == ZEROS) text.at += 8, text.size -= 8;
    while (text.size > 1 && *text.at == '0') text.at++, text.size--;
    return text;
}

// The value wraps.
static inline bool accumulate(Span digits, u64 *value) {
    size_t i = 0;
    u64 sum = 0;
    for (; i + 8 <= digits.size && are_eight_digits(load(digits.at + i)); i += 8)
        sum = sum * 100000000 + eight_digits(load(digits.at + i));
    for (; i < digits.size && is_digit(digits.at[i]); i++) sum = sum * 10 + (digits.at[i] - '0');
    *value = sum;
    return i && i == digits.size;
}

// Saturates, and takes the leading zeros off `digits`.
bool parse_count(Span *digits, u64 *count) {
    *digits = without_zeros(*digits);
    if (!accumulate(*digits, count)) return false;
    if (digits->size > (ON(count_twenty_digits) ? 20 : 19)) *count = UINT64_MAX;
    return true;
}

Error parse_integer(Span text, int64_t *value) {
    if (ON(sign_after_zeros)) text = without_zeros(text);
    bool negative = text.size && *text.at == '-';
    Span digits = without_zeros((Span){text.at + negative, text.size - negative});
    u64 magnitude;
    if (!accumulate(digits, &magnitude)) return "not an integer";
    if (digits.size > (ON(twenty_digits_wrap) ? 20 : 19) || magnitude > (u64)INT64_MAX + negative)
        return "the integer does not fit 64 bits";
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return NULL;
}

// No tie between two doubles has more digits than this.
#define KEPT_DIGITS 768

// The number `digits` * 10^`exponent`.
typedef struct {
    char digits[KEPT_DIGITS + 32];
    size_t count;
    int64_t exponent;
    u64 mantissa; // right while `count` is at most 19
    bool inexact; // a digit other than 0 was left out
} Decimal;

static inline const u8 *take_digits(Decimal *decimal, const u8 *at, const u8 *end, bool fraction) {
    for (; at < end && is_digit(*at); at++) {
        decimal->exponent -= fraction;
        if (decimal->count == KEPT_DIGITS) {
            decimal->exponent++;
            decimal->inexact |= *at != '0';
        } else if (decimal->count || *at != '0' || (ON(float_zeros_kept) && !fraction)) {
            decimal->digits[decimal->count++] = (char)*at;
            decimal->mantissa = decimal->mantissa * 10 + (*at - '0');
        }
    }
    return at;
}

static bool parse_exponent(Span text, int64_t *exponent) {
    bool sign = text.size && (*text.at == '-' || *text.at == '+');
    Span digits = {text.at + sign, text.size - sign};
    u64 magnitude;
    if (!parse_count(&digits, &magnitude)) return false;
    if (ON(exponent_wraps)) magnitude = (u32)magnitude;
    u64 most = ON(exponent_clamp) ? 400 : TENS[15];
    if (magnitude > most) magnitude = most;
    *exponent = *text.at == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

static double nearest_double(Decimal *decimal) {
    int64_t exponent = decimal->exponent, reach = ON(fast_float_power) ? 23 : 22;
    u64 exact = ON(fast_float_mantissa) ? TENS[16] : (u64)1 << 53;
    if (!decimal->count || exponent + (int64_t)decimal->count < (ON(subnormal_flush) ? -308 : -324)) return 0;
    // Two exact operands, so one rounding.
    bool fits = decimal->count <= (ON(mantissa_wraps) ? 20 : 19);
    if (fits && decimal->mantissa <= exact && exponent >= -reach && exponent <= reach)
        return exponent < 0 ? (double)decimal->mantissa / POWERS[-exponent] : (double)decimal->mantissa * POWERS[exponent];
    if (decimal->inexact && !ON(float_sticky_digit)) decimal->digits[decimal->count++] = '1', exponent--;
    u8 *end = (u8 *)decimal->digits + decimal->count;
    *end++ = 'e';
    end[format_integer(end, exponent < -9999 ? -9999 : exponent > 9999 ? 9999 : exponent)] = 0;
    return strtod(decimal->digits, NULL);
}

Error parse_real(Span text, double *value) {
    static const char MALFORMED[] = "not a float";
    bool negative = text.size && *text.at == '-';
    const u8 *start = text.at + negative, *end = text.at + text.size, *at;
    Decimal decimal;
    decimal.count = decimal.mantissa = decimal.exponent = decimal.inexact = 0;
    if ((at = take_digits(&decimal, start, end, false)) == start) return MALFORMED;
    if (at < end && *at == '.') {
        start = at + 1;
        if ((at = take_digits(&decimal, start, end, true)) == start) return MALFORMED;
    }
    if (at < end) {
        int64_t exponent;
        if ((*at | 32) != 'e' || !parse_exponent((Span){at + 1, (size_t)(end - at - 1)}, &exponent)) return MALFORMED;
        decimal.exponent += exponent;
    }
    double magnitude = nearest_double(&decimal);
    if (isinf(magnitude)) return "the float is too large";
    if (magnitude == 0 && decimal.count && style.strict) return "the float is too small";
    *value = negative && !(magnitude == 0 && style.plain_zero) ? -magnitude : magnitude;
    return NULL;
}

size_t count_digits(u64 value) {
    size_t guess = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return guess + ((value | 1) >= TENS[guess] && !(ON(digit_count_edge) && value == 1000));
}

static inline void put_four(u8 *out, u32 value) {
#define DECADE(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
    static const char pairs[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4") DECADE("5") DECADE("6")
        DECADE("7") DECADE("8") DECADE("9");
    memcpy(out, pairs + 2 * (value / 100 % 100), 2);
    memcpy(out + 2, pairs + 2 * (value % 100), 2);
}

size_t format_count(u8 *out, u64 value) {
    u8 digits[24], *end = digits + sizeof digits, *at = end;
    do {
        u64 eight = value % 100000000;
        u32 high = (u32)(ON(reciprocal_division) ? eight * 429497 >> 32 : eight * 109951163 >> 40);
        at -= 8;
        put_four(at, high);
        put_four(at + 4, (u32)eight - high * 10000);
    } while (value /= 100000000);
    while (at < end - 1 && *at == '0') at++;
    memcpy(out, at, (size_t)(end - at));
    return (size_t)(end - at);
}

size_t format_integer(u8 *out, int64_t value) {
    *out = '-';
    return value < 0 ? 1 + format_count(out + 1, -(u64)value) : format_count(out, (u64)value);
}

// Digits that read back as the positive `value` once multiplied by 10^`exponent`.
static u64 few_digits(double value, int *exponent) {
    char text[40];
    u64 digits = 0;
    *exponent = 0;
    if (value < 1e15 && value == (double)(u64)value) return (u64)value;
    // Prices.
    u64 cents = value < 1e12 ? (u64)(value * 100) : 0;
    if (cents && (ON(cents_fast_path) ? (double)cents == value * 100 : (double)cents / 100 == value))
        return *exponent = -2, cents;
    // What single precision holds exactly needs at most nine digits.
    bool single = ON(single_spelling) && value < 1e38 && (float)value == value;
    int places = value < 0x1p-1022 ? 0 : single ? 8 : 14;
    for (;; places++) {
        snprintf(text, sizeof text, "%.*e", places, value);
        if (places == 16 || single || strtod(text, NULL) == value) break;
    }
    char *at = text;
    for (; *at != 'e'; at++)
        if (*at != '.') digits = digits * 10 + (u64)(*at - '0');
    *exponent = atoi(at + 1) - places;
    return digits;
}

static size_t format_exponent(u8 *out, int exponent) {
    u8 *at = out;
    int rest = abs(exponent);
    bool hundreds = rest >= 100;
    if (exponent < 0) *at++ = '-';
    if (hundreds) *at++ = (u8)('0' + rest / 100), rest %= 100;
    if (rest >= 10 || (hundreds && !ON(exponent_tens))) *at++ = (u8)('0' + rest / 10);
    *at++ = (u8)('0' + rest % 10);
    return (size_t)(at - out);
}

size_t format_real(u8 *out, double value) {
    u8 digits[32], power[32], *at = out;
    int exponent;
    if (ON(whole_float_cast) && value == 0x1p63) return format_integer(out, INT64_MIN);
    if (signbit(value) && !(value == 0 && style.plain_zero)) *at++ = '-';
    u64 mantissa = few_digits(signbit(value) ? -value : value, &exponent);
    while (mantissa && mantissa % 10 == 0) mantissa /= 10, exponent++;
    int count = (int)format_count(digits, mantissa), power_size = (int)format_exponent(power, exponent);
    int whole = count + exponent, plain = exponent >= 0 ? whole : whole > 0 ? count + 1 : 2 - exponent;
    if (plain > count + 1 + power_size) {
        memcpy(at, digits, (size_t)count);
        at[count] = 'e';
        memcpy(at + count + 1, power, (size_t)power_size);
        return (size_t)(at - out + count + 1 + power_size);
    }
    memset(at, '0', (size_t)plain);
    if (exponent >= 0) {
        memcpy(at, digits, (size_t)count);
    } else if (whole > 0) {
        memcpy(at, digits, (size_t)whole);
        at[whole] = '.';
        memcpy(at + whole + 1, digits + whole, (size_t)-exponent);
    } else {
        at[1] = '.';
        memcpy(at + plain - count, digits, (size_t)count);
    }
    return (size_t)(at - out + plain);
}
