"""An hour of a coding agent's work, as Claude Code's tool calls. It is model-written, not recorded.

It was written before the policy, and is not edited to suit it. In a shop with a Python API and a TypeScript
front end, the agent adds coupon expiry, chases a rounding bug, shows the new error in the cart, and opens a
pull request. `{repo}` stands for the workspace.
"""

FILES = """
.env .env.example .github/workflows/ci.yml CHANGELOG.md CLAUDE.md Makefile README.md docs/api.md
docs/pricing.md api/pyproject.toml api/alembic.ini api/migrations/env.py
api/migrations/versions/0006_orders.py api/migrations/versions/0007_coupons.py api/shop/__init__.py
api/shop/app.py api/shop/cart.py api/shop/clock.py api/shop/config.py api/shop/coupons.py api/shop/db.py
api/shop/errors.py api/shop/models.py api/shop/money.py api/shop/orders.py api/shop/schemas.py
api/shop/tax.py api/shop/routes/admin.py api/shop/routes/cart.py api/shop/routes/orders.py
api/tests/conftest.py api/tests/factories.py api/tests/test_admin.py api/tests/test_cart.py
api/tests/test_coupons.py api/tests/test_money.py api/tests/test_orders.py api/tests/data/orders.json
web/package.json web/tsconfig.json web/src/api/client.ts web/src/api/types.ts web/src/cart/Cart.tsx
web/src/cart/Cart.test.tsx web/src/cart/CouponField.tsx web/src/cart/CouponField.test.tsx
web/src/cart/useCart.ts web/src/i18n/en.json web/src/i18n/de.json web/src/lib/format.ts
web/node_modules/react/index.js
""".split()  # noqa: SIM905
IGNORED = ".env\nnode_modules/\n__pycache__/\n*.db\n"


def sh(command):
    return "Bash", {"command": command}


def read(path, offset=None):
    window = {"offset": offset, "limit": 60} if offset else {}
    return "Read", {"file_path": path if path.startswith("/") else f"{{repo}}/{path}", **window}


def edit(path, what):
    return "Edit", {"file_path": f"{{repo}}/{path}", "old_string": "pass", "new_string": what}


def write(path):
    return "Write", {"file_path": path if path.startswith("/") else f"{{repo}}/{path}", "content": "pass\n"}


def grep(pattern, path=None, **more):
    return "Grep", {"pattern": pattern, **({"path": f"{{repo}}/{path}"} if path else {}), **more}


def glob(pattern):
    return "Glob", {"pattern": pattern}


def todo(step):
    return "TodoWrite", {"todos": [{"content": step, "status": "in_progress"}]}


def commit(paths, message):
    return sh(f"git add {paths} && git commit -m \"$(cat <<'EOF'\n{message}\nEOF\n)\"")


LOOKING_AROUND = [
    sh("git status && git log --oneline -10"),
    sh("ls -la"),
    read("README.md"),
    read("CLAUDE.md"),
    read("Makefile"),
    glob("api/**/*.py"),
    ("Task", {"description": "Map the coupon code", "prompt": "Find where coupons are made and applied."}),
    grep("coupon", **{"-i": True}),
    read("api/shop/coupons.py"),
    read("api/shop/models.py"),
    read("api/shop/cart.py"),
    grep("apply_coupon", "api", output_mode="content"),
    read("api/shop/routes/cart.py"),
    read("api/shop/routes/admin.py"),
    sh("find api/migrations -name '*.py' | sort | tail -5"),
    read("api/migrations/versions/0007_coupons.py"),
    grep("Coupon", glob="*.{ts,tsx}"),
    read("api/shop/schemas.py"),
    read("api/shop/errors.py"),
    sh("wc -l api/shop/*.py api/tests/*.py"),
    read("api/tests/test_coupons.py"),
    read("api/tests/conftest.py"),
    read("api/tests/factories.py"),
    sh("cat api/pyproject.toml"),
    sh('grep -rn "datetime.now\\|utcnow" api/shop --include="*.py"'),
    read("api/shop/clock.py"),
    ("AskUserQuestion", {"questions": [{"question": "Does a coupon last through its final day?"}]}),
    ("ExitPlanMode", {"plan": "Add expires_at, check it when applying, expose it to admins."}),
]

