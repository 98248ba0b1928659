package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// errMoved means that the store's parts changed while a lock was awaited.
var errMoved = errors.New("the parts have changed")

func (s *store) encode(records []record) []byte {
	var batch []byte
	for _, r := range records {
		batch = r.appendLine(batch, s.delimiter)
	}
	return batch
}

// append adds a batch in one write, and creates a missing store.
func (s *store) append(records []record, durable bool) error {
	batch := s.encode(records)
	s.counted = ""
	for {
		if err := s.appendToActive(batch, durable); err != errMoved {
			return err
		}
	}
}

func (s *store) active() (p part, exists bool, err error) {
	parts, err := s.list()
	if len(parts) == 0 {
		return s.unnumbered, false, err
	}
	return parts[len(parts)-1], true, nil
}

func (s *store) appendToActive(batch []byte, durable bool) error {
	target, exists, err := s.active()
	if err != nil {
		return err
	}
	flags := os.O_RDWR | os.O_APPEND
	if !exists {
		flags |= os.O_CREATE
		delete(s.listed, target.path)
	}
	file, err := openPart(target, flags)
	if err == nil {
		defer file.Close()
		if err = shareAccess(file); err == nil && !faultNoAppendLock {
			err = lock(file, setLockWait, syscall.F_WRLCK, appendByte)
		}
	}
	if now, _, listErr := s.active(); listErr != nil {
		return listErr
	} else if now != target {
		return errMoved
	} else if err != nil {
		return err
	}
	if err := s.writeLocked(file, target, batch); err != nil {
		return err
	}
	if !durable || s.serving && faultNoSyncOnAck {
		s.unsynced[target.path] = true
		return nil
	}
	return s.settle(target.path, syncFile(file))
}

// cleanSize is where the next batch belongs, or -1 if the part cannot take one.
func (s *store) cleanSize(file *os.File, target part, seen *progress, size int64) (int64, error) {
	if target.suffix == "" {
		end, err := committedSize(file, size)
		if end < size && styleFreshPart && s.strict {
			return -1, err
		}
		return end, err
	}
	if seen != nil && seen.clean && seen.size == size {
		return size, nil
	}
	data, err := readRange(file, 0, size)
	if err != nil || !inflate(data).clean {
		return -1, err
	}
	return size, nil
}

func (s *store) writeLocked(file *os.File, target part, batch []byte) error {
	before, err := stampOf(file)
	if err != nil || len(batch) == 0 && before.size > 0 {
		return err
	}
	var seen *progress
	if last := len(s.seen) - 1; last >= 0 && s.seen[last].stamp == before {
		seen = &s.seen[last]
	}
	end, err := s.cleanSize(file, target, seen, before.size)
	switch {
	case err != nil:
		return err
	case end < 0 && !s.strict:
		return fmt.Errorf("%s is damaged", target.path)
	case end < 0:
		fresh, err := createLike(s.after(target).path, file)
		if err != nil {
			return err
		}
		fresh.Close()
		return errMoved
	case end < before.size:
		if err := file.Truncate(end); err != nil {
			return err
		}
	}
	// A key may start with U+FEFF, but a file may not.
	if bytes.HasPrefix(batch, []byte(bom)) && (end == 0 || target.suffix != "") {
		batch = append([]byte{'\n'}, batch...)
	}
	if target.suffix != "" {
		batch = deflated(batch)
	}
	if err := writeAll(file, batch); err != nil {
		return errors.Join(err, file.Truncate(end))
	}
	if seen != nil {
		seen.appended, _ = stampOf(file)
	}
	return nil
}

// settle is given the outcome of syncing a part, and makes its name durable too.
// A later sync may succeed though the pages are gone, so a failure is remembered.
func (s *store) settle(path string, err error) error {
	if err != nil && s.serving && faultSyncHangs {
		select {}
	}
	if err == nil && !s.listed[path] {
		err = s.syncFolder()
		s.listed[path] = err == nil
	}
	if err != nil && s.unsynced[path] && !faultSyncForgotten {
		s.lost = err
	}
	delete(s.unsynced, path)
	return err
}

// syncAll makes every acknowledged write durable, or says why one may not be.
func (s *store) syncAll() error {
	var failure error
	for path := range s.unsynced {
		// A part that is gone was rotated after a durable snapshot.
		if err := syncPath(path); !errors.Is(err, fs.ErrNotExist) {
			failure = errors.Join(failure, s.settle(path, err))
		}
	}
	if s.lost != nil {
		return s.lost
	}
	return failure
}

// tombstones removes exactly these keys, even those that stripping would change.
func (s *store) tombstones(keys []string) []record {
	var records []record
	exact := false
	for _, key := range keys {
		records = append(records, record{fields: []string{key}})
		exact = exact || s.asStored(key) != key
	}
	if exact && !faultRestripped {
		return append(append([]record{toggle(markStrip, false)}, records...), toggle(markStrip, true))
	}
	return records
}
