# What the jobs need, for `snakemake all --sdm conda`.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - ipykernel >=6.29
  - jinja2 >=3.1
  - jupyter_client >=8.6
  - latex2mathml >=3.77
  - matplotlib-base >=3.9
  - mpmath >=1.3
  - nbclient >=0.10
  - nbformat >=5.10
  - numba >=0.68,<0.69
  - numpy >=2.0
  - openpyxl >=3.1
  - pandas >=2.2
  - pillow >=10
  - psutil >=5.9
  - pyarrow >=17
  - pydantic >=2.9
  - python-flint >=0.8
  - scikit-learn >=1.5
  - scipy >=1.14
  - sympy >=1.13
  - threadpoolctl >=3.5
  - z3-solver >=5.1
