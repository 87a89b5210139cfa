from django import template

from annotations.queue.checks import paused_annotators

register = template.Library()
register.simple_tag(paused_annotators)
