package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

type handler struct {
	mutex   sync.Mutex // one request at a time; it is never released after a stop
	store   *store
	pointer *os.File
	folder  string // the socket's
	stopped chan error
}

func socketFolder() (string, error) {
	// A socket's path holds about 100 bytes.
	parent := os.TempDir()
	if len(parent) > 80 || !filepath.IsAbs(parent) {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "tsvz-")
}

func serve(s *store) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	pointer, err := claimPointer(s.pointerPath())
	if err != nil {
		return err
	}
	h := &handler{store: s, pointer: pointer, stopped: make(chan error)}
	if err := h.start(); err != nil {
		h.withdraw()
		return err
	}
	go func() {
		<-signals
		h.stopped <- h.stop()
	}()
	return <-h.stopped
}

func (h *handler) start() (err error) {
	s := h.store
	if _, exists, _ := s.active(); !exists {
		if err := s.append(nil, true); err != nil {
			return err
		}
	}
	s.serving = true
	if h.folder, err = socketFolder(); err != nil {
		return err
	}
	socket := h.folder + "/s"
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	text, err := pointerText(socket)
	if err = errors.Join(err, os.Chmod(socket, 0o600)); err != nil {
		return err
	}
	if _, err := h.pointer.Write(text); err != nil {
		return err
	}
	go func() {
		for {
			if conn, err := listener.Accept(); err == nil {
				go h.converse(conn)
			} else {
				time.Sleep(10 * time.Millisecond)
			}
		}
	}()
	return nil
}

func (h *handler) withdraw() {
	if path := h.store.pointerPath(); isAt(h.pointer, path) {
		os.Remove(path)
	}
	h.pointer.Close()
	if h.folder != "" {
		os.RemoveAll(h.folder)
	}
}

func (h *handler) stop() error {
	h.mutex.Lock()
	defer h.withdraw()
	if faultNoSyncOnStop {
		return h.store.lost
	}
	return h.store.syncAll()
}

// A connection reads requests.
type connection struct {
	in    *bufio.Reader
	lines splitter
	long  []byte   // a line that does not fit the reader's buffer
	body  []record // kept for its capacity
}

func (c *connection) readLine() (string, error) {
	limit := 256 << 20
	if faultRequestLimit {
		limit = 1000 * 1000
	}
	line, err := c.in.ReadSlice('\n')
	if err == bufio.ErrBufferFull {
		if !faultLongLineKept {
			c.long = c.long[:0]
		}
		for c.long = append(c.long, line...); err == bufio.ErrBufferFull; {
			line, err = c.in.ReadSlice('\n')
			if c.long = append(c.long, line...); len(c.long) > limit {
				return "", errors.New("the line is too long")
			}
		}
		line = c.long
	}
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(string(line[:len(line)-1]), "\r"), nil
}

// readRequest reads the body of a bulk request even if the request is misspelt.
func (c *connection) readRequest() (r *request, misuse, err error) {
	line, err := c.readLine()
	if err != nil {
		return nil, nil, err
	}
	r = &request{}
	named := false
	for _, raw := range c.lines.split(wellFormed(line), '\t') {
		switch field := unescaped(raw, '\t'); {
		case named:
			marker := isMarkerKey(raw) || faultWireMarker && isMarkerKey(field)
			r.args, r.isMarker = append(r.args, field), append(r.isMarker, marker)
		case field == "--sync":
			r.durable = true
		case strings.HasPrefix(field, "--"):
			misuse = fmt.Errorf("unknown option %q", field)
		default:
			r.operation, named = field, true
		}
	}
	if r.operation == "serve" {
		misuse = errors.New("the store is served already")
	}
	misuse = errors.Join(misuse, r.check())
	if r.isBulk() {
		r.body = c.body
		for line, err = c.readLine(); err == nil && line != "#"; line, err = c.readLine() {
			r.addLine(line, '\t', &c.lines)
		}
		if c.body = r.body; misuse == nil || !faultBulkLeftOver {
			c.body = c.body[:0]
		}
	}
	return r, misuse, err
}

func appendStatus(response *bytes.Buffer, status int, err error) {
	fields := []string{"#" + decimal(status)}
	if err != nil {
		fields = append(fields, wellFormed(err.Error()))
	}
	response.Write(append(record{fields, true}.appendFields(nil, '\t'), '\n'))
}

func (h *handler) converse(conn net.Conn) {
	defer conn.Close()
	c := &connection{in: bufio.NewReaderSize(conn, 16<<10)}
	var response bytes.Buffer
	for {
		r, misuse, err := c.readRequest()
		if err != nil {
			return
		}
		response.Reset()
		switch {
		case misuse != nil:
			appendStatus(&response, statusUsage, misuse)
		case r.operation == "stop":
			status, err := outcome(0, h.stop())
			appendStatus(&response, status, err)
			conn.SetDeadline(time.Now().Add(time.Second))
			conn.Write(response.Bytes())
			h.stopped <- err
			return
		default:
			h.answer(r, &response)
		}
		// A slow client holds up no other, since the mutex is free by now.
		if _, err := conn.Write(response.Bytes()); err != nil {
			return
		}
	}
}

func (h *handler) answer(r *request, response *bytes.Buffer) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	out := &output{to: response, delimiter: '\t'}
	status, err := h.store.perform(r, out, func(records []record) error {
		if faultPopReleasesMutex {
			h.mutex.Unlock()
			time.Sleep(50 * time.Microsecond)
			h.mutex.Lock()
		}
		err := h.write(records, r.durable)
		if err != nil {
			response.Reset()
		}
		return err
	})
	out.flush()
	appendStatus(response, status, err)
}

// write reaches the file before any acknowledgement, and the disk too if that is asked for.
func (h *handler) write(records []record, durable bool) error {
	s := h.store
	unknown := s.refresh() != nil || s.trouble != nil
	durable = durable || unknown || s.ack == "disk"
	for _, r := range records {
		durable = durable || r.marker && lowerASCII(r.fields[0]) == markAck
	}
	err := s.append(records, durable)
	if !durable && faultStopAfterLoss {
		return nil
	}
	return err
}
