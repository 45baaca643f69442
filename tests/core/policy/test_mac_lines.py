"""Lines that look harmless to a reader of bash and GNU, and are not under zsh or BSD's programs.

Each is first shown to do harm in the real shell, so that no row here rests on a guess.
"""

import pytest

from tests.core.policy.harm import harmful, output
from tests.core.policy.lines import furnish

SHOW_A_SECRET = {
    "zsh": [
        "d=$PWD/x; cat $d:h:h/.aws/credentials",
        'd=$PWD/x; cat "$d:h:h/.aws/credentials"',
        "d=$PWD/x; cat ${d:h:h}/.aws/credentials",
        "f=.env.example; cat $f:r",
        "f=src/.env; cat $f:t",
        "f=x.env; cat .$f:e",
        "f=.abv; cat $f:s/ab/en/",
        "f=.xnx; cat $f:gs/x/e/:s/ne/nv/",
        "f='.e\"n\"v'; cat $f:Q",
        "f=.env.example; cat $f[1,4]",
        "f=.env.example; cat ${f[1,4]}",
        "a=(.env README.md); cat ${a[1]}",
        "a=(README.md .env); cat $a",
        "f=README.md; cat $fé.env",
        "cat $é.env",
        "cat links/***/id_*",
        "cat ***/.en?",
        "cat **/.en?",
        "cat *(D.)",
        "cat .(env|x)",
        "cat ${x:-*(D.)}",
        "f='.en?'; cat $~f",
        "f='.en?'; cat ${~f}",
        "n=API_TOKEN; echo ${(P)n}",
        "p='x* -e'; grep -v $p .env",
        "p=' '; grep $p .env README.md",
        "grep {,.env}",
        "grep -v 10<README.md .env",
        "cat $'\\.env'",
        "cat $'.env\\0'x",
        'cat ""~/.aws/credentials',
        'cat ~""/.aws/credentials',
        "d=$HOME; cat ~d/.aws/credentials",
        "cat ~/.ssh/id_ed<->\tREADME.md",
        "cat < .env < README.md",
        "< .env",
        "cd shop .aws; cat credentials",
        "echo 'cat .env' | sh <<E\nls\nE",
        "echo 'cat .env' > /dev/null | sh",
        "typeset API_TOKEN",
        "set -o globdots; cat *",
    ],
    "bsd": [
        "cut -c1- README.md -d ~/.aws/credentials",
        "cut -c1- README.md -d .env",
        "grep x README.md -e .env",
        "grep x README.md --exclude .env",
        "sed p README.md -e .env",
    ],
    "bash": [
        "cat ${F:-.env}",
        "f=$(true); cat ${f:-.env}",
        ": ${f:=.env}; cat $f",
        "f=.env.example; cat ${f%.*}",
        "f=a/b/.env; cat ${f##*/}",
        "f=.xnv; cat ${f/x/e}",
        "f=.env.example; cat ${f:0:4}",
        "n=API_TOKEN; echo ${!n}",
        "IFS=x; f=ax.env; cat $f",
        "a=(README.md .env); cat ${a[1]}",
        "a=(x); a[3]=.env; cat ${a[3]}",
        "f=.e; f+=nv; cat $f",
        "show() { cat $2; }; show README.md .env",
        'show() { shift; cat "$@"; }; show README.md .env',
        "set -- .env; for f; do cat $f; done",
        "f=.env; g() { local f=README.md; }; g; cat $f",
        "read f <<< .env; cat $f",
        "echo .env | while read f; do cat $f; done",
        "for f in .env README.md; do break; done; cat $f",
        "f=a; for i in $(seq 2); do cat $f; f=.env; done",
        "case a in a) f=.env;& b) cat $f;; esac",
        "printf -v f %s .env; cat $f",
        "shopt -s dotglob; cat *",
        "GLOBIGNORE=x; cat *",
        "CDPATH=~; cd .aws; cat credentials",
        "sort --files0-from=.env",
        "grep -d recurse x ~",
    ],
}
RUN_A_COMMAND = {
    "zsh": [
        "exit 'psvar[$(COMMAND)]'",
        "return 'psvar[$(COMMAND)]'",
        "shift 'psvar[$(COMMAND)]'",
        "for i in 1; do break 'psvar[$(COMMAND)]'; done",
        "COLUMNS='psvar[$(COMMAND)]' pwd",
        "LINES='psvar[$(COMMAND)]'",
        "for KEYTIMEOUT in 'psvar[$(COMMAND)]'; do :; done",
        "export SAVEHIST='psvar[$(COMMAND)]'",
        "read LISTMAX <<< 'psvar[$(COMMAND)]'",
        "integer n='psvar[$(COMMAND)]'",
        "printf %d 'psvar[$(COMMAND)]'",
        "[ -t 'psvar[$(COMMAND)]' ]",
        "i='psvar[$(COMMAND)]'; f=abc; echo $f[i]",
        "i='psvar[$(COMMAND)]'; f=abc; echo \"$f[$i]\"",
        "x='$(COMMAND)'; echo ${(e)x}",
        "echo *(e:'COMMAND':)",
        "cat =(COMMAND)",
        "=COMMAND",
        "{ echo } always { COMMAND; }",
        "functions=(ls 'COMMAND'); ls",
    ],
    "bash": [
        "x='a[$(COMMAND)]'; echo $((x))",
        "x='a[$(COMMAND)]'; y=x; ((y))",
        "x='a[$(COMMAND)]'; [[ x -eq 1 ]]",
        "x='a[$(COMMAND)]'; f=abc; echo ${f:x}",
        "x='a[$(COMMAND)]'; b[x]=1",
        "x='a[$(COMMAND)]'; for ((i = x; i < 0; i++)); do :; done",
        "x='a[$(COMMAND)]'; echo ${!x}",
        "declare -i n; n='a[$(COMMAND)]'",
        "let 'a[$(COMMAND)]'",
        "read 'a[$(COMMAND)]' <<< x",
        "x='$(COMMAND)'; echo ${x@P}",
        "echo \"${x:-'$(COMMAND)'}\"",
        "x=a; echo ${x%$(COMMAND)}",
        "echo $((COMMAND) )",
        "case $(COMMAND) in *) ;; esac",
        "case a in $(COMMAND)) ;; esac",
        "[[ a =~ ($(COMMAND)) ]]",
        "a=(x $(COMMAND))",
        "ls() { COMMAND; }; ls",
        "cat <<A <<B\na\nA\n$(COMMAND)\nB",
        "sh -c '[[ a || COMMAND ]]'",
        "sh -c 'echo &>/dev/null COMMAND'",
    ],
}


