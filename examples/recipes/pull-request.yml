# A GitHub Actions workflow. It comments on a pull request with why resources change, and fails if any would be
# replaced or deleted. Add the steps that install your program's packages and log in to your cloud and backend.
name: Preview

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  preview:
    runs-on: ubuntu-latest
    env:
      # The folder that has Pulumi.yaml, from the top of the repository.
      FOLDER: .
      STACK: dev
      # Fill in a release, such as 1.2.3, and the checksum of its linux_amd64 archive from checksums.txt.
      DIFF_EXPLAIN_VERSION: ""
      DIFF_EXPLAIN_SHA256: ""
    defaults:
      run:
        shell: bash
        working-directory: ${{ env.FOLDER }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: pulumi/actions@v7
      - name: Install
        run: |
          archive="pulumi-diff-explain_${DIFF_EXPLAIN_VERSION:?}_linux_amd64.tar.gz"
          cd "$RUNNER_TEMP"
          curl --fail --silent --show-error --location --output "$archive" \
            "https://github.com/diffexplain/diffexplain/releases/download/v$DIFF_EXPLAIN_VERSION/$archive"
          echo "${DIFF_EXPLAIN_SHA256:?}  $archive" | sha256sum --check --strict
          mkdir diff-explain
          tar -xzf "$archive" -C diff-explain pulumi-diff-explain
          echo "$RUNNER_TEMP/diff-explain" >>"$GITHUB_PATH"
      - name: Preview
        run: |
          touch accepted.jsonl
          pulumi-diff-explain run --fail-on replace,delete --accept accepted.jsonl --format markdown --output "$RUNNER_TEMP/why.md" \
            -- pulumi preview --stack "$STACK" --non-interactive
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
          # The token of a pull request from a fork cannot write comments.
          IS_FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
        run: |
          cd "$RUNNER_TEMP"
          [ -f why.md ] || echo "The preview did not run." >why.md
          cat why.md >>"$GITHUB_STEP_SUMMARY"
          [ "$IS_FORK" = false ] || exit 0

          # Every workflow comments as the same user, so a marker tells this comment from the others.
          export MARKER="<!-- pulumi-diff-explain $FOLDER $STACK -->"
          { echo "$MARKER"; cat why.md; } >comment.md
          ids=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id')
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${ids%%$'\n'*}" --field body=@comment.md
          else
            gh api --silent --method POST "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --field body=@comment.md
          fi
