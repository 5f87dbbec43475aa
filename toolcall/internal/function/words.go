package function

import (
	"slices"
	"strings"
)

// A vocabulary is a set of words. The literals are static data, so they need no initialization at start-up.
type vocabulary []string

func (v vocabulary) has(word string) bool { return slices.Contains(v, word) }

// hasNoun also takes a plural.
func (v vocabulary) hasNoun(word string) bool {
	return v.has(word) || v.has(strings.TrimSuffix(word, "s"))
}

func (v vocabulary) hasAny(words []string) bool { return slices.ContainsFunc(words, v.hasNoun) }

// Words in a tool's name.
var (
	readingVerbs = vocabulary{
		"get", "list", "read", "search", "find", "fetch", "lookup", "retrieve", "describe", "show", "view", "count",
		"query", "inspect", "browse", "navigate", "check", "grep", "glob", "stat", "diff", "calculate", "wait",
		"whoami",
	}
	// readingNouns are reading verbs that may be the object of another verb, as in empty_list.
	readingNouns = vocabulary{
		"list", "search", "lookup", "show", "view", "count", "query", "check", "diff", "stat", "wait",
	}
	reportNouns = vocabulary{"history", "replies", "info", "details"}
	// inspectionNouns name the reports of language servers and debuggers, and inspectionQualifiers their subjects.
	inspectionNouns = vocabulary{
		"diagnostic", "hover", "definition", "declaration", "reference", "implementation", "symbol", "outline",
		"hierarchy", "status", "stats",
	}
	inspectionQualifiers = vocabulary{
		"lsp", "ide", "git", "code", "document", "workspace", "project", "file", "directory", "type", "goto",
	}
	// thinkingTools only record the model's reasoning.
	thinkingTools = vocabulary{"think", "thinking", "sequentialthinking"}
	// requestKinds make the "request" after them a noun.
	requestKinds = vocabulary{"pull", "merge", "change", "feature", "service", "support"}
	// documentationNouns, after "query", make it a text search.
	documentationNouns = vocabulary{"docs", "documentation", "knowledge", "wiki", "manual"}
	// capturingWords name readers whose path argument is an output file.
	capturingWords = vocabulary{"screenshot", "snapshot", "capture", "dump", "export", "browser"}
	// queryingVerbs may name a tool that only passes SQL to a database.
	queryingVerbs  = vocabulary{"execute", "exec", "run"}
	searchingVerbs = vocabulary{"search", "find", "lookup", "grep"}
	listingVerbs   = vocabulary{"list", "glob", "stat", "tree", "info", "exists"}
	treeVerbs      = vocabulary{
		"search", "find", "grep", "move", "rename", "copy", "upload", "zip", "compress", "pack", "sync", "index",
	}

	// actingVerbs make a tool more than a reader wherever they stand in its name.
	actingVerbs = vocabulary{
		"and", "or", "then", "create", "add", "append", "insert", "upsert", "update", "edit", "modify", "set",
		"put", "write", "save", "replace", "rename", "move", "delete", "del", "remove", "rm", "erase", "destroy",
		"drop", "purge", "wipe", "truncate", "clear", "reset", "prune", "empty", "revoke", "cancel", "send",
		"submit", "publish", "upload", "download", "execute", "exec", "eval", "evaluate", "invoke", "dispatch",
		"apply", "install", "uninstall", "enable", "disable", "restart", "kill", "terminate", "approve", "reject",
		"accept", "assign", "unassign", "subscribe", "unsubscribe", "mark", "pop", "consume", "claim", "acquire",
		"dequeue", "ack", "increment", "decrement", "rotate", "generate", "renew", "refresh", "restore", "revert",
		"pay", "buy", "sell", "withdraw", "click", "fill", "toggle", "sync", "mutate", "flush", "unlock",
	}
	// leadingVerbs act when they come first, and are things to read after a reading verb, as in get_order.
	leadingVerbs = vocabulary{
		"post", "reply", "forward", "comment", "share", "invite", "order", "book", "schedule", "reschedule",
		"transfer", "refund", "charge", "run", "call", "start", "stop", "close", "open", "merge", "push", "commit",
		"deploy", "release", "archive", "lock", "copy", "import", "export", "patch", "trigger", "grant", "request",
		"draft", "make", "new", "type", "press", "take", "use", "manage", "upgrade", "change", "resolve",
	}

	creatingVerbs = vocabulary{
		"create", "add", "append", "send", "post", "reply", "forward", "comment", "submit", "publish", "draft",
		"new", "make", "schedule", "book", "invite", "notify", "log", "write", "save", "transfer", "pay",
	}
	amendingVerbs = vocabulary{"update", "edit", "modify", "set", "change", "patch", "reschedule"}
	removingVerbs = vocabulary{
		"delete", "del", "remove", "rm", "erase", "destroy", "drop", "purge", "wipe", "truncate", "clear", "prune",
		"revoke", "cancel", "archive", "kill", "terminate",
	}
	bulkWords = vocabulary{
		"destroy", "drop", "purge", "wipe", "truncate", "empty", "flush", "all", "many", "everything",
	}
	// dataStores lose everything when they are reset.
	dataStores = vocabulary{
		"database", "db", "migrate", "migration", "schema", "table", "branch", "collection", "index", "bucket",
	}
	wipingVerbs  = vocabulary{"reset", "fresh", "recreate", "reinitialize", "clear"}
	writingVerbs = vocabulary{
		"write", "edit", "append", "create", "save", "patch", "update", "insert", "replace", "put",
	}
	// runningWords name tools whose text is a program, or keystrokes.
	runningWords = vocabulary{
		"execute", "exec", "eval", "evaluate", "run", "shell", "bash", "terminal", "command", "cmd", "script",
		"sql", "repl", "python", "javascript", "code", "type", "fill", "press", "keyboard", "keystroke", "stdin",
		"input", "tmux", "process",
	}
	shellWords = vocabulary{"shell", "bash", "terminal", "tmux"}
	// processWords, after "process", make it a running program and not a verb.
	processWords = vocabulary{"input", "stdin", "write", "send", "exec", "run", "start"}
	// remoteWords name tools whose commands run on another machine, or in a container.
	remoteWords    = vocabulary{"ssh", "remote", "docker", "container", "pod", "kubernetes", "kubectl"}
	queryLanguages = vocabulary{
		"query", "sql", "db", "database", "graphql", "gql", "cypher", "soql", "jq", "xpath", "postgres", "mysql",
		"sqlite", "bigquery", "snowflake",
	}

	moneyWords = vocabulary{
		"pay", "payment", "payout", "money", "fund", "refund", "withdraw", "withdrawal", "deposit", "charge",
		"purchase", "buy", "sell", "trade", "wire", "remit", "donate", "tip", "bid", "swap", "transaction", "topup",
		"reimburse", "payroll", "eth", "btc", "usdc", "usdt",
	}
	// buyingVerbs move money when they are the tool's own verb.
	buyingVerbs = vocabulary{"order", "book", "reserve", "rent"}
	// purchaseNouns cost money when they are created.
	purchaseNouns = vocabulary{"order", "booking", "reservation"}
	// handoffWords say that a transfer is of a conversation.
	handoffWords = vocabulary{"agent", "human", "operator", "support", "assistant", "specialist"}
	gitWords     = vocabulary{"git", "github", "branch", "pr", "commit"}
	ledgerWords  = vocabulary{"balance", "wallet", "credit"}
	accessWords  = vocabulary{
		"permission", "role", "privilege", "grant", "acl", "iam", "admin", "owner", "ownership",
	}
)

