from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import date_format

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
def shortened(name: str, most: int) -> str:
    """Names often share their beginning, so it is the middle that goes."""
    tail = most // 2
    return name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}"


@register.filter
def moment(when: datetime) -> str:
    return date_format(timezone.localtime(when), "j M Y, H:i T")


@register.filter
def allows(project: Any, role: str) -> bool:
    return access.has_role(project, Role(role))
