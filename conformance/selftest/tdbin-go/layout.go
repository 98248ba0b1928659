package main

import (
	"fmt"
	"math/bits"
	"slices"
)

type kind uint8

// The scalars come first.
const (
	kUnit kind = iota
	kBool
	kInt
	kFloat
	kDateTime
	kUuid
	kDecimal
	kEnum
	kString
	kBytes
	kList
	kOption
	kRecord
	kUnion
)

type typ struct {
	kind       kind
	id         int
	width      int       // bits of a scalar or of a discriminant
	elem       *typ      // of a list or an option
	wrapper    *typ      // the struct around a wide or optional list element, or a nested option
	variants   []variant // a record has one
	ordinals   map[string]int
	flip       uint64 // XORed with the discriminant on the wire
	data, ptrs int
	recent     int     // the ordinal that was last looked up
	lanes      []value // an option's scratch column
}

type variant struct {
	name   string
	fields []field
	ptrs   int
}

type field struct {
	name            string
	t               *typ
	flag, bit, slot int
}

func (t *typ) isScalar() bool       { return t.kind <= kEnum }
func (t *typ) isText() bool         { return t.kind == kString || t.kind == kBytes }
func (t *typ) isStruct() bool       { return t.kind >= kRecord }
func (t *typ) isInlineOption() bool { return t.kind == kOption && t.elem.isScalar() }
func (t *typ) isTextList() bool     { return t.kind == kList && t.elem.isText() }

var builtins = map[string]typ{
	"Unit": {kind: kUnit}, "Bool": {kind: kBool, width: 1}, "Int": {kind: kInt, width: 64},
	"Float": {kind: kFloat, width: 64}, "DateTime": {kind: kDateTime, width: 64},
	"Uuid": {kind: kUuid, width: 128}, "Decimal": {kind: kDecimal, width: 128},
	"String": {kind: kString}, "Bytes": {kind: kBytes}, "List": {kind: kList}, "Option": {kind: kOption},
}

// allocator is first fit over a bitmap. Bits are never freed, so each width resumes its search.
type allocator struct {
	used []uint64
	next [8]int
}

func (a *allocator) reset() {
	classes := len(a.next)
	if faulty("wide-cursor-kept") {
		classes = bits.TrailingZeros(128)
	}
	a.used = a.used[:0]
	clear(a.next[:classes])
}

func (a *allocator) take(width int) int {
	if width == 0 {
		return 0
	}
	class := bits.TrailingZeros(uint(width))
	at, mask := a.next[class], lowBits(width)
	if faulty("gap-window") {
		at = max(at, ((len(a.used)-8)&^1)*64)
	}
	for ; at/64 < len(a.used); at += width {
		if w := at / 64; a.used[w]>>(at%64)&mask == 0 && (width < 128 || w+1 == len(a.used) || a.used[w+1] == 0) {
			break
		}
	}
	for len(a.used)*64 < at+width {
		a.used = append(a.used, 0)
	}
	a.used[at/64] |= mask << (at % 64)
	a.used[(at+width-1)/64] |= mask << (at % 64)
	a.next[class] = at + width
	return at
}

func lowBits(n int) uint64 { return 1<<n - 1 }

// compiler makes one type for each instantiation that the root reaches.
type compiler struct {
	decls     *symbols
	columnar  bool
	instances map[string]*typ
	types     []*typ
	pending   []func() // bodies wait here, so that types can be recursive
}

func (c *compiler) resolve(e typeExpr, params []string, bound []*typ) *typ {
	if i := slices.Index(params, e.name); i >= 0 {
		require(e.args == nil, "a type parameter takes no arguments")
		return bound[i]
	}
	key, args := []byte(e.name), make([]*typ, len(e.args))
	for i, arg := range e.args {
		args[i] = c.resolve(arg, params, bound)
		if i < 2 || !faulty("instance-key-two-arguments") {
			key = appendUint(append(key, ' '), uint64(args[i].id))
		}
	}
	t, seen := c.instances[string(key)]
	if !seen {
		require(len(c.instances) < 1<<17, "the schema expands too far")
		c.instances[string(key)] = nil
		t = c.instantiate(e.name, args)
		c.instances[string(key)] = t
	}
	require(t != nil, "an alias names itself")
	return t
}

