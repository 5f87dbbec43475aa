package record

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// A RefusedCall is a refusal and the call that it answered. The call is recognized by its digest or its text,
// neither of which depends on how needs are encoded, so a refusal outlives a change to the analysis.
type RefusedCall struct {
	// Refusal has no capabilities if it was for one call.
	Refusal *decision.Precedent
	// QuestionDigest covers the needs as they were encoded then.
	QuestionDigest []byte
	Question       QuestionBody
}

// IdentifyCall returns the digest of a call, and the hash of its tool, directory and text.
// It leaves out a text that is masked or shortened, since different calls may share it.
func IdentifyCall(r *toolcall.Reading) []string {
	identities := []string{r.Digest}
	if r.Summary != "" && !strings.Contains(r.Summary, redact.Placeholder) && !strings.Contains(r.Summary, "…") &&
		slices.ContainsFunc(r.Needs, func(n need.Need) bool { return len(n.Command) > 0 || n.Action() == need.RunOpaque }) {
		sum := sha256.Sum256([]byte(r.Tool + "\x00" + r.Cwd + "\x00" + r.Summary))
		identities = append(identities, hex.EncodeToString(sum[:]))
	}
	return identities
}

// DecodeRefusals decodes each row's capabilities and question.
func DecodeRefusals(rows []store.Refusal) ([]*RefusedCall, error) {
	return MapAll(rows, func(row *store.Refusal) (*RefusedCall, error) {
		refused := &RefusedCall{Refusal: toPrecedent(&row.Precedent), QuestionDigest: row.QuestionDigest}
		if err := DecodeStored(row.QuestionBody, &refused.Question); err != nil || row.Capabilities == "" {
			return refused, err
		}
		return refused, DecodeStored(row.Capabilities, &refused.Refusal.Capabilities)
	})
}

// ListPrograms returns the program of each refused command.
func (r *RefusedCall) ListPrograms() (programs []string) {
	for _, capability := range r.Refusal.Capabilities {
		if command, ok := need.ParseRefusedCommand(capability); ok {
			programs = append(programs, command.Program)
		}
	}
	return programs
}

// A ProjectKey names a project within a namespace.
type ProjectKey struct{ Owner, Purpose string }
