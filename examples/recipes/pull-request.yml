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
      STACK: dev
    steps:
      - uses: actions/checkout@v4
      - uses: pulumi/actions@v6
      - name: Install
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release download --repo diffexplain/diffexplain --pattern '*_linux_amd64.tar.gz' --output - | sudo tar -xz -C /usr/local/bin pulumi-diff-explain
      - name: Preview
        run: |
          touch accepted.jsonl
          pulumi-diff-explain run --fail-on replace,delete --accept accepted.jsonl --format markdown --output why.md \
            -- pulumi preview --stack "$STACK" --non-interactive
      - name: Comment
        if: ${{ !cancelled() && hashFiles('why.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --body-file why.md --edit-last --create-if-none
