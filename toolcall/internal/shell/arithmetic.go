package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/toolcall/need"
)

// walkArithmetic analyzes an expression. The shell evaluates a variable's text as an expression in
// turn, and a subscript in that can run a command, so only numbers are safe.
func (w *walker) walkArithmetic(expr syntax.ArithmExpr, s *state) {
	w.depth++
	defer func() { w.depth-- }()
	if expr == nil || !w.consumeBudget(1) {
		return
	}
	switch expr := expr.(type) {
	case *syntax.Word:
		w.checkNumericOperand(expr, s)
	case *syntax.ParenArithm:
		w.walkArithmetic(expr.X, s)
	case *syntax.UnaryArithm:
		w.walkArithmetic(expr.X, s)
		if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
			w.assignNumber(expr.X, s)
		}
	case *syntax.BinaryArithm:
		if expr.Op != syntax.Assgn {
			w.walkArithmetic(expr.X, s)
		}
		before := *s
		w.walkArithmetic(expr.Y, s)
		*s = joinStates(before, *s)
		if op := expr.Op.String(); strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
			w.assignNumber(expr.X, s)
		}
	default:
		w.addOpaqueNeed(w.getSourceText(expr))
	}
}

func (w *walker) checkNumericOperand(node *syntax.Word, s *state) {
	v := w.expandValue(node, s)
	if !v.unknown && syntax.ValidName(v.text) {
		v = w.lookUpVariable(v.text, s)
	}
	v.text = strings.TrimPrefix(v.text, "-")
	if !v.isNumber() {
		w.addOpaqueNeed(w.getSourceText(node))
	}
}

func (w *walker) assignNumber(target syntax.ArithmExpr, s *state) {
	if node, ok := target.(*syntax.Word); ok && syntax.ValidName(node.Lit()) {
		w.setVariable(s, node.Lit(), newNumberValue())
		return
	}
	w.addOpaqueNeed(w.getSourceText(target))
	w.walkArithmetic(target, s)
}

// fileTests are the operators of test and [[ that look at a file.
var fileTests = []string{
	"-e", "-f", "-d", "-s", "-r", "-w", "-x", "-L", "-h", "-p", "-S", "-b", "-c", "-g", "-u", "-k", "-O", "-G",
	"-N",
}

// walkTestExpression analyzes what is inside [[ ]].
func (w *walker) walkTestExpression(expr syntax.TestExpr, s *state) {
	w.depth++
	defer func() { w.depth-- }()
	if !w.consumeBudget(1) {
		return
	}
	switch expr := expr.(type) {
	case *syntax.Word:
		w.expandValue(expr, s)
	case *syntax.ParenTest:
		w.walkTestExpression(expr.X, s)
	case *syntax.UnaryTest:
		operand, isWord := expr.X.(*syntax.Word)
		if !isWord {
			w.walkTestExpression(expr.X, s)
			return
		}
		w.analyzeTestOperand(expr.Op.String(), word{value: w.expandValue(operand, s)}, s.dir())
	case *syntax.BinaryTest:
		for _, side := range []syntax.TestExpr{expr.X, expr.Y} {
			before := *s
			if operand, ok := side.(*syntax.Word); ok &&
				slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, expr.Op.String()) {
				w.checkNumericOperand(operand, s)
			} else {
				w.walkTestExpression(side, s)
			}
			*s = joinStates(before, *s)
		}
	}
}

func (w *walker) analyzeTestOperand(op string, operand word, dir string) {
	switch {
	case (op == "-v" || op == "-R") && (operand.unknown || !syntax.ValidName(operand.text)):
		w.addOpaqueNeed(op + " " + operand.text)
	case slices.Contains(fileTests, op):
		w.addTemplateFileNeed(need.List, dir, operand)
	}
}
