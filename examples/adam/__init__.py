"""Adam's regret bound and the steps of its proof, in one coordinate. No witness is typed in."""

from tailaudit import Paper

PAPER = Paper(
    title="Adam: A Method for Stochastic Optimization",
    authors="Kingma and Ba",
    version="a text conversion of arXiv 1412.6980v9, with lost indices read in the authors' favour",
)
