package strictjson

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

// A Line is one line of input that is not blank.
type Line struct {
	// Number counts from 1, blank lines included.
	Number int
	// Data has no byte order mark or surrounding white space. It is valid only until the next line is read.
	Data []byte
}

// Lines yields the lines of r in bounded memory. For a line past [MaxBytes] it yields
// the line's number with [ErrTooLarge], and goes on. Any other error is the last thing yielded.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		lines := lineReader{in: bufio.NewReaderSize(r, 64<<10)}
		for number := 1; !lines.ended; number++ {
			data, err := lines.next()
			if len(data) == 0 && err == nil {
				continue
			}
			if !yield(Line{number, data}, err) {
				return
			}
		}
	}
}

type lineReader struct {
	in    *bufio.Reader
	line  []byte
	ended bool
}

func (r *lineReader) next() ([]byte, error) {
	// The line's end, and a byte order mark, do not count towards the limit.
	const kept = MaxBytes + len("\ufeff\r\n")
	r.line = r.line[:0]
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		var chunk []byte
		if chunk, err = r.in.ReadSlice('\n'); len(r.line) <= kept {
			r.line = append(r.line, chunk...)
		}
	}
	if r.ended = err != nil; r.ended && !errors.Is(err, io.EOF) {
		return nil, err
	}
	data := bytes.Trim(bytes.TrimPrefix(r.line, byteOrderMark), " \t\r\n")
	if len(r.line) > kept || len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	return data, nil
}
