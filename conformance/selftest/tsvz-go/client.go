package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type client struct {
	conn *net.UnixConn
	in   *bufio.Reader
}

func connect(s *store) (*client, error) {
	socket, owner, err := s.readPointer()
	if err != nil {
		return nil, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	var peer *syscall.Ucred
	if raw, err := conn.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) { peer, _ = syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED) })
	}
	if peer == nil || peer.Uid != owner {
		conn.Close()
		return nil, errors.New("the handler runs as another user")
	}
	return &client{conn, bufio.NewReader(conn)}, nil
}

// probe sees whether the handler answers. Once a write is sent, it is too late to turn to the files.
func (c *client) probe() error {
	c.conn.SetDeadline(time.Now().Add(2 * time.Second))
	defer c.conn.SetDeadline(time.Time{})
	if _, err := io.WriteString(c.conn, "len\n"); err != nil {
		return err
	}
	_, _, err := c.receive(func([]string) {})
	return err
}

func (r *request) wireForm() []byte {
	var text []byte
	if r.operation != "stop" {
		text = append(text, "--sync\t"...)
	}
	text = append(text, r.operation...)
	for i, arg := range r.args {
		text = record{[]string{arg}, r.isMarker[i]}.appendFields(append(text, '\t'), '\t')
	}
	if text[len(text)-1] == '\r' {
		text = append(text, '\r')
	}
	text = append(text, '\n')
	if r.isBulk() {
		for _, line := range r.body {
			text = line.appendLine(text, '\t')
		}
		text = append(text, "#\n"...)
	}
	return text
}

func (c *client) ask(r *request, out *output) (int, error) {
	if r.operation == "stop" {
		c.conn.SetDeadline(time.Now().Add(8 * time.Second))
	}
	if _, err := c.conn.Write(r.wireForm()); err != nil {
		return statusFailed, err
	}
	status, message, err := c.receive(func(fields []string) { out.line(fields, out.delimiter) })
	if err != nil {
		return statusFailed, err
	}
	if status != 0 && message != "" {
		return status, errors.New(message)
	}
	return status, nil
}

func (c *client) receive(print func([]string)) (status int, message string, err error) {
	var lines splitter
	for {
		line, err := c.in.ReadString('\n')
		if faultResponseLimit && len(line) > bufio.MaxScanTokenSize {
			err = bufio.ErrTooLong
		}
		if err != nil {
			return 0, "", fmt.Errorf("the handler does not answer: %w", err)
		}
		fields := lines.split(line[:len(line)-1], '\t')
		for i := range fields {
			fields[i] = unescaped(fields[i], '\t')
		}
		switch {
		case line[0] != '#':
			print(fields)
		case fields[0] == "#!":
			fmt.Fprintln(os.Stderr, strings.Join(fields[1:], "\t"))
		default:
			status, err := strconv.Atoi(fields[0][1:])
			return status, strings.Join(fields[1:], "\t"), err
		}
	}
}