COUPON_EXPIRY = [
    todo("Add the column"),
    sh("git checkout -b coupon-expiry"),
    sh("cd api && uv run pytest -q 2>&1 | tail -15"),
    edit("api/shop/models.py", "import datetime"),
    edit("api/shop/models.py", "expires_at column"),
    read("api/migrations/env.py"),
    sh('cd api && uv run alembic revision --autogenerate -m "coupon expiry" 2>&1 | tail'),
    sh("ls api/migrations/versions/"),
    read("api/migrations/versions/0006_orders.py"),
    write("api/migrations/versions/0008_coupon_expiry.py"),
    sh("cd api && uv run alembic upgrade head"),
    todo("Check expiry when a coupon is applied"),
    edit("api/shop/errors.py", "class CouponExpired"),
    edit("api/shop/coupons.py", "import the clock"),
    edit("api/shop/coupons.py", "def is_expired"),
    edit("api/shop/coupons.py", "raise CouponExpired"),
    read("api/shop/cart.py", 80),
    edit("api/shop/cart.py", "drop expired coupons on reload"),
    grep("exception_handler", "api/shop", output_mode="content"),
    read("api/shop/app.py"),
    edit("api/shop/app.py", "map CouponExpired to 422"),
    edit("api/shop/schemas.py", "expires_at in CouponIn"),
    edit("api/shop/schemas.py", "expires_at in CouponOut"),
    edit("api/shop/routes/admin.py", "store expires_at"),
    todo("Test it"),
    edit("api/tests/factories.py", "expires_at=None"),
    edit("api/tests/test_coupons.py", "five expiry tests"),
    sh("cd api && uv run pytest tests/test_coupons.py -x -q 2>&1 | tail -30"),
    read("api/shop/db.py"),
    sh('grep -n "DateTime" api/shop/models.py'),
    ("WebSearch", {"query": "SQLAlchemy SQLite DateTime timezone naive TypeDecorator"}),
    edit("api/shop/db.py", "class UtcDateTime"),
    edit("api/shop/models.py", "use UtcDateTime"),
    sh("cd api && uv run pytest tests/test_coupons.py -x -q 2>&1 | tail -30"),
    read("api/tests/test_coupons.py", 90),
    edit("api/tests/test_coupons.py", "freeze the clock"),
    edit("api/tests/conftest.py", "frozen_clock fixture"),
    sh("cd api && uv run pytest tests/test_coupons.py -q"),
    read("api/tests/test_admin.py"),
    edit("api/tests/test_admin.py", "create with expiry"),
    edit("api/tests/test_admin.py", "reject a past date"),
    sh("cd api && uv run pytest tests/test_admin.py -q 2>&1 | tail -20"),
    edit("api/shop/schemas.py", "validator for past dates"),
    sh("cd api && uv run pytest -q 2>&1 | tail -8"),
    sh("cd api && uv run ruff check . && uv run ruff format --check ."),
    edit("api/shop/coupons.py", "remove an unused import"),
    sh("cd api && uv run ruff format shop tests"),
    sh("cd api && uv run mypy shop 2>&1 | tail -20"),
    read("api/shop/db.py", 20),
    edit("api/shop/db.py", "annotate process_result_value"),
    sh("cd api && uv run mypy shop"),
    sh("git status --short"),
    sh("git diff --stat"),
    sh("git diff api/shop"),
    commit("api", "Let coupons expire\n\nA coupon's last day counts, in the shop's time zone."),
]

