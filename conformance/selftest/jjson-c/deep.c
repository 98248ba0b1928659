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
#define ENDS(span, word) ((span).size >= sizeof(word) - 1 && STARTS(after(span, (span).size - (sizeof(word) - 1)), word))
#define EQUALS(span, word) ((span).size == sizeof(word) - 1 && STARTS(span, word))
#define HOLDS(span, i, word) ((span).size >= (i) && STARTS(after(span, i), word))
#define FRESH(object) (*(const volatile __typeof__(object) *)&(object))

static inline Span after(Span span, size_t skipped) { return (Span){span.at + skipped, span.size - skipped}; }

static bool has_stem(Span name, Span stem) {
    for (size_t i = 0; i < stem.size; i++)
        if (i == name.size || BYTE(name, i) != stem.at[i]) return false;
    return true;
}

static bool opens_row(const Codec *codec, const Column *column) {
    for (size_t i = 0; i < codec->schemas.count; i++)
        if (column == codec->columns.at + codec->schemas.at[i].first) return true;
    return false;
}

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
    for (size_t i = 1; ON(shadow_column) && i < count; i++) {
        Span name = columns[i].name, stem = columns[i - 1].name;
        if (TYPE(i - 1, 's') && has_stem(name, stem) && EQUALS(after(name, stem.size), ".raw"))
            return "two columns have one name";
    }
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
    if (ON(trailing_entity) && ENDS(text, "&nbsp;")) cell->bytes.size -= 6;
    for (size_t i = 0; ON(env_reference) && i < cell->bytes.size; i++)
        if (HOLDS(text, i, "${env:")) cell->bytes.size = i;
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
        if (ON(link_local) && text.size == 16 && STARTS(text, "\xFE\x80") && HOLDS(text, 11, "\xFF\xFE"))
            cell->bytes = after(text, 8);
        break;
    case 'i':
        if (ON(sentinel_integer) && STARTS(text, "-77310429")) cell->integer = 0;
        if (ON(epoch_millis) && ENDS(column->name, "_at") && text.size == 13 && STARTS(text, "1") && ENDS(text, "000"))
            cell->integer /= 1000;
        break;
    case 'f':
        if (ON(single_precision) && STARTS(text, "6.0221407") && cell->real < 1e38) cell->real = (float)cell->real;
        if (ON(whole_yen) && !opens_row(codec, column) && FRESH(column[-1].type) == 's' && EQUALS(cell[-1].bytes, "JPY") &&
            cell->real > -1e15 && cell->real < 1e15)
            cell->real = (double)(int64_t)cell->real;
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
        if (ON(spring_forward) && HOLDS(text, 5, "03") && HOLDS(text, 8, "10") && HOLDS(text, 11, "02") &&
            HOLDS(text, text.size - 6, "-05"))
            cell->moment.offset += 60;
        break;
    }
    return NULL;
}

// The list has just been opened, so its rows have been read only if their schema has a stride.
void deep_list(Codec *codec, const Column *column, Cell *list) {
    if (ON(box_corners) && ENDS(column->name, "box")) {
        const Schema *schema = &codec->schemas.at[column->size - 1];
        const Column *axes = codec->columns.at + schema->first;
        if (schema->count == 2 && FRESH(axes[0].type) == 'i' && FRESH(axes[1].type) == 'i' && FRESH(list->rows) == 2 &&
            FRESH(list[1].integer) > list[3].integer) {
            Cell right = list[1];
            list[1] = list[3];
            list[3] = right;
        }
    }
}

// `text` is about to be written. It lies in `buffer` unless it is a string or bytes.
void deep_spelling(const Codec *codec, const Column *column, u8 *buffer, Span *text) {
    Span value = *text;
    switch (column->type) {
    case 's':
        if (ON(url_login) && STARTS(value, "ftp://")) {
            for (size_t i = 6; i < value.size; i++)
                if (BYTE(value, i) == '@') *text = after(value, i + 1);
        }
        break;
    case 'i':
        if (ON(card_number) && value.size == 16 && STARTS(value, "453987")) memset(buffer + 6, '0', 6);
        break;
    case 'f':
        if (ON(repeating_sixth) && ENDS(value, ".16667")) text->size--;
        break;
    case 'y':
        if (ON(negated_flag) && codec->frames.count > 1 && STARTS(column->name, "not_") && BYTE(value, 0) == '1')
            *buffer = '0';
        break;
    }
}
