// Precedent remembers what people decided about an agent's tool calls, and answers repeats for them.
package main

import (
	"os"

	"github.com/precedent/precedent/internal/cli"
)

func main() { os.Exit(cli.Main()) }
