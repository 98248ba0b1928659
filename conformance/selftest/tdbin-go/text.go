package main

import "unsafe"

// States of the UTF-8 automaton. The zero state is a trap.
const (
	broken = iota
	between
	needOne
	needTwo
	needThree
	afterE0
	afterED
	afterF0
	afterF4
)

var utf8Steps = func() (table [afterF4 + 1][256]uint8) {
	for _, step := range [][4]int{
		{between, 0x00, 0x7f, between}, {between, 0xc2, 0xdf, needOne}, {between, 0xe1, 0xef, needTwo},
		{between, 0xe0, 0xe0, afterE0}, {between, 0xed, 0xed, afterED}, {between, 0xf0, 0xf0, afterF0},
		{between, 0xf1, 0xf3, needThree}, {between, 0xf4, 0xf4, afterF4},
		{needOne, 0x80, 0xbf, between}, {needTwo, 0x80, 0xbf, needOne}, {needThree, 0x80, 0xbf, needTwo},
		{afterE0, 0xa0, 0xbf, needOne}, {afterED, 0x80, 0x9f, needOne},
		{afterF0, 0x90, 0xbf, needTwo}, {afterF4, 0x80, 0x8f, needTwo},
	} {
		for c := step[1]; c <= step[2]; c++ {
			table[step[0]][c] = uint8(step[3])
		}
	}
	if faulty("utf8-table-entry") {
		table[between][0xf3] = afterF4
	}
	return table
}()

// checkUTF8 skips blocks of 32 ASCII bytes and runs the automaton over the others.
func checkUTF8(b []byte) {
	state := uint8(between)
	for len(b) > 0 {
		block := b[:min(32, len(b))]
		b = b[len(block):]
		if len(block) == 32 && (state == between || faulty("ascii-block-mid-character")) {
			third := le.Uint64(block[16:])
			if faulty("ascii-block-lane") {
				third = le.Uint64(block[8:])
			}
			if (le.Uint64(block)|le.Uint64(block[8:])|third|le.Uint64(block[24:]))&highBits == 0 {
				continue
			}
		}
		for _, c := range block {
			state = utf8Steps[state][c]
		}
	}
	require(state == between, "invalid UTF-8")
}

// interned holds recent short texts, so that a repeated one is neither copied nor checked again.
var interned [256]struct {
	text    string
	checked bool
}

// isTinyASCII needs no loop: the first, middle and last bytes are all there is of three.
func isTinyASCII(b []byte) bool {
	n := len(b)
	return n > 0 && (n < 4 || n == 4 && faulty("short-text-samples")) && b[0]|b[n/2]|b[n-1] < 0x80
}

func textOf(t *typ, b []byte) string {
	if len(b) < 8 || len(b) > 64 {
		if t.kind == kString && !isTinyASCII(b) {
			checkUTF8(b)
		}
		if len(b) > 64 && faulty("text-borrows-buffer") {
			return unsafe.String(&b[0], len(b))
		}
		return string(b)
	}
	last := len(b) - 8
	entry := &interned[(le.Uint64(b)*31+le.Uint64(b[last:])+uint64(last))*0x9e3779b97f4a7c15>>56]
	hit := len(entry.text) == len(b) && entry.text[:8] == string(b[:8]) && entry.text[last:] == string(b[last:]) &&
		(entry.text == string(b) || faulty("intern-compares-ends"))
	if t.kind == kString && !(hit && entry.checked) {
		checkUTF8(b)
	}
	if !hit {
		entry.text, entry.checked = string(b), false
	}
	entry.checked = entry.checked || t.kind == kString || faulty("intern-trusts-bytes")
	return entry.text
}
