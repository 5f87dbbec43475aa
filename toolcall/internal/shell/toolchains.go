package shell

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// analyzeTasks keeps a runner's NAME=value words, which can replace any command of a task, in the width.
func (c *invocation) analyzeTasks() {
	for _, property := range c.findFlags("-D") {
		if table.MatchesAny(property.text, "test=*", "it.test=*", "skipTests", "skipTests=*", "skipITs", "skipITs=*",
			"maven.test.skip=*", "failIfNoTests=*", "surefire.failIfNoSpecifiedTests=*") {
			property.setFlagClass(table.DefaultFlag)
		}
	}
	for i := range c.args {
		arg := &c.args[i]
		if i > 0 && c.args[i-1].flag != nil && c.args[i-1].flag.Name == "-j" && arg.flag == nil && arg.isNumber() {
			arg.markConsumed()
		}
		if !arg.roles.Has(table.Name) || !arg.isStatic() {
			continue
		}
		name, value, assigns := strings.Cut(arg.text, "=")
		_, task, hasModule := strings.CutLast(arg.text, ":")
		switch {
		case !assigns && strings.HasPrefix(c.key[0], "gradle") && hasModule && table.MatchesAny(task, checkTaskPatterns...):
			// One module's check is part of the whole build's.
			module := argument{word: arg.word, roles: table.Roles{table.Text}}
			arg.text = task
			c.args = append(c.args, module)
		case slices.Contains([]string{"V", "VERBOSE"}, name) && isDigits(value),
			name == "TEST" && c.key[0] == "rake" && c.isProjectFile(value) && !strings.ContainsAny(value, `"'\`):
			arg.roles = table.Roles{table.Path}
		case assigns:
			c.form = append(c.form, arg.text)
			c.scanForAdminCommands(arg.text)
			arg.roles = table.Roles{table.Path}
		}
	}
	if slices.Contains([]string{"just", "mage", "invoke"}, c.key[0]) {
		c.bindRecipeSequence()
	}
}

// bindRecipeSequence is for a runner in which a word may be another task, or an argument of the one before.
func (c *invocation) bindRecipeSequence() {
	var names []string
	for _, arg := range c.listOperands() {
		if arg.roles.Has(table.Name) {
			names = append(names, arg.text)
		}
	}
	if len(names) > 1 && slices.ContainsFunc(names, func(name string) bool {
		return !table.MatchesAny(name, checkTaskPatterns...)
	}) {
		c.form = append(c.form, names...)
	}
}

// analyzeGo looks inside the flags for the compiler and the linker, some of which name a program to run.
func (c *invocation) analyzeGo() {
	for _, mode := range c.findFlags("-mod") {
		// With -mod=mod, a query rewrites go.mod.
		if c.group != "" && (!mode.isStatic() || mode.text == "mod") {
			mode.setFlagClass(table.UnusualFlag)
		}
	}
	for _, arg := range c.findFlags("-gcflags", "-ldflags") {
		for field := range strings.FieldsSeq(strings.NewReplacer("'", "", `"`, "", "all=", "").Replace(arg.text)) {
			if arg.unknown || (strings.ContainsAny(field[:1], "-@") &&
				!slices.Contains([]string{"-s", "-w", "-X", "-N", "-l", "-m", "-m=2", "-S", "-e"}, field)) ||
				strings.Contains(field, "=-") {
				arg.setFlagClass(table.UnusualFlag)
			}
		}
	}
}

// analyzeGoFormatter analyzes a formatter that runs none of the project's code, and takes only Go files from a directory.
func (c *invocation) analyzeGoFormatter() {
	action := need.Read
	if c.hasFlag("-w") {
		action = need.Write
	}
	afterOperand := false
	for i := range c.args {
		arg := &c.args[i]
		afterOperand = afterOperand || arg.flag == nil
		// Go programs stop parsing flags at the first operand, so the value of a later flag is an operand too.
		if arg.flag != nil && (!afterOperand || !arg.flag.TakesNext()) {
			continue
		}
		var tree *workspace.TreeOptions
		if !strings.HasSuffix(arg.text, ".go") || c.isDir(c.dir, arg.text) {
			tree = &workspace.TreeOptions{Include: []string{"*.go"}}
		}
		c.addFileNeed(action, c.dir, arg.word, tree)
		arg.markConsumed()
	}
}

// builtInModules are output formats, environments and filters that come with a tool.
var builtInModules = []string{
	"list", "line", "dot", "json", "html", "junit", "tap", "spec", "basic", "default", "verbose", "github",
	"compact", "stylish", "unix", "d", "doc", "documentation", "p", "progress", "simple", "quiet", "emacs",
	"offenses", "node", "jsdom", "happy-dom", "forks", "threads", "no:*", "ignore", "error",
	"ignore::DeprecationWarning", "error::DeprecationWarning", "ignore::UserWarning",
}

// analyzeReporters distinguishes a tool's built-in reporter from a module that it would load.
func (c *invocation) analyzeReporters() {
	for _, format := range c.findFlags("--output-format") {
		// To pylint, FORMAT:FILE is an output file, and a dotted name is a class to import.
		for reporter := range strings.SplitSeq(format.text, ",") {
			name, file, _ := strings.Cut(reporter, ":")
			c.addFileNeed(need.Write, c.dir, newLiteral(file), nil)
			if !format.isStatic() || strings.Contains(name, ".") {
				format.setFlagClass(table.UnusualFlag)
			}
		}
	}
	for _, format := range c.findFlags("--reporter", "-f", "--env", "--pool", "-p", "-W") {
		if format.flag.Class == table.SelectingFlag && format.isStatic() &&
			table.MatchesAny(format.text, builtInModules...) {
			format.setFlagClass(table.DefaultFlag)
		}
	}
}

// analyzeCargo checks the flags after "--", which go to the test harness or the compiler.
func (c *invocation) analyzeCargo() {
	for _, arg := range c.listOperands() {
		known := slices.Contains([]string{
			"--nocapture", "--no-capture", "--exact", "--ignored", "--include-ignored", "--skip", "--list",
			"--show-output", "--test-threads", "--check", "-q", "-D", "-W", "-A", "--deny", "--warn", "--allow",
			"--quiet", "--no-deps",
		}, arg.text) ||
			slices.ContainsFunc([]string{"-D", "-W", "-A", "--test-threads="}, func(start string) bool {
				return strings.HasPrefix(arg.text, start)
			})
		if strings.HasPrefix(arg.text, "-") && !known {
			c.raiseEffect(table.Unusual)
			c.width = "exact"
		}
		if arg.text == "--check" && !slices.Contains(c.form, arg.text) {
			c.form = append(c.form, arg.text)
		}
	}
}

// analyzeCMake distinguishes the settings and targets that do more than choose what is compiled.
func (c *invocation) analyzeCMake() {
	for _, setting := range c.findFlags("-D") {
		name, value, _ := strings.Cut(setting.text, "=")
		if setting.isStatic() && (name == "CMAKE_BUILD_TYPE" ||
			(table.MatchesAny(name, "CMAKE_EXPORT_COMPILE_COMMANDS", "CMAKE_CXX_STANDARD", "BUILD_*") &&
				(isDigits(value) || slices.Contains([]string{"ON", "OFF"}, value)))) {
			setting.setFlagClass(table.DefaultFlag)
		}
	}
	targets := c.findFlags("-t")
	if c.hasFlag("--build") {
		targets = append(targets, c.listOperands()...)
	}
	for _, target := range targets {
		words := redact.SplitName(target.text)
		compiles := target.isNumber() || target.text == "all" ||
			slices.ContainsFunc(words, func(word string) bool { return table.MatchesAny(word, checkTaskPatterns...) })
		if !compiles || hasHighRiskWord(target.text) || strings.Contains(target.text, "=") ||
			strings.HasPrefix(target.text, "-") {
			target.roles = table.Roles{table.Name}
		}
	}
}

// analyzeMSBuild keeps in the width the switches that start with a slash, since a property can be a command.
func (c *invocation) analyzeMSBuild() {
	for _, arg := range c.listOperands() {
		if strings.Contains(arg.text, "=") || (strings.HasPrefix(arg.text, "/") && strings.Contains(arg.text, ":")) {
			c.unresolved = c.unresolved || !arg.isStatic()
			c.form = append(c.form, arg.text)
			c.scanForAdminCommands(arg.text)
		}
	}
	for _, logger := range c.findFlags("-l", "--collect") {
		if logger.isStatic() && table.MatchesAny(logger.text, "console", "console;verbosity=*", "trx",
			"XPlat Code Coverage") {
			logger.setFlagClass(table.DefaultFlag)
		}
	}
}

// analyzeMounts adds needs for the directories that a container is given.
func (c *invocation) analyzeMounts() {
	for _, mount := range c.findFlags("-v") {
		source, rest, _ := strings.Cut(mount.text, ":")
		for option := range strings.SplitSeq(mount.text, ",") {
			if name, path, _ := strings.Cut(option, "="); name == "source" || name == "src" {
				source = path
			}
		}
		action := need.Write
		if strings.HasSuffix(rest, ":ro") {
			action = need.Read
		}
		c.unresolved = c.unresolved || mount.unknown
		if isPathLike(source) && mount.isStatic() {
			c.addFileNeedIfGuarded(action, c.dir, newLiteral(source))
		}
	}
}

// analyzeImageBuild finds a secret that a build is given from the environment.
func (c *invocation) analyzeImageBuild() {
	for _, arg := range c.findFlags("--build-arg") {
		if !strings.Contains(arg.text, "=") && isSecretVariable(arg.text) {
			arg.setFlagClass(table.UnusualFlag)
		}
	}
}

// analyzeCloud finds the verb of a program that has too many subcommands to list.
func (c *invocation) analyzeCloud() {
	if slices.ContainsFunc(c.listOperands(), func(a *argument) bool {
		return table.MatchesAny(a.text, "delete", "destroy", "purge", "rm", "rb", "*:destroy")
	}) {
		c.raiseEffect(table.Destructive)
	}
}
