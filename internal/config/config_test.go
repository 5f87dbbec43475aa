package config

import (
	"reflect"
	"strings"
	"testing"
)

func FuzzAConfigReadsTheSameFromWindows(f *testing.F) {
	for _, seed := range []string{
		"remember_for = \"14d\"\ndeny = [\"run:git push\",\n \"read:~/private/**\"]\n", "deny = []\nDeny = []", "owner = 3",
		"[matchers.near]\ncommand = [\"near\"]\n", "[tools.lookup]\n[programs.deploy]\n", "[[notify]]\nkind = \"ntfy\" # [\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		config, err := parseConfig(ConfigFile, []byte(text))
		if err == nil {
			_, err := (&Source{Home: "/state", UserHome: "/home/ada"}).compile(ConfigFile, config, nil)
			if err != nil && !strings.HasPrefix(err.Error(), ConfigFile) {
				t.Fatalf("the error names no file: %v", err)
			}
		}
		// A string of several lines keeps its line ends.
		if strings.ContainsAny(text, "\r\ufeff") || strings.Contains(text, `"""`) || strings.Contains(text, "'''") {
			return
		}
		config, err = parseConfig(ConfigFile, []byte(text))
		saved, savedErr := parseConfig(ConfigFile, []byte("\ufeff\r\n"+strings.ReplaceAll(text, "\n", "\r\n")))
		if (err == nil) != (savedErr == nil) || !reflect.DeepEqual(config, saved) {
			t.Fatalf("%+v, %v; from Windows %+v, %v", config, err, saved, savedErr)
		}
	})
}
