// Documents, from cells to bytes. A first pass measures the lists, since a length comes before its list.

#include <math.h>
#include <stdio.h>

#include "jjson.h"

// The largest document that is held in memory.
#define MOST_BYTES ((u64)1 << 30)

static inline size_t extra_zeros(void) { return style.zeros ? 3 : 0; }

static inline u8 *claim(Codec *codec, size_t size) {
    RESERVE(codec->out, size);
    codec->out.count += size;
    return codec->out.at + codec->out.count - size;
}

static inline void put(Codec *codec, const void *bytes, size_t size) {
    if (size) memcpy(claim(codec, size), bytes, size);
}

static void put_count_line(Codec *codec, u64 count) {
    u8 text[32];
    put(codec, "000", extra_zeros());
    put(codec, text, format_count(text, count));
    put(codec, "\n", 1);
}

static inline u64 count_line_size(u64 count) { return extra_zeros() + count_digits(count) + 1; }

static void put_name(Codec *codec, Span name) {
    if (ON(declaration_buffer)) {
        char text[256];
        snprintf(text, sizeof text, "%.*s", (int)name.size, (const char *)name.at);
        put(codec, text, strlen(text));
    } else {
        put(codec, name.at, name.size);
    }
}

static void put_header(Codec *codec) {
    put(codec, "0.6\n", 4);
    for (const Schema *schema = codec->schemas.at; schema < codec->schemas.at + codec->schemas.count; schema++) {
        for (size_t i = 0; i < schema->count; i++) {
            const Column *column = &codec->columns.at[schema->first + i];
            char type[3] = {':', column->type, ':'};
            put(codec, "#", 1);
            put_name(codec, column->name);
            put(codec, type, column->type == LIST ? 1 : 3);
            put(codec, "000", extra_zeros());
            put(codec, column->digits.at, column->digits.size);
            put(codec, i + 1 < schema->count ? " " : "\n", 1);
        }
    }
}

static Error put_field(Codec *codec, const Column *column, const Cell *cell) {
    u8 buffer[40];
    Span text = {buffer, 1};
    switch (column->type) {
    case 'i':
        text.size = format_integer(buffer, cell->integer);
        if (ON(sign_not_counted) && cell->integer < 0 && text.size - 1 == column->size) text.size--;
        break;
    case 'y': *buffer = (u8)('0' + cell->integer); break;
    case 'f':
        if (!isfinite(cell->real)) return "a float is not finite";
        text.size = format_real(buffer, cell->real);
        break;
    case 's':
        text = cell->bytes;
        if (holds_nul(text)) return "a break byte in a string";
        break;
    case 'b':
        text = cell->bytes;
        if (text.size != column->size) return "bytes are not of their column's size";
        break;
    default: text.size = format_moment(buffer, column->type, cell->moment);
    }
    if (text.size > column->size) return "a value is too long for its column";
    if (fault > FIRST_DEEP_WRITER) deep_spelling(codec, column, buffer, &text);
    u8 *field = claim(codec, column->size);
    size_t spare = column->size - text.size;
    if (style.zeros && (column->type == 'i' || column->type == 'f')) {
        size_t sign = *text.at == '-';
        memset(field, '0', column->size);
        memcpy(field, text.at, sign);
        memcpy(field + sign + spare, text.at + sign, text.size - sign);
        return NULL;
    }
    memcpy(field, text.at, text.size);
    for (size_t i = 1; style.junk && i < spare; i++) field[text.size + i] = (u8) "\xFF\n7 #"[i % 5];
    return NULL;
}

static inline void enter(Codec *codec, size_t schema, u64 rows) {
    *PUSH(codec->frames) = (Frame){schema, 0, rows, count_line_size(rows), codec->list_sizes.count};
}

// Fills `list_sizes`, in document order.
static Error measure(Codec *codec) {
    const Cell *cell = codec->cells.at;
    if (!ON(list_sizes_left_over)) codec->list_sizes.count = 0;
    enter(codec, 0, cell++->rows);
    *PUSH(codec->list_sizes) = 0;
    while (codec->frames.count) {
        Frame *frame = &codec->frames.at[codec->frames.count - 1];
        const Schema *schema = &codec->schemas.at[frame->schema];
        u64 next_row = frame->rows || ON(row_reserved_early) ? schema->stride : 0;
        if (frame->end > MOST_BYTES || next_row > MOST_BYTES) return "too large for memory";
        if (!frame->rows) {
            codec->list_sizes.at[frame->slot] = frame->end;
            if (--codec->frames.count) frame[-1].end += count_line_size(frame->end) + frame->end;
        } else if (schema->stride) {
            frame->end += frame->rows * schema->stride;
            cell += frame->rows * schema->count;
            frame->rows = 0;
        } else if (frame->column == schema->count) {
            frame->end++, frame->rows--, frame->column = 0;
        } else {
            const Column *column = &codec->columns.at[schema->first + frame->column++];
            if (column->type == LIST) {
                enter(codec, column->size - 1, cell->rows);
                *PUSH(codec->list_sizes) = 0;
            } else {
                frame->end += column->size > MOST_BYTES ? MOST_BYTES : column->size;
            }
            cell++;
        }
    }
    return NULL;
}

// A list that has as many rows as the last one of its schema keeps that one's length.
static inline u64 remembered_size(Schema *schema, u64 rows, u64 measured) {
    if (!schema->last_list.size || schema->last_list.rows != rows) schema->last_list.size = measured;
    schema->last_list.rows = rows;
    return schema->last_list.size;
}

Error write_document(Codec *codec) {
    // A zeroed buffer has its break bytes already.
    size_t dirty = ON(output_not_cleared) && codec->out.count > 4096 ? 4096 : codec->out.count;
    if (dirty) memset(codec->out.at, 0, dirty);
    codec->out.count = codec->frames.count = 0;
    for (size_t i = 0; i < codec->schemas.count; i++) codec->schemas.at[i].last_list.size = 0;
    TRY(measure(codec));
    const Cell *cell = codec->cells.at;
    const u64 *list_size = codec->list_sizes.at + 1;
    put_header(codec);
    put_count_line(codec, cell->rows);
    enter(codec, 0, cell++->rows);
    while (codec->frames.count) {
        Frame *frame = &codec->frames.at[codec->frames.count - 1];
        const Schema *schema = &codec->schemas.at[frame->schema];
        if (!frame->rows) {
            codec->frames.count--;
        } else if (frame->column == schema->count) {
            put(codec, "\n", 1);
            frame->rows--, frame->column = 0;
        } else {
            const Column *column = &codec->columns.at[schema->first + frame->column++];
            if (column->type == LIST) {
                u64 size = *list_size++;
                if (ON(list_size_memo)) size = remembered_size(&codec->schemas.at[column->size - 1], cell->rows, size);
                put_count_line(codec, size);
                put_count_line(codec, cell->rows);
                enter(codec, column->size - 1, cell->rows);
            } else {
                TRY(put_field(codec, column, cell));
            }
            cell++;
        }
    }
    codec->list_sizes.count = 0;
    return NULL;
}
