package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/script"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// analyzeTreeProgram rejects a value that is attached to a short flag. tree takes "-Io a b" for "-I a -o b".
func (c *invocation) analyzeTreeProgram() {
	c.unresolved = c.unresolved || slices.ContainsFunc(c.args, func(a argument) bool {
		return a.flag != nil && a.flag.Attached && !strings.HasPrefix(a.flag.Name, "--") && !a.isNumber()
	})
}

// analyzeListing analyzes ls and du, which follow the links in a tree if given -L.
func (c *invocation) analyzeListing() {
	c.tree.FollowSymlinks = c.hasFlag("-L")
	for _, arg := range c.args {
		// Where this flag takes no value, its value is more flags, or an operand of a recursive listing.
		if arg.flag != nil && arg.roles.Has(table.List) {
			hidesRecursion := (arg.flag.Attached || strings.HasPrefix(arg.text, "-")) && strings.Contains(arg.text, "R")
			c.unresolved = c.unresolved || hidesRecursion ||
				c.hasFlagClass(table.RecursiveFlag) && c.fileExists(c.dir, arg.text) && isPathLike(arg.text)
		}
	}
}

// analyzeTrash adds a tree deletion for each operand, since trash removes a directory without a recursive flag.
func (c *invocation) analyzeTrash() {
	for _, arg := range c.listOperands() {
		c.addFileNeed(need.Delete, c.dir, arg.word, &c.tree)
		arg.markConsumed()
	}
}

// analyzeOptionalCounts analyzes ag and ack, whose context flags take the next word only if it is a number.
func (c *invocation) analyzeOptionalCounts() {
	c.unresolved = c.unresolved || slices.ContainsFunc(c.findFlags("-A", "-B", "-C"),
		func(a *argument) bool { return !a.isNumber() })
}

// analyzeResponseFiles analyzes a program that replaces any argument @FILE with the words in FILE.
func (c *invocation) analyzeResponseFiles() {
	c.unresolved = c.unresolved || slices.ContainsFunc(c.args, func(a argument) bool {
		return strings.HasPrefix(a.text, "@")
	})
}

// analyzeURIs analyzes a program that takes its file arguments for URIs: it fetches them, and decodes percent escapes.
func (c *invocation) analyzeURIs() {
	c.unresolved = c.unresolved || slices.ContainsFunc(c.args, func(a argument) bool {
		return a.roles.Has(table.Read, table.Write) && strings.ContainsAny(a.text, ":%")
	})
}

// analyzeZip adds the extension that zip gives to an archive name without one.
func (c *invocation) analyzeZip() {
	c.enableFollowSymlinks()
	if operands := c.listOperands(); len(operands) > 0 && operands[0].text != "-" && filepath.Ext(operands[0].text) == "" {
		operands[0].text += ".zip"
	}
}

// analyzeBSDSedScript adds needs for "sed -i SUFFIX SCRIPT FILE", in which GNU sed takes SCRIPT for a file.
func (c *invocation) analyzeBSDSedScript() {
	operands := c.listOperands()
	if len(operands) < 3 || !operands[0].roles.Has(table.Sed) || strings.Contains(operands[0].text, "/") {
		return
	}
	if _, _, valid := script.FindSedFiles(operands[1].text); valid {
		c.analyzeSedScript(operands[1].text)
	}
}

// applyRipgrepTypes applies --type, whose matches ripgrep searches even if they are hidden.
func (c *invocation) applyRipgrepTypes() {
	var globs []string
	for _, fileType := range c.findFlags("-t") {
		glob := getRipgrepTypeGlob(fileType.text)
		if glob == "" || !fileType.isStatic() || c.hasFlag("--type-add") {
			c.tree.SkipHidden = false
			return
		}
		globs = append(globs, glob)
	}
	c.tree.Include = append(c.tree.Include, globs...)
}

// getRipgrepTypeGlob returns a glob that matches at least the files of a type of source code, or "" for another type.
func getRipgrepTypeGlob(fileType string) string {
	switch fileType {
	case "go":
		return "*.go"
	case "py", "python":
		return "*.{py,pyi}"
	case "rust":
		return "*.rs"
	case "js":
		return "*.{js,jsx,cjs,mjs,vue}"
	case "ts", "typescript":
		return "*.{ts,tsx,cts,mts}"
	case "c", "cpp":
		return "*.{c,h,cc,hh,cpp,hpp,cxx,hxx,inl,cats,in}"
	case "java":
		return "*.{java,jsp,jspx,properties}"
	case "kotlin":
		return "*.{kt,kts}"
	case "swift":
		return "*.swift"
	case "cs", "csharp":
		return "*.cs"
	case "css":
		return "*.{css,scss}"
	case "html":
		return "*.{htm,html,ejs}"
	case "md", "markdown":
		return "*.{markdown,md,mdown,mdwn,mdx,mkd,mkdn}"
	}
	return ""
}
