- id: moot
  name: moot
  description: Have models from different labs review the staged changes.
  entry: moot hook run pre-commit
  language: python
  stages: [pre-commit]
  # moot asks git what changed, since a list of files leaves out deletions.
  pass_filenames: false
  always_run: true
  # Notes and warnings come with a pass, too.
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: moot-push
  name: moot
  description: Have models from different labs review the commits being pushed.
  entry: moot hook run pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
