package main

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// A part up to this size is compared with what was read of it whatever its stamp says.
const smallPart = 1 << 20

// progress is how far a part has been replayed.
type progress struct {
	path     string
	stamp    stamp
	appended stamp // the stamp after this process's own append, if nothing else had changed
	size     int64 // of the bytes on disk that were used
	sum      uint32
	lines    int
	clean    bool // see inflation
}

// Write adds to the bytes that were used.
func (p *progress) Write(data []byte) (int, error) {
	p.size += int64(len(data))
	p.sum = crc32.Update(p.sum, crc32.IEEETable, data)
	return len(data), nil
}

var errRewritten = errors.New("a part has been rewritten")

// stillBegins says whether the file begins with the bytes that were used.
func (p *progress) stillBegins(file *os.File, now stamp) bool {
	if p.size == 0 || faultFollowBySize && now.size == p.stamp.size || faultFollowGrowth && now.size > p.stamp.size {
		return true
	}
	if now.size > smallPart && (now == p.stamp || now == p.appended) {
		return true
	}
	var again progress
	_, err := io.CopyBuffer(&again, io.NewSectionReader(file, 0, p.size), chunk[:])
	return err == nil && again.size == p.size && again.sum == p.sum
}

// advance replays what is new in a part. Only the last part that was seen may have grown.
func (s *store) advance(p part, seen *progress, mayGrow, locked bool) error {
	file, err := openPart(p, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	if !locked {
		if err := shareAccess(file); err != nil {
			return err
		}
	}
	now, err := stampOf(file)
	if err != nil {
		return err
	}
	if !seen.stillBegins(file, now) {
		return errRewritten
	}
	seen.stamp = now
	end := now.size
	if p.suffix == "" && !(faultPastTail && s.serving) {
		if end, err = committedSize(file, end); err != nil {
			return err
		}
	}
	if end <= seen.size {
		return nil
	}
	if !mayGrow || !seen.clean {
		return errRewritten
	}
	in := io.TeeReader(io.NewSectionReader(file, seen.size, end-seen.size), seen)
	if p.suffix != "" {
		data, err := readRange(file, seen.size, end)
		if err != nil {
			return err
		}
		seen.Write(data)
		inflated := inflate(data)
		in, seen.clean = bytes.NewReader(inflated.text), inflated.clean
		if inflated.corrupt {
			s.corrupt = true
			damage := fmt.Errorf("%s has a corrupt member", p.path)
			if warn(damage); styleHalt {
				s.trouble = damage
			}
		} else if !inflated.clean {
			warn(fmt.Errorf("%s has an unfinished member or line", p.path))
		}
	}
	if !faultLenCache {
		s.counted = ""
	}
	s.path, s.line = p.path, seen.lines
	err = s.scan(in)
	seen.lines = s.line
	return err
}

// follow carries the replay on over parts. It is false if the replay has to start again.
func (s *store) follow(parts []part, locked bool) bool {
	known := len(s.seen)
	if s.replay == nil || s.trouble != nil || len(parts) < known {
		return false
	}
	for i, p := range parts {
		if i >= known {
			s.seen = append(s.seen, progress{path: p.path, clean: true})
		} else if s.seen[i].path != p.path {
			return false
		}
		if err := s.advance(p, &s.seen[i], i >= known-1 || faultFollowEarlier, locked); err != nil {
			if i < known {
				return false
			}
			s.trouble = err
		}
	}
	return true
}

func (s *store) forget() {
	fresh := newReplay(s.delimiter)
	if faultMarkersKept && s.serving && s.replay != nil {
		fresh.markers = s.markers
	}
	s.replay, s.seen, s.trouble, s.corrupt, s.counted = fresh, nil, nil, false, ""
}

func (s *store) catchUp(parts []part, locked bool) {
	if !s.follow(parts, locked) {
		s.forget()
		s.follow(parts, locked)
	}
}

// refresh brings the replay up to the files. A part that cannot be read is left in s.trouble.
func (s *store) refresh() error {
	for {
		parts, err := s.list()
		if err == nil && len(parts) == 0 {
			err = errMissing
		}
		if err != nil {
			s.forget()
			return err
		}
		// Access to the first part keeps a snapshot from rotating the others meanwhile.
		// If there is none to be had, the replay says why.
		first, err := openPart(parts[0], os.O_RDONLY)
		if err == nil {
			shareAccess(first)
		}
		again, listErr := s.list()
		settled := listErr == nil && len(again) > 0 && again[0] == parts[0]
		if settled {
			s.catchUp(again, false)
		}
		first.Close()
		if settled || listErr != nil {
			return listErr
		}
	}
}
