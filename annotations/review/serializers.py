from typing import Any

from rest_framework import serializers


class DecisionSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="item_id", read_only=True, help_text="The item's.")
    item = serializers.CharField(source="item.key", trim_whitespace=False, help_text="Its key.")
    label: Any = serializers.CharField(source="label.name")
    reviewer = serializers.CharField(read_only=True, allow_null=True)
    decided_at = serializers.DateTimeField(read_only=True)
