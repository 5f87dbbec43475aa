package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/atomicfile"
	"github.com/precedent/precedent/internal/terminal"
	"github.com/spf13/cobra"
)

const standardStream = "-"

func newExportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export [FILE]",
		Short: "Back up the whole store",
		Long: `Write the whole store, every namespace and the audit log, as of one instant. Agents may go on
working meanwhile. FILE must be new, and only you can read it. With - or no FILE, write to stdout.

Keep a backup as private as the store. It excludes config.toml and the gateway's mcp directory.`,
		Example: `  precedent export backup.jsonl
  precedent export - | gzip > backup.jsonl.gz`,
		Args:              requireArgCount(0, 1, "at most one file"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: withStore(func(in *invocation, store *gate.Gate) error {
			if len(in.args) == 0 && terminal.IsTerminal(in.cmd.OutOrStdout()) {
				return usagef("name a file to write, or send stdout to one")
			}
			if len(in.args) == 0 || in.args[0] == standardStream {
				return store.Export(in.ctx, in.cmd.OutOrStdout())
			}
			path := in.args[0]
			err := atomicfile.Create(path, func(tempFile *os.File) error { return store.Export(in.ctx, tempFile) })
			if errors.Is(err, os.ErrExist) {
				return fmt.Errorf("%s exists, and was left as it is; choose another name, or remove it", path)
			}
			if _, gone := os.Stat(filepath.Dir(path)); err != nil && errors.Is(gone, os.ErrNotExist) {
				return fmt.Errorf("cannot write %s: its directory does not exist", path)
			} else if err != nil {
				return fmt.Errorf("cannot write %s: %w", path, err)
			}
			in.line("Exported the store to %s.", path)
			return nil
		}),
	}
}

func newImportCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:   "import FILE",
		Short: "Fill an empty store from a backup",
		Long: `Fill an empty store, SQLite or PostgreSQL, from what 'precedent export' wrote, and verify the
audit chain. It imports all or nothing. With -, read stdin.`,
		Example: `  PRECEDENT_HOME=~/restored precedent import backup.jsonl
  PRECEDENT_DB=postgres://db.example.com/precedent precedent import backup.jsonl`,
		Args:              requireArgCount(1, 1, "one file, or - for stdin"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: withRecreatedStore(func(in *invocation, store *gate.Gate) error {
			backup := in.cmd.InOrStdin()
			if in.args[0] != standardStream {
				file, err := os.Open(in.args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				backup = file
			}
			chain, err := store.Import(in.ctx, backup)
			return printResult(in, chain, err, func(chain gate.Chain) {
				in.line("Imported the backup.")
				in.printChain(chain)
			})
		}),
	})
}
