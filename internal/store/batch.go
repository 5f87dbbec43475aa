package store

import (
	"slices"
	"strings"
)

// pendingWrites is what a transaction has yet to write, so that the updates which share a commit share statements too.
// Each part is written by the commit, and before any statement that names its table.
type pendingWrites struct {
	batches []batch
	tallies []DailyCount
	// uses counts new uses by answer.
	uses map[int64]int
	// replies wait for the commit alone, since [Tx.Reply] looks here first.
	replies map[string]Reply
}

// An insert takes no further row past either bound. SQLite copies all of a statement's values into its own limited memory.
const (
	rowsPerInsert  = 64
	bytesPerInsert = 1 << 20
)

// A batch is rows that wait to go into a table in one statement.
type batch struct {
	table      string
	rows, size int
	values     []any
}

func (tx *Tx) bufferInsert(table string, row ...any) error {
	tx.tainted = true
	i := slices.IndexFunc(tx.batches, func(b batch) bool { return b.table == table })
	if i < 0 {
		i = len(tx.batches)
		tx.batches = append(tx.batches, batch{table: table})
	}
	b := &tx.batches[i]
	b.rows, b.size, b.values = b.rows+1, b.size+sizeOf(row), append(b.values, row...)
	if b.rows < rowsPerInsert && b.size < bytesPerInsert {
		return nil
	}
	return tx.flushBefore(table)
}

// flushBefore writes what waits, as far as a statement could see or keep it.
func (tx *Tx) flushBefore(statement string) error {
	due := func(table string) bool { return statement == commitStatement || strings.Contains(statement, table) }
	for i, b := range tx.batches {
		if b.rows > 0 && due(b.table) {
			tx.batches[i] = batch{table: b.table}
			if err := tx.insert(b.table, len(b.values)/b.rows, b.values, ""); err != nil {
				return err
			}
		}
	}
	if tallies := tx.tallies; tallies != nil && due("tallies") {
		tx.tallies = nil
		if err := tx.addDailyCounts(tallies); err != nil {
			return err
		}
	}
	if uses := tx.uses; uses != nil && due("answers") {
		tx.uses = nil
		if err := tx.addUses(uses); err != nil {
			return err
		}
	}
	if replies := tx.replies; replies != nil && statement == commitStatement {
		tx.replies = nil
		return tx.addReplies(replies)
	}
	return nil
}

// insert adds rows of that many columns, a few dozen to a statement.
func (tx *Tx) insert(table string, columns int, values []any, onConflict string) error {
	row := "(?" + strings.Repeat(",?", columns-1) + ")"
	for len(values) > 0 {
		end := 0
		for size := 0; end < min(len(values), columns*rowsPerInsert) && size < bytesPerInsert; end += columns {
			size += sizeOf(values[end : end+columns])
		}
		if err := tx.exec("INSERT INTO "+table+" VALUES "+row+strings.Repeat(","+row, end/columns-1)+onConflict, values[:end]...); err != nil {
			return err
		}
		values = values[end:]
	}
	return nil
}
