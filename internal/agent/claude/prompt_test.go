package claude

import (
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/test/adversarial/dishonest"
	"github.com/precedent/precedent/toolcall/need"
)

func TestPromptStoresDisplayedWidth(t *testing.T) {
	f := dishonest.NewFixture(t, t.TempDir())
	f.CheckStoredWidths(30, []string{need.Write, need.Read}, func(q gate.Question) []string {
		prompt, choice := buildOffer("Precedent: ", q, gate.NoPrecedent)
		if _, err := f.Gate.Approve(t.Context(), q.ID, dishonest.Owner, *choice); err != nil {
			t.Fatal(err)
		}
		_, texts, _ := strings.Cut(prompt, "the agent may: ")
		return strings.Split(strings.TrimSuffix(texts, "."), "; ")
	})
}
