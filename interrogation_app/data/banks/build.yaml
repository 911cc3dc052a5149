about: deterministic|determinism|reproducible|(the|our|ci) builds?|ci|ci/cd
  |continuous (integration|delivery)|deploy(s|ments?|ing)?|packag(es?|ing)|dependenc(y|ies)
means:
  - The CI pipeline builds, tests and deploys each release.
  - The build produces the same package every time.
  - Install the latest version of a package and its dependencies.
questions:
  - key: same-where
    type: scope
    priority: critical
    audience: dev
    trigger: &same byte-for-byte|deterministic|reproducible
    settled_by: across (operating systems|platforms|versions)
    ask: Must the output also be identical across operating systems and versions of the tool?
    why: Line endings, file order and compression libraries all differ between them.
    topic: Where the output must be identical
    if_yes: The output must be identical across operating systems and versions of the tool.
    if_no: The output need be identical only on the same operating system and version of the tool.
  - key: same-proof
    type: success
    audience: dev
    trigger: *same
    settled_by: compar\w+ (the )?(hashes|checksums)
    ask: Which automated check proves that, and what does it vary between two runs?
    why: Determinism is lost silently unless a test varies the clock, the path and the machine.
    topic: Proof that the output is reproducible
    when: the check is run
  - key: timestamps
    type: risk
    priority: critical
    audience: dev
    trigger: timestamps?(?= go| are| will| default)|fixed (date|timestamp)
    ask: Which tools downstream rely on real timestamps, such as incremental copies or deployments?
    why: A tool that compares dates will take a changed file for an unchanged one.
    topic: Tools that rely on real timestamps
  - key: no-candidate
    type: clarification
    priority: critical
    trigger: (install|get|resolve|add)s? the (latest|newest) (version|release)
    settled_by: incompatible|not compatible|no versions?
    ask: What happens when that version is incompatible with the project, or none is available?
    why: Falling back to an older version and failing are both defensible, and surprise different
      people.
    topic: When the version is incompatible or missing
    given: a project with which the latest version is incompatible
    when: the latest version is requested
    options:
      - text: When the latest version is incompatible or missing, the operation fails and changes
          nothing.
        then: the operation fails and the project is unchanged
      - text: When the latest version is incompatible, the newest compatible version is used, with a
          warning.
        then: the newest compatible version is used and a warning is shown
  - key: gate
    priority: critical
    audience: dev
    trigger: &deploy ci|ci/cd|continuous (integration|delivery)|deploy(s|ments?|ing)?
    settled_by: on (every|each) (push|merge|commit)|must pass
    ask: What triggers a build or a deployment, and which checks must pass first?
    why: The gates are what make automation safe.
    topic: Trigger and required checks
  - key: rollback
    type: risk
    audience: dev
    trigger: *deploy
    settled_by: roll(s|ed)? ?back|revert\w*
    ask: How is a bad release rolled back?
    why: The way back has to exist before it is needed.
    topic: Rolling back a release
    when: a release turns out bad
