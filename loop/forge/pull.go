package forge

import (
	"context"
	"strings"
)

// Head is the branch that a pull request comes from.
type Head struct {
	// Owner is that of the repository which has the branch: another than the forge's, for a fork.
	Owner  string
	Branch string
}

type user struct {
	Login string `json:"login"`
}

// Pull is a pull request.
type Pull struct {
	Number int    `json:"number"`
	NodeID string `json:"node_id"`
	URL    string `json:"html_url"`
	State  string `json:"state"`
	Merged bool   `json:"merged"`
	Draft  bool   `json:"draft"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	Head   struct {
		Ref    string `json:"ref"`
		Commit string `json:"sha"`
		Repo   struct {
			Owner user `json:"owner"`
		} `json:"repo"`
	} `json:"head"`
}

// IsOpen is false once it is merged or closed.
func (p Pull) IsOpen() bool { return p.State == "open" }

// newPull and pullEdit are the bodies of requests.
type newPull struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head"`
	Base  string `json:"base"`
	Draft bool   `json:"draft,omitempty"`
}

type pullEdit struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
}

// FindOpen looks up the open pull request from a branch. A look-up that fails is an error.
func (f Forge) FindOpen(ctx context.Context, head Head) (pull Pull, found bool, err error) {
	pulls, err := askList[Pull](ctx, f, f.path("pulls?%s", f.api.openFrom(head)))
	for _, pull := range pulls {
		// Anyone's fork may have a branch of this name.
		if pull.Head.Ref == head.Branch && strings.EqualFold(pull.Head.Repo.Owner.Login, head.Owner) {
			return pull, true, nil
		}
	}
	return Pull{}, false, err
}

// Get reads a pull request, open or not.
func (f Forge) Get(ctx context.Context, number int) (Pull, error) {
	return ask[Pull](ctx, f, "GET", f.path("pulls/%d", number), nil)
}

// Proposal is a pull request that is yet to be opened.
type Proposal struct {
	Head              Head
	Base, Title, Body string
	Draft             bool
}

// Open opens a pull request.
func (f Forge) Open(ctx context.Context, p Proposal) (Pull, error) {
	body := newPull{Title: p.Title, Body: p.Body, Head: p.Head.Branch, Base: p.Base}
	if !strings.EqualFold(p.Head.Owner, f.Owner) {
		body.Head = p.Head.Owner + ":" + p.Head.Branch
	}
	if p.Draft {
		f.api.draft(&body)
	}
	return ask[Pull](ctx, f, "POST", f.path("pulls"), body)
}

// SetBody replaces a pull request's text.
func (f Forge) SetBody(ctx context.Context, pull Pull, body string) error {
	return f.edit(ctx, pull, pullEdit{Body: body})
}

func (f Forge) edit(ctx context.Context, pull Pull, edit pullEdit) error {
	_, err := f.api.request(ctx, "PATCH", f.path("pulls/%d", pull.Number), edit)
	return err
}

// SetDraft makes a pull request a draft, or ready for review.
func (f Forge) SetDraft(ctx context.Context, pull Pull, draft bool) error {
	if pull.Draft == draft {
		return nil
	}
	return f.api.setDraft(ctx, f, pull, draft)
}
