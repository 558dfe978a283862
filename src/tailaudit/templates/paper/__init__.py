"""A paper to replace by the one that you audit. Every module here is searched for claims."""

from tailaudit import Paper

PAPER = Paper(title="The paper yours", authors="the authors of yours", version="the text you read")
