name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: node:20-bookworm
      # The sandbox and the host tests make namespaces.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Pi needs Node 22. Everything else runs on Node 20.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: echo "PI_NODE=$(command -v node)" >>"$GITHUB_ENV"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: git config --global safe.directory '*' && bash .ci/run
