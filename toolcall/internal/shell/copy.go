package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// maxCopiedFiles bounds the files of a copied tree that are looked at.
const maxCopiedFiles = 2000

// analyzeCopy analyzes cp, mv, ln and install, whose last operand is a file or a directory to put files in.
func (c *invocation) analyzeCopy() {
	var sources []word
	for _, arg := range c.listOperands() {
		sources = append(sources, arg.word)
		c.unresolved = c.unresolved || arg.unknown
		arg.markConsumed()
	}
	for _, mode := range c.findFlags("-m") {
		if !mode.isStatic() || setsSpecialBits(mode.text) {
			mode.setFlagClass(table.UnusualFlag)
		}
	}
	destination, intoDir := newLiteral("."), true
	if directory := c.findFlags("-t"); directory != nil {
		destination = directory[len(directory)-1].word
	} else if last := len(sources) - 1; last > 0 {
		destination = sources[last]
		sources = sources[:last]
		intoDir = !c.hasFlag("-T") && (last > 1 || strings.HasSuffix(destination.text, "/") ||
			c.isDir(c.dir, destination.text))
	}
	for _, source := range sources {
		inside := destination
		inside.text = destination.text + "/" + filepath.Base(source.text)
		inside.unknown = destination.unknown || source.unknown
		switch {
		case source.within != nil, destination.within != nil:
			c.unresolved = true
			c.addCopyNeeds(source, destination)
		case intoDir:
			c.addCopyNeeds(source, inside)
			if c.disk.removed || c.hasFlag("-n") ||
				(c.hasFlagClass(table.RecursiveFlag) && strings.HasSuffix(source.text, "/")) {
				// The directory may be gone by now, ln -n replaces a link to one, and BSD copies a directory's contents.
				c.addFileNeedIfGuarded(need.Write, c.dir, destination)
			}
		default:
			if c.disk.wrote && !c.hasFlag("-T") {
				// It may be a directory by now.
				c.addFileNeedIfGuarded(need.Write, c.dir, inside)
			}
			c.addCopyNeeds(source, destination)
		}
	}
}

// setsSpecialBits reports whether an octal or symbolic mode sets the setuid, setgid or sticky bit.
func setsSpecialBits(mode string) bool {
	for clause := range strings.SplitSeq(mode, ",") {
		if strings.ContainsAny(clause, "st") || len(strings.TrimLeft(clause, "ugoarwxX+-=0")) > len("777") {
			return true
		}
	}
	return false
}

func (c *invocation) addCopyNeeds(source, target word) {
	moves, links := c.key[0] == "mv", c.key[0] == "ln"
	var tree *workspace.TreeOptions
	mayBeDir := source.isStatic() && (c.isDir(c.dir, source.text) ||
		(c.disk.wrote && !c.fileExists(c.dir, source.text) && filepath.Ext(source.text) == ""))
	if mayBeDir && (moves || c.hasFlagClass(table.RecursiveFlag)) {
		tree = &workspace.TreeOptions{FollowSymlinks: c.hasFlag("-L")}
		// What this command has put in the directory cannot be seen.
		c.unresolved = c.unresolved || c.disk.wrote && !c.fileExists(c.dir, source.text)
		c.addCopiedTreeNeeds(source.text, target)
	}
	c.addFileNeed(need.Write, c.dir, target, tree)
	switch name := c.place.Resolve(c.dir, target.text); {
	case links && c.hasFlag("-s"):
		from := filepath.Dir(name)
		if c.hasFlag("-r") {
			from = c.dir
		}
		c.addFileNeedIfGuarded(need.Read, from, source)
		c.addLink(name, c.place.Resolve(from, source.text))
	case links:
		// A hard link is the file itself, under a name that says nothing of it.
		c.addFileNeed(need.Read, c.dir, source, nil)
		c.addFileNeed(need.Write, c.dir, source, nil)
	default:
		if info, err := os.Lstat(c.place.Resolve(c.dir,
			filepath.Dir(source.text)) + "/" + filepath.Base(source.text)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			c.addLink(name, c.place.Resolve(c.dir, source.text))
		}
		c.addFileNeed(need.Read, c.dir, source, tree)
		if moves {
			c.addMoveSourceNeed(source, target, tree)
		}
	}
}

