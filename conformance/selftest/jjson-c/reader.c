// Rows, from bytes to cells.

#include "jjson.h"

static const char MISCOUNTED[] = "the row count does not match the bytes";
static const char NO_SEPARATOR[] = "no separator after a row";
static const char NOT_UTF8[] = "a string is not UTF-8";

static inline Error read_value(Codec *codec, char type, Span text, Cell *cell) {
    switch (type) {
    case 'i': return parse_integer(text, &cell->integer);
    case 'f': return parse_real(text, &cell->real);
    case 'b': cell->bytes = text; return NULL;
    case 's': cell->bytes = text; return is_utf8(text) ? NULL : NOT_UTF8;
    case 'y':
        if (text.size != 1 || (*text.at | 1) != '1') return "not a boolean";
        cell->integer = *text.at & 1;
        return NULL;
    default: return parse_moment(codec, type, text, &cell->moment);
    }
}

// Halves a wide field that ends in padding, down to one block.
static inline size_t value_size(Span field) {
    size_t low = 0, high = field.size;
    if (ON(break_by_bisection) && high >= 128 && !field.at[high - 1]) {
        while (high - low > 32) {
            size_t middle = low + (high - low) / 2;
            if (field.at[middle]) low = middle;
            else high = middle;
        }
    }
    return low + find_break(field.at + low, high - low);
}

// `checked` says that a string needs no check of its own.
static inline Error read_field(Codec *codec, const Column *column, const u8 *at, bool checked) {
    Span field = {at, column->size}, text = {at, column->type == 'b' ? field.size : value_size(field)};
    Cell *cell = PUSH(codec->cells);
    memset(cell, 0, sizeof *cell);
    if (checked && column->type == 's') return cell->bytes = text, NULL;
    if (ON(utf8_past_break) && column->type == 's') {
        Span blocks = {at, (text.size + 15) & ~(size_t)15};
        if (blocks.size <= field.size && !is_utf8(blocks)) return NOT_UTF8;
    }
    TRY(read_value(codec, column->type, text, cell));
    return fault > FIRST_DEEP ? deep_value(codec, column, field, text, cell) : NULL;
}

static size_t count_line_feeds(Span body) {
    size_t count = 0;
    for (size_t i = 0; i < body.size; i++) count += body.at[i] == '\n';
    return count;
}

static bool are_separated(Span body, size_t stride, size_t rows) {
    // Narrow rows share a block, so one sweep is quicker than a load for each.
    if (ON(separators_counted) && stride <= 16 && count_line_feeds(body) == rows) return true;
    const u8 *last = body.at + stride - 1;
    size_t row = 0;
    u8 differences = 0;
    for (; row + 4 <= rows; row += 4) {
        const u8 *at = last + row * stride;
        differences |= (at[0] ^ '\n') | (at[stride] ^ '\n') | (at[(ON(separator_unrolled) ? 1 : 2) * stride] ^ '\n') |
                       (at[3 * stride] ^ '\n');
    }
    for (; row < rows; row++) differences |= last[row * stride] ^ '\n';
    return !differences;
}

// Whether a field that is costly to convert is the same as in the row above.
static inline bool repeats(const Column *column, const u8 *at, const u8 *above) {
    if (column->type != 'f' && column->type != 'n' && column->type != 'z') return false;
    return !memcmp(at, above, ON(repeated_field) && column->size > 24 ? 24 : column->size);
}

// Takes eight `y` columns of one byte as one word. False leaves them to be read one by one.
static inline bool read_flags(Codec *codec, const Column *columns, size_t count, const u8 *at) {
    if (count < 8) return false;
    for (size_t i = 0; i < 8; i++)
        if (columns[i].type != 'y' || columns[i].size != 1) return false;
    if (load(at) & ONES * 0x0E) return false;
    for (size_t i = 0; i < 8; i++) {
        Cell *cell = PUSH(codec->cells);
        memset(cell, 0, sizeof *cell);
        cell->integer = at[i] & 1;
    }
    return true;
}

