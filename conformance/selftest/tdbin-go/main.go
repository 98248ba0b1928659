// Command tdbin-go is a tuned TDBIN codec behind the adapter protocol, written from the
// specification alone to measure the harness. FAULT switches on one slip from faults.toml,
// and STYLE the legal choices in switches.go.
package main

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
)

// refusal is the only panic that a request recovers from, so a real crash stays one.
type refusal string

func require(ok bool, why refusal) {
	if !ok {
		panic(why)
	}
}

type request struct {
	ID                          json.RawMessage
	Op, Source, Root, Wire, Hex string
	Layout                      int
	Value                       json.RawMessage
}

const hello = `{"name":"tdbin-go","version":"1","ops":["check","decode","encode","recode","hash"]}`

func main() {
	debug.SetMemoryLimit(1 << 30)
	err := checkSwitches()
	if err == nil {
		err = serve(bufio.NewReaderSize(os.Stdin, 1<<16), os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tdbin-go:", err)
		os.Exit(2)
	}
}

func serve(in io.Reader, out io.Writer) error {
	var line []byte
	for requests := json.NewDecoder(in); ; {
		var q request
		if err := requests.Decode(&q); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		line = append(answer(fmt.Appendf(line[:0], `{"id":%s,`, q.ID), &q), "}\n"...)
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
}

func answer(head []byte, q *request) (line []byte) {
	defer func() {
		switch why := recover().(type) {
		case nil:
		case refusal:
			line = appendString(append(head, `"reject":`...), string(why))
		default:
			panic(why)
		}
	}()
	out := append(head, `"ok":`...)
	switch q.Op {
	case "hello":
		return append(out, hello...)
	case "hash":
		return fmt.Appendf(out, `"%016x"`, q.schema().layoutHash())
	case "check":
		readWire(q.schema(), q.Wire, fromHex(q.Hex))
		return append(out, "null"...)
	case "decode":
		s := q.schema()
		return appendJSON(out, s.carried(q.Wire), readWire(s, q.Wire, fromHex(q.Hex)))
	case "recode":
		s := q.schema()
		return appendHex(out, writeWire(s, q.Wire, readWire(s, q.Wire, fromHex(q.Hex))))
	case "encode":
		s := q.schema()
		var tree any
		decoder := json.NewDecoder(bytes.NewReader(q.Value))
		decoder.UseNumber()
		require(len(q.Value) > 0 && decoder.Decode(&tree) == nil, "no value")
		return appendHex(out, writeWire(s, q.Wire, fromJSON(s.carried(q.Wire), tree)))
	}
	return append(head, `"unsupported":"unknown op"`...)
}

func (q *request) schema() *schema { return cachedSchema(q.Source, q.Root, q.Layout) }

func fromHex(text string) []byte {
	data, err := hex.DecodeString(text)
	require(err == nil, "bad hex")
	return data
}

func appendHex(out, data []byte) []byte {
	return append(hex.AppendEncode(append(out, '"'), data), '"')
}
