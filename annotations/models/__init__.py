# Votes, gold labels and decisions are not named here: only `annotations.votes` may use them.
from annotations.models import votes
from annotations.models.accounts import ApiToken, Demotion, Invite, ResetLink
from annotations.models.adaptive import OpenItem, Ranking, StoredReliabilities
from annotations.models.annotators import Annotator, AnnotatorFields
from annotations.models.imports import AddedContent, Import, MediaFile
from annotations.models.items import Item
from annotations.models.jobs import Job, Queue, State, WorkerPulse
from annotations.models.projects import Member, Project, Role
from annotations.models.questions import LabelClass, Question
from annotations.models.queue import ExpiredLease, Flag, RequeuedItem, Seat, Skip
from annotations.models.runs import Block, Run, RunSummary
