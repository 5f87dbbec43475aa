package replay

import (
	"iter"
	"os"
	"path/filepath"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/replay/history"
	"github.com/precedent/precedent/toolcall"
)

// A Step is a call that is ready for any number of players.
type Step struct {
	// Entry no longer has the call's input, which may be large and is not masked.
	Entry   history.Entry
	Reading toolcall.Reading
	// Invalid says why the call has no reading.
	Invalid string
}

// Steps reads each call as [gate.Gate.Read] would have on the call's own machine.
func Steps(entries iter.Seq2[history.Entry, error], config toolcall.Config) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		mappers := map[string]*toolcall.Mapper{}
		for e, err := range entries {
			if err == nil && mappers[e.Home] == nil {
				mappers[e.Home], err = toolcall.New(toolcall.Options{Home: e.Home, StateDir: stateDir(e.Home), Config: config})
			}
			if err != nil {
				yield(Step{}, err)
				return
			}
			s := Step{Entry: e}
			if s.Reading, err = mappers[e.Home].Read(e.Call); err != nil {
				s.Invalid = err.Error()
			}
			s.Entry.Call.Input = nil
			if !yield(s, nil) {
				return
			}
		}
	}
}

// stateDir is where Precedent's state would have been, so that calls which touch it are refused.
func stateDir(home string) string {
	if local, _ := os.UserHomeDir(); local == home {
		if dir, err := gate.DefaultHome(); err == nil {
			return dir
		}
	}
	return filepath.Join(home, ".local", "state", "precedent")
}

// prefetchCount is the number of steps analyzed concurrently. A call's needs do not depend on earlier answers.
const prefetchCount = 64
