package commands

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/bench/internal/process"
)

func TestEveryRouteIsTimed(t *testing.T) {
	text, err := os.ReadFile("../../../internal/server/openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	var document struct {
		Paths map[string]map[string]struct{}
	}
	if err := json.Unmarshal(text, &document); err != nil || len(document.Paths) == 0 {
		t.Fatal("no paths: ", err)
	}
	hot := []step{route{line: "POST /v1/check"}, route{line: "POST /v1/turns"}}
	for path, methods := range document.Paths {
		for method := range methods {
			line := regexp.MustCompile("^" + strings.ToUpper(method) + " " + strings.ReplaceAll(path, "{id}", `\w+`) + `($|\?)`)
			if !slices.ContainsFunc(slices.Concat(hot, routes), func(s step) bool { return line.MatchString(s.String()) }) {
				t.Errorf("%s %s is not timed", method, path)
			}
		}
	}
}

func TestEveryStepRunsOnAFreshStore(t *testing.T) {
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	ctx, w := t.Context(), &process.BuildEnv{Root: root, Dir: t.TempDir()}
	if err := w.Install(ctx, process.Precedent); err != nil {
		t.Fatal(err)
	}
	s, err := openFreshDeployment(ctx, w)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	for _, step := range slices.Concat(routes, commands, dryRuns, lastCommands) {
		if _, err := step.measure(ctx, s); err != nil {
			t.Errorf("%s: %v", step, err)
		}
	}
}
