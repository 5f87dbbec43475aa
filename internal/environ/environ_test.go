package environ

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestATokenFileAsPeopleSaveIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	t.Setenv(Token, "")
	t.Setenv(Token+InFile, path)
	for text, want := range map[string]string{
		"prcd_a": "prcd_a", "\ufeffprcd_a\r\n": "prcd_a", "\n prcd_a \n\n": "prcd_a",
		"": "", " \n": "", "prcd_a\nprcd_b\n": "", "\xff\xfep\x00r\x00": "",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Secret(Token); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	t.Setenv(Token+InFile, "prcd_misplaced")
	if _, err := Secret(Token); err == nil || strings.Contains(err.Error(), "prcd_") {
		t.Errorf("want an error without the secret, got %v", err)
	}
}
