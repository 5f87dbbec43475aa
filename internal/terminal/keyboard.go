package terminal

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// ErrQuit is the end of a person's input: Ctrl-C, Ctrl-D, a closed terminal or a cancelled context.
var ErrQuit = errors.New("input ended")

const (
	// inputIdleTime is how long input must be idle before a prompt is shown.
	inputIdleTime = 300 * time.Millisecond
	// keyRepeatInterval exceeds the interval between characters of a paste or an auto-repeating key.
	keyRepeatInterval = 60 * time.Millisecond

	quitKeys = "\x03\x04"
)

// A Keyboard reads single, deliberate keys from a terminal.
type Keyboard struct {
	typed   chan []byte
	closed  chan struct{}
	restore func() error
}

// OpenKeyboard puts a terminal in raw mode until [Keyboard.Close]. Meanwhile, write to it through [NewRawWriter].
func OpenKeyboard(in *os.File) (*Keyboard, error) {
	fd := int(in.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	return newKeyboard(in, func() error { return term.Restore(fd, before) }), nil
}

func newKeyboard(in io.Reader, restore func() error) *Keyboard {
	k := &Keyboard{typed: make(chan []byte), closed: make(chan struct{}), restore: restore}
	go k.readInput(in)
	return k
}

func (k *Keyboard) readInput(in io.Reader) {
	defer close(k.typed)
	for {
		chunk := make([]byte, 256)
		n, err := in.Read(chunk)
		if err != nil || bytes.ContainsAny(chunk[:n], quitKeys) {
			return
		}
		select {
		case k.typed <- chunk[:n]:
		case <-k.closed:
			return
		}
	}
}

// Close restores the terminal.
func (k *Keyboard) Close() error {
	close(k.closed)
	return k.restore()
}

// DiscardInput discards buffered input, and returns once no input has arrived for inputIdleTime.
func (k *Keyboard) DiscardInput(ctx context.Context) error {
	for {
		if chunk, err := k.readChunk(ctx, time.After(inputIdleTime)); chunk == nil {
			return err
		}
	}
}

// ReadKey waits for input, and returns it if it is one printable key pressed on its own.
// For anything else, such as Enter, an arrow, a paste or a held key, it returns zero.
func (k *Keyboard) ReadKey(ctx context.Context) (byte, error) {
	var burst []byte
	for timeout := (<-chan time.Time)(nil); len(burst) <= len("y\r\n"); timeout = time.After(keyRepeatInterval) {
		chunk, err := k.readChunk(ctx, timeout)
		if err != nil {
			return 0, err
		}
		if chunk != nil {
			burst = append(burst, chunk...)
			continue
		}
		// Users often press Enter after the key.
		if key := bytes.TrimRight(burst, "\r\n"); len(key) == 1 && key[0] > ' ' && key[0] <= '~' {
			return key[0], nil
		}
		break
	}
	return 0, nil
}

// readChunk returns nil at the timeout.
func (k *Keyboard) readChunk(ctx context.Context, timeout <-chan time.Time) ([]byte, error) {
	select {
	case chunk, open := <-k.typed:
		if open {
			return chunk, nil
		}
	case <-timeout:
		return nil, nil
	case <-ctx.Done():
	}
	return nil, ErrQuit
}

// NewRawWriter returns a writer for a terminal in raw mode, where a line feed alone does not return to the margin.
func NewRawWriter(w io.Writer) io.Writer { return rawWriter{w} }

type rawWriter struct{ to io.Writer }

func (w rawWriter) Write(p []byte) (int, error) {
	if _, err := w.to.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(p), nil
}
