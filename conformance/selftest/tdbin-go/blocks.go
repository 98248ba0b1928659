package main

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

const blockHeader = 21

func zigzag(delta uint64) uint64 { return delta<<1 ^ uint64(int64(delta)>>63) }
func unzigzag(z uint64) uint64   { return z>>1 ^ -(z & 1) }

func blockSize(count, width int) int { return blockHeader + ((count-1)*width+7)/8 }

func (r *reader) block(o object) []value {
	raw := r.bytes(o, elemByte)
	require(len(raw) >= blockHeader, "malformed block")
	count, current, floor, width := int(le.Uint32(raw)), le.Uint64(raw[4:]), le.Uint64(raw[12:]), int(raw[20])
	size := blockSize(count, width)
	if faulty("block-size-in-words") && (size+7)/8 == (len(raw)+7)/8 {
		raw, size = r.body[o.at*8:][:size], len(raw)
	}
	require(count > 0 && width <= 64 && o.count == size, "malformed block")
	items := r.values(count)
	if width == 0 {
		step := unzigzag(floor)
		if faulty("stride-in-i32") {
			step = uint64(int32(step))
		}
		for i := range items {
			items[i].n = current + uint64(i)*step
		}
		return items
	}
	// One load holds an entry of up to 57 bits at any shift.
	oneLoad := width <= 57 || width <= 60 && faulty("entry-ninth-byte")
	items[0].n = current
	for i, bit := 1, blockHeader*8; i < count; i, bit = i+1, bit+width {
		window := raw[bit/8:]
		if len(window) < 9 {
			var padded [9]byte
			copy(padded[:], window)
			window = padded[:]
		}
		entry := le.Uint64(window) >> (bit % 8)
		if !oneLoad {
			entry |= uint64(window[8]) << (64 - bit%8)
		}
		current += unzigzag(entry&lowBits(width) + floor)
		items[i].n = current
	}
	return items
}

// span finds the least and greatest of some numbers, in four lanes while 16 or more remain.
func span(all []uint64) (least, greatest uint64) {
	if len(all) == 0 {
		return 0, 0
	}
	low := [4]uint64{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
	var high [4]uint64
	for ; len(all) >= 16; all = all[16:] {
		for i, z := range all[:16] {
			low[i&3], high[i&3] = min(low[i&3], z), max(high[i&3], z)
		}
	}
	for _, z := range all {
		low[0], high[0] = min(low[0], z), max(high[0], z)
	}
	if faulty("floor-lane-dropped") {
		low[3] = low[2]
	}
	return min(low[0], low[1], low[2], low[3]), max(high[0], high[1], high[2], high[3])
}

func (w *writer) block(items []value, slot, depth int) {
	deltas := make([]uint64, len(items)-1)
	rising := faulty("rising-skips-zigzag") &&
		slices.IsSortedFunc(items, func(a, b value) int { return cmp.Compare(int64(a.n), int64(b.n)) })
	for i := range deltas {
		if delta := items[i+1].n - items[i].n; rising {
			deltas[i] = delta << 1
		} else {
			deltas[i] = zigzag(delta)
		}
	}
	floor, ceiling := span(deltas)
	width := bits.Len64(ceiling - floor)
	if faulty("width-by-logarithm") {
		width = int(math.Ceil(math.Log2(float64(ceiling-floor) + 1)))
	}
	at := w.newList(slot, depth, elemByte, blockSize(len(items), width))
	head := w.buf[at*8:]
	le.PutUint32(head, uint32(len(items)))
	le.PutUint64(head[4:], items[0].n)
	le.PutUint64(head[12:], floor)
	head[20] = byte(width)
	for i, z := range deltas {
		entry, bit := (z-floor)&lowBits(width), blockHeader*8+i*width
		w.setBits(at, bit, entry)
		w.setBits(at, bit&^63+64, entry>>(64-bit%64))
	}
}
