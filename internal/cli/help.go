package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// hideBoolFlagValues removes "[=true|false]" from the help of every boolean flag.
func hideBoolFlagValues(root *cobra.Command) {
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Value.Type() == "bool" {
				f.Value = boolFlagValue{f.Value}
				f.NoOptDefVal = ""
			}
		})
		return usage(cmd)
	})
}

type boolFlagValue struct{ pflag.Value }

func (boolFlagValue) Type() string { return "" }
