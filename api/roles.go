package api

import "slices"

// A Role is what a token may do.
type Role string

// The roles.
const (
	// RoleAgent only asks, under the name and owner that its token fixes.
	RoleAgent Role = "agent"
	// RoleHost only asks, and names the agent, owner and purpose itself.
	RoleHost Role = "host"
	// RoleHuman answers, for that person and for the owners that they review.
	RoleHuman Role = "human"
	// RoleMatcher only reads and proposes.
	RoleMatcher Role = "matcher"
	// RoleAdmin manages the namespace. It can take answers back, but gives none.
	RoleAdmin Role = "admin"
)

// RoleManager is no token's role. In a role list it admits a token with [Token.Manages].
const RoleManager Role = "manager"

// The roles that may perform each group of operations. The gate enforces them in every transaction, and the server
// and the web inbox read the same lists. A gate with no token is the store's operator, who may do everything.
var (
	// AllRoles may read a question that they can see.
	AllRoles = []Role{RoleAgent, RoleHost, RoleHuman, RoleMatcher, RoleAdmin}
	// CheckRoles may submit calls.
	CheckRoles = []Role{RoleAgent, RoleHost}
	// ReadRoles may read answers, grants, events and reports.
	ReadRoles = []Role{RoleHuman, RoleMatcher, RoleAdmin}
	// AnswerRoles may approve, deny and renew.
	AnswerRoles = []Role{RoleHuman}
	// RevokeRoles may forget, narrow, grant and offer suggestions.
	RevokeRoles = []Role{RoleHuman, RoleAdmin}
	// CancelRoles may cancel a question.
	CancelRoles = []Role{RoleAgent, RoleHost, RoleHuman, RoleAdmin}
	// ProposeRoles may send proposals.
	ProposeRoles = []Role{RoleMatcher}
	// ManageRoles may switch, backtest and roll back matchers.
	ManageRoles = []Role{RoleAdmin, RoleManager}
	// AdminRoles may manage tokens and pause the gate.
	AdminRoles = []Role{RoleAdmin}
	// OperatorOnly admits no token.
	OperatorOnly = []Role{}
)

// HasRole reports whether the token may perform an operation that is open to roles.
func (t *Token) HasRole(roles []Role) bool {
	return slices.Contains(roles, t.Role) || (t.Manages && slices.Contains(roles, RoleManager))
}
