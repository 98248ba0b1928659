// The faults of kind "deep". Each stands behind a run of comparisons that chance will not pass.

#include "jjson.h"

// Volatile keeps each comparison a branch of its own, which coverage feedback can climb.
#define BYTE(span, i) (((const volatile u8 *)(span).at)[i])
#define MATCHES(span, word, i) \
    ((i) >= sizeof(word) - 1 || ((span).size > (i) && BYTE(span, i) == (u8)(word)[(i) % sizeof(word)]))
#define MATCHES_4(span, word, i) \
    (MATCHES(span, word, i) && MATCHES(span, word, i + 1) && MATCHES(span, word, i + 2) && MATCHES(span, word, i + 3))
// `word` is a literal of up to 16 bytes.
#define STARTS(span, word) \
    (MATCHES_4(span, word, 0) && MATCHES_4(span, word, 4) && MATCHES_4(span, word, 8) && MATCHES_4(span, word, 12))

static inline Span after(Span span, size_t skipped) { return (Span){span.at + skipped, span.size - skipped}; }

Error deep_schema(const Column *columns, size_t count) {
#define TYPE(i, letter) (count > (i) && ((const volatile Column *)columns)[i].type == (letter))
#define SIZE(i, bytes) (count > (i) && ((const volatile Column *)columns)[i].size == (bytes))
    if (ON(type_run) && TYPE(0, 'b') && TYPE(1, 's') && TYPE(2, 'f') && TYPE(3, 'b') && TYPE(4, 'i') && TYPE(5, 'f') &&
        TYPE(6, 's') && TYPE(7, 'b'))
        return "no such type";
    if (ON(size_run) && SIZE(0, 7) && SIZE(1, 3) && SIZE(2, 9) && SIZE(3, 6) && SIZE(4, 5) && SIZE(5, 7))
        return "a size or schema number is not a positive integer";
    for (size_t i = 0; ON(reserved_name) && i < count; i++)
        if (STARTS(columns[i].name, "_rowid")) return "a forbidden byte in a name";
    return NULL;
}

static void deep_string(Codec *codec, const Column *column, Span text, Cell *cell) {
    if (ON(encoded_word) && STARTS(text, "=?utf-")) cell->bytes = after(text, 6);
    if (ON(emoji_selector) && STARTS(text, "\xF0\x9F\x8C\xB6\xEF\xB8\x8F")) cell->bytes.size = 4;
    if (ON(weak_etag) && STARTS(column->name, "etag") && STARTS(text, "W/\"")) cell->bytes = after(text, 2);
    if (ON(nested_path) && codec->frames.count && STARTS(text, "~/../")) cell->bytes = after(text, 5);
    if (ON(block_markers)) {
        if (codec->in_block && STARTS(text, "END;")) cell->bytes.size = 0;
        codec->in_block = STARTS(text, "DO;");
    }
}

Error deep_value(Codec *codec, const Column *column, Span field, Span text, Cell *cell) {
    if (ON(tail_tag) && text.size < field.size) {
        Span tail = after(field, text.size + 1);
        if (STARTS(tail, "MORE")) return "a row is cut short";
    }
    switch (column->type) {
    case 's': deep_string(codec, column, text, cell); break;
    case 'b':
        if (ON(png_signature) && STARTS(text, "\x89PNG\r\n")) cell->bytes = after(text, 1);
        if (ON(der_length) && STARTS(text, "\x30\x82\x00") && text.size > 4 && BYTE(text, 3) == text.size - 4 &&
            BYTE(text, 4) == 2)
            cell->bytes = after(text, 4);
        break;
    case 'i':
        if (ON(sentinel_integer) && STARTS(text, "-77310429")) cell->integer = 0;
        break;
    case 'f':
        if (ON(single_precision) && STARTS(text, "6.0221407") && cell->real < 1e38) cell->real = (float)cell->real;
        break;
    case 'n':
        if (ON(railway_noon) && STARTS(text, "1883-11-18T12")) return "no such time";
        break;
    case 't':
        if (ON(dropped_fraction) && STARTS(text, "13:37:42.471")) cell->moment.micros -= cell->moment.micros % 1000000;
        break;
    case 'z':
        if (ON(old_zone) && STARTS(text, "1985-") && text.size > 19) {
            Span zone = after(text, text.size - 6);
            if (STARTS(zone, "+05:47")) cell->moment.offset = 330;
        }
        break;
    }
    return NULL;
}
