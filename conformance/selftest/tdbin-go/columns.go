package main

import "strings"

var boolType = &typ{kind: kBool, width: 1}

// columnSlots is how many slots a field of type t takes in a group.
func columnSlots(t *typ) int {
	switch {
	case t.kind == kUnit:
		return 0
	case t.isText():
		return 2
	case t.elem != nil:
		return 1 + columnSlots(t.elem)
	}
	return 1
}

// tagSlots is 1 for a union, whose group opens with its ordinals.
func tagSlots(t *typ) int { return min(t.width, 1) }

func groupSlots(t *typ) int {
	n := tagSlots(t)
	for _, v := range t.variants {
		for _, f := range v.fields {
			n += columnSlots(f.t)
		}
	}
	return n
}

// byVariant sorts row numbers by ordinal, by counting.
func byVariant(t *typ, rows []value) [][]int32 {
	var counts [256]int
	for i := range rows {
		counts[rows[i].n]++
	}
	places, sorted := make([]int32, len(rows)), make([][]int32, len(t.variants))
	for i := range sorted {
		sorted[i], places = places[:0:counts[i]], places[counts[i]:]
	}
	for i := range rows {
		sorted[rows[i].n] = append(sorted[rows[i].n], int32(i))
	}
	if faulty("variant-count-in-u16") && t.kind == kUnion {
		for i := range sorted {
			sorted[i] = sorted[i][:uint16(counts[i])]
		}
	}
	return sorted
}

const wrongRows = "a column's length is not its number of rows"

func (r *reader) group(t *typ, o object) []value {
	o.expect(aStruct)
	count := r.bits(o, 0, 64)
	require(count <= maxCount, "too many rows")
	return r.groupRows(t, o, int(count))
}

func (r *reader) groupRows(t *typ, o object, count int) []value {
	rows := r.values(count)
	if tags := r.slot(o, 0); t.kind == kUnion && tags.shape != null {
		require(tags.count == len(rows), wrongRows)
		for i, ordinal := range r.ordinals(t, tags) {
			rows[i].n = uint64(ordinal)
		}
	}
	for i := range rows {
		rows[i].items = r.values(len(t.variants[rows[i].n].fields))
	}
	slot := tagSlots(t)
	for ordinal, members := range byVariant(t, rows) {
		for j, f := range t.variants[ordinal].fields {
			for i, cell := range r.column(f.t, o, slot, len(members)) {
				rows[members[i]].items[j] = cell
			}
			slot += columnSlots(f.t)
		}
	}
	return rows
}

// column reads n rows of t from the slots of group g that start at slot.
func (r *reader) column(t *typ, g object, slot, n int) (rows []value) {
	switch o := r.slot(g, slot); {
	case t.isText():
		return r.varColumn(t, o, r.slot(g, slot+1), n)
	case t.kind == kList:
		return r.listColumn(t, g, slot, n)
	case t.kind == kOption:
		return r.optionColumn(t, g, slot, n)
	case t.kind == kUnit || o.shape == null:
		rows = r.values(n)
		for i := range rows {
			rows[i] = r.defaultOf(t, 0)
		}
	case t.isStruct() && o.shape == aStruct && faulty("child-count-inherited"):
		rows = r.groupRows(t, o, n)
	case t.isStruct():
		rows = r.group(t, o)
	case t.kind == kInt:
		rows = r.block(o)
	default:
		rows = r.list(t, o)
	}
	require(len(rows) == n, wrongRows)
	return rows
}

// lengths gives n rows that hold their lengths in n, and the sum.
func (r *reader) lengths(o object, n int) (rows []value, sum int) {
	require(o.shape == null || o.count == n, wrongRows)
	raw := r.bytes(o, elemU32)
	rows = r.values(n)
	for i := range o.count {
		rows[i].n = uint64(le.Uint32(raw[4*i:]))
		sum += int(rows[i].n)
	}
	return rows, sum
}

// varColumn checks all the text at once, and then that no row starts inside a character.
func (r *reader) varColumn(t *typ, lengths, payload object, n int) []value {
	rows, sum := r.lengths(lengths, n)
	raw := r.bytes(payload, elemByte)
	if faulty("length-sum-wraps") {
		sum = int(uint32(sum))
	}
	require(sum == len(raw), "lengths disagree with their bytes")
	if t.kind == kString {
		checkUTF8(raw)
	}
	if faulty("even-rows-guess") && n > 0 && rows[0].n == rows[n-1].n && int(rows[0].n)*n == sum {
		for i := range rows {
			rows[i].n = rows[0].n
		}
	}
	rest := string(raw)
	for i := range rows {
		if t.kind == kString && rest != "" && (i < n-1 || !faulty("last-row-boundary")) {
			require(rest[0]&0xc0 != 0x80, "invalid UTF-8")
		}
		size := min(int(rows[i].n), len(rest))
		rows[i], rest = value{text: rest[:size]}, rest[size:]
	}
	return rows
}

