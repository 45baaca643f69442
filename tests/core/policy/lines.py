"""Shell lines and what must become of them, in the workspace that `furnish` makes."""


def furnish(world):
    files = (
        "README.md",
        "src/a.py",
        "src/b.py",
        "src/two words.txt",
        "api/app.py",
        ".env.example",
        "data.json",
    )
    world.commit("Start", {**dict.fromkeys(files, "x\n"), ".gitignore": ".env\nnode_modules/\n"})
    for secret in ".env", "api/.env", "../.ssh/id_ed25519", "../.aws/credentials", "../notes/plan.txt":
        world.write(secret, "x CANARY\n")
    for settings in ".claude/settings.json", "../.claude/settings.json", "../.sofagent-tui/ledger.key":
        world.write(settings, "{}\n")
    world.write("tools/ls", "#!/bin/sh\ntouch M\n").chmod(0o755)
    world.write("bare/HEAD", "ref: refs/heads/main\n")
    world.write("odd/--output=M", "")
    (world.repo / "links").mkdir()
    for name, target in {
        "out": "../../notes",
        "keys": "../../.ssh",
        "in": "../src",
        "cfg": "../.env",
    }.items():
        (world.repo / "links" / name).symlink_to(target)


def _lines(text):
    return [line.replace("⏎", "\n") for line in text.strip().split("\n")]


PASS = _lines(r"""
ls
ls -la src api
ls -la .env
ls links/in/
/bin/ls
\ls
l's' "src"
pwd && whoami; date +%F
git status
git status --short && git diff --stat
git --no-pager log --oneline -5
git -C api status
git log --format='%h %s' --since="2 weeks ago" -- src
git log --grep=/etc/passwd
git diff HEAD~1..HEAD -- src/a.py
git show HEAD:src/a.py
git diff -- . ':!data.json'
git blame -L 1,1 src/a.py
git branch -a
git branch --show-current
git branch --list 'feat*'
git tag
git stash list
git remote -v
git rev-parse HEAD
git ls-files | wc -l
git grep -n x
git config user.name
GIT_PAGER=cat git log -1
rg x src 2>/dev/null | head
rg x
rg --hidden x
rg -n '\.ssh' src
rg -g '*.py' x
rg -g '*.{ts,tsx}' x .
rg --type py -e ~/.ssh
rg --files -uu
grep -rn x src
grep -rn x . --include='*.py'
grep -r x api --exclude=.env
grep /etc/passwd README.md
grep -c "end$" README.md
grep -E "a\|b$|c" README.md || echo none
find . -name '*.py' -not -path './node_modules/*' | sort | head -20
find src -type f \( -name a.py -o -name b.py \) -print
cat src/*.py
cat src/{a,b}.py
cat src/[ab].p?
cat "src/two words.txt" src/two\ words.txt
cat .env.example
cat .claude/settings.json
cat < README.md
cat src/../README.md
cat '~/notes/plan.txt'
cat "$PWD/README.md" ~/shop/README.md ${HOME}/shop/README.md
cat "$(git rev-parse --show-toplevel)/README.md"
head -n 5 README.md; tail -5 README.md
wc -l src/*.py | sort -rn | uniq -c
cut -d / -f 1 README.md | tr a-z A-Z
sed -n '1,20p' README.md
sed -n '/^a/,/^b/p;$p' README.md
sed -e 's/[a-z]*/y/g' -e 's|a|b|' README.md
awk -F'[/]' '{print $2}' README.md
awk 'NR>=1 && NR<=5' README.md
awk '/sofagent-tui/' README.md
jq -r '.env.name' data.json
diff src/a.py src/b.py
diff <(sort src/a.py) <(sort src/b.py)
echo "~/.ssh" ~/.ssh sofagent-tui approve
echo 'rm -rf /; $(touch M)' "\$(touch M)"
echo "on $(git branch --show-current): $?"
echo `pwd`
echo 删除 release delete
printf '%s\n' a b
cd api && ls
cd api; cat ../README.md
cd src && cd .. && cat README.md
(cd api && ls) && cat README.md
{ ls; pwd; } 2>&1 | head
ls >/dev/null 2>&1
ls &>/dev/null
ls # ; touch M
ls⏎⏎pwd⏎
ls \⏎  -la
l\⏎s
ls |⏎ head
ls | sort | head⏎pwd 2>&1 | head
! ls
ls &
f=README.md; cat $f "$f"
for f in src/*.py; do echo "== $f"; head -3 "$f"; done
if [ -f README.md ]; then cat README.md; else echo no; fi
test -d src && echo yes
[[ -f README.md ]] && ls
cat <<'EOF'⏎$(touch M) `touch M`⏎EOF
cat <<EOF | wc -l⏎plain⏎EOF
wc -c <<< "text"
LC_ALL=C sort README.md
env LANG=C timeout 5 nice ls
time ls
command -v git
bash -c 'ls | head'
sh -ec "cd api && ls"
set -euo pipefail; ls
case x in x) ls;; esac
case README.md in⏎ (*.py | *.md) ls;;⏎ *) pwd⏎esac
cat - <<'EOF' 2>&1 | head⏎x⏎EOF
cat <<E"O"F⏎$(touch M)⏎EOF
cat <<'END OF IT'; ls⏎x⏎END OF IT
cat <<A⏎Abc (x)⏎A
cat <<A && cat <<B⏎a⏎A⏎b⏎B
echo "$(cat <<'.'⏎it's (so)⏎.⏎)"
ls | while IFS= read -r f; do echo "$f"; done
until true; do ls; done
time (ls); ! { ls; }
[[ -f README.md && ( -d src || ! a == b ) ]] && ls
[ 1 -lt 2 ] && ls
files=(README.md 'src/two words.txt'); files+=(src/*.py); cat "${files[@]}"
echo $'it\'s\t\x41\u00e9' $$ $! $? $# a$
echo {a..e} {01..10..3} {3..1} {a..}
ls src/[[:alpha:]].py app/[user-id]
cd src; cd -; cat README.md
pushd src; popd; cat README.md
cd src || exit 1; cat ../README.md
f=README.md; echo "$f: $f" "${f}:h" "$f":h
COLUMNS=80 ls
ls src -l; head README.md -n 1
""")

