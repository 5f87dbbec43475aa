package need

import (
	"path"
	"slices"
	"strings"
)

// An operand is an argument that a command must reach to match a refusal.
type operand struct {
	text string
	kind operandKind
}

type operandKind int

const (
	// positionalOperand is a path, or the name of a test, a service or the like.
	positionalOperand operandKind = iota
	// valueOperand follows a flag.
	valueOperand
	// workspaceOperand is the package that a flag such as --filter selects.
	workspaceOperand
	// scriptOperand is the file that is run, which no directory stands for.
	scriptOperand
)

func (o operand) isScript() bool { return o.kind == scriptOperand }

// mayBeInDirectory reports whether a run on a whole directory may include the operand.
func (o operand) mayBeInDirectory() bool {
	return o.kind == positionalOperand || (o.kind == valueOperand && isPathLike(o.text))
}

// parseOperands drops the flags, unless keepFlags is set or there is nothing else.
func parseOperands(arguments []string, keepFlags bool) []operand {
	keepFlags = keepFlags || !slices.ContainsFunc(arguments, func(word string) bool { return !isFlag(word) })
	var operands []operand
	for i, word := range arguments {
		switch {
		case isFlag(word) && !keepFlags:
		case i == 0 || isFlag(word) || !isFlag(arguments[i-1]):
			operands = append(operands, operand{word, positionalOperand})
		case isWorkspaceSelector(arguments[i-1]):
			operands = append(operands, operand{word, workspaceOperand})
		default:
			operands = append(operands, operand{word, valueOperand})
		}
	}
	return operands
}

// isWorkspaceSelector reports whether the word after this one may name a package of a workspace. Words are in lower case.
func isWorkspaceSelector(word string) bool {
	return slices.Contains([]string{"--filter", "-f", "--workspace", "-w", "workspace", "--package", "-p", "--scope", "-pl"}, word)
}

// An invocation is one run of a refused program.
type invocation struct {
	program string
	// directory is relative to the checkout, or absolute.
	directory string
	// words contains every word of the need, cleaned. arguments contains this run's flags and operands as typed.
	words, arguments []string
}

// affectsOperand reports whether the run acts on all or part of a refused operand.
func (v invocation) affectsOperand(refused operand) bool {
	if slices.ContainsFunc(v.words, func(word string) bool { return isPartOf(word, refused.text) || isSameWord(word, refused.text) }) {
		return true
	}
	if isFlag(refused.text) {
		return false
	}
	if refused.kind == workspaceOperand && v.selectsWorkspace(refused.text) {
		return true
	}
	return slices.ContainsFunc(v.findTargets(), func(target string) bool { return v.overlapsOperand(target, refused) })
}

// findTargets returns the arguments that may be paths, or the default: the directory of the run.
func (v invocation) findTargets() []string {
	var targets []string
	hasOperand := false
	for i, word := range v.arguments {
		if isFlag(word) {
			continue
		}
		targets = append(targets, word)
		mayBeValue := i > 0 && isFlag(v.arguments[i-1])
		isDirectory := mayBeValue && strings.HasSuffix("/"+v.directory, "/"+path.Clean(word))
		isOutput := mayBeValue && path.Ext(word) != "" && strings.HasPrefix(v.arguments[i-1], "--")
		hasOperand = hasOperand || !mayBeValue || (isPathLike(word) && !isDirectory && !isOutput)
	}
	// The operands of git default to a branch or to nothing.
	if !hasOperand && v.program != "git" {
		targets = append(targets, ".")
	}
	return targets
}

func isPathLike(word string) bool { return strings.ContainsAny(word, "/.") }

// overlapsOperand reports whether target lies in the refused path or contains it.
func (v invocation) overlapsOperand(target string, refused operand) bool {
	target, isPattern := strings.CutSuffix(target, "...")
	// A Go package does not contain the packages below it.
	isTree := isPattern || v.program != "go"
	for _, resolved := range v.resolveTarget(target) {
		if isPartOf(resolved, refused.text) {
			return true
		}
		if isTree && (isPattern || refused.mayBeInDirectory()) && containsPath(resolved, refused.text) {
			return true
		}
	}
	return false
}

func containsPath(directory, inner string) bool {
	if directory == "." {
		return !path.IsAbs(inner) && !strings.Contains(inner, ":/")
	}
	return strings.HasPrefix(inner, directory+"/")
}

// resolveTarget returns the paths, relative to the checkout, that target may mean.
func (v invocation) resolveTarget(target string) []string {
	if path.IsAbs(target) {
		return []string{path.Clean(target)}
	}
	paths := []string{path.Join(v.directory, target)}
	if v.program == "go" && !strings.HasPrefix(target, ".") && target != "" {
		// An import path starts with the module's path, whose length is not known here.
		for rest, found := target, true; found; {
			_, rest, found = strings.Cut(rest, "/")
			if found {
				paths = append(paths, path.Clean(rest))
			}
		}
	}
	return paths
}

// selectsWorkspace reports whether the run includes a package: by its directory, its name, a pattern, or with all the others.
func (v invocation) selectsWorkspace(selector string) bool {
	name, hasSelector := extractPackageName(selector), false
	for i, word := range v.arguments {
		if i == 0 || isFlag(word) || !isWorkspaceSelector(v.arguments[i-1]) {
			continue
		}
		hasSelector = true
		matched, _ := path.Match(extractPackageName(word), name)
		// An exclusion selects the rest, and "..." adds dependencies or dependents.
		if matched || strings.HasPrefix(word, "!") || strings.Contains(word, "...") {
			return true
		}
	}
	return !hasSelector && (slices.Contains(strings.Split(v.directory, "/"), name) || slices.ContainsFunc(v.arguments, func(word string) bool {
		return slices.Contains([]string{"-r", "--recursive", "--workspaces", "-ws", "--workspace", "--all", "--parallel"}, word)
	}))
}

// extractPackageName returns api for @scope/api, ./packages/api and {packages/api}.
func extractPackageName(selector string) string { return path.Base(strings.Trim(selector, "{}.^")) }
