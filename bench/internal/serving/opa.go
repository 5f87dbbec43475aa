package serving

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/precedent/precedent/bench/internal/peers"
	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/workload"
)

// startOPA runs OPA with no authentication and no access log, and its decision log going to a file that is never synced.
func startOPA(ctx context.Context, dir, program string, grants []workload.Grant, queries []workload.Query) (*benchServer, error) {
	policyFile, dataFile, filesErr := peers.WriteOPAFiles(dir, grants)
	address, err := process.FindFreeAddress()
	if err := errors.Join(filesErr, err); err != nil {
		return nil, err
	}
	c := &benchServer{name: "OPA, decision log not synced", address: address, exchanges: make([]exchange, len(queries))}
	for i, q := range queries {
		input := map[string]peers.OPAInput{"input": peers.NewOPAInput(q)}
		if c.exchanges[i], err = newPostExchange(address, "/v1/data/authz/allow", "", input, fmt.Sprint(`"result":`, q.Allowed)); err != nil {
			return nil, err
		}
	}
	c.logged = func() (int, error) { return countLines(c.server.Log, `"decision_id"`) }
	c.server, err = process.Serve(ctx, dir, "http://"+address+"/health", nil, program, "run", "--server", "--addr", address,
		"--skip-version-check", "--log-level=error", "--set=decision_logs.console=true", "--optimize-store-for-read-speed", policyFile, dataFile)
	return c, err
}

func countLines(path, holding string) (count int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		if bytes.Contains(lines.Bytes(), []byte(holding)) {
			count++
		}
	}
	return count, lines.Err()
}
