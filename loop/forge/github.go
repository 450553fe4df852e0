package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

type github struct{ host string }

func (g github) request(ctx context.Context, method, path string, body any) ([]byte, error) {
	args := []string{"api", "--hostname", g.host, "--method", method, path}
	var input []byte
	if body != nil {
		var err error
		if input, err = json.Marshal(body); err != nil {
			return nil, err
		}
		args = append(args, "--input", "-")
	}
	answer, said, err := run(ctx, input, "gh", args...)
	if err == nil {
		return answer, nil
	}
	// gh says "Not Found (HTTP 404)".
	var status int
	if _, rest, found := bytes.Cut(said, []byte("HTTP ")); found {
		if _, unread := fmt.Sscanf(string(rest), "%3d", &status); unread == nil {
			return nil, newRefusal(status, answer)
		}
	}
	return nil, err
}

func (github) pageSize() string { return "per_page=100" }

func (github) openFrom(head Head) string {
	return "state=open&head=" + url.QueryEscape(head.Owner+":"+head.Branch)
}

func (github) draft(proposal *newPull) { proposal.Draft = true }

// setDraft uses GraphQL, as the REST interface cannot do this.
func (g github) setDraft(ctx context.Context, _ Forge, pull Pull, draft bool) error {
	mutation := "markPullRequestReadyForReview"
	if draft {
		mutation = "convertPullRequestToDraft"
	}
	type variables struct {
		ID string `json:"id"`
	}
	_, err := g.request(ctx, "POST", "graphql", struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{"mutation($id: ID!) { " + mutation + "(input: {pullRequestId: $id}) { clientMutationId } }", variables{pull.NodeID}})
	return err
}

type checkRun struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	Status     string `json:"status"`
	Conclusion string `json:"conclusion"`
	Output     struct {
		Title   string `json:"title"`
		Summary string `json:"summary"`
		Text    string `json:"text"`
	} `json:"output"`
	App struct {
		Slug string `json:"slug"`
	} `json:"app"`
}

type checkRunPage struct {
	Runs []checkRun `json:"check_runs"`
}

func (g github) checkRuns(ctx context.Context, f Forge, commit string) ([]Check, error) {
	runs, err := askPages(ctx, f, f.path("commits/%s/check-runs", commit), func(page checkRunPage) []checkRun { return page.Runs })
	var checks []Check
	for _, r := range runs {
		check := Check{Name: r.Name, Pending: r.Status != "completed", Failed: r.Conclusion == "failure" || r.Conclusion == "timed_out"}
		if check.Failed {
			check.Said = strings.TrimSpace(strings.Join([]string{r.Output.Title, r.Output.Summary, r.Output.Text, g.jobLog(ctx, f, r)}, "\n"))
		}
		checks = append(checks, check)
	}
	return checks, err
}

// jobLog is that of a job of GitHub Actions, up to its last error. The rest is the job's clearing up.
func (g github) jobLog(ctx context.Context, f Forge, r checkRun) string {
	if r.App.Slug != "github-actions" {
		return ""
	}
	log, _ := g.request(ctx, "GET", f.path("actions/jobs/%d/logs", r.ID), nil) // It may have expired.
	if at := bytes.LastIndex(log, []byte("##[error]")); at >= 0 {
		line, _, _ := bytes.Cut(log[at:], []byte("\n"))
		log = log[:at+len(line)]
	}
	return string(log)
}

func (github) lineComments(ctx context.Context, f Forge, number int, reviews []remark) ([]remark, error) {
	type onLine struct {
		remark
		Review int64 `json:"pull_request_review_id"`
	}
	all, err := askList[onLine](ctx, f, f.path("pulls/%d/comments", number))
	var comments []remark
	for _, comment := range all {
		if !slices.ContainsFunc(reviews, func(r remark) bool { return r.ID == comment.Review && !r.isSubmitted() }) {
			comments = append(comments, comment.remark)
		}
	}
	return comments, err
}

// mayWrite asks for the permission itself. A comment's author_association calls any member of the organisation a member.
func (github) mayWrite(ctx context.Context, f Forge, login string) (bool, error) {
	type access struct {
		Permission string `json:"permission"`
	}
	answer, err := ask[access](ctx, f, "GET", f.path("collaborators/%s/permission", url.PathEscape(login)), nil)
	if isNotFound(err) {
		return false, nil // A bot is no user.
	}
	return answer.Permission == "admin" || answer.Permission == "write", err
}
