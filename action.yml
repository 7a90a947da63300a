name: moot
description: Models from different labs review a pull request, under the base branch's policy.
branding:
  icon: users
  color: blue

inputs:
  fail-on:
    description: Fail on BLOCK, or on a likely finding of this severity or above. Empty leaves it to moot.toml.
    default: ""
  budget:
    description: A hard cap in US dollars. Empty leaves it to moot.toml.
    default: ""
  on-inconclusive:
    description: "`stop` fails the job when there is no verdict, as on a fork without secrets. `allow` only warns."
    default: stop
  comment:
    description: Whether to keep a summary comment on the pull request.
    default: "true"
  github-token:
    description: Fetches the history and writes the comment. The review itself is not given it.
    default: ${{ github.token }}
  bot:
    description: The login that github-token comments under, if it is an app's token.
    default: github-actions[bot]

outputs:
  id:
    description: The run's id. Empty if there is no result.
    value: ${{ steps.review.outputs.id }}
  verdict:
    description: APPROVE, CHANGES REQUESTED or BLOCK. Empty if there is no verdict.
    value: ${{ steps.review.outputs.verdict }}
  exit-code:
    description: The exit code of `moot review`.
    value: ${{ steps.review.outputs.exit-code }}
  reports:
    description: The folder that holds moot.json, moot.sarif and moot.html.
    value: ${{ steps.review.outputs.reports }}

# Values reach the scripts only as environment variables. Python runs with -I, so that it imports
# nothing from the working directory, which holds the pull request's code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install moot
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Unaided, this Python finds its library only under /opt/hostedtoolcache, which a container job
        # or a self-hosted runner may not use.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        echo "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/moot"
        "$RUNNER_TEMP/moot/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - id: fetch
      name: Fetch the base branch and the history
      shell: bash
      env:
        BASE: ${{ github.event.pull_request.base.ref }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        TOKEN: ${{ inputs.github-token }}
      run: |
        if [ -z "$BASE" ] || ! shallow=$(git rev-parse --is-shallow-repository); then
          echo "::error title=moot::Run this action on a pull_request event, after actions/checkout."
          exit 2
        fi
        # The empty value drops the header that actions/checkout may have left: GitHub refuses two.
        header="http.$GITHUB_SERVER_URL/.extraheader"
        login=$(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')
        export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0="$header" GIT_CONFIG_VALUE_0=""
        export GIT_CONFIG_KEY_1="$header" GIT_CONFIG_VALUE_1="Authorization: Basic $login"
        options=(--quiet --no-tags --no-recurse-submodules)
        if [ "$shallow" = true ]; then options+=(--unshallow); fi
        git fetch "${options[@]}" origin "+refs/heads/$BASE:refs/moot/base" "$HEAD"

    - id: review
      name: Review
      shell: bash
      env:
        HEAD: ${{ github.event.pull_request.head.sha }}
        FAIL_ON: ${{ inputs.fail-on }}
        BUDGET: ${{ inputs.budget }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
      run: |
        bin="$RUNNER_TEMP/moot/bin"
        reports=$(mktemp -d "$RUNNER_TEMP/moot-reports.XXXXXX")
        options=(--branch refs/moot/base --head "$HEAD" --json)
        if [ -n "$FAIL_ON" ]; then options+=(--fail-on "$FAIL_ON"); fi
        if [ -n "$BUDGET" ]; then options+=(--budget "$BUDGET"); fi
        review() { code=0; "$bin/moot" review "${options[@]}" "$@" < /dev/null > "$reports/moot.json" || code=$?; }
        field() {
          "$bin/python" -I -c 'import json, sys; print(json.load(sys.stdin.buffer).get(sys.argv[1]) or "")' \
            "$1" < "$reports/moot.json"
        }

        review
        if [ "$code" = 2 ] && ! env | grep -E '^[A-Z_]+_API_KEY=.' > /dev/null; then
          echo "This job has no API key, as when a pull request comes from a fork. Running the tools alone."
          review --light
        fi

        id=$(field id)
        verdict=$(field verdict)
        printf '%s\n' "id=$id" "verdict=$verdict" "exit-code=$code" "reports=$reports" >> "$GITHUB_OUTPUT"
        if [ -n "$id" ]; then
          "$bin/moot" show "$id" --brief
          "$bin/moot" show "$id" --format github
          # GitHub drops the whole of a summary over 1 MiB.
          "$bin/python" -I -X utf8 -c 'import sys; from moot import api; from moot.report import markdown
        sys.stdout.write(markdown.render(api.load(sys.argv[1]), limit=2**20))' "$id" >> "$GITHUB_STEP_SUMMARY"
          "$bin/moot" show "$id" --format sarif > "$reports/moot.sarif"
          "$bin/moot" show "$id" --format html > "$reports/moot.html"
        fi

    - id: comment
      name: Update the summary comment
      if: ${{ !cancelled() && inputs.comment == 'true' && steps.install.outcome == 'success' && github.event.pull_request }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.github-token }}
        ID: ${{ steps.review.outputs.id }}
        PR: ${{ github.event.pull_request.number }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        BOT: ${{ inputs.bot }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
      run: |
        "$RUNNER_TEMP/moot/bin/moot" comment "$ID" --pr "$PR" --commit "$HEAD" --bot "$BOT" ||
          echo "::warning title=moot::The summary comment is not up to date. See the job summary instead."

    - id: gate
      name: Pass or fail
      shell: bash
      env:
        ID: ${{ steps.review.outputs.id }}
        CODE: ${{ steps.review.outputs.exit-code }}
        ON_INCONCLUSIVE: ${{ inputs.on-inconclusive }}
      run: |
        if [ -n "$ID" ] && [ "$CODE" = 3 ] && [ "$ON_INCONCLUSIVE" = allow ]; then
          echo "::warning title=moot::There is no verdict, so nothing is approved. on-inconclusive lets the job pass."
          exit 0
        fi
        exit "$CODE"
