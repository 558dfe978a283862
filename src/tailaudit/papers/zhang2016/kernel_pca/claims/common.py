"""What the claims of the second paper share."""

GROUP = "Kernel PCA"
SOURCE = "kernel PCA supplement"
