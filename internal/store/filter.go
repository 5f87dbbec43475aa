package store

import (
	"cmp"
	"slices"
	"strings"
)

// A Filter picks rows of one namespace. Its other fields match anything when empty.
type Filter struct {
	Namespace      string
	Owners         []string
	Agent, Purpose string
	// After and Before bound the ids, for paging.
	After, Before int64
	NewestFirst   bool
	Limit         int
	// MaxBytes, if set, ends a listing with the row that takes it to that size.
	MaxBytes int
	// Cut, if not nil, is set when that leaves rows out.
	Cut *bool
}

// A selection builds a WHERE clause. Only constants go into its text; values are bound.
type selection struct {
	conditions []string
	args       []any
}

func (s *selection) where(condition string, args ...any) {
	s.conditions = append(s.conditions, condition)
	s.args = append(s.args, args...)
}

func (s *selection) text() string { return " WHERE " + strings.Join(s.conditions, " AND ") }

func (s *selection) whereSet(column, value string) {
	if value != "" {
		s.where(column+" = ?", value)
	}
}

func (s *selection) whereIn[T any](column string, values []T) {
	if len(values) > 0 {
		marks, args := placeholders(values)
		s.where(column+" IN "+marks, args...)
	}
}

// placeholders pads a list to a power of two, so that few statements serve every length.
func placeholders[T any](values []T) (marks string, args []any) {
	size := 1
	for size < len(values) {
		size *= 2
	}
	args = make([]any, size)
	for i := range args {
		args[i] = values[min(i, len(values)-1)]
	}
	return "(?" + strings.Repeat(",?", size-1) + ")", args
}

// clause completes s with the filter, on the table with that alias.
func (s *selection) clause(alias string, f Filter) (string, []any) {
	s.where(alias+".namespace = ?", f.Namespace)
	s.whereIn(alias+".owner", f.Owners)
	s.whereSet(alias+".agent", f.Agent)
	s.whereSet(alias+".purpose", f.Purpose)
	if f.After > 0 {
		s.where(alias+".id > ?", f.After)
	}
	if f.Before > 0 {
		s.where(alias+".id < ?", f.Before)
	}
	order := " ORDER BY " + alias + ".id"
	if f.NewestFirst {
		order += " DESC"
	}
	limit := cmp.Or(int64(f.Limit), int64(Never))
	return s.text() + order + " LIMIT ?", append(s.args, limit)
}

// buildSizeLimitedClause is [selection.clause] with a limit that keeps to f.MaxBytes. Neither engine reads
// a text to learn its length, so size, an expression for a row's, is cheap.
func (tx *Tx) buildSizeLimitedClause(s *selection, table, alias, size string, f Filter) (clause string, args []any, err error) {
	clause, args = s.clause(alias, f)
	if f.MaxBytes == 0 {
		return clause, args, nil
	}
	var rows, total int64
	err = tx.queryEach(scalar[int64], func(size *int64) bool {
		fits := total < int64(f.MaxBytes)
		if fits {
			rows, total = rows+1, total+*size
		} else if f.Cut != nil {
			*f.Cut = true
		}
		return fits
	}, "SELECT "+size+" FROM "+table+" "+alias+clause, args...)
	args[len(args)-1] = rows
	return clause, args, err
}

// maxListed bounds the values bound to one IN list.
const maxListed = 256

// queryAllIn runs a query that ends in "IN " for every value, in as few statements as it can.
func (tx *Tx) queryAllIn[T, V any](columns func(*T) []any, query string, values []V, args ...any) ([]T, error) {
	var found []T
	for chunk := range slices.Chunk(values, maxListed) {
		marks, listed := placeholders(chunk)
		rows, err := tx.queryAll(columns, query+marks, slices.Concat(args, listed)...)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	return found, nil
}

// execIn is [Tx.queryAllIn] for a statement that returns no rows.
func (tx *Tx) execIn(statement string, ids []int64, args ...any) error {
	for chunk := range slices.Chunk(ids, maxListed) {
		marks, listed := placeholders(chunk)
		if err := tx.exec(statement+marks, slices.Concat(args, listed)...); err != nil {
			return err
		}
	}
	return nil
}
