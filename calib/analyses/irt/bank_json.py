"""The saved model: a bank as versioned JSON."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from calib.analyses.irt.bank_checks import (
    MOST_ITEMS,
    REMEDY,
    build_model,
    item_problem,
    scale_problem,
    shares_problem,
)
from calib.errors import InputError
from calib.irt.bank import Bank, BankItem
from calib.irt.model import GradedModel
from calib.remedies import TakeStep
from calib.sheets.cells import name_key

FORMAT = 2  # 1 had no scale and no words


class _Header(BaseModel):
    kind: Literal["calib item bank"]
    format: int


class _Item(BaseModel):
    name: Annotated[str, Field(min_length=1)]
    categories: list[int]
    text: str = ""
    scale: list[int] = []
    words: list[str] = []


class _Class(BaseModel):
    share: FiniteFloat
    a: list[FiniteFloat]
    b: list[list[FiniteFloat]]


class _Saved(_Header):
    items: Annotated[list[_Item], Field(min_length=1, max_length=MOST_ITEMS)]
    classes: Annotated[list[_Class], Field(min_length=1)]
    one_class: _Class | None = None


def saved_model(bank: Bank) -> str:
    return _Saved(
        kind="calib item bank",
        format=FORMAT,
        items=[
            _Item(
                name=item.name,
                categories=list(item.categories),
                text=item.text,
                scale=list(item.choices),
                words=list(item.words),
            )
            for item in bank.items
        ],
        classes=_classes(bank.model),
        one_class=_classes(bank.one_class)[0] if bank.one_class else None,
    ).model_dump_json(indent=1)


def read_saved_model(content: bytes, file: str) -> Bank:
    try:
        version = _Header.model_validate_json(content).format
        if not 1 <= version <= FORMAT:
            raise InputError(
                f"The model was saved in format {version}; this calib reads up to format {FORMAT}.",
                "Update calib.",
                file=file,
            )
        saved = _Saved.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        detail = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise InputError(
            f"This is not a model saved by calib, or it is damaged ({detail}).",
            "Save it again from an item analysis.",
            TakeStep("irt"),
            file=file,
        ) from error
    items = tuple(
        BankItem(item.name, tuple(item.categories), item.text, tuple(item.scale), tuple(item.words))
        for item in saved.items
    )
    if len({name_key(item.name) for item in items}) < len(items):
        raise InputError("Two items have the same name.", REMEDY, file=file)
    one_class = _model([saved.one_class], items, file) if saved.one_class else None
    return Bank(items, _model(saved.classes, items, file), one_class)


def _classes(model: GradedModel) -> list[_Class]:
    return [
        _Class(
            share=share,
            a=slopes.tolist(),
            b=[row[: count - 1].tolist() for row, count in zip(thresholds, model.categories, strict=True)],
        )
        for share, slopes, thresholds in zip(model.shares, model.slopes, model.thresholds, strict=True)
    ]


def _model(classes: list[_Class], items: tuple[BankItem, ...], file: str) -> GradedModel:
    shares = [one.share for one in classes]
    if any(len(one.a) != len(items) or len(one.b) != len(items) for one in classes):
        raise InputError("A class does not have a slope and thresholds for every item.", REMEDY, file=file)
    problems = (
        item_problem(item.name, a, b, item.categories) or scale_problem(item)
        for one in classes
        for item, a, b in zip(items, one.a, one.b, strict=True)
    )
    if problem := shares_problem(shares) or next(filter(None, problems), None):
        raise InputError(problem, REMEDY, file=file)
    return build_model(shares, [one.a for one in classes], [one.b for one in classes])
