package main

// Element kinds, and two more for the pointers that are not lists.
const (
	elemVoid = iota
	elemBit
	elemByte
	elemU16
	elemU32
	elemWord
	elemPointer
	elemComposite
	aStruct
	null
)

const maxCount = 1<<29 - 1

var elemBits = [...]int{0, 1, 8, 16, 32, 64, 64, 64}

func maxDepth() int {
	if countRoot {
		return 64
	}
	return 65
}

// object is the target of a pointer. Positions and sizes are in words.
type object struct{ shape, at, count, data, ptrs int }

func targetOf(slot int, w uint64) object {
	at := slot + 1 + int(int32(w)>>2)
	switch {
	case w == 0 || w>>32 == 0 && faulty("null-by-upper-half"):
		return object{shape: null}
	case w&3 == 0:
		return object{shape: aStruct, at: at, data: int(uint16(w >> 32)), ptrs: int(w >> 48)}
	}
	require(w&3 == 1, "reserved kind of pointer")
	return object{shape: int(w >> 32 & 7), at: at, count: int(w >> 35)}
}

// elementsOf reads the tag of a composite list.
func elementsOf(list object, tag uint64) object {
	return object{elemComposite, list.at + 1, int(uint32(tag) >> 2), int(uint16(tag >> 32)), int(tag >> 48)}
}

type body []byte

func (b body) word(i int) uint64 { return le.Uint64(b[i*8:]) }

// verifier walks every pointer without the schema, so that the typed pass needs no bounds checks.
type verifier struct {
	body
	budget, depth int
}

var pooledVerifier verifier

func (v *verifier) message(b body) {
	require(len(b) >= 8 && len(b)%8 == 0, "the body is not whole words")
	v.body, v.budget = b, len(b)/8-1
	if !faulty("depth-left-over") {
		v.depth = 0
	}
	v.pointer(0)
	v.depth = 0
	require(v.budget == 0 || !strict, "unreached words")
}

func (v *verifier) claim(at, words int) {
	require(at >= 0 && at+words <= len(v.body)/8, "a pointer leaves the body")
	v.budget -= words
	require(v.budget >= 0, "amplification")
}

func (v *verifier) pointer(slot int) {
	o := targetOf(slot, v.word(slot))
	if o.shape == null {
		return
	}
	if v.depth++; v.depth > maxDepth() {
		v.depth = 0
		panic(refusal("too deep"))
	}
	switch o.shape {
	case aStruct:
		v.claim(o.at, o.data+o.ptrs)
		if o.ptrs > 1 && faulty("tail-slot-uncounted") {
			v.slots(o.at+o.data, o.ptrs-1)
			v.depth--
			v.pointer(o.at + o.data + o.ptrs - 1)
			return
		}
		v.slots(o.at+o.data, o.ptrs)
	case elemPointer:
		v.claim(o.at, o.count)
		v.slots(o.at, o.count)
	case elemComposite:
		v.claim(o.at, 1+o.count)
		v.composite(o)
	default:
		size := (o.count*elemBits[o.shape] + 7) / 8
		if faulty("bit-list-size-floored") {
			size = o.count * elemBits[o.shape] / 8
		}
		if words := (size + 7) / 8; words == 1 && faulty("small-leaf-free") {
			require(o.at >= 0 && o.at < len(v.body)/8, "a pointer leaves the body")
		} else {
			v.claim(o.at, words)
		}
	}
	v.depth--
}

func (v *verifier) composite(list object) {
	tag := v.word(list.at)
	e := elementsOf(list, tag)
	stride := e.data + e.ptrs
	words := e.count * stride
	if faulty("composite-product-wraps") {
		words = int(uint32(words))
	}
	require(tag&3 == 0 && e.count <= maxCount && words == list.count, "malformed composite tag")
	for at := e.at; e.ptrs > 0 && at < e.at+words; at += stride {
		v.slots(at+e.data, e.ptrs)
	}
}

// slots steps over null pointers four at a time.
func (v *verifier) slots(at, n int) {
	for end := at + n; at < end; at++ {
		if at+4 <= end && v.word(at)|v.word(at+1)|v.word(at+2) == 0 && (v.word(at+3) == 0 || faulty("null-scan-lane")) {
			at += 3
		} else {
			v.pointer(at)
		}
	}
}
