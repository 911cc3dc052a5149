about: &moving migrat\w+|replac(e|es|ing)|rewrite|re-?platform\w*|upgrad(e|ing) (from|to|the|our)
  |(move|moving|switch|port) (\w+ ){0,4}from \w+ to|refactor\w*|split the|sunset|decommission\w*
means:
  - Migrate from the old system to a new one.
  - Replace the database or framework with another.
  - Rewrite and refactor the existing code.
questions:
  - key: parity
    type: scope
    priority: critical
    trigger: *moving
    settled_by: parity|behaves? (exactly )?(the same|as)|unchanged
    ask: Which of the old behaviour must be kept exactly, and what may be dropped?
    why: The old system's quirks are somebody's workflow.
    topic: Old behaviour to keep
  - key: downtime
    type: constraint
    priority: critical
    trigger: &data migrat\w+|re-?platform\w*|(move|moving|switch) (\w+ ){0,4}from \w+ to
    settled_by: downtime|maintenance window
    ask: How much downtime is acceptable for the switch?
    why: None at all means running both systems, and writing to both.
    topic: Acceptable downtime
    given: a service in use
    when: the switch is made
    options:
      - text: The switch causes no downtime.
        then: requests are served throughout
      - text: The switch may take the service down for up to one hour, announced in advance.
        then: the service is down for one hour at most, at the announced time
  - key: way-back
    type: risk
    priority: critical
    audience: dev
    trigger: *data
    settled_by: roll(s|ed)? ?back|revert\w*|fall ?back
    ask: If the switch goes wrong, how is it rolled back, and what happens to data written since?
    why: After the first new write, going back is a migration of its own.
    topic: Rolling back the switch
    when: the switch goes wrong
  - key: verification
    type: success
    audience: dev
    trigger: *data
    settled_by: checksums?|row counts?|reconcil\w+
    ask: How will you verify that nothing was lost or altered?
    why: Silent loss is found months later, when the old copy is gone.
    topic: Verification of the migration
    when: the migration has run
  - key: overlap
    type: timeline
    trigger: *moving
    settled_by: side by side|in parallel|deprecation (period|of)
    ask: For how long must the old and the new both work?
    why: Everything is maintained twice during the overlap.
    topic: How long old and new both work
