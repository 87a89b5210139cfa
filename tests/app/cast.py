import csv
import io
from functools import cached_property
from itertools import islice

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotations.accounts.actions import create_account
from annotations.jobs.worker import run_job
from annotations.models import Annotator, Job, LabelClass, State
from annotations.people.actions import add_member
from annotations.projects.actions import create_project
from annotations.votes.questionnaire import questions_of

VOTES = """item,worker,label
a,w1,cat
a,w2,cat
a,w3,cat
b,w1,dog
b,w2,dog
b,w3,cat
c,w1,dog
c,w2,dog
"""
PETS = [{"key": "label", "classes": ["cat", "dog"]}]


class Person(Client):
    def __init__(self, name, site_admin=False):
        super().__init__()
        self.user = create_account(username=name, site_admin=site_admin)
        self.force_login(self.user, "django.contrib.auth.backends.ModelBackend")

    def send(self, path, verb="post", **body):
        return getattr(self, verb)(path, body, content_type="application/json")


class Cast:
    """A project with the classes cat and dog, and a logged-in client for each kind of visitor."""

    def __init__(self, questions=PETS):
        self.project = create_project(by=None, name="Pets", questions=questions)
        self.pages = f"/projects/{self.project.pk}/"
        self.api = f"/api{self.pages}"
        self.admin = self.member("admin", "admin")
        self.anonymous = Client()

    @property
    def question(self):
        """The first one, as it is now."""
        return questions_of(self.project)[0]

    def member(self, name, role="annotator"):
        person = Person(name)
        add_member(project=self.project, username=name, role=role)
        return person

    @cached_property
    def reviewer(self):
        return self.member("reviewer", "reviewer")

    @cached_property
    def annotator(self):
        return self.member("annotator")

    @cached_property
    def outsider(self):
        return Person("outsider")

    @cached_property
    def site_admin(self):
        return Person("site-admin", site_admin=True)

    def work(self, most=1000):
        queued = Job.objects.filter(state=State.QUEUED).order_by("queued_at")
        for job in islice(iter(queued.first, None), most):
            run_job(job.pk)
        if type(self.project).objects.filter(pk=self.project.pk).exists():
            self.project.refresh_from_db()

    def start_upload(self, kind, text, name="file.csv", **options):
        file = SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())
        reply = self.admin.post(f"{self.api}imports/", {"kind": kind, "file": file, **options})
        assert reply.status_code == 201, reply.content
        return f"{self.api}imports/{reply.json()['id']}/"

    def upload(self, kind, text, name="file.csv", state="done", **options):
        return self.outcome(self.start_upload(kind, text, name, **options), state)

    def aggregate(self, state="done", **body):
        reply = self.admin.send(f"{self.api}runs/", **body)
        assert reply.status_code == 201, reply.content
        return self.outcome(f"{self.api}runs/{reply.json()['id']}/", state)

    def undo(self, job):
        path = f"{self.api}imports/{job['id']}/"
        assert self.admin.post(f"{path}undo/").status_code == 200
        undone = self.outcome(path)
        assert undone["undone"]
        return undone

    def delete_class(self, name):
        self.admin.post(f"{self.pages}classes/{LabelClass.objects.get(name=name).pk}/delete/")
        self.work()

    def exclude(self, name, excluded=True):
        address = f"{self.api}annotators/{Annotator.objects.get(name=name).pk}/"
        return self.admin.send(address, "put", excluded=excluded).json()

    def page(self, path, person=None):
        return (person or self.admin).get(self.pages + path).text

    def outcome(self, job_path, state="done"):
        self.work()
        job = self.admin.get(job_path).json()
        assert job["state"] == state, job
        return job

    def download(self, name):
        reply = self.admin.get(self.api + name)
        assert reply.status_code == 200, reply.content
        return b"".join(reply.streaming_content)

    def rows(self, name="export.csv"):
        return list(
            csv.DictReader(io.StringIO(self.download(name).decode("utf-8-sig"), newline=""))
        )

    def labels(self):
        return {row["item"]: row["label"] for row in self.rows()}

    def votes(self):
        return {(row["item"], row["worker"]): row["label"] for row in self.rows("votes.csv")}
