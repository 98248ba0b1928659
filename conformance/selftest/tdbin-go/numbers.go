package main

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

var le = binary.LittleEndian

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
	maxScale = 28
)

var digitPairs = func() (table [100][2]byte) {
	for i := range table {
		table[i] = [2]byte{byte('0' + i/10), byte('0' + i%10)}
	}
	return table
}()

// appendUint peels off eight digits at a time and splits them by a reciprocal.
func appendUint(out []byte, n uint64) []byte {
	if n < 1e8 {
		return strconv.AppendUint(out, n, 10)
	}
	out, n = appendUint(out, n/1e8), n%1e8
	high := n * 109951163 >> 40
	if faulty("reciprocal-too-short") {
		high = n * 429497 >> 32
	}
	for _, four := range [2]uint64{high, n - high*1e4} {
		a, b := digitPairs[four/100%100], digitPairs[four%100]
		out = append(out, a[0], a[1], b[0], b[1])
	}
	return out
}

func appendInt(out []byte, n int64) []byte {
	if n < 0 {
		return appendUint(append(out, '-'), -uint64(n))
	}
	return appendUint(out, uint64(n))
}

// parseDigits takes up to 19 digits, eight in a step.
func parseDigits(s string) (n uint64, ok bool) {
	if s == "" || len(s) > 19 {
		return 0, false
	}
	for ; len(s) >= 8; s = s[8:] {
		w := le.Uint64([]byte(s[:8]))
		if ((w+0x46*eachByte)|(w-'0'*eachByte))&highBits != 0 {
			return 0, false
		}
		w = (w & (0x0f * eachByte)) * (10<<8 + 1) >> 8
		w = (w & 0x00ff00ff00ff00ff) * (100<<16 + 1) >> 16
		n = n*1e8 + (w&0x0000ffff0000ffff)*(10000<<32+1)>>32
	}
	for i := range len(s) {
		if !isDigit(s[i]) {
			return 0, false
		}
		n = n*10 + uint64(s[i]-'0')
	}
	return n, true
}

func parseInt(s string) uint64 {
	digits, negative := strings.CutPrefix(s, "-")
	n, ok := parseDigits(digits)
	require(ok && (n < 1<<63 || negative && n == 1<<63), "not a 64-bit integer")
	if negative {
		return -n
	}
	return n
}

// instantOf splits microseconds into whole seconds and a fraction that is never negative.
func instantOf(micros int64) value {
	seconds, fraction := micros/1e6, micros%1e6
	if fraction < 0 && (seconds != 0 || !faulty("instant-borrow")) {
		seconds--
	}
	if fraction < 0 {
		fraction += 1e6
	}
	return value{n: uint64(seconds), hi: uint64(fraction)}
}

func appendFloat(out []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(out, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(out, `"-Infinity"`...)
	case f == 0 && math.Signbit(f):
		return append(out, `"-0"`...)
	case f == math.Trunc(f) && math.Abs(f) < 1<<53:
		return appendInt(out, int64(f))
	}
	return strconv.AppendFloat(out, f, 'g', -1, 64)
}

// parseFloat needs only one division when both the digits and the power of ten are exact.
func parseFloat(s string) float64 {
	unsigned, negative := strings.CutPrefix(s, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	if n, ok := parseDigits(whole + fraction); ok && (n < 1<<53 || faulty("float-digits-inexact")) {
		f := float64(n) / math.Pow10(len(fraction))
		if negative {
			return -f
		}
		return f
	}
	f, err := strconv.ParseFloat(s, 64)
	require(err == nil, "not a float")
	return f
}

func appendUuid(out []byte, v value) []byte {
	raw := le.AppendUint64(le.AppendUint64(make([]byte, 0, 16), v.n), v.hi)
	for _, size := range [...]int{4, 2, 2, 2} {
		out, raw = append(hex.AppendEncode(out, raw[:size]), '-'), raw[size:]
	}
	return hex.AppendEncode(out, raw)
}

func parseUuid(s string) value {
	require(len(s) == 36 && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-', "not a UUID")
	raw := fromHex(s[:8] + s[9:13] + s[14:18] + s[19:23] + s[24:])
	return value{n: le.Uint64(raw), hi: le.Uint64(raw[8:])}
}

func appendDecimal(out []byte, v value) []byte {
	const zeros = "00000000000000000000000000000"
	var lowRoom, room [32]byte
	high, low := bits.Div64(v.hi&math.MaxUint32, v.n, 1e19)
	digits := appendUint(lowRoom[:0], low)
	if v.hi&math.MaxUint32 == 0 && faulty("decimal-signed-word") {
		digits = appendInt(lowRoom[:0], int64(v.n))
	} else if high > 0 {
		padding := zeros[:19-len(digits)]
		if faulty("decimal-limb-unpadded") {
			padding = ""
		}
		digits = append(append(appendUint(room[:0], high), padding...), digits...)
	}
	if v.hi>>47 != 0 {
		out = append(out, '-')
	}
	scale := int(v.hi >> 32 & 0xff)
	switch point := len(digits) - scale; {
	case scale == 0:
		return append(out, digits...)
	case point > 0:
		return append(append(append(out, digits[:point]...), '.'), digits[point:]...)
	default:
		return append(append(append(out, "0."...), zeros[:-point]...), digits...)
	}
}

func parseDecimal(s string) (v value) {
	unsigned, negative := strings.CutPrefix(s, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	require(whole != "" && len(fraction) <= maxScale, "not a decimal")
	for _, c := range []byte(whole + fraction) {
		over, low := bits.Mul64(v.n, 10)
		low, carry := bits.Add64(low, uint64(c-'0'), 0)
		if faulty("decimal-carry-lost") {
			carry = 0
		}
		v.n, v.hi = low, v.hi*10+over+carry
		require(isDigit(c) && v.hi <= math.MaxUint32, "not a decimal")
	}
	v.hi |= uint64(len(fraction)) << 32
	if negative {
		v.hi |= 1 << 47
	}
	return v
}
