package workspace

import (
	"path/filepath"
	"strings"
)

const (
	// remoteRoot is a directory that does not exist. Remote paths resolve below it, so they match no local file.
	remoteRoot = "/(remote)"
	remoteHome = "/home/(user)"
)

// Remote returns a workspace for another host or a container. It classifies paths by name alone.
func (p *Workspace) Remote() *Workspace {
	return &Workspace{
		Cwd: remoteHome + "/(cwd)", Home: remoteHome, isRemote: true,
		options:       Options{Home: remoteHome, Secrets: p.options.Secrets},
		links:         func() []link { return nil },
		readlinkCache: map[string]readlinkResult{},
	}
}

// toRemotePath returns the absolute path as the remote system names it.
func toRemotePath(dir, path string) string {
	return filepath.Join("/", strings.TrimPrefix(joinUncleaned(dir, path), remoteRoot))
}
