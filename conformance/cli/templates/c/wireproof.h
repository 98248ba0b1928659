// wireproof's adapter protocol for C99 and C++, with the JSON that it needs.
// Include it in one file. There is nothing to edit here.

#ifndef WIREPROOF_H
#define WIREPROOF_H

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum { WP_NULL, WP_FALSE, WP_TRUE, WP_NUMBER, WP_STRING, WP_ARRAY, WP_OBJECT } wp_kind;

// A JSON value. Its strings end in a NUL, and may hold NULs too.
typedef struct wp_json {
    wp_kind kind;
    const char *text;      // a string's bytes
    size_t size;           // their number, or that of an array's or an object's members
    double number;         // a number's value
    struct wp_json *first; // an array's or an object's first member
    struct wp_json *next;  // the member after this one
    const char *key;       // this member's name in an object
    size_t key_size;
} wp_json;

// All of it is freed when the op returns.
typedef struct {
    const unsigned char *data; // the input, with no spare byte after it, so a sanitizer sees overreads
    size_t size;
    const wp_json *json; // the whole request
} wp_request;

typedef struct {
    char *text;
    size_t size, capacity;
    const char *verdict; // "reject" or "unsupported" once either is called; later writes are dropped
} wp_reply;

typedef struct {
    const char *name;
    void (*call)(const wp_request *, wp_reply *);
} wp_op;

static inline void wp_die(const char *why) {
    fprintf(stderr, "adapter: %s\n", why);
    exit(1);
}

static inline void *wp_allocated(void *memory) {
    if (!memory) wp_die("out of memory");
    return memory;
}

// ---- Reading a request ----

// An object's member, or NULL.
static inline const wp_json *wp_get(const wp_json *object, const char *key) {
    size_t size = strlen(key);
    if (!object || object->kind != WP_OBJECT) return NULL;
    for (const wp_json *member = object->first; member; member = member->next)
        if (member->key_size == size && !memcmp(member->key, key, size)) return member;
    return NULL;
}

// The float in a number, or in one of the strings "-0", "NaN", "Infinity" and "-Infinity".
static inline double wp_as_double(const wp_json *value) {
    return value->kind == WP_STRING ? strtod(value->text, NULL) : value->number;
}

static inline unsigned wp_hex_digit(char c) { return c <= '9' ? c - '0' : (c | 32) - 'a' + 10; }

// The `hex->size / 2` bytes that a string of hex stands for. The caller frees them.
static inline unsigned char *wp_as_bytes(const wp_json *hex) {
    size_t size = hex->size / 2;
    unsigned char *bytes = (unsigned char *)wp_allocated(malloc(size ? size : 1));
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(wp_hex_digit(hex->text[2 * i]) << 4 | wp_hex_digit(hex->text[2 * i + 1]));
    return bytes;
}

// ---- Writing a result. Commas are put in for you. ----

static inline void wp_append(wp_reply *reply, const void *bytes, size_t size) {
    if (reply->verdict || !size) return;
    if (size > reply->capacity - reply->size) {
        reply->capacity = 2 * (reply->size + size);
        reply->text = (char *)wp_allocated(realloc(reply->text, reply->capacity));
    }
    memcpy(reply->text + reply->size, bytes, size);
    reply->size += size;
}

static inline void wp_token(wp_reply *reply, const char *text) {
    if (reply->size && !strchr("[{:", reply->text[reply->size - 1])) wp_append(reply, ",", 1);
    wp_append(reply, text, strlen(text));
}

static inline void wp_null(wp_reply *reply) { wp_token(reply, "null"); }
static inline void wp_bool(wp_reply *reply, bool value) { wp_token(reply, value ? "true" : "false"); }
static inline void wp_begin_array(wp_reply *reply) { wp_token(reply, "["); }
static inline void wp_end_array(wp_reply *reply) { wp_append(reply, "]", 1); }
static inline void wp_begin_object(wp_reply *reply) { wp_token(reply, "{"); }
static inline void wp_end_object(wp_reply *reply) { wp_append(reply, "}", 1); }

// A 64-bit integer, which travels as a decimal string.
static inline void wp_int64(wp_reply *reply, int64_t value) {
    char text[32];
    snprintf(text, sizeof text, "\"%" PRId64 "\"", value);
    wp_token(reply, text);
}

// A float, or a count such as `verify` returns.
static inline void wp_double(wp_reply *reply, double value) {
    char text[32];
    if (isnan(value)) strcpy(text, "\"NaN\"");
    else if (isinf(value)) strcpy(text, value < 0 ? "\"-Infinity\"" : "\"Infinity\"");
    else if (value == 0 && signbit(value)) strcpy(text, "\"-0\"");
    else snprintf(text, sizeof text, "%.17g", value);
    wp_token(reply, text);
}

