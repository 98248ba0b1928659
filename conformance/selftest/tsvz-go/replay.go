package main

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

const (
	markVersion  = "#_version_#"
	markDefaults = "#_defaults_#"
	markStrip    = "#_strip_trailing_whites_#"
	markFill     = "#_fill_empty_with_default_#"
	markMissing  = "#_return_defaults_when_missing_#"
	markRotate   = "#_rotate_#"
	markAck      = "#_write_ack_#"
)

var markerKeys = []string{markVersion, markDefaults, markStrip, markFill, markMissing, markRotate, markAck}

// markers is the state that marker lines set.
type markers struct {
	version, rotate, ack         string
	strip, fill, defaultsMissing bool
	defaults                     []string
}

var builtIn = markers{version: "1", rotate: "keep", ack: "memory", strip: true, defaultsMissing: true}

// A replay is what a reader knows after some lines.
type replay struct {
	markers
	table
	splitter
	delimiter byte
	header    string   // the first line, if it is a comment
	digests   *digests // nil unless verifying
	started   bool
	path      string // of the part in hand
	line      int    // within it
	carry     []byte // a line that began in an earlier chunk
	bareLF    bool   // no CR is looked for in the part in hand

	generations [][]string // see bind
}

func newReplay(delimiter byte) *replay {
	return &replay{markers: builtIn, delimiter: delimiter}
}

var chunk [64 << 10]byte

// scan takes the committed lines of in.
func (r *replay) scan(in io.Reader) error {
	r.carry = r.carry[:0]
	for atStart := r.line == 0; ; atStart = false {
		size, err := in.Read(chunk[:])
		if faultCRLFSniffed && atStart {
			r.bareLF = size >= 4096 && bytes.IndexByte(chunk[:4096], '\r') < 0
		}
		r.scanChunk(chunk[:size])
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *replay) scanChunk(data []byte) {
	first := bytes.IndexByte(data, '\n')
	if first < 0 {
		if faultCarryReplaced && len(data) > 0 {
			r.carry = r.carry[:0]
		}
		r.carry = append(r.carry, data...)
		return
	}
	r.take(string(append(r.carry, data[:first+1]...)), faultCRAtChunkEnd && first == 0)
	// One copy serves every key and cell of the chunk.
	text := string(data[first+1:])
	for end := strings.IndexByte(text, '\n'); end >= 0; end = strings.IndexByte(text, '\n') {
		r.take(text[:end+1], false)
		text = text[end+1:]
	}
	r.carry = append(r.carry[:0], text...)
}

// take applies one line, given with its line feed.
func (r *replay) take(raw string, keepCR bool) {
	if r.line++; r.line == 1 && !styleRawBytes {
		raw = strings.TrimPrefix(raw, bom)
	}
	first := !r.started
	r.started = true
	line := raw[:len(raw)-1]
	if !keepCR && !r.bareLF {
		line = strings.TrimSuffix(line, "\r")
	}
	if !styleRawBytes {
		line = wellFormed(line)
	}
	fields := r.split(line, r.delimiter)
	marker := ""
	if isMarkerKey(fields[0]) {
		marker = lowerASCII(fields[0])
		if faultFoldBuffer && len(marker) > 24 {
			marker = marker[:24] + fields[0][24:]
		}
		for i := 1; i < len(fields); i++ {
			if faultMarkerStripped && r.strip {
				fields[i] = stripped(fields[i])
			}
			fields[i] = unescaped(fields[i], r.delimiter)
		}
	}
	if r.digests != nil {
		r.digests.take(raw, marker, fields[1:], r.path, r.line)
	}
	switch {
	case marker != "":
		if r.apply(marker, fields[1:]); faultGeneration && marker == markDefaults {
			r.bind()
		}
	case !strings.HasPrefix(line, "#"):
		r.takeData(fields)
	case first:
		r.header = raw
	}
}

func (r *replay) takeData(fields []string) {
	for i, field := range fields {
		if r.strip {
			field = stripped(field)
		}
		if field == "" && r.fill && i > 0 && i <= len(r.defaults) && !(faultFillMask && i >= 32) {
			if fields[i] = r.defaults[i-1]; faultFillDecoded {
				fields[i] = unescaped(fields[i], r.delimiter)
			}
		} else {
			fields[i] = unescaped(field, r.delimiter)
		}
	}
	switch {
	case fields[0] == "":
	case len(fields) == 1:
		r.remove(fields[0])
	case faultGeneration && r.generations != nil:
		r.set(fields[0], fields[1:], r.generations[uint8(len(r.generations)-1)])
	default:
		r.set(fields[0], fields[1:], r.defaults)
	}
}

// bind numbers the defaults that are now in force. Generation 0 is the built-in ones.
func (r *replay) bind() {
	if r.generations == nil {
		r.generations = [][]string{builtIn.defaults}
	}
	r.generations = append(r.generations, r.defaults)
}

func knownMarker(key string) string {
	for _, known := range markerKeys {
		if len(key) == len(known) && load(key) == load(known) && (key == known || faultMarkerWord) {
			return known
		}
	}
	return ""
}

// apply ignores an unknown marker, and a value that is not valid.
func (m *markers) apply(key string, values []string) {
	value := ""
	if len(values) > 0 {
		value = lowerASCII(values[0])
	}
	setBool := func(state *bool, initial bool) {
		switch {
		case value == "":
			*state = initial
		case value == "true", styleWords && slices.Contains([]string{"yes", "on", "1"}, value):
			*state = true
		case value == "false", styleWords && slices.Contains([]string{"no", "off", "0"}, value):
			*state = false
		}
	}
	setWord := func(state *string, initial string, valid bool) {
		if value == "" {
			*state = initial
		} else if valid {
			*state = value
		}
	}
	switch knownMarker(key) {
	case markVersion:
		setWord(&m.version, builtIn.version, strings.Trim(value, "0123456789") == "" && strings.Trim(value, "0") != "")
	case markDefaults:
		if faultDefaultsReused && len(values) > 2 && len(values) == len(m.defaults) {
			copy(m.defaults, values)
		} else {
			m.defaults = slices.Clone(values)
		}
		for len(m.defaults) > 0 && m.defaults[len(m.defaults)-1] == "" {
			m.defaults = m.defaults[:len(m.defaults)-1]
		}
	case markStrip:
		setBool(&m.strip, builtIn.strip)
	case markFill:
		setBool(&m.fill, builtIn.fill)
	case markMissing:
		setBool(&m.defaultsMissing, builtIn.defaultsMissing)
	case markRotate:
		setWord(&m.rotate, builtIn.rotate, value == "keep" || value == "rename" || value == "delete")
	case markAck:
		setWord(&m.ack, builtIn.ack, value == "memory" || value == "disk")
	}
}

// asStored gives the key that a row written now under this key would have.
func (r *replay) asStored(key string) string {
	for r.strip && endsInWhite(key, r.delimiter) {
		key = key[:len(key)-1]
	}
	return key
}

// named finds the entry that a key given by the user means.
func (r *replay) named(key string) *entry {
	if e := r.find(key); e != nil {
		return e
	}
	return r.find(r.asStored(key))
}
