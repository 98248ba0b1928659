package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
)

func markerLine(key string, values ...string) record {
	return record{fields: append([]string{key}, values...), marker: true}
}

func toggle(key string, value bool) record { return markerLine(key, strconv.FormatBool(value)) }

// lines restates the markers that are not at their built-in state, but for the version.
func (m markers) lines() []record {
	var lines []record
	add := func(differs bool, line record) {
		if differs {
			lines = append(lines, line)
		}
	}
	add(m.strip != builtIn.strip, toggle(markStrip, m.strip))
	add(m.fill != builtIn.fill, toggle(markFill, m.fill))
	add(m.defaultsMissing != builtIn.defaultsMissing, toggle(markMissing, m.defaultsMissing))
	add(m.rotate != builtIn.rotate, markerLine(markRotate, m.rotate))
	add(m.ack != builtIn.ack, markerLine(markAck, m.ack))
	add(len(m.defaults) > 0, markerLine(markDefaults, m.defaults...))
	return lines
}

// snapshot reads the same alone as it does after the parts that it stands for.
func (s *store) snapshot() []byte {
	during := s.markers
	var rows []byte
	var row []string
	s.each(func(e *entry) {
		row = e.appendRow(row[:0])
		for len(row) <= len(s.defaults) && !faultNarrowRow {
			row = append(row, "")
		}
		// Cells that the defaults supply are left out, but a key alone would be a tombstone.
		if len(row) == len(s.defaults)+1 {
			end := len(row)
			for (end > 2 || end == 2 && faultSparseTombstone) && row[end-1] == s.defaults[end-2] {
				end--
			}
			row = row[:end]
		}
		for i, cell := range row {
			if endsInWhite(cell, s.delimiter) && !(faultWhiteScan && i >= 8) {
				during.strip = false
			}
			if cell == "" && i <= len(s.defaults) && s.defaults[i-1] != "" {
				during.fill = false
			}
		}
		rows = record{fields: row}.appendLine(rows, s.delimiter)
	})
	head, foot := []record{markerLine(markVersion, s.version)}, []record(nil)
	if during.fill != s.fill {
		head, foot = append(head, toggle(markFill, false)), append(foot, toggle(markFill, true))
	}
	if during.strip != s.strip {
		foot = append(foot, toggle(markStrip, true))
	}
	return append(append(s.encode(append(head, during.lines()...)), rows...), s.encode(foot)...)
}

// exclusively runs an action on a fresh replay while no other handle has a part open.
func (s *store) exclusively(action func([]part, []*os.File) error) error {
	deadline := time.Now().Add(patience)
	attempt := func() error {
		parts, err := s.list()
		if err != nil {
			return err
		} else if len(parts) == 0 {
			return errMissing
		}
		files := make([]*os.File, len(parts))
		for i := 0; i < len(parts) && err == nil; i++ {
			if files[i], err = openPart(parts[i], os.O_RDWR); err == nil {
				defer files[i].Close()
				err = takeAccess(files[i], deadline)
			}
		}
		if now, listErr := s.list(); listErr != nil {
			return listErr
		} else if !slices.Equal(now, parts) {
			return errMoved
		} else if err != nil {
			return err
		}
		defer s.forget()
		if s.catchUp(parts, true); s.trouble != nil {
			return s.trouble
		}
		return action(parts, files)
	}
	for {
		if err := attempt(); err != errMoved {
			return err
		}
	}
}

func (s *store) rewrite(p part, file *os.File, text []byte) error {
	const keepSize = 1
	if p.suffix != "" {
		text = deflated(text)
	}
	// Whatever would stop the write halfway has to show before it starts.
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit) == nil && uint64(len(text)) > limit.Cur {
		return syscall.EFBIG
	}
	if err := syscall.Fallocate(int(file.Fd()), keepSize, 0, int64(len(text))); err == syscall.ENOSPC || err == syscall.EDQUOT {
		return err
	}
	if err := writeAll(file, text); err != nil {
		return err
	}
	if err := file.Truncate(int64(len(text))); err != nil {
		return err
	}
	return s.settle(p.path, syncFile(file))
}

var errSeveralParts = errors.New("the store has several parts")

func (s *store) clear(write func([]record) error) error {
	parts, err := s.list()
	if err != nil {
		return err
	} else if len(parts) == 0 {
		return write(nil)
	} else if len(parts) == 1 {
		err := s.exclusively(func(parts []part, files []*os.File) error {
			if len(parts) > 1 {
				return errSeveralParts
			}
			lines := s.lines()
			if s.version != builtIn.version {
				lines = slices.Insert(lines, 0, markerLine(markVersion, s.version))
			}
			return s.rewrite(parts[0], files[0], append([]byte(s.header), s.encode(lines)...))
		})
		if err != errSeveralParts {
			return err
		}
	}
	if err := errors.Join(s.refresh(), s.trouble); err != nil {
		return err
	}
	var keys []string
	s.each(func(e *entry) { keys = append(keys, e.key) })
	return write(s.tombstones(keys))
}

func (s *store) scrub() error {
	return s.exclusively(func(parts []part, files []*os.File) error {
		switch {
		case s.corrupt:
			return errors.New("a part is corrupt")
		case len(parts) == 1:
			return s.rewrite(parts[0], files[0], s.snapshot())
		case styleRefuseScrub:
			return errSeveralParts
		}
		last := len(parts) - 1
		snapshot, err := s.publish(s.after(parts[last]), files[last])
		if err != nil {
			return err
		}
		defer snapshot.Close()
		return s.rotateOut(parts)
	})
}

// publish writes the snapshot under another name first, so that the part is whole or absent.
// The file stays locked, so no append lands in it before its name is durable.
func (s *store) publish(p part, model *os.File) (*os.File, error) {
	temporary := fmt.Sprintf("%s.%d.tmp", p.path, os.Getpid())
	file, err := createLike(temporary, model)
	if err != nil {
		return nil, err
	}
	if err = takeAccess(file, time.Now()); err == nil {
		err = writeAll(file, s.snapshot())
	}
	if err == nil && !faultNoSnapshotSync {
		err = syncFile(file)
	}
	if err == nil {
		err = os.Rename(temporary, p.path)
	}
	if err == nil {
		err = s.syncFolder()
	}
	if err != nil {
		os.Remove(temporary)
		file.Close()
	}
	return file, err
}

// rotateOut goes oldest first, durably: a row that outlived its tombstone would come back.
func (s *store) rotateOut(parts []part) error {
	if s.rotate == "keep" {
		return nil
	}
	taken := map[string]bool{}
	for _, p := range parts {
		name := s.rotatedName(p)
		if _, err := os.Lstat(name); s.rotate == "rename" && (err == nil || taken[name]) {
			warn(fmt.Errorf("%s is in the way, so the parts are kept", name))
			return nil
		}
		taken[name] = true
	}
	for _, p := range parts {
		var err error
		if s.rotate == "rename" {
			err = os.Rename(p.path, s.rotatedName(p))
		} else {
			err = os.Remove(p.path)
		}
		if err == nil {
			err = s.syncFolder()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
