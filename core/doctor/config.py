"""sofagent's `config.yml`. Nothing here writes it: it is signed, and only sofagent can sign it again."""

from __future__ import annotations

from sofagent_tui.core.audit.engine.accepted import Standing, standing
from sofagent_tui.core.audit.reports.catalog import rule_name
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.doctor.repository import repository_of, uses_sofagent
from sofagent_tui.core.doctor.result import Fault, Found, fault_of, unused
from sofagent_tui.core.doctor.stamps import audits_stamp, stamps
from sofagent_tui.core.sofagent.config import EXTENDED, Config, find_config, read_config
from sofagent_tui.core.sofagent.config_signature import is_checkable, why_refused
from sofagent_tui.core.sofagent.history_files import read_keys, signing_key_files
from sofagent_tui.core.store.ledger import HEAD_FILE
from sofagent_tui.core.store.services import Services


def check_config(services: Services) -> Found:
    if (path := find_config(services.places)) is None:
        return unused(say("none, so the defaults hold"))
    try:
        config = read_config(path)
    except FileError as error:
        mend = say("Mend the file. If it is signed, run 'sofagent-audit --sign-config' afterwards.")
        return Found("", [fault_of(error.problem, mend)])
    fix = _signed(config, say("Correct the key, move it, or remove it."))
    faults, notes = [fault_of(problem, fix) for problem in config.problems], []
    if config.line("signature") and (why := why_refused(services.places, path)):
        faults.insert(0, _refused(services, config, why))
    elif config.line("signature") and not is_checkable(path):
        notes.append(say("Its signature is not checked, as a value such as 'yes' or '010' has two readings."))
    well = say("{file} is sound", file=services.places.short(path))
    return Found(well, faults, notes)


def _refused(services: Services, config: Config, why: str) -> Fault:
    message = say("{why}, so sofagent blocks every commit", why=why)
    if read_keys(services.places).signing:
        fix = say("If the change is yours, run: sofagent-audit --sign-config")
    else:
        fix = say("Put ~/.sofagent-key back, or remove the line with the signature.")
    # Our own audit needs no signature.
    if not uses_sofagent(services):
        return Fault("warn", config.file, why, fix, config.line("signature"))
    return Fault("fail", config.file, message, fix, config.line("signature"))


def check_rules(services: Services) -> Found:
    now = _standing(services)
    config, enabled = now.found, now.effective.enabled
    faults = [
        Fault(
            "warn",
            config.file,
            say("{rule} ({name}) is switched off", rule=rule, name=rule_name(rule)),
            _signed(config, say("Remove the line that switches it off.")),
            config.line(rule.lower(), rule),
        )
        # One that the operator has not accepted is still on, and is for `check_accepted` to report.
        for rule in config.switched_off
        # Switching off the extended rules other than the workflow's is how one gets only those.
        if rule not in enabled and (rule not in EXTENDED or rule in ("A14", "A15") and config.extended)
    ]
    return Found(say("{n} are on, and none is switched off", n=len(enabled)), faults)


def check_accepted(services: Services) -> Found:
    if (now := _standing(services)).accepted is None:
        return unused(say("the first audit will note the config"))
    file = now.found.file or str(services.places.sofagent_configs()[0])
    fix = say("Undo the change, or accept it with 'sofagent-tui config accept'.")
    faults = [
        Fault("warn", file, say("awaits your acceptance: {change}", change=each.text), fix, each.line)
        for each in now.loosened
    ]
    return Found(say("no looser than what you accepted"), faults)


def _standing(services: Services) -> Standing:
    if git := repository_of(services):
        return standing(services, git)
    return Standing("", read_config(find_config(services.places)), None)


def _signed(config: Config, fix: str) -> str:
    return say("{fix} Then run 'sofagent-audit --sign-config'.", fix=fix) if config.line("signature") else fix


def config_stamp(services: Services) -> object:
    return stamps([*services.places.sofagent_configs(), *signing_key_files(services.places)])


def accepted_stamp(services: Services) -> object:
    # Accepting moves the ledger's head, and a repository's first audit adds a report.
    return config_stamp(services), stamps([services.home.path(HEAD_FILE)]), audits_stamp(services)
