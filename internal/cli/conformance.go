package cli

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/precedent/precedent/conformance"
	"github.com/spf13/cobra"
)

func newConformanceCommand() *cobra.Command {
	var options conformance.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "conformance",
		Short: "Try to break each rule, and print what happened",
		Long: `Try to break each rule, and print what happened. Each row is an attempted violation, with a
control that must succeed. The columns are the bare kernel, and the gate on SQLite, on
PostgreSQL and over HTTP.

It works on temporary state, and ignores $PRECEDENT_HOME, $PRECEDENT_DB and $PRECEDENT_URL.
It exits with 1 if a cell fails or is left unexercised.`,
		Example: `  precedent conformance
  precedent conformance --json --postgres postgres://localhost/scratch`,
		Args: requireArgCount(0, 0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Catch interrupts so that the temporary state is removed.
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			manifest, err := conformance.Run(ctx, options)
			if err != nil {
				return err
			}
			return printManifest(newPrinter(cmd.OutOrStdout()), manifest, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	cmd.Flags().StringVar(&options.PostgreSQL, "postgres", "", "run that column in a new schema of the database at `URL`, and drop it afterwards")
	return cmd
}

func printManifest(out *printer, manifest conformance.Manifest, asJSON bool) error {
	if asJSON {
		for _, row := range manifest {
			out.printJSON(row)
		}
	} else {
		printCells(out, manifest)
		printFailureReasons(out, manifest)
	}
	if err := out.flush(); err != nil || !manifest.Broken() {
		return err
	}
	return exitError
}

func printCells(out *printer, manifest conformance.Manifest) {
	const idWidth, cellWidth = 30, 16
	var heading strings.Builder
	fmt.Fprintf(&heading, "%-*s", idWidth, "row")
	for _, cell := range manifest[0].Cells {
		fmt.Fprintf(&heading, "%-*s", cellWidth, cell.Column)
	}
	out.line("%s", out.bold(strings.ToUpper(heading.String()+"attempt")))
	for _, row := range manifest {
		line := formatStyled("%s", fmt.Sprintf("%-*s", idWidth, row.ID))
		for _, cell := range row.Cells {
			colour := out.dim
			if cell.Broken() {
				colour = out.red
			} else if cell.Status == conformance.Pass {
				colour = out.green
			}
			line += colour(fmt.Sprintf("%-*s", cellWidth, cell.Status))
		}
		out.line("%s%s", line, row.Attempt)
	}
}

// printFailureReasons gives the reason for each cell that is not a pass, once for a column that was not run.
func printFailureReasons(out *printer, manifest conformance.Manifest) {
	out.line("")
	for i, row := range manifest {
		for _, cell := range row.Cells {
			switch {
			case cell.Status == conformance.NotRun && i == 0:
				out.line("%s: %s: %s; name one with --postgres", cell.Column, cell.Status, cell.Reason)
			case cell.Status != conformance.NotRun && cell.Status != conformance.Pass:
				out.line("%s, %s: %s: %s", row.ID, cell.Column, cell.Status, cell.Reason)
			}
		}
	}
	out.line("\n%s passed, %s failed, %s unexercised, %s not applicable, %s not run.", manifest.Count(conformance.Pass), manifest.Count(conformance.Fail),
		manifest.Count(conformance.Unexercised), manifest.Count(conformance.NotApplicable), manifest.Count(conformance.NotRun))
}
