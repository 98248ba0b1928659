// The adapter: the four ops, and the protocol's JSON mapping.

#include "jjson.h"
#include "wireproof.h"

// The mapping is recursive, and the protocol sends no deep value through it.
#define DEEPEST 1000

static Span span_of(const wp_json *string) { return (Span){(const u8 *)string->text, string->size}; }

static bool is(const wp_json *value, wp_kind kind) { return value && value->kind == kind; }

static void send_schemas(const Codec *codec, wp_reply *reply) {
    wp_begin_array(reply);
    for (const Schema *schema = codec->schemas.at; schema < codec->schemas.at + codec->schemas.count; schema++) {
        wp_begin_array(reply);
        for (size_t i = 0; i < schema->count; i++) {
            const Column *column = &codec->columns.at[schema->first + i];
            wp_begin_object(reply);
            wp_key(reply, "name");
            wp_string(reply, column->name.at, column->name.size);
            wp_key(reply, "type");
            wp_text(reply, column->type == LIST ? "list" : (char[]){column->type, 0});
            wp_key(reply, column->type == LIST ? "schema" : "size");
            wp_string(reply, column->digits.at, column->digits.size);
            wp_end_object(reply);
        }
        wp_end_array(reply);
    }
    wp_end_array(reply);
}

// Returns the cell after the list.
static const Cell *send_list(const Codec *codec, const Schema *schema, const Cell *cell, int depth, wp_reply *reply) {
    if (depth > DEEPEST) wp_unsupported(reply, "too deep for JSON");
    wp_begin_array(reply);
    for (u64 rows = cell++->rows; rows-- && !reply->verdict;) {
        wp_begin_object(reply);
        for (size_t i = 0; i < schema->count && !reply->verdict; i++) {
            const Column *column = &codec->columns.at[schema->first + i];
            u8 text[40];
            wp_key_sized(reply, column->name.at, column->name.size);
            switch (column->type) {
            case LIST: cell = send_list(codec, &codec->schemas.at[column->size - 1], cell, depth + 1, reply); continue;
            case 'i': wp_int64(reply, cell->integer); break;
            case 'f': wp_double(reply, cell->real); break;
            case 'y': wp_bool(reply, cell->integer); break;
            case 's': wp_string(reply, cell->bytes.at, cell->bytes.size); break;
            case 'b': wp_hex(reply, cell->bytes.at, cell->bytes.size); break;
            default: wp_string(reply, text, format_moment(text, column->type, cell->moment));
            }
            cell++;
        }
        wp_end_object(reply);
    }
    wp_end_array(reply);
    return cell;
}

static Error take_schemas(Codec *codec, const wp_json *schemas) {
    begin_header(codec);
    if (!is(schemas, WP_ARRAY)) return "no schemas";
    for (const wp_json *schema = schemas->first; schema; schema = schema->next) {
        begin_schema(codec);
        for (const wp_json *column = schema->first; column; column = column->next) {
            const wp_json *name = wp_get(column, "name"), *type = wp_get(column, "type");
            if (!is(name, WP_STRING) || !is(type, WP_STRING)) return "not a column";
            bool list = type->size == 4 && !strcmp(type->text, "list");
            if (!list && (type->size != 1 || !memchr("ifsbydtnz", *type->text, 9))) return "no such type";
            const wp_json *number = wp_get(column, list ? "schema" : "size");
            if (!is(number, WP_STRING) || wp_get(column, list ? "size" : "schema")) return "not a column";
            TRY(add_column(codec, span_of(name), list ? LIST : *type->text, span_of(number)));
        }
    }
    return end_header(codec);
}

// What the cells of one request's `b` values point into.
static VECTOR(u8 *) decoded_bytes;

static Error take_value(Codec *codec, char type, const wp_json *value, Cell *cell) {
    static const char MISMATCH[] = "a value is not of its column's type";
    if (type == 'y') return cell->integer = is(value, WP_TRUE), is(value, WP_TRUE) || is(value, WP_FALSE) ? NULL : MISMATCH;
    if (type == 'f' && (is(value, WP_NUMBER) || is(value, WP_STRING))) return cell->real = wp_as_double(value), NULL;
    if (!is(value, WP_STRING)) return MISMATCH;
    switch (type) {
    case 'i': return parse_integer(span_of(value), &cell->integer);
    case 's': cell->bytes = span_of(value); return NULL;
    case 'b': cell->bytes = (Span){*PUSH(decoded_bytes) = wp_as_bytes(value), value->size / 2}; return NULL;
    default: return parse_moment(codec, type, span_of(value), &cell->moment);
    }
}

