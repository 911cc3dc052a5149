# Challenge mode: what is being taken for granted.
questions:
  - key: accounts
    type: clarification
    is_assumption: true
    trigger: (their|my) (own )?\w+|profiles?|notifications?|checkout|favou?rites?
    settled_by: anonymous\w*|guests?|(signed|logged)[- ]in
    ask: Is it safe to assume that everyone involved has an account and is signed in?
    why: Guests and expired sessions need a path of their own.
    topic: Whether everyone has an account
    if_yes: Everyone involved is assumed to have an account and to be signed in.
    if_no: Not everyone involved has an account or is signed in.
  - key: memory
    audience: dev
    is_assumption: true
    trigger: exports?|imports?|(?<!that )reports?|all (\w+ )?(results|records|items|data|files)|sort\w*
      |files?|pipelines?|sync
    ask: Is it safe to assume that all of that data fits in memory?
    why: If it does not, the work has to be streamed or paged from the start.
    topic: Whether the data fits in memory
    if_yes: All of the data is assumed to fit in memory.
    if_no: The data cannot be assumed to fit in memory.
  - key: untested
    type: clarification
    priority: critical
    is_assumption: true
    ask: Which assumption behind {subject} has not been checked, and would sink it if it were wrong?
    why: The assumption that nobody states is the one that nobody tests.
    topic: Unchecked assumption
