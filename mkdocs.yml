site_name: surefoot
site_description: Small neural networks that learn from dirty data and give prediction intervals
use_directory_urls: false # So that the site also opens from a folder, though without search.
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
extra_css: [style.css]
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md]

theme:
  name: material
  font: false # Web fonts would need the network.
  palette:
    primary: blue grey
  features:
    - content.code.copy
    - navigation.footer
    - navigation.tabs
    - search.highlight

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}} # As on GitHub.

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            allow_inspection: false
            extensions: [docs/stub_docstrings.py]
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/demand.md
      - tutorials/soft-sensor.md
      - tutorials/intervals.md
  - Guides:
      - choosing.md
      - Time series:
          - forecasting.md
          - planning.md
          - fleet.md
          - time.md
          - cleaning.md
      - Regression and classification:
          - tables.md
          - regression.md
          - soft-sensor.md
      - Deployment:
          - labels.md
          - saving.md
          - scaling.md
          - cpp.md
  - Methods:
      - Kalman filters: methods/kalman.md
      - Kalman regressor: methods/regressor.md
      - Forecaster: methods/forecaster.md
      - Outlier tracker: methods/tracker.md
      - Pretrained network: methods/network.md
      - Calendar and input effects: methods/effects.md
      - Missing-value marks: methods/marks.md
      - Soft sensor: methods/soft-sensor.md
      - Extreme Learning Machines: methods/elm.md
  - Benchmarks:
      - Overview: benchmarks.md
      - Forecaster: benchmarks/forecaster.md
      - Calendar and inputs: benchmarks/effects.md
      - Fleet: benchmarks/fleet.md
      - Soft sensor: benchmarks/soft-sensor.md
      - Extreme Learning Machines: benchmarks/elm.md
      - Kalman regressor: benchmarks/regressor.md
      - Filter speed: benchmarks/filter.md
      - The EKF-OR paper: benchmarks/ekf-or.md
      - Ablation: benchmarks/ablation.md
  - Reference:
      - reference/forecasting.md
      - reference/fleet.md
      - reference/soft-sensor.md
      - reference/elm.md
      - reference/regressor.md
      - reference/intervals.md
      - reference/plot.md
      - reference/adapters.md
      - reference/core.md
      - reference/utilities.md
  - Changelog: CHANGELOG.md
  - Development:
      - CONTRIBUTING.md
      - architecture.md
