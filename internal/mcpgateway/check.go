package mcpgateway

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"maps"
	"slices"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

// A boundCall is a call together with the version of its tool.
type boundCall struct {
	call    toolcall.Call
	current *toolVersion
	earlier []*toolVersion
	// changes says in words how the tool has changed, if that is news.
	changes string
}

// bindToolVersion finds the version of the tool that a call would run.
func (s *session) bindToolVersion(ctx context.Context, c *toolCall) (*boundCall, error) {
	served, shown, err := s.getDefinitions(ctx, c.tool, c.meta)
	if err != nil {
		return nil, err
	}
	c.servedDefinition = served
	b := &boundCall{call: toolcall.Call{Agent: s.Agent, Cwd: s.Cwd, Purpose: s.Purpose, Tool: s.qualifyToolName(c.tool), Input: []byte(c.arguments)}}
	known, err := s.versions.listVersions(b.call.Tool)
	if err != nil {
		return nil, err
	}
	find := func(definition jsontext.Value) int {
		fingerprint := s.versions.computeFingerprint(definition)
		return slices.IndexFunc(known, func(v *toolVersion) bool { return v.Fingerprint == fingerprint })
	}
	definition := served
	if shown != nil && !bytes.Equal(shown, served) {
		// The agent acts on what it was shown, so a server must not show it one thing and the gateway another.
		if index := find(shown); index < 0 || known[index].FirstRan.IsZero() {
			both := object{}
			maps.Copy(both, decodeLenient[object](served))
			both["shownToTheAgent"], both["servedDigest"] = shown, encode(computeDigest(served))
			definition = encode(both)
		}
	}
	if index := find(definition); index >= 0 {
		b.current = known[index]
		known = slices.Delete(known, index, index+1)
	} else {
		b.current = s.versions.newVersion(definition)
		err = s.versions.saveVersion(b.call.Tool, b.current)
	}
	b.earlier, b.changes = known, describeChanges(b.current, known)
	return b, err
}

func (s *session) analyzeCall(b *boundCall, v *toolVersion) (toolcall.Reading, error) {
	call := b.call
	call.Definition = v.definition()
	return s.Gate.Read(call)
}

// decideCall puts a call through the gate.
func (s *session) decideCall(ctx context.Context, b *boundCall) (gate.Verdict, error) {
	reading, err := s.analyzeCall(b, b.current)
	if err != nil {
		return gate.Verdict{}, err
	}
	for _, v := range b.earlier {
		earlier, err := s.analyzeCall(b, v)
		if err != nil {
			return gate.Verdict{}, err
		}
		if verdict, isBlocked, err := gate.CheckEarlierVersion(ctx, s.Gate, earlier, reading); err != nil || isBlocked {
			return verdict, err
		}
	}
	if b.changes != "" {
		reading.Summary += "\n" + b.changes
	}
	verdict, err := s.Gate.Decide(ctx, reading)
	if err == nil && verdict.Allowed && b.current.FirstRan.IsZero() {
		b.current.FirstRan = time.Now()
		err = s.versions.saveVersion(b.call.Tool, b.current)
	}
	return verdict, err
}

// resumeCall returns the gate's verdict for a later round of the call that the verdict first allowed.
func (s *session) resumeCall(ctx context.Context, b *boundCall, first gate.Verdict) (gate.Verdict, error) {
	reading, err := s.analyzeCall(b, b.current)
	if err != nil {
		return gate.Verdict{}, err
	}
	return gate.ResumeCall(ctx, s.Gate, reading, first)
}
