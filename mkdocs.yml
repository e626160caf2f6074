site_name: Fourfold
site_description: From a labelled table to the few measurements needed, a rule, and an honest error.
use_directory_urls: false # So that the built site can be read from a folder.

exclude_docs: |
  *.py
  __pycache__/

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [framework]
          options:
            extensions: [docs/reference/extension.py]
            docstring_style: google
            docstring_options: { warn_missing_types: false }
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            merge_init_into_class: true
            line_length: 80

nav:
  - Overview: index.md
  - tutorial.md
  - Tasks:
      - tasks/biomarker-panel.md
      - tasks/risk-score.md
      - tasks/tests-on-a-budget.md
      - tasks/repeated-measurements.md
      - tasks/choose-a-classifier.md
      - tasks/embedded-selector.md
  - Guide:
      - default.md
      - decisions.md
      - using-a-model.md
      - four-tuple.md
      - tables.md
      - raw-cases.md
      - cautions.md
      - searches.md
      - projections.md
      - costs.md
      - sensors.md
      - receptors.md
      - stages.md
      - comparing.md
      - papers.md
      - reports.md
      - formulas.md
      - export.md
      - devices.md
      - phi-systems.md
      - fuzzy.md
      - scikit-learn.md
      - plugins.md
  - Reference:
      - parts.md
      - reference/methods.md
      - reference/users.md
      - reference/sklearn.md
      - reference/plots.md
      - reference/plugin-authors.md
      - reference/capabilities.md
      - reference/settings.md
      - reference/numerics.md
      - reference/testing.md
      - model-format.md
      - limits.md
  - The project:
      - benchmarks.md
      - architecture.md
      - changelog.md
