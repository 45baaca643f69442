version: 1
params:
  branch:
    label: {en: Main branch, zh: 主分支}
    default: main
    min: 1
    max: 100
  test_command:
    label: {en: Test command, zh: 测试命令}
    default: make test
    min: 1
  approvals:
    type: number
    label: {en: Approvals needed, zh: 所需批准人数}
    integer: true
    default: 1
    min: 1
    max: 10
  max_lines:
    type: number
    label: {en: Largest change in lines, zh: 单次改动行数上限}
    integer: true
    default: 800
    min: 10
  versioning:
    type: choice
    label: {en: Version scheme, zh: 版本号规则}
    choices: [SemVer, CalVer]
    default: SemVer
  sensitive_paths:
    type: list
    label: {en: Paths that need their owner, zh: 需负责人批准的路径}
    default: [.github/, migrations/, auth/]
