package main

import (
	"context"
	"fmt"

	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/report"
	"github.com/precedent/precedent/bench/internal/stores"
)

func measureStorage(ctx context.Context, w *process.BuildEnv) (*report.Report, error) {
	r := report.New("Automatic call", "Bytes added")
	for _, kind := range []struct{ name, tool, input string }{
		{"Writing a file", "Write", `{"file_path":"internal/orders/file%d.go","content":"package orders"}`},
		{"One command", "Bash", `{"command":"go test ./internal/part%d"}`},
		{"A lookup tool", "get_order", `{"order":%d}`},
		{"Two commands in a line", "Bash", `{"command":"go vet ./internal/part%[1]d && go test ./internal/part%[1]d"}`},
	} {
		s, err := stores.CreateFresh(ctx, w.Dir)
		if err != nil {
			return nil, err
		}
		each, err := s.MeasureGrowth(ctx, kind.tool, kind.input)
		if err != nil {
			return nil, err
		}
		r.AddRow(kind.name, fmt.Sprint(each))
	}
	return r, nil
}
