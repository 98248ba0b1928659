package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode"
)

const pointerHead = "tsvz-handler\t1\n"

var errNoPointer = errors.New("no handler serves the store")

func (s *store) pointerPath() string { return s.unnumbered.path + ".serve" }

func isAt(file *os.File, path string) bool {
	held, heldErr := file.Stat()
	named, namedErr := os.Lstat(path)
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// claimPointer gives a locked, empty pointer file of this process's own making.
func claimPointer(path string) (*os.File, error) {
	for attempt := 0; attempt < 20; attempt++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		stale := errors.Is(err, fs.ErrExist)
		if stale {
			file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
			if errors.Is(err, syscall.ELOOP) {
				os.Remove(path)
				continue
			} else if errors.Is(err, fs.ErrNotExist) {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
			file.Close()
			return nil, fmt.Errorf("another handler holds %s", path)
		}
		// Another starter may have replaced it before the lock was had.
		if isAt(file, path) {
			if !stale {
				return file, nil
			}
			syscall.Unlink(path)
		}
		file.Close()
	}
	return nil, fmt.Errorf("cannot take over %s", path)
}

func pointerText(socket string) ([]byte, error) {
	host, err := os.Hostname()
	text := []byte(pointerHead)
	for _, fields := range [][]string{{"address", "unix:" + socket}, {"host", host}, {"pid", decimal(os.Getpid())}} {
		text = record{fields: fields}.appendLine(text, '\t')
	}
	return text, err
}

func ownerOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }

// readPointer gives the socket of a pointer file that may be trusted, and their owner.
func (s *store) readPointer() (socket string, owner uint32, err error) {
	unusable := func(why string) (string, uint32, error) {
		return "", 0, fmt.Errorf("%s is ignored: %s", s.pointerPath(), why)
	}
	file, err := os.OpenFile(s.pointerPath(), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return "", 0, errNoPointer
	} else if err != nil {
		return unusable(err.Error())
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o022 != 0 {
		return unusable("it is not a regular file that only its owner may write")
	}
	if owner = ownerOf(info); int(owner) != os.Geteuid() {
		if store, err := os.Stat(s.unnumbered.path); err != nil || ownerOf(store) != owner {
			return unusable("it is another user's")
		}
	}
	data, err := io.ReadAll(io.LimitReader(file, 1<<20))
	text, isPointer := strings.CutPrefix(string(wholeLines(data)), pointerHead)
	if err != nil || !isPointer {
		return unusable("it is not a pointer file")
	}
	values := map[string]string{}
	for _, line := range strings.Split(text, "\n") {
		name, value, _ := strings.Cut(line, "\t")
		if values[name] = unescaped(value, '\t'); strings.ContainsFunc(values[name], unicode.IsControl) {
			return unusable("a value holds a control character")
		}
	}
	socket, isUnix := strings.CutPrefix(values["address"], "unix:")
	if host, _ := os.Hostname(); !isUnix || values["host"] != host {
		return unusable("it names another host or transport")
	}
	if info, err := os.Stat(socket); err != nil || info.Mode()&fs.ModeSocket == 0 || ownerOf(info) != owner {
		return unusable("it names no socket of its owner's")
	}
	return socket, owner, nil
}