static inline void wp_hex(wp_reply *reply, const void *data, size_t size) {
    static const char digits[] = "0123456789abcdef";
    const unsigned char *bytes = (const unsigned char *)data;
    wp_token(reply, "\"");
    for (size_t i = 0; i < size; i++) {
        char pair[2] = {digits[bytes[i] >> 4], digits[bytes[i] & 15]};
        wp_append(reply, pair, 2);
    }
    wp_append(reply, "\"", 1);
}

// The length of the UTF-8 character at `s`, or 0 if there is none.
static inline size_t wp_character(const unsigned char *s, size_t left) {
    if (s[0] < 0x80) return 1;
    size_t size = s[0] < 0xE0 ? 2 : s[0] < 0xF0 ? 3 : 4;
    if (s[0] < 0xC2 || s[0] > 0xF4 || size > left) return 0;
    if (s[1] < (s[0] == 0xE0 ? 0xA0 : s[0] == 0xF0 ? 0x90 : 0x80)) return 0;
    if (s[1] > (s[0] == 0xED ? 0x9F : s[0] == 0xF4 ? 0x8F : 0xBF)) return 0;
    for (size_t i = 2; i < size; i++)
        if ((s[i] & 0xC0) != 0x80) return 0;
    return size;
}

// A byte that is not UTF-8 is sent as U+FFFD, so the reply is always JSON.
static inline void wp_string(wp_reply *reply, const void *text, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text;
    wp_token(reply, "\"");
    for (size_t i = 0; i < size;) {
        size_t length = wp_character(bytes + i, size - i);
        if (!length || bytes[i] < ' ' || bytes[i] == '"' || bytes[i] == '\\') {
            char escape[8];
            snprintf(escape, sizeof escape, "\\u%04x", length ? bytes[i] : 0xFFFD);
            wp_append(reply, escape, 6);
            i++;
        } else {
            wp_append(reply, bytes + i, length);
            i += length;
        }
    }
    wp_append(reply, "\"", 1);
}

static inline void wp_text(wp_reply *reply, const char *text) { wp_string(reply, text, strlen(text)); }

// The name of an object's next member.
static inline void wp_key_sized(wp_reply *reply, const void *key, size_t size) {
    wp_string(reply, key, size);
    wp_append(reply, ":", 1);
}

static inline void wp_key(wp_reply *reply, const char *key) { wp_key_sized(reply, key, strlen(key)); }

static inline void wp_verdict(wp_reply *reply, const char *verdict, const char *why) {
    if (reply->verdict) return;
    reply->size = 0;
    wp_text(reply, why ? why : "");
    reply->verdict = verdict;
}

// Each takes the place of whatever has been written.
static inline void wp_reject(wp_reply *reply, const char *why) { wp_verdict(reply, "reject", why); }
static inline void wp_unsupported(wp_reply *reply, const char *why) { wp_verdict(reply, "unsupported", why); }

// ---- The protocol ----

static inline bool wp_take(char **at, const char *token) {
    size_t size = strlen(token);
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, size)) return false;
    *at += size;
    return true;
}

static inline void wp_expect(bool holds) {
    if (!holds) wp_die("a request is not in the protocol's JSON");
}

static inline uint32_t wp_parse_code_unit(char **at) {
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        wp_expect(**at);
        unit = unit << 4 | (wp_hex_digit(*(*at)++) & 15);
    }
    return unit;
}

// Unescapes in place, from just after the opening quote.
static inline const char *wp_parse_string(char **at, size_t *size) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char *start = *at, *out = start;
    for (char c; (c = *(*at)++) != '"';) {
        wp_expect(c);
        if (c != '\\') {
            *out++ = c;
        } else if ((c = *(*at)++) != 'u') {
            const char *letter = strchr(letters, c);
            wp_expect(c && letter);
            *out++ = meanings[letter - letters];
        } else {
            uint32_t code = wp_parse_code_unit(at);
            if (code >> 10 == 0xD800 >> 10 && !strncmp(*at, "\\u", 2)) {
                *at += 2;
                code = 0x10000 + ((code & 0x3FF) << 10 | (wp_parse_code_unit(at) & 0x3FF));
            }
            int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
            *out++ = (char)((more ? 0xFF80 >> more : 0) | code >> 6 * more);
            while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 63));
        }
    }
    *out = 0;
    *size = (size_t)(out - start);
    return start;
}

