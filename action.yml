name: oac-guard gate
description: Run the project's checks on a pull request, and test its tests. It needs no secret.
inputs:
  base:
    description: The branch that the change is meant for. The gate's settings are taken from it.
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  strict:
    description: Fail on a doubt too.
    default: "false"
runs:
  using: composite
  steps:
    - name: Build oac-guard, unless it is installed
      shell: sh
      run: |
        command -v oac-guard && exit
        cd "$GITHUB_ACTION_PATH"
        CGO_ENABLED=0 GOTOOLCHAIN=auto GOFLAGS='' go build -tags urfave_cli_no_docs -trimpath -buildvcs=false \
          -o "$RUNNER_TEMP/oac-guard/oac-guard" ./cmd/oac-guard
        echo "$RUNNER_TEMP/oac-guard" >>"$GITHUB_PATH"
    - name: Judge the change from a checkout of its base
      shell: sh
      env:
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --unshallow origin "$(git rev-parse HEAD)" "+refs/heads/$BASE:refs/remotes/origin/$BASE"
        fi
        folder=$(mktemp -d "$RUNNER_TEMP/base.XXXXXX")
        git worktree add --quiet --detach "$folder" "refs/remotes/origin/$BASE"
        trap 'git worktree remove --force "$folder"' EXIT
        oac-guard -C "$folder" gate --ci --yes --strict="$STRICT" "..$(git rev-parse HEAD)"
