package terminal

import (
	"errors"
	"strings"
	"testing"
)

func TestOnlyATerminalGetsColour(t *testing.T) {
	if plain, coloured := DetectStyle(&strings.Builder{}).Red("no"), (Style{true}).Red("no"); plain != "no" || coloured != "\x1b[31mno\x1b[0m" {
		t.Errorf("got %q and %q", plain, coloured)
	}
}

func TestTheEndOfInputIsNotAKey(t *testing.T) {
	// The y is the last thing that a closing terminal sent.
	k := newKeyboard(strings.NewReader("y"), func() error { return nil })
	defer k.Close()
	if key, err := k.ReadKey(t.Context()); key != 0 || !errors.Is(err, ErrQuit) {
		t.Errorf("got %q, %v", key, err)
	}
}
