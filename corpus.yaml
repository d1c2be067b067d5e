# The sample notes: a small, fictional ferry company. For your own notes, run `recall init DIR`.
sources:
  - paths: [examples/notes]
  - source_type: decision
    paths: [examples/notes/small-decisions.md]
