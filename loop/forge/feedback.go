package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Check is one of a commit's CI checks.
type Check struct {
	Name            string
	Pending, Failed bool
	// Said is what the check says of a failure. It is anyone's text.
	Said string
}

// status is a check in the older of GitHub's two forms, which is Gitea's only one. The two name its result differently.
type status struct {
	Context     string `json:"context"`
	State       string `json:"state"`
	Status      string `json:"status"`
	Description string `json:"description"`
	URL         string `json:"target_url"`
}

// combinedStatus has the latest status of each context.
type combinedStatus struct {
	Statuses []status `json:"statuses"`
}

// Checks lists a commit's checks. An empty list says only that none has started.
func (f Forge) Checks(ctx context.Context, commit string) ([]Check, error) {
	statuses, err := askPages(ctx, f, f.path("commits/%s/status", commit), func(page combinedStatus) []status { return page.Statuses })
	if err != nil {
		return nil, err
	}
	checks, err := f.api.checkRuns(ctx, f, commit)
	for _, s := range statuses {
		result := cmp.Or(s.State, s.Status)
		checks = append(checks, Check{
			Name:    s.Context,
			Pending: result == "pending",
			Failed:  result == "failure" || result == "error",
			Said:    strings.TrimSpace(s.Description + "\n" + s.URL),
		})
	}
	return checks, err
}

// Comment is something that a person with write access has said on a pull request.
type Comment struct {
	// Key tells it from all others there.
	Key    string
	Author string
	// Place is a file, perhaps with a line, or "".
	Place string
	// Text is anyone's text.
	Text string
}

// remark is a comment, a review, or a comment on a line.
type remark struct {
	ID   int64  `json:"id"`
	User user   `json:"user"`
	Body string `json:"body"`
	// State and Dismissed are a review's.
	State     string `json:"state"`
	Dismissed bool   `json:"dismissed"`
	// Path and Line are those of a comment on a line. Resolver is set once someone has resolved it.
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Resolver *user  `json:"resolver"`
}

// isSubmitted is false for a review that its author still writes, or that was taken back.
func (r remark) isSubmitted() bool {
	return r.State != "PENDING" && r.State != "DISMISSED" && !r.Dismissed
}

func (r remark) mayAskForWork() bool {
	isSettled := r.State == "APPROVED" || r.Resolver != nil
	return r.isSubmitted() && !isSettled && strings.TrimSpace(r.Body) != ""
}

func (r remark) place() string {
	if r.Line == 0 {
		return r.Path
	}
	return fmt.Sprintf("%s:%d", r.Path, r.Line)
}

// Comments lists those whose keys are not among seen, from people who may write to the repository.
func (f Forge) Comments(ctx context.Context, number int, seen []string) ([]Comment, error) {
	all, err := f.allComments(ctx, number)
	if err != nil {
		return nil, err
	}
	mayWrite := map[string]bool{}
	var fresh []Comment
	for _, comment := range all {
		if slices.Contains(seen, comment.Key) {
			continue
		}
		if _, asked := mayWrite[comment.Author]; !asked {
			if mayWrite[comment.Author], err = f.api.mayWrite(ctx, f, comment.Author); err != nil {
				return nil, err
			}
		}
		if mayWrite[comment.Author] {
			fresh = append(fresh, comment)
		}
	}
	return fresh, nil
}

func (f Forge) allComments(ctx context.Context, number int) ([]Comment, error) {
	plain, err := askList[remark](ctx, f, f.path("issues/%d/comments", number))
	if err != nil {
		return nil, err
	}
	reviews, err := askList[remark](ctx, f, f.path("pulls/%d/reviews", number))
	if err != nil {
		return nil, err
	}
	onLines, err := f.api.lineComments(ctx, f, number, reviews)
	return slices.Concat(commentsOf("comment", plain), commentsOf("review", reviews), commentsOf("line", onLines)), err
}

func commentsOf(kind string, remarks []remark) []Comment {
	var comments []Comment
	for _, r := range remarks {
		if r.mayAskForWork() && r.User.Login != "" {
			comments = append(comments, Comment{Key: fmt.Sprintf("%s-%d", kind, r.ID), Author: r.User.Login, Place: r.place(), Text: r.Body})
		}
	}
	return comments
}
