package httpapi

import "github.com/precedent/precedent/api"

// None is an empty query or body.
type None struct{}

// Owned is the part of a body that says whom it is for.
type Owned struct {
	Owner *string `json:"owner,omitzero" doc:"Whom this is for. A host or an admin must say; an agent's token fixes it."`
}

// NamedOwner returns the owner, or nil if the body names none.
func (o Owned) NamedOwner() *string { return o.Owner }

// The gate's inputs, with an owner.
type (
	// A Call is a tool call that is about to run.
	Call struct {
		api.Call
		Owned
	}
	// A Reading is a call that was read on the agent's machine.
	Reading struct {
		api.Reading
		Owned
	}
	// A Turn is operations that are about to run.
	Turn struct {
		api.Turn
		Owned
	}
	// An Escalation is an outright request.
	Escalation struct {
		api.Escalation
		Owned
	}
	// A CardRequest asks what an agent can do.
	CardRequest struct {
		api.CardRequest
		Owned
	}
	// A GrantSpec describes a standing or delegated grant.
	GrantSpec struct {
		api.GrantSpec
		Owned
	}
)

// A Choice is how a person answers.
type Choice struct {
	api.Choice
	HasRun bool `json:"ran,omitzero" doc:"The call has had its run already, so this answer gives it no other."`
}

// Gate returns the choice as the gate takes it.
func (c Choice) Gate() api.Choice {
	c.Ran = c.HasRun
	return c.Choice
}

// A Renewal extends an answer.
type Renewal struct {
	For api.Duration `json:"for,omitzero" doc:"How long from now, such as 12h or 30d."`
}

// A Narrowing replaces an approval's width with a narrower one.
type Narrowing struct {
	Width string `json:"width" doc:"A rung's name or number; with commas, one for each need that was asked about."`
}

// A ModeChange switches a matcher.
type ModeChange struct {
	Mode api.Mode `json:"mode" enum:"on,shadow,off"`
}

// PauseState says whether automatic approvals are stopped.
type PauseState struct {
	Paused bool `json:"paused"`
}

// Cancelled names a question that was withdrawn.
type Cancelled struct {
	ID string `json:"id"`
}

// A ToolRuling says whether the ceiling refuses every call to a tool.
type ToolRuling struct {
	Denied bool `json:"denied"`
}

// SignIn asks for a code that signs the token's holder in to the web inbox.
type SignIn struct {
	// Person, if set, must be that holder.
	Person string `json:"person,omitempty"`
}

// A SignInSecret works once.
type SignInSecret struct {
	Code string `json:"code"`
}

// A NewToken is a token with its secret, which is shown only once.
type NewToken struct {
	api.Token
	Secret string `json:"secret"`
}

// A Page is part of a list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty" doc:"Pass it as cursor for the next page. The last page has none."`
}
