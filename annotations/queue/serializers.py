import math
import re
from types import NoneType
from typing import Any

from rest_framework import serializers

from aggregator import limits


def is_number(seconds: float) -> None:
    if math.isnan(seconds):
        raise serializers.ValidationError("A valid number is required.")


class IdsField(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        ids = super().to_internal_value(data)
        if isinstance(ids, dict) and all(
            re.fullmatch("[0-9]{1,18}", key) and type(each) in (int, NoneType)
            for key, each in ids.items()
        ):
            return {int(key): each for key, each in ids.items()}
        raise serializers.ValidationError("An object from ids to ids is required.")


class SentSerializer(serializers.Serializer):
    sender = serializers.CharField(
        max_length=40, required=False, help_text="Any name for this client, to go with `sequence`."
    )
    sequence = serializers.IntegerField(
        min_value=1,
        max_value=2**53,
        required=False,
        help_text="Counts the sender's requests. One that arrives after a later one is ignored.",
    )


class ItemKeySerializer(serializers.Serializer):
    item = serializers.CharField(
        trim_whitespace=False, max_length=2 * limits.MAX_KEY_BYTES, help_text="The item's key."
    )


class OnItemSerializer(ItemKeySerializer, SentSerializer):
    pass


class VoteSerializer(OnItemSerializer):
    label = serializers.CharField(  # type: ignore[assignment]
        max_length=limits.MAX_CLASS_CHARACTERS,
        required=False,
        help_text="Where the project has one question.",
    )
    answers = serializers.JSONField(
        required=False, help_text="An object from each question's key to its label, or to null."
    )
    answer_ids = IdsField(
        required=False,
        help_text="The same from questions' ids to classes', which outlast a rename.",
    )
    replaces = IdsField(
        required=False, help_text="Refuse to change an answer that is not one of these, by id."
    )
    seconds = serializers.FloatField(
        min_value=0,
        max_value=86_400,
        validators=[is_number],
        required=False,
        allow_null=True,
        help_text="Time spent. By default, the time since the item became the current one.",
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if sum(name in given for name in ("label", "answers", "answer_ids")) != 1:
            raise serializers.ValidationError({"label": "Give either `label` or `answers`."})
        if not isinstance(given.get("answers", {}), dict):
            raise serializers.ValidationError({"answers": "An object is required."})
        return given


class UndoSerializer(OnItemSerializer):
    question_ids = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Only the answers to these."
    )
    replaces = IdsField(required=False, help_text="Refuse unless the answers are these, by id.")


class RaiseFlagSerializer(OnItemSerializer):
    comment = serializers.CharField(max_length=2000, required=False, allow_blank=True)


class UnflagSerializer(OnItemSerializer):
    all = serializers.BooleanField(required=False, help_text="Every flag of yours on the item.")


class OwnFlagSerializer(serializers.Serializer):
    comment = serializers.CharField(allow_blank=True)
    raised_at = serializers.DateTimeField()


class HistoryQuerySerializer(serializers.Serializer):
    before = serializers.IntegerField(
        min_value=1, max_value=2**53, default=None, help_text="The last reply's `older`."
    )


# The rest only describe replies for the API's reference.


class ShownFieldSerializer(serializers.Serializer):
    name = serializers.CharField()
    type = serializers.CharField(help_text="text, image or audio")
    url = serializers.CharField(allow_null=True, help_text="Where to load an image or a sound.")


class AnswersSerializer(serializers.Serializer):
    answers = serializers.DictField(child=serializers.CharField(), help_text="By question key.")
    answer_ids = serializers.DictField(child=serializers.IntegerField())


class ShownItemSerializer(AnswersSerializer):
    """Its answers are your own, as when a question was added after you had labelled it."""

    key = serializers.CharField()
    content = serializers.DictField(child=serializers.CharField())
    fields = ShownFieldSerializer(many=True)  # type: ignore[assignment]


class RoundSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    of = serializers.IntegerField()


class NextSerializer(serializers.Serializer):
    state = serializers.CharField(help_text="item, wait, finished or paused")
    reason = serializers.CharField(
        allow_null=True,
        help_text="Finished: complete, others (items need other people), budget or no_items. "
        "Paused: gold_score or excluded.",
    )
    item = ShownItemSerializer(allow_null=True)
    upcoming = ShownItemSerializer(allow_null=True, help_text="To preload. It is held too.")
    labelled = serializers.IntegerField(help_text="Items that you have labelled.")
    round = RoundSerializer(allow_null=True, help_text="Set during the qualifying round.")
    questions_version = serializers.CharField(
        help_text="It changes when a question or a class does."
    )


class ActedSerializer(serializers.Serializer):
    next = NextSerializer()


class FeedbackSerializer(AnswersSerializer):
    correct = serializers.BooleanField()
    label = serializers.CharField(help_text="The right answer.")  # type: ignore[assignment]


class VotedSerializer(ActedSerializer):
    feedback = FeedbackSerializer(allow_null=True, help_text="Only in the qualifying round.")


class OwnVoteSerializer(serializers.Serializer):
    item = ShownItemSerializer()
    label = serializers.CharField(allow_blank=True, help_text="The first of `answers`.")  # type: ignore[assignment]
    answers = serializers.DictField(child=serializers.CharField())
    cast_at = serializers.DateTimeField()
    final = serializers.BooleanField(help_text="From the qualifying round, so it cannot change.")


class OwnVotesSerializer(serializers.Serializer):
    votes = OwnVoteSerializer(many=True)
    older = serializers.IntegerField(allow_null=True)


class OwnProgressSerializer(serializers.Serializer):
    labelled = serializers.IntegerField()
    goal = serializers.IntegerField(help_text="An estimate of what `labelled` can come to.")
    skipped = serializers.IntegerField()
