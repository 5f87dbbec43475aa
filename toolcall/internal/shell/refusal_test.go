package shell

import (
	"slices"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func TestRefusalOverlapsCommandWithMoreArguments(t *testing.T) {
	w := newFixture(t)
	for _, c := range []struct {
		refused        string
		touched, apart []string
	}{
		{"go test ./src", []string{"go test -race ./src", "go test ./docs ./src/...", "go test -exec x ./src",
			"go test --odd=1 ./src/", "A=1 go test ./src"},
			[]string{"go test ./docs", "go vet ./src", "go test"}},
		{"go test -race ./src", []string{"go test ./src"}, []string{"go test -race ./docs"}},
		{"git push", []string{"git push origin fix/a", "git push -f origin main", "git push --tags"},
			[]string{"git fetch"}},
		{"git push origin fix/a", []string{"git push --no-verify origin fix/a", "git push -f origin fix/a"},
			[]string{"git push origin fix/b"}},
		{"git push -f origin main", []string{"git push -f --no-verify origin main"}, []string{"git push origin main"}},
		{"git commit --amend", []string{"git commit --no-verify --amend"}, []string{"git commit -m a"}},
		{"pytest tests/e2e", []string{"pytest tests/e2e/test_a.py", "pytest -x ./tests/e2e/test_a.py::test_b"},
			[]string{"pytest tests/e2e_helpers", "pytest tests"}},
		{"rspec a_spec.rb", []string{"rspec a_spec.rb:12"}, []string{"rspec b_spec.rb:12"}},
		{"./gradlew :e2e:test", []string{"./gradlew e2e:test"}, []string{"./gradlew :app:test"}},
		{"gh pr comment 7 -b a", []string{"gh pr comment '#7' -b a"}, []string{"gh pr comment '#70' -b a"}},
		{"make deploy", []string{"make deploy A=1"}, []string{"make test"}},
		{"tool wipe 'a b'", []string{"tool --fast wipe 'a b' c"}, []string{"tool wipe a b", "tool show 'a b'"}},
		{"kubectl --context live get pods", []string{"kubectl --context live get pods web"}, []string{"kubectl get pods"}},
	} {
		run := func(command string) need.Need {
			needs := w.analyzeCommand(command)
			return needs[slices.IndexFunc(needs, func(n need.Need) bool {
				return n.Capability.Resource.Namespace == need.Shell
			})]
		}
		refused := run(c.refused).Capability
		filed := need.RefusalIndex(refused).Path
		for _, command := range c.touched {
			asked := run(command).Capability
			sought := need.RefusalIndex(asked).Path
			if !need.OverlapsRefusal(refused, asked) || need.Refuses(refused, asked) ||
				!slices.Equal(filed, sought[:min(len(filed), len(sought))]) {
				t.Errorf("a refusal of %s does not send %s to a person", need.Format(refused), need.Format(asked))
			}
		}
		for _, command := range c.apart {
			if need.OverlapsRefusal(refused, run(command).Capability) {
				t.Errorf("a refusal of %q overlaps %q", c.refused, command)
			}
		}
	}
}
