// Feeds bytes to the reader: from AFL++ in persistent mode, or else from the files named or standard input.
// With FAULT_ABORTS=1, an input on which the fault changes the result is a crash.
// Under a deep fault of the writer, what was read is written again, and those bytes are part of the result.

#include <stdio.h>
#include <unistd.h>

#include "jjson.h"

static bool same_output(const Codec *one, const Codec *other) {
    return one->out.count == other->out.count && !memcmp(one->out.at, other->out.at, one->out.count);
}

static void feed(const u8 *bytes, size_t size) {
    static Codec codec, sound;
    Span input = {bytes, size};
    Error error = read_document(&codec, input);
    bool writes = fault > FIRST_DEEP_WRITER, written = writes && !error && !write_document(&codec);
    if (!fault_aborts) return;
    Fault planted = fault;
    fault = NO_FAULT;
    Error expected = read_document(&sound, input);
    bool writable = writes && !expected && !write_document(&sound);
    fault = planted;
    if (!error != !expected || (!error && !same_document(&codec, &sound))) abort();
    if (written != writable || (written && !same_output(&codec, &sound))) abort();
}

static void feed_file(FILE *file) {
    static VECTOR(u8) bytes;
    size_t got = bytes.count = 0;
    do {
        RESERVE(bytes, 4096);
        bytes.count += got = fread(bytes.at + bytes.count, 1, 4096, file);
    } while (got);
    feed(bytes.at, bytes.count);
}

#ifdef __AFL_FUZZ_TESTCASE_LEN
__AFL_FUZZ_INIT()
#endif

int main(int count, char **arguments) {
    read_settings();
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(arguments[i], "rb");
        if (!file) return perror(arguments[i]), 1;
        feed_file(file);
        fclose(file);
    }
    if (count > 1) return 0;
#ifdef __AFL_FUZZ_TESTCASE_LEN
    __AFL_INIT();
    const u8 *bytes = __AFL_FUZZ_TESTCASE_BUF;
    while (__AFL_LOOP(100000)) feed(bytes, __AFL_FUZZ_TESTCASE_LEN);
#else
    feed_file(stdin);
#endif
    return 0;
}
