import pytest
from django.apps import apps

from annotations.models import Item, LabelClass
from tests.app.cast import VOTES


@pytest.mark.parametrize(
    "change",
    [{"classes": []}, {"classes": ["Yes", "yes "]}, {"votes_per_item": 0}, {"min_votes": 99}],
)
def test_a_project_that_cannot_work_is_refused(cast, change):
    body = {"name": "New", "classes": ["a", "b"]}
    assert cast.site_admin.send("/api/projects/", **body | change).status_code == 400
    assert len(cast.site_admin.get("/api/projects/").json()) == 1


def test_people_see_their_own_projects_and_annotators_no_settings(cast):
    assert cast.outsider.get("/api/projects/").json() == []
    assert "Pets" not in cast.outsider.get("/").text
    assert "gold_rate" not in cast.annotator.get("/api/projects/").json()[0]


def test_the_settings_page_saves(cast):
    shown = cast.admin.get(f"{cast.pages}settings/").context["form"]
    form = {field.name: field.value() for field in shown if field.value() not in (None, "")}
    cast.admin.post(f"{cast.pages}settings/", form | {"votes_per_item": 5})
    assert cast.admin.get(cast.api).json()["votes_per_item"] == 5


def test_votes_and_labels_follow_a_renamed_class(cast):
    cast.upload("votes", VOTES)
    cast.aggregate()
    dog = LabelClass.objects.get(name="dog")
    cast.admin.post(f"{cast.pages}classes/{dog.pk}/", {"name": "hound", "place": 1})
    assert cast.admin.get(cast.api).json()["classes"] == ["hound", "cat"]
    assert cast.labels()["c"] == cast.votes()["c", "w1"] == "hound"


def test_deleting_a_class_asks_first_and_frees_its_slots(cast):
    cast.upload("votes", VOTES)
    cast.aggregate()
    page = f"{cast.pages}classes/{LabelClass.objects.get(name='dog').pk}/delete/"
    assert "4 votes" in cast.admin.get(page).text
    assert len(cast.votes()) == 8
    cast.admin.post(page)
    cast.work()
    assert cast.labels() == {"a": "cat", "b": "cat", "c": ""}
    assert Item.objects.get(key="c").filled == 0


def test_deleting_a_project_asks_first_and_leaves_nothing(cast):
    cast.upload("votes", VOTES)
    cast.upload("gold", "item,label\na,cat\n")
    cast.annotator.send(f"{cast.api}next/")
    cast.aggregate()
    assert "8 votes" in cast.admin.get(f"{cast.pages}delete/").text
    cast.admin.post(f"{cast.pages}delete/")
    assert cast.admin.get(cast.api).status_code == 404
    cast.work()
    models = apps.get_app_config("annotations").get_models()
    assert [model.__name__ for model in models if model._base_manager.exists()] == ["Job"]


def test_deletions_that_wait_for_a_worker_leave_a_class(cast):
    for each in LabelClass.objects.all():
        cast.admin.post(f"{cast.pages}classes/{each.pk}/delete/")
    cast.work()
    assert cast.admin.get(cast.api).json()["classes"] == ["dog"]


def test_an_older_reply_can_be_sent_back_and_a_new_method_keeps_its_parameters(cast):
    cast.upload("votes", VOTES)
    reply = cast.admin.get(cast.api).json()
    assert cast.admin.post(f"{cast.api}runs/", {"params.iterations": 3}).status_code == 201
    cast.work()
    change = {"method": "dawid-skene", "params": {"iterations": 3}}
    assert cast.admin.send(cast.api, "patch", **reply | change).json().items() >= change.items()
