# For .github/workflows/ in your project. Put the owner of your copy of fortify in place of OWNER,
# and a commit in place of main.
name: Test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          # Otherwise the sandbox could read the job's token in .git.
          persist-credentials: false
      - uses: OWNER/fortify/examples/github-action@main
        with:
          run: make check
          hosts: registry.npmjs.org
          timeout: 20m
          options: |
            --env CFLAGS=-O2 -g
            --devel

  # Does the package install and run on a clean system?
  smoke-test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # An image needs user namespaces, which Ubuntu restricts.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: OWNER/fortify/examples/github-action@main
        with:
          image: debian:13
          hosts: deb.debian.org
          run: apt-get update && apt-get install -y ./app.deb && app --version
