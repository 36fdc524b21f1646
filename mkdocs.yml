site_name: biquarry
theme:
  name: mkdocs
  highlightjs: false # it would be fetched from elsewhere
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [core]
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            show_source: false
            show_root_heading: true
            show_root_toc_entry: false
            members_order: source
            filters: ["!^_"]
hooks: [docs/site_hooks.py]
exclude_docs: |
  /*.py
  __pycache__/
nav:
  - Getting started: index.md
  - Find modules:
      - Input: input.md
      - Preparation: preparation.md
      - The default miner: auto.md
      - For WGCNA's users: wgcna.md
      - Reports and plots: reports.md
      - Results: results.md
  - Single cells: single_cells.md
  - Test genes:
      - Differences, time courses and signatures: testing_genes.md
      - Correlation matrices: correlation.md
  - Compare methods:
      - Which miner?: miners.md
      - RAP and ET-bicluster: range.md
      - Seed-based: seed_based.md
      - Concept lattices: lattices.md
      - FMACA: fmaca.md
      - Evaluators: evaluators.md
      - Experiments: experiments.md
      - Worked studies: studies.md
  - Extend:
      - A miner of your own: tutorial.md
      - Other programs: adapters.md
      - Writing a plugin: plugins.md
      - Architecture: architecture.md
  - Look up:
      - Plugins and options: reference.md
      - Python API: api.md
      - Input in detail: input_details.md
      - Limits: limits.md
      - Measured figures: figures.md
