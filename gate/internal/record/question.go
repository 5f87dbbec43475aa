package record

import (
	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/toolcall"
)

// GetOrigin falls back to the tool name for a question stored in format 1, which has no origin field.
func (b *QuestionBody) GetOrigin() api.Origin {
	switch {
	case b.Origin != "":
		return b.Origin
	case b.Tool == api.SuggestionTool && b.Digest == api.SuggestionTool:
		return api.OriginSuggestion
	}
	return api.OriginAgent
}

// QuestionHeader is the part of a [questionBody] that a repeated call decodes.
type QuestionHeader struct {
	Tool         string `json:"tool"`
	Summary      string `json:"summary"`
	Elsewhere    bool   `json:"elsewhere"`
	ScriptDigest string `json:"scriptDigest"`
	AskedNeeds
}

// QuestionBody is the part of a question that never changes, so that an answer
// remembers only what the person could have seen.
type QuestionBody struct {
	toolcall.Reading
	AskedNeeds
	Origin api.Origin `json:"origin,omitempty"`
}

// AskedNeeds is the part of a question's body that says what was asked.
type AskedNeeds struct {
	// Open indexes the needs that nothing covered when the question was asked.
	Open []int `json:"open"`
	// Declined means that it follows a one-time refusal to the same call.
	Declined bool `json:"declined,omitzero"`
}
