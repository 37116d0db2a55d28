"""Pages at which someone other than the trainer sits: an adaptive test, and an expert's roulette."""

from flask import Blueprint, Response, url_for

from calib.errors import InputError
from calib.web.amounts import read_amount, read_range
from calib.web.analyses import start
from calib.web.forms import Field, FieldError, at_field, read, typed
from calib.web.views import BOTH, app_state, done, found, page, submitted
from calib.workspace import sittings
from calib.workspace.elicitation import RouletteQuestion

pages = Blueprint("live", __name__)
QUESTION = [
    Field(
        "quantity",
        "What are the experts asked about?",
        hint="Such as: the room's mean bias, in PAR points.",
        required=True,
    ),
    Field(
        "span",
        "Values to offer",
        hint="Wide enough for any opinion, such as -6 to 6 or 0% to 50%.",
        required=True,
    ),
    Field("null", "The value that means no effect", default="0"),
]
EXPERT = Field("expert", "Your name", required=True)


@pages.route("/test/<int:number>", methods=BOTH)
def sitting(number: int) -> Response:
    analyses = app_state().analyses
    test = found(analyses.get(number))
    found(test.record.kind == "sitting" or None)

    def answer() -> str:
        if typed("do") == "end":
            return start(test)
        chosen = "" if typed("do") == "skip" else typed("answer")
        if not chosen and typed("do") != "skip":
            raise FieldError("answer", "Choose an answer, or skip the question.")
        sittings.answer(analyses, test, typed("item"), chosen)
        return url_for(".sitting", number=number)

    return submitted(answer) or page("sitting", test=test, step=sittings.step(analyses, test))


@pages.route("/roulette", methods=BOTH)
def questions() -> Response:
    store = app_state().questions

    def add() -> str:
        asked = read(QUESTION)
        with at_field("null"):
            null = read_amount(asked["null"] or "0")
        with at_field("span"):
            span, unit = read_range(asked["span"])
            return url_for(".roulette", number=store.add(asked["quantity"], span, null, unit))

    def chosen() -> tuple[int, RouletteQuestion]:
        number = Field("number", "", "whole", required=True).read()
        return number, found(store.get(number))

    def forget() -> str:
        number, question = chosen()
        expert = Field("expert", "", choices=Field.named(question.answers), required=True).read()
        store.forget(number, expert)
        return done(".questions", f"The answer of {expert} is deleted. Pool again to leave it out.")

    def delete() -> str:
        number, question = chosen()
        store.delete(number)
        return done(".questions", f'"{question.quantity}" and its answers are deleted.')

    def pool() -> str:
        number, question = chosen()
        answers = store.to_pool(number)
        return url_for(
            "analyses.ask", kind="priors", answers=answers, quantity=question.quantity, null=question.null
        )

    action = {"pool": pool, "forget": forget, "delete": delete}.get(typed("form").partition(" ")[0], add)
    return submitted(action) or page("questions", fields=QUESTION, questions=store.all())


@pages.route("/roulette/<int:number>", methods=BOTH)
def roulette(number: int) -> Response:
    question = found(app_state().questions.get(number))

    def save() -> str:
        app_state().questions.answer(number, EXPERT.read(), _points(question), again=bool(typed("replace")))
        return done(".roulette", f"Thank you, {typed('expert')}. The next expert can begin.", number=number)

    return submitted(save) or page("roulette", question=question, number=number, expert=EXPERT)


@pages.post("/roulette/<int:number>/picture")
def picture(number: int) -> Response:
    question = found(app_state().questions.get(number))
    try:
        return page("belief", belief=question.picture(_points(question)), problem=None)
    except InputError as error:
        return page("belief", belief=None, problem=error)


def _points(question: RouletteQuestion) -> list[float]:
    return [Field(f"bin{at}", "", "number").read() or 0 for at in range(len(question.bins))]