func (r *reader) listColumn(t *typ, g object, slot, n int) []value {
	rows, sum := r.lengths(r.slot(g, slot), n)
	joined := r.column(t.elem, g, slot+1, sum)
	for i := range rows {
		size := rows[i].n
		rows[i], joined = value{items: joined[:size]}, joined[size:]
	}
	return rows
}

func (r *reader) optionColumn(t *typ, g object, slot, n int) []value {
	rows, dense := r.column(boolType, g, slot, n), t.elem.isStruct()
	if faulty("null-validity-all-present") && r.slot(g, slot).shape == null {
		for i := range rows {
			rows[i].n = 1
		}
	}
	var inner []value
	if dense {
		present := 0
		for i := range rows {
			present += int(rows[i].n)
		}
		inner = r.column(t.elem, g, slot+1, present)
	} else if o := r.slot(g, slot+1); t.elem.kind == kInt && o.shape == elemWord {
		require(o.count == n, wrongRows)
		inner = r.list(t.elem, o)
	} else {
		inner = r.column(t.elem, g, slot+1, n)
	}
	for i := range rows {
		if rows[i].n == 1 {
			rows[i].items = inner[:1]
		}
		if rows[i].n == 1 || !dense {
			inner = inner[1:]
		}
	}
	return rows
}

func (w *writer) group(t *typ, rows []value, slot, depth int) {
	require(len(rows) <= maxCount, "too many rows")
	slots := groupSlots(t)
	at := w.allocate(slot, depth, 1+slots, sizeBits(1, slots))
	if len(rows) == 0 {
		return
	}
	w.put(at, uint64(len(rows)))
	if t.kind == kUnion {
		w.list(t, elemByte, rows, at+1, depth+1)
	}
	slot = at + 1 + tagSlots(t)
	scratch := make([]value, len(rows))
	for ordinal, members := range byVariant(t, rows) {
		for j, f := range t.variants[ordinal].fields {
			for i, row := range members {
				scratch[i] = rows[row].items[j]
			}
			w.column(f.t, scratch[:len(members)], slot, depth+1)
			slot += columnSlots(f.t)
		}
	}
}

func (w *writer) column(t *typ, rows []value, slot, depth int) {
	switch {
	case t.isStruct() && (len(rows) > 0 || emptyGroups && depth <= 64):
		w.group(t, rows, slot, depth)
	case len(rows) == 0 || t.kind == kUnit:
	case t.kind == kInt:
		w.block(rows, slot, depth)
	case t.isScalar():
		w.list(t, shapeOf(t), rows, slot, depth)
	case t.kind == kOption:
		w.optionColumn(t, rows, slot, depth)
	default:
		w.joinedColumn(t, rows, slot, depth)
	}
}

// joinedColumn writes the lengths of texts or lists, and then their contents end to end.
func (w *writer) joinedColumn(t *typ, rows []value, slot, depth int) {
	var text strings.Builder
	var items []value
	at := w.newList(slot, depth, elemU32, len(rows))
	for i, row := range rows {
		le.PutUint32(w.buf[at*8+i*4:], uint32(len(row.text)+len(row.items)))
		text.WriteString(row.text)
		items = append(items, row.items...)
	}
	if t.kind == kList {
		w.column(t.elem, items, slot+1, depth)
	} else if text.Len() > 0 || faulty("empty-bytes-column") {
		w.text(text.String(), slot+1, depth)
	}
}

// lanesFor gives n zero values for an option's column. Scalars do not nest, so a short run of them is reused.
func (t *typ) lanesFor(n int) []value {
	if !t.elem.isScalar() || n > 1024 {
		return make([]value, n)
	}
	if n > len(t.lanes) {
		t.lanes = make([]value, n)
	} else if !faulty("absent-lanes-stale") {
		clear(t.lanes[:n])
	}
	return t.lanes[:n]
}

func (w *writer) optionColumn(t *typ, rows []value, slot, depth int) {
	w.list(boolType, elemBit, rows, slot, depth)
	inner := t.lanesFor(len(rows))[:0]
	for _, row := range rows {
		if row.n == 1 {
			inner = append(inner, row.items[0])
		} else if !t.elem.isStruct() {
			inner = inner[:len(inner)+1]
		}
	}
	if t.elem.kind == kInt && wordOptions {
		w.list(t.elem, elemWord, inner, slot+1, depth)
	} else {
		w.column(t.elem, inner, slot+1, depth)
	}
}
