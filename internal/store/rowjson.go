package store

import (
	"bytes"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"strconv"
)

// appendRow appends a line of a backup. The row is as [Tx.blankRow] makes it.
func appendRow(line []byte, row []any) (_ []byte, err error) {
	before := byte('[')
	for _, cell := range row {
		line = append(line, before)
		before = ','
		switch cell := cell.(type) {
		case *string:
			if line, err = jsontext.AppendQuote(line, *cell); err != nil {
				return nil, err
			}
		case *[]byte:
			line = append(base64.StdEncoding.AppendEncode(append(line, '"'), *cell), '"')
		case *int64:
			line = strconv.AppendInt(line, *cell, 10)
		}
	}
	return append(line, "]\n"...), nil
}

var (
	errRowSchemaMismatch  = errors.New("the row does not fit its table")
	errColumnTypeMismatch = errors.New("a value does not fit its column")
)

// A rowParser reads the lines that [appendRow] writes.
type rowParser struct {
	cells jsontext.Decoder
	// blank has a pointer for each column of the table.
	blank []any
}

// parse goes cell by cell, so that a row of millions is refused before it is held.
func (p *rowParser) parse(line []byte) ([]any, error) {
	p.cells.Reset(bytes.NewBuffer(line))
	_, _ = p.cells.ReadToken() // The caller saw the bracket.
	row := make([]any, len(p.blank))
	for i, cell := range p.blank {
		if err := json.UnmarshalDecode(&p.cells, cell); err != nil {
			if _, misfit := errors.AsType[*json.SemanticError](err); misfit {
				return nil, errColumnTypeMismatch
			}
			return nil, errRowSchemaMismatch
		}
		switch cell := cell.(type) {
		case *string:
			row[i] = *cell
		case *[]byte:
			row[i] = *cell
			*cell = nil
		case *int64:
			row[i] = *cell
		}
	}
	if end, err := p.cells.ReadToken(); err != nil || end.Kind() != ']' || p.cells.InputOffset() != int64(len(line)) {
		return nil, errRowSchemaMismatch
	}
	return row, nil
}
