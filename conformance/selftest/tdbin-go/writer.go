package main

import "math"

// writer appends objects in preorder. Its buffer is zero past the words in use.
type writer struct {
	buf      []byte
	words    int
	columnar bool
}

// Most messages fit this buffer, and only the part that the last one used is cleared.
var (
	firstBuffer [16 << 10]byte
	dirtyBytes  int
)

// writeBody's result lasts until the next call.
func writeBody(s *schema, v value) []byte {
	clear(firstBuffer[:dirtyBytes])
	dirtyBytes = len(firstBuffer)
	if faulty("dirty-after-refusal") {
		dirtyBytes = 0
	}
	w := writer{buf: firstBuffer[:], words: 1, columnar: s.columnar}
	w.pointee(s.root, v, 0, 1)
	dirtyBytes = min(w.words*8, len(firstBuffer))
	return w.buf[:w.words*8]
}

func (w *writer) put(at int, word uint64) { le.PutUint64(w.buf[at*8:], word) }

// allocate appends an object and points slot at it; shape is the pointer without its offset.
func (w *writer) allocate(slot, depth, words int, shape uint64) int {
	require(depth <= maxDepth(), "too deep")
	at, patched := w.words, w.buf
	w.words += words
	require(w.words <= maxCount, "the body is too large")
	if w.words*8 > len(w.buf) {
		w.buf = make([]byte, max(2*len(w.buf), w.words*8))
		copy(w.buf, patched)
		if !faulty("patch-into-old-buffer") {
			patched = w.buf
		}
	}
	offset := at - slot - 1
	if shape == 0 {
		offset = -1 // keeps a struct of no words apart from null
	}
	le.PutUint64(patched[slot*8:], shape|uint64(uint32(offset<<2)))
	return at
}

func sizeBits(data, ptrs int) uint64 { return uint64(data)<<32 | uint64(ptrs)<<48 }

func (w *writer) newList(slot, depth, shape, count int) int {
	require(count <= maxCount, "a list is too long")
	words := (count*elemBits[shape] + 63) / 64
	if shape == elemComposite {
		words++
	}
	return w.allocate(slot, depth, words, 1|uint64(shape)<<32|uint64(count)<<35)
}

// text copies a long payload in whole words, the last of them loaded from its end and shifted down.
func (w *writer) text(s string, slot, depth int) {
	at := w.newList(slot, depth, elemByte, len(s))
	whole, tail := len(s)&^7, len(s)&7
	if len(s) < 128 || tail == 0 {
		copy(w.buf[at*8:], s)
		return
	}
	copy(w.buf[at*8:], s[:whole])
	end := le.Uint64([]byte(s[len(s)-8:]))
	last := end >> (64 - 8*tail)
	if faulty("tail-shift-signed") {
		last = uint64(int64(end) >> (64 - 8*tail))
	}
	w.put(at+whole/8, last)
}

func (w *writer) setBits(at, bit int, bits uint64) {
	if at += bit / 64; bits != 0 {
		w.put(at, body(w.buf).word(at)|bits<<(bit%64))
	}
}

func (w *writer) scalar(t *typ, v value, at, bit int) {
	w.setBits(at, bit, bitsOf(t, v))
	if t.width == 128 {
		w.setBits(at, bit+64, v.hi)
	}
}

// field fills in one field of the struct at word at, whose pointers start at word slots.
func (w *writer) field(f *field, v value, at, slots, depth int) {
	switch t := f.t; {
	case t.isScalar():
		w.scalar(t, v, at, f.bit)
	case t.isInlineOption():
		if v.n == 1 {
			w.setBits(at, f.flag, 1)
			w.scalar(t.elem, v.items[0], at, f.bit)
		}
	case w.columnar && t.isTextList():
		w.column(t.elem, v.items, slots+f.slot, depth+1)
	default:
		w.required(t, v, slots+f.slot, depth+1)
	}
}

