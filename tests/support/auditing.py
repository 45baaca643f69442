"""For tests of the built-in audit: commit something, and see what is found."""

from sofagent_tui.core.audit.run import audit

MESSAGE = "Describe the change in a sentence"
EXTENDED = "audit:\n  extendedRulesEnabled: true\n"


def audited(world, files, message=MESSAGE, **options):
    world.commit(message, files)
    return audit(world.services, **options)


def found(report, rule):
    """The level, file and line of each of a rule's findings."""
    return [(each.level, each.file, each.line) for each in report.findings if each.rule == rule]


def configure(world, text):
    return world.write(".sofagent/config.yml", text)


def numbered(table):
    """The cases of a table of `violations`, each in a folder of its own: `{path: (rule, content)}`."""
    return {
        f"{rule}-{number}/{path}": (rule, content + "\n")
        for rule, cases in table.items()
        for number, (path, content) in enumerate(cases)
    }
