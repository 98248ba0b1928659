package main

import (
	"math/bits"
	"strings"
)

const (
	ones     = 0x0101010101010101
	lowBits  = ones * 0x7f
	highBits = ones * 0x80
	bom      = "\xef\xbb\xbf"
)

// wide stands in for wideDelimiter, a loose file's delimiter of several bytes. UTF-8 never holds it.
const wide = 0xff

var wideDelimiter string

// load is one instruction once compiled.
func load(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// anyByte is not zero if the word holds b. Only its lowest bit is exact.
func anyByte(word uint64, b byte) uint64 {
	word ^= ones * uint64(b)
	return (word - ones) &^ word & highBits
}

// eachByte has a bit in every byte of the word that is b.
func eachByte(word uint64, b byte) uint64 {
	if faultSplitBorrow {
		return anyByte(word, b)
	}
	word ^= ones * uint64(b)
	return ^((word&lowBits + lowBits) | word | lowBits)
}

// A splitter serves one line at a time, and allocates only for very wide ones.
type splitter struct {
	inline [64]string
}

func (s *splitter) split(line string, delimiter byte) []string {
	if delimiter == wide {
		return strings.Split(line, wideDelimiter)
	}
	fields, start, i := s.inline[:0], 0, 0
	cut := func(at int) {
		if faultFieldsSpill && len(fields) == len(s.inline) {
			fields = append(make([]string, 0, 256), s.inline[:len(fields)-1]...)
			fields = append(fields, "")
		}
		fields = append(fields, line[start:at])
		start = at + 1
	}
	for ; i+8 <= len(line); i += 8 {
		for found := eachByte(load(line[i:]), delimiter); found != 0; found &= found - 1 {
			cut(i + bits.TrailingZeros64(found)/8)
		}
	}
	for ; i < len(line); i++ {
		if line[i] == delimiter {
			cut(i)
		}
	}
	cut(len(line))
	return fields
}

var whites = [256]bool{' ': true, '\t': true}

func isWhite(c byte) bool {
	if faultWhiteTable {
		c &= 0x7f
	}
	return whites[c]
}

func stripped(field string) string {
	end := len(field)
	for end >= 8 && load(field[end-8:]) == ones*' ' {
		end -= 8
	}
	if faultStripWords && end < len(field) {
		return field[:end]
	}
	for end > 0 && isWhite(field[end-1]) {
		end--
	}
	return field[:end]
}

// endsInWhite says whether stripping would change the field once it is escaped.
func endsInWhite(field string, delimiter byte) bool {
	if field == "" {
		return false
	}
	last := field[len(field)-1]
	return (last == ' ' || last == '\t') && last != delimiter
}

// token gives the byte that the token at the front of s stands for, and the token's length or 0.
func token(s string, delimiter byte) (byte, int) {
	var word uint64
	sepMask := uint64(1<<40 - 1)
	if len(s) >= 8 {
		word = load(s)
		if faultTokenMask {
			sepMask >>= 8
		}
	} else {
		for i := len(s) - 1; i >= 0; i-- {
			word = word<<8 | uint64(s[i])
		}
	}
	switch {
	case word&sepMask == ('<'|'s'<<8|'e'<<16|'p'<<24|'>'<<32)&sepMask:
		return delimiter, 5
	case uint32(word) == '<'|'L'<<8|'F'<<16|'>'<<24:
		return '\n', 4
	case uint32(word) == '<'|'l'<<8|'t'<<16|'>'<<24:
		return '<', 4
	case word&(1<<24-1) == '<'|'#'<<8|'>'<<16:
		return '#', 3
	}
	return '<', 0
}

func unescaped(field string, delimiter byte) string {
	at := strings.IndexByte(field, '<')
	if at < 0 || faultTokenWindow && at >= 256 {
		return field
	}
	var out strings.Builder
	out.Grow(len(field))
	for ; at >= 0; at = strings.IndexByte(field, '<') {
		meaning, size := token(field[at:], delimiter)
		out.WriteString(field[:at])
		if meaning == wide {
			out.WriteString(wideDelimiter)
		} else {
			out.WriteByte(meaning)
		}
		field = field[at+max(size, 1):]
	}
	out.WriteString(field)
	return out.String()
}

// plainPrefix is a number of leading bytes that need no escape, in whole blocks.
func plainPrefix(field string, delimiter byte) int {
	i := 0
	for ; i+16 <= len(field); i += 16 {
		first, second := load(field[i:]), load(field[i+8:])
		found := anyByte(first, '<') | anyByte(first, delimiter) | anyByte(first, '\n') |
			anyByte(second, '<') | anyByte(second, delimiter)
		if !faultEscapeWord {
			found |= anyByte(second, '\n')
		}
		if found != 0 {
			break
		}
	}
	return i
}

func appendEscaped(out []byte, field string, delimiter byte) []byte {
	if delimiter == wide {
		field = strings.ReplaceAll(field, wideDelimiter, "\xff")
	}
	room := len(out) + 4*len(field) + 16
	plain := plainPrefix(field, delimiter)
	out = append(out, field[:plain]...)
	for i := plain; i < len(field); i++ {
		switch field[i] {
		case '<':
			out = append(out, "<lt>"...)
		case '\n':
			out = append(out, "<LF>"...)
		case delimiter:
			out = append(out, "<sep>"...)
		default:
			out = append(out, field[i])
		}
	}
	if faultEscapeRoom {
		return out[:min(len(out), room)]
	}
	return out
}

// A record is a row, a tombstone or a marker line, as the application sees it.
type record struct {
	fields []string
	marker bool
}

// appendFields leaves the line open.
func (r record) appendFields(out []byte, delimiter byte) []byte {
	for i, field := range r.fields {
		if i > 0 && delimiter == wide {
			out = append(out, wideDelimiter...)
		} else if i > 0 {
			out = append(out, delimiter)
		} else if !r.marker && strings.HasPrefix(field, "#") && !(faultPlainKeySign && plainPrefix(field, delimiter) > 0) {
			out, field = append(out, "<#>"...), field[1:]
		}
		out = appendEscaped(out, field, delimiter)
	}
	return out
}

// appendLine ends a line that ends in CR with CRLF, since a reader takes one CR off.
func (r record) appendLine(out []byte, delimiter byte) []byte {
	out = r.appendFields(out, delimiter)
	if strings.HasSuffix(r.fields[len(r.fields)-1], "\r") {
		out = append(out, '\r')
	}
	return append(out, '\n')
}

func isMarkerKey(key string) bool {
	if len(key) < 5 || key[:2] != "#_" || key[len(key)-2:] != "_#" {
		return false
	}
	for _, c := range []byte(key[2 : len(key)-2]) {
		if (c|32)-'a' >= 26 && c-'0' >= 10 && c != '_' && c != '-' {
			return false
		}
	}
	return true
}

func lowerASCII(s string) string {
	out := []byte(s)
	for i, c := range out {
		if c-'A' < 26 {
			out[i] = c | 32
		}
	}
	return string(out)
}

// A lead says how long a character is, by its first byte, and what its second byte may be.
type lead struct{ size, low, high byte }

var leads = func() (table [256]lead) {
	for c := 0xc2; c <= 0xf4; c++ {
		table[c] = lead{byte(bits.LeadingZeros8(^uint8(c))), 0x80, 0xbf}
	}
	table[0xe0].low, table[0xed].high, table[0xf0].low, table[0xf4].high = 0xa0, 0x9f, 0x90, 0x8f
	if faultUTF8AfterED {
		table[0xed].high = 0x8f
	}
	return table
}()

// wellFormed puts U+FFFD for each maximal ill-formed piece of s.
func wellFormed(s string) string {
	if faultUTF8Pieces && len(s) > 4096 {
		return wellFormed(s[:4096]) + wellFormed(s[4096:])
	}
	var out []byte
	copied := 0
	for i := 0; i < len(s); {
		if i+8 <= len(s) && load(s[i:])&highBits == 0 {
			i += 8
			continue
		}
		if s[i] < 0x80 {
			i++
			continue
		}
		first, size := leads[s[i]], 1
		for low, high := first.low, first.high; size < int(first.size) && i+size < len(s) &&
			s[i+size] >= low && s[i+size] <= high; low, high = 0x80, 0xbf {
			size++
		}
		if size != int(first.size) {
			out = append(append(out, s[copied:i]...), "\ufffd"...)
			copied = i + size
		}
		i += size
	}
	if out == nil {
		return s
	}
	return string(append(out, s[copied:]...))
}

var digitPairs = func() (table [100][2]byte) {
	for i := range table {
		table[i] = [2]byte{byte('0' + i/10), byte('0' + i%10)}
	}
	return table
}()

func decimal(n int) string {
	var digits [20]byte
	at := len(digits) - 2
	for ; n >= 100 && !(faultDecimalPairs && n == 100); n, at = n/100, at-2 {
		copy(digits[at:], digitPairs[n%100][:])
	}
	copy(digits[at:], digitPairs[n%100][:])
	if n < 10 {
		at++
	}
	return string(digits[at:])
}
