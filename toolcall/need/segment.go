package need

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
)

// digestMark splits a segment's readable text from the digest of what that text
// leaves out. Escaping never produces it.
const digestMark = "%#"

const (
	digestBytes  = 16
	maxTextBytes = kernel.MaxSegmentLength - len(digestMark) - 2*digestBytes
)

// Segment turns any text into a valid path segment. Different texts give different segments.
func Segment(text string) string { return NewHashedSegment(text, text) }

// NewHashedSegment returns a segment that reads as shown and stands for identity. Use it
// where shown is masked or shortened: two secrets then still make two requests.
func NewHashedSegment(display, identity string) string {
	escaped, isComplete := escapeSegment(display)
	if isComplete && display == identity && escaped != "" {
		return escaped
	}
	sum := sha256.Sum256([]byte(identity))
	return escaped + digestMark + hex.EncodeToString(sum[:digestBytes])
}

// keyedMark starts a digest that [ApplyDigestKey] has replaced. It is not a hex digit.
const keyedMark = "k"

// HasPlainDigest reports whether a segment stands for hidden text by a digest that anyone could
// compute. Whoever sees it could test guesses at a weak password against it.
func HasPlainDigest(segment string) bool {
	display, digest, found := strings.Cut(segment, digestMark)
	return found && !strings.HasPrefix(digest, keyedMark) && (strings.Contains(display, redact.Placeholder) || strings.Contains(display, "…"))
}

// ApplyDigestKey returns a segment that has a plain digest with one that only the holder of key can compute.
func ApplyDigestKey(segment, key string) string {
	display, digest, _ := strings.Cut(segment, digestMark)
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(digest))
	return display + digestMark + keyedMark + hex.EncodeToString(mac.Sum(nil))[:2*digestBytes-len(keyedMark)]
}

// escapeSegment percent-encodes what a segment may not contain, and stops when it is out of room.
func escapeSegment(text string) (escaped string, isComplete bool) {
	reserved := text == "." || text == ".." || text == "*" || text == descendantsWildcard
	if !reserved && len(text) <= maxTextBytes && kernel.ValidSegment(text) && !strings.Contains(text, "%") {
		return text, true
	}
	var b strings.Builder
	for rest := text; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		piece := rest[:size]
		if reserved || r == '%' || r == '/' || r == '\\' || r == utf8.RuneError || unicode.IsControl(r) {
			piece = ""
			for _, c := range []byte(rest[:size]) {
				piece += fmt.Sprintf("%%%02X", c)
			}
		}
		if b.Len()+len(piece) > maxTextBytes-len("…") && b.Len()+len(piece)+len(rest)-size > maxTextBytes {
			return b.String() + "…", false
		}
		b.WriteString(piece)
		rest = rest[size:]
	}
	return b.String(), true
}

// Text returns what a segment reads as. It is an agent's text: escape it before showing it.
func Text(segment string) string {
	escaped, _, _ := strings.Cut(segment, digestMark)
	if text, err := url.PathUnescape(escaped); err == nil {
		return text
	}
	return escaped
}

// IsComplete reports whether [Text] is all that a segment stands for: nothing is masked or cut.
func IsComplete(segment string) bool { return !strings.Contains(segment, digestMark) }

// Path turns names into segments. Names past the kernel's limit share the last segment.
func Path(names ...string) []string {
	if last := kernel.MaxEntries - 1; len(names) > kernel.MaxEntries {
		names = append(slices.Clone(names[:last]), strings.Join(names[last:], "/"))
	}
	path := make([]string, len(names))
	for i, name := range names {
		path[i] = Segment(name)
	}
	return path
}
