package main

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"io"
	"strings"
)

var algorithms = map[string]func() hash.Hash{
	"crc32":  func() hash.Hash { return crc32.NewIEEE() },
	"crc32c": func() hash.Hash { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) },
	"md5":    md5.New,
	"sha1":   sha1.New,
	"sha256": sha256.New,
	"sha512": sha512.New,
}

// An accumulator gathers short lines, since a hash is quickest on long runs.
type accumulator struct {
	name   string
	hash   hash.Hash
	staged [4096]byte
	size   int
}

func (a *accumulator) flush() {
	a.hash.Write(a.staged[:a.size])
	a.size = 0
}

func (a *accumulator) feed(raw string) {
	long := len(raw) > len(a.staged)
	if a.size+len(raw) > len(a.staged) && !(long && faultDigestBypass) {
		a.flush()
	}
	if long {
		io.WriteString(a.hash, raw)
	} else {
		a.size += copy(a.staged[a.size:], raw)
	}
}

// finish gives the segment's digest and starts the next segment.
func (a *accumulator) finish() string {
	a.flush()
	sum := a.hash.Sum(nil)
	a.hash.Reset()
	if faultDigestZeros && len(sum) == 4 && sum[0] == 0 {
		sum = sum[1:]
	}
	return hex.EncodeToString(sum)
}

type digests struct {
	armed      []*accumulator
	mismatches [][]string
}

// take is given every line, with its key in lower case if it is a marker.
func (d *digests) take(raw, marker string, values []string, path string, line int) {
	name, isChecksum := strings.CutPrefix(strings.TrimSuffix(marker, "_#"), "#_checksum_")
	isNew := isChecksum && algorithms[name] != nil
	if faultUnknownUnfed && isChecksum && !isNew {
		return
	}
	for _, a := range d.armed {
		own := a.name == name || faultAlgorithmPrefix && strings.HasPrefix(name, a.name)
		if !isChecksum || !own {
			a.feed(raw)
			continue
		}
		isNew = false
		if faultStagedKept && (len(values) == 0 || values[0] == "") {
			a.hash.Reset()
			continue
		}
		if computed := a.finish(); len(values) > 0 && values[0] != "" && lowerASCII(values[0]) != computed {
			if faultMismatchLimit && len(d.mismatches) == 100 {
				continue
			}
			d.mismatches = append(d.mismatches, []string{path, decimal(line), name, lowerASCII(values[0]), computed})
		}
	}
	if isNew {
		d.armed = append(d.armed, &accumulator{name: name, hash: algorithms[name]()})
	}
}