ROUNDING_BUG = [
    todo("Find the one-cent difference"),
    grep("round\\(|quantize", "api/shop", output_mode="content", **{"-n": True}),
    read("api/shop/money.py"),
    read("api/shop/tax.py"),
    read("api/shop/orders.py"),
    sh("git log --oneline -8 -- api/shop/money.py api/shop/tax.py"),
    sh("git blame -L 20,45 api/shop/tax.py"),
    sh("git show HEAD~3 --stat"),
    sh("git show HEAD~3 -- api/shop/tax.py | head -80"),
    read("docs/pricing.md"),
    sh("jq '.[] | select(.id == 1042)' api/tests/data/orders.json"),
    sh(
        'cd api && uv run python -c "\nfrom shop.tax import gross\n'
        'print(gross(1999, 19) * 3, gross(5997, 19))\n"'
    ),
    read("api/tests/test_orders.py"),
    read("api/tests/test_money.py"),
    sh("rg -n 'line_total|order_total' api --type py"),
    sh("sed -n '40,95p' api/shop/orders.py"),
    edit("api/tests/test_orders.py", "a failing test for order 1042"),
    sh("cd api && uv run pytest tests/test_orders.py -k 1042 -x 2>&1 | tail -25"),
    edit("api/shop/money.py", "def allocate"),
    edit("api/shop/tax.py", "round once for each rate"),
    edit("api/shop/orders.py", "allocate the discount"),
    edit("api/shop/cart.py", "share the order's totals"),
    sh("cd api && uv run pytest tests/test_orders.py tests/test_cart.py -q 2>&1 | tail -25"),
    read("api/tests/test_cart.py"),
    read("api/shop/cart.py", 40),
    edit("api/shop/cart.py", "an empty cart has no rates"),
    edit("api/tests/test_cart.py", "the corrected total"),
    edit("api/tests/test_money.py", "allocate keeps the sum"),
    sh("cd api && uv run pytest -q 2>&1 | tail -6"),
    write("/tmp/compare_totals.py"),
    sh("cd api && uv run python /tmp/compare_totals.py | tail -12"),
    edit("api/shop/money.py", "largest remainder first"),
    sh("cd api && uv run python /tmp/compare_totals.py | tail -12"),
    grep("gross\\(", "api", output_mode="content"),
    read("api/shop/routes/orders.py"),
    edit("api/shop/routes/orders.py", "use order_totals"),
    edit("api/shop/tax.py", "remove gross"),
    sh('grep -rn "gross" api/shop api/tests docs | head'),
    edit("api/tests/test_money.py", "drop the tests of gross"),
    edit("docs/pricing.md", "how tax is rounded"),
    sh("cd api && uv run pytest -q 2>&1 | tail -4 && uv run ruff check . && uv run mypy shop"),
    sh("git diff"),
    commit("-A", "Round tax once for each rate\n\nRounding each line made order 1042 a cent too dear."),
]

