package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// askInPrompt puts the question in Claude Code's own prompt, and records the choice that its Yes stands for.
func (p pendingCall) askInPrompt(v gate.Verdict) (hook.Reply, error) {
	q, err := p.Gate.Question(p.Ctx, v.Pending)
	if err != nil {
		return hook.Reply{}, err
	}
	prefix, agentContext := "Precedent: ", ""
	if hint := toolcall.FormatSearchHint(&p.Reading); hint != "" {
		agentContext = prefix + hint
		prefix = agentContext + " "
	}
	later := hook.Reply{Decision: hook.Ask, AgentContext: agentContext, Text: prefix + fmt.Sprintf(
		"Yes runs this once and remembers nothing. "+
			"The question is waiting: to remember an answer, run 'precedent inbox' or 'precedent approve %s'.", q.ID)}
	if p.InboxRemembers || getEntrypoint() != terminalEntrypoint || p.Input.CallID == "" || !filepath.IsAbs(p.Input.Transcript) {
		return later, nil
	}
	record := promptRecord{
		Question: q.ID, Session: p.Input.Session, CallID: p.Input.CallID, Transcript: getTranscriptPath(p.Input), Cwd: p.Call.Cwd,
		Digest: p.Reading.Digest, KeepIfRefused: v.Reason == gate.RefusedBefore,
	}
	if info, err := os.Stat(record.Transcript); err == nil {
		record.Offset = info.Size()
	}
	prompt := later
	if text, approval := buildOffer(prefix, q, v.Reason); fitsPrompt(p.Call.Tool, text) {
		// With no terminal this text goes to the agent as a refusal.
		text += fmt.Sprintf(" No means not now. The question is also waiting in 'precedent inbox', as %s.", q.ID)
		if approval.Once || isVisibleWithDiff(text, p.Call) {
			prompt.Text, record.Approval = text, approval
		}
	}
	return prompt, hook.WriteRecord(p.State.Prompted, hook.HashKey(record.Session, record.CallID), record)
}

// getTranscriptPath finds a subagent's transcript, which lies beside the one that the input names.
func getTranscriptPath(in *hook.Input) string {
	name := "agent-" + in.Subagent + ".jsonl"
	if in.Subagent == "" || filepath.Base(in.Transcript) == name || filepath.Base(name) != name {
		return in.Transcript
	}
	return filepath.Join(strings.TrimSuffix(in.Transcript, ".jsonl"), "subagents", name)
}

// buildOffer says what Yes means, and returns the choice that it describes.
func buildOffer(prefix string, q gate.Question, reason gate.Reason) (string, *gate.Choice) {
	var widthIndexes []int
	var remembered []string
	var rule string
	for _, n := range q.Needs {
		if !n.Open {
			continue
		}
		if rule == "" {
			rule = n.Rule
		}
		i := slices.IndexFunc(n.Widths, func(w gate.Width) bool { return w.Suggested })
		if i < 0 {
			widthIndexes = append(widthIndexes, need.Once)
			continue
		}
		widthIndexes = append(widthIndexes, i)
		if !slices.Contains(remembered, n.Widths[i].Text) {
			remembered = append(remembered, n.Widths[i].Text)
		}
	}
	text, choice := prefix, &gate.Choice{Once: true}
	if reason == gate.RefusedBefore {
		text += "You said no to this before. "
	}
	if rule != "" {
		text += fmt.Sprintf("The rule %q asks every time. ", rule)
	}
	if remembered == nil {
		text += "Yes runs this once and remembers nothing."
	} else {
		choice = &gate.Choice{Width: gate.FormatWidths(widthIndexes), For: q.RememberFor}
		text += fmt.Sprintf("Yes runs this and remembers, for %s in this project, that the agent may: %s.",
			q.RememberFor.InWords(), strings.Join(remembered, "; "))
	}
	choice.Seen = q.Situation
	return display.Escape(text), choice
}
