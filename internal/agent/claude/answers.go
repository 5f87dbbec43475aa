package claude

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/agent/transcript"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/toolcall"
)

// An promptRecord is a question that was put in Claude Code's prompt.
type promptRecord struct {
	Question string `json:"question"`
	Session  string `json:"session"`
	CallID   string `json:"callId"`
	Cwd      string `json:"cwd"`
	Digest   string `json:"digest"`
	// Offset is where the search for the result resumes. A result before it is another call's.
	Transcript string `json:"transcript"`
	Offset     int64  `json:"offset"`
	// Approval is what the prompt said that a Yes means. It is nil if the prompt could not say.
	Approval *gate.Choice `json:"yes,omitempty"`
	// KeepIfRefused marks a question that carries an earlier refusal, which cancelling would drop.
	KeepIfRefused bool `json:"keepIfNo,omitzero"`
	// Waited means that an event has already waited for the result.
	Waited bool `json:"waited,omitzero"`
}

// Claude Code writes a result a moment after the call ends.
const (
	resultWait = 600 * time.Millisecond
	resultPoll = 10 * time.Millisecond
)

// ImportAnswers records the answers given at the prompt. With none, it does not open the gate.
func (Adapter) ImportAnswers(s *hook.Session) error {
	// A record written before the hook was moved to a server names another store's question.
	if detectForeignClient(s.Input) != "" || s.InboxRemembers {
		return nil
	}
	return session{s}.processPromptRecords()
}

// ImportPromptAnswers is [Adapter.ImportAnswers] outside a hook event. It does not close g.
func ImportPromptAnswers(ctx context.Context, o hook.Options, g hook.Gate) error {
	o.Open = func(context.Context) (hook.Gate, error) { return g, nil }
	return session{hook.NewSession(ctx, o, &hook.Input{})}.processPromptRecords()
}

func (s session) processPromptRecords() error {
	until := time.Now().Add(resultWait)
	for _, name := range s.State.Prompted.ListNames() {
		record, found := hook.ReadRecord[promptRecord](s.State.Prompted, name)
		if !found {
			continue
		}
		ended := s.scanTranscript(name, &record)
		// A call's own PostToolUse delays its result, so waiting there cannot succeed.
		if !ended && !record.Waited && record.Session == s.Input.Session && record.CallID != s.Input.CallID {
			for ; !ended && time.Now().Before(until); ended = record.hasResult() {
				time.Sleep(resultPoll)
			}
			record.Waited = true
			if !ended {
				s.State.Prompted.Update(name, record)
			}
		}
		if !ended {
			continue
		}
		if err := s.recordAnswer(record); err != nil {
			return err
		}
		if err := s.State.Prompted.Remove(name); err != nil {
			return err
		}
	}
	return nil
}

// findCall returns the call as the transcript has it from an offset on.
func (n promptRecord) findCall(offset int64) (transcript.Call, error) {
	file, err := hook.OpenTranscript(n.Transcript)
	if err != nil {
		return transcript.Call{}, err
	}
	defer file.Close()
	return transcript.Find(io.NewSectionReader(file, offset, math.MaxInt64-offset), n.CallID, Adapter{})
}

// checkpointBytes is how much transcript must have been scanned before a record's offset is saved.
const checkpointBytes = 64 << 10

// scanTranscript is [promptRecord.hasResult], and advances record.Offset past rows that have no result,
// so that a prompt that is never answered does not make each event scan them again.
func (s session) scanTranscript(name string, record *promptRecord) bool {
	end := getRowBoundary(record.Transcript)
	if record.hasResult() {
		return true
	}
	if end-record.Offset >= checkpointBytes {
		record.Offset = end
		s.State.Prompted.Update(name, *record)
	}
	return false
}

