package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// A quoting contains the characters that a backslash quotes. Outside quotes, that is all of them.
type quoting string

const (
	unquoted     quoting = ""
	doubleQuoted quoting = "$`\\\"\n"
	hereDocument quoting = "$`\\\n"
)

func (w *walker) expandParts(parts []syntax.WordPart, q quoting, s *state) []fragment {
	w.depth++
	defer func() { w.depth-- }()
	var fragments []fragment
	for i, part := range parts {
		if !w.consumeBudget(0) {
			return []fragment{{unknown: true}}
		}
		p := fragment{quoted: q != unquoted, expanded: true}
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if q == unquoted && strings.Contains(text, "~") {
				var home []fragment
				home, text = w.expandTilde(text, i == 0, len(parts) == 1, s)
				fragments = append(fragments, home...)
			}
			fragments = append(fragments, unescapeText(text, q)...)
			w.expandedBytes += len(text)
			continue
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				fragments = append(fragments, fragment{quoted: true})
			}
			fragments = append(fragments, w.expandParts(part.Parts, doubleQuoted, s)...)
			continue
		case *syntax.SglQuoted:
			p.quoted = true
			p.text = part.Value
			if part.Dollar {
				p.value = decodeANSIC(part.Value)
			}
		case *syntax.ParamExp:
			p.value = w.expandParameter(part, s)
			// Quotes do not keep a list in one piece.
			p.quoted = p.quoted && (!p.unknown || !strings.Contains(w.getSourceText(part), "@"))
		case *syntax.CmdSubst:
			p.value = w.expandSubstitution(part, *s)
		case *syntax.ArithmExp:
			w.walkArithmetic(part.X, s)
			p.value = newNumberValue()
		case *syntax.ProcSubst:
			input := w.input
			if part.Op == syntax.CmdOut {
				w.input = stream{}
			}
			w.walkStatements(part.Stmts, *s)
			w.input = input
			p.quoted, p.text = true, substitutedFile
		default:
			w.addOpaqueNeed(w.getSourceText(part))
			p.unknown = true
		}
		if p.unknown {
			p.text = w.getSourceText(part)
		}
		w.expandedBytes += len(p.text)
		fragments = append(fragments, p)
	}
	return fragments
}

// substitutedFile stands for the pipe that <(…) or >(…) names.
const substitutedFile = "/dev/fd/(pipe)"

