package client_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestClientLinksNoDatabaseDriverOrShellParser(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.Lines(string(output)) {
		for _, forbidden := range []string{"database/sql", "/pgx", "sqlite", "mvdan.cc/sh", "precedent/gate"} {
			if strings.Contains(path, forbidden) {
				t.Errorf("client depends on %s", strings.TrimSpace(path))
			}
		}
	}
}
