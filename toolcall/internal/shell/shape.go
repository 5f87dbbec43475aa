package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// checkTaskPatterns start the name of a task that only checks or builds, and whose arguments say what.
var checkTaskPatterns = []string{
	"test*", "lint*", "check*", "typecheck", "fmt", "format", "build", "bench*", "vet", "e2e", "spec",
}

// outputFlags only change a check's output, and filterFlags only choose which tests run.
var (
	outputFlags = []string{
		"--", "-v", "-vv", "--verbose", "-q", "--quiet", "--silent", "--no-color", "--run", "--runInBand",
		"--coverage", "--no-coverage", "--bail", "--passWithNoTests", "--noEmit", "--nocapture", "-race", "-short",
		"--watch=false", "--watchAll=false", "--forceExit", "--detectOpenHandles", "--reporter=verbose",
		"--reporter=dot", "--reporter=list", "--reporter=line", "-x", "-s", "-xvs", "-xq", "--lf", "--no-header",
		"--tb=short", "--tb=line", "--tb=long", "--tb=no", "--ci", "--no-cache", "--no-watch", "--colors",
		"--headed", "--keepdb", "--noinput", "--no-input", "--failfast", "--fail-fast", "--parallel",
		"--stop-on-failure", "--testdox", "--compact", "--runTestsByPath", "--onlyChanged",
	}
	filterFlags = []string{
		"-run", "-t", "-k", "-g", "--grep", "--filter", "--testNamePattern", "--testPathPattern",
		"--testPathPatterns", "--timeout", "-timeout", "-count", "--testTimeout", "--maxWorkers", "--workers",
		"--max-warnings", "--testsuite", "--group", "--verbosity", "--maxfail", "--shard", "--selectProjects",
	}
)

// buildShape returns the arguments that the table knows nothing about, less those that can
// safely vary: the project's ordinary files, numbers and hashes, and the filters of a check.
func (c *invocation) buildShape() (shape []string, shaped bool) {
	if !c.hasOperandRole(table.Argument) {
		return nil, false
	}
	checks := c.isCheckTask()
	var given []string
	previous, filters := "", filterFlags
	if c.key[0] == "npm" {
		filters = slices.Concat(filterFlags, []string{"-w", "--workspace"})
	}
	for _, arg := range c.listOperands() {
		if !arg.roles.Has(table.Argument) {
			continue
		}
		text := arg.text
		flag, value, _ := strings.Cut(text, "=")
		isFlag, afterFlag := strings.HasPrefix(text, "-"), strings.HasPrefix(previous, "-") &&
			!strings.Contains(previous, "=") && !isOutputFlag(previous)
		switch filtered := checks && slices.Contains(filters, previous); {
		case isProductionName(text):
			c.isGuardedArgument(arg)
			shape = append(shape, text)
		case filtered && !isFlag, checks && (isOutputFlag(text) || slices.Contains(filters, flag)):
		case c.isGuardedArgument(arg), isZero(text), isFlag && isZero(value):
			shape = append(shape, text)
		case isFlag && c.isTargetFlag(flag), !isFlag && afterFlag && c.isTargetFlag(previous):
			shape = append(shape, text)
		case isFlag && isNumberOrHash(value):
			shape = append(shape, flag+"=")
		case !isFlag && (isNumberOrHash(text) || (c.isProjectFile(text) && !afterFlag)):
		case checks && !isFlag && !afterFlag && !strings.ContainsAny(text, "=;&|$`<>") && text != ":::" && !hasHighRiskWord(text):
		default:
			shape = append(shape, text)
		}
		previous = text
		checks = checks && text != ":::"
		if text == "--" {
			filters = filterFlags
		}
		given = append(given, text)
		if !checks && len(given) <= maxTestWords && c.isTestCommand(given) {
			checks = true
			if c.entry.Reader == "mounts" && c.input.terminal && c.width != "once" {
				c.widenToTests(given)
				shape = nil
			}
		}
	}
	return shape, true
}