func (c *compiler) instantiate(name string, args []*typ) *typ {
	d := *c.decls.find(name)
	if _, known := builtins[name]; d == nil || known && len(args) == 0 && faulty("builtins-first") {
		return c.builtin(name, args)
	}
	require(len(args) == len(d.params), "wrong number of type arguments")
	if d.keyword == "alias" {
		return c.resolve(d.target, d.params, args)
	}
	t := c.register(typ{kind: kRecord})
	if d.keyword == "union" {
		n := len(d.variants)
		require(n > 0 && n <= 1<<16, "a union has no variants or too many")
		t.kind, t.width, t.ordinals = kEnum, 1, make(map[string]int, n)
		for 1<<t.width < n {
			t.width *= 2
		}
		for i, v := range d.variants {
			t.ordinals[v.name] = i
			if v.fields != nil {
				t.kind = kUnion
			}
		}
		require(len(t.ordinals) == n, "a variant is declared twice")
	}
	c.pending = append(c.pending, func() {
		for _, v := range d.variants {
			fields, names := make([]field, len(v.fields)), map[string]bool{}
			for i, f := range v.fields {
				require(f.name == "" || !names[f.name], "a field is declared twice")
				names[f.name] = true
				fields[i] = field{name: f.name, t: c.resolve(f.expr, d.params, args)}
			}
			t.variants = append(t.variants, variant{name: v.name, fields: fields})
		}
		c.place(t)
	})
	return t
}

func (c *compiler) register(t typ) *typ {
	t.id = len(c.types)
	c.types = append(c.types, &t)
	return &t
}

func (c *compiler) builtin(name string, args []*typ) *typ {
	model, known := builtins[name]
	require(known, "a type has no wire form")
	t := c.register(model)
	if t.kind != kList && t.kind != kOption {
		require(len(args) == 0, "wrong number of type arguments")
		if t.width == 128 {
			t.wrapper = c.place(&typ{kind: kRecord, variants: []variant{{fields: []field{{t: t}}}}})
		}
		return t
	}
	require(len(args) == 1, "wrong number of type arguments")
	t.elem = args[0]
	if t.isInlineOption() {
		t.wrapper = c.place(&typ{kind: kRecord, variants: []variant{{fields: []field{{t: t}}}}})
	} else if t.kind == kOption && t.elem.kind == kOption {
		t.wrapper = c.place(&typ{kind: kUnion, width: 1, variants: []variant{{}, {fields: []field{{t: t.elem.elem}}}}})
		if !noneFirst {
			t.wrapper.flip = 1
		}
	}
	return t
}

// place gives each field of a struct its bits or its slots.
func (c *compiler) place(t *typ) *typ {
	var a allocator
	for i := range t.variants {
		v := &t.variants[i]
		a.reset()
		a.take(t.width)
		for j := range v.fields {
			switch f := &v.fields[j]; {
			case f.t.isScalar():
				f.bit = a.take(f.t.width)
			case f.t.isInlineOption() && f.t.elem.width == 1 && faulty("option-bits-paired"):
				f.flag = a.take(2)
				f.bit = f.flag + 1
			case f.t.isInlineOption():
				f.flag = a.take(1)
				f.bit = a.take(f.t.elem.width)
			case c.columnar && f.t.isTextList():
				f.slot, v.ptrs = v.ptrs, v.ptrs+2
			default:
				f.slot, v.ptrs = v.ptrs, v.ptrs+1
			}
		}
		t.data, t.ptrs = max(t.data, len(a.used)), max(t.ptrs, v.ptrs)
	}
	require(t.data <= 0xffff && t.ptrs <= 0xffff, "a struct is too large")
	return t
}

