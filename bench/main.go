// Command bench measures Precedent beside other engines, and prints Markdown. It needs Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/precedent/precedent/bench/internal/commands"
	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/report"
	"github.com/precedent/precedent/bench/internal/serving"
)

var sections = map[string]func(context.Context, *process.BuildEnv) (*report.Report, error){
	"kernel": measureKernel, "admission": measureAdmission, "hook": measureHook, "http": serving.Measure,
	"gateway": measureGateway, "replay": measureReplay, "storage": measureStorage, "commands": commands.Measure,
}

func main() {
	only := flag.String("only", "kernel,admission,hook,http,gateway,replay,storage,commands", "the sections to run, with commas between")
	write := flag.Bool("write", false, "also rewrite those sections' tables in docs/benchmarks.md")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // so that a second interrupt ends the run at once
	if err := run(ctx, strings.Split(*only, ","), *write); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string, write bool) error {
	for _, name := range names {
		if sections[name] == nil {
			return fmt.Errorf("there is no section %q: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(sections)), ", "))
		}
	}
	w, err := process.NewBuildEnv(ctx)
	if err != nil {
		return err
	}
	defer os.RemoveAll(w.Dir)
	publish := func(name, text string) error {
		fmt.Printf("## %s\n\n%s\n", name, text)
		if !write {
			return nil
		}
		return rewriteSection(filepath.Join(w.Root, "docs/benchmarks.md"), name, text)
	}
	machine, err := describeMachine()
	if err != nil {
		return err
	}
	if err := publish("machine", machine); err != nil {
		return err
	}
	for _, name := range names {
		start := time.Now()
		r, err := sections[name](ctx, w)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := publish(name, r.String()); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "%s took %s\n", name, report.FormatDuration(time.Since(start)))
	}
	return nil
}

func describeMachine() (string, error) {
	info, err := os.ReadFile("/proc/cpuinfo")
	processor := runtime.GOARCH
	if found := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); found != nil {
		processor = string(found[1])
	}
	return fmt.Sprintf("Measured on %d cores (%s) under Linux, with %s.\n", runtime.NumCPU(), processor, runtime.Version()), err
}

func rewriteSection(path, name, text string) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page, err := report.ReplaceSection(string(old), name, text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.WriteFile(path, []byte(page), 0o644)
}
