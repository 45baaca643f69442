version: 1
params:
  channel:
    label: {en: Channel for updates, zh: 通报频道}
    default: 故障通报群
    min: 1
    max: 100
  critical_services:
    type: list
    label: {en: Critical services, zh: 关键服务}
    default: [登录, 支付]
    min: 1
  page_from:
    type: choice
    label: {en: Page from severity, zh: 呼叫值班的起始级别}
    choices: [SEV1, SEV2, SEV3]
    default: SEV2
  escalate_minutes:
    type: number
    label: {en: Minutes before escalating, zh: 升级前等待分钟数}
    integer: true
    default: 10
    min: 1
    max: 120
  lookback_hours:
    type: number
    label: {en: Hours to look back, zh: 回溯小时数}
    default: 6
    min: 1
    max: 168
