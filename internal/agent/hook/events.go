package hook

// ShellTool is the name under which hook events report a shell command.
const ShellTool = "Bash"

// Names of hook events.
const (
	PreToolUse        = "PreToolUse"
	PermissionRequest = "PermissionRequest"
	Stop              = "Stop"
	SessionEnd        = "SessionEnd"
)

// TimeoutSeconds is the timeout registered with each event. An agent may run the call once it expires.
const TimeoutSeconds = 30

// An Event is one entry to register in an agent's settings.
type Event struct {
	Name string
	// Matcher is empty for an event that is not about a tool.
	Matcher string
	// FailClosed means that the agent should block the call if the hook is missing, crashes or times out.
	FailClosed bool
}

// ListCommonEvents returns the events that every agent must send to the hook.
// None follows each call: a prompt's answer is imported before the next call, or when the turn ends.
func ListCommonEvents() []Event {
	return []Event{
		{Name: PreToolUse, Matcher: "*", FailClosed: true},
		{Name: PermissionRequest, Matcher: "*", FailClosed: true},
		{Name: Stop},
	}
}
