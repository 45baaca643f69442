"""The tools of Java and Kotlin, .NET, Ruby, PHP, Dart and Elixir."""

from sofagent_tui.core.policy.meanings import packaging as rows
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Row, Subcommands, resolve
from sofagent_tui.core.policy.meanings.naming import by_name, words_of
from sofagent_tui.core.policy.meanings.packaging import RUN, gravest, operands
from sofagent_tui.core.policy.meanings.task_runners import composer_script, named_tasks

_TAKE_A_VALUE = ("-pl", "-f", "-P", "-s", "-rf", "-T", "-p", "-x", "--projects", "--tests", "--exclude-task")
_PUSHING_GOALS = ("ci-release", "release:prepare", "release:branch", "scm:checkin", "scm:tag", "scm:branch")
_DEPLOYING_PROPERTIES = ("containerregistry=", "deployonbuild=true")


def _goals(invocation: Invocation) -> Meaning:
    """Maven's goals, and the tasks of Gradle and sbt."""
    words = invocation.words
    if {"--dry-run", "-m"} & set(words):
        return RUN
    pairs = zip(["", *words], words, strict=False)
    goals = [word for before, word in pairs if word[:1] != "-" and before not in _TAKE_A_VALUE]
    found = [_goal(goal.rpartition(":")[2] if "gradle" in invocation.program else goal) for goal in goals]
    uploads = any(word in ("--scan", "--publishImage") or word.endswith(".publish=true") for word in words)
    return gravest([rows.UPLOAD if uploads else RUN, *found])


def _goal(goal: str) -> Meaning:
    words = words_of(goal)
    # An install goes to the local repository, the build folder or an emulator, as builds do.
    if words[-1:] == ["local"] or words[:1] in (["install"], ["uninstall"]):
        return RUN
    if goal in _PUSHING_GOALS:
        return rows.PUBLISH
    if "release" in words[1:] and words[0] not in ("publish", "upload", "promote", "close", "deploy"):
        return rows.UPLOAD if "upload" in words else RUN
    if goal in ("jib", "jib:build", "sonar", "sonar:sonar"):
        return rows.UPLOAD
    if words[:1] in (["flyway"], ["liquibase"]) and words[1:2] in (["clean"], ["drop"], ["rollback"]):
        return by_name("db:drop")._replace(does=None)
    return rows.INSTALL if goal in ("dependency:get", "archetype:generate") else by_name(goal)


def _msbuild(invocation: Invocation) -> Meaning:
    """A build, unless one of its properties sends the result to a registry or a server."""
    if any(each in word.lower() for word in invocation.words for each in _DEPLOYING_PROPERTIES):
        return rows.UPLOAD
    return resolve(rows.builds("-o", "--output"), invocation)


def _program_after(*markers: str) -> Row:
    """The row of a command that runs the program named after one of these words."""

    def row(invocation: Invocation) -> Meaning:
        named = [word for word in rows.after(invocation.words, *markers) if word[:1] != "-"]
        return rows.own_program("".join(named[:1]) or invocation.program, invocation.folder)

    return row


def _bundle_install(invocation: Invocation) -> Meaning:
    return rows.GLOBAL if "--system" in invocation.words else RUN


def _mix(invocation: Invocation) -> Meaning:
    """`mix do a, b` runs several tasks."""
    words = operands(invocation)
    return gravest([RUN, *map(by_name, words[1:] if words[:1] == ["do"] else words[:1])])


_PUB: dict[str, Row] = {
    "pub publish -n|--dry-run": "run",
    "pub publish": rows.PUBLISH,
    "pub add": rows.adds(2),
    "pub upgrade|downgrade": rows.UPGRADE,
    "pub global activate": rows.adds(3, everywhere=True),
    "pub global deactivate": rows.UNINSTALL,
    "pub login|logout|token": rows.LOGIN,
    "pub cache clean|repair": rows.CACHE,
    "pub outdated": "fetch",
}

