// FAULT, FAULT_ABORTS and STYLE, which faults.toml describes.

#ifndef SETTINGS_H
#define SETTINGS_H

#include <stdbool.h>

// A fault's name is its identifier with hyphens.
#define TUNED_FAULTS(X) \
    X(break_block_word) X(ascii_mask_lane) X(utf8_state_at_block) X(utf8_class_f3) X(eight_digits_nibble) \
    X(twenty_digits_wrap) X(zero_words_eat_all) X(fast_float_mantissa) X(fast_float_power) X(float_sticky_digit) \
    X(exponent_wraps) X(date_cache_key) X(leap_mask) X(fraction_scale) X(offset_sign) X(midnight_floor) \
    X(names_rehash) X(names_prefix) X(names_stamp) X(rows_product_wraps) X(separator_unrolled) X(frames_regrow) \
    X(header_cache_prefix) X(schema_number_byte) X(reciprocal_division) X(digit_count_edge) X(nul_check_tail) \
    X(output_not_cleared) X(fraction_trim_once) X(whole_float_cast) X(date_cache_early) X(count_one_byte) \
    X(utf8_two_byte_run) X(mantissa_wraps) X(subnormal_flush) X(exponent_clamp) X(count_twenty_digits) \
    X(cents_fast_path) X(repeated_field) X(empty_list_shortcut) X(utf8_no_tail) X(utf8_past_break) \
    X(name_scan_controls) X(names_probe_end) X(count_line_window) X(field_offset_u16) X(float_zeros_kept) \
    X(time_word_colons) X(fraction_via_double) X(offset_quarters) X(era_last_day) X(exponent_tens) \
    X(sign_not_counted) X(nul_check_high_bit) X(list_sizes_left_over) X(version_prefix) X(type_five_bits) \
    X(unused_schema_unchecked) X(break_by_bisection) X(body_checked_once) X(separators_counted) X(flags_low_nibble) \
    X(sign_after_zeros) X(seconds_by_total) X(zone_from_end) X(single_spelling) X(list_size_memo) \
    X(row_reserved_early) X(members_by_position) X(declaration_buffer)

#define DEEP_FAULTS(X) \
    X(encoded_word) X(emoji_selector) X(png_signature) X(der_length) X(reserved_name) X(weak_etag) \
    X(sentinel_integer) X(single_precision) X(railway_noon) X(dropped_fraction) X(old_zone) X(tail_tag) \
    X(block_markers) X(nested_path) X(type_run) X(size_run) X(trailing_entity) X(env_reference) \
    X(link_local) X(epoch_millis) X(whole_yen) X(box_corners) X(shadow_column) X(spring_forward)

#define DEEP_WRITER_FAULTS(X) X(url_login) X(card_number) X(repeating_sixth) X(negated_flag)

#define ENUMERATE(name) FAULT_##name,
typedef enum {
    NO_FAULT,
    TUNED_FAULTS(ENUMERATE)
    FIRST_DEEP,
    DEEP_FAULTS(ENUMERATE)
    FIRST_DEEP_WRITER,
    DEEP_WRITER_FAULTS(ENUMERATE)
} Fault;

typedef struct {
    bool strict, lax, zeros, junk, plain_zero;
} Style;

extern Fault fault;
extern bool fault_aborts;
extern Style style;

#define ON(name) __builtin_expect(fault == FAULT_##name, 0)

// Exits with status 2 on a name that it does not know.
void read_settings(void);

#endif
