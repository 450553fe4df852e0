package server

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
)

// pullRequestScript acts once the run has ended or needs its owner.
//
//go:embed pull_request.sh
var pullRequestScript string

// workflow is filled in by renderWorkflow. A cache cannot be overwritten, so each firing saves a new one and restores the
// latest. The ticks end before the job does, so that there is time to save. Only the steps without an agent get the token.
const workflow = `# A run of oac-guard on GitHub's runners. Commit this to the default branch, in .github/workflows.
# See "On a server" in docs/scheduling.md. The repository's secrets hold: {secret names}
name: oac-guard-{name}
on:
  schedule:
    - cron: "{cron}" # UTC
  workflow_dispatch:
concurrency: oac-guard-{name}
permissions:
  contents: write
  pull-requests: write
  actions: write # to switch itself off
jobs:
  run:
    runs-on: ubuntu-latest
{container}    timeout-minutes: 350
    env:
      OAC_VOLUME: ${{ github.workspace }}/volume
    defaults:
      run:
        shell: sh
    steps:
      # Install oac-guard, the agent's client and the project's tools here, unless an image has them.
      - name: Look for the tools
        run: |
          for tool in oac-guard git gh; do
            command -v "$tool" || { echo "::error::Add a step that installs $tool before this one."; exit 1; }
          done
      - uses: actions/cache/restore@v4
        with:
          path: volume
          key: oac-guard-{name}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: oac-guard-{name}-
      - name: Clone, the first time
        id: clone
        env:
          GIT_TOKEN: ${{ github.token }}
          OAC_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
        run: |
{clone}
      - name: Make ticks
        timeout-minutes: 330
{secrets}        run: |
{ticks}
      - uses: actions/cache/save@v4
        if: always() && steps.clone.outcome == 'success'
        with:
          path: volume
          key: oac-guard-{name}-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Push, and end in a pull request
        if: always() && steps.clone.outcome == 'success'
        env:
          GIT_TOKEN: ${{ github.token }}
          GH_TOKEN: ${{ github.token }}
        run: |
{push}
`

func renderWorkflow(job Job) string {
	const scriptIndent = 10
	job.Repository = "" // It is the one that the workflow is in.
	var container, secrets string
	if job.Image != "" {
		container = fmt.Sprintf("    container: %q\n", job.Image)
	}
	for _, name := range job.Secrets {
		secrets += fmt.Sprintf("          %[1]s: ${{ secrets.%[1]s }}\n", name)
	}
	if secrets != "" {
		secrets = "        env:\n" + secrets
	}
	return strings.NewReplacer(
		"{name}", job.Name,
		"{cron}", job.Cron,
		"{container}", container,
		"{secret names}", cmp.Or(strings.Join(job.Secrets, ", "), "none"),
		"{secrets}", secrets,
		"{clone}", indent(scriptIndent, prelude+loginScript+job.source()+job.target()+cloneScript),
		"{ticks}", indent(scriptIndent, prelude+job.tickScript()),
		"{push}", indent(scriptIndent, prelude+loginScript+job.target()+pushScript+pullRequestScript),
	).Replace(workflow)
}
