from typing import Any

from django import template

from annotations import access
from annotations.models import Role

register = template.Library()


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return "–" if share in (None, "") else f"{share:.{decimals}%}"


@register.filter
def counted(number: int, noun: str) -> str:
    """1 vote, 2,000 votes, 3 classes."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"


@register.filter
def allows(project: Any, role: str) -> bool:
    return access.has_role(project, Role(role))
