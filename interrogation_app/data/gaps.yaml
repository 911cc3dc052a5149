# Questions that apply to any action of a kind. Each is asked about one whole quoted sentence, whose
# kind is classified from the examples in `sentence_kinds.yaml`. The other fields are a bank's.
#
# `worth` (0 to 3) ranks the questions. `probe` and `answered_like` are a plain form of the question
# and a typical answer, which are used only to detect that it is already answered.
- key: race
  kinds: [claim]
  worth: 3
  priority: critical
  type: risk
  ask: What happens when two people try to get the same one at the same moment?
  probe: What happens when two people want the same one?
  answered_like: If two people go for one, whoever was first keeps it.
  why: What looked available may be gone by the time the request is confirmed.
  topic: Two requests at the same moment
  covers: [scheduling.double-booking]
  given: only one is still available
  when: two people ask for it at the same moment
  options:
    - text: When two people ask for the same one, the first to confirm gets it and the other is told that it is taken.
      then: the first to confirm gets it and the other is told that it is taken
    - text: When two people ask for the same one, the first to confirm gets it and the other joins a waiting list.
      then: the first to confirm gets it and the other is on the waiting list
- key: refused
  kinds: [claim, submit, request]
  worth: 2.8
  priority: critical
  type: clarification
  ask: In which cases must the system refuse this action?
  probe: When is someone not allowed to do this?
  answered_like: Anyone who owes a fee or is past the deadline is barred.
  why: Each reason to refuse is a business rule that a developer cannot guess.
  topic: Cases in which the action is refused
  given: a person who is signed in
  when: they attempt the action
  options:
    - text: The action is refused only when required details are missing or invalid, with a message that names them.
      then: it succeeds if the required details are valid, and is otherwise refused with a message that names them
    - text: The action is refused for a person whom an administrator has suspended, with a message that says so.
      then: it is refused with a message if an administrator has suspended them
- key: rejection
  kinds: [approve]
  worth: 3
  priority: critical
  type: clarification
  ask: What happens to a request after it is rejected?
  answered_like: One that is turned down goes back with a reason.
  why: A rejection needs a reason, a message and a way to continue.
  topic: After a rejection
  covers: [records.approval]
  given: a request that awaits a decision
  when: it is rejected
  options:
    - text: A rejected request returns to its author with the reason, and can be corrected and sent again.
      then: its author sees the reason and can correct it and send it again
    - text: A rejected request is closed, and its author is told the reason.
      then: it is closed and its author is told the reason
- key: expiry
  kinds: [approve, request, offer]
  worth: 2.7
  priority: critical
  type: constraint
  ask: How long may a response take, and what happens when none comes?
  probe: How long is there to respond?
  expects: duration
  answered_like: Unanswered ones lapse after 48 hours.
  why: Without a time limit, whatever awaits a response stays pending indefinitely.
  topic: Time limit for a response
  given: a response is awaited
  when: nobody responds
  options:
    - text: Whatever awaits a response expires after 24 hours without one, and the people involved are told.
      then: it expires after 24 hours and the people involved are told
    - text: Whatever awaits a response stays open, and a reminder is sent every 3 days.
      then: it stays open and a reminder is sent every 3 days
- key: outage
  kinds: [external]
  worth: 3
  priority: critical
  type: risk
  ask: What must happen while the outside service that this relies on is down?
  probe: What happens when the other system is down?
  answered_like: If it cannot be reached, we queue the work and try again.
  why: Its outages become yours unless the work can wait.
  topic: An outage of the outside service
  covers: [integration.outage, notifications.undelivered]
  given: the outside service is down
  when: work that needs it becomes due
  options:
    - text: While the outside service is down, the work is queued and retried until it succeeds.
      then: the work is queued, and is done once the service is back
    - text: While the outside service is down, the action fails with a message and can be tried again.
      then: the action fails with a message and can be tried again
- key: undo
  kinds: [claim, submit, request, approve, change]
  worth: 2.4
  type: clarification
  ask: Can this action be undone, and if so, by whom and until when?
  probe: Can it be cancelled afterwards?
  answered_like: It can be cancelled or withdrawn up to two hours before.
  why: People make mistakes, and a reversal needs its own rules and history.
  topic: Undoing the action
  covers: [scheduling.cancellation]
  given: the action has been completed
  when: the person who did it tries to undo it
  options:
    - text: The person who did the action can undo it until someone else has acted on it.
      then: it is undone, unless someone else has acted on it
    - text: Only an administrator can undo the action.
      then: this is refused unless they are an administrator
    - text: The action cannot be undone, and must be confirmed first.
      then: this is refused
