package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"
)

const (
	// Linux's locks that belong to the open file.
	setLock, setLockWait = 37, 38
	// The byte that each lock covers.
	accessByte, appendByte = 0, 1
	// How long maintenance waits for a part to be free.
	patience = 3 * time.Second
)

func lock(file *os.File, command int, kind int16, at int64) error {
	for {
		err := syscall.FcntlFlock(file.Fd(), command, &syscall.Flock_t{Type: kind, Start: at, Len: 1})
		if err != syscall.EINTR {
			return err
		}
	}
}

func shareAccess(file *os.File) error {
	return lock(file, setLockWait, syscall.F_RDLCK, accessByte)
}

func takeAccess(file *os.File, deadline time.Time) error {
	if faultNoAccessLock {
		return nil
	}
	for {
		err := lock(file, setLock, syscall.F_WRLCK, accessByte)
		if err != syscall.EAGAIN && err != syscall.EACCES {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s is busy", file.Name())
		}
		time.Sleep(2 * time.Millisecond)
	}
}

func openPart(p part, flags int) (*os.File, error) {
	if codec := p.codec(); codec != "" && codec != "gzip" {
		return nil, fmt.Errorf("%s: %s is not supported", p.path, codec)
	}
	// Opening a FIFO would block.
	file, err := os.OpenFile(p.path, flags|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, errors.Join(err, fmt.Errorf("%s is not a regular file", p.path))
	}
	return file, nil
}

// createLike makes a file with the owner and the permissions of another.
func createLike(path string, model *os.File) (*os.File, error) {
	var info syscall.Stat_t
	if err := syscall.Fstat(int(model.Fd()), &info); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		// Not every user may give a file away.
		file.Chown(int(info.Uid), int(info.Gid))
		file.Chmod(os.FileMode(info.Mode & 0o777))
	}
	return file, err
}

// A stamp changes when a file does, unless that is within one tick of the clock.
type stamp struct {
	inode             uint64
	size              int64
	modified, changed syscall.Timespec
}

func stampOf(file *os.File) (stamp, error) {
	var info syscall.Stat_t
	err := syscall.Fstat(int(file.Fd()), &info)
	return stamp{info.Ino, info.Size, info.Mtim, info.Ctim}, err
}

// committedSize is the offset after the last line feed. No appender changes what lies before it.
func committedSize(file *os.File, size int64) (int64, error) {
	var block [4096]byte
	for end := size; end > 0; {
		start := max(0, end-int64(len(block)))
		got, err := file.ReadAt(block[:end-start], start)
		if err != nil && err != io.EOF {
			return 0, err
		}
		if at := bytes.LastIndexByte(block[:got], '\n'); at >= 0 {
			return start + int64(at) + 1, nil
		}
		if faultTailWindow && start > 0 {
			return size, nil
		}
		end = start
	}
	return 0, nil
}

func readRange(file *os.File, start, end int64) ([]byte, error) {
	data := make([]byte, end-start)
	got, err := file.ReadAt(data, start)
	if err == io.EOF {
		err = nil
	}
	return data[:got], err
}

func writeAll(file *os.File, data []byte) error {
	for len(data) > 0 {
		size := len(data)
		if faultSplitRecord {
			size = min(size, 4096)
		}
		written, err := syscall.Write(int(file.Fd()), data[:size])
		switch {
		case err == syscall.EINTR:
			continue
		case err != nil && faultWriteError, err == nil && faultShortWrite:
			return nil
		case err != nil:
			return fmt.Errorf("cannot write %s: %w", file.Name(), err)
		case written == 0:
			return io.ErrShortWrite
		}
		data = data[written:]
	}
	return nil
}

func syncFile(file *os.File) error {
	err := file.Sync()
	if faultSyncError {
		return nil
	}
	return err
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return syncFile(file)
}

func (s *store) syncFolder() error {
	if faultNoFolderSync {
		return nil
	}
	return syncPath(s.folder())
}