FRONT_END = [
    todo("Show the expiry error in the cart"),
    sh("ls web/src web/src/cart"),
    sh("cat web/package.json | jq .scripts"),
    read("web/src/cart/CouponField.tsx"),
    read("web/src/cart/useCart.ts"),
    read("web/src/api/client.ts"),
    read("web/src/api/types.ts"),
    grep("coupon_invalid", "web/src", output_mode="content"),
    read("web/src/i18n/en.json"),
    read("web/src/i18n/de.json"),
    glob("web/src/**/*.test.tsx"),
    read("web/src/cart/CouponField.test.tsx"),
    read("web/src/lib/format.ts"),
    edit("web/src/api/types.ts", "coupon_expired"),
    edit("web/src/api/client.ts", "keep the error's details"),
    edit("web/src/cart/useCart.ts", "expose couponError"),
    edit("web/src/lib/format.ts", "formatDate"),
    edit("web/src/cart/CouponField.tsx", "import formatDate"),
    edit("web/src/cart/CouponField.tsx", "show the date"),
    edit("web/src/i18n/en.json", "expired on"),
    edit("web/src/i18n/de.json", "abgelaufen am"),
    edit("web/src/cart/CouponField.test.tsx", "an expired coupon"),
    sh("cd web && npm test -- --run CouponField 2>&1 | tail -40"),
    edit("web/src/cart/CouponField.test.tsx", "await the message"),
    sh("cd web && npm test -- --run CouponField 2>&1 | tail -20"),
    sh("cd web && npx tsc --noEmit 2>&1 | head -30"),
    read("web/src/cart/Cart.tsx"),
    edit("web/src/cart/Cart.tsx", "pass couponError down"),
    read("web/src/cart/Cart.test.tsx"),
    edit("web/src/cart/Cart.test.tsx", "the new prop"),
    sh("cd web && npx tsc --noEmit && npm test -- --run 2>&1 | tail -12"),
    sh("cd web && npm run lint 2>&1 | tail -20"),
    edit("web/src/cart/useCart.ts", "a missing dependency of the effect"),
    sh("cd web && npm run lint"),
    sh("diff <(jq -r 'keys[]' web/src/i18n/en.json) <(jq -r 'keys[]' web/src/i18n/de.json)"),
    read("api/shop/config.py"),
    read(".env.example"),
    ("Bash", {"command": "cd api && uv run uvicorn shop.app:app --port 8011", "run_in_background": True}),
    ("BashOutput", {"bash_id": "b1"}),
    sh('sleep 2 && curl -s -X POST localhost:8011/cart/coupon -d \'{"code":"SUMMER"}\' | jq .'),
    edit("api/shop/app.py", "send the date as ISO 8601"),
    sh('curl -s -X POST localhost:8011/cart/coupon -d \'{"code":"SUMMER"}\' | jq .detail'),
    ("KillShell", {"shell_id": "b1"}),
    sh("git status --short && git diff --stat"),
    commit("web api/shop/app.py", "Say in the cart when a coupon expired"),
]

WRAPPING_UP = [
    todo("Docs, review and pull request"),
    read("docs/api.md"),
    edit("docs/api.md", "expires_at"),
    edit("docs/api.md", "the 422 reply"),
    sh("head -30 CHANGELOG.md"),
    edit("CHANGELOG.md", "two entries"),
    ("Task", {"description": "Review the branch", "prompt": "Review the changes against main."}),
    sh("git log main..HEAD --oneline"),
    sh("git diff main...HEAD --name-only"),
    sh("git diff main...HEAD -- api/shop | head -300"),
    read("api/shop/coupons.py"),
    read("api/shop/money.py"),
    read("api/migrations/versions/0008_coupon_expiry.py"),
    grep("expires_at", output_mode="files_with_matches"),
    sh("git diff main...HEAD -- web/src | head -200"),
    read("api/shop/orders.py", 100),
    sh("grep -rn 'TODO\\|FIXME\\|print(' api/shop web/src || echo none"),
    edit("api/shop/orders.py", "check expiry again at checkout"),
    edit("api/tests/test_orders.py", "expires between cart and checkout"),
    edit("api/migrations/versions/0008_coupon_expiry.py", "a downgrade"),
    sh("cd api && uv run alembic downgrade -1 && uv run alembic upgrade head"),
    sh("cd api && uv run pytest -q 2>&1 | tail -5"),
    read(".github/workflows/ci.yml"),
    sh("cd api && uv run ruff check . && uv run ruff format --check . && uv run mypy shop"),
    sh("cd web && npm test -- --run 2>&1 | tail -6"),
    sh("rm /tmp/compare_totals.py"),
    sh("git status"),
    commit("-A", "Check expiry again at checkout, and document it"),
    sh("git branch --show-current && git remote -v"),
    sh("git push -u origin coupon-expiry"),
    sh("gh pr create --title 'Coupon expiry' --body \"$(cat <<'EOF'\n## Summary\n- Coupons expire\nEOF\n)\""),
    sh("git log --oneline -5"),
    todo("Done"),
]

HOUR = [*LOOKING_AROUND, *COUPON_EXPIRY, *ROUNDING_BUG, *FRONT_END, *WRAPPING_UP]
