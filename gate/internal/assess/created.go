package assess

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/toolcall/need"
)

// An allowed write may never have happened, and a person may have replaced the file since. So a file
// is the agent's only if it was last modified between these bounds around the agent's last allowed write.
const (
	maxTimestampError = 2 * time.Second
	maxWriteDelay     = 10 * time.Minute
)

func (c *Call) buildFileKey(n *decision.Need) []byte {
	scope := &c.Input.Context
	parts := []string{scope.NamespaceID, scope.Owner.ID, scope.Actor.ID, scope.Purpose, c.Reading.Checkout}
	sum := sha256.Sum256(normalize.AppendQuoted(nil, slices.Concat(parts, n.Capability.Resource.Path)...))
	return sum[:]
}

// isAgentsFile reports whether the agent created the file of n, and nobody has changed it since.
func (c *Call) isAgentsFile(n *decision.Need) (isAgents, isRecorded bool, err error) {
	writtenAt, err := c.Txn.Tx.FindCreatedFile(c.buildFileKey(n))
	if err != nil || writtenAt == 0 {
		return false, false, err
	}
	delay := n.File.ModifiedAt.Sub(writtenAt.Time())
	return -maxTimestampError <= delay && delay <= maxWriteDelay, true, nil
}

// restateCreatedFiles gives the deletion of each file that the agent created its equivalent capability.
func (c *Call) restateCreatedFiles() error {
	for i := range c.Input.Needs {
		n := &c.Input.Needs[i]
		if n.File == nil || n.Action() != need.Delete {
			continue
		}
		isAgents, _, err := c.isAgentsFile(n)
		if err != nil {
			return err
		}
		if isAgents {
			n.Equivalents = append(n.Equivalents, n.RestateAsCreated())
		}
	}
	return nil
}

// recordCreatedFiles updates which files are the agent's, for a call that is about to run.
func (c *Call) recordCreatedFiles() error {
	for i := range c.Input.Needs {
		n := &c.Input.Needs[i]
		if n.File == nil {
			continue
		}
		isAgents, isRecorded, err := c.isAgentsFile(n)
		switch {
		case err != nil:
		case n.Action() == need.Write && (isAgents || n.File.ModifiedAt.IsZero()):
			err = c.Txn.Tx.SaveCreatedFile(c.buildFileKey(n), c.Txn.NowStored())
		case isRecorded:
			err = c.Txn.Tx.DeleteCreatedFile(c.buildFileKey(n))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
