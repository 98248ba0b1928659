// Command tsvz-go is a tuned TSVZ tool and handler, with faults planted in it. It follows the original draft.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"unsafe"
)

const usage = `usage: tsvz-go [OPTION ...] OPERATION STORE [ARG ...]

operations: read get set append delete clear scrub verify parts has len keys pop popitem setdefault serve stop
options:    -h --help  -V --version  --format table|records  -q --quiet  -v --verbose  -d --delimiter D
`

type commandLine struct {
	words     []string
	format    string
	delimiter string // one character, or empty
	verbose   bool
	text      string // what --help or --version prints
}

func parseDelimiter(value string) (string, error) {
	if named, ok := map[string]string{"tab": "\t", "comma": ",", "pipe": "|", "null": "\x00"}[value]; ok {
		return named, nil
	}
	if len([]rune(value)) != 1 {
		return "", fmt.Errorf("%q is not a delimiter", value)
	}
	return value, nil
}

func parseCommandLine(args []string) (line commandLine, err error) {
	for i := 0; i < len(args) && err == nil; i++ {
		arg := args[i]
		if arg == "--" {
			line.words = append(line.words, args[i+1:]...)
			if faultDashesDropped {
				line.words = slices.DeleteFunc(line.words, func(word string) bool { return word == "--" })
			}
			break
		}
		if len(arg) < 2 || arg[0] != '-' || arg[1] == '.' || arg[1]-'0' < 10 {
			line.words = append(line.words, arg)
			continue
		}
		name, value, attached := strings.Cut(arg, "=")
		if arg == "--format" || arg == "--delimiter" || arg == "-d" {
			if i++; i == len(args) {
				return line, fmt.Errorf("%s needs a value", arg)
			}
			value = args[i]
		}
		switch {
		case arg == "-h" || arg == "--help":
			line.text = usage
		case arg == "-V" || arg == "--version":
			line.text = "tsvz-go 1.0\n"
		case arg == "-q" || arg == "--quiet":
			quiet = true
		case arg == "-v" || arg == "--verbose":
			line.verbose = true
		case name == "--format" && (value == "table" || value == "records"):
			line.format = value
		case name == "--delimiter" || name == "-d" && !attached:
			line.delimiter, err = parseDelimiter(value)
		default:
			err = fmt.Errorf("unknown option or value: %s", arg)
		}
	}
	return line, err
}

// split gives the store's path and what is asked of it.
func (line commandLine) split() (string, *request, error) {
	words := line.words
	if len(words) > 0 && styleFileFirst {
		if _, canonical := arities[words[0]]; !canonical && len(words) == 1 {
			words = []string{"read", words[0]}
		} else if !canonical {
			words[0], words[1] = words[1], words[0]
		}
	}
	if len(words) < 2 {
		return "", nil, errors.New("an operation and a store are needed")
	}
	r := &request{operation: words[0], durable: true}
	for _, arg := range words[2:] {
		r.args, r.isMarker = append(r.args, wellFormed(arg)), append(r.isMarker, isMarkerKey(arg))
	}
	return words[1], r, r.check()
}

func isTerminal(file *os.File) bool {
	var settings syscall.Termios
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, file.Fd(), syscall.TCGETS, uintptr(unsafe.Pointer(&settings)))
	return errno == 0
}

func readInputLine(in *bufio.Reader) (string, error) {
	piece, err := in.ReadSlice('\n')
	line := string(piece)
	if err != bufio.ErrBufferFull {
		return line, err
	} else if faultBulkPieces {
		return line + "\n", nil
	}
	rest, err := in.ReadString('\n')
	return line + rest, err
}

func readBody(r *request, delimiter byte) error {
	in := bufio.NewReaderSize(os.Stdin, 64<<10)
	var lines splitter
	for first := true; ; first = false {
		line, err := readInputLine(in)
		if err == io.EOF {
			if line != "" {
				warn(errors.New("the last line of the input has no line feed, and is ignored"))
			}
			return nil
		} else if err != nil {
			return err
		}
		if first && !styleRawBytes {
			line = strings.TrimPrefix(line, bom)
		}
		r.addLine(strings.TrimSuffix(line[:len(line)-1], "\r"), delimiter, &lines)
	}
}

func run(args []string) (int, error) {
	line, err := parseCommandLine(args)
	if err = errors.Join(err, checkSettings()); err != nil {
		return statusUsage, err
	}
	if line.text != "" {
		_, err := os.Stdout.WriteString(line.text)
		return outcome(0, err)
	}
	path, r, err := line.split()
	if err != nil {
		return statusUsage, err
	}
	s, err := newStore(path)
	if err != nil {
		return statusFailed, err
	}
	switch {
	case line.delimiter == "":
	case !s.strict && len(line.delimiter) > 1:
		s.delimiter, wideDelimiter = wide, line.delimiter
	case !s.strict:
		s.delimiter = line.delimiter[0]
	case line.delimiter != string(s.delimiter):
		warn(errors.New("the extension decides the delimiter"))
	}
	if line.verbose {
		fmt.Fprintln(os.Stderr, "tsvz-go:", r.operation, path)
	}
	if r.operation == "serve" {
		return outcome(0, serve(s))
	}
	if r.isBulk() {
		if err := readBody(r, s.delimiter); err != nil {
			return statusFailed, err
		}
	}
	out := &output{to: os.Stdout, delimiter: s.delimiter}
	if line.format == "table" || line.format == "" && isTerminal(os.Stdout) {
		out.table = tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	}
	status, err := dispatch(s, r, out)
	if err := out.flush(); err != nil {
		return statusFailed, err
	}
	return status, err
}

func dispatch(s *store, r *request, out *output) (int, error) {
	// A handler would print its own spelling of the paths.
	routed := !styleFilesOnly && s.strict && r.operation != "parts" && r.operation != "verify"
	if routed || r.operation == "stop" {
		c, err := connect(s)
		if err == nil && routed && r.operation != "stop" {
			err = c.probe()
		}
		switch {
		case err == nil:
			return c.ask(r, out)
		case r.operation == "stop":
			return statusFailed, err
		case err != errNoPointer:
			warn(err)
		}
	}
	return s.perform(r, out, func(records []record) error { return s.append(records, true) })
}

func main() {
	status, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "tsvz-go:", err)
	}
	os.Exit(status)
}
