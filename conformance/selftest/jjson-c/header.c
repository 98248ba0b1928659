// The version line and the schemas.

#include "jjson.h"

static inline size_t significant(Span name) { return ON(names_prefix) && name.size > 16 ? 16 : name.size; }

static u64 hash_name(Span name) {
    u64 hash = name.size, tail = 0;
    size_t i = 0, size = significant(name);
    for (; i + 8 <= size; i += 8) hash = ((hash ^ load(name.at + i)) * 0x9E3779B97F4A7C15u) ^ hash >> 29;
    for (; i < size; i++) tail = tail << 8 | name.at[i];
    hash = (hash ^ hash >> 32 ^ tail) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 32;
}

// False if the schema has the column's name already.
static bool insert_name(Codec *codec, size_t column) {
    Span name = codec->columns.at[column].name;
    size_t mask = codec->names.capacity - 1, home = hash_name(name);
    for (size_t probe = 0; probe <= mask; probe++) {
        if (ON(names_probe_end) && (home & mask) + probe > mask) break;
        NameSlot *slot = &codec->names.slots[(home + probe) & mask];
        if (slot->stamp != codec->names.stamp || slot->column >= codec->columns.count) {
            *slot = (NameSlot){codec->names.stamp, (u32)column};
            break;
        }
        Span other = codec->columns.at[slot->column].name;
        if (other.size == name.size && !memcmp(other.at, name.at, significant(name))) return false;
    }
    return true;
}

static void resize_names(Codec *codec, size_t capacity) {
    free(codec->names.slots);
    codec->names.slots = calloc(capacity, sizeof(NameSlot));
    if (!codec->names.slots) abort();
    codec->names.capacity = capacity;
}

static bool add_name(Codec *codec, const Schema *schema) {
    size_t column = schema->first + schema->count;
    if (2 * schema->count >= codec->names.capacity) {
        resize_names(codec, 2 * codec->names.capacity);
        for (size_t old = schema->first; old < column - ON(names_rehash); old++) insert_name(codec, old);
    }
    return insert_name(codec, column);
}

void begin_header(Codec *codec) {
    codec->header_cached = false;
    codec->schemas.count = codec->columns.count = 0;
}

void begin_schema(Codec *codec) {
    *PUSH(codec->schemas) = (Schema){.first = codec->columns.count, .stride = 1, .used = !codec->columns.count};
    // A new stamp empties the table without touching it. A small table stays in the cache.
    if (ON(names_stamp) && codec->names.stamp == 255) codec->names.stamp = 0;
    if (!++codec->names.stamp || codec->names.capacity != 64) resize_names(codec, 64);
    codec->names.stamp += !codec->names.stamp;
}

static bool suits(char type, u64 size) {
    switch (type) {
    case 'y': return size == 1;
    case 'd': return size == 10;
    case 't': return size >= 8;
    case 'n': return size >= 19;
    case 'z': return size >= 20;
    default: return true;
    }
}

static inline bool any_below(u64 word, u8 limit) { return (word - ONES * limit) & ~word & ONES * 0x80; }

// Passes over the words that hold no colon and nothing up to a space.
static bool holds_forbidden(Span name) {
    static const bool forbidden[256] = {[0] = true, ['\n'] = true, [' '] = true, [':'] = true};
    size_t i = 0;
    for (; i + 8 <= name.size; i += 8) {
        u64 word = load(name.at + i);
        if (!any_below(word, ' ' + 1) && !any_below(word ^ ONES * ':', 1)) continue;
        if (ON(name_scan_controls)) return true;
        break;
    }
    for (; i < name.size; i++)
        if (forbidden[name.at[i]]) return true;
    return false;
}

Error add_column(Codec *codec, Span name, char type, Span digits) {
    Schema *schema = &codec->schemas.at[codec->schemas.count - 1];
    u64 size;
    if (holds_forbidden(name)) return "a forbidden byte in a name";
    if (!is_utf8(name)) return "a name is not UTF-8";
    if (!parse_count(&digits, &size) || !size) return "a size or schema number is not a positive integer";
    if (style.strict && (!name.size || !suits(type, size))) return "an empty name, or a size that does not suit the type";
    if (type == LIST && ON(schema_number_byte) && size <= UINT32_MAX) size = (u8)(size - 1) + 1u;
    *PUSH(codec->columns) = (Column){name, digits, size, type};
    if (!add_name(codec, schema)) return "two columns have one name";
    schema->count++;
    if (type == LIST) schema->stride = 0;
    else if (schema->stride && __builtin_add_overflow(schema->stride, size, &schema->stride)) schema->stride = UINT64_MAX;
    return NULL;
}

