from django.urls import path

from annotations.exports import downloads
from annotations.exports.tables import TABLES

FILES = [{"table": name, "ending": ending} for name in TABLES for ending in TABLES[name].endings]

pages = [path("{table}.{ending}".format(**file), downloads.page, file, "export") for file in FILES]
api = [path("{table}.{ending}".format(**file), downloads.Export.as_view(), file) for file in FILES]
