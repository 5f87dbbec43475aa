package shell

import "testing"

func TestGlabNamesItsBranch(t *testing.T) {
	w := newFixture(t)
	w.runScript(t, "git commit -qm a; git switch -qc fix/a")
	approved := w.approveCommands("glab mr merge", "glab mr merge 7")
	if open := w.listUncovered(approved, "glab mr merge"); open != nil {
		t.Errorf("on the approved branch, %q is not covered", open)
	}
	w.runScript(t, "git switch -qc fix/b")
	for command, expected := range map[string]bool{"glab mr merge": false, "glab mr merge 7": true} {
		if covered := w.listUncovered(approved, command) == nil; covered != expected {
			t.Errorf("on another branch, %q is covered: %v", command, covered)
		}
	}
}

func TestSchemaOverwriteIsAskedEachTime(t *testing.T) {
	w := newFixture(t)
	w.expectOnce(t, "npx drizzle-kit push --force", "rails db:migrate VERSION=0", "dotnet ef database update 0",
		"npx prisma migrate --schema x reset")
	ordinary := []string{"npx drizzle-kit push", "rails db:migrate", "php artisan migrate --force"}
	w.expectCoverage(t, ordinary, ordinary, nil)
}

func TestBareBotCommandIsBound(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"gh pr comment 1 -b Thanks"},
		[]string{"gh pr comment 1 -b 'The plan is fine.'"},
		[]string{"gh pr comment 1 -b 'atlantis apply'", "gh pr comment 1 -b 'bors r+'"})
}

func TestJVMToolSettingsAreNotProjectFiles(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"echo a > a.txt"},
		[]string{"echo a > pom.xml"},
		[]string{"echo a > .mvn/jvm.config", "echo a > .mvn/extensions.xml", "echo a > .idea/workspace.xml"})
}
