meta:
  name: 代码评审与发布
  industry: 研发
  version: "1.0"
  description: 测试并评审一项改动，等人批准后发布
  tags: [研发, 评审, 发布]

nodes:
  - id: scope
    name: 阅读改动
    prompt: |
      将改动与 {{ branch }} 分支对比。说明它的目的，并列出目的之外的改动。
      不计锁文件，改动超过 {{ max_lines }} 行的，要求拆分。
    actions: [read_diff, comment]
    knowledgeDomain:
      include: [architecture, conventions]
      exclude: [credentials, customers]
    nextNodes: [test, review]

  - id: test
    name: 运行测试
    prompt: |
      运行以下命令，报告退出码和每一项失败：{{ test_command }}
      不得为了通过而修改、跳过或删除测试。重跑才通过的测试属于不稳定测试，要如实说明。
    actions: [run_tests, comment]
    knowledgeDomain:
      include: [testing]
      exclude: [credentials, customers]
    constraints:
      maxRetries: 1
    nextNodes: [sign-off]

  - id: review
    name: 评审代码
    prompt: |
      按 skills/review.md 评审。每个问题都给出文件、行号和能复现它的输入。
      改动涉及 knowledge/policy.yml 中的路径时，还需该路径的负责人批准。
    actions: [read_diff, comment, request_changes]
    knowledgeDomain:
      include: [architecture, conventions, security]
      exclude: [credentials, customers]
    nextNodes: [sign-off]

  - id: sign-off
    name: 等待批准
    prompt: |
      需要作者以外的 {{ approvals }} 人批准。有新提交时，此前的批准作废。
      最新提交通过测试且没有未解决的问题，才可合并。
    actions: [request_approval, merge]
    knowledgeDomain:
      include: [owners]
      exclude: [credentials, customers]
    nextNodes: [release]

  - id: release
    name: 发布
    prompt: |
      按 {{ versioning }} 规则确定下一个版本号。发布说明要写清用户需要做哪些调整。
      在 {{ branch }} 上给合并后的提交打标签。不得移动标签或强制推送：发布有问题就再发一个新版本。
    actions: [write_release_notes, tag_release]
    knowledgeDomain:
      include: [releases]
      exclude: [credentials, customers]
    constraints:
      maxRetries: 0
