package stores

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// Copy copies a closed store into dir. The copy shares its projects.
func (s Store) Copy(dir string) (Store, error) {
	dir, err := os.MkdirTemp(dir, "copy")
	if err != nil {
		return Store{}, err
	}
	copied := Store{filepath.Join(dir, "state"), s.Home}
	return copied, os.CopyFS(copied.State, os.DirFS(s.State))
}

// A StoreFixture is an open store that creates a new record for each command to act on.
type StoreFixture struct {
	Store
	gate *gate.Gate
	made int
}

// Open returns a fixture for the store. The caller closes it.
func (s Store) Open(ctx context.Context) (*StoreFixture, error) {
	g, err := gate.Open(ctx, gate.Options{Home: s.State, UserHome: s.Home, Config: &gate.Config{Owner: owner}})
	return &StoreFixture{Store: s, gate: g}, err
}

// Close closes the store.
func (o *StoreFixture) Close() error { return o.gate.Close() }

// NewUncoveredCall returns a call that nothing covers.
func (o *StoreFixture) NewUncoveredCall() toolcall.Call {
	o.made++
	return o.newEditCall(fmt.Sprintf("new%d/file.go", o.made))
}

func (o *StoreFixture) newEditCall(file string) toolcall.Call {
	return toolcall.Call{Agent: agents[0], Cwd: o.Project(0), Tool: "Write", Input: fmt.Appendf(nil, `{"file_path":%q,"content":""}`, file)}
}

// NewCoveredReading returns a call that an answer covers, as an agent's machine reads it.
func (o *StoreFixture) NewCoveredReading() (toolcall.Reading, error) {
	return o.gate.Read(o.newTestCall(0))
}

// CreateQuestion opens a question.
func (o *StoreFixture) CreateQuestion(ctx context.Context) (string, error) {
	asked, err := o.gate.Check(ctx, o.NewUncoveredCall())
	return asked.Pending, err
}

// CreateAnswer approves a directory, and returns the question.
func (o *StoreFixture) CreateAnswer(ctx context.Context) (string, error) {
	return o.approve(ctx, o.NewUncoveredCall(), "folder")
}

func (o *StoreFixture) approve(ctx context.Context, call toolcall.Call, width string) (string, error) {
	asked, askErr := o.gate.Check(ctx, call)
	_, err := o.gate.Approve(ctx, asked.Pending, person, gate.Choice{Width: width})
	return asked.Pending, errors.Join(askErr, err)
}

// CreateSuggestion approves several sibling paths separately, and returns the first suggestion.
func (o *StoreFixture) CreateSuggestion(ctx context.Context) (string, error) {
	if err := o.approveSiblings(ctx); err != nil {
		return "", err
	}
	found, err := o.gate.Suggestions(ctx, gate.Filter{})
	if len(found) == 0 {
		return "", errors.Join(err, errors.New("nothing is suggested"))
	}
	return found[0].ID, err
}

func (o *StoreFixture) approveSiblings(ctx context.Context) error {
	o.made++
	for file := range 3 {
		if _, err := o.approve(ctx, o.newEditCall(fmt.Sprintf("habit%d/file%d.go", o.made, file)), "exact"); err != nil {
			return err
		}
	}
	return nil
}

// CreateGrant makes a standing grant that can be delegated.
func (o *StoreFixture) CreateGrant(ctx context.Context) (string, error) {
	o.made++
	g, err := o.gate.Grant(ctx, person, gate.GrantSpec{
		Agent: agents[0], Depth: 1, Capabilities: []kernel.Capability{
			need.Under([]string{"read"}, "wiki", fmt.Sprint("page", o.made)), need.Exactly("read", "wiki", "shared"),
		},
	})
	return g.ID, err
}

// CreateToken makes a token that acts for the store's owner.
func (o *StoreFixture) CreateToken(ctx context.Context, role gate.Role) (id, secret string, err error) {
	spec := gate.TokenSpec{Role: role, Name: owner}
	if role == gate.RoleAgent {
		spec.Name = agents[0]
		spec.Owner = owner
	}
	token, secret, err := o.gate.CreateToken(ctx, person, spec)
	return token.ID, secret, err
}

// Populate adds what [OpenLarge] lacks, all in one project: 200 refusals, 50 approval clusters that can be
// suggested, a thousand each of standing grants and tokens, and 500 open questions.
func (o *StoreFixture) Populate(ctx context.Context) error {
	refuse := func(ctx context.Context) error {
		id, askErr := o.CreateQuestion(ctx)
		_, err := o.gate.Deny(ctx, id, person, gate.Choice{})
		return errors.Join(askErr, err)
	}
	authorize := func(ctx context.Context) error {
		_, grantErr := o.CreateGrant(ctx)
		_, _, err := o.CreateToken(ctx, gate.RoleAgent)
		return errors.Join(grantErr, err)
	}
	ask := func(ctx context.Context) error {
		// Another agent's, so that the first is not at its limit of questions.
		call := o.NewUncoveredCall()
		call.Agent = agents[1]
		_, err := o.gate.Check(ctx, call)
		return err
	}
	// The questions come last, since each answer and grant looks over those that are open.
	for _, kind := range []struct {
		count int
		add   func(context.Context) error
	}{{200, refuse}, {50, o.approveSiblings}, {1000, authorize}, {500, ask}} {
		for range kind.count {
			if err := kind.add(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// Check makes a call that both agents have a remembered approval to.
func (o *StoreFixture) Check(ctx context.Context) error {
	return expectAutoApproved(ctx, o.gate, o.newTestCall(0))
}
