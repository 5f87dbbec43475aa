package workspace

import (
	"path/filepath"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// SetWorktrees names the project's other checkouts, for a history whose directories no longer exist.
// It has no effect unless [Find] was given the checkout.
func (p *Workspace) SetWorktrees(dirs []string) {
	if p.isCheckoutGiven {
		p.givenWorktrees = dirs
	}
}

// FindOtherWorktree returns the checkout of this project that contains a resolved path.
// It returns "" if there is none, or if that is the caller's own checkout.
func (p *Workspace) FindOtherWorktree(path string) string {
	if p.Checkout == "" || p.options.Absolute || !filepath.IsAbs(path) {
		return ""
	}
	if _, inside := p.RelativePath(path); inside {
		return ""
	}
	return p.findWorktree(path)
}

// findWorktree returns the innermost checkout of this project that contains path, the caller's own included.
func (p *Workspace) findWorktree(path string) string {
	if checkout := p.findCheckout(path); checkout != "" && p.findProject(checkout) == p.Project {
		return checkout
	}
	innermost := ""
	if p.isCheckoutGiven && containsPath(p.Checkout, path) {
		innermost = p.Checkout
	}
	for _, dir := range p.givenWorktrees {
		if len(dir) > len(innermost) && containsPath(dir, path) && !p.containsHome(dir) && p.findScratchRoot(dir) != dir {
			innermost = dir
		}
	}
	return innermost
}

// buildPlainNeed returns the need of an action on an unguarded path. A read of another worktree is a read of the
// project. Its absolute form becomes an indirect need, so that refusals and rules that name the path still apply.
func (p *Workspace) buildPlainNeed(action, path string, scope kernel.Scope) need.Need {
	exact := p.newExactNeed(action, path, scope)
	if isMutation(action) || containsPath(p.Checkout, path) {
		return p.addWidths(exact, path)
	}
	worktree := p.FindOtherWorktree(path)
	if worktree == "" {
		return p.addWidths(exact, path)
	}
	view := *p
	view.Checkout = worktree
	n := view.addWidths(view.newExactNeed(action, path, scope), path)
	n.IndirectNeeds = []need.Need{exact}
	return n
}
