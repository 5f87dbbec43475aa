package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent/install"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/kernel"
	"github.com/spf13/cobra"
)

const (
	expiryWarning = 3 * gate.Day
	// statusRows bounds each list, so that the whole fits a screen.
	statusRows = 4
	// recentEvents bounds how much of the log is read, however long it is.
	recentEvents = 1000
)

type status struct {
	pauseState
	Server        *serverStatus `json:"server,omitempty"`
	Agents        []agentStatus `json:"agents"`
	OpenQuestions int           `json:"openQuestions"`
	AutoRefused   int           `json:"autoRefused"`
	// memoryStatus is nil for a token that may only ask.
	*memoryStatus
}

type serverStatus struct {
	URL   string     `json:"url"`
	Token gate.Token `json:"token"`
}

type memoryStatus struct {
	Approvals   int           `json:"approvals"`
	Refusals    int           `json:"refusals"`
	MatchersOff []string      `json:"matchersOff"`
	Recent      []gate.Event  `json:"recent"`
	Expiring    []gate.Answer `json:"expiring"`
}

type agentStatus struct {
	Agent string   `json:"id"`
	Files []string `json:"files"`
	// Problem says why the hook may not run.
	Problem string `json:"problem,omitempty"`
}

func newStatusCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:     "status",
		Short:   "Summarize installed hooks, open questions and remembered answers",
		Example: "  precedent status",
		Args:    requireNoArgs(),
		RunE: withGate(func(in *invocation) error {
			var s status
			err := s.read(in)
			return printResult(in, s, err, in.printStatus)
		}),
	})
}

func (s *status) read(in *invocation) (err error) {
	if _, err = in.gate.Config(); err != nil {
		return err
	}
	if s.Paused, err = in.gate.Paused(in.ctx); err != nil {
		return err
	}
	principal, err := in.gate.Whoami(in.ctx)
	if in.target.isServer() {
		s.Server = &serverStatus{in.target.URL, principal}
	}
	if err = cmp.Or(err, s.readAgents(), s.readQuestions(in)); err != nil || principal.Role == gate.RoleAgent || principal.Role == gate.RoleHost {
		return err
	}
	s.memoryStatus = &memoryStatus{}
	return cmp.Or(s.readAnswers(in), s.readMatchers(in), s.readRecent(in))
}

func (s *status) readAgents() error {
	wirings, err := listHookConfigs(nil)
	for _, w := range wirings {
		agent := agentStatus{Agent: w.Agent}
		registrations, err := w.FindRegistrations()
		if err != nil {
			agent.Problem = err.Error()
		}
		for _, r := range registrations {
			agent.Files = append(agent.Files, r.Path)
			findings := w.Inspect(r)
			if i := slices.IndexFunc(findings, func(f install.Finding) bool { return f.Result != install.OK }); i >= 0 {
				agent.Problem = findings[i].Detail
			}
		}
		s.Agents = append(s.Agents, agent)
	}
	return err
}

func (s *status) readQuestions(in *invocation) error {
	for state, count := range map[gate.QuestionState]*int{gate.StateOpen: &s.OpenQuestions, gate.StateAutoRefused: &s.AutoRefused} {
		for _, err := range in.listQuestions(state, gate.Filter{}) {
			*count++
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *memoryStatus) readAnswers(in *invocation) error {
	soon := time.Now().Add(time.Duration(expiryWarning))
	for row, err := range in.listAnswerRows(gate.AnswerFilter{}) {
		if err != nil {
			return err
		}
		a := row.(answerRow).Answer
		switch {
		case a.State != gate.Live:
			continue
		case a.Outcome == kernel.Refused:
			s.Refusals++
		default:
			s.Approvals++
		}
		if a.ExpiresAt.Before(soon) {
			s.Expiring = append(s.Expiring, a)
		}
	}
	slices.SortStableFunc(s.Expiring, func(a, b gate.Answer) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
	return nil
}

func (s *memoryStatus) readMatchers(in *invocation) error {
	matchers, err := in.gate.Matchers(in.ctx)
	for _, m := range matchers {
		if m.Mode == gate.Off {
			s.MatchersOff = append(s.MatchersOff, m.ID)
		}
	}
	return err
}

// readRecent filters in memory, because a query for a rare event type would scan the whole log.
func (s *memoryStatus) readRecent(in *invocation) error {
	fetch := func(page gate.Filter) ([]gate.Event, error) {
		return in.gate.Events(in.ctx, gate.EventFilter{Filter: page})
	}
	for e, err := range paginate(gate.Filter{NewestFirst: true, Limit: recentEvents}, fetch, func(e gate.Event) string { return e.ID }) {
		if err != nil || len(s.Recent) == statusRows {
			return err
		}
		if e.Reason == gate.AutoApproved || e.Reason == gate.AutoRefused {
			s.Recent = append(s.Recent, e)
		}
	}
	return nil
}

func (p *printer) printStatus(s status) {
	const labelWidth = 13
	row := func(label string, text styled, command string) {
		if command != "" {
			text = formatStyled("%s  (%s)", text, p.cyan(command))
		}
		p.line("%s%s", p.dim(padRight(label, labelWidth)), text)
	}
	p.printPauseState(s.pauseState)
	if s.Server != nil {
		row("Server", formatStyled("%s", describeServer(s.Server.URL, s.Server.Token)), "")
	}
	if len(s.Agents) == 0 {
		row("Agents", "none has the hook", "precedent install AGENT")
	}
	for _, a := range s.Agents {
		if a.Problem != "" {
			row(a.Agent, p.yellow(a.Problem), "precedent doctor")
		} else {
			row(a.Agent, formatStyled("wired in %s", strings.Join(a.Files, " and ")), "")
		}
	}
	row("Waiting", formatStyled("%s", display.Pluralize(s.OpenQuestions, "question")), "precedent inbox")
	row("Refused", formatStyled("%s, automatically", display.Pluralize(s.AutoRefused, "call")), "precedent inbox --refused")
	if s.memoryStatus == nil {
		return
	}
	row("Remembered", formatStyled("%s, %s", display.Pluralize(s.Approvals, "approval"), display.Pluralize(s.Refusals, "refusal")), "precedent list")
	if len(s.MatchersOff) > 0 {
		row("Matchers off", p.yellow(strings.Join(s.MatchersOff, ", ")), "precedent matcher enable NAME")
	}
	if len(s.Recent) > 0 {
		p.line("\nRecent automatic answers  (%s)", p.cyan("precedent why ID"))
	}
	for _, e := range s.Recent {
		verdict := p.green("yes")
		if e.Reason == gate.AutoRefused {
			verdict = p.red("no ")
		}
		p.line("  %s  %s  %s  %s", formatLocalTime(e.At), verdict, p.cyan(e.ID), display.TruncateMiddle(e.Tool+" "+e.Summary, 44))
	}
	p.printExpiring(s.Expiring)
}

func (p *printer) printExpiring(answers []gate.Answer) {
	if len(answers) == 0 {
		return
	}
	p.line("\n%s", p.yellow(display.Pluralize(len(answers), "answer")+" will expire within "+expiryWarning.String()))
	for _, a := range answers[:min(len(answers), statusRows)] {
		p.line("  %s  %s  %s", formatLocalTime(a.ExpiresAt), p.cyan("precedent renew "+a.ID), display.TruncateMiddle(describeAnswer(a)+" to "+a.Tool+" "+a.Summary, 36))
	}
	if len(answers) > statusRows {
		p.line("  and %s more  (%s)", len(answers)-statusRows, p.cyan("precedent status --json"))
	}
}
