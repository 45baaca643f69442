"""Starts a template of one's own in the repository: an empty one, or a copy of one that is deployed."""

from __future__ import annotations

import json
import os
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.files.encoding import decode
from sofagent_tui.core.files.yamledit import setting
from sofagent_tui.core.hub import steps
from sofagent_tui.core.hub.filling import fill, text_in
from sofagent_tui.core.hub.merging import merge_trees
from sofagent_tui.core.hub.params import PARAMS, Value, choose_values
from sofagent_tui.core.hub.plan import read_deployed
from sofagent_tui.core.hub.sources import find, in_folder, read_catalog
from sofagent_tui.core.hub.status import State, deployment_states
from sofagent_tui.core.hub.template import README, Template, read_files, read_template, require_name
from sofagent_tui.core.hub.tree import FILE, Tree, TreeItem, files_of, write_tree
from sofagent_tui.core.sofagent.workflow import FILE as WORKFLOW
from sofagent_tui.core.store.services import Services

OWN_TEMPLATES = Path("workflow-hub", "templates")
"""Below the repository, where both we and sofagent look for templates."""


class Started(NamedTuple):
    name: str
    folder: Path
    files: list[str]
    notes: list[str]


def start_template(services: Services, name: str, source: str | None = None) -> Started:
    """Writes a new template, wholly or not at all. `source` is a deployment, or else a template."""
    services.require_writable()
    name = name.strip().rstrip("/")
    name = name if "/" in name else f"general/{name}"
    require_name(name)
    folder = services.places.repo / OWN_TEMPLATES / name
    for taken in (found for found in read_catalog(services).templates if found.name == name):
        raise FileError(taken.folder, say("a template of that name is already here; choose another name"))
    if os.path.lexists(folder):
        raise FileError(folder, say("this folder is in the way; choose another name"))
    files, notes = _copy_of(services, source.rstrip("/")) if source else (_empty(name), [])
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".new-", dir=folder.parent) as aside:
        write_tree(draft := Path(aside, "template"), files)
        read_files(draft)  # A deployment may be larger than a template may.
        os.rename(draft, folder)
    return Started(name, folder, sorted(files), notes)


def _empty(name: str) -> Tree:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    industry, scenario = name.split("/")
    about = _("Say here what this workflow does")
    texts = {
        WORKFLOW: f"""\
meta:
  name: {quoted(scenario)}
  industry: {quoted(industry)}
  version: "0.1"
  description: {quoted(about)}

nodes:
  - id: first
    name: {quoted(_("First step"))}
    prompt: {quoted(_("You work for {team}. Say here what this step must do.", team="{{ team }}"))}
    actions: [read]
    knowledgeDomain:
      include: []
""",
        PARAMS: """\
version: 1
params:
  team:
    label: {en: Team, zh: 团队}
    default: """
        + quoted(_("our team"))
        + "\n",
        README: f"# {scenario}\n\n{about}\n",
    }
    return {path: TreeItem(FILE, text.encode()) for path, text in texts.items()}


def _copy_of(services: Services, source: str) -> tuple[Tree, list[str]]:
    """The files for a copy of `source`, and what the operator should know of them."""
    catalog = read_catalog(services)
    states = [] if in_folder(source) else deployment_states(services, catalog)
    named = [state for state in states if source in (state.name, state.folder.name)]
    if len(named) > 1:
        names = ", ".join(state.name for state in named)
        raise UserError(say("'{name}' could be any of {names}", name=source, names=names))
    if not named:
        return read_template(find(catalog, source)).files, []
    deployed = files_of(read_deployed(services, named[0].name))
    if WORKFLOW not in deployed:
        raise FileError(named[0].folder / WORKFLOW, say("this file is missing"))
    for path in (path for path, item in deployed.items() if not stat.S_ISREG(item.mode)):
        raise FileError(named[0].folder / path, say("not a regular file"))
    if PARAMS not in deployed or not named[0].origin:
        return deployed, []
    if files := _with_parameters(services, named[0], deployed):
        return files, []
    note = say("The copy has the deployed values and no parameters, as they could not be put back.")
    return {path: item for path, item in deployed.items() if path != PARAMS}, [note]


def _with_parameters(services: Services, state: State, deployed: Tree) -> Tree | None:
    """The deployed files with the placeholders back in, and the deployed values as defaults.

    None unless deploying that would give exactly what is deployed now.
    """
    last = steps.last_step(services, state.name)
    if not (last and state.found and state.out_of_date is False):
        return None
    template = read_template(state.found)
    # Taking the values out again is one more change to merge. A line that the operator rewrote stays theirs.
    base = steps.tree_of(services.store, last.base)
    files = merge_trees(base, deployed, template.files, {}, dict.fromkeys(deployed, "mine")).files
    try:
        defaults = {param.name: param.default for param in Template(state.found, files).params}
        chosen = {name: value for name, value in last.origin.values.items() if defaults.get(name) != value}
        files[PARAMS] = TreeItem(FILE, _with_defaults(decode(files[PARAMS].data, PARAMS), chosen).encode())
        again = fill(files, choose_values(Template(state.found, files).params, {}, {}))
    except UserError:
        return None
    same = all(_said(again[path]) == _said(item) for path, item in deployed.items() if path != PARAMS)
    return files if same else None


def _said(item: TreeItem) -> str | bytes:
    text = text_in(item)
    return item.data if text is None else text.removesuffix("\n")


def _with_defaults(text: str, values: Mapping[str, Value]) -> str:
    for name, value in values.items():
        splice = setting(text, ("params", name, "default"), value)
        text = text[: splice.start] + splice.text + text[splice.stop :]
    return text