// getRowBoundary returns the size of the transcript at path, or 0 if its last row is incomplete.
func getRowBoundary(path string) int64 {
	file, err := hook.OpenTranscript(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	offset, err := file.Seek(-1, io.SeekEnd)
	if err != nil {
		return 0
	}
	var last [1]byte
	if _, err := file.Read(last[:]); err != nil || last[0] != '\n' {
		return 0
	}
	return offset + 1
}

// hasResult reports whether the call's result has been written since we asked.
func (n promptRecord) hasResult() bool {
	call, err := n.findCall(n.Offset)
	return call.Answer != transcript.Unrecorded || errors.Is(err, transcript.ErrAmbiguous)
}

// recordAnswer passes a person's answer to the gate. In every other case the question stays in the inbox.
func (s session) recordAnswer(record promptRecord) error {
	recorded, _ := record.findCall(0) // A transcript that is ambiguous or missing has no answer.
	approval := recorded.Answer == transcript.HumanApproved && recorded.HookPrompted
	refusal := recorded.Answer == transcript.HumanRefused && !s.hasOtherPrompt(record)
	if !approval && !refusal {
		return nil
	}
	err := s.OpenGate()
	if err != nil {
		return err
	}
	person := gate.Person{Name: gate.LoginName(), Channel: Name}
	if refusal {
		err = s.recordRefusal(record, recorded, person)
	} else {
		err = s.recordApproval(record, recorded, person)
	}
	// The question was answered elsewhere or has ended, or the rules have changed since.
	for _, final := range []error{gate.ErrConflict, gate.ErrNotFound, gate.ErrForbidden, gate.ErrInvalid} {
		if errors.Is(err, final) {
			return nil
		}
	}
	return err
}

// hasOtherPrompt reports whether another prompt has the same question, and may still approve it.
func (s session) hasOtherPrompt(record promptRecord) bool {
	return slices.ContainsFunc(s.State.Prompted.ListNames(), func(name string) bool {
		other, found := hook.ReadRecord[promptRecord](s.State.Prompted, name)
		return found && other.Question == record.Question && (other.Session != record.Session || other.CallID != record.CallID)
	})
}

// recordRefusal applies a refusal at the prompt. It also revokes an approval of the question that the inbox gave earlier.
func (s session) recordRefusal(record promptRecord, recorded transcript.Call, person gate.Person) error {
	question, err := s.Gate.Question(s.Ctx, record.Question)
	if err != nil {
		return err
	}
	if question.State != gate.StateApproved {
		if record.KeepIfRefused {
			return nil
		}
		// Left open, the question could be approved in passing, and the call would then get its run.
		return s.Gate.Cancel(s.Ctx, record.Question, person)
	}
	filter := gate.Filter{Agent: question.Agent, Purpose: question.Purpose, NewestFirst: true, Limit: maxRecentAnswers}
	answers, err := s.Gate.Answers(s.Ctx, gate.AnswerFilter{Filter: filter, All: true})
	if err != nil {
		return err
	}
	approvedLater := !recorded.AnsweredAt.IsZero() && slices.ContainsFunc(answers, func(answer gate.Answer) bool {
		return answer.ID == question.ID && answer.DecidedAt.After(recorded.AnsweredAt)
	})
	if !approvedLater {
		_, err = s.Gate.Forget(s.Ctx, person, gate.Forgetting{ID: question.ID})
	}
	return err
}

// maxRecentAnswers bounds the search for an approval that followed a refusal at the prompt.
const maxRecentAnswers = 100

// recordApproval records the approval, if the transcript has the same call as record.Digest.
func (s session) recordApproval(record promptRecord, recorded transcript.Call, person gate.Person) error {
	call := toolcall.Call{Agent: Name, Session: record.Session, Cwd: record.Cwd, Tool: recorded.Tool, Input: recorded.Input}
	reading, err := s.Reader.Read(call)
	if err == nil && reading.Digest != record.Digest {
		call.Input = s.resolveInputPaths(call.Input, call.Cwd)
		reading, err = s.Reader.Read(call)
	}
	if err != nil || reading.Digest != record.Digest {
		return err
	}
	if record.Approval != nil {
		choice := *record.Approval
		if recorded.SessionOnly {
			// Claude Code applies the choice for the rest of its session, and it must not outlast that.
			choice = gate.Choice{Once: true, Seen: choice.Seen}
		}
		choice.Ran = true
		_, err = s.Gate.Approve(s.Ctx, record.Question, person, choice)
		if !errors.Is(err, gate.ErrConflict) && !errors.Is(err, gate.ErrForbidden) {
			return err
		}
	}
	again, err := s.Gate.ExplainReading(s.Ctx, reading)
	if err != nil {
		return err
	}
	if again.Reason == gate.Approved {
		// It was approved in the inbox too, and this was its one run.
		_, err = s.Gate.Decide(s.Ctx, reading)
		return err
	}
	denied := slices.Contains([]gate.Reason{gate.AutoRefused, gate.RefusedBefore, gate.CeilingDenied, gate.PartlyApproved}, again.Reason)
	if local, isLocal := s.Gate.(overrideRecorder); isLocal && denied {
		return local.RecordOverride(s.Ctx, record.Question, person)
	}
	return nil
}

// An overrideRecorder is a gate that is not behind a server. Only such a gate takes answers from the hook.
type overrideRecorder interface {
	RecordOverride(ctx context.Context, id string, by gate.Person) error
}

// ListPromptedQuestions returns the ids of the questions that were put in a prompt whose answer is not yet recorded.
func ListPromptedQuestions(stateDir string) (ids []string) {
	asked := hook.NewStateFiles(stateDir).Prompted
	for _, name := range asked.ListNames() {
		if record, found := hook.ReadRecord[promptRecord](asked, name); found {
			ids = append(ids, record.Question)
		}
	}
	return ids
}

// resolveInputPaths makes a file's path absolute, as Claude Code does for its hooks but not for its transcript.
func (s session) resolveInputPaths(input []byte, cwd string) []byte {
	var fields map[string]jsontext.Value
	if strictjson.Decode(input, &fields) != nil {
		return input
	}
	for _, key := range []string{"file_path", "notebook_path"} {
		var path string
		if strictjson.Decode(fields[key], &path) != nil {
			continue
		}
		if rest, found := strings.CutPrefix(path, "~/"); found {
			path = filepath.Join(s.UserHome, rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(cwd, path)
		}
		fields[key], _ = json.Marshal(filepath.Clean(path)) // It came from JSON.
	}
	if changed, err := json.Marshal(fields); err == nil {
		return changed
	}
	return input
}
