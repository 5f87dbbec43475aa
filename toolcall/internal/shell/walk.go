package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// A walker follows one command along every path that it could take.
type walker struct {
	// masks finds the secrets that only the whole script shows to be so.
	masks func() redact.ScriptSecrets

	table    *table.Table
	place    *workspace.Workspace
	startDir string
	// script is the command, and source the script within it that is being followed.
	script, source, digest string

	// input is what the current statement reads, and commands what its needs are labelled with.
	input    stream
	commands [][]string
	// jumps joins the states at each break, continue and return.
	jumps     state
	functions []function
	callDepth int
	disk      diskChanges
	links     []link

	needs []need.Need
	// needIndexes maps each need to its index in needs.
	needIndexes map[string]int
	// readCountByDir counts the files read in each directory.
	readCountByDir map[string]int
	// written contains the files that the command fills with its own output.
	written map[string]bool
	// unusedMatches maps each path that a glob matched, and that has no need yet, to the glob's directory.
	unusedMatches map[string]string
	// nestedSeen contains the nested commands already analysed. It is nil outside a nested command.
	nestedSeen map[string]bool

	// substitutionDepth counts the command substitutions around the current statement.
	substitutionDepth int

	depth, work, expandedBytes int
	globbed                    bool
	limitExceeded, scanned     bool
}

// consumeBudget counts work, and reports whether the walk may go on.
func (w *walker) consumeBudget(work int) bool {
	w.work += work
	w.limitExceeded = w.limitExceeded || w.work > maxWork || w.depth > maxDepth || w.expandedBytes > maxExpandedBytes
	return !w.limitExceeded
}

func (w *walker) walkScript(text string, language syntax.LangVariant, s state) outcome {
	if w.depth == 0 {
		w.input = stream{terminal: true}
	}
	w.expandedBytes += len(text)
	w.limitExceeded = w.limitExceeded || len(text) > maxScriptBytes
	if !w.consumeBudget(1) {
		return newOutcome(s)
	}
	// The parser takes these for blanks, and a shell does not.
	if strings.ContainsAny(text, "\r\x00") {
		w.addOpaqueNeed(text)
	}
	outer := w.source
	w.source = text
	defer func() { w.source = outer }()

	// A shell runs the lines before a syntax error, so they count.
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser(syntax.Variant(language)).StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			w.addOpaqueNeed(text)
			break
		}
		stmts = append(stmts, stmt)
		if len(stmts) > maxWork {
			break
		}
	}
	return w.walkStatements(stmts, s)
}

// getSourceText returns the source text of node.
func (w *walker) getSourceText(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(w.source))
	return w.source[min(int(node.Pos().Offset()), end):end]
}

func (w *walker) walkStatements(stmts []*syntax.Stmt, s state) outcome {
	out := newOutcome(s)
	for _, stmt := range stmts {
		out = w.walkStatement(stmt, out.joinedState())
	}
	if len(stmts) > 1 {
		out.output = stream{}
	}
	return out
}

func (w *walker) walkStatement(stmt *syntax.Stmt, s state) outcome {
	w.depth++
	input, commands := w.input, w.commands
	defer func() {
		w.depth--
		w.input = input
		w.commands = commands
	}()
	if !w.consumeBudget(1 + len(s.vars)/8) {
		return newOutcome(s)
	}
	var out outcome
	for _, dir := range s.dirs {
		w.input, w.commands = input, nil
		out = out.joinWith(w.walkRedirected(stmt, s.withDirs(dir)))
	}
	switch {
	case stmt.Background:
		s.putVariable(lastJobName, variable{unknown: true, number: true, processes: ownJobDescription})
		return newOutcome(s)
	case stmt.Coprocess || stmt.Disown:
		return newOutcome(s)
	case stmt.Negated:
		out.ok, out.failed = out.failed, out.ok
	}
	return out
}

func (w *walker) walkCompound(cmd syntax.Command, s state) outcome {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		return w.walkBinaryChain(cmd, s)
	case *syntax.Block:
		return w.walkStatements(cmd.Stmts, s)
	case *syntax.Subshell:
		w.walkStatements(cmd.Stmts, s)
	case *syntax.IfClause:
		return w.walkIf(cmd, s)
	case *syntax.WhileClause:
		return w.walkToFixedPoint(s, func(s state) state {
			condition := w.walkStatements(cmd.Cond, s)
			w.jumps = joinStates(w.jumps, condition.joinedState())
			if cmd.Until {
				return w.walkStatements(cmd.Do, condition.failed).joinedState()
			}
			return w.walkStatements(cmd.Do, condition.ok).joinedState()
		})
	case *syntax.ForClause:
		return w.walkFor(cmd, s)
	case *syntax.CaseClause:
		w.expandValue(cmd.Word, &s)
		for _, item := range cmd.Items {
			for _, pattern := range item.Patterns {
				w.expandValue(pattern, &s)
			}
			// Joining as we go covers a branch that falls through to the next.
			s = joinStates(s, w.walkStatements(item.Stmts, s).joinedState())
		}
	case *syntax.FuncDecl:
		w.declareFunction(cmd, &s)
	case *syntax.DeclClause:
		w.walkDeclaration(cmd, &s)
	case *syntax.TestClause:
		w.walkTestExpression(cmd.X, &s)
	case *syntax.ArithmCmd:
		w.walkArithmetic(cmd.X, &s)
	case *syntax.LetClause:
		for _, expr := range cmd.Exprs {
			w.walkArithmetic(expr, &s)
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.walkStatement(cmd.Stmt, s)
		}
	case *syntax.CoprocClause:
		w.addOpaqueNeed(w.getSourceText(cmd))
		w.walkStatement(cmd.Stmt, s)
	default:
		w.addOpaqueNeed(w.getSourceText(cmd))
	}
	return newOutcome(s)
}