// Words that decide whether repeated approvals may widen a call.
var (
	// editingVerbs create or edit a record.
	editingVerbs = vocabulary{
		"create", "add", "append", "insert", "upsert", "update", "edit", "modify", "write", "save", "rename", "move",
		"comment", "mark", "draft", "new",
	}
	// recordNouns name the records of trackers, wikis and agents' own state.
	recordNouns = vocabulary{
		"issue", "ticket", "card", "task", "todo", "note", "comment", "label", "milestone", "document", "memory",
		"thought", "worktree",
	}
	// irreversibleVerbs reach other people, start or stop something, or discard data.
	irreversibleVerbs = vocabulary{
		"send", "post", "reply", "forward", "notify", "share", "invite", "publish", "submit", "upload", "download",
		"export", "merge", "push", "deploy", "release", "promote", "approve", "accept", "reject", "assign", "transfer",
		"trigger", "dispatch", "invoke", "apply", "install", "uninstall", "start", "launch", "spawn", "restart", "stop",
		"abort", "enable", "disable", "suspend", "ban", "block", "lock", "unlock", "trash", "discard", "nuke", "revert",
		"restore", "rollback", "overwrite", "force", "sync", "book", "reserve",
	}
	// sensitiveNouns name people, messages, money, infrastructure and its configuration.
	sensitiveNouns = vocabulary{
		"user", "member", "membership", "collaborator", "participant", "attendee", "customer", "contact", "account",
		"password", "policy", "rule", "access", "auth", "mail", "email", "gmail", "message", "sms", "slack", "invoice",
		"subscription", "billing", "bank", "stripe", "paypal", "price", "coupon", "discount", "credit", "balance",
		"instance", "cluster", "deployment", "dns", "firewall", "webhook", "hook", "workflow", "pipeline", "cron",
		"config", "setting", "env", "environment", "variable", "flag", "migration", "aws", "azure", "gcp", "kubernetes",
	}
	// irreversibleStates, as a switch or a value, make an edit remove, publish or approve a record.
	irreversibleStates = vocabulary{
		"deleted", "removed", "archived", "trash", "trashed", "cancelled", "canceled", "public", "published", "publish",
		"approved", "approve", "merged", "admin",
	}
	// audienceKeys select who receives or can see a record.
	audienceKeys = vocabulary{"team", "board", "calendar", "space", "audience", "thread", "conversation", "login", "guest"}
)

