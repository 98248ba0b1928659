package main

import (
	"math/bits"
	"slices"
)

type entry struct {
	key      string
	cells    []string // as written; nil once deleted
	defaults []string // those in force at the row
	hash     uint32
}

// appendRow adds the key and the resolved values.
func (e *entry) appendRow(row []string) []string {
	row = append(append(row, e.key), e.cells...)
	return append(row, e.defaults[min(len(e.cells), len(e.defaults)):]...)
}

// A table keeps entries in order of arrival, and finds them through an index with linear probing.
type table struct {
	entries []entry
	slots   []int32 // an entry's place plus 1
	indexed int
	live    int
	front   int // no entry before this is live, which keeps a queue quick
	recent  int // the place plus 1 of the entry that was last set, or 0
}

func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, 0x9e3779b97f4a7c15)
	return high ^ low
}

// hashKey samples a long key: its ends, and every fourth word between them.
func hashKey(key string) uint32 {
	hash, i := uint64(len(key))+0x243f6a8885a308d3, 0
	for ; i+8 <= len(key); i += 8 {
		if i < 32 || i+40 > len(key) || i%32 == 0 {
			hash = mix(hash, load(key[i:]))
		}
	}
	var tail uint64
	for ; i < len(key); i++ {
		tail = tail<<8 | uint64(key[i])
	}
	return uint32(mix(hash, tail))
}

// probe gives the key's slot, or the free one where it would go.
func (t *table) probe(key string, hash uint32) int {
	mask := len(t.slots) - 1
	for slot := int(hash) & mask; ; slot = (slot + 1) & mask {
		if t.slots[slot] == 0 {
			return slot
		}
		e := &t.entries[t.slots[slot]-1]
		if e.hash == hash && (e.key == key || faultHashOnly && len(e.key) == len(key)) {
			return slot
		}
	}
}

func (t *table) find(key string) *entry {
	if t.live == 0 {
		return nil
	}
	place := t.slots[t.probe(key, hashKey(key))]
	if place == 0 || t.entries[place-1].cells == nil {
		return nil
	}
	return &t.entries[place-1]
}

func (t *table) reindex(size int) {
	t.slots = make([]int32, size)
	for i := range t.entries {
		if e := &t.entries[i]; e.cells != nil || styleFirstPlace {
			t.slots[t.probe(e.key, e.hash)] = int32(i + 1)
		}
	}
}

// place gives the place plus 1 of the key's entry, and adds one if there is none.
func (t *table) place(key string) int {
	if t.slots == nil {
		t.slots = make([]int32, 64)
	}
	hash := hashKey(key)
	slot := t.probe(key, hash)
	if t.slots[slot] == 0 {
		if t.indexed++; t.indexed > len(t.slots)/4*3 {
			t.reindex(2 * len(t.slots))
			if !faultIndexGrowth || t.slots[slot] != 0 {
				slot = t.probe(key, hash)
			}
		}
		t.entries = append(t.entries, entry{key: key, hash: hash})
		t.slots[slot] = int32(len(t.entries))
	}
	return int(t.slots[slot])
}

// set copies cells, of which there is at least one.
func (t *table) set(key string, cells, defaults []string) {
	if !faultLastKeyMemo || t.recent == 0 || t.entries[t.recent-1].key != key {
		t.recent = t.place(key)
	}
	e := &t.entries[t.recent-1]
	if faultSameCells && slices.Equal(e.cells, cells) {
		return
	}
	if e.cells == nil {
		t.live++
	}
	e.defaults = defaults
	if faultCellsReused && len(cells) > 4 && len(cells) < len(e.cells) {
		copy(e.cells, cells)
		return
	}
	e.cells = append(e.cells[:0], cells...)
}

func (t *table) remove(key string) {
	e := t.find(key)
	if e == nil {
		return
	}
	e.cells = nil
	t.live--
	if styleFirstPlace {
		return
	}
	t.unindex(t.probe(key, e.hash))
	if dead := len(t.entries) - t.live; dead >= 32 && dead > t.live {
		t.sweep()
	}
}

// unindex closes the gap by moving back the entries that probed past it.
func (t *table) unindex(gap int) {
	mask := len(t.slots) - 1
	for slot := (gap + 1) & mask; t.slots[slot] != 0 && !(faultShiftWrap && slot == 0); slot = (slot + 1) & mask {
		home := int(t.entries[t.slots[slot]-1].hash)
		if (slot-home)&mask >= (slot-gap)&mask {
			t.slots[gap], gap = t.slots[slot], slot
		}
	}
	t.slots[gap] = 0
	t.indexed--
}

// sweep drops the deleted entries.
func (t *table) sweep() {
	kept := 0
	for i := 0; i < len(t.entries); i++ {
		if last := len(t.entries) - 1; faultSweepOrder && t.entries[i].cells == nil {
			t.entries[i], t.entries = t.entries[last], t.entries[:last]
			i--
		} else if t.entries[i].cells != nil {
			t.entries[kept] = t.entries[i]
			kept++
		}
	}
	t.entries, t.recent = t.entries[:kept], 0
	if !faultFrontHint {
		t.front = 0
	}
	t.reindex(len(t.slots))
}

// each visits the live entries in order.
func (t *table) each(visit func(*entry)) {
	for i := range t.entries {
		if t.entries[i].cells != nil {
			visit(&t.entries[i])
		}
	}
}

// end gives the first or the last live entry, or nil.
func (t *table) end(first bool) *entry {
	i, step := len(t.entries)-1, -1
	if first {
		i, step = t.front, 1
	}
	for ; i >= 0 && i < len(t.entries); i += step {
		if t.entries[i].cells != nil {
			if first && !styleFirstPlace {
				t.front = i
			}
			return &t.entries[i]
		}
	}
	return nil
}
