package function_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/precedent/precedent/toolcall/internal/function"
	"github.com/precedent/precedent/toolcall/internal/workspace"
)

func TestReaderSpansProjectFiles(t *testing.T) {
	f := newFixture(t, nil)
	newURLInput := func(path string) string { return `{"uri":"file://` + f.home + path + `"}` }
	f.runScenarios([][]string{
		{`read_file {"path":"src/a.go"}`, `+{"path":"b.go","tail":2}`, `-{"path":".env"}`, `-{"path":"../b.go"}`, `-{"path":"link/config"}`,
			`-{"path":"/etc/hosts"}`, `-{"path":"b.go","host":"a.example"}`, `-{"path":"b.go","repo":"other"}`},
		{`read_file {"path":"~/a.txt"}`, `-{"path":"~/b.txt"}`, `-{"path":"src/a.go"}`},
		{`get_contents {"owner":"a","repo":"b","path":"x.go"}`, `+{"owner":"a","repo":"b","path":"y/z.go","ref":"v1"}`,
			`-{"owner":"a","repo":"c","path":"x.go"}`, `-{"owner":"c","repo":"b","path":"x.go"}`, `-{"owner":"a","repo":"b","path":".env"}`},
		{`read_files {"paths":["a","b"]}`, `+{"paths":["src/c"]}`, `-{"paths":["a","../c"]}`, `-{"paths":["a",".env"]}`,
			`-{"paths":["a","https://a.example"]}`, `-{"paths":["*"]}`, `-{"paths":"<any files in this project>"}`},
		{`read_files {}`, `-{"paths":["a"]}`},
		{`getDiagnostics ` + newURLInput("/app/a.go"), `+` + newURLInput("/app/src/b.go"), `-` + newURLInput("/b.go"),
			`-` + newURLInput("/app/link/config"), `-` + newURLInput("/app/%2e%2e/b.go"), `-` + newURLInput("/app/.env")},
		{`hover {"filePath":"src/a.go","line":1}`, `+{"filePath":"src/b.go","line":2}`},
		{`get_value {"path":"team/a"}`, `-{"path":"team/b"}`},
		{`get_screenshot {"path":"src/a.go"}`, `-{"path":"src/b.go"}`},
		{`get_file {"id":1,"output_path":"a.txt"}`, `-{"id":1,"output_path":"b.txt"}`},
		{`fetch_file {"url":"https://a.example","path":"a.txt"}`, `-{"url":"https://a.example","path":"b.txt"}`},
		{`ast_search {"path":"src","pattern":"open($A)"}`, `+{"path":"src","pattern":"close($B);"}`, `-{"path":"src","pattern":"a","script":"b"}`},
		{`ast_search {"path":"src","pattern":"a"}`, `-{"path":"src","pattern":"open($A)"}`},
	})
}

func TestPathIsResolvedFromDirectoryArgument(t *testing.T) {
	f := newFixture(t, nil)
	if err := os.Symlink(f.home, filepath.Join(f.home, "app", "src", "home")); err != nil {
		t.Fatal(err)
	}
	f.runScenarios([][]string{
		{`read_file {"dir":"src","file":"a.go"}`, `+{"dir":"docs","file":"b.md"}`, `-{"dir":"src","file":"home/diary.txt"}`},
	})
}

func TestOnlyReadersSpanOtherWorktrees(t *testing.T) {
	f := newFixture(t, nil)
	checkout := filepath.Join(f.home, "app")
	f.place = workspace.Find(workspace.Options{Home: filepath.FromSlash(f.home)}, checkout, checkout)
	f.place.SetWorktrees([]string{filepath.Join(f.home, "fix")})
	f.runScenarios([][]string{
		{`read_file {"path":"a.md"}`, `+{"path":"../fix/b.md"}`, `-{"path":"../fix/.env"}`, `-{"path":"../other/b.md"}`},
		{`read_files {"paths":["a.md"]}`, `+{"paths":["a.md","../fix/b.md"]}`},
		{`get_file {"output_path":"a.md"}`, `-{"output_path":"../fix/a.md"}`},
		{`write_file {"path":"a.md","content":"One thing"}`, `-{"path":"../fix/a.md","content":"One thing"}`},
	})
}

func TestReaderNames(t *testing.T) {
	f := newFixture(t, nil)
	for tool, step := range map[string]string{
		"pull_request_read": "+", "merge_request_list": "+", "lsp_diagnostics": "+", "document_symbols": "+", "definition": "+",
		"resolve_package_id": "+", "sequential_thinking": "+",
		"pull_request_write": "-", "pull_request_merge_check": "-", "merge_request": "-",
		"request_review": "-", "fix_diagnostics": "-", "rename_symbol": "-", "resolve_ticket": "-", "code": "-",
	} {
		f.runScenarios([][]string{{tool + ` {"id":1}`, step + `{"id":2}`}})
	}
	f.runScenarios([][]string{
		{`query_docs {"query":"how do hooks work"}`, `+{"query":"what is a route"}`, `-{"query":"DELETE FROM docs"}`},
		{`definition {"symbolName":"Server.start"}`, `+{"symbolName":"Client.stop"}`, `-{"symbolName":"a.example/b"}`,
			`-{"symbolName":"Server.start","symbol_server":"a.example"}`},
		{`mcp__postgres__query_docs {"query":"one thing"}`, `-{"query":"vacuum"}`},
	})
}

func TestReadOnlyQueriesShareWidth(t *testing.T) {
	newFixture(t, nil).runScenarios([][]string{
		{`execute_sql {"db":"a","query":"select 1"}`, `+{"db":"a","query":"with t as (select 1) select * from t"}`,
			`-{"db":"b","query":"select 1"}`, `-{"db":"a","query":"select 1","role":"admin"}`, `-{"db":"a","query":"update t set a = 1"}`,
			`-{"db":"a","query":"select 1; drop table t"}`, `-{"db":"a","query":"select pg_terminate_backend(1)"}`,
			`-{"db":"a","query":"select 1","sql":"vacuum"}`, `-{"db":"a"}`},
		{`query {"sql":"select 1"}`, `+{"sql":"select a from b"}`, `-{"sql":"insert into a values (1)"}`},
		{`execute_sql {"query":"update t set a = 1"}`, `-{"query":"select 1"}`},
		{`apply_migration {"sql":"select 1"}`, `-{"sql":"select 2"}`},
		{`run_query {"query":"select 1"}`, `-{"query":"with 1 as a match n remove n.a"}`},
	})
}

func TestDescribeReaderWidths(t *testing.T) {
	f := newFixture(t, nil)
	for text, expected := range map[string]string{
		`read_file {"path":"a"}`:            "call read_file with path anywhere in this project and any other plain arguments",
		`read_file {"path":"a","repo":"b"}`: "call read_file with repo=b, path anywhere in it and any other plain arguments",
		`read_files {"paths":["a"]}`:        "call read_files with paths=<any files in this project> and any other plain arguments",
		`query {"db":"a","sql":"select 1"}`: "call query with db=a and any SQL that only reads",
	} {
		n := f.analyzeNeeds(parseCall(text))[0]
		if actual := function.Describe(n.Widths()[n.Suggested].Capability); actual != expected {
			t.Errorf("%s: description is %q, expected %q", text, actual, expected)
		}
	}
}
