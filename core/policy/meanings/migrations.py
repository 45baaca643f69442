"""Migration tools, and the command lines of web frameworks.

Their database is named in the project's settings, and is taken to be the developer's own unless the command
names another host or a live environment.
"""

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.meanings import packaging as rows
from sofagent_tui.core.policy.meanings.interpreters import inline
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Row, Subcommands, resolve
from sofagent_tui.core.policy.meanings.naming import by_name, is_live
from sofagent_tui.core.policy.meanings.packaging import after, operands

_LOSES = Meaning(("discard",), say("drops or rolls back data in the project's database"))
_LIVE = Meaning(("publish",), say("changes a database that may be on another machine"))
_LOSES_LIVE = Meaning(("destroy",), say("drops or rolls back data in a database on another machine"))
_OPTIONS = (
    "-cnxe= --config= --name= --schema= --env= --environment= --url= --database-url= --settings= --app="
)


def _tool(own: dict[str, Row], losing: str = "") -> Row:
    """The row of a tool with its `own` rows, and the words of its commands that lose data."""

    def row(invocation: Invocation) -> Meaning:
        meaning = resolve(Subcommands({**own, "": "run"}, _OPTIONS), invocation)
        if meaning == rows.RUN and set(losing.split()) & set(operands(invocation, _OPTIONS)):
            meaning = _LOSES
        if meaning in (rows.RUN, _LOSES) and is_live([*invocation.assigned, *invocation.words]):
            return _LOSES_LIVE if meaning == _LOSES else _LIVE
        return meaning

    return row


def _code(invocation: Invocation) -> Meaning:
    return inline("\n".join((*invocation.words, invocation.fed)), invocation.folder)


def _own_command(invocation: Invocation) -> Meaning:
    """A framework's command may be the project's own, so its name has to tell."""
    name = "".join(operands(invocation, _OPTIONS)[:1])
    return rows.RUN if name.startswith(("make:", "vendor:")) else by_name(name)


PROGRAMS: Programs = {
    "prisma": _tool(
        {
            "migrate deploy|resolve": _LIVE,
            "db push --force-reset|--accept-data-loss": _LOSES,
            "db execute": "unknown",
            "platform": rows.REGISTRY,
        },
        "reset",
    ),
    "drizzle-kit": _tool({"push --force": _LOSES}, "drop"),
    "alembic aerich yoyo": _tool({"--sql": "run"}, "downgrade rollback"),
    "knex": _tool({}, "migrate:rollback migrate:down"),
    "sequelize sequelize-cli": _tool({}, "db:drop db:migrate:undo db:migrate:undo:all db:seed:undo:all"),
    "typeorm mikro-orm": _tool(
        {"query": "unknown"}, "schema:drop schema:fresh migration:revert migration:fresh migration:down"
    ),
    "sqlx diesel dbmate goose migrate sea-orm-cli node-pg-migrate db-migrate": _tool(
        {"session|configure": "unknown"}, "drop reset revert redo down down-to rollback fresh refresh"
    ),
    "flyway liquibase": _tool({}, "clean undo drop-all dropAll rollback rollback-count rollbackCount"),
    "dotnet-ef": _tool({"database update 0": _LOSES}, "drop"),
    "flask": _tool({"shell": _code}, "downgrade"),
    "manage.py django-admin": _tool(
        {
            "migrate * zero": _LOSES,
            "flush|reset_db": _LOSES,
            "dbshell": "unknown",
            "changepassword": rows.LOGIN,
            "shell|shell_plus": _code,
            "*": _own_command,
        }
    ),
    "rails": _tool(
        {
            "credentials:show|credentials:edit|credentials:diff|secrets:show": rows.LOGIN,
            "db:schema:load|db:setup|db:migrate:redo|db:seed:replant|db:drop|db:reset|db:rollback": _LOSES,
            "dbconsole|db": "unknown",
            "runner|r": lambda invocation: _code(
                invocation._replace(words=after(invocation.words, "runner", "r"))
            ),
            "new": rows.TEMPLATE,
            # `destroy` takes back what `generate` wrote.
            "destroy|d": "edit",
            "*": _own_command,
        }
    ),
    "artisan": _tool(
        {
            "migrate:fresh|migrate:refresh|migrate:reset|migrate:rollback|db:wipe": _LOSES,
            "tinker": _code,
            "*": _own_command,
        }
    ),
}
