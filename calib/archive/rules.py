"""rules.json: the settings with every default spelled out, so that no later calib's defaults apply."""

import tomllib
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, PrivateAttr

from calib.archive.contents import RULES
from calib.archive.differences import shown
from calib.errors import InputError
from calib.session.folder import recorded_id
from calib.session.indices import Index
from calib.session.log import Log
from calib.session.record.values import ABSENT, differences
from calib.session.settings import SETTINGS_FILE, Settings, built_in_name, check_settings, parse_settings

GIVEN_AT_RUN = ("date", "trainer")


class SealedSettings(Settings):
    """Knows the sealed indices and no others."""

    _known: dict[str, Index] = PrivateAttr()

    def known_indices(self) -> dict[str, Index]:
        return self._known


class SealedRules(BaseModel):
    format: int = 1
    settings: dict[str, Any]  # with every index that a sheet could have been read as
    declared: list[str]  # those that session.toml names; an unlabelled sheet belongs to the only one

    @classmethod
    def of(cls, settings: Settings) -> "SealedRules":
        resolved = settings.model_copy(update={"index": settings.known_indices()})
        return cls(settings=resolved.model_dump(mode="json"), declared=list(settings.index))

    def resolved(self) -> Settings:
        try:
            return check_settings({"method_version": 1} | self.settings)  # which did not spell that out
        except InputError as error:
            raise InputError(error.problem, file=RULES) from error

    def to_settings(self) -> Settings:
        resolved = self.resolved()
        declared = {name: index for name, index in resolved.index.items() if name in self.declared}
        settings = SealedSettings.model_construct(**{**dict(resolved), "index": declared})
        settings._known = resolved.index
        return settings

    def against(self, toml: bytes, log: Log, *, same_calib: bool) -> Iterator[tuple[str, bool]]:
        """Each way in which these rules are not what `toml` gives, and whether it is a contradiction.

        Another build of calib may have had other defaults. What the trainer wrote holds in all of them.
        """
        settings = parse_settings(toml, log.method_version)
        named = {"id": recorded_id(settings, log) or self.settings.get("id")}  # else its folder's name
        expected, written = SealedRules.of(settings.model_copy(update=named)), _as_written(toml)
        if self.declared != expected.declared:
            yield f"The sealed rules declare other indices than {SETTINGS_FILE} does.", True
        as_sealed = self.resolved().model_dump(mode="json")
        for path, sealed, own in differences(as_sealed, expected.settings, in_lists=True, absent=ABSENT):
            key = ".".join(map(str, path))
            said = f"The sealed rules give {key} as {shown(sealed)}"
            if path[0] in GIVEN_AT_RUN and sealed is not None:
                if own is not None:
                    yield (
                        f"{said}, which a run may be given. {SETTINGS_FILE} has {shown(own)}.",
                        False,
                    )
            elif path == ("id",) or _has(written, path):
                yield f"{said}, but {SETTINGS_FILE} has {shown(own)}.", True
            elif "aliases" in path and not same_calib:
                continue  # every release knows a few more spellings
            elif isinstance(sealed, list | dict):
                yield f"The sealed rules and this calib have different defaults for {key}.", same_calib
            else:
                yield f"{said}, and this calib's default is {shown(own)}.", same_calib


def _as_written(toml: bytes) -> dict[str, Any]:
    tables = tomllib.loads(toml.decode("utf-8-sig"))
    indices = {(built_in_name(typed) or typed).strip(): own for typed, own in tables.get("index", {}).items()}
    return tables | {"index": indices}


def _has(tables: Any, path: tuple[str | int, ...]) -> bool:
    if not path or not isinstance(tables, dict):
        return True
    return path[0] in tables and _has(tables[path[0]], path[1:])
