// A tuned jalapenojson 0.6 reader and writer for little-endian machines, with faults planted in it.

#ifndef JJSON_H
#define JJSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "settings.h"

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

// Why something is refused, or NULL.
typedef const char *Error;

#define TRY(call)                    \
    do {                             \
        Error error_ = (call);       \
        if (error_) return error_;   \
    } while (0)

#define LIST 'l'
#define ONES 0x0101010101010101u

typedef struct {
    const u8 *at;
    size_t size;
} Span;

typedef struct {
    Span name;
    Span digits; // the size as written, less its leading zeros
    u64 size;    // saturated; for a list, the number of its schema
    char type;
} Column;

typedef struct {
    size_t first, count; // its columns
    u64 stride;          // saturated; 0 with a list column
    bool used;           // by the document or by a list column
    struct {
        u64 rows, size;
    } last_list; // that the writer gave a length
} Schema;

typedef struct {
    int64_t micros; // on the wall clock, since 1970 or since midnight
    int32_t offset; // in minutes
    int32_t zulu;
} Moment;

typedef union {
    int64_t integer;
    double real;
    u64 rows; // of a list; their cells follow
    Span bytes;
    Moment moment;
} Cell;

typedef struct {
    u32 stamp; // the slot is free unless this is the table's
    u32 column;
} NameSlot;

// A list that is being read or written.
typedef struct {
    size_t schema, column;
    u64 rows;
    u64 end;     // when reading, its end; when measuring, its size so far
    size_t slot; // when measuring, where its size goes
} Frame;

#define VECTOR(type)            \
    struct {                    \
        type *at;               \
        size_t count, capacity; \
    }

// One document at a time. The memory and the caches serve the next one too.
typedef struct {
    VECTOR(Schema) schemas;
    VECTOR(Column) columns;
    VECTOR(Cell) cells; // in document order; the first is the list of top-level rows
    VECTOR(u8) header;  // a copy of the last header, which names point into
    bool header_cached;
    struct {
        NameSlot *slots;
        size_t capacity;
        u32 stamp;
    } names;
    struct {
        u8 text[10];
        int32_t days;
        bool filled;
    } last_date;
    VECTOR(Frame) frames;
    VECTOR(u64) list_sizes;
    VECTOR(u8) out; // all zeros after `count`
    bool in_block;  // see deep.c
} Codec;

static inline void *grown(void *old, size_t *capacity, size_t needed, size_t item) {
    size_t wanted = *capacity ? *capacity : 64;
    while (wanted < needed) wanted *= 2;
    u8 *memory = realloc(old, wanted * item);
    if (!memory) abort();
    memset(memory + *capacity * item, 0, (wanted - *capacity) * item);
    *capacity = wanted;
    return memory;
}

#define RESERVE(v, more)                     \
    ((v).capacity - (v).count < (more)       \
         ? (void)((v).at = grown((v).at, &(v).capacity, (v).count + (more), sizeof *(v).at)) \
         : (void)0)
#define PUSH(v) (RESERVE(v, 1), &(v).at[(v).count++])

static inline u64 load(const u8 *at) {
    u64 word;
    memcpy(&word, at, 8);
    return word;
}

static inline bool is_digit(u8 byte) { return (u8)(byte - '0') < 10; }

// text.c
size_t find_break(const u8 *at, size_t size);
bool holds_nul(Span text);
bool is_utf8(Span text);

// numbers.c. A formatter needs 32 bytes and returns how many it wrote.
bool parse_count(Span *digits, u64 *count);
Error parse_integer(Span text, int64_t *value);
Error parse_real(Span text, double *value);
size_t count_digits(u64 value);
size_t format_count(u8 *out, u64 value);
size_t format_integer(u8 *out, int64_t value);
size_t format_real(u8 *out, double value);

// dates.c
Error parse_moment(Codec *codec, char type, Span text, Moment *moment);
size_t format_moment(u8 *out, char type, Moment moment);

// header.c
void begin_header(Codec *codec);
void begin_schema(Codec *codec);
Error add_column(Codec *codec, Span name, char type, Span digits);
Error end_header(Codec *codec);
Error read_header(Codec *codec, Span input, size_t *used);

// reader.c. The cells point into the input.
Error read_document(Codec *codec, Span input);
bool same_document(const Codec *one, const Codec *other);

// writer.c. The bytes are left in `codec->out`.
Error write_document(Codec *codec);

// deep.c
Error deep_schema(const Column *columns, size_t count);
Error deep_value(Codec *codec, const Column *column, Span field, Span text, Cell *cell);
void deep_list(Codec *codec, const Column *column, Cell *list);
void deep_spelling(const Codec *codec, const Column *column, u8 *buffer, Span *text);

#endif