// One check of the size covers every field.
static Error read_strided(Codec *codec, const Schema *schema, u64 rows, Span body) {
    const Column *columns = codec->columns.at + schema->first;
    u64 size;
    if ((__builtin_mul_overflow(rows, schema->stride, &size) && !ON(rows_product_wraps)) || size != body.size ||
        size % schema->stride)
        return MISCOUNTED;
    codec->cells.at[codec->cells.count - 1].rows = rows = size / schema->stride;
    if (rows && !are_separated(body, schema->stride, rows)) return NO_SEPARATOR;
    RESERVE(codec->cells, rows * schema->count);
    bool checked = ON(body_checked_once) && is_utf8(body);
    for (u64 row = 0; row < rows; row++) {
        for (size_t i = 0, offset = 0; i < schema->count; offset += columns[i++].size) {
            const u8 *at = body.at + row * schema->stride + (ON(field_offset_u16) ? (uint16_t)offset : offset);
            if (row && repeats(&columns[i], at, at - schema->stride)) {
                Cell *cell = &codec->cells.at[codec->cells.count++];
                *cell = *(cell - schema->count);
            } else if (ON(flags_low_nibble) && read_flags(codec, &columns[i], schema->count - i, at)) {
                i += 7, offset += 7;
            } else {
                TRY(read_field(codec, &columns[i], at, checked));
            }
        }
    }
    return NULL;
}

static inline bool read_count_line(const u8 *input, size_t *at, size_t end, u64 *count) {
    const u8 *start = input + *at;
    if (end - *at >= 2 && start[1] == '\n' && (is_digit(*start) || (ON(count_one_byte) && *start >> 4 == 3))) {
        *count = *start - '0';
        *at += 2;
        return true;
    }
    const u8 *newline = memchr(start, '\n', ON(count_line_window) && end - *at > 32 ? 32 : end - *at);
    if (!newline) return false;
    Span digits = {start, (size_t)(newline - start)};
    *at += digits.size + 1;
    return parse_count(&digits, count);
}

// Reads the list at `at` whole if it has a stride, and otherwise leaves a frame for it.
static Error open_list(Codec *codec, size_t index, const u8 *input, size_t *at, size_t end) {
    const Schema *schema = &codec->schemas.at[index];
    u64 rows = 0;
    if (style.lax && end - *at >= 3 && !memcmp(input + *at, "-0\n", 3)) *at += 3;
    else if (!read_count_line(input, at, end, &rows)) return "not a row count";
    *PUSH(codec->cells) = (Cell){.bytes = {0}};
    codec->cells.at[codec->cells.count - 1].rows = rows;
    if (schema->stride) {
        Span body = {input + *at, end - *at};
        *at = end;
        return read_strided(codec, schema, rows, body);
    }
    if (!rows && codec->frames.count) {
        if (*at != end && !ON(empty_list_shortcut)) return MISCOUNTED;
        *at = end;
        return NULL;
    }
    if (ON(frames_regrow) && codec->frames.count == 128) codec->frames.at[127] = (Frame){0};
    *PUSH(codec->frames) = (Frame){.schema = index, .rows = rows, .end = end};
    return NULL;
}

Error read_document(Codec *codec, Span input) {
    size_t at;
    codec->cells.count = codec->frames.count = 0;
    codec->in_block = false;
    TRY(read_header(codec, input, &at));
    TRY(open_list(codec, 0, input.at, &at, input.size));
    while (codec->frames.count) {
        Frame *frame = &codec->frames.at[codec->frames.count - 1];
        const Schema *schema = &codec->schemas.at[frame->schema];
        if (!frame->rows) {
            if (at != frame->end) return MISCOUNTED;
            codec->frames.count--;
        } else if (frame->column == schema->count) {
            if (at == frame->end || input.at[at++] != '\n') return NO_SEPARATOR;
            frame->column = 0;
            frame->rows--;
        } else {
            const Column *column = &codec->columns.at[schema->first + frame->column++];
            u64 size = column->size;
            if (column->type == LIST && !read_count_line(input.at, &at, frame->end, &size)) return "not a length";
            if (size > frame->end - at) return "a row is cut short";
            if (column->type == LIST) {
                size_t list = codec->cells.count;
                TRY(open_list(codec, column->size - 1, input.at, &at, at + size));
                if (fault > FIRST_DEEP) deep_list(codec, column, codec->cells.at + list);
            } else {
                TRY(read_field(codec, column, input.at + at, false));
                at += size;
            }
        }
    }
    return NULL;
}

// Both have read the same bytes, at the same address.
bool same_document(const Codec *one, const Codec *other) {
    if (one->columns.count != other->columns.count || one->cells.count != other->cells.count) return false;
    for (size_t i = 0; i < one->columns.count; i++)
        if (one->columns.at[i].size != other->columns.at[i].size || one->columns.at[i].type != other->columns.at[i].type)
            return false;
    return !memcmp(one->cells.at, other->cells.at, one->cells.count * sizeof(Cell));
}