// Words in an argument's name.
var (
	proseKeys = vocabulary{
		"text", "body", "message", "msg", "content", "comment", "description", "note", "summary", "caption", "memo",
		"markdown", "detail", "reply", "feedback", "remark", "agenda", "tweet", "subject", "title", "headline",
		"reason", "explanation", "justification", "rationale", "thought",
	}
	// namingKeys are prose in something new, and otherwise may say which thing is meant.
	namingKeys = vocabulary{"subject", "title", "headline", "summary"}
	// reasonKeys are prose even on a tool that removes or runs something.
	reasonKeys = vocabulary{"reason", "explanation", "justification", "rationale", "thought", "comment"}
	// boundKeys are never prose, and nor is anything inside them.
	boundKeys = vocabulary{
		"to", "from", "cc", "bcc", "recipient", "destination", "target", "channel", "address", "email", "phone",
		"url", "uri", "id", "amount", "account", "filter", "where", "match", "condition", "criteria", "query",
		"search", "pattern", "env", "environment", "header", "variable", "config", "setting", "policy",
		"permission", "prompt", "instruction", "find", "delete", "remove",
	}
	codeKeys = vocabulary{
		"sql", "code", "script", "command", "cmd", "cmdline", "expression", "expr", "function", "fn", "js",
		"javascript", "selector", "xpath", "jq", "statement", "program", "pipeline", "shell", "bash", "python",
		"graphql", "cypher", "eval", "mutation", "argv",
	}
	commandKeys = vocabulary{"command", "cmd", "cmdline", "commandline", "argv"}
	// programKeys contain a command where its arguments stand beside them.
	programKeys = vocabulary{"program", "executable", "binary"}
	// shellInputKeys contain a command where the tool's name speaks of a shell.
	shellInputKeys = vocabulary{"text", "input", "key", "script", "code"}
	// requestKeys contain what is sent to an address.
	requestKeys  = vocabulary{"body", "payload", "json", "form", "data"}
	searchKeys   = vocabulary{"query", "q", "search", "term", "keyword", "text", "pattern", "question", "topic"}
	dispatchKeys = vocabulary{
		"action", "operation", "op", "method", "verb", "tool", "function", "procedure", "endpoint", "route",
	}
	routeKeys   = vocabulary{"path", "endpoint", "route", "url"}
	payloadKeys = vocabulary{"arguments", "args", "params", "parameters", "input", "payload"}
	pathKeys    = vocabulary{
		"path", "filepath", "pathname", "file", "filename", "dir", "dirname", "directory", "folder", "cwd",
		"workdir",
	}
	directoryKeys  = vocabulary{"dir", "dirname", "directory", "folder", "cwd", "workdir", "root"}
	repositoryKeys = vocabulary{"owner", "repo", "repository", "bucket", "drive"}
	workingKeys    = vocabulary{"cwd", "workdir", "working"}
	// pathKeysOfFileTools contain paths only where the tool's name speaks of files.
	pathKeysOfFileTools = vocabulary{
		"source", "src", "destination", "dest", "dst", "target", "from", "to", "root", "name",
	}
	outputKeys = vocabulary{"output", "out", "dest", "destination", "dst", "save"}
	hostKeys   = vocabulary{
		"url", "uri", "link", "href", "host", "hostname", "domain", "server", "site", "website", "ip", "dsn",
		"connection", "proxy",
	}
	contentKeys   = vocabulary{"content", "text", "body", "data", "edit", "patch", "diff", "string", "str", "line"}
	recipientKeys = vocabulary{
		"to", "cc", "bcc", "recipient", "participant", "attendee", "invitee", "reviewer", "assignee", "label",
		"tag", "attachment",
	}
	revealingWords = vocabulary{"decrypt", "decryption", "reveal", "unmask", "plaintext"}
	// forcingWords end the name of a switch that makes a checker change things.
	forcingWords = vocabulary{"fix", "autofix", "repair", "force", "overwrite", "sudo"}
	// accountKeys choose whose data is read, or as whom.
	accountKeys = vocabulary{
		"profile", "context", "cluster", "account", "tenant", "subscription", "environment", "env", "database",
		"db", "mailbox", "impersonate", "project", "workspace", "org", "organization",
	}
	actingAsKeys = vocabulary{"as", "asuser", "runas", "actas", "onbehalfof"}
	// priceKeys set what something costs. With a word of boundWords they only filter.
	priceKeys  = vocabulary{"price", "rent", "fee", "bid"}
	rangeWords = vocabulary{
		"min", "max", "minimum", "maximum", "from", "to", "below", "above", "under", "over", "range", "sort",
		"order", "limit", "include", "id",
	}
	paymentKeys = vocabulary{"payment", "card"}
	amountKeys  = vocabulary{
		"amount", "iban", "currency", "cent", "usd", "eur", "sat", "satoshi", "wei", "lamport",
	}
	dateKeys    = vocabulary{"date", "day", "on", "at"}
	modeKeys    = vocabulary{"mode", "intent", "task", "behavior", "behaviour"}
	addressKeys = vocabulary{"url", "uri", "link", "href", "website"}
)

// File name endings.
var (
	documentExtensions = vocabulary{
		"md", "markdown", "txt", "rst", "adoc", "doc", "docx", "odt", "rtf", "pdf", "log",
	}
	// nonDomainExtensions are common endings that are no top-level domain.
	nonDomainExtensions = vocabulary{
		"go", "js", "jsx", "ts", "tsx", "json", "yaml", "yml", "toml", "txt", "csv", "html", "css", "xml", "pdf",
		"doc", "docx", "xls", "xlsx", "ppt", "pptx", "png", "jpg", "jpeg", "gif", "svg", "log", "lock", "cpp", "rb",
		"php", "sql", "mod", "sum", "ini", "conf",
	}
)
