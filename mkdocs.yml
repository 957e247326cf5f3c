# `make docs`. There is no list of pages: scripts/site_hooks.py finds every one under docs/.
site_name: lrdbench
site_description: Benchmarks for estimators of long-range dependence
# Links then work from the files too. Search needs the site to be served.
use_directory_urls: false
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
hooks: [scripts/site_hooks.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            # Several parameters may share a description, and **params has no one type.
            docstring_options: {warnings: false}
            members: [preview, run]
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
validation:
  links: {absolute_links: warn, anchors: warn, not_found: warn, unrecognized_links: warn}
