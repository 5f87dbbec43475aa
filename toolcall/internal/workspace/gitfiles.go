package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

const submoduleMode = "160000"

// A GitFile is a secret file or a submodule that git lists.
type GitFile struct {
	path      string
	submodule bool
	// objects are the ids of the versions that were listed. There are none for a file in the working tree.
	objects []string
}

// IsOnDisk reports whether the file is in the working tree.
func (f GitFile) IsOnDisk() bool {
	_, err := os.Lstat(f.path)
	return err == nil
}

// appendIfGuarded keeps only secrets and submodules. name is relative to the checkout.
func (r *Repository) appendIfGuarded(files []GitFile, name string, submodule bool, objects ...string) []GitFile {
	path := filepath.Join(r.checkout, filepath.FromSlash(name))
	classifier := walk{Workspace: r.workspace, action: need.Read}
	if submodule || classifier.isGuarded(path) {
		return append(files, GitFile{path, submodule, objects})
	}
	return files
}

func (r *Repository) listFiles(settings, pathspecs []string, flags ...string) ([]string, error) {
	if len(pathspecs) == 0 {
		pathspecs = []string{":/"}
	}
	args := slices.Concat([]string{"ls-files", "-z", "--full-name"}, flags, []string{"--"}, pathspecs)
	output, err := r.runCommand(gitCommand{args: args, settings: settings})
	return splitRecords(output), err
}

// ListTracked lists the index. Here and below, no pathspecs means the whole repository.
func (r *Repository) ListTracked(pathspecs []string) ([]GitFile, error) {
	records, err := r.listFiles(nil, pathspecs, "--stage")
	var files []GitFile
	for _, record := range records {
		_, name, _ := strings.Cut(record, "\t")
		files = r.appendIfGuarded(files, name, strings.HasPrefix(record, submoduleMode))
	}
	return files, err
}

// ListModified lists the tracked files that differ from the index, and every submodule.
func (r *Repository) ListModified(pathspecs []string) ([]GitFile, error) {
	tracked, err := r.ListTracked(pathspecs)
	if err != nil || !slices.ContainsFunc(tracked, func(f GitFile) bool { return !f.submodule }) {
		return tracked, err
	}
	config, err := r.ReadConfig()
	if err != nil {
		return nil, err
	}
	// Comparing a file's contents would run its clean filter.
	names, err := r.listFiles(config.disableFilters(), pathspecs, "--modified")
	files := slices.DeleteFunc(tracked, func(f GitFile) bool { return !f.submodule })
	for _, name := range names {
		files = r.appendIfGuarded(files, name, false)
	}
	return files, err
}

// ListUntracked lists the files that are not in the index.
func (r *Repository) ListUntracked(pathspecs []string, includeIgnored bool) ([]GitFile, error) {
	flags := []string{"--others"}
	if !includeIgnored {
		flags = append(flags, "--exclude-standard")
	}
	names, err := r.listFiles(nil, pathspecs, flags...)
	var files []GitFile
	for _, name := range names {
		files = r.appendIfGuarded(files, name, false)
	}
	return files, err
}

// listDifferences runs a plumbing diff that compares object ids, and so reads no file's contents.
func (r *Repository) listDifferences(command, input string, args, pathspecs []string) ([]GitFile, error) {
	flags := []string{command, "-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"}
	output, err := r.runCommand(gitCommand{args: slices.Concat(flags, args, []string{"--"}, pathspecs), input: input})
	var files []GitFile
	for pair := range slices.Chunk(splitRecords(output), 2) {
		// The header contains a mode for each side, an object id for each side, and a status.
		fields := strings.Fields(strings.TrimLeft(pair[0], ":"))
		sideCount := len(fields) / 2
		files = r.appendIfGuarded(files, pair[len(pair)-1], slices.Contains(fields[:sideCount], submoduleMode), fields[sideCount:2*sideCount]...)
	}
	return files, err
}

// ListStaged lists the files that differ between revision and the index.
func (r *Repository) ListStaged(revision string, pathspecs []string) ([]GitFile, error) {
	return r.listDifferences("diff-index", "", []string{"--cached", "--end-of-options", revision}, pathspecs)
}

// ListBetween lists the files that differ between two revisions, or between their merge base and the second.
func (r *Repository) ListBetween(from, to string, fromMergeBase bool, pathspecs []string) ([]GitFile, error) {
	args := []string{"-r"}
	if fromMergeBase {
		args = append(args, "--merge-base")
	}
	return r.listDifferences("diff-tree", "", append(args, "--end-of-options", from, to), pathspecs)
}