// The protocol bounds the depth, so recursion is safe.
static inline wp_json *wp_parse(char **at) {
    wp_json *value = (wp_json *)wp_allocated(calloc(1, sizeof *value));
    if (wp_take(at, "\"")) value->kind = WP_STRING, value->text = wp_parse_string(at, &value->size);
    else if (wp_take(at, "[")) value->kind = WP_ARRAY;
    else if (wp_take(at, "{")) value->kind = WP_OBJECT;
    else if (wp_take(at, "true")) value->kind = WP_TRUE;
    else if (wp_take(at, "false")) value->kind = WP_FALSE;
    else if (!wp_take(at, "null")) {
        char *start = *at;
        value->kind = WP_NUMBER;
        value->number = strtod(start, at);
        wp_expect(*at != start);
    }
    if (value->kind != WP_ARRAY && value->kind != WP_OBJECT) return value;
    for (wp_json **link = &value->first; !wp_take(at, value->kind == WP_ARRAY ? "]" : "}"); link = &(*link)->next) {
        const char *key = NULL;
        size_t key_size = 0;
        if (value->size++) wp_expect(wp_take(at, ","));
        if (value->kind == WP_OBJECT) {
            wp_expect(wp_take(at, "\""));
            key = wp_parse_string(at, &key_size);
            wp_expect(wp_take(at, ":"));
        }
        *link = wp_parse(at);
        (*link)->key = key;
        (*link)->key_size = key_size;
    }
    return value;
}

static inline void wp_free(wp_json *value) {
    for (wp_json *next; value; value = next) {
        next = value->next;
        wp_free(value->first);
        free(value);
    }
}

static int wp_replies = -1;

// Descriptor 1 carries the protocol, so it is set aside and whatever the library prints goes to the log.
// A library's constructors may print too, hence the early call.
__attribute__((constructor(101))) static void wp_set_output_aside(void) {
    if (wp_replies >= 0) return;
    wp_replies = fcntl(1, F_DUPFD, 3);
    fcntl(wp_replies, F_SETFD, FD_CLOEXEC);
    dup2(2, 1);
}

#ifdef __GLIBC__
// This runs even before a shared library's constructors.
__attribute__((used, section(".preinit_array"))) static void (*wp_first)(void) = wp_set_output_aside;
#endif

static inline void wp_send(const char *bytes, size_t size) {
    while (size) {
        ssize_t sent = write(wp_replies, bytes, size);
        if (sent < 0 && errno != EINTR) wp_die("cannot write a reply");
        if (sent > 0) bytes += sent, size -= (size_t)sent;
    }
}

// Reads a line into `line`, with a NUL after it. False at the end of the input.
static inline bool wp_receive(wp_reply *line) {
    char chunk[4096];
    line->size = 0;
    while (fgets(chunk, sizeof chunk, stdin)) {
        wp_append(line, chunk, strlen(chunk));
        if (line->size && line->text[line->size - 1] == '\n') break;
    }
    wp_append(line, "", 1);
    return line->size > 1;
}

static inline void wp_hello(wp_reply *reply, const char *name, const char *version, const wp_op *ops) {
    wp_begin_object(reply);
    wp_key(reply, "name");
    wp_text(reply, name);
    wp_key(reply, "version");
    wp_text(reply, version);
    wp_key(reply, "ops");
    wp_begin_array(reply);
    for (; ops->name; ops++) wp_text(reply, ops->name);
    wp_end_array(reply);
    wp_end_object(reply);
}

static inline void wp_call(wp_reply *reply, const wp_json *json, const char *name, const wp_op *op) {
    const wp_json *hex = wp_get(json, "hex");
    unsigned char *data = hex ? wp_as_bytes(hex) : NULL;
    wp_request request = {data, hex ? hex->size / 2 : 0, json};
    while (op->name && strcmp(op->name, name)) op++;
    if (op->name) op->call(&request, reply);
    else wp_unsupported(reply, "no such op");
    free(data);
}

// Answers requests until the input ends, and returns the exit status. `ops` ends with a NULL name.
static inline int wp_serve(const char *name, const char *version, const wp_op *ops) {
    wp_reply line = {NULL, 0, 0, NULL}, reply = line;
    setvbuf(stdout, NULL, _IONBF, 0); // so that the log is whole after a crash
    while (wp_receive(&line)) {
        char *at = line.text, head[64];
        wp_json *json = wp_parse(&at);
        const wp_json *id = wp_get(json, "id"), *op = wp_get(json, "op");
        wp_expect(id && op && op->kind == WP_STRING);
        reply.size = 0;
        if (!strcmp(op->text, "hello")) wp_hello(&reply, name, version, ops);
        else wp_call(&reply, json, op->text, ops);
        if (!reply.size) wp_null(&reply);
        snprintf(head, sizeof head, "{\"id\":%.17g,\"%s\":", id->number, reply.verdict ? reply.verdict : "ok");
        reply.verdict = NULL;
        wp_append(&reply, "}\n", 2);
        wp_send(head, strlen(head));
        wp_send(reply.text, reply.size);
        wp_free(json);
    }
    free(line.text);
    free(reply.text);
    return 0;
}

#endif
