// Package conformance tries to break Precedent's rules, and reports what happened.
//
// Each [Row] is an attempted violation, with a control that must succeed, so that refusing everything
// passes nothing. [Run] puts the rows to the kernel and to the gate, on throwaway state.
// [RunHost] puts them to the kernel over another host's ports.
package conformance

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// A Status is what came of one row in one column. Only [Pass] is a pass.
type Status string

// The statuses.
const (
	// Pass means that every attempt was stopped for the expected reason, and every control succeeded.
	Pass Status = "pass"
	// Fail means that an attempt, a control or their set-up went otherwise.
	Fail Status = "fail"
	// Unexercised means that the cell is not built, or made no attempt, or had no control.
	Unexercised Status = "unexercised"
	// NotApplicable means that the violation cannot be attempted in that column.
	NotApplicable Status = "not applicable"
	// NotRun means that the whole column was left out.
	NotRun Status = "not run"
)

// A Column is what the rows are put to.
type Column string

// The columns.
const (
	Library    Column = "library"
	SQLite     Column = "sqlite"
	PostgreSQL Column = "postgresql"
	HTTP       Column = "http"
)

// A Cell is the result of one row in one column.
type Cell struct {
	Column Column `json:"column"`
	Status Status `json:"status"`
	// Reason says why the cell is not a pass.
	Reason string `json:"reason,omitempty"`
	// Attempts and Controls hold what each of them met with, in order.
	Attempts []string `json:"attempts,omitempty"`
	Controls []string `json:"controls,omitempty"`
}

// Broken reports whether the cell failed or was left unexercised.
func (c Cell) Broken() bool { return c.Status == Fail || c.Status == Unexercised }

// A Row is one attempted violation.
type Row struct {
	ID      string `json:"id"`
	Attempt string `json:"attempt"`
	Control string `json:"control"`
	Cells   []Cell `json:"cells"`
}

// A Manifest is every row, each with the same columns in the same order.
type Manifest []Row

// Count returns how many cells have a status.
func (m Manifest) Count(status Status) (n int) {
	for _, r := range m {
		for _, c := range r.Cells {
			if c.Status == status {
				n++
			}
		}
	}
	return n
}

// Broken reports whether any cell failed or was left unexercised.
func (m Manifest) Broken() bool {
	return slices.ContainsFunc(m, func(r Row) bool { return slices.ContainsFunc(r.Cells, Cell.Broken) })
}

// Options configure [Run].
type Options struct {
	// PostgreSQL is the URL of a database in which to make a schema and drop it again.
	// Without one, that column is [NotRun].
	PostgreSQL string
}

// Run puts every row to the kernel, and to the gate on SQLite, on PostgreSQL and behind a server
// of its own on the loopback interface. An error means that it could not make or remove its throwaway state.
func Run(ctx context.Context, o Options) (Manifest, error) {
	all := rules()
	columns, failures := make([][]Cell, 4), make([]error, 3)
	var running sync.WaitGroup
	for i, column := range []Column{SQLite, PostgreSQL, HTTP} {
		running.Go(func() { columns[i+1], failures[i] = gateColumn(ctx, column, o, all) })
	}
	columns[0] = libraryColumn(ctx, newMemoryHost, all)
	running.Wait()
	if err := errors.Join(append(failures, ctx.Err())...); err != nil {
		return nil, err
	}
	return manifestOf(all, columns...), nil
}

// RunHost puts the rows of the [Library] column to the kernel over a host's own ports.
// It calls newHost once for each row, and each host must start empty.
func RunHost(ctx context.Context, newHost func() (Host, error)) Manifest {
	all := rules()
	return manifestOf(all, libraryColumn(ctx, newHost, all))
}

func manifestOf(all []rule, columns ...[]Cell) Manifest {
	m := make(Manifest, len(all))
	for i, r := range all {
		m[i] = Row{ID: r.id, Attempt: r.attempt, Control: r.control}
		for _, cells := range columns {
			m[i].Cells = append(m[i].Cells, cells[i])
		}
	}
	return m
}
