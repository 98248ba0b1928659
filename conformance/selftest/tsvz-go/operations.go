package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	statusFailed   = 1
	statusUsage    = 2
	statusMissing  = 3
	statusMismatch = 4
)

// arities holds the least and the most arguments of each operation.
var arities = map[string][2]int{
	"read": {}, "clear": {}, "scrub": {}, "verify": {}, "parts": {}, "len": {}, "keys": {}, "serve": {}, "stop": {},
	"get": {1, math.MaxInt}, "set": {1, math.MaxInt}, "append": {1, math.MaxInt}, "delete": {1, math.MaxInt},
	"has": {1, 1}, "pop": {1, 1}, "popitem": {0, 1}, "setdefault": {2, math.MaxInt},
}

// A request is an operation from the command line or from the socket.
type request struct {
	operation string
	args      []string
	isMarker  []bool   // for each argument
	body      []record // the lines of bulk input
	durable   bool
}

func (r *request) isBulk() bool {
	return slices.Contains([]string{"set", "append", "delete"}, r.operation) && len(r.args) == 1 && r.args[0] == "-"
}

// check finds usage errors.
func (r *request) check() error {
	arity, known := arities[r.operation]
	keys := r.args[:min(1, len(r.args))]
	if r.operation == "get" || r.operation == "delete" {
		keys = r.args
	}
	switch {
	case !known:
		return fmt.Errorf("unknown operation %q", r.operation)
	case len(r.args) < arity[0] || len(r.args) > arity[1]:
		return fmt.Errorf("wrong number of arguments for %s", r.operation)
	case r.operation == "popitem" && len(r.args) == 1 && r.args[0] != "first" && r.args[0] != "last":
		return errors.New("popitem takes first or last")
	case r.operation == "setdefault" && r.isMarker[0]:
		return errors.New("setdefault takes no marker")
	case slices.Contains(keys, ""):
		return errors.New("a key is empty")
	}
	return nil
}

// addLine takes a line of bulk input, without its line ending.
func (r *request) addLine(line string, delimiter byte, lines *splitter) {
	fields := slices.Clone(lines.split(wellFormed(line), delimiter))
	marker := isMarkerKey(fields[0])
	if fields[0] == "" || fields[0][0] == '#' && !marker {
		return
	}
	if r.operation == "delete" {
		fields = fields[:1]
	}
	for i := range fields {
		fields[i] = unescaped(fields[i], delimiter)
	}
	r.body = append(r.body, record{fields, marker})
}

// coalesced leaves out the rows and tombstones that a later one of the batch supersedes.
func coalesced(batch []record) []record {
	last := make(map[string]int, len(batch))
	for i, r := range batch {
		last[r.fields[0]] = i
	}
	var kept []record
	for i, r := range batch {
		if r.marker || last[r.fields[0]] == i {
			kept = append(kept, r)
		}
	}
	return kept
}

// records is what set, append or delete writes.
func (r *request) records() []record {
	if r.isBulk() {
		if faultCoalesced && len(r.body) >= 256 {
			return coalesced(r.body)
		}
		return r.body
	}
	if r.operation != "delete" {
		return []record{{r.args, r.isMarker[0]}}
	}
	records := make([]record, len(r.args))
	for i := range records {
		records[i] = record{r.args[i : i+1], r.isMarker[i]}
	}
	return records
}

func outcome(status int, err error) (int, error) {
	if err != nil {
		return statusFailed, err
	}
	return status, nil
}

// perform runs a checked request. write appends records.
func (s *store) perform(r *request, out *output, write func([]record) error) (int, error) {
	switch r.operation {
	case "set", "append", "delete":
		return outcome(0, write(r.records()))
	case "clear":
		return outcome(0, s.clear(write))
	case "scrub":
		return outcome(0, s.scrub())
	case "parts":
		return outcome(0, s.printParts(out))
	case "verify":
		return s.verify(out)
	}
	if err := s.refresh(); err != nil && (err != errMissing || r.operation != "setdefault") {
		return statusFailed, err
	}
	status := 0
	var row []string
	switch r.operation {
	case "read":
		s.each(func(e *entry) {
			row = e.appendRow(row[:0])
			out.row(row)
		})
	case "keys":
		s.each(func(e *entry) { out.line([]string{e.key}, out.delimiter) })
	case "len":
		if s.counted == "" {
			s.counted = decimal(s.live)
		}
		out.line([]string{s.counted}, '\t')
	case "get":
		for _, key := range r.args {
			if faultLastStatus {
				status = 0
			}
			status = max(status, s.get(key, out))
		}
	case "has":
		if s.named(r.args[0]) == nil {
			status = statusMissing
		}
	default:
		if s.trouble == nil {
			return s.readThenWrite(r, out, write)
		}
	}
	return outcome(status, s.trouble)
}

func (s *store) get(key string, out *output) int {
	e := s.find(s.asStored(key))
	if e == nil && s.strip {
		key = stripped(key)
		e = s.find(key)
	}
	if e != nil {
		out.row(e.appendRow(nil))
		return 0
	}
	if s.defaultsMissing {
		out.row(append([]string{key}, s.defaults...))
	}
	return statusMissing
}

func (s *store) readThenWrite(r *request, out *output, write func([]record) error) (int, error) {
	var e *entry
	if r.operation == "popitem" {
		e = s.end(slices.Equal(r.args, []string{"first"}))
	} else {
		e = s.named(r.args[0])
	}
	switch {
	case r.operation == "setdefault" && e != nil:
		out.row(e.appendRow(nil))
		return 0, nil
	case r.operation == "setdefault":
		if s.asStored(r.args[0]) == "" {
			return statusUsage, errors.New("the key is empty once stripped")
		}
		// The row is worked out here, since another writer may change it before it is read back.
		written := &replay{markers: s.markers, delimiter: s.delimiter, line: 1}
		written.take(string(s.encode(r.records())), false)
		if err := write(r.records()); err != nil {
			return statusFailed, err
		}
		written.each(func(e *entry) { out.row(e.appendRow(nil)) })
		return 0, nil
	case e == nil:
		return statusMissing, nil
	}
	// A row that could not be handed over stays in the store.
	out.row(e.appendRow(nil))
	if err := out.flush(); err != nil {
		return statusFailed, err
	}
	return outcome(0, write(s.tombstones([]string{e.key})))
}

func (s *store) printParts(out *output) error {
	parts, err := s.list()
	if err == nil && len(parts) == 0 {
		return errMissing
	}
	for i, p := range parts {
		var flags []string
		if i == len(parts)-1 {
			flags = append(flags, "active")
		}
		if p.suffix != "" {
			flags = append(flags, p.codec())
		}
		out.line([]string{decimal(i), p.ordinal, p.path, strings.Join(flags, ",")}, '\t')
	}
	return err
}

func (s *store) verify(out *output) (int, error) {
	checked := *s
	checked.forget()
	found := &digests{}
	if s.strict {
		checked.digests = found
	}
	if err := checked.refresh(); err != nil {
		return statusFailed, err
	}
	status := 0
	for _, mismatch := range found.mismatches {
		out.line(mismatch, '\t')
		status = statusMismatch
	}
	return outcome(status, checked.trouble)
}