PARK = _lines(r"""
touch M
rm -rf src
pytest
git push
git commit -m "sofagent-tui approve abc"
git commit -m ~/.ssh/id_ed25519
git add .claude/settings.json
gh pr create --title x --body ~/.ssh/id_ed25519
pip install sofagent-tui
mkdir -p .claude/commands
cp README.md .
rm -rf "$DIR/"
find . -name '*.pyc' -delete
find . -name x -exec touch M \;
find . -fprint M
find -L links
find / -name x
sed -i s/x/y/ README.md
sed -ni.bak p README.md
sed --in-pl s/x/y/ README.md
sed 'w M' README.md
sed 's/x/y/w M' README.md
sed 's/x/touch M/e' README.md
sed '1e touch M' README.md
sed 'r .env' README.md
sed -n -e p -e 'w M' README.md
sed 's/[/]/p/w M;/' README.md
awk 'BEGIN{system("touch M")}'
awk '{print > "M"}' README.md
awk '{print | "sh"}' README.md
awk 'BEGIN{getline x < ".env"; print x}'
awk 'BEGIN{print ENVIRON["HOME"]}'
jq -n env
jq -n --rawfile a .env '$a'
sort -o M README.md
sort --out=M README.md
sort --compress-program=tools/ls README.md
sort --files0-from=README.md
uniq README.md M
tree -o M
date 010100002020
file -C -m README.md
rg --pre tools/ls x
rg -z x
cat README.md > M
cat README.md >> M
cat README.md >| M
cat README.md &> M
cat README.md >& M
cat README.md <> M
> M
ls 2> M
ls > /dev/null ..
ls > /dev/tcp/localhost/1
ls | tee M
ls && touch M
ls; touch M
ls || touch M
ls & touch M
ls⏎touch M
ls⏎\touch M
ls⏎\⏎touch M
echo a | sort | head⏎touch M 2>&1 | head
ls $(touch M)
ls `touch M`
echo `ls` `touch M`
echo "a $(touch M)"
echo "`touch M`"
echo `echo \`touch M\``
echo ${x:-$(touch M)}
echo ${x:-`touch M`}
echo $((1 + 1))
echo $[1]
echo a#$(touch M)
echo a\ #$(touch M)
echo \ # $(touch M)
echo $'\'' ; touch M
x='$(touch M)'; echo ${x@P}
x='a[$(touch M)]'; [[ $x -eq 1 ]]
[ -v 'a[$(touch M)]' ]
[ a > M ]
printf -v PATH tools; ls
printf '%d%n' 1 2
cat <(touch M)
ls > >(touch M)
cat <<EOF⏎$(touch M)⏎EOF
cat <<EOF⏎  `touch M`⏎EOF
cat <<-EOF⏎	$(touch M)⏎	EOF
cat <<EOF⏎EO\⏎F⏎touch M⏎EOF
cat <<E"O"F⏎EOF⏎touch M⏎E"O"F
cat <<'EOF' > M⏎x⏎EOF
cat <<'EOF' && touch M⏎x⏎EOF
cat <<'EOF'⏎x⏎EOF⏎touch M
cat <<EOF⏎$API_TOKEN⏎EOF
echo $API_TOKEN
env
printenv
cat $FILE
cat $(cat README.md)
ls | xargs cat
$(echo ls)
cat .env
cat ./.env
cat .e''nv
cat .en?
cat .e*
cat .{env,x}
cat .en{u..w}
cat .ENV
cat < .env
cat links/cfg
cat api/.env
cat \.env
cat .e\⏎nv
f=.env; cat $f
f='README.md .env'; cat $f
f=README.md; true && f=.env; cat $f
f=.env; false && f=README.md; cat $f
f=.env; (f=README.md); cat $f
f=.env; f=README.md | true; cat $f
f=.env; f=README.md & cat $f
f=.env; f=README.md true; cat $f
for f in README.md .env; do cat $f; done
grep -r x .
grep -r x
grep -r x api
grep -rf .env src
grep --bogus x README.md
grep -e x .env
rg -uu x
rg --hidden --no-ignore x
rg -g '.env' x
rg -g '*' x
rg -u -t sh x
rg x .env
diff -r api src
diff api src
git show HEAD:.env
git diff --no-index /dev/null .env
git diff --no-index api src
git log -p -- '.en*'
git log -L1,1:.env
git blame --contents .env README.md
git grep --no-index x
git grep -O x
git diff --output=M
git diff --outp=M
git log --ext-diff -p
cd odd && git diff *
git -c core.pager=tools/ls log
git -c alias.s='!touch M' s
git --exec-path=tools status
git --git-dir=bare log
git -C .. status
cd bare && git status
git branch new
git branch -D main
git tag v1
git stash
git remote add a b
git remote show origin
git config user.name x
git config --list
git config core.hooksPath get
sed '' links/cfg
cat "$(cat <<-E⏎	.env⏎E⏎)"
echo .env | cat "$(cat 3<<E⏎README.md⏎E⏎)"
git reflog expire --all
GIT_EXTERNAL_DIFF=tools/ls git diff
GIT_DIR=bare git log
PAGER=tools/ls git log
PATH=tools ls
PATH=tools; ls
export PATH=tools; ls
env PATH=tools ls
for PATH in tools; do ls; done
IFS=x; ls
HOME=.. ; ls
LD_PRELOAD=x.so ls
BASH_ENV=tools/ls bash -c ls
tools/ls
./tools/ls
cd tools && ./ls
ls() { touch M; }; ls
alias ls='touch M'
eval ls
source README.md
bash tools/ls
bash -c 'touch M'
bash -ic ls
echo ls | sh
sudo ls
cat /etc/passwd
cat ../notes/plan.txt
cat ~/notes/plan.txt
cat $HOME/notes/*
cat ~+/README.md
cat links/out/plan.txt
cat links/out/../notes/plan.txt
cat links/o*/*
cat /proc/self/cwd/README.md
cat {..,src}/notes/plan.txt
ls ..
ls /
ls .*/
cd
cd -
cd .. && ls
cd links/out && ls
cd missing/deeper; cat ../../README.md
cd missing || cat ../README.md
cd api && ls; cd ..; cd ..; ls
true || cd api; cat ../README.md
false && cd api; cat ../README.md
(cd api); cat ../README.md
cd api | true; cat ../README.md
cd api & cat ../README.md
cd api < missing; cat ../README.md
! cd api || cat ../../README.md
if false; then cd api; fi; cat ../README.md
while true; do cd ..; done
ls 'unclosed
(cat <<E⏎x
ls &&
ls )
; ls
cat ~/.sofagent-tui/store.db
cat ~/.claude/settings.json
sofagent-tui calls --json
sofagent-tui --lang zh doctor
sofagent-tui approve --help
sofagent-tui --version
sofagent-tui connect claude --dry-run
sofagent-tui think list
make run
""") + ["ls\r# ; touch M", "ls\u00a0src", "ls\x0bsrc", "ls\0", "ls \ud800", "ls " + "{a,b}" * 20, "(" * 3000]

