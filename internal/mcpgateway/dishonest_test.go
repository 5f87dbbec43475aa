package mcpgateway

import (
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/test/adversarial/dishonest"
	"github.com/precedent/precedent/toolcall/need"
)

func TestFormStoresDisplayedWidth(t *testing.T) {
	f := dishonest.NewFixture(t, t.TempDir())
	s := &session{Gate: f.Gate, Person: dishonest.Owner.Name}
	f.CheckStoredWidths(30, []string{need.Write, need.Read}, func(q gate.Question) []string {
		form := mustValue(s.newForm(t.Context(), gate.Verdict{Pending: q.ID}, ""))
		remembering := slices.DeleteFunc(slices.Clone(form.options), func(o option) bool { return o.isRefusal || o.choice.Once })
		selected := remembering[f.Random.IntN(len(remembering))]
		reply := encode(object{"action": encode("accept"), "content": encode(object{answerField: encode(selected.value)})})
		mustValue(s.recordAnswer(t.Context(), &toolCall{}, form, reply))
		_, texts, _ := strings.Cut(selected.label, " it may ")
		return strings.Split(texts, ", and ")
	})
}
