package redact

import "strings"

//go:generate go run ./generate

// A tokenShape is one alternative of a gitleaks rule. The table of them is static data, so it costs nothing at start-up.
type tokenShape struct {
	prefix   string
	foldCase bool
	// anyLength means that prefix identifies the service, so any random text after it is a token.
	anyLength bool
	runs      []byteRun
}

// A byteRun matches min to max bytes. A negative max is unbounded.
type byteRun struct {
	// ranges contains pairs of first and last byte.
	ranges   string
	min, max int
}

func (r byteRun) containsByte(c byte) bool {
	for i := 0; i < len(r.ranges); i += 2 {
		if r.ranges[i] <= c && c <= r.ranges[i+1] {
			return true
		}
	}
	return false
}

// minPrefixedLength is the shortest word that is a token by its prefix alone.
const minPrefixedLength = 20

// extraPrefixes start tokens that gitleaks has no shape for.
var extraPrefixes = [...]string{
	"prcd_", "xoxc-", "gsk_", "r8_", "xai-", "whsec_", "sq0csp-", "GOCSPX-", "tskey-", "nfp_", "sbp_", "sb_secret_",
	"dckr_pat_", "figd_", "ATATT",
}

func isTokenByte(c byte) bool { return isDottedByte(c) || c == '+' || c == '/' || c == '=' || c == '~' }

// measureToken returns the length of the longest token at the start of text, or 0.
func measureToken(text string) (length int) {
	if len(text) < minTokenLength || skipWhile(text[:minTokenLength], 0, isTokenByte) < minTokenLength {
		return 0
	}
	word := text[:skipWhile(text, 0, isNameByte)]
	for _, prefix := range extraPrefixes {
		if isRandomAfter(prefix, word) {
			length = len(word)
		}
	}
	for i := range tokenShapes {
		shape := &tokenShapes[i]
		if !shape.matchesPrefix(text) {
			continue
		}
		if shape.anyLength && isRandomAfter(shape.prefix, word) {
			length = max(length, len(word))
		}
		length = max(length, matchRuns(shape.runs, text, len(shape.prefix)))
	}
	return length
}

func isRandomAfter(prefix, word string) bool {
	rest, found := strings.CutPrefix(word, prefix)
	return found && len(word) >= minPrefixedLength && isRandom(rest)
}

func (s *tokenShape) matchesPrefix(text string) bool {
	if s.prefix == "" {
		return true
	}
	const caseBit = 0x20
	if len(text) < len(s.prefix) || text[0]|caseBit != s.prefix[0]|caseBit {
		return false
	}
	start := text[:len(s.prefix)]
	return start == s.prefix || s.foldCase && strings.EqualFold(start, s.prefix)
}

// matchRuns returns the index at which runs end when matched from start, or 0. A match cannot end inside a word.
func matchRuns(runs []byteRun, text string, start int) int {
	if len(runs) == 0 {
		if start < len(text) && isAlnum(text[start]) {
			return 0
		}
		return start
	}
	run, limit := runs[0], len(text)
	if run.max >= 0 {
		limit = min(limit, start+run.max)
	}
	for end := skipWhile(text[:limit], start, run.containsByte); end >= start+run.min; end-- {
		if matched := matchRuns(runs[1:], text, end); matched > 0 {
			return matched
		}
	}
	return 0
}
