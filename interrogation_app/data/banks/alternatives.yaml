# Challenge mode: another way to the same end.
questions:
  - key: background
    audience: dev
    trigger: exports?|imports?|upload\w*|(?<!that )reports?|generat(e|es|ing)|e-?mails?
      |bulk|process(es|ing)
    settled_by: background|asynchronous\w*|queued?|cli|command
    ask: Could a background job do that instead, with the person told when it is done?
    why: It removes timeouts, at the price of a queue and a pending state.
    topic: Use of a background job
    if_yes: "A background job does this, and the person is told when it is done: “{quote}”."
    if_no: "This is done while the person waits, with no background job: “{quote}”."
  - key: events
    audience: dev
    trigger: sync\w*|poll\w*|nightly|notif\w+|real[- ]?time|integrat\w+
    settled_by: event-driven|webhooks?|pub/?sub
    ask: Could that be driven by events instead of by checking for changes?
    why: Events are prompter and cheaper when idle, and harder to replay and debug.
    topic: Use of events
    if_yes: "This is driven by events: “{quote}”."
    if_no: "This is not driven by events: “{quote}”."
  - key: smaller
    type: scope
    priority: critical
    audience: pm
    is_assumption: true
    ask: What existing tool or smaller alternative comes closest to {subject}, and why is it not
      enough?
    why: The reason that the cheap way fails is the real requirement.
    topic: Why the nearest alternative is not enough