// checkColumns refuses what a group cannot hold.
func checkColumns(t *typ, seen map[*typ]bool) {
	if t == nil || seen[t] {
		return
	}
	seen[t] = true
	require(len(t.variants) <= 256, "more than 256 variants in a column")
	require(!t.isStruct() || groupSlots(t) <= 0xffff, "a group is too large")
	checkColumns(t.elem, seen)
	for _, v := range t.variants {
		for _, f := range v.fields {
			checkColumns(f.t, seen)
		}
	}
}

func compile(source, rootName string, columnar bool) *typ {
	c := compiler{decls: parseSchema(source), columnar: columnar, instances: map[string]*typ{}}
	p := newParser(rootName)
	root := c.resolve(p.typeExpr(), nil, nil)
	require(p.token == "" && root.isStruct(), "the root is not a struct")
	for i := 0; i < len(c.pending); i++ {
		c.pending[i]()
	}
	seen := map[*typ]bool{}
	for _, t := range c.types {
		if columnar && t.kind == kList && t.elem.isStruct() {
			checkColumns(t.elem, seen)
		}
	}
	return root
}

// schema is an entry of the direct-mapped cache of compiled layouts.
type schema struct {
	fingerprint, hash uint64
	source, rootName  string
	columnar          bool
	root              *typ
}

var schemaCache [64]schema

func cachedSchema(source, rootName string, layout int) *schema {
	require(layout == 1 || layout == 2, "unknown layout")
	ends := min(len(source), 32)
	h := fnv(fnv(fnv(fnvBasis+uint64(len(source)*2+layout), source[:ends]), source[len(source)-ends:]), rootName)
	s := &schemaCache[h>>20%uint64(len(schemaCache))]
	if s.fingerprint == h && s.rootName == rootName && (s.source == source || faulty("schema-cache-sampled")) {
		return s
	}
	fresh := schema{h, 0, source, rootName, layout == 2, compile(source, rootName, layout == 2)}
	if faulty("hash-outlives-eviction") {
		fresh.hash = s.hash
	}
	*s = fresh
	return s
}

// carried is the type of a request's value.
func (s *schema) carried(wire string) *typ {
	if wire == "stream" {
		return &typ{kind: kList, elem: s.root}
	}
	return s.root
}

const fnvBasis = 0xcbf29ce484222325

func fnv(h uint64, text string) uint64 {
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 0x100000001b3
	}
	return h
}

// layoutHash numbers types as it meets them, so names and the order of declarations play no part.
func (s *schema) layoutHash() uint64 {
	if s.hash != 0 {
		return s.hash
	}
	queue, numbers := []*typ{s.root}, map[*typ]int{s.root: 0}
	number := func(t *typ) int {
		if _, met := numbers[t]; !met {
			numbers[t] = len(queue)
			queue = append(queue, t)
		}
		return numbers[t]
	}
	manifest := fmt.Appendf(nil, "columnar=%t", s.columnar)
	for i := 0; i < len(queue); i++ {
		t := queue[i]
		class := t.kind
		if t.width == 128 && faulty("manifest-wide-scalars") {
			class = kUuid
		}
		manifest = fmt.Appendf(manifest, ";%d,%d,%d,%d", class, t.width, t.data, t.ptrs)
		if t.elem != nil {
			manifest = fmt.Appendf(manifest, "<%d>", number(t.elem))
		}
		for _, v := range t.variants {
			manifest = append(manifest, '|')
			for _, f := range v.fields {
				manifest = fmt.Appendf(manifest, "(%d,%d,%d,%d)", number(f.t), f.flag, f.bit, f.slot)
			}
		}
	}
	if faulty("manifest-buffer") {
		manifest = manifest[:min(len(manifest), 1024)]
	}
	s.hash = fnv(fnvBasis, string(manifest))
	return s.hash
}
