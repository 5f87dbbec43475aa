package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const jsonFlag = "json"

// withJSONFlag gives a command its --json flag.
func withJSONFlag(c *cobra.Command) *cobra.Command {
	c.Flags().Bool(jsonFlag, false, "print JSON, one object a line")
	return c
}

// excludesAnnotation is the key of the annotation that [markExclusive] gives a flag.
const excludesAnnotation = "excludes"

// markExclusive makes it an error to give a flag beside any of the others.
func markExclusive(c *cobra.Command, name string, others ...string) {
	_ = c.Flags().SetAnnotation(name, excludesAnnotation, others) // It fails only for a flag that does not exist.
}

func checkFlags(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if i := slices.IndexFunc(f.Annotations[excludesAnnotation], cmd.Flags().Changed); i >= 0 {
			err = usagef("--%s and --%s cannot go together; keep one", f.Name, f.Annotations[excludesAnnotation][i])
		}
		// An unset shell variable must not choose a default, which may be wider than what was meant.
		if isEmpty(f.Value) {
			err = usagef("--%s is empty; give it a value, or leave it out", f.Name)
		}
	})
	return err
}

func isEmpty(v pflag.Value) bool {
	if list, ok := v.(pflag.SliceValue); ok {
		return len(list.GetSlice()) == 0 || slices.ContainsFunc(list.GetSlice(), isBlank)
	}
	return isBlank(v.String())
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// requireArgCount requires between minimum and maximum arguments, none of them blank.
func requireArgCount(minimum, maximum int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < minimum || len(args) > maximum || slices.ContainsFunc(args, isBlank) {
			return usagef("%s takes %s", cmd.Name(), what)
		}
		return nil
	}
}

func requireNoArgs() cobra.PositionalArgs { return requireArgCount(0, 0, "no arguments") }

// A positiveFlag is a count from 1 up. It is zero only when the flag was left out.
type positiveFlag int

func (f *positiveFlag) Type() string   { return "N" }
func (f *positiveFlag) String() string { return strconv.Itoa(int(*f)) }

func (f *positiveFlag) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return errors.New("want a whole number from 1 to 2147483647")
	}
	*f = positiveFlag(n)
	return nil
}

func (f *positiveFlag) orNil() *int {
	if *f == 0 {
		return nil
	}
	return new(int(*f))
}

type durationFlag struct{ *gate.Duration }

func (f durationFlag) Type() string          { return "DURATION" }
func (f durationFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }

func (f durationFlag) String() string {
	if *f.Duration == 0 {
		return ""
	}
	return f.Duration.String()
}

// projectFlags select a project, by a directory inside it or by a host-defined purpose.
type projectFlags struct{ directory, purpose string }

func (f *projectFlags) addTo(c *cobra.Command, directoryUsage string) {
	c.Flags().StringVar(&f.directory, "project", "", directoryUsage)
	c.Flags().StringVar(&f.purpose, "purpose", "", "a purpose that the host gave a `NAME`, in place of a project")
	markExclusive(c, "project", "purpose")
	_ = c.MarkFlagDirname("project") // It fails only for a flag that does not exist.
}

// resolve returns the purpose that the flags name, or nothing if both were left out.
func (f *projectFlags) resolve(in *invocation) (string, error) {
	if f.directory == "" {
		return f.purpose, nil
	}
	return in.resolveProject(f.directory)
}

// filterFlags are the filters that every listing accepts.
type filterFlags struct {
	agent       string
	projectFlag projectFlags
	limit       positiveFlag
}

func (f *filterFlags) addTo(c *cobra.Command) {
	f.addScopeTo(c)
	c.Flags().Var(&f.limit, "limit", "only the newest N, newest first")
}

func (f *filterFlags) addScopeTo(c *cobra.Command) {
	c.Flags().StringVar(&f.agent, "agent", "", "only the agent with this `NAME`")
	f.projectFlag.addTo(c, "only the project that this `FOLDER` is in")
}

func (f *filterFlags) resolve(in *invocation) (gate.Filter, error) {
	purpose, err := f.projectFlag.resolve(in)
	return gate.Filter{Agent: f.agent, Purpose: purpose, Limit: int(f.limit), NewestFirst: f.limit > 0}, err
}
