package api

import "time"

// TokenKind tells a browser's credentials from an ordinary token, which has no kind.
type TokenKind string

const (
	// SignInCode can only be exchanged for a session, once.
	SignInCode TokenKind = "sign_in"
	// Session is a person signed in to the web inbox.
	Session TokenKind = "session"
)

// Lifetimes of a browser's credentials.
const (
	SignInLifetime  = Duration(10 * time.Minute)
	SessionLifetime = 7 * Day
)

// A TokenSpec says whose a token is. It belongs to the gate's namespace.
type TokenSpec struct {
	Role Role `json:"role"`
	// Name is the agent, host, person, matcher or admin.
	Name string `json:"name"`
	// Owner is the person that an agent works for.
	Owner string `json:"owner,omitempty"`
	// Reviews lists the other owners that a person may answer for.
	Reviews []string `json:"reviews,omitempty"`
	// For is how long it lasts. With zero it lasts until it is revoked.
	For Duration `json:"for,omitzero"`
}

// A Token is a credential, without its secret.
type Token struct {
	ID        string `json:"id"`
	Namespace string `json:"namespace"`
	TokenSpec
	Kind TokenKind `json:"kind,omitempty"`
	// Parent is the token that a sign-in came from.
	Parent string `json:"parent,omitempty"`
	// Manages lets a person's session switch and roll back matchers.
	Manages   bool      `json:"manages,omitzero"`
	CreatedBy string    `json:"createdBy"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}