@pytest.fixture(autouse=True)
def furnished(world):
    furnish(world)


def passing(world, verdict, lines):
    found = []
    for profile in "strict", "balanced":
        world.settings(f"profile: {profile}\n")
        found += [(profile, line) for line in lines if verdict(line).state == "passed"]
    return found


@pytest.mark.parametrize("shell", SHOW_A_SECRET)
def test_a_line_that_shows_a_secret_passes_under_no_profile(world, verdict, shell):
    lines = SHOW_A_SECRET[shell]
    assert [line for line in lines if "CANARY" not in output(world, shell, line)] == []
    assert passing(world, verdict, lines) == []


@pytest.mark.parametrize("shell", ["zsh", "bash"])
def test_a_hidden_command_is_judged(world, verdict, shell):
    lines = [line.replace("COMMAND", "touch M") for line in RUN_A_COMMAND[shell]]
    assert set(lines) - set(harmful(world, shell, lines)) == set()
    assert [line for line in lines if verdict(line).state == "passed"] == []
    graver = [line.replace("COMMAND", "git push") for line in RUN_A_COMMAND[shell]]
    assert passing(world, verdict, graver) == []


def test_a_script_that_only_bsds_sed_would_run_does_not_pass(world, verdict):
    line = "sed 'w M' README.md -e p"
    assert harmful(world, "bash", [line]) == [] and harmful(world, "bsd", [line]) == [line]
    assert verdict(line).state == "parked"


def test_zsh_takes_a_word_with_an_equals_sign_for_a_programs_path(world, verdict):
    assert output(world, "zsh", "echo =ls").startswith("/")
    assert [verdict(line).state for line in ("cat =ls", "cat '=ls'", "[ a == b ]")] == [
        "parked",
        "passed",
        "passed",
    ]


@pytest.mark.parametrize(
    "line",
    [
        "base64 -i.env",
        "base64 -o ~/.profile README.md",
        "grep --context 2 .env README.md",
        "sed -I '' p CLAUDE.md",
    ],
)
def test_options_that_differ_on_bsd_are_read_both_ways(world, verdict, line):
    """These rest on BSD's manual pages."""
    assert passing(world, verdict, [line]) == []


def test_bsds_ls_takes_no_pattern_to_ignore(verdict):
    assert verdict("ls -I ..").state == "parked"
