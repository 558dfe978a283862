"""Users' own claims: a file for each study and a folder for each paper, in studies/."""
