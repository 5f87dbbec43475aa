package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	linkPattern        = regexp.MustCompile(`\]\(([^)\s:]+)\)`)
	headingPattern     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuationPattern = regexp.MustCompile(`[^\pL\pN _-]`)
)

// listAnchors returns the anchor that GitHub generates for each heading.
func (p page) listAnchors() (names []string) {
	for _, match := range headingPattern.FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(punctuationPattern.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestRelativeLinksResolve(t *testing.T) {
	for _, p := range readAllPages(t) {
		for _, match := range linkPattern.FindAllStringSubmatch(p.prose, -1) {
			path, anchor, _ := strings.Cut(match[1], "#")
			target := p.path
			if path != "" {
				target = filepath.Join(filepath.Dir(p.path), path)
			}
			if _, err := os.Stat(filepath.Join(repositoryRoot, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.path, match[1])
			} else if anchor != "" && !slices.Contains(readPage(t, target).listAnchors(), anchor) {
				t.Errorf("%s links to %s, which matches no heading", p.path, match[1])
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := readPage(t, "README.md")
	for _, p := range readAllPages(t) {
		if filepath.Dir(p.path) == "docs" && !strings.Contains(readme.prose, "]("+filepath.ToSlash(p.path)+")") {
			t.Errorf("README.md does not link to %s", p.path)
		}
	}
}