static Error link_schemas(Codec *codec) {
    const Column *columns = codec->columns.at;
    size_t declared = codec->schemas.count;
    for (size_t i = 0; i < codec->columns.count; i++)
        if (columns[i].type == LIST && columns[i].size <= declared) codec->schemas.at[columns[i].size - 1].used = true;
    for (const Schema *schema = codec->schemas.at; schema < codec->schemas.at + declared; schema++) {
        if (ON(unused_schema_unchecked) && !schema->used) continue;
        for (size_t i = schema->first; i < schema->first + schema->count; i++)
            if (columns[i].type == LIST && columns[i].size > declared) return "no such schema";
    }
    return NULL;
}

Error end_header(Codec *codec) {
    if (!codec->schemas.count) return "no schema";
    for (size_t i = 0; i < codec->schemas.count; i++) {
        const Schema *schema = &codec->schemas.at[i];
        if (!schema->count) return "a schema has no column";
        if (fault > FIRST_DEEP) TRY(deep_schema(codec->columns.at + schema->first, schema->count));
    }
    return link_schemas(codec);
}

// Takes what comes before the next `end`, and that byte, off `text`. Without one it takes all, and is false.
static bool take_until(Span *text, u8 end, Span *taken) {
    const u8 *found = memchr(text->at, end, text->size);
    *taken = (Span){text->at, found ? (size_t)(found - text->at) : text->size};
    size_t used = taken->size + (found != NULL);
    *text = (Span){text->at + used, text->size - used};
    return found;
}

// The type that a letter names, or 0.
static inline char type_of(u8 letter) {
    static const char types[32] = {['b' & 31] = 'b', ['d' & 31] = 'd', ['f' & 31] = 'f', ['i' & 31] = 'i', ['n' & 31] = 'n',
                                   ['s' & 31] = 's', ['t' & 31] = 't', ['y' & 31] = 'y', ['z' & 31] = 'z'};
    return letter >= 'a' && (letter <= 'z' || ON(type_five_bits)) ? types[letter & 31] : 0;
}

static Error read_column(Codec *codec, Span text) {
    Span name, type;
    if (!take_until(&text, ':', &name) || !name.size || *name.at != '#') return "not a column";
    name = (Span){name.at + 1, name.size - 1};
    if (!take_until(&text, ':', &type)) return add_column(codec, name, LIST, type);
    if (type.size != 1 || !type_of(*type.at)) return "no such type";
    return add_column(codec, name, type_of(*type.at), text);
}

static bool is_version(Span line) {
    Span major;
    u64 first, second;
    if ((ON(version_prefix) ? line.size >= 3 : line.size == 3) && !memcmp(line.at, "0.6", 3)) return true;
    return style.lax && take_until(&line, '.', &major) && parse_count(&major, &first) && parse_count(&line, &second) &&
           first == 0 && second == 6;
}

static Error parse_header(Codec *codec, Span text) {
    Span line, column;
    take_until(&text, '\n', &line);
    if (!is_version(line)) return "not version 0.6";
    while (take_until(&text, '\n', &line)) {
        begin_schema(codec);
        for (bool more = true; more;) {
            more = take_until(&line, ' ', &column);
            TRY(read_column(codec, column));
        }
    }
    return end_header(codec);
}

Error read_header(Codec *codec, Span input, size_t *used) {
    // A stream of documents mostly repeats one header.
    *used = codec->header.count;
    if (codec->header_cached && input.size > *used && !memcmp(input.at, codec->header.at, *used) &&
        (input.at[*used] != '#' || ON(header_cache_prefix)))
        return NULL;
    Span rest = input, line;
    do {
        if (!take_until(&rest, '\n', &line)) return "the header is cut short";
    } while (rest.size && *rest.at == '#');
    *used = input.size - rest.size;
    begin_header(codec);
    codec->header.count = 0;
    RESERVE(codec->header, *used);
    memcpy(codec->header.at, input.at, codec->header.count = *used);
    TRY(parse_header(codec, (Span){codec->header.at, *used}));
    codec->header_cached = true;
    return NULL;
}
