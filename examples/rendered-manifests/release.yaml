# For .github/workflows/. A service's own pipeline starts it with the image that it has just pushed:
#   gh workflow run release.yaml -f environment=pre -f workload=orders -f image=:1.4.0
name: Release

on:
  workflow_dispatch:
    inputs:
      environment:
        type: choice
        options: [dev, pre, pro]
        required: true
      workload:
        required: true
      image:
        description: A whole reference, :TAG or @sha256:DIGEST
        required: true

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install rngen
        env:
          RNGEN_SOURCE: ${{ vars.RNGEN_SOURCE }}
        run: |
          python -m pip install -- "${RNGEN_SOURCE:?set this repository variable to where pip can get rngen}"
      - name: Set the image, render and push
        env:
          ENVIRONMENT: ${{ inputs.environment }}
          WORKLOAD: ${{ inputs.workload }}
          IMAGE: ${{ inputs.image }}
        run: |
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR@users.noreply.github.com"
          # Another release may push first. Each try starts again from the branch as it then is.
          for _ in 1 2 3 4 5; do
            git fetch origin "$GITHUB_REF"
            git reset --hard FETCH_HEAD
            rngen set-image -- "profiles/$ENVIRONMENT.yaml" "$WORKLOAD=$IMAGE"
            rngen render profiles/*.yaml -o output --kustomize
            git add profiles output
            if git diff --cached --quiet; then exit 0; fi
            git commit -m "Release $WORKLOAD $IMAGE to $ENVIRONMENT"
            if git push origin "HEAD:$GITHUB_REF"; then exit 0; fi
          done
          exit 1
