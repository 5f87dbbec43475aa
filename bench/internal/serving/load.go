package serving

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/precedent/precedent/bench/internal/process"
)

// An exchange is a request as sent on the wire, and text that the right reply contains.
// Requests are encoded beforehand, so that the load takes little of the CPU that it measures.
type exchange struct{ request, want []byte }

func newPostExchange[Body any](address, path, token string, body Body, want string) (exchange, error) {
	encoded, err := json.Marshal(body)
	if token != "" {
		token = "Authorization: Bearer " + token + "\r\n"
	}
	return exchange{fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\n%sContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		path, address, token, len(encoded), encoded), []byte(want)}, err
}

// A benchServer is a running server and the load for it.
type benchServer struct {
	name, address string
	server        *process.Server
	exchanges     []exchange
	// keyed sends each request under an idempotency key of its own, as the Go client does.
	keyed bool
	// logged counts the decisions in the server's log.
	logged func() (int, error)
}

// A round is one period of load on one server.
type round struct {
	// latencies are sorted.
	latencies    []time.Duration
	elapsed, cpu time.Duration
}

func (c *benchServer) runLoad(connections int, length time.Duration) (round, error) {
	cpuBefore, err := c.server.CPUTime()
	if err != nil {
		return round{}, err
	}
	latencies, errs := make([][]time.Duration, connections), make([]error, connections)
	start := time.Now()
	var senders sync.WaitGroup
	for i := range connections {
		senders.Go(func() { latencies[i], errs[i] = c.send(i*len(c.exchanges)/connections, start.Add(length)) })
	}
	senders.Wait()
	r := round{elapsed: time.Since(start), latencies: slices.Concat(latencies...)}
	slices.Sort(r.latencies)
	cpuAfter, err := c.server.CPUTime()
	r.cpu = cpuAfter - cpuBefore
	return r, errors.Join(append(errs, err)...)
}

// send makes requests on one connection, each after the last reply, and checks every reply.
func (c *benchServer) send(next int, until time.Time) (latencies []time.Duration, err error) {
	conn, err := net.Dial("tcp", c.address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := conn.SetDeadline(until.Add(30 * time.Second)); err != nil {
		return nil, err
	}
	replies, body := bufio.NewReader(conn), new(bytes.Buffer)
	var request []byte
	for sent := time.Now(); sent.Before(until); next++ {
		e := c.exchanges[next%len(c.exchanges)]
		request = append(request[:0], e.request...)
		if c.keyed {
			line, rest, _ := bytes.Cut(e.request, []byte("\n"))
			request = fmt.Appendf(request[:0], "%s\nIdempotency-Key: %x\r\n%s", line, rand.Uint64(), rest)
		}
		if _, err := conn.Write(request); err != nil {
			return nil, err
		}
		response, err := http.ReadResponse(replies, nil)
		if err != nil {
			return nil, err
		}
		body.Reset()
		_, err = body.ReadFrom(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil {
			return nil, err
		}
		if response.StatusCode != http.StatusOK || !bytes.Contains(body.Bytes(), e.want) {
			return nil, fmt.Errorf("%s answered %s %s, want %s", c.name, response.Status, body, e.want)
		}
		now := time.Now()
		latencies = append(latencies, now.Sub(sent))
		sent = now
	}
	return latencies, nil
}