// isGuardedArgument reports whether arg is a URL, a secret or a path outside the project, and records the need of a
// local one.
func (c *invocation) isGuardedArgument(arg *argument) bool {
	if c.isRemoteLauncher() {
		return isOutsideRemoteDirectory(arg.text)
	}
	return c.addFileNeedIfGuarded(need.Read, c.dir, arg.word)
}

// testCommands run tests from behind a script, a wrapper or a container. None has more than maxTestWords.
var (
	testCommands = []string{
		"manage.py test", "artisan test", "python manage.py test", "php artisan test", "django-admin test",
		"coverage run -m pytest", "pytest", "python -m pytest", "npm test", "npm run test", "yarn test",
		"pnpm test", "go test", "cargo test", "bundle exec rspec", "bin/rails test", "vendor/bin/phpunit",
	}
)

const maxTestWords = 3

// isTestCommand reports whether the arguments so far are all of a command that runs tests.
func (c *invocation) isTestCommand(given []string) bool {
	command := strings.Join(given, " ")
	switch {
	case c.entry.Reader == "mounts":
	case c.hasOperandRole(table.Script) && len(c.names) == 1:
		command = filepath.Base(c.names[0]) + " " + command
	default:
		command = c.key[0] + " " + command
	}
	return slices.Contains(testCommands, command)
}

// widenToTests lets an approval of tests in a container cover others there, under the same mounts and settings.
func (c *invocation) widenToTests(command []string) {
	c.names = append(c.names, command...)
	c.width = ""
	for _, arg := range c.args {
		if arg.flag != nil && arg.flag.Class == table.DefaultFlag {
			c.form = append(c.form, strings.TrimSuffix(arg.flag.Name+"="+arg.text, "="))
		}
	}
}

// targetWords end the name of a flag whose number says whom or how much a command is about.
var targetWords = []string{
	"account", "tenant", "org", "organization", "project", "subscription", "customer", "user", "uid", "pid",
	"phone", "to", "amount", "price", "port",
}

func (c *invocation) isTargetFlag(flag string) bool {
	words := slices.DeleteFunc(redact.SplitName(flag), func(word string) bool { return word == "id" || word == "number" })
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	// The port of a package's script or a framework's server is one to listen on.
	listens := last == "port" && slices.Contains([]string{"node", "python"}, c.entry.File) &&
		!c.hasOperandRole(table.Script)
	return slices.Contains(targetWords, last) && !listens
}

func isOutputFlag(flag string) bool {
	return strings.HasPrefix(flag, "-count=") || slices.Contains(outputFlags, flag)
}

// isNumberOrHash reports whether text is a number or a hash.
func isNumberOrHash(text string) bool {
	return isDigits(text) || (len(text) >= 7 && len(text) <= 64 && strings.Trim(text, "0123456789abcdef-") == "" &&
		strings.ContainsAny(text, "0123456789"))
}

// isProjectFile leaves out bare words, which may be subcommands, and names with a dot that may be hosts.
func (c *invocation) isProjectFile(text string) bool {
	if strings.ContainsAny(text, " \t\n:=@;&|$`<>(") || !strings.ContainsAny(text, "./") || !c.isInProject() {
		return false
	}
	if c.isRemoteLauncher() {
		return strings.Contains(text, "/") && filepath.Ext(text) != ".sh"
	}
	// An unknown program may write the files that it is given.
	isGuarded := func(n need.Need) bool { return need.IsGuarded(n.Action()) }
	if slices.ContainsFunc(c.place.BuildNeeds(need.Write, c.dir, text, false), isGuarded) {
		return false
	}
	// A program among the arguments may be what is run.
	if info, err := os.Stat(c.place.Resolve(c.dir, text)); filepath.Ext(text) == ".sh" ||
		(err == nil && !info.IsDir() && info.Mode()&0o111 != 0) {
		return false
	}
	first, _, hasSlash := strings.Cut(text, "/")
	return isPathLike(text) || c.fileExists(c.dir, text) ||
		(hasSlash && !strings.Contains(first[min(1, len(first)):], ".") && filepath.Ext(text) != "")
}
