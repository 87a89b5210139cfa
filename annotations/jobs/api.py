from rest_framework import serializers

from annotations.models import Job


class JobSerializer(serializers.ModelSerializer):
    id = serializers.IntegerField(read_only=True)

    class Meta:
        model: type[Job] = Job
        fields = ["id", "state", "error", "progress", "stage", "queued_at", "finished_at"]