// addMoveSourceNeed adds needs for the old name of what is moved. A file that stays in the project is not lost,
// so renaming such files is a width of its own. Anything else is deleted from where it was.
func (c *invocation) addMoveSourceNeed(source, target word, tree *workspace.TreeOptions) {
	isOrdinary := func(file word) bool {
		needs := c.place.BuildNeeds(need.Write, c.dir, file.text, false)
		return file.isStatic() && len(needs) == 1 && needs[0].Action() == need.Write &&
			needs[0].Capability.Resource.Namespace == need.Project && needs[0].Aliases == nil
	}
	if tree != nil || !isOrdinary(source) || !isOrdinary(target) || c.fileExists(c.dir, target.text) ||
		strings.ContainsAny(source.text, "*?[") {
		c.addFileNeed(need.Delete, c.dir, source, tree)
		return
	}
	c.addFileNeed(need.Write, c.dir, source, nil)
	c.raiseEffect(table.Run)
	c.kind = "files that stay in the project"
}

func (c *invocation) addLink(name, target string) {
	c.links = append(c.links, link{name, target, c.commands[0]})
	c.limitExceeded = c.limitExceeded || len(c.links) > maxSiblings
}

// addCopiedTreeNeeds adds needs for the guarded files that a tree would become at the destination.
func (c *invocation) addCopiedTreeNeeds(source string, target word) {
	root, count, hasLinks := c.place.Resolve(c.dir, source), 0, false
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		count++
		if count > maxCopiedFiles || !c.consumeBudget(1) || !target.isStatic() {
			c.unresolved = true
			return fs.SkipAll
		}
		if err == nil && path != root {
			hasLinks = hasLinks || entry.Type()&fs.ModeSymlink != 0
			copied := target.text + path[len(root):]
			needs := c.place.BuildNeeds(need.Write, c.dir, copied, false)
			// A link in the target may lead it elsewhere.
			escapesTarget := !strings.HasPrefix(c.place.Resolve(c.dir, copied), c.place.Resolve(c.dir, target.text))
			if escapesTarget || slices.ContainsFunc(needs, func(n need.Need) bool { return n.Action() != need.Write }) {
				c.addNeeds(needs...)
				if entry.IsDir() {
					c.addFileNeed(need.Write, c.dir, newLiteral(copied), &workspace.TreeOptions{})
					return fs.SkipDir
				}
			}
		}
		return nil
	})
	if hasLinks {
		c.addLink(c.place.Resolve(c.dir, target.text), "")
	}
}

// analyzeTransfer analyzes scp and rsync, where an operand with a colon is on another machine.
func (c *invocation) analyzeTransfer() {
	c.tree.FollowSymlinks = c.key[0] == "scp" ||
		c.hasFlag("-L", "--copy-links", "-k", "--copy-dirlinks", "--copy-unsafe-links")
	operands := c.listOperands()
	for i, arg := range operands {
		host, _, remote := strings.Cut(arg.text, ":")
		switch {
		case remote && !strings.Contains(host, "/"):
			arg.markConsumed()
			c.unresolved = c.unresolved || arg.unknown
		case i < len(operands)-1:
			arg.roles = table.Roles{table.Tree}
		default:
			arg.roles = table.Roles{table.Fill}
			for _, source := range operands[:i] {
				c.addFileNeedIfGuarded(need.Write, c.dir,
					newLiteral(arg.text+"/"+filepath.Base(source.text[strings.Index(source.text, ":")+1:])))
			}
		}
	}
}

// normalizeTarFlags rewrites "tar xfz FILE" as "tar -x -f FILE -z".
func normalizeTarFlags(words []word) []word {
	var flags []word
	rest := words[1:]
	for _, letter := range words[0].text[:min(len(words[0].text), 16)] {
		flags = append(flags, newLiteral("-"+string(letter)))
		if strings.ContainsRune("fCbTXIF", letter) && len(rest) > 0 {
			flags = append(flags, rest[0])
			rest = rest[1:]
		}
	}
	if len(words[0].text) > 16 || flags == nil {
		flags = append(flags, newUnknownWords(words[0].text))
	}
	return append(flags, rest...)
}

func (c *invocation) analyzeTar() {
	creates, extracts := c.hasFlag("-c", "-r", "-u"), c.hasFlag("-x") && !c.hasFlag("-O")
	c.tree.FollowSymlinks = c.hasFlag("-h")
	dir := c.dir
	for i := range c.args {
		switch arg := &c.args[i]; {
		case arg.flag == nil && creates:
			c.addFileNeed(need.Read, dir, arg.word, &c.tree)
		case arg.flag == nil:
		case arg.flag.Name == "-C":
			dir = c.place.Resolve(dir, arg.text)
			if !arg.isStatic() {
				dir = ""
			}
		case arg.flag.Name == "-f" && strings.Contains(arg.text, ":"):
			c.unresolved = true
		case arg.flag.Name == "-f" && creates:
			arg.roles = table.Roles{table.Write}
		}
	}
	if extracts {
		// What an archive contains cannot be seen, so the command is asked about as well as the directory.
		c.addFileNeed(need.Write, dir, newLiteral("."), &c.tree)
		c.raiseEffect(table.Run)
	}
}
