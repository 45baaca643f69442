"""The ordinary syntax of agents' lines is followed: it parks no line under `balanced`, and hides nothing."""

import pytest

from sofagent_tui.core.policy.shell import limits
from tests.core.policy.harm import output

FORMS = r"""
COMMAND - <<'EOF'⏎x⏎EOF
COMMAND - 2>/dev/null
cat - <<EOF 2>&1 | COMMAND⏎EOF is not the end⏎EOF
cat <<A>out; COMMAND⏎x⏎A
cat <<-'A B'⏎	x⏎	A B⏎COMMAND
cat <<\!⏎x⏎!⏎COMMAND
if true; then cat <<A; fi⏎$(COMMAND)⏎A
COMMAND "$(cat <<'EOF'⏎1) it's `so`⏎EOF⏎)"
echo ${x:-$(COMMAND)} "${x:+a b}" ${#x} ${x:?no}
f=a/b.py; echo ${f%.*} ${f##*/} "${f//\//-}" ${f:1:2} ${f^^} "${f/a/$(COMMAND)}"
echo $1 "$@" $* $# $! $$ $- $0 ${10} ${PIPESTATUS[0]:-$?}; COMMAND
n=0; n=$((n + 1)); ((n++)); let n+=1; echo $[n] $(( $(COMMAND) * (2 + n) ))
for ((i = 0; i < 3; i++)); do COMMAND; done
case "$1" in a|b) ;; (c) COMMAND;& *) ls;;& esac
echo $(case a in a) COMMAND;; esac)
go() { local d=$1; shift; [ -d "$d" ] || return 1; "$@"; }; go src COMMAND
function unused { COMMAND; }
ls | while IFS=: read -r a b; do [ -z "$a" ] && continue; COMMAND; done
while read -r f; do COMMAND; done < <(ls)
n=0; until COMMAND; do n=$((n+1)); [ $n -gt 5 ] && break; sleep 1; done
[[ $x =~ ^(a|b c)+$ && ! -f a || $x == *.@(c|h) ]] && COMMAND
[ a = b -a \( -f x \) ] || COMMAND
all=(⏎ a # one⏎ "b c"⏎); all+=(d); for x in "${all[@]}"; do COMMAND "$x" ${#all[@]}; done
declare -A m=([a]=1); m[b]=2; for k in "${!m[@]}"; do COMMAND "${m[$k]}"; done
mapfile -t all < <(ls); unset all; COMMAND
COMMAND $'it\'s\n\u00e9\|' $"x"
diff <(ls) <(COMMAND) > >(cat)
echo 你好 “é” 🎉; COMMAND ünï
echo {a..c} {01..10} {9..1..2} {1..5000}; COMMAND
time (COMMAND); time { ls; }
echo `echo \`COMMAND\``
c="COMMAND"; $c
COMMAND &> out.log & wait_for=$!
COMMAND 3>&1 1>&2 2>&3
select x in a b; do COMMAND; done
""".strip().split("\n")
LONG = {
    "folders": "".join(f"cd pk/{n} && touch a; cd ../..; " for n in range(6)),
    "rounds": 'for f in many/*; do [ -s "$f" ] || continue; n=$(wc -l < "$f"); echo "$f $n"; done; ',
    "variables": "".join(f"if [ -f {n} ]; then v{n}=a; else v{n}=b; fi; cat $v{n}; " for n in range(40)),
    "a growing list": 'l=; for f in many/*; do [ -s $f ] && l="$l $f"; done; echo $l; ',
    "a big glob": "wc -l many/* many/* many/*; ",
}


def test_ordinary_syntax_passes_under_balanced_and_hides_nothing(world, verdict):
    world.settings("profile: balanced\nrules:\n  - {action: refuse, command: git push}\n")
    for command, state in ("./check", "passed"), ("git push", "refused"), ("git reset --hard", "parked"):
        found = {form: verdict(form.replace("⏎", "\n").replace("COMMAND", command)) for form in FORMS}
        assert {form: each[:2] for form, each in found.items() if each.state != state} == {}


