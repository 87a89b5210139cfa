from typing import Any

from rest_framework import serializers

from aggregator.methods import METHODS
from aggregator.questions import KINDS
from annotations.access import has_role, refuse_unknown_keys
from annotations.models import Project, Question, Role
from annotations.projects.actions import SETTINGS
from annotations.runs.freshness import out_of_date
from annotations.votes.questionnaire import class_names, questions_of

KIND_NAMES = list(KINDS)
OPEN_TO_MEMBERS = {"id", "name", "question", "instructions", "classes", "questions", "role"}
ASKED_OF_MEMBERS = {"id", "key", "prompt", "kind", "optional", "classes", "class_ids"}


def names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, **options)


class AggregatedSerializer(serializers.Serializer):
    """What a project with one question shows of it as its own."""

    classes = names(min_length=1, help_text="A change can add and reorder them, but not drop one.")
    method = serializers.ChoiceField(list(METHODS), required=False)
    params = serializers.DictField(required=False)
    current_run = serializers.IntegerField(read_only=True, allow_null=True)


class QuestionSerializer(AggregatedSerializer):
    id = serializers.IntegerField(read_only=True)
    key = serializers.CharField(max_length=200, help_text="Its name in files and in requests.")
    prompt = serializers.CharField(max_length=500, required=False, allow_blank=True)
    kind = serializers.ChoiceField(KIND_NAMES, required=False)
    optional = serializers.BooleanField(required=False)
    class_ids = serializers.ListField(child=serializers.IntegerField(), read_only=True)
    out_of_date = serializers.BooleanField(read_only=True, help_text="Its current run is.")

    def to_internal_value(self, data: Any) -> Any:
        given = super().to_internal_value(data)
        refuse_unknown_keys(self, data)
        if not (self.root.partial or "classes" in given):
            raise serializers.ValidationError({"classes": "A question needs at least one."})
        return given

    def to_representation(self, question: Question) -> dict[str, Any]:
        classes, own = class_names(question), ("id", "key", "prompt", "kind", "optional", "method")
        shown = {name: getattr(question, name) for name in (*own, "params")} | {
            "classes": list(classes.values()),
            "class_ids": list(classes),
            "current_run": question.current_run_id,
            "out_of_date": out_of_date(question),
        }
        return for_role(question.project, shown, ASKED_OF_MEMBERS)


class ProjectSerializer(AggregatedSerializer, serializers.ModelSerializer):
    """Members who are not admins get only what annotators are shown, and their role.

    `question`, `ordered`, `classes`, `method`, `params` and `current_run` are the first question's.
    """

    role = serializers.ChoiceField(Role.choices, read_only=True)
    question = serializers.CharField(max_length=500, required=False, allow_blank=True)
    ordered = serializers.BooleanField(required=False)
    questions = QuestionSerializer(many=True, required=False, allow_empty=False)
    hidden_fields = names(help_text="The items' fields that annotators and models never get.")
    item_fields = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Project
        fields = [
            *("id", "role", *SETTINGS, "item_fields", "questions"),
            *("question", "ordered", "classes", "method", "params", "current_run"),
        ]

    def to_representation(self, project: Any) -> dict[str, Any]:
        questions = questions_of(project)
        first = questions[0]
        shown = {name: getattr(project, name) for name in ("id", "role", *SETTINGS)} | {
            "item_fields": project.fields,
            "questions": QuestionSerializer(questions, many=True).data,
            "question": first.prompt,
            "ordered": first.of_kind.ordered,
            "classes": list(class_names(first).values()),
            "method": first.method,
            "params": first.params,
            "current_run": first.current_run_id,
        }
        return for_role(project, shown, OPEN_TO_MEMBERS)


def for_role(project: Project, shown: dict[str, Any], open_to_all: set[str]) -> dict[str, Any]:
    if has_role(project, Role.ADMIN):
        return shown
    return {name: each for name, each in shown.items() if name in open_to_all}
