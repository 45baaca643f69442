"""Every check. An id is part of the JSON, and so never changes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from sofagent_tui.core import connect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.doctor import (
    checkpoints,
    config,
    daemon,
    data,
    entities,
    evidence,
    gate,
    locks,
    privacy,
    repository,
    schedules,
    settings,
    skillopt,
    store,
    think,
    workflows,
)
from sofagent_tui.core.doctor.result import Check
from sofagent_tui.core.doctor.stamps import store_files

_LONG = 120
"""Seconds for a check that reads a whole history, or the whole store."""


def all_checks(readers: Sequence[settings.Reader] = ()) -> list[Check]:
    """Every check, in the order in which they are shown.

    `readers` are for the settings that only the screen understands.
    """
    of_gate, of_git, of_data, of_config = say("Gate"), "Git", say("Data"), say("Config")
    of_daemon, of_think = say("Daemon"), "think.md"
    # fmt: off
    return [
        *(
            Check(f"gate.{name}", of_gate, connect.title(name),
                  partial(gate.check_vendor, name), partial(gate.vendor_stamp, name))
            for name in connect.VENDORS
        ),
        Check("git.repository", of_git, say("Repository"),
              repository.check_repository, repository.repository_stamp),
        Check("git.hook", of_git, say("Audit hook"), repository.check_hook, repository.hook_stamp),
        Check("git.commits", of_git, say("Audited commits"),
              repository.check_commits, repository.commits_stamp, "audit", repository.histories, _LONG),
        Check("data.folders", of_data, say("Data folders"), data.check_folders, data.folders_stamp),
        Check("data.files", of_data, say("Data files"), data.check_files, data.files_stamp),
        Check("data.locks", of_data, say("Stale locks"), locks.check_locks, locks.locks_stamp),
        Check("data.keys", of_data, say("Secret keys"), privacy.check_keys, privacy.key_modes),
        Check("store.privacy", of_data, say("Store's privacy"),
              privacy.check_store_privacy, privacy.store_modes),
        Check("store.integrity", of_data, say("Store's integrity"),
              store.check_store, store.integrity_stamp, None, store_files, _LONG, store.check_store),
        Check("store.filesystem", of_data, say("Store's disk"),
              store.check_file_system, store.file_system_stamp),
        Check("store.checkpoints", of_data, say("Checkpoints"),
              checkpoints.check_checkpoints, checkpoints.checkpoints_stamp, None, limit=_LONG),
        Check("config.file", of_config, "config.yml", config.check_config, config.config_stamp),
        Check("config.rules", of_config, say("Audit rules"), config.check_rules, config.accepted_stamp),
        Check("config.accepted", of_config, say("Accepted config"),
              config.check_accepted, config.accepted_stamp),
        Check("config.watch", of_config, "watch.yml", schedules.check_watch_file, schedules.watch_file_stamp),
        Check("config.settings", of_config, say("Our settings"),
              partial(settings.check_settings, readers), settings.settings_stamp),
        Check("config.webhook", of_config, "Webhook", settings.check_webhook, settings.settings_stamp),
        Check("evidence.chains", say("Evidence"), say("Evidence chains"),
              evidence.check_chains, evidence.chains_stamp, "audit", evidence.chain_files, _LONG,
              evidence.check_chains),
        *(
            Check(f"daemon.{kind}", of_daemon, title,
                  partial(daemon.check_daemon, kind), partial(daemon.daemons_of, kind), "logs")
            for kind, title in (("node", say("Node daemon")), ("shell", say("Shell daemon")))
        ),
        Check("daemon.schedules", of_daemon, say("Schedules"),
              schedules.check_schedules, schedules.schedules_stamp, "overview"),
        Check("knowledge.entities", say("Knowledge"), say("Entities"),
              entities.check_entities, entities.entities_stamp, None, entities.knowledge_files, _LONG),
        Check("think.size", of_think, say("Token budget"),
              think.check_size, think.think_stamp, "think", think.think_files),
        Check("think.stale", of_think, say("Stale lessons"),
              think.check_stale, think.think_stamp, "think", think.think_files),
        Check("think.secrets", of_think, say("Secrets in lessons"),
              think.check_secrets, think.think_stamp, "think", think.think_files),
        Check("hub.workflows", say("Hub"), say("Workflows"),
              workflows.check_workflows, workflows.workflows_stamp, "hub"),
        Check("skillopt.command", "SkillOpt", say("SkillOpt command"),
              skillopt.check_skillopt, skillopt.skillopt_stamp, "logs"),
    ]
    # fmt: on
