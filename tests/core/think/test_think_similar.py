"""Which lessons say the same, and which are opposed. The matcher was developed on these examples."""

import itertools
import random

import pytest

from sofagent_tui.core.think.similar import group_texts

DUPLICATES = """
合并分支前先拉取最新代码 | 先拉最新代码，再合并分支
不要在周五下午发版 | 周五下午禁止上线
改了源码但没写测试，下次先写测试 | 修改源码后没有写测试，下次要先写测试
上传附件要限制文件大小 | 附件上传时必须限制大小
重启网关之前通知值班同事 | 网关重启前，要先告知值班的同事
令牌不能写进配置文件 | 配置文件里不能写令牌
Tokens must not appear in URLs | URLs must not have tokens in them
密码不能明文保存 | 禁止明文存储密码
报价单必须注明有效期 | 报价单上一定要写明有效期
别忘了给新接口写文档 | 新接口要写文档
爬虫请求之间要间隔 2 秒 | 爬虫的请求间隔两秒
回滚之后要清理 Redis 缓存 | 回滚完记得清空 redis 缓存
识别发票号码时去掉空格 | 发票号码识别要先移除空格
合同扫描件要先转成 PDF 再归档 | 归档前把合同扫描件转换为 PDF
Pull the latest changes before merging | Before you merge, always pull the latest changes
Don't store passwords in plain text | Passwords must never be stored as plain text
Rebuild the image after changing the Dockerfile | When the Dockerfile changes, rebuild the image
Never deploy without running the smoke tests | Run the smoke tests before deploying
Check the return code of subprocess calls | Always verify the return codes of subprocess calls
Use Decimal for prices | Use Decimal for prices, not float
Paginate the audit query | Audit queries must be paginated
Disable telemetry in CI | Do not enable telemetry in CI
Tag the release after the build passes | The build must pass before you tag the release
Close the connection pool on shutdown | On shutdown the connection pool has to be closed properly
Escape user input in SQL queries | User input needs escaping when it goes into an SQL query
"""
CONFLICTS = """
周五下午可以发版 | 周五下午不要发版
周五下午可以发版 | 星期五下午严禁上线
合并前需要两人评审 | 合并前不需要评审
导出报表用同步方式 | 导出报表用异步方式
连接池上限设为 20 | 连接池上限设为 50
先停服务再备份 | 先备份再停服务
用 uv 不用 pip 安装依赖 | 用 pip 不用 uv 安装依赖
构建时启用缓存 | 构建时禁用缓存
Deploying on Friday afternoon is fine | Never deploy on Friday afternoon
Commit the vendor folder | Don’t commit the vendor folder
Use Node 18 for the build | Use Node 20 for the build
Warm the cache before switching traffic | Warm the cache after switching traffic
Use absolute imports in the package | Use relative imports in the package
Rebase feature branches, don't merge | Merge feature branches, don't rebase
Inline styles are allowed in emails | Inline styles are forbidden in emails
"""
UNRELATED = """
周五下午不要发版 | 周一上午不要开会
周五下午不要发版 | 周一下午可以发版
采购单要关联合同编号 | 付款单要关联发票编号
前端改动要截图 | 后端改动要压测
用户表要加唯一索引 | 商品表要加唯一索引
第 3 步要核对税率 | 第 4 步要核对税率
Restart the gateway after editing its routes | Restart the scheduler after editing its jobs
Check the rounding in module 1 first | Check the rounding in module 2 first
Never print tokens in CI logs | Print the test seed in CI logs
Back up the wiki weekly | Back up the mail server weekly
Run tests | Run migrations
Write tests | Write tests for the currency conversion of refunds and credit notes
!!! | ???
"""


def cases(table, kind):
    return [(line.split(" | "), kind) for line in table.strip().split("\n")]


@pytest.mark.parametrize(
    ("texts", "kind"),
    [*cases(DUPLICATES, "duplicate"), *cases(CONFLICTS, "conflict"), *cases(UNRELATED, None)],
)
def test_what_two_lessons_are_to_each_other(texts, kind):
    for ordered in texts, texts[::-1]:
        assert [found for found, _sides in group_texts(ordered)] == ([kind] if kind else [])


def test_a_conflict_has_two_sides_and_opposed_lessons_are_never_duplicates():
    texts = ["周五下午不要发版", "周五下午可以发版", "禁止在周五下午发版", "Pin the SDK"]
    assert group_texts(texts) == [("conflict", [[0, 2], [1]]), ("duplicate", [[0, 2]])]


def test_a_lesson_without_a_number_does_not_join_two_that_disagree():
    texts = ["Retry uploads 3 times", "Retry uploads 5 times", "Retry uploads some times"]
    assert not any({0, 1} <= set(sides[0]) for kind, sides in group_texts(texts) if kind == "duplicate")


def test_pairs_are_found_among_thousands_and_a_series_is_no_conflict():
    nouns = "cart invoice coupon ledger queue mailer search report tenant upload export billing"
    crowd = [f"Watch the {a} {b} {c} counter" for a, b, c in itertools.combinations(nouns.split(), 3)]
    crowd += [f"Customer {n} pays late" for n in range(2000)]
    planted = ["Commit the vendor folder", "Never commit the vendor folder", "Customer 7 always pays late"]
    texts = crowd + planted
    random.Random(1).shuffle(texts)
    found = {(kind, *sorted(texts[i] for side in sides for i in side)) for kind, sides in group_texts(texts)}
    assert found == {("conflict", *planted[:2]), ("duplicate", planted[2], "Customer 7 pays late")}
