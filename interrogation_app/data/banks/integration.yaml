about: &outside integrat(e|es|ion|ions|ing)|third[- ]party|external (service|system|api)s?
  |salesforce|hubspot|slack|jira|zendesk|shopify|quickbooks|xero|google (maps|calendar|drive)
  |twilio|sap|netsuite|crm|erp|(with|to|from|into) (our|their) (\w{1,30} ){1,3}system|(to|into) (payroll|accounting)
means:
  - Integrate with an external third-party service.
  - Send data to another system, such as the CRM, Slack or the accounting software.
questions:
  - key: flow
    type: scope
    priority: critical
    settled_by: one-way|two-way|bi-?directional|(post|send|push)s? (\w+ ){1,4}to
    ask: Which data goes to the other system, and which comes back?
    why: A two-way integration is several times the work of a one-way one.
    topic: Data exchanged with the other system
    when: that data changes on either side
  - key: outage
    type: risk
    audience: dev
    trigger: *outside
    settled_by: is down|unavailable|outage|unreachable|retr(y|ies|ied)
    ask: What happens when the other system is down, or limits our requests?
    why: Its outages become yours unless the work can wait.
    topic: An outage of the other system
    given: the other system is down
    when: work for it becomes due
    options:
      - text: While the other system is down, the work is queued and retried.
        then: the work is queued, and is done when that system is back
      - text: While the other system is down, the action fails with a message and can be tried
          again.
        then: the action fails with a message and can be tried again
  - key: credentials
    audience: dev
    settled_by: oauth\w*|api keys?|service account|credentials
    ask: Whose account and credentials does the connection use?
    why: One shared account and a connection for each customer are different products.
    topic: Account used for the connection
