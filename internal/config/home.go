package config

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
)

// DefaultHome returns $PRECEDENT_HOME, or else Precedent's directory in the user's state directory.
func DefaultHome() (string, error) {
	if home := os.Getenv("PRECEDENT_HOME"); home != "" {
		return filepath.Abs(home)
	}
	state, err := userStateDir()
	if err != nil {
		return "", fmt.Errorf("cannot find the user's state directory; set PRECEDENT_HOME: %w", err)
	}
	return filepath.Join(state, "precedent"), nil
}

func userStateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// ResolveHome returns home as an absolute path, or [DefaultHome] if it is empty.
func ResolveHome(home string) (string, error) {
	if home == "" {
		return DefaultHome()
	}
	return filepath.Abs(home)
}

// LoginName names the person at this machine.
func LoginName() string {
	if name := cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME")); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return "me"
}
