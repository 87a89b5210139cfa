"""For the pages that show one question's results at a time."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse

from annotations.models import Project, Question
from annotations.runs.freshness import freshness
from annotations.votes import questionnaire
from annotations.votes.reading import visible

register = template.Library()


@register.filter
def asks_several(project: Project) -> bool:
    return len(questionnaire.of_version(project.pk, project.questions_version)) > 1


def link(question: Question, name: str, *parts: Any, **query: Any) -> str:
    """The address of one of the project's pages, about this question."""
    about = {"question": question.key} if asks_several(question.project) else {}
    given = urlencode(about | {key: each for key, each in query.items() if each is not None})
    return reverse(name, args=[question.project_id, *parts]) + (f"?{given}" if given else "")


register.simple_tag(link)


@register.inclusion_tag("parts/questions.html", takes_context=True)
def question_switch(context: Any) -> dict[str, Any]:
    """Filters and pages are one question's, so the links leave them behind."""
    return {
        "path": context.get("switch_path") or context["request"].path,
        "chosen": context["question"],
        "questions": visible(Question, context["project"]),
    }


@register.inclusion_tag("parts/freshness.html", takes_context=True)
def results_notice(context: Any, questions: Iterable[Question]) -> dict[str, Any]:
    """About the page's own question, unless it shows several."""
    states = [freshness(each) for each in questions or [context["question"]]]
    # A reviewer's own decisions are no news to them.
    stale = [
        s for s in states if s.out_of_date and not (s.only_decisions and context.get("reviewing"))
    ]
    if not any(state.question.current_run_id for state in states):
        stale = []  # the page itself says that there are no results
    running = [state.under_way for state in states if state.under_way]
    return {
        **{name: context.get(name) for name in ("project", "request", "csrf_token")},
        "failures": [state for state in states if state.failed],
        "stale": [state.question for state in stale],
        "only_decisions": all(state.only_decisions for state in stale),
        "new_votes": sum(state.new_votes for state in stale),
        "under_way": max(running, key=lambda run: (not run.automatic, run.pk), default=None),
    }