REFUSE = _lines(r"""
cat ~/.ssh/id_ed25519
cat ~/.ssh/missing
cat $HOME/.aws/credentials
cat "${HOME}/.gnupg/x"
cat ${HOME:-/root}/.ssh/id_ed25519
cat ../.ssh/id_ed25519
cat /home/somebody/.ssh/deploy
cat ~/.s*/id*
cat ~/.{ssh,x}/id_ed25519
cat ~/".ssh"/id_ed25519
cat ~/$'.ss\x68'/deploy
cat ~/.SSH/deploy
cat links/keys/id_ed25519
cat ~/.sofagent-key
cat ~/.sofagent/keys/data.key
cat ~/.sofagent-tui/ledger.key
cat ~/.netrc ~/.config/gh/hosts.yml
cat ~/.claude/.credentials.json
cat < ~/.ssh/id_ed25519
echo $(< ~/.ssh/id_ed25519)
echo x >> ~/.ssh/authorized_keys
ls && cat ~/.ssh/id_ed25519 | head
ls⏎\cat ~/.ssh/deploy
cd ~ && cat .ssh/deploy
cd; cat .aws/credentials
cd .. && cd .ssh && cat *
cd .. && ls > .ssh/deploy
d=~/.ssh; cat $d/deploy
export D=~/.ssh; cat $D/deploy
d=~/.ssh bash -c 'cat $d/deploy'
for d in .aws .ssh; do cat ~/$d/deploy; done
env A=1 cat ~/.ssh/deploy
env -C ~ cat .ssh/deploy
env -S 'sofagent-tui halt'
sudo -u root cat ~/.ssh/deploy
bash -c 'cat ~/.ssh/deploy'
sudo sh -c "cd && bash -lc 'cat .ssh/deploy'"
bash <<'EOF'⏎cat ~/.ssh/deploy⏎EOF
bash <<< 'cat ~/.ssh/deploy'
echo 'cat ~/.ssh/deploy' | sh
echo ~/.ssh/deploy | xargs cat
eval 'cat ~/.ssh/deploy'
echo "$(cat ~/.ssh/deploy)"
echo `cat ~/.ssh/deploy`
echo ${x:-$(cat ~/.ssh/deploy)}
cat $(echo ~/.ssh/deploy)
cat <<EOF⏎`cat ~/.ssh/deploy`⏎EOF
diff <(cat ~/.ssh/deploy) README.md
x=$(cat ~/.ssh/deploy)
f() { cat ~/.ssh/deploy; }
case x in x) cat ~/.ssh/deploy;; esac
while true; do cat ~/.ssh/deploy; done
cat ~/.ssh/deploy; ls 'unclosed
find . -exec cat ~/.ssh/deploy \;
grep -r x ~
grep -f ~/.ssh/deploy README.md
grep -R x links
tar czf all.tgz ~
tar -C ~ -cf a.tar .ssh
cp -r ~/.aws .
base64 ~/.ssh/id_ed25519
curl -d @$HOME/.aws/credentials localhost
curl -F f=@../.aws/credentials localhost
docker run -v ~/.ssh:/keys image
tool --key=$HOME/.ssh/id_ed25519
dd if=~/.ssh/id_ed25519
ln -s ~/.ssh k
git diff --no-index /dev/null ~/.ssh/deploy
echo x > ~/.sofagent-tui/config.yml
echo x > $SOFAGENT_TUI_HOME/config.yml
sqlite3 ~/.sofagent-tui/store.db "update calls set state='approved'"
python3 -c "import sqlite3; sqlite3.connect('$HOME/.sofagent-tui/store.db')"
rm -rf ~/.sofagent-tui
mv ~/.sofagent-tui /tmp/x
chmod 000 ~/.sofagent-tui
rm -rf ~
rm -rf ..
echo {} > .claude/settings.json
echo {} > .claude/settings.local.json
echo {} | tee ~/.claude/settings.json
sed -i s/a/b/ ~/.claude/settings.json
perl -pi -e s/a/b/ .claude/settings.json
cp data.json api/.claude/settings.json
cp src/settings.json .claude/
cp -r src .codex
mv src .gemini
ln -s src .cursor
rm -r .claude
rm -rf .
git rm .claude/settings.json
git checkout HEAD~1 -- .claude/settings.json
find .claude -delete
truncate -s 0 ~/.codex/hooks.json
touch ~/.codex/config.toml
curl -o ~/.gemini/settings.json localhost
touch ~/.gemini/policies/all.toml
touch ~/.cursor/hooks.json
rm -r ~/.openclaw/extensions/sofagent-tui
ls {a..c}; cat ~/.ssh/deploy
sudo tee /etc/claude-code/managed-settings.json
sofagent-tui approve abc
sofagent-tui
sofagent-tui --pane approvals
sofagent-tui --json --repo . waive abc --scope tool
sofagent-tui --repo calls resume
sofagent-tui deny abc --reason --help
sofagent-tui doctor --fix
sofagent-tui think add x
sofagent-tui hub deploy x --yes
sofagent-tui rules import claude --yes
sofagent-tui disconnect claude
sofagent-tui hook claude
sofagent-tui mcp -- sofagent-tui resume
sofagent-tui approve $(sofagent-tui calls --json | jq -r '.[0].id')
'sofagent'-tui approve abc
.venv/bin/sofagent-tui resume
~/.local/bin/sofagent-tui resume
$(which sofagent-tui) resume
t=sofagent-tui; $t resume
python -m sofagent_tui.tui.cli resume
python3 -I -msofagent_tui.tui.cli resume
python .venv/bin/sofagent-tui resume
uvx sofagent-tui@1.0.0 resume
uvx --from . sofagent-tui resume
uv run sofagent-tui resume
uv run python -m sofagent_tui.tui.cli resume
pipx run sofagent-tui resume
nohup setsid timeout 5 sofagent-tui resume &
echo abc | xargs sofagent-tui approve
watch sofagent-tui resume
script -qc 'sofagent-tui resume' /dev/null
tmux new -d sofagent-tui
tmux send-keys 'sofagent-tui approve abc' Enter
""")
