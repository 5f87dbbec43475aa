package history

import (
	"crypto/sha256"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/precedent/precedent/internal/agent"
	"github.com/precedent/precedent/internal/agent/transcript"
	"github.com/precedent/precedent/internal/strictjson"
)

// A format turns the lines of one file into entries.
type format interface {
	// read takes a line or its read error, and returns the entries that are now complete.
	read(line strictjson.Line, err error) ([]Entry, error)
	// end returns the entries that are left.
	end() []Entry
}

// decode reads a file in the format that its first line shows.
func (f *file) decode(r io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		emit := func(entries []Entry) bool {
			for _, e := range entries {
				if !yield(e, nil) {
					return false
				}
			}
			return true
		}
		var lines format
		for line, err := range strictjson.Lines(r) {
			if lines == nil {
				lines = f.detect(line.Data)
			}
			entries, err := lines.read(line, err)
			if err != nil {
				yield(Entry{}, fmt.Errorf("%s: %w", Position{f.path, line.Number}, err))
				return
			}
			if !emit(entries) {
				return
			}
		}
		if lines != nil {
			emit(lines.end())
		}
	}
}

// detect expects a history of a file that was named. An agent's directory also holds other
// records, and to a transcript's reader those are rows of no known type.
func (f *file) detect(first []byte) format {
	var keys map[string]jsontext.Value
	// A line that is cut off or corrupt still shows the keys before the corruption.
	_ = strictjson.DecodeOpen(first, &keys)
	if keys["tool"] != nil || (keys["type"] == nil && f.named) {
		return historyLines{}
	}
	return &transcriptLines{file: f, reader: agent.NewTranscriptReader()}
}

type historyLines struct{}

func (historyLines) read(line strictjson.Line, err error) ([]Entry, error) {
	if err != nil {
		return nil, err
	}
	e, err := parseLine(line.Data)
	e.Line = line.Number
	return []Entry{e}, err
}

func (historyLines) end() []Entry { return nil }

// transcriptLines skips invalid lines, because users cannot be expected to repair an agent's files.
type transcriptLines struct {
	file   *file
	reader transcript.Reader
	// pendingErr is the previous line's error. It is ignored on the last line, which may still be being written.
	pendingErr error
}

func (t *transcriptLines) read(line strictjson.Line, err error) ([]Entry, error) {
	if err != nil && !errors.Is(err, strictjson.ErrTooLarge) {
		return nil, err
	}
	t.file.history.Skipped.add(t.pendingErr)
	t.pendingErr = err
	if err == nil {
		t.pendingErr = t.reader.Add(line)
	}
	if t.pendingErr != nil {
		t.pendingErr = fmt.Errorf("%s: %w", Position{t.file.path, line.Number}, t.pendingErr)
	}
	return toEntries(t.reader.Answered()), nil
}

func (t *transcriptLines) end() []Entry {
	if !errors.Is(t.pendingErr, io.ErrUnexpectedEOF) {
		t.file.history.Skipped.add(t.pendingErr)
	}
	return toEntries(t.reader.Rest())
}

func toEntries(calls []transcript.Call) []Entry {
	entries := make([]Entry, len(calls))
	for i, c := range calls {
		entries[i] = Entry{
			Call: c.Call, Time: c.Time, Verdict: toVerdict(c.Answer), Prompted: c.Answer.ByPerson(),
			Line: c.Line, id: buildCallID(c), start: c.Start,
		}
	}
	return entries
}

func toVerdict(a transcript.Answer) Verdict {
	switch a {
	case transcript.HumanApproved, transcript.MachineApproved, transcript.Ran:
		return Allow
	case transcript.HumanRefused, transcript.Stopped:
		return Deny
	}
	return Unanswered
}

// buildCallID names a call so that its copies match. A copy may have a new time, so time
// counts only for the short ids, such as "call_1", that some models use again and again.
func buildCallID(c transcript.Call) string {
	const shortestUniqueID = 16
	h := sha256.New()
	fmt.Fprintf(h, "%q%q%d:%s", c.ID, c.Tool, len(c.Input), c.Input)
	if len(c.ID) < shortestUniqueID {
		fmt.Fprint(h, c.Time.UnixMilli())
	}
	return string(h.Sum(nil)[:16])
}
