package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/kernel"
	"github.com/spf13/cobra"
)

func newEvalCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "eval",
		Short: "Run cases through the bare kernel",
		Long: `Run cases through the bare kernel, with no state. Each line of stdin is a JSON case, and gets a line of stdout.

  {"op":"authorize", "context":…, "grants":[…], "usage":{GRANT: USES}, "request":OPERATION}
  {"op":"admit", "now":…, "proposal":…, "precedents":[…]}

A bad line gives {"error":…}, and the run goes on.`,
		Example: "  precedent eval < cases.jsonl",
		Args:    requireArgCount(0, 0, "no arguments; send the cases on stdin"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			out := newPrinter(cmd.OutOrStdout())
			for line, err := range strictjson.Lines(flushingReader{cmd.InOrStdin(), out}) {
				if err == nil {
					err = evaluateCase(cmd.Context(), line.Data, out)
				} else if !errors.Is(err, strictjson.ErrTooLarge) {
					return err
				}
				if err != nil {
					out.printJSON(map[string]string{"error": fmt.Sprintf("line %d: %v", line.Number, err)})
				}
			}
			return out.flush()
		},
	}
}

// A flushingReader flushes pending output before each read, so that a caller can work line by line.
type flushingReader struct {
	in  io.Reader
	out *printer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.out.flush(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}

func evaluateCase(ctx context.Context, data []byte, out *printer) error {
	var head struct {
		Op string `json:"op"`
	}
	if err := strictjson.DecodeOpen(data, &head); err != nil {
		return err
	}
	if err := rejectNulls(data); err != nil {
		return err
	}
	switch head.Op {
	case "authorize":
		decision, err := evalAuthorize(ctx, data)
		if err == nil {
			out.printJSON(decision)
		}
		return err
	case "admit":
		admission, err := evalAdmit(ctx, data)
		if err == nil {
			out.printJSON(admission)
		}
		return err
	}
	return errors.New(`op must be "authorize" or "admit"`)
}

// rejectNulls prevents null from being decoded as an absent bound. Only host metadata may contain null.
func rejectNulls(data []byte) error {
	for place := range strictjson.Nulls(data) {
		path := slices.Collect(place.Tokens())
		if i := slices.Index(path, "metadata"); i < 0 || i == len(path)-1 || path[i+1] == "autoDecided" {
			return fmt.Errorf("the value at %.120q is null; give it a value, or leave it out", place)
		}
	}
	return nil
}

// An evalDecision is a kernel decision plus the error from decoding its context or request.
type evalDecision struct {
	kernel.Decision
	Error string `json:"error,omitempty"`
}

func evalAuthorize(ctx context.Context, data []byte) (evalDecision, error) {
	var c struct {
		Op      string                   `json:"op"`
		Context orZero[kernel.Context]   `json:"context"`
		Grants  []kernel.Grant           `json:"grants"`
		Usage   map[string]int           `json:"usage"`
		Request orZero[kernel.Operation] `json:"request"`
	}
	err := strictjson.Decode(data, &c)
	for i := range c.Grants {
		err = cmp.Or(err, c.Grants[i].Validate())
	}
	for _, spent := range c.Usage {
		if spent < 0 && err == nil {
			err = errors.New("usage contains a negative count")
		}
	}
	if err != nil {
		return evalDecision{}, err
	}
	store := kernel.Memory{Grants: c.Grants, Spent: c.Usage}
	return evalDecision{store.Kernel().Authorize(ctx, c.Context.value, c.Request.value), cmp.Or(c.Context.fault, c.Request.fault)}, nil
}

// An orZero holds the zero value, which the kernel finds invalid, in place of one that cannot be decoded.
type orZero[T any] struct {
	value T
	fault string
}

func (o *orZero[T]) UnmarshalJSON(data []byte) error {
	if err := strictjson.Decode(data, &o.value); err != nil {
		*o = orZero[T]{fault: err.Error()}
	}
	return nil
}

func evalAdmit(ctx context.Context, data []byte) (kernel.Admission, error) {
	var c struct {
		Op         string             `json:"op"`
		Now        time.Time          `json:"now"`
		Proposal   strictProposal     `json:"proposal"`
		Precedents []kernel.Precedent `json:"precedents"`
	}
	if err := strictjson.Decode(data, &c); err != nil {
		return kernel.Admission{}, err
	} else if c.Now.IsZero() {
		return kernel.Admission{}, errors.New("now is missing")
	}
	for i := range c.Precedents {
		if err := c.Precedents[i].Validate(); err != nil {
			return kernel.Admission{}, fmt.Errorf("precedent %d: %w", i+1, err)
		}
	}
	store := kernel.Memory{Decisions: c.Precedents}
	return store.Kernel().Admit(ctx, kernel.Proposal(c.Proposal), c.Now), nil
}

// A strictProposal also refuses keys in another letter case, which the kernel's own decoder takes for the same key.
type strictProposal kernel.Proposal

func (p *strictProposal) UnmarshalJSON(data []byte) error {
	type fieldsOnly kernel.Proposal
	return cmp.Or(strictjson.Decode(data, new(fieldsOnly)), (*kernel.Proposal)(p).UnmarshalJSON(data))
}
