# All that is asked of an epic that fully states one small edit.
questions:
  - key: reach
    type: scope
    priority: critical
    settled_by: everywhere|only|nowhere else|all (places|occurrences|pages|screens|languages)
    ask: Should {subject} also apply wherever else the old value appears, such as in docs, tests and
      translations?
    why: A small edit is usually missed in its second and third place.
    topic: Where the change applies
    if_yes: The change also applies wherever else the old value appears, including docs, tests and
      translations.
    if_no: The change applies only in the place that the epic names.
    given: the change has been made
    when: the other places that had the old value are checked
    options:
      - text: The change also applies wherever else the old value appears, including docs, tests and
          translations.
        then: each has the new value
      - text: The change applies only in the place that the epic names.
        then: each still has the old value
  - key: dependants
    type: risk
    priority: critical
    audience: dev
    settled_by: typo|spelling|colou?r|font|alias|redirects?|backwards?
      |nothing (else )?(depends|relies|changes)|no other changes?
    ask: Does anything depend on the old value, and so need it to keep working after {subject}?
    why: Scripts, links, stored data and analytics can all rely on a name or a setting.
    topic: What depends on the old value
    if_yes: Something depends on the old value, which must keep working.
    if_no: Nothing depends on the old value, so it need not keep working.
    given: the change has been released
    when: whatever used the old value is checked
    options:
      - text: Nothing depends on the old value, so it need not keep working.
        then: nothing is found that needs it
      - text: The old value keeps working until what depends on it has been updated.
        then: it still works
