package gate

import (
	"cmp"
	"fmt"
	"os"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/ceiling"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/toolcall"
)

// Config returns the config in its current state, with its defaults filled in.
func (r *Reader) Config() (config.Config, error) {
	rules, err := r.config.Load()
	if err != nil {
		return config.Config{}, err
	}
	return rules.Config, nil
}

// A Reader works out what calls would do on this machine. It has the config and no store, so an
// agent's machine can read a call and send the reading to a server. It is safe for concurrent use.
type Reader struct{ config *config.Source }

// NewReader uses Home, Config and UserHome of the options, and creates no store or directory. Beside a
// config file it keeps a digest of its restrictions, unless InMemory is set.
func NewReader(o Options) (*Reader, error) {
	home, err := config.ResolveHome(o.Home)
	if err != nil {
		return nil, err
	}
	// With no home directory, ~ is simply not resolved.
	userHome, _ := os.UserHomeDir()
	return &Reader{&config.Source{
		Home: home, UserHome: cmp.Or(o.UserHome, userHome), Fixed: o.Config, Matchers: o.Matchers, ReadOnly: o.InMemory,
	}}, nil
}

// Read works out what a call would do.
func (r *Reader) Read(call toolcall.Call) (toolcall.Reading, error) {
	reading, err := analyzeWith(r.config.Load, (*toolcall.Mapper).Read, call)
	// The needs of an outright request are shown to the caller, and these may come from this machine's disk.
	if err = cmp.Or(err, rejectToolName(&reading, api.EscalationTool)); err != nil {
		return toolcall.Reading{}, err
	}
	return reading, nil
}

func analyzeWith(config func() (*config.Rules, error), read func(*toolcall.Mapper, toolcall.Call) (toolcall.Reading, error), call toolcall.Call) (toolcall.Reading, error) {
	rules, err := config()
	if err != nil {
		return toolcall.Reading{}, err
	}
	reading, err := read(rules.Mapper, call)
	if err != nil {
		return toolcall.Reading{}, api.WithKind(api.ErrInvalid, err)
	}
	return reading, nil
}

// ConfirmCeiling fails if a rule of this machine's ceiling restricts a call, and a gate elsewhere would
// be less strict: it has its own config, and cannot follow links on this disk. explain asks that
// gate, and is called only if a rule matches.
func (r *Reader) ConfirmCeiling(reading toolcall.Reading, explain func() (api.Explanation, error)) error {
	rules, err := r.config.Load()
	if err != nil {
		return err
	}
	here := rules.Ceiling.ResolveOnDisk(&reading)
	var there *api.Explanation
	// A call with no needs gets one where a rule names its tool.
	for i := range max(len(reading.Needs), 1) {
		level, rule := here.EvaluateTool(reading.Tool)
		if len(reading.Needs) > 0 {
			level, rule = here.EvaluateNeed(reading.Needs[i], &reading)
		}
		if level == ceiling.Open {
			continue
		}
		if there == nil {
			explanation, err := explain()
			if err != nil || explanation.Reason == api.CeilingDenied {
				return err
			}
			there = &explanation
		}
		if level == ceiling.Deny || i >= len(there.Needs) || there.Needs[i].Rule == "" {
			return fmt.Errorf("this machine's %s rule %q restricts the call, but the server would not enforce it; "+
				"add it to the server's %s, naming what any link leads to", level, rule, config.ConfigFile)
		}
	}
	return nil
}

// Config returns the current config, with its defaults filled in.
func (g *Gate) Config() (config.Config, error) { return g.newReader().Config() }

// Project is [Reader.Project].
func (g *Gate) Project(cwd string) (string, error) { return g.newReader().Project(cwd) }

// ConfirmCeiling is [Reader.ConfirmCeiling].
func (g *Gate) ConfirmCeiling(reading toolcall.Reading, explain func() (api.Explanation, error)) error {
	return g.newReader().ConfirmCeiling(reading, explain)
}

func (g *Gate) newReader() *Reader { return &Reader{g.scope.Shared.Config} }
