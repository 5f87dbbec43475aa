package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A backup is JSON lines: a header, each table's name and columns followed by its rows
// as arrays, and a trailer with the SHA-256 of all before it. It reads the same on every engine.
type backupLine struct {
	Backup  int      `json:"precedentBackup,omitzero"`
	Table   string   `json:"table,omitempty"`
	Columns []string `json:"columns,omitempty"`
	SHA256  []byte   `json:"sha256,omitempty"`
}

// ErrBadBackup is a file that [Tx.Import] cannot trust.
var ErrBadBackup = errors.New("the backup cannot be imported")

const (
	// maxBackupLine is well above the largest row that the limits on a call allow.
	maxBackupLine = 256 << 20
	backupBuffer  = 256 << 10
)

// tables returns the names that the migrations create, so that a new table cannot be left out of backups.
func tables() (names []string, version int, err error) {
	scripts, err := migrations()
	for _, match := range regexp.MustCompile(`CREATE TABLE (\w+)`).FindAllStringSubmatch(strings.Join(scripts, "\n"), -1) {
		names = append(names, match[1])
	}
	return names, len(scripts), err
}

// blankRow returns a table's column names, and a pointer for each that fits its type.
func (tx *Tx) blankRow(table string) (columns []string, row []any, err error) {
	err = tx.query("SELECT * FROM "+table+" LIMIT 0", nil, func(rows *sql.Rows) error {
		types, err := rows.ColumnTypes()
		for _, column := range types {
			columns = append(columns, column.Name())
			switch column.DatabaseTypeName() {
			case "TEXT":
				row = append(row, new(string))
			case "BLOB", "BYTEA":
				row = append(row, new([]byte))
			default:
				row = append(row, new(int64))
			}
		}
		return err
	})
	return columns, row, err
}

// Export writes the whole store, as of one instant.
func (tx *Tx) Export(w io.Writer) error {
	tx.noTimeout = true
	names, version, err := tables()
	if err != nil {
		return err
	}
	sum, buffered := sha256.New(), bufio.NewWriterSize(w, backupBuffer)
	summed := io.MultiWriter(buffered, sum)
	lines := jsontext.NewEncoder(summed)
	var line []byte
	writeRow := func(row []any) (err error) {
		if line, err = appendRow(line[:0], row); err == nil {
			_, err = summed.Write(line)
		}
		return err
	}
	if err := json.MarshalEncode(lines, backupLine{Backup: version}); err != nil {
		return err
	}
	for _, table := range names {
		columns, row, err := tx.blankRow(table)
		if err != nil {
			return err
		}
		if err := json.MarshalEncode(lines, backupLine{Table: table, Columns: columns}); err != nil {
			return err
		}
		if err := tx.query("SELECT * FROM "+table+" ORDER BY 1, 2", nil, func(rows *sql.Rows) (err error) {
			for err == nil && rows.Next() {
				if err = rows.Scan(row...); err == nil {
					err = writeRow(row)
				}
			}
			return err
		}); err != nil {
			return err
		}
	}
	return errors.Join(json.MarshalEncode(lines, backupLine{SHA256: sum.Sum(nil)}), buffered.Flush())
}

// Import fills an empty store from a backup, and verifies its audit chain. It returns the chain's head.
func (tx *Tx) Import(r io.Reader) (Head, error) {
	tx.noTimeout = true
	defer func() {
		tx.noTimeout = false
		tx.txCache = txCache{}
		tx.askedLoaded = false
		tx.replyRows = replyRows{}
	}()
	if head, err := tx.Head(); err != nil {
		return Head{}, err
	} else if head.ID != 0 {
		return Head{}, fmt.Errorf("%w: this store is not empty; import into a new one", ErrBadBackup)
	}
	in := importer{tx: tx, sum: sha256.New()}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, backupBuffer), maxBackupLine)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if err := in.read(line); err != nil {
			return Head{}, fmt.Errorf("%w: line %d: %w", ErrBadBackup, number, err)
		}
		in.sum.Write(line)
		in.sum.Write([]byte("\n"))
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return Head{}, fmt.Errorf("%w: a line is larger than the limit of %d MiB", ErrBadBackup, maxBackupLine>>20)
	} else if !in.ended || lines.Err() != nil {
		return Head{}, errors.Join(fmt.Errorf("%w: it is cut short", ErrBadBackup), lines.Err())
	}
	if err := tx.flushBefore(commitStatement); err != nil {
		return Head{}, fmt.Errorf("%w: %w", ErrBadBackup, err)
	}
	return tx.VerifyChain(Head{})
}

type importer struct {
	tx             *Tx
	started, ended bool
	table          string
	rows           rowParser
	// sum covers the lines so far.
	sum hash.Hash
}

func (in *importer) read(line []byte) error {
	if in.ended {
		return errors.New("there is text after its end")
	} else if line[0] == '[' && in.table != "" {
		return in.readRow(line)
	}
	names, version, err := tables()
	if err != nil {
		return err
	}
	var marker backupLine
	switch err := json.Unmarshal(line, &marker, json.RejectUnknownMembers(true)); {
	case err != nil || (marker.Backup == 0) == !in.started:
		return errors.New("it is not what precedent export writes")
	case !in.started && (marker.Backup < 1 || marker.Backup > version):
		return fmt.Errorf("it has format %d, and this version imports formats 1 to %d", marker.Backup, version)
	case !in.started:
		in.started = true
		return nil
	case marker.SHA256 != nil:
		in.ended = bytes.Equal(marker.SHA256, in.sum.Sum(nil))
		if !in.ended {
			return errors.New("its checksum does not match, so it was changed or damaged")
		}
		return nil
	case !slices.Contains(names, marker.Table):
		return fmt.Errorf("there is no table %.40q", marker.Table)
	}
	columns, blank, err := in.tx.blankRow(marker.Table)
	in.table = marker.Table
	in.rows.blank = blank
	if err == nil && !slices.Equal(columns, marker.Columns) {
		return fmt.Errorf("the table %s has other columns", marker.Table)
	}
	return err
}

func (in *importer) readRow(line []byte) error {
	row, err := in.rows.parse(line)
	if err != nil {
		return err
	}
	return in.tx.bufferInsert(in.table, row...)
}
