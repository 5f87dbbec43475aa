package toolcall

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/function"
	"github.com/precedent/precedent/toolcall/internal/shell"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// NoProject is the purpose of a call that has no directory and names no purpose.
const NoProject = "general"

type (
	// A Program says what a command-line program does with its arguments.
	Program = shell.Program
	// A ToolRule says what an MCP or function tool does with its arguments.
	ToolRule = function.Rule
)

// Config adds to what a [Mapper] knows.
type Config struct {
	// Secrets are patterns of secret files, such as "*.license" or "~/vault".
	Secrets  []string            `toml:"secrets,omitempty"`
	Programs map[string]Program  `toml:"programs,omitempty"`
	Tools    map[string]ToolRule `toml:"tools,omitempty"`
	// CodingAgents names more agents whose bookkeeping tools, such as TodoWrite, have no needs.
	CodingAgents []string `toml:"coding_agents,omitempty"`
}

// Options describe the machine that calls are made on.
type Options struct {
	// Home is the user's home directory, and StateDir is Precedent's own. Either may be empty.
	Home, StateDir string
	Config         Config
}

// A Mapper reads calls. It is safe for concurrent use, and looks at the disk afresh for each call.
type Mapper struct {
	machine    workspace.Options
	shell      *shell.Analyzer
	functions  *function.Analyzer
	maskedDirs maskedPathCache

	codingAgents []string
}

// New returns a Mapper, or what is wrong with the config.
func New(o Options) (*Mapper, error) {
	m := &Mapper{machine: workspace.Options{Home: o.Home, StateDir: o.StateDir, TempDir: os.TempDir(), Secrets: slices.Clone(o.Config.Secrets)}}
	m.codingAgents = slices.Clone(o.Config.CodingAgents)
	var err error
	for _, dir := range []*string{&m.machine.Home, &m.machine.StateDir} {
		if *dir == "" {
			continue
		}
		if *dir, err = filepath.Abs(*dir); err != nil {
			return nil, err
		}
	}
	for _, pattern := range o.Config.Secrets {
		if err := workspace.ValidateSecretPattern(pattern); err != nil {
			return nil, fmt.Errorf("secrets: %w", err)
		}
	}
	if m.shell, err = shell.New(o.Config.Programs); err != nil {
		return nil, err
	}
	if m.functions, err = function.New(o.Config.Tools); err != nil {
		return nil, err
	}
	return m, nil
}

// Locate returns the parts of a reading that say where a call comes from. It does not look at the input.
func (m *Mapper) Locate(c Call) (Reading, error) {
	if c.Cwd != "" || c.Checkout != "" {
		analysis, _, err := m.locate(c)
		return analysis, err
	}
	if err := validateCall(c); err != nil {
		return Reading{}, err
	}
	// With no directory and no input there is nothing to resolve, so the disk is left alone.
	return m.newAnalysis(c, &workspace.Workspace{Home: m.machine.Home}), nil
}

func (m *Mapper) locate(c Call) (Reading, *workspace.Workspace, error) {
	if err := validateCall(c); err != nil {
		return Reading{}, nil, err
	}
	machine := m.machine
	// A named purpose may span repositories, and an approval of "this project" must not.
	machine.Absolute = c.Purpose != "" && c.Checkout == ""
	p := workspace.Find(machine, c.Cwd, c.Checkout)
	p.MayKeepVariables = !slices.ContainsFunc(toolTables, func(table *toolTable) bool { return table.freshShellAgent == c.Agent })
	return m.newAnalysis(c, p), p, nil
}

func (m *Mapper) newAnalysis(c Call, p *workspace.Workspace) Reading {
	return Reading{
		Agent:    c.Agent,
		Session:  maskName(c.Session),
		Cwd:      m.maskedDirs.get(p.Cwd),
		Purpose:  maskName(cmp.Or(c.Purpose, p.Project, NoProject)),
		Checkout: m.maskedDirs.get(p.Checkout),
		Home:     m.maskedDirs.get(p.Home),
		Tool:     redact.Text(c.Tool),
	}
}

// Read says what a call would do. An error means that the call is malformed or past a limit.
func (m *Mapper) Read(c Call) (Reading, error) {
	analysis, p, err := m.locate(c)
	if err != nil {
		return Reading{}, err
	}
	in, err := parseInput(c.Input)
	if err != nil {
		return Reading{}, fmt.Errorf("input: %w", err)
	}
	r := &callAnalyzer{Mapper: m, call: c, input: in, workspace: p}
	if err := r.analyze(); err != nil {
		return Reading{}, fmt.Errorf("%.80s: %w", analysis.Tool, err)
	}
	analysis.Summary = escapeInvalidBytes(r.summary)
	analysis.Digest = computeDigest(c, p.Cwd, in.canonical)
	analysis.Needs = need.Merge(r.needs)
	escapeLabels(analysis.Needs)
	prepareForDerivedWidths(analysis.Needs, p.Checkout)
	analysis.ScriptDigest = p.ScriptDigest
	if len(analysis.Needs) > MaxNeeds {
		return Reading{}, fmt.Errorf("the call has %d separate effects, past the limit of %d: split it", len(analysis.Needs), MaxNeeds)
	}
	return analysis, nil
}

// maskName masks a name that things are filed under, and keeps different names apart.
func maskName(name string) string {
	display := strings.ToValidUTF8(redact.Text(name), "?")
	if display == name && len(name) <= maxNameBytes {
		return name
	}
	return fmt.Sprintf("%.200s#%.32s", display, hashParts(name))
}

// maskPath masks name by name, as a need's path is masked, so that the two still line up.
func maskPath(path string) string {
	names := strings.Split(path, string(filepath.Separator))
	for i, name := range names {
		names[i] = strings.ToValidUTF8(redact.Text(name), "\uFFFD")
	}
	return strings.Join(names, string(filepath.Separator))
}

// maskedPathCache keeps the latest results of [maskPath], since call after call comes from the same few directories.
type maskedPathCache struct {
	mu     sync.Mutex
	byPath map[string]string
}

const maxCachedPaths = 64

func (f *maskedPathCache) get(path string) string {
	if path == "" {
		return ""
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	display, known := f.byPath[path]
	if !known {
		if f.byPath == nil || len(f.byPath) == maxCachedPaths {
			f.byPath = map[string]string{}
		}
		display = maskPath(path)
		f.byPath[path] = display
	}
	return display
}
