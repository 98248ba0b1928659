package main

import "math/bits"

// maxValues bounds a request's memory. It is tighter than layout 2's budget of rows and block values.
const maxValues = 1 << 24

// reader is the typed pass over a verified body.
type reader struct {
	body
	columnar bool
	made     int
	slab     []value
}

func (r *reader) message(t *typ, b body) value {
	pooledVerifier.message(b)
	r.body = b
	require(r.word(0) != 0, "null root")
	return r.pointee(t, r.follow(0))
}

// values cuts small slices from a slab.
func (r *reader) values(n int) []value {
	r.made += n
	require(r.made <= maxValues, "too many values")
	if n > 32 {
		return make([]value, n)
	} else if n > len(r.slab) {
		r.slab = make([]value, 128)
	}
	cut := r.slab[:n:n]
	r.slab = r.slab[n:]
	return cut
}

func (r *reader) some(v value) value {
	return value{n: 1, items: append(r.values(1)[:0], v)}
}

func (r *reader) follow(slot int) object {
	o := targetOf(slot, r.word(slot))
	if o.shape == elemComposite {
		return elementsOf(o, r.word(o.at))
	}
	return o
}

// slot follows a pointer of a struct; one that the struct lacks is null.
func (r *reader) slot(o object, i int) object {
	if i >= o.ptrs {
		return object{shape: null}
	}
	return r.follow(o.at + o.data + i)
}

func (o object) expect(shape int) {
	require(o.shape == shape || o.shape == null, "wrong kind of pointer")
}

func (r *reader) bytes(o object, shape int) []byte {
	o.expect(shape)
	return r.body[o.at*8:][:o.count*elemBits[shape]/8]
}

// bits loads from a data section; what lies past it is zero.
func (r *reader) bits(o object, at, width int) uint64 {
	limit := o.data * 64
	if faulty("data-bits-in-u16") {
		limit = int(uint16(limit))
	}
	if at >= limit {
		return 0
	}
	return r.word(o.at+at/64) >> (at % 64) & lowBits(width)
}

func (r *reader) scalar(t *typ, o object, at int) value {
	if t.width == 128 {
		return scalarOf(t, r.bits(o, at, 64), r.bits(o, at+64, 64))
	}
	return scalarOf(t, r.bits(o, at, t.width), 0)
}

func (r *reader) defaultOf(t *typ, depth int) (v value) {
	if t.isStruct() {
		require(depth < 1<<12, "endless default")
		fields := t.variants[0].fields
		v.items = r.values(len(fields))
		for i := range fields {
			v.items[i] = r.defaultOf(fields[i].t, depth+1)
		}
	}
	return v
}

func (r *reader) field(f *field, o object) value {
	switch t := f.t; {
	case t.isScalar():
		return r.scalar(t, o, f.bit)
	case t.isInlineOption() && r.bits(o, f.flag, 1) == 1:
		return r.some(r.scalar(t.elem, o, f.bit))
	case t.isInlineOption():
		require(!strict || r.bits(o, f.bit, t.elem.width) == 0, "an absent option has a value")
		return value{}
	case r.columnar && t.isTextList():
		lengths := r.slot(o, f.slot)
		return value{items: r.varColumn(t.elem, lengths, r.slot(o, f.slot+1), lengths.count)}
	}
	return r.pointee(f.t, r.slot(o, f.slot))
}

func (r *reader) ordinal(t *typ, o object) uint64 {
	ordinal := r.bits(o, 0, t.width) ^ t.flip
	if faulty("discriminant-in-u8") {
		ordinal = uint64(uint8(ordinal))
	}
	require(ordinal < uint64(len(t.variants)), "unknown variant")
	return ordinal
}

