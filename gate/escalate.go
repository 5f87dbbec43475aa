package gate

import (
	"cmp"
	"context"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// Escalate decides an outright request like a call that needs those capabilities. A
// remembered approval then answers later calls inside them; it is no standing authority.
func (g *Gate) Escalate(ctx context.Context, e api.Escalation) (api.Verdict, error) {
	reading, err := g.ReadEscalation(e)
	if err != nil {
		return api.Verdict{}, err
	}
	return g.decide(ctx, reading, api.NoPrecedent)
}

// ReadEscalation is to [Gate.Escalate] what [Gate.Read] is to [Gate.Check].
func (g *Gate) ReadEscalation(e api.Escalation) (toolcall.Reading, error) {
	e.Agent = g.scope.ResolveAgent(e.Agent)
	return g.newReader().ReadEscalation(e)
}

// ReadEscalation turns an outright request into the reading of a call that needs those capabilities.
func (r *Reader) ReadEscalation(e api.Escalation) (toolcall.Reading, error) {
	reading, err := r.locate(toolcall.Call{Agent: e.Agent, Session: e.Session, Cwd: e.Cwd, Purpose: e.Purpose})
	if err = cmp.Or(err, api.ValidateText("reason", e.Reason), validateCapabilities(e.Capabilities)); err != nil {
		return toolcall.Reading{}, err
	}
	var asked []string
	for _, c := range decision.SplitActions(e.Capabilities) {
		reading.Needs = append(reading.Needs, need.Need{Capability: c})
		asked = append(asked, need.Format(c))
	}
	reading.Summary = strings.Join(asked, " ")
	if e.Reason != "" {
		reading.Summary += "\nThe agent says: " + redact.Text(e.Reason)
	}
	return reading, nil
}

// locate returns the reading of a request that has no needs yet.
func (r *Reader) locate(from toolcall.Call) (toolcall.Reading, error) {
	// A plain word, which is quick to search for secrets.
	from.Tool = "request"
	// Nothing in the config changes where a call comes from.
	reading, err := analyzeWith(r.config.LoadCached, (*toolcall.Mapper).Locate, from)
	// The needs alone tell requests apart, so other words for the same request join its question.
	reading.Tool = api.EscalationTool
	reading.Digest = api.EscalationTool
	return reading, err
}

// Project returns the purpose of calls made from a directory.
func (r *Reader) Project(cwd string) (string, error) {
	reading, err := r.locate(toolcall.Call{Agent: api.EscalationTool, Cwd: cwd})
	return reading.Purpose, err
}
