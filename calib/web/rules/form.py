"""The form for an index's pass rule."""

from dataclasses import dataclass, replace
from typing import Any

from calib.session.indices import Index, built_in
from calib.session.protocols import Protocol, protocol_called, thresholds_asked
from calib.session.rule.requirements import CRITERIA
from calib.web.forms import Field, FieldError, given, read
from calib.web.session_fields import GRADED, INDEX_NAME, MEASURED

OWN = {"own-measured": "Your own measured index", "own-graded": "Your own graded index"}


@dataclass(frozen=True)
class RuleForm:
    slot: str  # the index's name, or one of OWN; it starts each field's name
    index: Index = Index()  # noqa: RUF009 (frozen)

    @property
    def own(self) -> bool:
        return self.slot in OWN

    @property
    def label(self) -> str:
        return OWN.get(self.slot, self.slot)

    @property
    def fields(self) -> list[Field]:
        fields = GRADED if self.index.graded or self.slot == "own-graded" else MEASURED
        usable = [f for f in fields if f.name != "already_weighted" or self.index.components]
        if asked := thresholds_asked(self.index.protocol):
            first = {key.partition(".")[0] for key in asked} | {
                "standard",
                "items" if self.index.items else "",
            }
            hints = {key: f"{text[0].upper()}{text[1:]}." for key, text in asked.items() if key in CRITERIA}
            usable = [replace(f, more=f.name not in first, hint=hints.get(f.name, f.hint)) for f in usable]
        return [INDEX_NAME, *usable] if self.own else usable

    @property
    def values(self) -> dict[str, Any]:
        return self.index.model_dump()

    def changes(self) -> dict[str, Any]:
        """A field cannot be emptied if a built-in value would then take its place."""
        fields = [one for one in self.fields if one is not INDEX_NAME]
        changes, usual = read(fields, self.slot, changed=True), built_in().get(self.slot, Index())
        for one in fields:
            if changes.get(one.name, ...) in (None, []) and (value := one.shown(getattr(usual, one.name))):
                problem = f"This cannot be left empty, since it would go back to {value}."
                raise FieldError(one.under(self.slot).name, problem, "Type the value that you mean.")
        return changes

    def table(self) -> tuple[str, dict[str, Any]]:
        """A new index's name and its table."""
        if self.index.protocol:
            return self.slot, given(protocol_called(self.index.protocol).index[self.slot] | self.changes())
        if not self.own:
            return self.slot, given(self.changes())
        name, table = INDEX_NAME.under(self.slot).read(), given(self.changes())
        if not table:
            raise FieldError(self.fields[1].under(self.slot).name, "An index of your own needs a pass rule.")
        return name, table


def offered(protocol: Protocol | None = None) -> dict[str, RuleForm]:
    if protocol:
        return {name: RuleForm(name, Index.model_validate(table)) for name, table in protocol.index.items()}
    return {name: RuleForm(name, one) for name, one in built_in().items()} | {s: RuleForm(s) for s in OWN}