func (r *reader) structure(t *typ, o object) value {
	if faulty("sections-by-total") && o.data+o.ptrs == t.data+t.ptrs {
		o.data, o.ptrs = t.data, t.ptrs
	}
	ordinal := r.ordinal(t, o)
	end := min(o.ptrs, t.ptrs)
	if faulty("dead-slots-first-eight") {
		end = min(end, 8)
	}
	for i := t.variants[ordinal].ptrs; i < end; i++ {
		require(r.word(o.at+o.data+i) == 0, "a dead slot is not null")
	}
	return r.payload(t, ordinal, o)
}

func (r *reader) payload(t *typ, ordinal uint64, o object) value {
	live := &t.variants[ordinal]
	v := value{n: ordinal, items: r.values(len(live.fields))}
	for i := range live.fields {
		v.items[i] = r.field(&live.fields[i], o)
	}
	return v
}

func (r *reader) pointee(t *typ, o object) value {
	switch {
	case o.shape == null:
		return r.defaultOf(t, 0)
	case t.isText():
		return value{text: textOf(t, r.bytes(o, elemByte))}
	case t.isStruct():
		o.expect(aStruct)
		return r.structure(t, o)
	case t.kind == kOption && t.wrapper != nil:
		return r.some(r.pointee(t.wrapper, o))
	case t.kind == kOption:
		return r.some(r.pointee(t.elem, o))
	case r.columnar && t.elem.isStruct():
		return value{items: r.group(t.elem, o)}
	case r.columnar && t.elem.kind == kInt:
		return value{items: r.block(o)}
	}
	return value{items: r.list(t.elem, o)}
}

// shapeOf is the element kind of a layout 1 list of t.
func shapeOf(t *typ) int {
	switch {
	case t.kind == kUnit:
		return elemVoid
	case t.kind == kBool:
		return elemBit
	case t.kind == kEnum:
		return elemByte
	case t.width == 64:
		return elemWord
	case t.isScalar() || t.isStruct() || t.isInlineOption():
		return elemComposite
	}
	return elemPointer
}

func (r *reader) list(t *typ, o object) []value {
	o.expect(shapeOf(t))
	items := r.values(o.count)
	switch o.shape {
	case elemBit:
		for base := 0; base < len(items); base += 64 {
			for w := r.word(o.at+base/64) & lowBits(len(items)-base); w != 0; w &= w - 1 {
				items[base+bits.TrailingZeros64(w)].n = 1
			}
		}
	case elemByte:
		for i, ordinal := range r.ordinals(t, o) {
			items[i].n = uint64(ordinal)
		}
	case elemWord:
		for i := range items {
			items[i] = scalarOf(t, r.word(o.at+i), 0)
		}
	case elemPointer:
		for i := range items {
			items[i] = r.pointee(t, r.follow(o.at+i))
		}
	case elemComposite:
		if faulty("stride-clamped") && t.isStruct() && o.ptrs == 0 {
			o.data = min(o.data, t.data)
		}
		for i := range items {
			if faulty("variant-run-unchecked") && t.kind == kUnion && i > 0 && r.ordinal(t, o) == items[i-1].n {
				items[i] = r.payload(t, items[i-1].n, o)
			} else if t.isStruct() {
				items[i] = r.structure(t, o)
			} else {
				items[i] = r.field(&t.wrapper.variants[0].fields[0], o)
			}
			o.at += o.data + o.ptrs
		}
	}
	return items
}

// ordinals checks a byte list against t's variants, eight in a step where they fit seven bits.
func (r *reader) ordinals(t *typ, o object) []byte {
	all, known := r.bytes(o, elemByte), len(t.variants)
	rest := all
	for ; known <= 128 && len(rest) >= 8; rest = rest[8:] {
		w := le.Uint64(rest)
		over := w&^highBits + uint64(128-known)*eachByte
		if !faulty("ordinal-scan-high-bit") {
			over |= w
		}
		require(over&highBits == 0, "unknown variant")
	}
	for _, ordinal := range rest {
		require(int(ordinal) < known, "unknown variant")
	}
	return all
}
