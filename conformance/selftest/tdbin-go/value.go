package main

import (
	"encoding/json"
	"math"
	"slices"
)

// value is any datum; its type says which parts count.
type value struct {
	n, hi uint64  // a scalar, an ordinal, 1 for Some, or an instant's seconds and microseconds
	text  string  // a string or bytes
	items []value // fields, elements, or what Some holds
}

// scalarOf checks a scalar's wire bits and makes its value.
func scalarOf(t *typ, lo, hi uint64) value {
	switch t.kind {
	case kEnum:
		require(lo < uint64(len(t.variants)), "unknown variant")
	case kDecimal:
		require(hi>>32&^0x8000 <= maxScale, "malformed decimal")
	case kDateTime:
		return instantOf(int64(lo))
	}
	return value{n: lo, hi: hi}
}

// bitsOf gives the low word of a scalar on the wire.
func bitsOf(t *typ, v value) uint64 {
	if t.kind == kDateTime {
		return v.n*1e6 + v.hi
	}
	return v.n
}

func isDefault(t *typ, v value) bool {
	if v.n|v.hi != 0 || !t.isStruct() {
		return v.n|v.hi == 0 && v.text == "" && len(v.items) == 0
	}
	for i, f := range t.variants[0].fields {
		if !isDefault(f.t, v.items[i]) {
			return false
		}
	}
	return true
}

func appendJSON(out []byte, t *typ, v value) []byte {
	switch t.kind {
	case kUnit:
		return append(out, "{}"...)
	case kBool:
		return append(out, [2]string{"false", "true"}[v.n]...)
	case kInt, kDateTime:
		return append(appendInt(append(out, '"'), int64(bitsOf(t, v))), '"')
	case kFloat:
		return appendFloat(out, math.Float64frombits(v.n))
	case kUuid:
		return append(appendUuid(append(out, '"'), v), '"')
	case kDecimal:
		return append(appendDecimal(append(out, '"'), v), '"')
	case kString:
		return appendString(out, v.text)
	case kBytes:
		return appendHex(out, []byte(v.text))
	case kRecord:
		return appendFields(out, t.variants[0].fields, v.items)
	case kEnum, kUnion:
		live := &t.variants[v.n]
		if len(live.fields) == 0 {
			return appendString(out, live.name)
		}
		out = append(appendString(append(out, '{'), live.name), ':')
		return append(appendFields(out, live.fields, v.items), '}')
	case kOption:
		if v.n == 0 {
			return append(out, "null"...)
		} else if t.elem.kind != kOption {
			return appendJSON(out, t.elem, v.items[0])
		}
	}
	out = append(out, '[')
	for i, item := range v.items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendJSON(out, t.elem, item)
	}
	return append(out, ']')
}

func isTuple(fields []field) bool { return len(fields) > 0 && fields[0].name == "" }

func appendFields(out []byte, fields []field, items []value) []byte {
	brackets := "{}"
	if isTuple(fields) {
		brackets = "[]"
	}
	out = append(out, brackets[0])
	for i, f := range fields {
		if i > 0 {
			out = append(out, ',')
		}
		if f.name != "" {
			out = append(appendString(out, f.name), ':')
		}
		out = appendJSON(out, f.t, items[i])
	}
	return append(out, brackets[1])
}

func appendString(out []byte, s string) []byte {
	const digits = "0123456789abcdef"
	out = append(slices.Grow(out, len(s)+2), '"')
	for _, c := range []byte(s) {
		if c < 0x20 || c == '"' || c == '\\' {
			out = append(out, '\\', 'u', '0', '0', digits[c>>4], digits[c&15])
		} else {
			out = append(out, c)
		}
	}
	return append(out, '"')
}

const misfit = "the value does not fit its type"

func as[T any](tree any) T {
	v, ok := tree.(T)
	require(ok, misfit)
	return v
}

func fromJSON(t *typ, tree any) (v value) {
	switch t.kind {
	case kUnit:
		require(len(as[map[string]any](tree)) == 0, misfit)
	case kBool:
		if as[bool](tree) {
			v.n = 1
		}
	case kInt, kDateTime:
		return scalarOf(t, parseInt(as[string](tree)), 0)
	case kFloat:
		if number, ok := tree.(json.Number); ok {
			tree = string(number)
		}
		v.n = math.Float64bits(parseFloat(as[string](tree)))
	case kUuid:
		return parseUuid(as[string](tree))
	case kDecimal:
		return parseDecimal(as[string](tree))
	case kString:
		v.text = as[string](tree)
	case kBytes:
		v.text = string(fromHex(as[string](tree)))
	case kList:
		items := as[[]any](tree)
		v.items = make([]value, len(items))
		for i, item := range items {
			v.items[i] = fromJSON(t.elem, item)
		}
	case kOption:
		if tree == nil {
			return v
		} else if t.elem.kind == kOption {
			require(len(as[[]any](tree)) == 1, misfit)
			tree = as[[]any](tree)[0]
		}
		return value{n: 1, items: []value{fromJSON(t.elem, tree)}}
	case kRecord:
		v.items = fieldsFromJSON(t.variants[0].fields, tree)
	case kEnum, kUnion:
		name, bare := tree.(string)
		var payload any = map[string]any{}
		if !bare {
			require(len(as[map[string]any](tree)) == 1, misfit)
			for name, payload = range as[map[string]any](tree) {
			}
		}
		ordinal := t.ordinalOf(name)
		return value{n: uint64(ordinal), items: fieldsFromJSON(t.variants[ordinal].fields, payload)}
	}
	return v
}

// ordinalOf tries the last variant first, since neighbours in a list mostly share one.
func (t *typ) ordinalOf(name string) int {
	last, compared := t.variants[t.recent].name, len(name)
	if faulty("variant-memo-prefix") {
		compared = min(compared, 8)
	}
	if len(last) != len(name) || last[:compared] != name[:compared] {
		ordinal, known := t.ordinals[name]
		require(known, "unknown variant")
		t.recent = ordinal
	}
	return t.recent
}

func fieldsFromJSON(fields []field, tree any) []value {
	items := make([]value, len(fields))
	if isTuple(fields) {
		require(len(as[[]any](tree)) == len(fields), misfit)
		for i, item := range as[[]any](tree) {
			items[i] = fromJSON(fields[i].t, item)
		}
		return items
	}
	object := as[map[string]any](tree)
	require(len(object) == len(fields), misfit)
	for i, f := range fields {
		item, present := object[f.name]
		require(present, misfit)
		items[i] = fromJSON(f.t, item)
	}
	return items
}
