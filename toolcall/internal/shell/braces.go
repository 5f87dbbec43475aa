package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxBraces bounds the unquoted braces in one word.
const maxBraces = 32

// expandBraces returns the words that a{b,c} and {1..3} make. The parser's own module has this too,
// in a package that compiles patterns whenever a process starts.
func (w *walker) expandBraces(node *syntax.Word) [][]syntax.WordPart {
	count := 0
	for _, part := range node.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	w.limitExceeded = w.limitExceeded || count > maxBraces
	split := &syntax.Word{Parts: slices.Clone(node.Parts)}
	if count == 0 || w.limitExceeded || !syntax.SplitBraces(split) {
		return [][]syntax.WordPart{node.Parts}
	}
	return w.expandAlternatives(split.Parts)
}

func (w *walker) expandAlternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		endings := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok && brace.Sequence {
			endings = w.expandSequence(brace)
		} else if ok {
			endings = nil
			for _, element := range brace.Elems {
				endings = append(endings, w.expandAlternatives(element.Parts)...)
			}
		}
		if !w.consumeBudget(len(words) * len(endings) * (1 + len(parts)/64)) {
			return nil
		}
		var longer [][]syntax.WordPart
		for _, start := range words {
			for _, ending := range endings {
				joined := appendParts(start, ending)
				for _, part := range joined {
					if lit, ok := part.(*syntax.Lit); ok {
						w.expandedBytes += len(lit.Value)
					}
				}
				if !w.consumeBudget(0) {
					return nil
				}
				longer = append(longer, joined)
			}
		}
		words = longer
	}
	return words
}

// appendParts joins text that meets, since the shell expands "~" after braces.
func appendParts(start, ending []syntax.WordPart) []syntax.WordPart {
	if len(start) > 0 && len(ending) > 0 {
		left, leftIsText := start[len(start)-1].(*syntax.Lit)
		if right, ok := ending[0].(*syntax.Lit); ok && leftIsText {
			return slices.Concat(start[:len(start)-1], []syntax.WordPart{&syntax.Lit{Value: left.Value + right.Value}},
				ending[1:])
		}
		if name, ok := start[len(start)-1].(*syntax.ParamExp); ok && name.Short {
			// In $a{b,c} the braces lengthen the name. An expansion with no name is opaque.
			if right, ok := ending[0].(*syntax.Lit); ok && right.Value != "" && syntax.ValidName("_"+right.Value[:1]) {
				return []syntax.WordPart{&syntax.ParamExp{Dollar: name.Dollar, Rbrace: name.End()}}
			}
		}
	}
	return slices.Concat(start, ending)
}

// expandSequence expands {1..9}. One of letters, or with a step, is past the limits.
func (w *walker) expandSequence(brace *syntax.BraceExp) [][]syntax.WordPart {
	first, last := brace.Elems[0].Lit(), brace.Elems[1].Lit()
	from, _ := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	if len(brace.Elems) > 2 || !isDigits(first) || !isDigits(last) || from > to || to-from > maxWork {
		w.limitExceeded = true
		return nil
	}
	width := 0
	if (first[0] == '0' && len(first) > 1) || (last[0] == '0' && len(last) > 1) {
		width = max(len(first), len(last))
	}
	var words [][]syntax.WordPart
	for i := range to - from + 1 {
		words = append(words, []syntax.WordPart{&syntax.Lit{Value: fmt.Sprintf("%0*d", min(width, 20), from+i)}})
	}
	return words
}
