// A wireproof adapter for a @FORMAT@ library. Name the library in go.mod, and run it with:
//
//	go build -C adapter
//	wireproof run @RUN@ -- adapter/adapter
package main

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"

	"adapter/replies"
)

// ==== YOUR CODE BEGINS ====

// import "example.com/mylibrary"

const name, version = "my-library", "0.0"

// @OPS@
//
// Each function is given the input bytes and the request. A []byte result is sent as hex; inside
// a result, use Hex. An error is a refusal, unless it wraps errors.ErrUnsupported, and a panic is
// reported as a crash.
var ops = map[string]func(data []byte, request Request) (any, error){
	// "@OP@": func(data []byte, request Request) (any, error) { return mylibrary.Read(@INPUT@) },
}

// ==== YOUR CODE ENDS ====

// Request is one line of the protocol.
type Request map[string]any

// Hex is bytes that are sent as hex.
type Hex []byte

// MarshalText implements encoding.TextMarshaler.
func (h Hex) MarshalText() ([]byte, error) { return []byte(hex.EncodeToString(h)), nil }

func answer(request Request) (kind string, value any) {
	op, _ := request["op"].(string)
	if op == "hello" {
		if len(ops) == 0 {
			log.Print("Add an op to ops in main.go, under YOUR CODE BEGINS.")
		}
		offered := []string{}
		for op := range ops {
			offered = append(offered, op)
		}
		return "ok", map[string]any{"name": name, "version": version, "ops": offered}
	}
	if ops[op] == nil {
		return "unsupported", "no such op"
	}
	digits, _ := request["hex"].(string)
	data, err := hex.DecodeString(digits)
	if err != nil {
		log.Fatal(err)
	}
	// With no spare capacity, a slice past the input's end panics.
	value, err = ops[op](data[:len(data):len(data)], request)
	if errors.Is(err, errors.ErrUnsupported) {
		return "unsupported", err.Error()
	}
	if err != nil {
		return "reject", err.Error()
	}
	if bytes, ok := value.([]byte); ok {
		return "ok", Hex(bytes)
	}
	return "ok", value
}

func main() {
	in := json.NewDecoder(os.Stdin)
	out := json.NewEncoder(os.NewFile(replies.Descriptor, "replies"))
	for {
		var request Request
		if err := in.Decode(&request); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		kind, value := answer(request)
		if err := out.Encode(map[string]any{"id": request["id"], kind: value}); err != nil {
			log.Fatal(err)
		}
	}
}
