package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// Frameworks name their database tasks alike, so a task is recognised by a noun and a verb, whatever program runs it.
var (
	databaseNouns = []string{"db", "database", "databases", "schema", "tables", "ecto", "pg", "postgres", "mysql",
		"mongo", "redis"}
	migrationNouns = []string{"migrate", "migration", "migrations"}
	// migrationTools have no noun in their subcommands.
	migrationTools = []string{"alembic", "flyway", "liquibase", "goose", "dbmate", "sqitch", "phinx", "manage.py",
		"django-admin", "django",
		"drizzle-kit"}

	wipeVerbs = []string{"reset", "drop", "wipe", "flush", "fresh", "truncate", "purge", "nuke", "clean", "clear",
		"erase", "destroy",
		"recreate", "replant", "rollback", "downgrade"}
	// revertVerbs lose data only in a migration: "db-down" usually stops a container.
	revertVerbs = []string{"down", "undo", "redo", "revert", "refresh", "zero"}
)

// wipesDatabase reports whether the command's subcommands, task names or flags say that it drops stored data.
func (c *invocation) wipesDatabase() bool {
	if c.isCheckTask() {
		return false
	}
	terms := c.listCommandTerms()
	if overwritesSchema(terms) {
		return true
	}
	isMigrationTool := false
	for i, term := range terms {
		words := redact.SplitName(term)
		if strings.HasPrefix(term, "-") {
			if containsAll(words, "data", "loss") || containsAll(words, "force", "reset") {
				return true
			}
			continue
		}
		if isMigrationTool && isMigrationWipe(words) {
			return true
		}
		isMigrationTool = isMigrationTool || slices.Contains(migrationTools, term) || slices.Contains(migrationNouns, term)
		if i > 0 && !strings.HasPrefix(terms[i-1], "-") {
			words = append(words, redact.SplitName(terms[i-1])...)
		}
		if isWipeName(words) {
			return true
		}
	}
	return false
}

// overwritesSchema reports whether terms force a schema push or migrate to version 0, which both drop tables.
func overwritesSchema(terms []string) bool {
	words := redact.SplitName(strings.Join(terms, " "))
	isMigration := containsAny(terms, migrationTools) || containsAny(words, migrationNouns) ||
		containsAll(words, "database", "update")
	if (isMigration || containsAny(words, databaseNouns)) && containsAll(words, "push", "force") {
		return true
	}
	for i := 1; isMigration && i < len(terms); i++ {
		name, value, _ := strings.Cut(strings.ToLower(terms[i]), "=")
		if name == "version" && isZero(value) || isZero(terms[i]) && !strings.HasPrefix(terms[i-1], "-") {
			return true
		}
	}
	return false
}

// isMigrationWipe accepts "flush", "dropAll" and "rollback-count", and not "reset_password".
func isMigrationWipe(words []string) bool {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return slices.Contains([]string{"all", "to", "count", "date"}, word)
	})
	return len(words) == 1 && (slices.Contains(wipeVerbs, words[0]) || slices.Contains(revertVerbs, words[0]))
}

func isWipeName(words []string) bool {
	isCompound := slices.ContainsFunc(words, func(word string) bool {
		verb, ok := strings.CutSuffix(word, "db")
		return word == "flushall" || (ok && slices.Contains(wipeVerbs, verb))
	})
	isMigration := containsAny(words, migrationNouns)
	return isCompound || containsAll(words, "db", "schema", "load") ||
		(containsAny(words, wipeVerbs) && (isMigration || containsAny(words, databaseNouns))) ||
		(containsAny(words, revertVerbs) && isMigration)
}

// listCommandTerms returns the words that say what a command does: its program, script, subcommands, tasks and flag names.
// File operands, package names and free text are left out.
func (c *invocation) listCommandTerms() []string {
	terms := slices.Clone(c.key)
	runsTasks := c.entry.Reader == "tasks" || c.hasOperandRole(table.Argument) || c.key[len(c.key)-1] == "run"
	for _, arg := range c.args {
		switch {
		case arg.flag != nil:
			terms = append(terms, arg.flag.Name)
		case arg.roles.Has(table.Script):
			terms = append(terms, filepath.Base(arg.text))
		case arg.roles.Has(table.Argument) && strings.HasPrefix(arg.text, "-"):
			name, _, _ := strings.Cut(arg.text, "=")
			terms = append(terms, name)
		case strings.ContainsAny(arg.text, " \n/") || (filepath.Ext(arg.text) == ".py" && arg.text != "manage.py"):
		case arg.roles.Has(table.Argument), arg.roles.Has(table.Name) && runsTasks && c.entry.Nests == "":
			terms = append(terms, arg.text)
		}
	}
	return terms
}

func containsAny(words, choices []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(choices, word) })
}

func containsAll(words []string, required ...string) bool {
	return !slices.ContainsFunc(required, func(word string) bool { return !slices.Contains(words, word) })
}
