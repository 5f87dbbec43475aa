package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/toolcall/internal/workspace"
)

// A value is a string, as far as it is known.
type value struct {
	// text is only for showing when the value is unknown.
	text    string
	unknown bool
	// knownPrefix is how an unknown value is known to begin.
	knownPrefix string
	// number is set for an unknown value that is made of digits.
	number bool
	// placeholder is set for an assumed value, such as the path that a cache has on most machines. It is valid
	// only for read needs.
	placeholder bool
	// template is the structure of an unknown value, if its unknown parts are inherited variables and numbers.
	template template
	// processes describes the processes whose ids an unknown value holds.
	processes string
	// listing is set for an unknown value that holds lines of a file listing.
	listing *fileListing
}

func (v value) isNumber() bool {
	return v.number || (!v.unknown && isDigits(v.text))
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// A word is one argument after expansion.
type word struct {
	value
	// splits is set for an unknown word that may be any number of arguments.
	splits bool
	// within makes the word stand for any of the files in the tree at text.
	within *workspace.TreeOptions
	// glob is the pattern that the word matched, if it may by now match files that cannot be seen yet.
	glob string
	// isSecret is set for a secret variable whose expansion has no opaque need yet.
	isSecret bool
}

func newLiteral(text string) word { return word{text: text} }

func newUnknownWords(sourceText string) word {
	return word{text: sourceText, unknown: true, splits: true}
}

// isStatic reports whether the word is exactly its text.
func (w word) isStatic() bool { return !w.unknown && !w.placeholder && w.within == nil }

// mayBeFlag reports whether an unknown word could start with a dash.
func (w word) mayBeFlag() bool {
	return w.unknown && (w.splits || (w.knownPrefix == "" && !w.number) || strings.HasPrefix(w.knownPrefix, "-"))
}

func areAllKnown(words []word) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return w.unknown })
}

func listTexts(words []word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.text
	}
	return all
}

// A fragment is part of a word.
type fragment struct {
	value
	// quoted text is neither split nor a pattern. Of the rest, only what was expanded is split.
	quoted, expanded bool
}

// maySplit reports whether field splitting or globbing may turn the fragment into several words.
func (p fragment) maySplit() bool {
	text := p.text
	switch {
	case p.quoted || p.number:
		return false
	case p.template != "" && !p.template.hasVariable():
		text = p.template.replaceNumbers("0")
	case p.unknown || p.placeholder:
		return true
	}
	return strings.ContainsAny(text, "*?[") || (p.expanded && strings.ContainsAny(text, " \t\n"))
}

func concatFragments(fragments []fragment) value {
	if len(fragments) == 1 {
		return fragments[0].value
	}
	var v value
	var text strings.Builder
	for _, p := range fragments {
		if p.unknown && !v.unknown {
			v.unknown, v.knownPrefix = true, text.String()+p.knownPrefix
		}
		v.placeholder = v.placeholder || p.placeholder
		text.WriteString(p.text)
	}
	v.text = text.String()
	if v.unknown {
		v.template = concatTemplates(fragments)
	}
	v.unknown = v.unknown || (v.placeholder && strings.Contains(v.text+"/", "/../"))
	return v
}

// expandValue expands a word that is neither split nor a pattern, such as the right side of an assignment.
func (w *walker) expandValue(node *syntax.Word, s *state) value {
	if node == nil {
		return value{}
	}
	return concatFragments(w.expandParts(node.Parts, unquoted, s))
}

// expandFields expands a command's words as the shell would: braces, then substitutions, splitting and globs.
func (w *walker) expandFields(nodes []*syntax.Word, s *state) []word {
	var words []word
	for _, node := range nodes {
		for _, parts := range w.expandBraces(node) {
			if !w.consumeBudget(1) {
				return []word{newUnknownWords("")}
			}
			words = append(words, w.splitFields(w.expandParts(parts, unquoted, s), s)...)
		}
	}
	return words
}

func (w *walker) splitFields(fragments []fragment, s *state) []word {
	_, customSeparators := s.vars["IFS"]
	if complete := concatFragments(fragments); complete.unknown || customSeparators {
		splits := slices.ContainsFunc(fragments, func(p fragment) bool {
			return p.maySplit() || (!p.quoted && p.expanded && customSeparators)
		})
		if complete.unknown || slices.ContainsFunc(fragments, func(p fragment) bool { return p.expanded && !p.quoted }) {
			complete.unknown = true
			if customSeparators && splits {
				complete.listing, complete.processes = nil, ""
			}
			return []word{{value: complete, splits: splits}}
		}
	}
	var words []word
	var field []fragment
	flush := func() {
		if field != nil && w.consumeBudget(1) {
			words = append(words, w.expandGlob(field, s.dir())...)
		}
		field = nil
	}
	for _, p := range fragments {
		if p.quoted || !p.expanded {
			field = append(field, p)
			continue
		}
		for rest := p.text; rest != "" && !w.limitExceeded; {
			end := strings.IndexAny(rest, " \t\n")
			if end == 0 {
				flush()
				rest = rest[1:]
				continue
			}
			if end < 0 {
				end = len(rest)
			}
			p.text = rest[:end]
			rest = rest[end:]
			field = append(field, p)
		}
	}
	flush()
	return words
}

func (w *walker) expandGlob(field []fragment, dir string) []word {
	complete := concatFragments(field)
	if !slices.ContainsFunc(field, func(p fragment) bool { return !p.quoted && strings.ContainsAny(p.text, "*?[") }) {
		return []word{{value: complete}}
	}
	var glob strings.Builder
	for _, p := range field {
		if p.quoted {
			p.text = pattern.QuoteMeta(p.text, 0)
		}
		glob.WriteString(p.text)
	}
	if !pattern.HasMeta(glob.String(), 0) {
		return []word{{value: complete}}
	}
	paths, ok := w.place.Glob(dir, glob.String())
	w.globbed = true
	if !ok || !w.consumeBudget(len(paths)) {
		return []word{newUnknownWords(complete.text)}
	}
	words := make([]word, len(paths))
	for i, path := range paths {
		words[i] = word{text: path, placeholder: complete.placeholder}
		if path != complete.text {
			w.unusedMatches[path] = dir
		}
	}
	if (w.disk.wrote || w.disk.removed) && paths[len(paths)-1] != complete.text {
		words[len(words)-1].glob = complete.text
	}
	return words
}
