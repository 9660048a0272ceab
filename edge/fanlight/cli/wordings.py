"""`wordings`, and the questions that an import asks about a roster."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import done, emit, remark, show_table
from fanlight.core.errors import RecordError, RosterError

if TYPE_CHECKING:
    from fanlight.gallery.importing import Import
    from fanlight.gallery.roster_consent import Question
    from fanlight.store.consent_answers import Answer


def answers_in(options: Iterable[str]) -> list["Answer"]:
    """The answers given as TEXT=MEANING."""
    from fanlight.gallery.roster_consent import answer

    try:
        return [answer(*option.rpartition("=")[::2]) for option in options]
    except RosterError as error:
        raise click.UsageError(f"--means takes TEXT=MEANING. {error}.") from error


def ask(job: "Import", as_json: bool) -> None:
    """Get each question answered at the terminal. Where there is none, list them and fail."""
    from fanlight.gallery.roster_consent import answer

    while questions := job.questions:
        remark("The roster is not plain about consent. Say what each of these means; the answers are remembered.")
        for question in questions:
            remark(f"  {_described(question)}")
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            _explain_the_option(questions, as_json)
            raise RosterError(f"Nothing was changed. Questions to answer with --means: {len(questions)}")
        answers = []
        for question in questions:
            remark("")
            remark(f"{_described(question)}:")
            _explain(question)
            choices = click.Choice(list(question.meanings), case_sensitive=False)
            answers.append(answer(question.text, click.prompt("It means", type=choices, err=True)))
        job.add_answers(answers)


def _described(question: "Question") -> str:
    return f'The {question.kind} "{question.text}" ({question.count} {"row" if question.count == 1 else "rows"})'


def _explain(question: "Question") -> None:
    for meaning, sense in question.meanings.items():
        remark(f"  {meaning}: {sense}")


def _explain_the_option(questions: list["Question"], as_json: bool) -> None:
    for question in {question.kind: question for question in questions}.values():
        remark(f"For each {question.kind}, add --means '{question.kind.upper()}=MEANING', with one of:")
        _explain(question)
    for question in questions if as_json else []:
        emit(question.as_json())


@click.group()
def wordings() -> None:
    """See and correct what rosters' wordings are taken to mean."""


@wordings.command("list")
@json_option
@with_site
def list_wordings(site: Site, as_json: bool) -> None:
    """List the answers that imports have remembered."""
    from fanlight.store import consent_answers

    with site.open() as store:
        found = consent_answers.listing(store)
    show_table((answer.as_json() for answer in found), as_json, "No import has had to ask about a wording.")


@wordings.command("set")
@click.argument("text")
@click.argument("meaning")
@json_option
@with_site
def set_wording(site: Site, text: str, meaning: str, as_json: bool) -> None:
    """Say what a wording means (yes, no or pending), or a heading (consent, refusal or ignore)."""
    from fanlight.gallery.importing import relying_on
    from fanlight.gallery.roster_consent import answer
    from fanlight.store import consent_answers

    said = answer(text, meaning)
    with site.open() as store:
        consent_answers.remember(store, [said])
        if said.kind == "wording" and said.meaning != "yes" and (named := relying_on(store, said.key)):
            remark(f"Still named on those words, until you import their roster again: {', '.join(named)}")
    done(said.as_json(), f'From the next import on, the {said.kind} "{said.text}" means {said.meaning}.', as_json)


@wordings.command()
@click.argument("text")
@json_option
@with_site
def forget(site: Site, text: str, as_json: bool) -> None:
    """Forget what a wording or a heading means, so that the next import asks again."""
    from fanlight.core.consent_wording import folded
    from fanlight.store import consent_answers

    with site.open() as store:
        if not consent_answers.forget(store, folded(text)):
            raise RecordError(f"Nothing is remembered about {text!r}; see `fanlight wordings list`")
    done({"forgotten": text}, f'The next import will ask about "{text}".', as_json)
