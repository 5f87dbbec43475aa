package fault

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

func TestInvalidUTF8NamesGetDistinctQuestions(t *testing.T) {
	for _, command := range []string{"rm */a.txt", "cat */.env", "./build */a.txt", "cd link && ./build", "cat link/.env"} {
		d, project := openGateFixture(t, gate.Options{InMemory: true}), t.TempDir()
		input, err := json.Marshal(map[string]string{"command": command})
		must(t, err)
		call := toolcall.Call{Agent: "worker", Cwd: project, Tool: "Bash", Input: input}
		for _, name := range []string{"caf\xe9", "caf\xe8"} {
			directory, link := filepath.Join(project, name), filepath.Join(project, "link")
			must(t, os.Mkdir(directory, 0o700))
			must(t, os.WriteFile(filepath.Join(directory, "a.txt"), nil, 0o600))
			must(t, os.WriteFile(filepath.Join(directory, ".env"), nil, 0o600))
			if strings.Contains(command, "link") {
				must(t, os.Symlink(name, link))
			}
			verdict, err := d.Check(t.Context(), call)
			if err != nil || verdict.Pending == "" {
				t.Fatalf("%s with %q: expected a question, got %+v, %v", command, name, verdict, err)
			}
			question, err := d.Question(t.Context(), verdict.Pending)
			must(t, err)
			_, err = json.Marshal(verdict)
			must(t, err)
			_, err = json.Marshal(question)
			must(t, err)
			_, err = d.Approve(t.Context(), verdict.Pending, ada, gate.Choice{Once: true})
			must(t, err)
			must(t, os.RemoveAll(directory))
			must(t, os.RemoveAll(link))
		}
	}
}
