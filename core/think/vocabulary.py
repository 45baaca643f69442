"""The English and Chinese words that matter when two lessons are compared. A `_` stands for a space."""

FILLERS = """
a an the this that these those it its they them their there you your we our us i my me one any all each
every some is are was were be been being am do does did done has have had having get gets got will would
shall should must can could may might need needs needed require requires required ought always please make
makes sure ensure remember to of in on at by for with from into onto as and or but so if when whenever
while where which who what also just only even still too very first again ever else otherwise up out via
per about than here use uses used using run runs ran running ok okay fine safe allow allows allowed
permitted enable enables enabled turn_on turned_on switch_on keep keeps kept next_time try better best
good important necessary mandatory
的 了 地 得 着 过 吗 呢 吧 啊 把 被 将 给 对 在 里 里面 中 到 进 从 向 和 与 及 或 或者 并 并且 而 但 但是
也 都 还 就 才 又 很 要 需 需要 须 必须 务必 应 应该 应当 一定 千万 记得 记住 注意 请 可 可以 能 能够 允许
准许 会 是 为 有 先 首先 时 时候 的话 如果 若 当 每 每次 每个 所有 任何 一律 总是 始终 一下 一遍 一次 一个
这个 那个 该 其 下次 进行 做 用 使用 采用 跑 运行 执行 开启 打开 启用 确保 保证 尽量 最好 建议 直接 已
已经 一份 来 去 让 上 统一
"""
"""Words that say nothing of what a lesson is about. Without a negation, a lesson asks for what it names."""

NEGATIONS = """
not no never don't dont doesn't didn't won't can't cannot mustn't shouldn't isn't aren't needn't avoid
avoids without instead_of rather_than forbid forbidden prohibited banned disallowed unsafe unnecessary
optional disable disables disabled turn_off turned_off switch_off skip skips skipped skipping omit forget
exclude
不 不要 不能 不可 不可以 不得 不准 不许 不允许 不应 不应该 不用 不必 不需要 不宜 别 勿 切勿 禁止 严禁 避免
杜绝 无需 无须 没 没有 未 而不是 而非 不是 关闭 关掉 禁用 停用 跳过 省略 忘 忘记 忘了
"""

CONTRASTS = "instead_of rather_than 而不是 而非 不用"
"""Negations that reject what follows them in favour of what precedes them."""

THEN = "then 再 然后"
"""What stands before one of these happens first."""
BEFORE, AFTER = "before prior_to ahead_of until", "after once"
CHINESE_BEFORE, CHINESE_AFTER = "前 之前 以前", "后 之后 以后 完 过后"
"""These follow what they speak of, where the English ones precede it."""

WHOLE_WORDS = """
不同 不断 不过 不然 不仅 不足 不够 不到 别的 别人 别名 别处 特别 区别 识别 级别 类别 分别 性别 个别 未来
未知 前端 前台 前缀 前提 当前 目前 提前 后端 后台 后缀 后续 后果 最后 售后 完整 完成 完全 完毕 再次 优先
用户 用例 费用 调用 引用 应用 作用 信用 时间 时区 时长 超时 定时 临时 小时 及时 同时 实时 对账 对象 对比
核对 地址 本地 需求 请求 申请 重要 摘要 要求 功能 性能 可能 会话 会议 会计 中文 中间 中断 进程 进度 上线
线上 上传 上游 上限 上下文 过期 过滤 过程 通过 超过 合并 并发 并行 响应 供应商 权限 有效 行为 来源 去重
其他 方向 到期
"""
"""Chinese words that hold one of the characters above, and mean something else."""

SYNONYMS = """
delete remove drop erase | clear wipe purge flush clean | check verify validate confirm inspect
change modify edit alter touch | add include append | create generate produce
update upgrade bump refresh | deploy deployment ship release publish
config configuration settings setting | document documentation docs doc | repository repo | database db
directory folder dir | dependency dependencies deps | production prod | environment env
secret credential | error failure fail exception | store save persist | start begin launch
pr pull_request pull_requests merge_request | backup back_up backed_up | rollback roll_back
large big huge | manual manually by_hand | lint linter | fix repair | pin lock | fetch download
set specify | message msg
删除 删 删掉 移除 去掉 | 清理 清空 清除 清掉 | 检查 校验 验证 核对 确认 核实
修改 改 改动 更改 变更 调整 改变 | 添加 加 加上 增加 新增 带上 带 包含 补 补上 | 创建 新建 生成
更新 升级 刷新 | 发布 发版 上线 部署 | 配置 设置 设定 | 仓库 代码库 | 目录 文件夹
生产 生产环境 线上 线上环境 | 失败 报错 出错 错误 异常 | 保存 存储 存 存放 | 打印 输出 | 人工 手工 手动
审核 审批 评审 复核 审查 | 通知 告知 告诉 | 接口 api | 测试 单测 单元测试 | 修复 修 | 固定 锁定 | 写 编写
"""
"""Groups, between bars and line ends, in which each word is read as the first."""

OPPOSITES = """
increase/decrease raise/lower more/less maximum/minimum max/min most/least above/below
ascending/descending synchronous/asynchronous sync/async synchronously/asynchronously public/private
uppercase/lowercase absolute/relative manual/automatic manual/automatically true/false on/off tabs/spaces
single/double parallel/sequentially parallel/serially accept/reject add/delete large/small long/short
同步/异步 升序/降序 大写/小写 全角/半角 绝对/相对 人工/自动 串行/并行 调大/调小 提高/降低 最多/最少
至少/至多 公开/私有 含税/未税 添加/删除 接受/拒绝 简称/全称
"""

LABELS = """
# module step issue ticket task case item rule phase stage batch shard no.
第 模块 步骤 任务 工单 规则 批次
"""
"""A number after one of these names a thing. Any other number is a value, on which lessons can disagree."""

NUMERALS = """
2/two/twice/两/二 3/three/三 4/four/四 5/five/五 6/six/六 7/seven/七 8/eight/八 9/nine/九 10/ten/十
"""
