package main

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	codecs = map[string]string{
		".gz": "gzip", ".gzip": "gzip", ".bz2": "bzip2", ".bzip2": "bzip2",
		".xz": "xz", ".lzma": "xz", ".zst": "zstd", ".zstd": "zstd",
	}
	delimiters = map[string]byte{".tsv": '\t', ".csv": ',', ".nsv": 0, ".psv": '|'}

	errMissing = errors.New("no such store")
)

type part struct {
	path    string
	ordinal string // empty for the unnumbered part
	suffix  string // the codec's
}

func (p part) codec() string { return codecs[lowerASCII(p.suffix)] }

func cutCodec(name string) (rest, suffix string) {
	if suffix = filepath.Ext(name); codecs[lowerASCII(suffix)] == "" {
		return name, ""
	}
	return strings.TrimSuffix(name, suffix), suffix
}

// A store is a set of parts, and what has been read of them.
type store struct {
	unnumbered part
	stem       string // the path up to the format's extension
	delimiter  byte
	strict     bool

	*replay
	seen    []progress
	trouble error // why a part could not be read
	corrupt bool
	counted string // the last answer to len, until something changes

	serving  bool
	unsynced map[string]bool // parts with acknowledged writes that are not durable yet
	listed   map[string]bool // parts whose names are durable
	lost     error           // why such a write may be gone
}

func newStore(path string) (*store, error) {
	stem, suffix := cutCodec(path)
	extension := lowerASCII(filepath.Ext(stem))
	delimiter, known := delimiters[strings.TrimSuffix(extension, "z")]
	if !known {
		return nil, fmt.Errorf("%s does not end in the extension of a store", path)
	}
	return &store{
		unnumbered: part{path: path, suffix: suffix},
		stem:       stem,
		delimiter:  delimiter,
		strict:     strings.HasSuffix(extension, "z"),
		unsynced:   map[string]bool{},
		listed:     map[string]bool{},
	}, nil
}

// folder keeps the path as it was typed: cleaning it would go wrong after a symbolic link.
func (s *store) folder() string {
	folder, _ := filepath.Split(s.stem)
	return folder + "."
}

func compareOrdinals(a, b string) int {
	significant := func(ordinal string) string {
		if faultOrdinalWraps {
			ordinal = ordinal[max(0, len(ordinal)-16):]
		}
		return lowerASCII(strings.TrimLeft(ordinal, "0"))
	}
	if a, b = significant(a), significant(b); len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

// readFolder gives the entries in order of name.
func readFolder(path string) ([]fs.DirEntry, error) {
	if !faultFolderBatch {
		return os.ReadDir(path)
	}
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, err := folder.ReadDir(256)
	if err == io.EOF {
		err = nil
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// list gives the parts in replay order, and none for a missing store.
func (s *store) list() ([]part, error) {
	var parts []part
	if s.strict {
		entries, err := readFolder(s.folder())
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		prefix := filepath.Base(s.stem) + "."
		for _, entry := range entries {
			rest, ours := strings.CutPrefix(entry.Name(), prefix)
			ordinal, suffix := cutCodec(rest)
			if faultRotatedCodec && suffix != "" {
				ordinal = strings.TrimSuffix(ordinal, ".rotated")
			}
			if ours && ordinal != "" && strings.Trim(ordinal, "0123456789abcdefABCDEF") == "" {
				parts = append(parts, part{s.stem + "." + rest, ordinal, suffix})
			}
		}
		slices.SortStableFunc(parts, func(a, b part) int { return compareOrdinals(a.ordinal, b.ordinal) })
	}
	if _, err := os.Stat(s.unnumbered.path); !errors.Is(err, fs.ErrNotExist) {
		parts = slices.Insert(parts, 0, s.unnumbered)
	}
	return parts, nil
}

// after names a plain part that follows last: a UUIDv7 if that is large enough.
func (s *store) after(last part) part {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixMilli())<<16)
	rand.Read(id[6:])
	id[6], id[8] = id[6]&0x0f|0x70, id[8]&0x3f|0x80
	next := new(big.Int).SetBytes(id[:])
	if previous, numbered := new(big.Int).SetString(last.ordinal, 16); numbered && previous.Cmp(next) >= 0 {
		next.Add(previous, big.NewInt(1))
	}
	ordinal := fmt.Sprintf("%032x", next)
	return part{path: s.stem + "." + ordinal, ordinal: ordinal}
}

func (s *store) rotatedName(p part) string {
	if p.ordinal == "" {
		p.ordinal = "0"
	}
	return s.stem + "." + p.ordinal + ".rotated" + p.suffix
}
