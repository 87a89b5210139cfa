from annotations.models.accounts import ApiToken, Invite
from annotations.models.adaptive import OpenItem, Outlook
from annotations.models.imports import AddedContent, Import, MediaFile
from annotations.models.items import Gold, Item
from annotations.models.jobs import Job, Queue, State, WorkerPulse
from annotations.models.projects import LabelClass, Member, Project, Role
from annotations.models.queue import Flag, Lapse, Opening, Seat, Skip
from annotations.models.review import Decision
from annotations.models.runs import ResultBlock, Run
from annotations.models.statistics import RunSummary, StatisticsBlock
from annotations.models.votes import Annotator, Vote