// ListRevision lists every file of revision.
func (r *Repository) ListRevision(revision string, pathspecs []string) ([]GitFile, error) {
	emptyTree, err := r.runGit("hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return nil, err
	}
	return r.ListBetween(strings.TrimSpace(emptyTree), revision, false, pathspecs)
}

// A History selects commits.
type History struct {
	// Flags are options of git rev-list. They never come from a call verbatim.
	Flags, Revisions []string
	// LimitByPath skips the commits that do not touch the pathspecs before Flags count them.
	LimitByPath bool
	// EachParent compares a merge with each of its parents, not only where it differs from all.
	EachParent bool
}

// ListHistory lists the files that the commits of history change.
func (r *Repository) ListHistory(history History, pathspecs []string) ([]GitFile, error) {
	args := slices.Concat([]string{"rev-list"}, history.Flags, []string{"--end-of-options"}, history.Revisions, []string{"--"})
	if history.LimitByPath {
		args = append(args, pathspecs...)
	}
	commits, err := r.runGit(args...)
	if err != nil || commits == "" {
		return nil, err
	}
	merges := "-c"
	if history.EachParent {
		merges = "-m"
	}
	return r.listDifferences("diff-tree", commits, []string{"--stdin", "-r", "--root", "--no-commit-id", merges}, pathspecs)
}

// HasAnyBlob reports whether one of names resolves to a file's contents.
func (r *Repository) HasAnyBlob(names []string) (bool, error) {
	input := strings.Join(names, "^{}\n") + "^{}\n"
	output, err := r.runCommand(gitCommand{args: []string{"cat-file", "--batch-check=%(objecttype)"}, input: input})
	return slices.Contains(strings.Split(output, "\n"), "blob"), err
}

// ListSubmodules returns the repositories of the submodules among files that are checked out.
func (r *Repository) ListSubmodules(files []GitFile) []*Repository {
	var submodules []*Repository
	seen := map[string]bool{}
	for _, file := range files {
		if !file.submodule || seen[file.path] {
			continue
		}
		seen[file.path] = true
		if submodule := r.workspace.FindRepository(file.path); submodule != nil && submodule.checkout == file.path && file.path != r.checkout {
			submodules = append(submodules, submodule)
		}
	}
	return submodules
}

// BuildSecretNeeds returns the needs of reading files. If listErr is not nil, any secret may be among them.
func (r *Repository) BuildSecretNeeds(files []GitFile, listErr error) []need.Need {
	var needs []need.Need
	seen := map[string]bool{}
	for _, file := range files {
		if len(seen) > maxGuardedFiles {
			break
		}
		if !file.submodule && !seen[file.path] && !r.isPublicVersion(file) {
			seen[file.path] = true
			needs = append(needs, r.workspace.buildTargetNeeds(need.Read, target{path: file.path}, kernel.Exact)...)
		}
	}
	if listErr != nil || len(seen) > maxGuardedFiles {
		needs = append(needs, r.workspace.newExactNeed(need.ReadSecret, r.checkout, kernel.Descendants))
	}
	return needs
}

// isPublicVersion classifies by the file in the working tree, so any other version of it is not public.
func (r *Repository) isPublicVersion(file GitFile) bool {
	if !r.workspace.isPublic(file.path) {
		return false
	}
	if len(file.objects) == 0 {
		return true
	}
	current, err := r.runGit("hash-object", "--no-filters", "--", file.path)
	return err == nil && !slices.ContainsFunc(file.objects, func(id string) bool {
		return strings.Trim(id, "0") != "" && id != strings.TrimSpace(current)
	})
}

// findTracked looks through the index under root, and reports whether there is a repository.
func (w *walk) findTracked(root string) bool {
	repository := w.FindRepository(root)
	if repository == nil {
		return false
	}
	if !isDir(root) {
		// A sparse checkout tracks directories that are not on disk.
		repository.dir = repository.checkout
	}
	files, err := repository.ListTracked([]string{":(literal)" + root})
	w.isIncomplete = w.isIncomplete || err != nil
	for _, file := range files {
		rel, _ := cutRoot(root, file.path)
		if !w.isIncomplete && !file.submodule && w.isSelected(filepath.ToSlash(rel), false) && (w.action != need.Read || !w.isPublic(file.path)) {
			w.addTargetNeeds(target{path: file.path}, kernel.Exact)
		}
	}
	return true
}
