- id: lint-spec
  name: lint_spec
  description: Report vague and conflicting statements in requirements documents.
  entry: soundings lint_spec
  language: python
  language_version: python3.14
  files: (^|/)specs/.*\.md$
  # One process receives all the files, so that they are compared with each other.
  require_serial: true
