package main

import (
	"math"
	"math/bits"
	"slices"
)

const (
	frameMagic  = 0x01_31_42_44_54 // "TDB1" and the version
	flagPacked  = 1 << 40
	flagHash    = 2 << 40
	maxUnpacked = 1 << 27
)

func readWire(s *schema, wire string, data []byte) (v value) {
	r := reader{columnar: s.columnar}
	if wire == "bare" {
		return r.message(s.root, data)
	} else if wire != "stream" {
		b, _, rest := readFrame(s, data, true)
		require(len(rest) == 0, "bytes follow the frame")
		return r.message(s.root, b)
	}
	for len(data) > 0 {
		b, hashed, rest := readFrame(s, data, len(v.items) == 0)
		require(!strict || hashed == (len(v.items) == 0), "only a stream's first frame has the hash")
		v.items, data = append(v.items, r.message(s.root, b)), rest
	}
	return v
}

func readFrame(s *schema, data []byte, first bool) (b body, hashed bool, rest []byte) {
	require(len(data) >= 12, "truncated frame")
	head, size := le.Uint64(data), int(le.Uint32(data[8:]))
	wrong := head&^(flagPacked|flagHash) ^ frameMagic
	if !first && faulty("later-frames-magic-only") {
		wrong &= math.MaxUint32
	}
	require(wrong == 0, "bad frame header")
	data, hashed = data[12:], head&flagHash != 0
	if hashed {
		require(len(data) >= 8 && le.Uint64(data) == s.layoutHash(), "wrong layout hash")
		data = data[8:]
	}
	require(size <= len(data), "truncated frame")
	if head&flagPacked != 0 {
		return unpack(data[:size]), hashed, data[size:]
	}
	return data[:size], hashed, data[size:]
}

func writeWire(s *schema, wire string, v value) (out []byte) {
	if wire == "bare" {
		return writeBody(s, v)
	} else if wire != "stream" {
		return appendFrame(nil, s, v, wire == "packed", !hashlessFrames)
	}
	for i, message := range v.items {
		if faulty("frame-counter-in-u8") {
			i = int(uint8(i))
		}
		out = appendFrame(out, s, message, packedStreams, i == 0)
	}
	return out
}

func appendFrame(out []byte, s *schema, v value, packed, hashed bool) []byte {
	start, head := len(out), uint64(frameMagic)
	out = append(out, make([]byte, 12)...)
	if hashed {
		out, head = le.AppendUint64(out, s.layoutHash()), head|flagHash
	}
	bodyAt, b := len(out), writeBody(s, v)
	if packed {
		out, head = pack(out, b), head|flagPacked
	}
	if !packed || len(out)-bodyAt > len(b) && faulty("stored-but-flagged") {
		out = append(out[:bodyAt], b...)
	}
	require(len(out)-bodyAt <= math.MaxUint32, "the body is too large")
	le.PutUint64(out[start:], head)
	le.PutUint32(out[start+8:], uint32(len(out)-bodyAt))
	return out
}

// tagOf gathers one bit for each non-zero byte.
func tagOf(w uint64) byte {
	low := w &^ highBits
	if faulty("tag-carry") {
		low = w
	}
	nonzero := ((low + 0x7f*eachByte) | w) & highBits
	return byte(nonzero >> 7 * 0x0102040810204080 >> 56)
}

func pack(out []byte, b body) []byte {
	words := len(b) / 8
	out = slices.Grow(out, words*10)
	for i := 0; i < words; {
		w := b.word(i)
		tag := tagOf(w)
		out = append(out, tag)
		for rest := tag; rest != 0; rest &= rest - 1 {
			out = append(out, byte(w>>(8*bits.TrailingZeros8(rest))))
		}
		if i++; tag != 0 && tag != 0xff {
			continue
		}
		start, longest := i, 255
		if shortRuns {
			longest = 0
		} else if tag == 0xff && faulty("literal-run-of-256") {
			longest = 256
		}
		for i < min(words, start+longest) && tagOf(b.word(i)) == tag {
			i++
		}
		if out = append(out, byte(i-start)); tag == 0xff {
			out = append(out, b[start*8:i*8]...)
		}
	}
	return out
}

var unpackBuffer = make([]byte, 0, 64<<10)

// unpack's result lasts until the next call.
func unpack(in []byte) body {
	const truncated = "the packed body ends inside an element"
	out := unpackBuffer
	for len(in) > 0 {
		tag := in[0]
		size := 1 + bits.OnesCount8(tag)
		require(size <= len(in), truncated)
		var w uint64
		for i, rest := 1, tag; rest != 0; i, rest = i+1, rest&(rest-1) {
			w |= uint64(in[i]) << (8 * bits.TrailingZeros8(rest))
		}
		require(!strict || tagOf(w) == tag, "a tag marks a zero byte")
		out, in = le.AppendUint64(out, w), in[size:]
		if tag == 0xff && len(in) == 0 && faulty("unpack-margin") {
			break
		}
		if tag == 0 || tag == 0xff {
			require(len(in) > 0, truncated)
			run := int(in[0]) * 8
			if in = in[1:]; tag == 0 {
				out = appendZeros(out, run)
			} else {
				require(run <= len(in), truncated)
				out, in = append(out, in[:run]...), in[run:]
			}
		}
		require(len(out) <= maxUnpacked, "the unpacked body is too large")
	}
	return out
}

var zeroBlock [512]byte

func appendZeros(out []byte, n int) []byte {
	start := len(out)
	out = slices.Grow(out, n)[:start+n]
	for start < len(out) {
		start += copy(out[start:], zeroBlock[:])
		if faulty("zero-run-one-block") {
			break
		}
	}
	return out
}
