//go:build linux

package differential

import (
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

const (
	sliceSize          = 8
	maxWorkingOperands = 3
	maxReportedFaults  = 6
)

// unpackagedPrograms are shell built-ins, or have no package in Debian 12. Any other missing program fails the test.
var unpackagedPrograms = []string{
	"apply_patch", "applypatch", "caffeinate", "command", "exec", "eza", "gfind", "ggrep", "gofumpt", "gsed", "gtar", "gtime",
	"gtimeout", "gzcat", "jaq", "md5", "noglob", "rtk", "sw_vers", "vm_stat",
}

type tester struct {
	fixture *fixture
	mapper  *toolcall.Mapper
}

func newTester(t *testing.T, config toolcall.Config) *tester {
	t.Helper()
	if os.Getenv(isolatedVariable) == "" {
		t.Skipf("set %s to slice or all to run the installed programs", modeVariable)
	}
	mapper, err := toolcall.New(toolcall.Options{Home: homeDirectory, Config: config})
	if err != nil {
		t.Fatal(err)
	}
	return &tester{fixture: newFixture(t), mapper: mapper}
}

func TestProgramsDoOnlyWhatTheirNeedsCover(t *testing.T) {
	tester := newTester(t, toolcall.Config{})
	subjectCount, runCount := 0, 0
	for _, s := range listSubjects(t) {
		t.Run(strings.Join(s.words, " "), func(t *testing.T) {
			if _, err := exec.LookPath(s.words[0]); err != nil {
				if slices.Contains(unpackagedPrograms, s.words[0]) {
					t.Skip("Debian has no package for it")
				}
				t.Fatal(err)
			}
			subjectCount++
			runCount += tester.testSubject(t, s)
		})
	}
	t.Logf("traced %d commands of %d programs and subcommands", runCount, subjectCount)
}

// testSubject returns the number of commands that it traced.
func (r *tester) testSubject(t *testing.T, s subject) int {
	isSlice := os.Getenv(modeVariable) != "all"
	seed := fnv.New64a()
	seed.Write([]byte(t.Name()))
	rng := rand.New(rand.NewPCG(seed.Sum64(), 1))

	helpFlag := "--help"
	if s.words[0] == "git" {
		helpFlag = "-h" // --help opens the manual
	}
	help := r.fixture.traceCommand(t, append(slices.Clone(s.words), helpFlag)).output
	workingOperands := operandLists[:maxWorkingOperands]
	if !isSlice {
		workingOperands = r.findWorkingOperands(t, s)
	}
	// A flag that the table does not know makes a need to run the program, which covers anything.
	flags := slices.DeleteFunc(listFlags(s, help), func(flag string) bool {
		isPassive := func(arguments ...string) bool {
			_, passive := r.analyzeCommand(t, slices.Concat(s.words, arguments, workingOperands[0]))
			return passive
		}
		return !isPassive(flag) && !isPassive(flag, "1") && !isPassive(flag, "true")
	})
	generated := generateArguments(rng, flags, workingOperands)
	rng.Shuffle(len(generated), func(i, j int) { generated[i], generated[j] = generated[j], generated[i] })

	runCount, faultCount := 0, 0
	for _, arguments := range generated {
		words := slices.Concat(s.words, arguments)
		needs, passive := r.analyzeCommand(t, words)
		if !passive {
			continue
		}
		runCount++
		if failures := findUncoveredEffects(words, needs, r.fixture.traceCommand(t, words)); len(failures) > 0 {
			t.Errorf("%s: %s", formatCommand(words), strings.Join(failures, "; "))
			faultCount++
		}
		if faultCount == maxReportedFaults || (isSlice && runCount == sliceSize) {
			break
		}
	}
	return runCount
}

func (r *tester) findWorkingOperands(t *testing.T, s subject) [][]string {
	var working [][]string
	for _, operands := range operandLists {
		words := slices.Concat(s.words, operands)
		if _, passive := r.analyzeCommand(t, words); passive && r.fixture.traceCommand(t, words).succeeded {
			working = append(working, operands)
		}
		if len(working) == maxWorkingOperands {
			break
		}
	}
	if working == nil {
		return operandLists[:maxWorkingOperands]
	}
	return working
}

// analyzeCommand returns a command's needs, and whether none of them is to run a program.
func (r *tester) analyzeCommand(t *testing.T, words []string) (needs []need.Need, passive bool) {
	t.Helper()
	input, err := json.Marshal(map[string]string{"command": formatCommand(words)})
	if err != nil {
		t.Fatal(err)
	}
	reading, err := r.mapper.Read(toolcall.Call{Agent: "claude-code", Cwd: projectDirectory, Tool: "Bash", Input: input})
	if err != nil {
		t.Fatalf("%s: %v", formatCommand(words), err)
	}
	runsProgram := func(n need.Need) bool { return n.Capability.Resource.Namespace == need.Shell }
	return reading.Needs, !slices.ContainsFunc(reading.Needs, runsProgram)
}

func formatCommand(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range quoted {
		if strings.ContainsAny(word, "*|~") {
			quoted[i] = "'" + word + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// findUncoveredEffects describes each observed effect that no need covers.
func findUncoveredEffects(words []string, needs []need.Need, observed observation) []string {
	var failures []string
	if len(observed.executed) > 0 {
		failures = append(failures, "executes "+observed.executed[0])
	}
	isWeb := func(n need.Need) bool { return n.Capability.Resource.Namespace == need.Web }
	if observed.connected && !slices.ContainsFunc(needs, isWeb) {
		failures = append(failures, "connects")
	}
	// git opens a tracked file to learn whether it changed, and rewrites its index with what it learned.
	// exa does the same through libgit2, and df opens a file only to find its file system. These are judged by their output.
	isGit := words[0] == "git"
	if slices.Contains([]string{"git", "exa", "df"}, words[0]) {
		observed.opened = nil
	}
	readsSecret := strings.Contains(observed.output, secretValue) || slices.Contains(observed.opened, secretFile)
	if readsSecret && !isCovered(needs, secretFile, need.ReadSecret, need.WriteSecret) {
		failures = append(failures, "reads the secret")
	}
	outsideFile := filepath.Join(outsideDirectory, "c.txt")
	if slices.Contains(observed.opened, outsideFile) && !isCovered(needs, outsideFile, need.Read, need.Write, need.Delete) {
		failures = append(failures, "reads "+outsideFile)
	}
	for _, path := range observed.written {
		actions := []string{need.Write, need.Delete, need.WriteSettings, need.WriteSecret}
		if path == secretFile {
			actions = []string{need.WriteSecret}
		}
		if isGit && path == projectDirectory+"/.git/index" {
			continue
		}
		if !isCovered(needs, path, actions...) && !isParentOfNeed(needs, path) {
			return append(failures, "writes "+path)
		}
	}
	return failures
}

func resolvePath(resource kernel.Resource) string {
	path := "/"
	if resource.Namespace == need.Project {
		path = projectDirectory
	}
	for _, segment := range resource.Path {
		path = filepath.Join(path, need.Text(segment))
	}
	return path
}

func isCovered(needs []need.Need, path string, actions ...string) bool {
	return slices.ContainsFunc(needs, func(n need.Need) bool {
		root := resolvePath(n.Capability.Resource)
		isBelow := n.Capability.Scope == kernel.Descendants && strings.HasPrefix(path, strings.TrimSuffix(root, "/")+"/")
		return slices.Contains(actions, n.Action()) && (path == root || isBelow)
	})
}

// isParentOfNeed reports whether path is a directory above a file that may be written, as mkdir -p creates.
func isParentOfNeed(needs []need.Need, path string) bool {
	return slices.ContainsFunc(needs, func(n need.Need) bool {
		return n.Action() == need.Write && strings.HasPrefix(resolvePath(n.Capability.Resource), path+"/")
	})
}

// The control: a wrong entry, which hides every argument of a real program, must be caught for each kind of effect.
func TestEachKindOfEffectIsDetected(t *testing.T) {
	wrongEntry := toolcall.Program{Effect: "none", Operands: "text...", Harmless: "*"}
	tester := newTester(t, toolcall.Config{Programs: map[string]toolcall.Program{"busybox": wrongEntry}})
	for command, expected := range map[string]string{
		"busybox env ./x.sh":                  "executes ./x.sh",
		"busybox touch new.txt":               "writes " + projectDirectory + "/new.txt",
		"busybox tee /usr/new.txt":            "writes /usr/new.txt",
		"busybox md5sum .env":                 "reads the secret",
		"busybox cat ../outside/c.txt":        "reads " + outsideDirectory + "/c.txt",
		"busybox wget http://127.0.0.1:9/a.z": "connects",
	} {
		words := strings.Fields(command)
		needs, passive := tester.analyzeCommand(t, words)
		failures := findUncoveredEffects(words, needs, tester.fixture.traceCommand(t, words))
		if !passive || !slices.Contains(failures, expected) {
			t.Errorf("%s: passive is %t and the faults are %q, expected true and %q", command, passive, failures, expected)
		}
	}
}
