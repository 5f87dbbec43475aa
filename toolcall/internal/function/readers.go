package function

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/workspace"
)

// Wildcards stand for a set of values in a reader's width. A string with this text would be quoted, so none can match.
const (
	projectFilesWildcard = "<any files in this project>"
	codePatternWildcard  = "<any pattern>"
	symbolWildcard       = "<any symbol>"
)

// findVerbIndex returns the index of the verb in a tool's name, or -1.
func findVerbIndex(words []string) int {
	if isRequestReader(words) {
		return len(words) - 1
	}
	return slices.IndexFunc(words, func(word string) bool {
		return readingVerbs.has(word) || actingVerbs.has(word) || leadingVerbs.has(word)
	})
}

// isRequestReader reports whether "request" is part of a noun before a reading verb, as in pull_request_read.
func isRequestReader(words []string) bool {
	index := slices.Index(words, "request")
	if index < 1 || !readingVerbs.has(lastWord(words)) || slices.ContainsFunc(words, actingVerbs.has) {
		return false
	}
	otherWords := slices.Concat(words[:index-1], words[index+1:])
	return requestKinds.has(words[index-1]) && !slices.ContainsFunc(otherWords, leadingVerbs.has)
}

// isInspection reports whether the tool's name is only that of a report, as lsp_diagnostics is.
// One unknown word is enough to fail, since it may be a verb.
func (t *tool) isInspection() bool {
	if len(t.words) == 3 && t.words[0] == "resolve" && t.words[2] == "id" { // looks up an id by name
		return true
	}
	if thinkingTools.has(strings.Join(t.words, "")) {
		return true
	}
	isUnknown := func(word string) bool { return !inspectionNouns.hasNoun(word) && !inspectionQualifiers.hasNoun(word) }
	return inspectionNouns.hasAny(t.words) && !slices.ContainsFunc(t.words, isUnknown)
}

// searchesDocuments reports whether "query" in the tool's name means a text search, as in query_docs.
func (t *tool) searchesDocuments() bool {
	return t.reads && len(t.words) == 2 && t.words[0] == "query" && documentationNouns.has(t.words[1])
}

// isQualifiedName reports whether text is a dotted name that could be mistaken for a host.
func isQualifiedName(text string) bool {
	return looksLikeHost(text) && isIdentifier(strings.ReplaceAll(text, ".", "_"))
}

// isInputPath reports whether a reader only reads the path. Some take the path of a file to save their result in.
func (t *tool) isInputPath(path pathArgument, args *arguments) bool {
	return !path.free && !outputKeys.hasAny(path.words) && !capturingWords.hasAny(t.words) && len(args.addresses) == 0
}

// spanProjectFiles prepares a reader's width over the files of the project, or of the repository that input names.
// It reports whether that width is the root directory of the call's single path.
func (t *tool) spanProjectFiles(p *workspace.Workspace, input *value, args *arguments) bool {
	isProjectInput := func(path pathArgument) bool { return path.isProjectFile && t.isInputPath(path, args) }
	if !slices.ContainsFunc(args.paths, isProjectInput) {
		return false
	}
	hasRepository := pinRepository(input)
	if file := args.getSinglePath(); file != nil {
		// Otherwise the path may be a route or a key on the server.
		return t.aboutFiles || hasRepository || !isMissing(p, file)
	}
	projectFiles := map[*value]bool{}
	for _, path := range args.paths {
		namesFile := t.aboutFiles || pathKeys.hasAny(path.words) || hasPrefixFold(path.text, "file:")
		projectFiles[path.value] = namesFile && isProjectInput(path)
	}
	for _, member := range input.items {
		hasOtherElement := slices.ContainsFunc(member.items, func(v *value) bool { return !projectFiles[v] })
		if projectFiles[member] || member.kind == '[' && len(member.items) > 0 && !hasOtherElement {
			member.wildcard = projectFilesWildcard
		}
	}
	return false
}

// pinRepository binds the width to the arguments that name a repository or a bucket, and reports whether there are any.
func pinRepository(input *value) (found bool) {
	for _, v := range input.items {
		if isRepositoryKey(v.key) && !v.isContainer() {
			v.pinned, found = true, true
		}
	}
	return found
}

func isRepositoryKey(key string) bool {
	words := redact.SplitName(key)
	return repositoryKeys.hasAny(words) && !pathKeys.hasAny(words)
}

// isMissing reports whether the checkout exists and file, a path inside it, does not.
func isMissing(p *workspace.Workspace, file *value) bool {
	if _, err := os.Stat(p.Checkout); err != nil {
		return false
	}
	_, err := os.Lstat(filepath.Join(p.Checkout, file.text))
	return err != nil
}

// isProjectFileURL reports whether text is a file: URL without escapes, a host or a query that resolves into the checkout.
func isProjectFileURL(p *workspace.Workspace, text string) bool {
	path, isFileURL := strings.CutPrefix(text, "file://")
	if !isFileURL || !strings.HasPrefix(path, "/") || strings.ContainsAny(path, pathMetacharacters) || strings.Contains(path, "..") {
		return false
	}
	_, isInside := p.RelativePath(p.Resolve(p.Cwd, path))
	return isInside
}