func unescapeText(text string, q quoting) []fragment {
	var fragments []fragment
	for text != "" {
		before, after, found := strings.Cut(text, `\`)
		if before != "" {
			fragments = append(fragments, fragment{text: before, quoted: q != unquoted})
		}
		switch text = after; {
		case !found:
		case after == "" || (q != unquoted && !strings.Contains(string(q), after[:1])):
			fragments = append(fragments, fragment{text: `\`, quoted: true})
		case after[0] == '\n':
			text = after[1:]
		default:
			fragments = append(fragments, fragment{text: after[:1], quoted: true})
			text = after[1:]
		}
	}
	return fragments
}

// decodeANSIC decodes $'…', as far as its escapes mean what Go's do.
func decodeANSIC(text string) value {
	var b strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil || r == 0 || (r >= 0x80 && (text[0] == '\\' || r == 0xFFFD)) {
			return value{unknown: true}
		}
		b.WriteRune(r)
		text = rest
	}
	return value{text: b.String()}
}

// expandTilde expands the start of a word, or of the value in one that looks like an assignment.
func (w *walker) expandTilde(text string, first, alone bool, s *state) (start []fragment, rest string) {
	unknown := []fragment{{text: text, unknown: true, quoted: true}}
	if !first {
		return nil, text
	}
	if name, after, ok := strings.Cut(text, "=~"); ok && syntax.ValidName(name) {
		start = []fragment{{text: name + "="}}
		text = "~" + after
	}
	switch {
	case !strings.HasPrefix(text, "~"):
		return start, text
	case strings.HasPrefix(text, "~/") || (text == "~" && alone):
		return append(start, fragment{value: w.lookUpVariable("HOME", s), quoted: true}), text[1:]
	}
	return unknown, ""
}

func (w *walker) expandSubstitution(sub *syntax.CmdSubst, s state) value {
	w.substitutionDepth++
	out := w.walkStatements(sub.Stmts, s)
	w.substitutionDepth--
	if sub.TempFile || sub.ReplyVar {
		w.addOpaqueNeed(w.getSourceText(sub))
	}
	if out.output.text == nil {
		return newListedValue(out.output)
	}
	v := *out.output.text
	v.text, v.knownPrefix = strings.TrimRight(v.text, "\n"), strings.TrimRight(v.knownPrefix, "\n")
	return v
}

func (w *walker) lookUpVariable(name string, s *state) value {
	v, set := s.vars[name]
	if !v.setOnAllPaths && isSecretVariable(name) {
		w.addOpaqueNeed("$" + name)
	}
	switch {
	case set && name != "_":
		return v.value
	case name == "HOME":
		return value{text: w.place.Home, unknown: w.place.Home == ""}
	case name == "PRECEDENT_HOME" && w.place.StateDir() != "":
		// The agent's shell may not have it, so this is only for the ceiling.
		w.addOpaqueNeed("$" + name)
		return value{text: w.place.StateDir()}
	case name == "PWD":
		return value{text: s.dir(), unknown: s.dir() == ""}
	}
	return w.resolveUnsetVariable(name, s)
}

// isSecretVariable reports whether a variable of the environment may contain a credential.
func isSecretVariable(name string) bool {
	return name != "PWD" && name != "OLDPWD" && (redact.IsSecretName(name) || table.MatchesAny(name, secretVariables...))
}

// secretVariables are keys, and addresses that usually carry a login.
var secretVariables = []string{
	"*_KEY", "*_PAT", "*_DSN", "*DATABASE_URL", "*DATABASE_URI", "*DB_URL", "*DB_URI", "*POSTGRES_URL",
	"*MYSQL_URL", "*REDIS_URL", "*AMQP_URL", "*BROKER_URL", "*SMTP_URL", "MONGO*", "*WEBHOOK", "*WEBHOOK_URL",
	"*CONNECTION_STRING",
}

func (w *walker) expandParameter(exp *syntax.ParamExp, s *state) value {
	if exp.Param == nil {
		w.addOpaqueNeed(w.getSourceText(exp))
		return value{unknown: true}
	}
	name := exp.Param.Value
	v := w.lookUpVariable(name, s)
	// These take a value for a name or a prompt, and either can contain a command.
	if exp.Excl || (exp.Exp != nil && exp.Exp.Op == syntax.OtherParamOps) {
		w.addOpaqueNeed(w.getSourceText(exp))
	}
	if index, ok := exp.Index.(*syntax.Word); !ok || (index.Lit() != "@" && index.Lit() != "*") {
		w.walkArithmetic(exp.Index, s)
	}
	switch {
	case exp.Slice != nil:
		w.walkArithmetic(exp.Slice.Offset, s)
		w.walkArithmetic(exp.Slice.Length, s)
	case exp.Repl != nil:
		w.expandValue(exp.Repl.Orig, s)
		w.expandValue(exp.Repl.With, s)
	case exp.Exp != nil:
		return w.applyOperator(exp, v, s)
	case exp.Length:
		return value{unknown: true, number: true}
	case exp.Index != nil:
		return value{unknown: true, number: name == "PIPESTATUS"}
	case !exp.Excl:
		return v
	}
	return value{unknown: true}
}

// applyOperator applies forms such as ${name:-word} and ${name%word}.
func (w *walker) applyOperator(exp *syntax.ParamExp, v value, s *state) value {
	before := *s
	operand := w.expandValue(exp.Exp.Word, s)
	*s = joinStates(before, *s)
	// Inside double quotes, single quotes here do not stop a substitution.
	if exp.Exp.Word != nil && strings.Contains(w.getSourceText(exp.Exp.Word), "'") && strings.ContainsAny(operand.text, "$`") {
		w.addOpaqueNeed(w.getSourceText(exp))
	}
	known := !v.unknown && v.text != "" && exp.Index == nil && !exp.Excl
	plain := known && !operand.unknown && !strings.ContainsAny(operand.text, `*?[\(`)
	switch op := exp.Exp.Op; {
	case op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull:
		if !known {
			w.setVariable(s, exp.Param.Value, value{unknown: true})
		}
	case known && (op == syntax.DefaultUnset || op == syntax.DefaultUnsetOrNull || op == syntax.ErrorUnset ||
		op == syntax.ErrorUnsetOrNull):
		return v
	case op == syntax.DefaultUnsetOrNull && exp.Index == nil && !exp.Excl:
		return applyDefault(v, operand)
	case plain && (op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix):
		v.text = strings.TrimSuffix(v.text, operand.text)
		return v
	case plain && (op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix):
		v.text = strings.TrimPrefix(v.text, operand.text)
		return v
	}
	return value{unknown: true}
}
