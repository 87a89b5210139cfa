import math

from rest_framework import serializers

from aggregator import limits


def is_number(seconds: float) -> None:
    if math.isnan(seconds):
        raise serializers.ValidationError("A valid number is required.")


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


class OnItemSerializer(SentSerializer):
    item = serializers.CharField(
        trim_whitespace=False, max_length=2 * limits.MAX_KEY_BYTES, help_text="The item's key."
    )


class VoteSerializer(OnItemSerializer):
    label = serializers.CharField(max_length=limits.MAX_CLASS_CHARACTERS)  # type: ignore[assignment]
    seconds = serializers.FloatField(
        min_value=0,
        max_value=86_400,
        validators=[is_number],
        required=False,
        allow_null=True,
        help_text="Time spent. By default, the time since the item became the current one.",
    )


class RaiseFlagSerializer(OnItemSerializer):
    comment = serializers.CharField(max_length=2000, required=False, allow_blank=True)


class HistoryQuerySerializer(serializers.Serializer):
    before = serializers.IntegerField(
        min_value=1, max_value=2**53, default=None, help_text="The last reply's `older`."
    )


# The rest only describe replies for the API's reference.


class ShownFieldSerializer(serializers.Serializer):
    name = serializers.CharField()
    type = serializers.CharField(help_text="text, image or audio")
    url = serializers.CharField(allow_null=True, help_text="Where to load an image or a sound.")


class ShownItemSerializer(serializers.Serializer):
    key = serializers.CharField()
    content = serializers.DictField(child=serializers.CharField())
    fields = ShownFieldSerializer(many=True)  # type: ignore[assignment]


class RoundSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    of = serializers.IntegerField()


class NextSerializer(serializers.Serializer):
    state = serializers.CharField(help_text="item, wait, finished or paused")
    item = ShownItemSerializer(allow_null=True)
    upcoming = ShownItemSerializer(allow_null=True, help_text="To preload. It is held too.")
    labelled = serializers.IntegerField(help_text="Items that you have labelled.")
    round = RoundSerializer(allow_null=True, help_text="Set during the qualifying round.")


class ActedSerializer(serializers.Serializer):
    next = NextSerializer()


class FeedbackSerializer(serializers.Serializer):
    correct = serializers.BooleanField()
    label = serializers.CharField(help_text="The right answer.")  # type: ignore[assignment]


class VotedSerializer(ActedSerializer):
    feedback = FeedbackSerializer(allow_null=True, help_text="Only in the qualifying round.")


class OwnVoteSerializer(serializers.Serializer):
    item = ShownItemSerializer()
    label = serializers.CharField()  # type: ignore[assignment]
    cast_at = serializers.DateTimeField()
    final = serializers.BooleanField(help_text="From the qualifying round, so it cannot change.")


class OwnVotesSerializer(serializers.Serializer):
    votes = OwnVoteSerializer(many=True)
    older = serializers.IntegerField(allow_null=True)


class OwnProgressSerializer(serializers.Serializer):
    labelled = serializers.IntegerField()
    goal = serializers.IntegerField(help_text="An estimate of what `labelled` can come to.")
    skipped = serializers.IntegerField()
