- id: sofagent-tui-audit
  name: sofagent-tui audit
  description: Blocks a commit that holds a secret or a dangerous change.
  language: python
  entry: sofagent-tui audit --commit-msg
  stages: [commit-msg]
  always_run: true
  # A warning lets the commit through, and would otherwise not be shown.
  verbose: true
  minimum_pre_commit_version: "3.2.0"