- key: twice
  kinds: [submit, request]
  worth: 2.1
  type: risk
  ask: What happens when the same person sends the same thing twice?
  answered_like: A second one is merged into the first as a duplicate.
  why: Double clicks and retries create duplicates unless a rule prevents them.
  topic: A repeated submission
  given: a submission has been accepted
  when: the same person sends an identical one
  options:
    - text: An identical second submission creates nothing, and the person is shown the first.
      then: nothing is created and they are shown the first
    - text: An identical second submission is stored separately, after a warning.
      then: they are warned, and it is stored separately if they continue
- key: fields
  kinds: [submit, request]
  worth: 2.5
  type: scope
  audience: pm
  ask: Which details are recorded for this, and which of them are required?
  probe: Which details are recorded?
  expects: list
  answered_like: They give a name, a date, a description and a photo.
  why: The fields determine the form, its validation and the data model.
  topic: Details that are recorded
- key: quota
  kinds: [claim]
  worth: 2
  type: constraint
  audience: pm
  ask: How many may one person hold at a time?
  expects: count
  answered_like: Nobody may have more than three in one week.
  why: Without a limit, one person can take everything that is available.
  topic: Limit per person
  given: a person who already holds one
  when: they ask for another
  options:
    - text: A person can hold only one at a time.
      then: the request is refused
    - text: A person can hold any number at a time.
      then: the request is accepted if one is available
- key: who
  kinds: [change, approve]
  worth: 2.2
  type: stakeholder
  audience: pm
  ask: Who else, if anyone, may do this?
  probe: Who is allowed to do this?
  expects: people
  answered_like: Only managers and administrators are allowed to.
  why: A requirement says who can act, and access control needs to know who cannot.
  topic: Who else may do the action
  given: an administrator who does not have the role that the action is meant for
  when: they attempt the action
  options:
    - text: Only the role that the action is meant for may do it, with no exception for administrators.
      then: it is refused
    - text: An administrator may also do the action, and is recorded as having done it.
      then: it succeeds and is recorded under their name
- key: clash
  kinds: [change]
  worth: 2
  type: risk
  ask: What happens when two people change the same record at the same moment?
  answered_like: The last one to save wins.
  why: One person's change is overwritten unless there is a rule.
  topic: Two changes at the same moment
  given: two people have the same record open and one has saved a change
  when: the other saves a change
  options:
    - text: When two people change the same record, the later change is refused and its author is shown the earlier one.
      then: it is refused and they are shown the earlier change
    - text: When two people change the same record, the later change replaces the earlier one.
      then: it replaces the earlier change
- key: interrupted
  kinds: [operation]
  worth: 2.5
  type: risk
  audience: dev
  ask: What must be left behind when this operation fails partway?
  probe: What happens when it fails?
  answered_like: On an error it rolls back and exits with a message.
  why: A half-finished operation leaves a state that nobody designed.
  topic: An operation that fails partway
  covers: [general.failure]
  given: the operation has started
  when: one of its steps fails
  options:
    - text: When the operation fails partway, its changes are rolled back and the error names the failed step.
      then: its changes are rolled back and the error names that step
    - text: When the operation fails partway, the finished steps are kept and a second run continues from there.
      then: the finished steps are kept and a second run continues from the failed one
- key: overlap
  kinds: [operation]
  worth: 1.5
  type: risk
  audience: dev
  ask: What happens when this operation is started again while it is still running?
  answered_like: A lock allows only one run at a time.
  why: Two runs on the same data can corrupt it or duplicate their results.
  topic: Two runs at once
  given: the operation is running
  when: it is started again on the same data
  options:
    - text: A second run on the same data is refused while the first is in progress.
      then: the second run is refused with a message
    - text: A second run on the same data waits until the first has finished.
      then: the second run starts after the first has finished
    - text: Several runs on the same data can proceed at once without affecting each other.
      then: both runs finish with correct results