// walkBinaryChain analyzes a && b || c and a | b. They nest to the left, so it loops over a long one.
func (w *walker) walkBinaryChain(cmd *syntax.BinaryCmd, s state) outcome {
	piped := func(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }
	links := []*syntax.BinaryCmd{cmd}
	for {
		left := links[len(links)-1].X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Negated || len(left.Redirs) > 0 || piped(inner) != piped(cmd) {
			break
		}
		links = append(links, inner)
	}
	out := w.walkStatement(links[len(links)-1].X, s)
	for _, link := range slices.Backward(links) {
		switch link.Op {
		case syntax.AndStmt:
			right := w.walkStatement(link.Y, out.ok)
			out = outcome{ok: right.ok, failed: joinStates(out.failed, right.failed)}
		case syntax.OrStmt:
			right := w.walkStatement(link.Y, out.failed)
			out = outcome{ok: joinStates(out.ok, right.ok), failed: right.failed}
		default:
			w.input = out.output
			if link.Op == syntax.PipeAll {
				w.input = stream{}
			}
			w.input.piped = true
			out = w.walkStatement(link.Y, s)
		}
	}
	if piped(cmd) {
		// Some shells run the last command of a pipeline themselves.
		s = joinStates(s, out.joinedState())
		out.ok, out.failed = s, s
	}
	return out
}

func (w *walker) walkIf(clause *syntax.IfClause, s state) outcome {
	var after state
	for ; clause != nil; clause = clause.Else {
		if len(clause.Cond) == 0 {
			return newOutcome(joinStates(after, w.walkStatements(clause.Then, s).joinedState()))
		}
		condition := w.walkStatements(clause.Cond, s)
		after = joinStates(after, w.walkStatements(clause.Then, condition.ok).joinedState())
		s = condition.failed
	}
	return newOutcome(joinStates(after, s))
}

// walkLoopBody analyzes body, and joins in the states that jumped out of it. They are kept for
// the enclosing loops too, since a jump may leave several.
func (w *walker) walkLoopBody(s state, body func(state) state) state {
	outer := w.jumps
	w.jumps = state{}
	s = body(s)
	s = joinStates(s, w.jumps)
	w.jumps = joinStates(outer, w.jumps)
	return s
}

// walkToFixedPoint analyzes a loop until the state no longer changes.
func (w *walker) walkToFixedPoint(s state, iterate func(state) state) outcome {
	for w.consumeBudget(1) {
		disk := w.disk
		next := joinStates(s, w.walkLoopBody(s, iterate))
		if next.equal(s) && disk == w.disk {
			break
		}
		s = next
	}
	return newOutcome(s)
}

func isBareSubstitution(node *syntax.Word) bool {
	_, isSubstitution := node.Parts[0].(*syntax.CmdSubst)
	return isSubstitution && len(node.Parts) == 1
}

// maxUnrolledIterations is how many items of a loop are followed one by one.
const maxUnrolledIterations = 200

func (w *walker) walkFor(loop *syntax.ForClause, s state) outcome {
	body := func(s state) state { return w.walkStatements(loop.Do, s).joinedState() }
	iter, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		counter := loop.Loop.(*syntax.CStyleLoop)
		w.walkArithmetic(counter.Init, &s)
		return w.walkToFixedPoint(s, func(s state) state {
			w.walkArithmetic(counter.Cond, &s)
			s = w.walkLoopBody(s, body)
			w.walkArithmetic(counter.Post, &s)
			return s
		})
	}
	items := w.expandFields(iter.Items, &s)
	for _, item := range items {
		if item.glob != "" {
			items = append(items, word{text: item.glob, placeholder: item.placeholder})
		}
	}
	listed := iter.InPos.IsValid() && !loop.Select
	isCountKnown := !slices.ContainsFunc(items, func(item word) bool {
		return item.unknown && (item.splits || item.template == "")
	})
	if listed && len(items) <= maxUnrolledIterations && isCountKnown {
		var left state
		for _, item := range items {
			s = w.walkLoopBody(s, func(s state) state {
				w.setVariable(&s, iter.Name.Value, item.value)
				s = body(s)
				left = joinStates(left, w.jumps)
				return s
			})
		}
		return newOutcome(joinStates(s, left))
	}
	each := value{unknown: true, number: listed}
	for _, item := range items {
		each.number = each.number && item.isNumber()
	}
	// Field splitting turns the output of one unquoted substitution into its lines.
	_, hasSeparators := s.vars["IFS"]
	if listed && !hasSeparators && len(items) == 1 && len(iter.Items) == 1 && isBareSubstitution(iter.Items[0]) {
		if each.number {
			each.template = numberTemplate
		}
		if listing := items[0].listing; listing != nil {
			each.listing = &fileListing{dir: listing.dir, roots: listing.roots, isGlobbed: true}
		}
	}
	return w.walkToFixedPoint(s, func(s state) state {
		w.setVariable(&s, iter.Name.Value, each)
		return body(s)
	})
}
