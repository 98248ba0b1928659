package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
)

const outputBuffer = 64 << 10

var quiet bool

func warn(problem error) {
	if !quiet {
		fmt.Fprintln(os.Stderr, "tsvz-go: warning:", problem)
	}
}

// An output gathers an operation's lines, and keeps the first failure to write them.
type output struct {
	to        io.Writer
	delimiter byte
	table     *tabwriter.Writer // nil for records
	buffer    []byte
	scratch   []byte
	width     int // of the first row
	err       error
}

func (o *output) write(data []byte) {
	if o.err == nil && len(data) > 0 {
		if _, o.err = o.to.Write(data); faultOutputError {
			o.err = nil
		}
	}
}

func (o *output) flush() error {
	if o.table != nil && o.err == nil {
		o.err = o.table.Flush()
	}
	o.write(o.buffer)
	o.buffer = o.buffer[:0]
	return o.err
}

func (o *output) line(fields []string, delimiter byte) {
	if o.table != nil {
		shown := make([]string, len(fields))
		for i, field := range fields {
			shown[i] = strconv.Quote(field)
		}
		fmt.Fprintln(o.table, strings.Join(shown, "\t"))
		return
	}
	o.scratch = append(record{fields: fields}.appendFields(o.scratch[:0], delimiter), '\n')
	long := len(o.scratch) > outputBuffer
	if len(o.buffer)+len(o.scratch) > outputBuffer && !(long && faultOutputBypass) {
		o.flush()
	}
	if long {
		o.write(o.scratch)
	} else {
		o.buffer = append(o.buffer, o.scratch...)
	}
}

func (o *output) row(fields []string) {
	for styleTrim && len(fields) > 2 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	if o.width == 0 {
		o.width = len(fields)
	}
	for stylePad && len(fields) < o.width {
		fields = append(fields, "")
	}
	o.line(fields, o.delimiter)
}
