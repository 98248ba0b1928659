package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
)

var gzipMagic = []byte{0x1f, 0x8b, 8}

func deflated(text []byte) []byte {
	var out bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	writer.Write(text)
	writer.Close()
	return out.Bytes()
}

type inflation struct {
	text    []byte // the committed lines
	clean   bool   // a member may be added: none is cut short or corrupt, and the last line is whole
	corrupt bool
}

func wholeLines(text []byte) []byte {
	return text[:bytes.LastIndexByte(text, '\n')+1]
}

// inflate uses what a member that is cut short holds, and nothing of a corrupt one.
func inflate(data []byte) inflation {
	var out bytes.Buffer
	var reader gzip.Reader
	member := func(data []byte) (used int, err error) {
		in := bytes.NewReader(data)
		if err = reader.Reset(in); err == nil {
			reader.Multistream(false)
			room := out.Len() + 64<<10 + 32*len(data)
			if _, err = out.ReadFrom(&reader); faultInflateRatio {
				out.Truncate(min(out.Len(), room))
			}
		}
		return len(data) - in.Len(), err
	}
	result := inflation{clean: true}
	for {
		// Zeros are padding, which not every reader passes over.
		result.clean = result.clean && (len(data) == 0 || data[0] != 0)
		if data = bytes.TrimLeft(data, "\x00"); len(data) == 0 {
			break
		}
		if faultMemberCarry {
			out.Truncate(len(wholeLines(out.Bytes())))
		}
		start := out.Len()
		used, err := member(data)
		if faultEmptyMember && err == nil && out.Len() == start {
			break
		}
		if err != nil {
			result.clean = false
			used = len(data)
			if next := bytes.Index(data[1:], gzipMagic); next >= 0 {
				used = 1 + next
			}
			out.Truncate(start)
			span := bytes.TrimRight(data[:used], "\x00")
			_, err = member(span)
			if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(gzipMagic, span[:min(len(span), len(gzipMagic))]) {
				result.corrupt = true
				out.Truncate(start)
			}
			out.Truncate(len(wholeLines(out.Bytes())))
		}
		data = data[used:]
	}
	result.text = wholeLines(out.Bytes())
	result.clean = result.clean && len(result.text) == out.Len()
	return result
}
