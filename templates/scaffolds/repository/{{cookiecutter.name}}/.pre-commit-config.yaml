repos:
  - repo: local
    hooks:
      - id: rngen-check
        name: rngen check
        entry: rngen check profiles --strict
        language: system # the rngen on your PATH, so nothing is downloaded
        pass_filenames: false
        always_run: true # deleting a file can break a profile too