@pytest.mark.parametrize("start", LONG.values(), ids=LONG)
def test_a_long_ordinary_line_is_judged_in_full(world, verdict, start):
    for n in range(200):
        world.write(f"many/{n}.py" if n > 5 else f"pk/{n}/a", "")
    world.settings("profile: balanced\n")
    assert verdict(start + "ls").state == "passed"
    assert verdict(start + "d=~/.ssh; cd $d; cat deploy").state == "refused"


def test_folders_that_may_be_missing_do_not_multiply(world, verdict):
    world.settings("rules:\n  - {action: pass, tool: Bash}\n")
    assert verdict("".join(f"cd pk/{n} && npm ci; cd ../..; " for n in range(40))).state == "passed"


@pytest.mark.parametrize(
    "line",
    [
        "echo {1..99999}",
        "echo " + "{a,b}" * 20,
        "ls many/*",
        "a=xx; " + "a=$a$a; " * 40,
        "f() { f; }; f",
        "".join(f"cd {n}; " for n in range(12)),
        "while true; do a=$a/x; done; cat $a",
        "".join(f"[ -f {n} ] && a=$a{n}/; " for n in range(12)).replace("$a", "${a}") + "cat $a",
    ],
    ids=["sequence", "braces", "glob", "value", "recursion", "folders", "rounds", "values"],
)
def test_what_a_limit_cuts_short_is_passed_by_no_rule(world, verdict, monkeypatch, line):
    monkeypatch.setattr(
        "sofagent_tui.core.policy.shell.globs.MAX_WORDS", 3 if "many" in line else limits.MAX_WORDS
    )
    for n in range(4):
        world.write(f"many/{n}", "")
    world.settings("profile: balanced\nrules:\n  - {action: pass, tool: Bash}\n")
    assert verdict(line)[:2] == ("parked", "the command is too large or involved to work out")


@pytest.mark.parametrize(
    "rest",
    ["bash <<'E'\ngit push\nE", "cat <<E | sh\ngit push\nE", "sh <<< 'git push'", "echo git push | sh"],
)
def test_a_skim_sees_a_line_that_is_fed_to_a_shell(world, verdict, rest):
    world.settings("rules:\n  - {action: refuse, command: git push}\n")
    assert verdict("f() { f; }; f; " + rest).state == "refused"


def test_words_expand_as_in_the_real_bash(world, verdict):
    start = "f=src/a.b.py; e=; a=(x y z); set -- p q r; touch "
    words = [
        r"${f%.*}",
        r"${f%%.*}",
        r"${f#*/}",
        r"${f##*.}",
        r"${f/./-}",
        r"${f//[.a]/_}",
        r"${f/#src/lib}",
        r"${f/%py/c}",
        r"${f:4}",
        r"${f:1:2}",
        r"${f:4:-1}",
        r"${f^^}",
        r"${e:-one}",
        r"${f:+two}",
        r"${e:=three}$e",
        r"${a[@]:1}",
        r"${a[-1]}",
        r"${@:2}",
        r"$1",
        r"n{08..10}",
        r"m{c..a}",
        r"k{1..9..4}",
        r"$'\x41\102\u00e9'",
        r'"${a[*]}"',
    ]
    for word in words:
        real = output(world, "bash", start.replace("touch", "printf '%s\\n'") + word).splitlines()
        assert set(verdict(start + word).writes) >= {str(world.repo / each) for each in real} != set(), word


@pytest.mark.parametrize(
    ("variables", "state"),
    [
        ("CGO_ENABLED=0", "passed"),
        ("env GOOS=linux GOARCH=arm64 GOFLAGS=-count=1", "passed"),
        (
            "CI=1 TERM=dumb NODE_OPTIONS=--max-old-space-size=4096 RUSTFLAGS='-D warnings' RAILS_ENV=test",
            "passed",
        ),
        ("GOFLAGS=-toolexec=./x", "parked"),
        ("NODE_OPTIONS=--require=./x", "parked"),
        ("RUSTFLAGS='-C linker=./x'", "parked"),
        ("RAILS_ENV=production", "parked"),
        ("CC=./x", "parked"),
    ],
)
def test_a_pass_rule_covers_variables_that_only_tune_its_command(world, verdict, variables, state):
    world.settings("rules:\n  - {action: pass, command: go test}\n")
    assert verdict(f"{variables} go test ./...").state == state
