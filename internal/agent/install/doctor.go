package install

import (
	"context"
	"fmt"
	"slices"

	"github.com/precedent/precedent/internal/agent/hook"
)

// Result is how a check came out.
type Result string

// The results. A limit is something that the agent cannot enforce, however it is set up.
const (
	OK      Result = "ok"
	Warning Result = "warning"
	Fault   Result = "fault"
	Limit   Result = "limit"
)

// A Finding is the result of one check.
type Finding struct {
	Check  string `json:"id"`
	Agent  string `json:"agent,omitempty"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// NewFinding returns a finding about the agent of w.
func (w HookConfig) NewFinding(check string, result Result, detail, fix string) Finding {
	return Finding{check, w.Agent, result, detail, fix}
}

// Examine checks the agent's settings, runs its hook, and adds what it cannot enforce.
func (w HookConfig) Examine(ctx context.Context) (found []Finding) {
	registrations, err := w.FindRegistrations()
	if err != nil {
		found = append(found, w.NewFinding("settings", Fault, err.Error(), "Repair the file."))
	} else if len(registrations) == 0 {
		return []Finding{w.NewFinding("settings", Fault, "the hook is not in "+w.UserFile(), w.formatInstallCommand(Registration{}))}
	}
	for _, r := range registrations {
		found = slices.Concat(found, w.Inspect(r), w.probeHook(ctx, r))
	}
	if len(registrations) > 1 {
		found = append(found, w.NewFinding("settings", Warning, "the hook is in both user and project settings, so a call may be checked twice",
			"precedent uninstall "+w.Agent+" --project"))
	}
	const sameUser = "An agent that may run project code as your user can bypass any hook; use a sandbox."
	for _, limit := range slices.Concat(w.profile.Limits, []string{sameUser}) {
		found = append(found, w.NewFinding("limit", Limit, limit, ""))
	}
	return found
}

// Inspect checks a registration without running anything.
func (w HookConfig) Inspect(r Registration) []Finding {
	return append([]Finding{w.checkEntries(r)}, w.FindObstacles(r)...)
}

func (w HookConfig) formatInstallCommand(r Registration) string {
	if r.Project {
		return "precedent install " + w.Agent + " --project"
	}
	return "precedent install " + w.Agent
}

// checkEntries compares what is registered with what installing would register.
func (w HookConfig) checkEntries(r Registration) Finding {
	report := func(result Result, format string, args ...any) Finding {
		return w.NewFinding("settings", result, r.Path+": "+fmt.Sprintf(format, args...), w.formatInstallCommand(r))
	}
	outcome, events := w.NewFinding("settings", OK, "the hook is in "+r.Path, ""), w.profile.Events
	for _, event := range events {
		e, ok := r.findEntry(event)
		c, _ := w.parseCommand(e.Command)
		switch {
		case !ok:
			return report(Fault, "the hook does not get every %s event", event.Name)
		case event.FailClosed && (e.OnFailure != "block" || !failsClosed(e.Command)):
			return report(Fault, "a call would run if the %s hook failed", event.Name)
		case c.state == "" && w.defaultState == "":
			outcome = report(Warning, "the hook uses %s only if the agent has this shell's variables", w.State)
		case c.state != "" && !IsSameFile(c.state, w.State):
			return report(Fault, "the hook keeps its state in %s, but this command uses %s", c.state, w.State)
		case c.describeGate() != w.describeGate():
			outcome = report(Warning, "the hook is set to use %s, but this command uses %s", c.describeGate(), w.describeGate())
		case !IsSameFile(c.binary, w.Binary):
			outcome = report(Warning, "the hook runs %s, not this binary", c.binary)
		}
	}
	if len(r.Entries) > len(events) {
		return report(Warning, "the hook is registered more often than it needs")
	}
	return outcome
}

func (r Registration) findEntry(event hook.Event) (Entry, bool) {
	for _, e := range r.Entries {
		everyTool := e.Matcher == "" || e.Matcher == "*"
		if e.Event == event.Name && (everyTool || e.Matcher == event.Matcher) && e.Type == "command" && e.If == "" && !e.Async {
			return e, true
		}
	}
	return Entry{}, false
}

// FindObstacles returns the settings that would make the agent skip a registered hook.
func (w HookConfig) FindObstacles(r Registration) []Finding { return w.adapter.FindObstacles(w, r) }
