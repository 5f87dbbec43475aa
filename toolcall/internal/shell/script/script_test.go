package script

import (
	"slices"
	"testing"
)

func checkClassifier(t *testing.T, passes func(string) bool, accepted, rejected []string) {
	t.Helper()
	for _, text := range slices.Concat(accepted, rejected) {
		if want := slices.Contains(accepted, text); passes(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}

func TestSed(t *testing.T) {
	checkClassifier(t, func(program string) bool {
		reads, writes, ok := FindSedFiles(program)
		return ok && reads == nil && writes == nil
	}, []string{
		"", "1,20p;30q", "$!d", "s/we/were/g", `s|a\|w b|c|2`, "/e/I,+2{s/[[:space:]]*//;p}", `\,w,d`, "y/ew/we/",
		":a;N;$!ba", "1i w file", "2a\\\ne id",
	}, []string{
		"e", "1e id", "p;e id", "p\nw out", "s/a/b/e", "s/a/b/gw out", "s/a/b/ w out", "/a/{W out\n}", "R in",
		"s/[/]/x/e", "s/[/]/;e id/", "s/a/b", "b a w out", "v", "y/a/b/;e",
	})
	if reads, writes, ok := FindSedFiles("r in\ns/a/b/w out; p"); !ok || !slices.Equal(reads, []string{"in"}) ||
		!slices.Equal(writes, []string{"out; p"}) {
		t.Errorf("got %q, %q, %t", reads, writes, ok)
	}
}

func TestAwk(t *testing.T) {
	checkClassifier(t, IsAwkFilter, []string{
		"{print $1}", `$1 > 3 || /a|b/ {print "a > b | c"}`, "{print ($1 > 2)}", "{n += $1} END {print n / NR}",
		`{printf "%s\n", $2; if (a > b) c++}`,
	}, []string{
		`{system("id")}`, `{print > "f"}`, `{printf("a") >> f}`, `{print | "sh"}`, `{"id" | getline}`,
		`{print ENVIRON["A"]}`, `BEGIN {ARGV[1] = "f"}`, `@load "x"`,
		`{print 4 / 2 > "f"}`, `{x = a / 1; print "/" > "f"}`, `{print /"/ > "f"}`, "# \"\n{print > f} # \"",
		`/[/]"/ {print > f} /"/`, `{print "\"" > f}`, "{print a,\nb > f}",
	})
}

func TestJq(t *testing.T) {
	checkClassifier(t, IsJqFilter, []string{".", ".env.load", "map(select(.environment))"},
		[]string{"env", "$ENV.A", `"\(env.A)"`, "..|env", `import "a" as a; .`, `load_str("a")`, "strenv(A)"})
}

func TestSQL(t *testing.T) {
	checkClassifier(t, IsReadOnlySQL, []string{"select count(*) from t where a in (1, 2);",
		"EXPLAIN QUERY PLAN SELECT 1", ".schema t", `\dt`}, []string{
		"", "select 1; vacuum", "with a as (delete from t) select 1", "select 1 into t",
		"select pg_terminate_backend (1)", `select "writefile"(1, 2)`,
		"select 1;\n.shell id", ".schema\n.shell id", `select 1 \g |id`, `\d \! id`, "select f/**/(1)", "pragma a=1",
	})
}

func TestSQLLiteralsAndComments(t *testing.T) {
	checkClassifier(t, IsReadOnlySQL, []string{
		"select * from log where verb = 'delete' or note like '%drop (a); it''s -- /* set%'",
		`select "update", replace(a, 'b', 'c') from "call"`, "select `name` from `users`",
		"-- don't delete\nselect 1", "select json_extract(a, '$.update') from t", "select a[1], 'drop' from t",
		"select $1, '1'", "select '', 'delete'",
	}, []string{
		"select 'a'; delete from t", `select 'a\'; delete from t; --'`, "select 'f'(1)", "select `f`(1)",
		"select $$'$$; delete from t; select $$'$$", "select 1 # '\n; delete from t; # '",
		"select ['];delete from t;select [']", "select q'[']'; delete from t; select q'[']'",
		"select '''a'b'''; delete from t; select '''a'b'''", "select `'`; delete from t; select `'`",
		"select 1 --'\n; delete from t; --'", "select 1 -- a\r; delete from t", "select f-- a\n(1)",
		"select 1 // '\n; delete from t; // '", "select 1 /*'*/; delete from t; /*'*/", "select * from '.env'",
		`select * from "a/b.csv"`, "explain analyze refresh materialized view v", "-- a", ";",
		"select data from fsdir where path = '.env'", "select data from t, 'fsdir' where path = '.env'",
	})
	if IsDestructiveSQL("select 'delete'") || !IsDestructiveSQL("do 'begin delete from t; end'") {
		t.Error("expected a literal to be destructive only outside a read-only query")
	}
}

func TestSQLPragmas(t *testing.T) {
	checkClassifier(t, IsReadOnlySQL, []string{
		"PRAGMA table_info(users)", "pragma main.index_list('a'); pragma user_version;", "pragma integrity_check",
		"select name from pragma_table_info('a')",
	}, []string{
		"pragma user_version = 3", "pragma user_version(3)", "pragma journal_mode(wal)", "pragma optimize",
		"pragma wal_checkpoint", "explain pragma foreign_keys = 0", "pragma table_info(f(1))", "pragma",
	})
}
