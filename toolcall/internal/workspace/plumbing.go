package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// gitTimeout bounds the total time that one call waits for git.
	gitTimeout = 5 * time.Second
	// maxGitOutputBytes bounds the output of one git process.
	maxGitOutputBytes = 64 << 20
)

// A Repository reads git's state through plumbing commands. No setting can make them start a program.
type Repository struct {
	workspace *Workspace
	// checkout is the top of the working tree, and dir the directory that pathspecs are relative to.
	checkout, dir string
}

// gitCache contains what git has answered during one call.
type gitCache struct {
	results map[string]gitResult
	elapsed time.Duration
}

type gitResult struct {
	output string
	err    error
}

// FindRepository returns the repository around dir, or nil if there is none. It starts no process.
func (p *Workspace) FindRepository(dir string) *Repository {
	if !filepath.IsAbs(dir) {
		return nil
	}
	dir = p.Resolve(dir, ".")
	checkout := p.findCheckout(dir)
	if checkout == "" {
		return nil
	}
	return &Repository{workspace: p, checkout: checkout, dir: dir}
}

// Contains reports whether path, relative to the repository's current directory, is in its working tree.
func (r *Repository) Contains(path string) bool {
	return containsPath(r.checkout, r.workspace.resolve(r.dir, path, false).path)
}

// A gitCommand is one git process. settings override the repository's, and contain keys and values in turn.
type gitCommand struct {
	args, settings []string
	input          string
}

func (r *Repository) runGit(args ...string) (string, error) {
	return r.runCommand(gitCommand{args: args})
}

func (r *Repository) runCommand(command gitCommand) (string, error) {
	cache := &r.workspace.git
	key := strings.Join(slices.Concat([]string{r.dir, command.input}, command.args), "\x00")
	result, cached := cache.results[key]
	if !cached {
		start := time.Now()
		result.output, result.err = r.startProcess(command, gitTimeout-cache.elapsed)
		cache.elapsed += time.Since(start)
		if cache.results == nil {
			cache.results = map[string]gitResult{}
		}
		cache.results[key] = result
	}
	return result.output, result.err
}

func (r *Repository) startProcess(command gitCommand, timeout time.Duration) (string, error) {
	program, err := r.findGit()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var output boundedOutput
	// git before 2.31 ignores GIT_CONFIG_COUNT. It also rejects --config-env, and so fails instead.
	options := []string{"--no-pager", "--config-env=core.hooksPath=GIT_CONFIG_VALUE_0"}
	process := exec.CommandContext(ctx, program, append(options, command.args...)...)
	process.Dir, process.Env = r.dir, r.buildEnvironment(command.settings)
	process.Stdin = strings.NewReader(command.input)
	process.Stdout = &output
	process.WaitDelay = 100 * time.Millisecond
	if err := process.Run(); err != nil {
		return "", fmt.Errorf("git %s: %w", command.args[0], err)
	}
	return output.buffer.String(), nil
}

// findGit searches PATH, except its directories in the project, which an agent may write to.
func (r *Repository) findGit() (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		program, err := exec.LookPath(filepath.Join(dir, "git"))
		if err != nil {
			continue
		}
		inProject := func(root string) bool {
			return containsPath(root, r.workspace.followSymlinks(dir)) || containsPath(root, r.workspace.followSymlinks(program))
		}
		if !slices.ContainsFunc([]string{r.checkout, r.workspace.Checkout, r.workspace.Project}, inProject) {
			return program, nil
		}
	}
	return "", errors.New("git is not in a PATH directory outside the project")
}

// buildEnvironment inherits only the variables that locate the user's settings.
func (r *Repository) buildEnvironment(settings []string) []string {
	env := []string{
		"HOME=" + r.workspace.Home, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(r.checkout),
		// A partial clone fetches missing objects. The empty protocol list stops versions without the first variable.
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=",
		"GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0",
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "SYSTEMROOT"} {
		if value, isSet := os.LookupEnv(name); isSet {
			env = append(env, name+"="+value)
		}
	}
	settings = append([]string{"core.hooksPath", os.DevNull, "safe.bareRepository", "explicit", "core.fsmonitor", ""}, settings...)
	for i := range len(settings) / 2 {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, settings[2*i]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, settings[2*i+1]))
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)/2))
}

type boundedOutput struct{ buffer bytes.Buffer }

func (b *boundedOutput) Write(data []byte) (int, error) {
	if b.buffer.Len()+len(data) > maxGitOutputBytes {
		return 0, fmt.Errorf("output exceeds %d bytes", maxGitOutputBytes)
	}
	return b.buffer.Write(data)
}

// splitRecords splits the output of a command that was given -z.
func splitRecords(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// GitConfig maps each key, with its section and name in lower case, to its values in order.
type GitConfig map[string][]string

// ReadConfig returns the settings in force in the repository.
func (r *Repository) ReadConfig() (GitConfig, error) {
	output, err := r.runGit("config", "--list", "-z")
	config := GitConfig{}
	for _, record := range splitRecords(output) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		config[key] = append(config[key], value)
	}
	return config, err
}

// Get returns the last value of key, which is the one in force.
func (c GitConfig) Get(key string) string {
	if values := c[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// IsTrue reports whether the boolean setting key is on.
func (c GitConfig) IsTrue(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(c.Get(key)))
}

// disableFilters returns the settings that turn off every content filter.
func (c GitConfig) disableFilters() []string {
	var settings []string
	for key := range c {
		if strings.HasPrefix(key, "filter.") {
			driver, _, _ := strings.CutLast(key, ".")
			settings = append(settings, driver+".clean", "", driver+".smudge", "", driver+".process", "", driver+".required", "false")
		}
	}
	return settings
}
