package gate

import (
	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/auth"
	"github.com/precedent/precedent/gate/internal/outbox"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/internal/store"
)

//revive:disable:exported Each alias is documented where it is defined.

// The types in the signatures of [Gate] are defined and documented in package api.
type (
	Person          = api.Person
	Choice          = api.Choice
	Answered        = api.Answered
	AnswerKind      = api.AnswerKind
	AnswerState     = api.AnswerState
	Answer          = api.Answer
	RememberedWidth = api.RememberedWidth
	Duration        = api.Duration
	EventType       = api.EventType
	Event           = api.Event
	CallDetail      = api.CallDetail
	Detail          = api.Detail
	Chain           = api.Chain
	ActivityFilter  = api.ActivityFilter
	EventFilter     = api.EventFilter
	Filter          = api.Filter
	AnswerFilter    = api.AnswerFilter
	GrantSpec       = api.GrantSpec
	Grant           = api.Grant
	CardRequest     = api.CardRequest
	Card            = api.Card
	Held            = api.Held
	Backtest        = api.Backtest
	Matcher         = api.Matcher
	Mode            = api.Mode
	Score           = api.Score
	Disagreement    = api.Disagreement
	Origin          = api.Origin
	Proposal        = api.Proposal
	QuestionState   = api.QuestionState
	Question        = api.Question
	Activity        = api.Activity
	Overview        = api.Overview
	DayCount        = api.DayCount
	FailureKind     = api.FailureKind
	Failure         = api.Failure
	Stats           = api.Stats
	Suggestion      = api.Suggestion
	Trace           = api.Trace
	Decision        = api.Decision
	Forgetting      = api.Forgetting
	Rollback        = api.Rollback
	Pruned          = api.Pruned
	Revoked         = api.Revoked
	Role            = api.Role
	TokenKind       = api.TokenKind
	TokenSpec       = api.TokenSpec
	Token           = api.Token
	Reason          = api.Reason
	Verdict         = api.Verdict
	Escalation      = api.Escalation
	Explanation     = api.Explanation
	Need            = api.Need
	Permission      = api.Permission
	Width           = api.Width
	Turn            = api.Turn
)

// Values of those types.
const (
	Once                = api.Once
	Remembered          = api.Remembered
	Part                = api.Part
	Live                = api.Live
	UsedUp              = api.UsedUp
	Expired             = api.Expired
	Superseded          = api.Superseded
	Forgotten           = api.Forgotten
	SuggestedWidth      = api.SuggestedWidth
	OnceWidth           = api.OnceWidth
	Day                 = api.Day
	MaxDuration         = api.MaxDuration
	CallAllowed         = api.CallAllowed
	CallDenied          = api.CallDenied
	CallLeftToAgent     = api.CallLeftToAgent
	CallOverridden      = api.CallOverridden
	EscalationRequested = api.EscalationRequested
	EscalationResolved  = api.EscalationResolved
	EscalationCancelled = api.EscalationCancelled
	AutoDecided         = api.AutoDecided
	ProposalAdmitted    = api.ProposalAdmitted
	AnswerForgotten     = api.AnswerForgotten
	AnswerNarrowed      = api.AnswerNarrowed
	AnswerRenewed       = api.AnswerRenewed
	GrantIssued         = api.GrantIssued
	GrantRevoked        = api.GrantRevoked
	MatcherModeSet      = api.MatcherModeSet
	MatcherRevoked      = api.MatcherRevoked
	Paused              = api.Paused
	Resumed             = api.Resumed
	TokenCreated        = api.TokenCreated
	TokenRevoked        = api.TokenRevoked
	AuditPruned         = api.AuditPruned
	On                  = api.On
	Shadow              = api.Shadow
	Off                 = api.Off
	MatcherNotOn        = api.MatcherNotOn
	GatePaused          = api.GatePaused
	NeedNotOpen         = api.NeedNotOpen
	RefusalStands       = api.RefusalStands
	DenyCitesNoRefusal  = api.DenyCitesNoRefusal
	MatcherInShadow     = api.MatcherInShadow
	SuggestionTool      = api.SuggestionTool
	OriginAgent         = api.OriginAgent
	OriginSuggestion    = api.OriginSuggestion
	StateOpen           = api.StateOpen
	StateAutoRefused    = api.StateAutoRefused
	StateCovered        = api.StateCovered
	StateApproved       = api.StateApproved
	StateRefused        = api.StateRefused
	StateCancelled      = api.StateCancelled
	StateExpired        = api.StateExpired
	CheckFailed         = api.CheckFailed
	MatcherFailed       = api.MatcherFailed
	RoleManager         = api.RoleManager
	RoleAgent           = api.RoleAgent
	RoleHost            = api.RoleHost
	RoleHuman           = api.RoleHuman
	RoleMatcher         = api.RoleMatcher
	RoleAdmin           = api.RoleAdmin
	SignInCode          = api.SignInCode
	Session             = api.Session
	SignInLifetime      = api.SignInLifetime
	SessionLifetime     = api.SessionLifetime
	LeftToAgent         = api.LeftToAgent
	EscalationTool      = api.EscalationTool
	NoNeeds             = api.NoNeeds
	Approved            = api.Approved
	StandingGrant       = api.StandingGrant
	AutoApproved        = api.AutoApproved
	CeilingDenied       = api.CeilingDenied
	AutoRefused         = api.AutoRefused
	PartlyApproved      = api.PartlyApproved
	NoMatchingGrant     = api.NoMatchingGrant
	NoPrecedent         = api.NoPrecedent
	CeilingAsks         = api.CeilingAsks
	RefusedBefore       = api.RefusedBefore
)

// Kinds of error, for errors.Is. Any other error is a failure of the store or the config.
var (
	ErrInvalid          = api.ErrInvalid
	ErrNotFound         = api.ErrNotFound
	ErrConflict         = api.ErrConflict
	ErrForbidden        = api.ErrForbidden
	ErrUnauthenticated  = api.ErrUnauthenticated
	ErrTooManyQuestions = api.ErrTooManyQuestions
	// ErrBrokenChain is an audit log that was tampered with.
	ErrBrokenChain = store.ErrBrokenChain
)

// Types of the config, of sessions and of notifications.
type (
	Config        = config.Config
	NotifyTarget  = config.NotifyTarget
	SessionSecret = auth.SessionSecret
	Outbox        = outbox.Outbox
	Notice        = outbox.Notice
)

// The config's file name, and the time limits of an [Outbox].
const (
	ConfigFile    = config.ConfigFile
	NoticeLease   = outbox.NoticeLease
	MaxNoticeWait = outbox.MaxNoticeWait
)

// ParseDuration reads a positive duration of at most [MaxDuration].
func ParseDuration(text string) (Duration, error) { return api.ParseDuration(text) }

// EventTypes returns every type of event.
func EventTypes() []EventType { return api.EventTypes() }

// FormatWidths returns the [Choice.Width] that selects one width, by index, for each open need.
func FormatWidths(indexes []int) string { return api.FormatWidths(indexes) }

// LoadConfig reads the config in a state directory. With no file, it returns the defaults.
func LoadConfig(home string) (Config, error) { return config.LoadConfig(home) }

// DefaultHome returns $PRECEDENT_HOME, or else Precedent's directory in the user's state directory.
func DefaultHome() (string, error) { return config.DefaultHome() }

// LoginName returns the name of the user on this machine.
func LoginName() string { return config.LoginName() }