func (w *writer) structure(t *typ, v value, at, depth int) {
	w.setBits(at, 0, v.n^t.flip)
	fields := t.variants[v.n].fields
	for i := range fields {
		w.field(&fields[i], v.items[i], at, at+t.data, depth)
	}
}

// required writes a value whose slot may stay null for its default.
func (w *writer) required(t *typ, v value, slot, depth int) {
	asColumns := w.columnar && t.kind == kList && (t.elem.isStruct() || t.elem.kind == kInt)
	if !((asColumns || nullDefaults || depth > 64) && isDefault(t, v)) {
		w.pointee(t, v, slot, depth)
	}
}

func (w *writer) pointee(t *typ, v value, slot, depth int) {
	switch {
	case t.isText():
		w.text(v.text, slot, depth)
	case t.isStruct():
		w.structure(t, v, w.allocate(slot, depth, t.data+t.ptrs, sizeBits(t.data, t.ptrs)), depth)
	case t.kind == kOption && v.n == 0:
	case t.kind == kOption && t.wrapper != nil:
		w.pointee(t.wrapper, v.items[0], slot, depth)
	case t.kind == kOption:
		w.pointee(t.elem, v.items[0], slot, depth)
	case w.columnar && t.elem.isStruct():
		w.group(t.elem, v.items, slot, depth)
	case w.columnar && t.elem.kind == kInt:
		require(len(v.items) > 0, "a present, empty list of Int has no form")
		w.block(v.items, slot, depth)
	default:
		w.list(t.elem, shapeOf(t.elem), v.items, slot, depth)
	}
}

// list writes a layout 1 list. Bits and bytes come from n, so it also serves for validity and tags.
func (w *writer) list(t *typ, shape int, items []value, slot, depth int) {
	if shape == elemComposite {
		w.composite(t, items, slot, depth)
		return
	}
	at := w.newList(slot, depth, shape, len(items))
	switch shape {
	case elemBit:
		w.bitList(items, at)
	case elemByte:
		for i := range items {
			require(items[i].n < 256, "an ordinal does not fit a byte")
			w.buf[at*8+i] = byte(items[i].n)
		}
	case elemWord:
		for i, item := range items {
			if faulty("float-zero-skipped") && t.kind == kFloat && math.Float64frombits(item.n) == 0 {
				continue
			}
			w.put(at+i, bitsOf(t, item))
		}
	case elemPointer:
		for i, item := range items {
			w.required(t, item, at+i, depth+1)
		}
	}
}

func (w *writer) bitList(items []value, at int) {
	var word uint64
	for ; len(items) > 0; at++ {
		n := min(64, len(items))
		for i := range n {
			word = word&^(1<<i) | items[i].n<<i
		}
		if !faulty("bit-tail-stale") {
			word &= lowBits(n)
		}
		w.put(at, word)
		items = items[n:]
	}
}

func (w *writer) composite(t *typ, items []value, slot, depth int) {
	row := t
	if !t.isStruct() {
		row = t.wrapper
	}
	require(len(items) <= maxCount, "a list is too long")
	stride := row.data + row.ptrs
	at := w.newList(slot, depth, elemComposite, len(items)*stride)
	w.put(at, uint64(len(items))<<2|sizeBits(row.data, row.ptrs))
	if faulty("rows-filled-by-field") && t.kind == kRecord && len(items) >= 16 {
		w.byField(t, items, at+1, depth)
		return
	}
	for i, item := range items {
		if t.isStruct() {
			w.structure(t, item, at+1+i*stride, depth)
		} else {
			w.field(&row.variants[0].fields[0], item, at+1+i*stride, 0, depth)
		}
	}
}

// byField fills a run of records one field at a time, so that the inner loop sees one type.
func (w *writer) byField(t *typ, items []value, first, depth int) {
	fields := t.variants[0].fields
	for j := range fields {
		for i, item := range items {
			at := first + i*(t.data+t.ptrs)
			w.field(&fields[j], item.items[j], at, at+t.data, depth)
		}
	}
}
