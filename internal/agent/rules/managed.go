package rules

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// ListFiles returns the sorted paths in directory that have the extension. A missing directory has none.
func ListFiles(directory, extension string) (paths []string, err error) {
	entries, err := os.ReadDir(directory)
	if isNotExist(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == extension {
			paths = append(paths, filepath.Join(directory, entry.Name()))
		}
	}
	return paths, err
}

// CheckManagedPreferences fails if macOS has a device or user profile for domain, since its rules are not parsed.
func (s *Settings) CheckManagedPreferences(domain string) error {
	if s.PreferencesDir == "" && runtime.GOOS != "darwin" {
		return nil
	}
	directory := cmp.Or(s.PreferencesDir, "/Library/Managed Preferences")
	for _, user := range []string{"", cmp.Or(os.Getenv("USER"), filepath.Base(s.Home))} {
		path := filepath.Join(directory, user, domain+".plist")
		if _, err := os.Stat(path); !isNotExist(err) {
			return fmt.Errorf("%s: cannot read the rules of a managed profile", path)
		}
	}
	return nil
}