static bool names(const wp_json *member, Span name) {
    return member && member->key_size == name.size && !memcmp(member->key, name.at, name.size);
}

static Error take_list(Codec *codec, const Schema *schema, const wp_json *rows) {
    if (!is(rows, WP_ARRAY)) return "not a list";
    PUSH(codec->cells)->rows = rows->size;
    bool in_order = true;
    for (const wp_json *row = rows->first; row; row = row->next) {
        if (!is(row, WP_OBJECT)) return "not a row";
        if (row->size > schema->count && !style.lax) return "a value has no column";
        const wp_json *member = row->first;
        bool trusted = ON(members_by_position) && in_order && row != rows->first && row->size == schema->count;
        for (size_t i = 0; i < schema->count; i++, member = member->next) {
            const Column *column = &codec->columns.at[schema->first + i];
            // Members mostly come in the columns' order.
            if (!trusted && !names(member, column->name)) {
                in_order = false;
                for (member = row->first; member && !names(member, column->name);) member = member->next;
            }
            if (!member) return "a value is missing";
            if (column->type == LIST) TRY(take_list(codec, &codec->schemas.at[column->size - 1], member));
            else TRY(take_value(codec, column->type, member, PUSH(codec->cells)));
        }
    }
    return NULL;
}

static Error check(Codec *codec, const wp_request *request, wp_reply *reply) {
    (void)reply;
    return read_document(codec, (Span){request->data, request->size});
}

static Error decode(Codec *codec, const wp_request *request, wp_reply *reply) {
    TRY(check(codec, request, reply));
    wp_begin_object(reply);
    wp_key(reply, "schemas");
    send_schemas(codec, reply);
    wp_key(reply, "rows");
    send_list(codec, codec->schemas.at, codec->cells.at, 0, reply);
    wp_end_object(reply);
    return NULL;
}

static Error send_bytes(Codec *codec, wp_reply *reply) {
    TRY(write_document(codec));
    wp_hex(reply, codec->out.at, codec->out.count);
    return NULL;
}

static Error recode(Codec *codec, const wp_request *request, wp_reply *reply) {
    TRY(check(codec, request, reply));
    return send_bytes(codec, reply);
}

static Error encode(Codec *codec, const wp_request *request, wp_reply *reply) {
    const wp_json *value = wp_get(request->json, "value");
    while (decoded_bytes.count) free(decoded_bytes.at[--decoded_bytes.count]);
    codec->cells.count = 0;
    TRY(take_schemas(codec, wp_get(value, "schemas")));
    TRY(take_list(codec, codec->schemas.at, wp_get(value, "rows")));
    return send_bytes(codec, reply);
}

static void answer(Error (*op)(Codec *, const wp_request *, wp_reply *), const wp_request *request, wp_reply *reply) {
    static Codec codec, sound;
    Error error = op(&codec, request, reply);
    if (fault_aborts) {
        wp_reply expected = {0};
        Fault planted = fault;
        fault = NO_FAULT;
        Error refusal = op(&sound, request, &expected);
        fault = planted;
        if (!error != !refusal) abort();
        if (!error && (reply->size != expected.size || (reply->size && memcmp(reply->text, expected.text, reply->size))))
            abort();
        if (!error && op == check && !same_document(&codec, &sound)) abort();
        free(expected.text);
    }
    if (error) wp_reject(reply, error);
}

static void op_check(const wp_request *request, wp_reply *reply) { answer(check, request, reply); }
static void op_decode(const wp_request *request, wp_reply *reply) { answer(decode, request, reply); }
static void op_encode(const wp_request *request, wp_reply *reply) { answer(encode, request, reply); }
static void op_recode(const wp_request *request, wp_reply *reply) { answer(recode, request, reply); }

int main(void) {
    static const wp_op ops[] = {
        {"check", op_check}, {"decode", op_decode}, {"encode", op_encode}, {"recode", op_recode}, {NULL, NULL},
    };
    read_settings();
    return wp_serve("jjson-c", "1", ops);
}
