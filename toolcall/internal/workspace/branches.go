package workspace

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
)

// ReadCurrentBranch returns the branch that is checked out, or "" for a detached HEAD.
func (r *Repository) ReadCurrentBranch() (string, error) {
	return r.readSymbolicRef("HEAD", "refs/heads/")
}

// ReadDefaultBranch returns the default branch of remote, if a clone or a fetch has recorded it.
func (r *Repository) ReadDefaultBranch(remote string) (string, error) {
	if strings.ContainsAny(remote, `:~\ `) || strings.HasPrefix(remote, ".") || strings.HasPrefix(remote, "/") {
		// A URL or a path has no remote-tracking branches.
		return "", nil
	}
	prefix := "refs/remotes/" + remote + "/"
	return r.readSymbolicRef(prefix+"HEAD", prefix)
}

func (r *Repository) readSymbolicRef(name, prefix string) (string, error) {
	output, err := r.runGit("symbolic-ref", "--quiet", name)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimPrefix(strings.TrimSpace(output), prefix), err
}

// HasAnyTag reports whether one of names is a tag.
func (r *Repository) HasAnyTag(names []string) (bool, error) {
	var refs []string
	for _, name := range names {
		refs = append(refs, "refs/tags/"+name)
	}
	output, err := r.runGit(append([]string{"for-each-ref", "--format=%(refname)"}, refs...)...)
	return slices.ContainsFunc(strings.Fields(output), func(ref string) bool { return slices.Contains(refs, ref) }), err
}
