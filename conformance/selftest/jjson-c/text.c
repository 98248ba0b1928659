// Scanning fields for a break byte, and checking UTF-8.

#include "jjson.h"

#define HIGH_BITS (ONES * 0x80)

// The lowest set bit is in the first zero byte.
static inline u64 zero_bytes(u64 word) { return (word - ONES) & ~word & HIGH_BITS; }

size_t find_break(const u8 *at, size_t size) {
    size_t i = 0;
    for (; i + 32 <= size; i += 32) {
        u64 last = load(at + i + (ON(break_block_word) ? 24 : 16));
        if (zero_bytes(load(at + i)) | zero_bytes(load(at + i + 8)) | zero_bytes(last) | zero_bytes(load(at + i + 24)))
            break;
    }
    for (; i + 8 <= size; i += 8) {
        u64 zeros = zero_bytes(load(at + i));
        if (zeros) return i + (size_t)__builtin_ctzll(zeros) / 8;
    }
    while (i < size && at[i]) i++;
    return i;
}

bool holds_nul(Span text) {
    if (text.size < 8) return find_break(text.at, text.size) < text.size;
    // The last word overlaps the one before it.
    u64 mask = ON(nul_check_high_bit) ? ~HIGH_BITS : UINT64_MAX;
    u64 zeros = ON(nul_check_tail) ? 0 : zero_bytes(load(text.at + text.size - 8) & mask);
    for (size_t i = 0; i + 8 <= text.size; i += 8) zeros |= zero_bytes(load(text.at + i) & mask);
    return zeros;
}

enum { BAD, ASCII, TAIL_8X, TAIL_9X, TAIL_AB, LEAD_2, LEAD_E0, LEAD_3, LEAD_ED, LEAD_F0, LEAD_4, LEAD_F4, CLASSES };
enum { FAILED, WHOLE, NEED_1, NEED_2, NEED_3, AFTER_E0, AFTER_ED, AFTER_F0, AFTER_F4, STATES };

static const u8 CLASS[256] = {
    [0x00 ... 0x7F] = ASCII,  [0x80 ... 0x8F] = TAIL_8X, [0x90 ... 0x9F] = TAIL_9X, [0xA0 ... 0xBF] = TAIL_AB,
    [0xC2 ... 0xDF] = LEAD_2, [0xE0] = LEAD_E0,          [0xE1 ... 0xEC] = LEAD_3,  [0xED] = LEAD_ED,
    [0xEE ... 0xEF] = LEAD_3, [0xF0] = LEAD_F0,          [0xF1 ... 0xF3] = LEAD_4,  [0xF4] = LEAD_F4,
};

static const u8 NEXT[STATES][CLASSES] = {
    [WHOLE] = {[ASCII] = WHOLE, [LEAD_2] = NEED_1, AFTER_E0, NEED_2, AFTER_ED, AFTER_F0, NEED_3, AFTER_F4},
    [NEED_1] = {[TAIL_8X... TAIL_AB] = WHOLE},
    [NEED_2] = {[TAIL_8X... TAIL_AB] = NEED_1},
    [NEED_3] = {[TAIL_8X... TAIL_AB] = NEED_2},
    [AFTER_E0] = {[TAIL_AB] = NEED_1},
    [AFTER_ED] = {[TAIL_8X... TAIL_9X] = NEED_1},
    [AFTER_F0] = {[TAIL_9X... TAIL_AB] = NEED_2},
    [AFTER_F4] = {[TAIL_8X] = NEED_2},
};

static inline u8 advance(u8 state, const u8 *at, size_t size) {
    for (size_t i = 0; i < size; i++) state = NEXT[state][ON(utf8_class_f3) && at[i] == 0xF3 ? LEAD_F4 : CLASS[at[i]]];
    return state;
}

// Four characters of two bytes, as in a Greek or Cyrillic word. C0 and C1 lead nothing.
static inline bool are_four_pairs(u64 word) {
    const u64 lanes = 0x0001000100010001u;
    if ((word & lanes * 0xC0E0) != lanes * 0x80C0) return false;
    return ON(utf8_two_byte_run) || (((word & lanes * 0x1E) + lanes * 0x7F) & lanes * 0x80) == lanes * 0x80;
}

bool is_utf8(Span text) {
    u64 second_mask = ON(ascii_mask_lane) ? 0x8080008080808080u : HIGH_BITS;
    u8 state = WHOLE;
    size_t i = 0;
    while (i + 8 <= text.size && are_four_pairs(load(text.at + i))) i += 8;
    for (; i + 16 <= text.size && state != FAILED; i += 16) {
        if ((load(text.at + i) & HIGH_BITS) | (load(text.at + i + 8) & second_mask)) state = advance(state, text.at + i, 16);
        else state = state == WHOLE || ON(utf8_state_at_block) ? WHOLE : FAILED;
    }
    if (ON(utf8_no_tail) && i == text.size) return state != FAILED;
    return state != FAILED && advance(state, text.at + i, text.size - i) == WHOLE;
}
