// Matcher is an external matcher that compares embeddings. It reads one query on stdin, finds
// the precedent nearest in meaning to the request, and proposes to answer the same way.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
)

var (
	baseURL   = flag.String("url", "https://api.openai.com/v1", "base `address` of an OpenAI-compatible API")
	model     = flag.String("model", "text-embedding-3-small", "embedding model")
	threshold = flag.Float64("threshold", 0.9, "least cosine similarity at which two requests count as alike")
	plainHTTP = flag.Bool("allow-plain-http", false, "send the key and the requests unencrypted to another machine")
)

type capability struct {
	Resource struct {
		Namespace string   `json:"namespace"`
		Path      []string `json:"path"`
	} `json:"resource"`
	Actions []string `json:"actions"`
	Scope   string   `json:"scope"`
}

type request struct {
	ID           string
	Capabilities []capability
}

func (r request) text() string {
	var lines []string
	for _, c := range r.Capabilities {
		lines = append(lines, strings.Join(c.Actions, ",")+" "+c.Resource.Namespace+" "+strings.Join(c.Resource.Path, " "))
	}
	return strings.Join(lines, "\n")
}

func main() {
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatal("the query goes on stdin")
	}
	if err := buildProposal(); err != nil {
		log.Fatal(err)
	}
}

func buildProposal() error {
	var query struct {
		Request    request
		Precedents []struct {
			Request request
			Outcome string
		}
	}
	if err := json.NewDecoder(os.Stdin).Decode(&query); err != nil {
		return err
	}
	texts := []string{query.Request.text()}
	for _, p := range query.Precedents {
		texts = append(texts, p.Request.text())
	}
	vectors, err := fetchEmbeddings(texts)
	if err != nil {
		return err
	}
	nearest, best := -1, *threshold
	for i, p := range query.Precedents {
		if score := cosineSimilarity(vectors[0], vectors[i+1]); score > best || (score == best && p.Outcome == "refused") {
			nearest, best = i, score
		}
	}
	if nearest < 0 {
		return nil
	}
	p, proposed := query.Precedents[nearest], map[string]any{"allowed": false}
	if p.Outcome == "approved" {
		proposed = map[string]any{"allowed": true, "capabilities": query.Request.Capabilities}
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"citedRequestIds": []string{p.Request.ID}, "proposed": proposed})
}

// fetchEmbeddings returns one vector for each text, all of one length. The gate enforces the timeout.
func fetchEmbeddings(texts []string) ([][]float64, error) {
	body, encodeErr := json.Marshal(map[string]any{"model": *model, "input": texts})
	post, err := http.NewRequest(http.MethodPost, strings.TrimSuffix(*baseURL, "/")+"/embeddings", bytes.NewReader(body))
	if err = cmp.Or(encodeErr, err); err != nil {
		return nil, err
	}
	if post.URL.Scheme != "https" && !*plainHTTP && !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, post.URL.Hostname()) {
		return nil, errors.New("plain http would expose the key and the requests; use https, or pass -allow-plain-http if you trust the network")
	}
	post.Header.Set("Content-Type", "application/json")
	if key := os.Getenv("OPENAI_API_KEY"); key != "" {
		post.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		Data []struct {
			Index     int
			Embedding []float64
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || len(reply.Data) != len(texts) {
		return nil, errors.Join(fmt.Errorf("the API answered %s with %d vectors, want %d", response.Status, len(reply.Data), len(texts)), err)
	}
	vectors := make([][]float64, len(texts))
	for _, d := range reply.Data {
		if d.Index < 0 || d.Index >= len(texts) || vectors[d.Index] != nil || len(d.Embedding) != len(reply.Data[0].Embedding) {
			return nil, errors.New("the API's vectors do not match the texts")
		}
		vectors[d.Index] = d.Embedding
	}
	return vectors, nil
}

func cosineSimilarity(a, b []float64) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab += a[i] * b[i]
		aa += a[i] * a[i]
		bb += b[i] * b[i]
	}
	return ab / math.Sqrt(aa*bb)
}
