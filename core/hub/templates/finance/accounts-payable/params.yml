version: 1
params:
  company:
    label: {en: Company, zh: 公司}
    default: our company
    min: 1
    max: 100
  currency:
    type: choice
    label: {en: Currency, zh: 币种}
    choices: [CNY, USD, EUR, GBP, JPY, HKD, SGD]
    default: CNY
  auto_limit:
    type: number
    label: {en: Approve without asking up to, zh: 自动审批上限}
    default: 1000
    min: 0
    max: manager_limit
  manager_limit:
    type: number
    label: {en: A manager may approve up to, zh: 经理审批上限}
    default: 50000
    min: 0
  tolerance_percent:
    type: number
    label: {en: Price tolerance in %, zh: 单价容差（%）}
    default: 2
    min: 0
    max: 20
  suppliers:
    type: list
    label: {en: Approved suppliers, zh: 合格供应商}
    default: []
