"""What C2PA manifests declare: the actions, and the use of generative AI.

`unread` holds the manifests by label. Each is taken out as it is read, so ingredients that name each other end.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from grainscope.photo.source_types import generative_source

_BEGINNINGS = ("c2pa.created", "c2pa.opened")
_METADATA = ("stds.iptc", "c2pa.metadata", "cawg.metadata")


def generator(manifest: Mapping[str, Any]) -> str:
    return ", ".join(map(_named, manifest.get("claim_generator_info", ()))) or manifest.get("claim_generator", "")


def actions(unread: dict[str, Any], label: str) -> Iterator[str]:
    """Oldest first."""
    manifest = unread.pop(label, {})
    for ingredient in manifest.get("ingredients", ()):
        prefix = "" if _is_parent(manifest, ingredient) else "an ingredient: "
        yield from (prefix + each for each in actions(unread, ingredient.get("active_manifest", "")))
    for action in _own_actions(manifest):
        words = str(action.get("action", "")).removeprefix("c2pa.").replace("_", " ")
        agent = _named(action.get("softwareAgent", ""))
        source = str(action.get("digitalSourceType", "")).rpartition("/")[2]
        yield words + (f" with {agent}" if agent else "") + (f" (source: {source})" if source else "")


def generated_sources(unread: dict[str, Any], label: str) -> Iterator[tuple[str, bool]]:
    """Only what made the picture, or the picture that it was opened from, covers the whole of it."""
    manifest = unread.pop(label, {})
    for action in _own_actions(manifest):
        if found := generative_source(str(action.get("digitalSourceType", ""))):
            yield found[0], found[1] and action.get("action") in _BEGINNINGS
    for assertion in manifest.get("assertions", ()):
        if assertion.get("label", "").startswith(_METADATA) and (found := generative_source(json.dumps(assertion))):
            yield found
    for ingredient in manifest.get("ingredients", ()):
        stated = generative_source(str(ingredient.get("digitalSourceType") or ingredient.get("digital_source_type")))
        for term, whole in (*filter(None, [stated]), *generated_sources(unread, ingredient.get("active_manifest", ""))):
            yield term, whole and _is_parent(manifest, ingredient)


def _is_parent(manifest: Mapping[str, Any], ingredient: Mapping[str, Any]) -> bool:
    """A service that signs a picture again may list it as its only component, and declare no action at all."""
    alone = len(manifest["ingredients"]) == 1 and not any(_own_actions(manifest))
    return alone or ingredient.get("relationship") == "parentOf"


def _own_actions(manifest: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Each filled in from the templates for it, and from the list of programs that it may point into."""
    for assertion in manifest.get("assertions", ()):
        if assertion.get("label", "").startswith("c2pa.actions"):
            data = assertion.get("data", {})
            agents = dict(enumerate(data.get("softwareAgents") or ()))
            for main in data.get("actions", ()):
                for action in (main, *(main.get("related") or ())):
                    filled: dict[str, Any] = {}
                    for name in ("*", action.get("action")):
                        for template in data.get("templates") or ():
                            filled |= template if template.get("action") == name else {}
                    filled |= action
                    yield {"softwareAgent": agents.get(filled.get("softwareAgentIndex", -1), "")} | filled


def _named(program: Any) -> str:
    if isinstance(program, dict):
        return f"{program.get('name', '')} {program.get('version') or ''}".strip()
    return str(program or "")
