meta:
  name: Code review and release
  industry: software
  version: "1.0"
  description: Test and review a change, wait for people to approve it, and release it
  tags: [software, review, release]

nodes:
  - id: scope
    name: Read the change
    prompt: |
      Compare the change with the branch {{ branch }}. Say what it is meant to do, and list what it does besides.
      Ask for it to be split if it changes more than {{ max_lines }} lines, lock files aside.
    actions: [read_diff, comment]
    knowledgeDomain:
      include: [architecture, conventions]
      exclude: [credentials, customers]
    nextNodes: [test, review]

  - id: test
    name: Run the tests
    prompt: |
      Run this command, and report its exit code with each failure: {{ test_command }}
      Do not change, skip or delete a test to make it pass. A test that passes only on a second try is flaky: say so.
    actions: [run_tests, comment]
    knowledgeDomain:
      include: [testing]
      exclude: [credentials, customers]
    constraints:
      maxRetries: 1
    nextNodes: [sign-off]

  - id: review
    name: Review the code
    prompt: |
      Follow skills/review.md. Give each finding a file, a line, and an input that shows it.
      A change to a path in knowledge/policy.yml needs that path's owner too.
    actions: [read_diff, comment, request_changes]
    knowledgeDomain:
      include: [architecture, conventions, security]
      exclude: [credentials, customers]
    nextNodes: [sign-off]

  - id: sign-off
    name: Wait for approval
    prompt: |
      Approvals needed from people other than the author: {{ approvals }}. A new commit voids those given before it.
      Merge only when the tests pass on the last commit and no finding is open.
    actions: [request_approval, merge]
    knowledgeDomain:
      include: [owners]
      exclude: [credentials, customers]
    nextNodes: [release]

  - id: release
    name: Release
    prompt: |
      Choose the next version by the scheme {{ versioning }}. Write notes that say what users must do differently.
      Tag the merged commit on {{ branch }}. Never move a tag or force a push: a bad release gets a new one.
    actions: [write_release_notes, tag_release]
    knowledgeDomain:
      include: [releases]
      exclude: [credentials, customers]
    constraints:
      maxRetries: 0
