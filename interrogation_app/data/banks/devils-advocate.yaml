# Challenge mode: what would break it.
questions:
  - key: vendor-down
    type: risk
    trigger: stripe|paypal|payments?|sso|oauth|google maps|salesforce|slack|twilio|sms|e-?mails?
      |third[- ]party|external \w+|\w+ service|api
    ask: What should people see if the service behind that is down for a day?
    why: A dependency's worst day becomes yours.
    topic: When a service that it depends on is down
    when: a service that it depends on is down
  - key: scale
    type: risk
    priority: critical
    ask: If {subject} gets ten times the users or data that you expect, what must still work?
    why: Deciding now what may degrade is cheaper than finding out in production.
    topic: Under far more load than expected
    when: the load is far above what was expected
  - key: slow-connection
    type: risk
    trigger: upload\w*|download\w*|exports?|real[- ]?time|mobile|pages?|search|maps?|dashboards?
      |checkout|install
    ask: What should happen on a slow connection that drops halfway through?
    why: It will be built and tested on a good one.
    topic: On a slow or dropped connection
    when: the connection is slow or drops
  - key: abuse
    type: risk
    ask: How could someone misuse {subject}, and what should stop them?
    why: A feature is specified for its friendliest user.
    topic: Protection against misuse
    when: someone tries to misuse it
