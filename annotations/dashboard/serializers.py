"""The shapes of the dashboard's replies."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, IntegerField, ListField, Serializer


def figure(meaning: str = "") -> Any:
    return serializers.FloatField(allow_null=True, help_text=meaning)


def optional_class(meaning: str = "") -> Any:
    return CharField(allow_null=True, help_text=meaning)


def texts(meaning: str) -> Any:
    return serializers.DictField(child=CharField(allow_blank=True), help_text=meaning)


class DecisionSerializer(Serializer):
    id = IntegerField(source="item_id", read_only=True, help_text="The item's.")
    item = CharField(source="item.key", trim_whitespace=False, help_text="Its key.")
    label: Any = CharField(source="label.name")
    reviewer = CharField(read_only=True, allow_null=True)
    decided_at = serializers.DateTimeField(read_only=True)


class PastDecisionSerializer(Serializer):
    label: Any = CharField(
        source="label.name", allow_null=True, help_text="Null: it was taken back."
    )
    reviewer = CharField(allow_null=True)
    decided_at = serializers.DateTimeField()
    undone = BooleanField()


class AnnotatorRecordSerializer(Serializer):
    id = IntegerField()
    name = CharField()
    kind = CharField(help_text="person, classifier or clustering")
    excluded = BooleanField()
    votes = IntegerField(allow_null=True, help_text="Null for one who came after the run.")
    agreement = figure("The share of their votes that match the run's label.")
    agreement_with_others = figure("The same, against the item's other votes alone.")
    accuracy = figure("Estimated.")
    accuracy_low = figure()
    accuracy_high = figure()
    gold_votes = IntegerField(allow_null=True)
    gold_score = figure()
    median_seconds = figure()
    flags = ListField(child=CharField(), help_text="random, constant, inverted, too fast")


class ConfusionCellSerializer(Serializer):
    label: Any = CharField(help_text="The run's label.")
    said = CharField(help_text="The class that was voted for.")
    count = IntegerField()
    share = figure("Of the votes on items with this label.")


class AnnotatorDetailSerializer(AnnotatorRecordSerializer):
    confusion = ConfusionCellSerializer(many=True)
    fields: Any = texts("Their hidden fields.")


class AnnotatorFieldsSerializer(Serializer):
    fields: Any = serializers.DictField(
        child=CharField(allow_blank=True, allow_null=True, max_length=10_000),
        help_text="Hidden fields to set. Null removes one.",
    )

    def validate_fields(self, given: dict[str, str | None]) -> dict[str, str | None]:
        name = CharField(max_length=200)
        return {name.run_validation(key): text for key, text in given.items()}


class ExclusionSerializer(Serializer):
    excluded = BooleanField()
    run = IntegerField(read_only=True, allow_null=True, help_text="The run that this started.")


class GoldAccuracySerializer(Serializer):
    accuracy = figure()
    low = figure()
    high = figure()
    items = IntegerField()
    folds = IntegerField()


class KappaPairsSerializer(Serializer):
    annotators = ListField(child=IntegerField(), help_text="The busiest, by id.")
    kappa = ListField(child=ListField(child=figure()))
    shared = ListField(child=ListField(child=IntegerField()))


class AgreementSerializer(Serializer):
    run = IntegerField(allow_null=True)
    krippendorff_alpha = figure()
    ordinal_alpha = figure("Only where the classes are ordered.")
    fleiss_kappa = figure()
    agreeing_pairs = figure()
    gold = GoldAccuracySerializer(allow_null=True)
    annotators = AnnotatorRecordSerializer(many=True)
    pairs = KappaPairsSerializer()


class LabelSummarySerializer(Serializer):
    items = IntegerField()
    labelled = IntegerField()
    statuses = serializers.DictField(child=IntegerField())
    balance = serializers.DictField(child=IntegerField())
    margin_histogram = ListField(child=IntegerField(), help_text="Equal bins from 0 to 1.")
    expected_wrong = figure()
    doubtful = IntegerField(help_text="The tenth of the labels with the lowest margins.")
    expected_wrong_in_doubtful = figure()


class FinalLabelSerializer(Serializer):
    id = IntegerField()
    item = CharField()
    label: Any = optional_class()
    confidence = figure()
    margin = figure()
    status = CharField()


class ItemRowSerializer(FinalLabelSerializer):
    votes = IntegerField()


class ItemAnswerSerializer(Serializer):
    annotator_id = IntegerField()
    name = CharField()
    kind = CharField()
    excluded = BooleanField()
    label: Any = optional_class("For a cluster, the commonest label among its items.")
    cluster = CharField(allow_null=True)
    seconds = figure()
    weight = figure("Null if the run did not count it.")


class ItemFlagSerializer(Serializer):
    by = CharField()
    comment = CharField(allow_blank=True)
    raised_at = serializers.DateTimeField()


class ItemDetailSerializer(FinalLabelSerializer):
    content = ListField(child=serializers.DictField(child=CharField(allow_blank=True)))
    in_run = BooleanField()
    run_label = optional_class("What the votes say, whatever a known label does.")
    majority = optional_class("Null if no one class has the most votes.")
    gold = optional_class()
    probabilities = serializers.DictField(child=figure())
    answers = ItemAnswerSerializer(many=True)
    flags = ItemFlagSerializer(many=True)
    decision = DecisionSerializer(allow_null=True)
    decisions = PastDecisionSerializer(many=True, help_text="Its history, the latest first.")
    hidden_fields = texts("Only for admins.")
    votes_changed = BooleanField(help_text="Its votes are not those that the run counted.")