PROGRAMS: Programs = {
    "mvn mvnw mvnd gradle gradlew sbt mill ant lein": _goals,
    """
    javac javap javadoc jar jshell kotlinc ktlint detekt checkstyle google-java-format scalac scalafmt
    csc csharpier rspec rubocop standardrb reek brakeman erb_lint srb steep yard cucumber puma
    rackup jekyll phpunit pest paratest phpstan psalm phpcs phpcbf php-cs-fixer pint rector behat infection
    elixirc erlc dialyzer
    """: "run",
    "java": _program_after("-jar"),
    "msbuild": _msbuild,
    "jbang": rows.TEMPLATE,
    "dotnet": Subcommands(
        {
            "nuget push": rows.PUBLISH,
            "nuget delete": rows.UNPUBLISH,
            "nuget locals -c|--clear": rows.CACHE,
            "nuget add|remove|update|enable|disable": rows.SETTINGS,
            "add package": rows.adds(2, "-vf= --version="),
            "add * package": rows.adds(3, "-vf= --version="),
            "package add|update": rows.adds(2, "-vf= --version= --project="),
            "tool install|update -g|--global": rows.adds(2, "--version=", everywhere=True),
            "tool uninstall -g|--global": rows.UNINSTALL,
            "tool install|update|exec": rows.adds(2, "--version="),
            "workload list|search": "read",
            "workload": rows.GLOBAL,
            "new install": rows.TEMPLATE,
            "dev-certs": rows.SETTINGS,
            "user-secrets|user-jwts": rows.LOGIN,
            "ef": lambda invocation: rows.runs(["dotnet-ef", *invocation.words[1:]], invocation.folder),
            "run": _program_after("--project"),
            # `publish` only builds into a folder.
            "": _msbuild,
        }
    ),
    "nuget": Subcommands(
        {
            "push": rows.PUBLISH,
            "delete": rows.UNPUBLISH,
            "install|update": rows.adds(),
            "setapikey": rows.LOGIN,
            "restore|pack|spec": "run",
            "list|search": "fetch",
        }
    ),
    "bundle bundler": Subcommands(
        {
            "add": rows.adds(1, "-vg= --version= --group="),
            "update": rows.UPGRADE,
            "config set|unset --local": "edit",
            "config set|unset": rows.SETTINGS,
            "outdated|audit": "fetch",
            "exec": "run",
            "install|.": _bundle_install,
            "check|lock|list|show|info|remove|clean|binstubs|platform|config"
            "|init|gem|cache|doctor|version": "run",
        }
    ),
    "gem": Subcommands(
        {
            "install|i|update": rows.adds(1, "-v= --version=", everywhere=True),
            "uninstall|cleanup|pristine": rows.UNINSTALL,
            "push": rows.PUBLISH,
            "yank": rows.UNPUBLISH,
            "owner": rows.REGISTRY,
            "signin|signout": rows.LOGIN,
            "exec": rows.TEMPLATE,
            "search|fetch|outdated": "fetch",
            "build|unpack": "run",
            "list|info|which|contents|env|environment|specification|dependency|help": "read",
        }
    ),
    "rake": named_tasks("-fC="),
    "composer": Subcommands(
        {
            "global show|config": "read",
            "global|self-update|selfupdate": rows.GLOBAL,
            "require|r|update|u|upgrade --dry-run": "run",
            "update --lock": "run",
            "require|r": rows.adds(),
            "update|u|upgrade": rows.UPGRADE,
            "create-project": rows.TEMPLATE,
            "config -g|--global": rows.SETTINGS,
            "clear-cache|clearcache|cc": rows.CACHE,
            "exec": rows.runs_after("exec"),
            "search|outdated|audit": "fetch",
            "install|i|remove|dump-autoload|dumpautoload|validate|show"
            "|why|why-not|config|init|diagnose": "run",
            "": composer_script,
        },
        "-d= --working-dir=",
    ),
    "dart flutter": Subcommands(
        {
            **_PUB,
            "upgrade|downgrade|precache": rows.GLOBAL,
            "run": _program_after("run"),
            "channel *": rows.GLOBAL,
            "config --list": "read",
            "config": rows.SETTINGS,
            "": "run",
        }
    ),
    "mix": Subcommands(
        {
            "hex.publish --dry-run": "run",
            "hex.publish --revert": rows.UNPUBLISH,
            "hex.publish": rows.PUBLISH,
            "hex.retire|hex.owner|hex.organization": rows.REGISTRY,
            "hex.user": rows.LOGIN,
            "deps.update|deps.unlock": rows.UPGRADE,
            "igniter.install": rows.adds(),
            "archive.install|escript.install|local.hex|local.rebar": rows.GLOBAL,
            "run": _program_after("run"),
            # These two only build.
            "release|assets.deploy": "run",
            "": _mix,
        }
    ),
    "rebar3 gleam": Subcommands(
        {"hex|publish": rows.PUBLISH, "add": rows.adds(), "upgrade|update": rows.UPGRADE, "": "run"}
    ),
}
