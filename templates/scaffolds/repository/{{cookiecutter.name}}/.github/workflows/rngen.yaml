name: rngen

on:
  push:
    branches: [main, master]
  pull_request:
    # A label can confirm a change, so labels run it again.
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

env:
  # Anything that pip can install, such as git+URL@COMMIT. The repository variable RNGEN_SOURCE wins.
  DEFAULT_RNGEN_SOURCE: {{ cookiecutter.install_source | yaml }}
{% raw %}
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # diff reads the base, and each submodule as the base has it
          submodules: recursive
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install rngen
        env:
          RNGEN_SOURCE: ${{ vars.RNGEN_SOURCE || env.DEFAULT_RNGEN_SOURCE }}
        run: |
          python -m pip install -- "${RNGEN_SOURCE:?set this repository variable to where pip can get rngen}"
      - name: Check the profiles
        run: rngen check profiles --strict --format github
      - name: Compare the committed output
        if: hashFiles('output/**/.rngen-index') != ''
        shell: bash
        run: |
          options=(-o output --check)
          if grep -rqx kustomization.yaml --include=.rngen-index output; then options+=(--kustomize); fi
          rngen render profiles "${options[@]}"
      - name: Review the change
        if: github.event_name == 'pull_request'
        shell: bash
        env:
          REPLICAS_REMOVED: ${{ contains(github.event.pull_request.labels.*.name, 'confirm:replicas-removed') }}
          SELECTOR_CHANGE: ${{ contains(github.event.pull_request.labels.*.name, 'confirm:selector-change') }}
          REFUSED: ${{ contains(github.event.pull_request.labels.*.name, 'confirm:refused') }}
          REMOVED: ${{ contains(github.event.pull_request.labels.*.name, 'confirm:removed') }}
          TRAFFIC_CUT: ${{ contains(github.event.pull_request.labels.*.name, 'confirm:traffic-cut') }}
          AUTOSCALER_LOST: ${{ contains(github.event.pull_request.labels.*.name, 'confirm:autoscaler-lost') }}
          UNREADABLE: ${{ contains(github.event.pull_request.labels.*.name, 'confirm:unreadable') }}
        run: |
          options=(--format markdown --fail-on harm)
          if [ "$REPLICAS_REMOVED" = true ]; then options+=(--confirm replicas-removed); fi
          if [ "$SELECTOR_CHANGE" = true ]; then options+=(--confirm selector-change); fi
          if [ "$REFUSED" = true ]; then options+=(--confirm refused); fi
          if [ "$REMOVED" = true ]; then options+=(--confirm removed); fi
          if [ "$TRAFFIC_CUT" = true ]; then options+=(--confirm traffic-cut); fi
          if [ "$AUTOSCALER_LOST" = true ]; then options+=(--confirm autoscaler-lost); fi
          if [ "$UNREADABLE" = true ]; then options+=(--confirm unreadable); fi
          rngen diff --rev HEAD^1 profiles "${options[@]}" | tee -a "$GITHUB_STEP_SUMMARY"
{%- endraw %}
