# Asked of any epic. Those with an `area` are dropped once the epic or an answer settles that area.
questions:
  - key: goal
    probe: What problem does this solve?
    area: goal
    type: clarification
    priority: critical
    audience: pm
    ask: What problem does {subject} solve, and what do people do about it today?
    why: The problem decides every trade-off, and may have a cheaper answer than the one proposed.
    topic: Problem to solve
  - key: success
    probe: How is success measured?
    area: success
    type: success
    priority: critical
    audience: pm
    ask: Which measurable result will show that {subject} is a success?
    why: A figure or a test that can fail is what tells a finished feature from a shipped one.
    topic: Measure of success
  - key: scope
    area: scope
    type: scope
    priority: critical
    audience: pm
    ask: What must a person be able to do in the first release of {subject}, beyond what the epic
      says?
    why: Without the list of things that must work, nobody can estimate the work or call it done.
    topic: Scope of the first release
  - key: users
    probe: Who will use this?
    area: users
    type: stakeholder
    audience: pm
    ask: Who will use {subject}, and in what role?
    why: Permissions, defaults and wording all depend on who the users are.
    topic: Users
  - key: constraints
    area: constraints
    type: constraint
    ask: Which technical, legal or budget constraints must {subject} respect, if any?
    why: A required platform, version or regulation that turns up late forces a redesign.
    topic: Technical, legal and budget constraints
  - key: risks
    probe: What is the biggest risk?
    area: risks
    type: risk
    ask: What is the biggest risk in {subject}, and how should it be contained?
    why: The worst likely failure deserves a safeguard and a test from the start.
    topic: Main risk
  - key: exclusions
    area: exclusions
    type: scope
    audience: pm
    ask: What might people expect from {subject} that is out of scope?
    why: Whatever is not ruled out tends to be built, or to be missed at review.
    topic: Out of scope
  - key: timeline
    probe: When is the deadline for the launch?
    area: timeline
    type: timeline
    priority: nice-to-have
    audience: pm
    ask: By when must {subject} be released, if there is a deadline?
    why: A fixed date decides what is cut.
    topic: Deadline

  - key: first-stories
    type: scope
    priority: critical
    audience: pm
    min_requirements: 20
    settled_by: mvp|first release|must[- ]haves?|priority|p[01]|phase (1|one)
    ask: Which parts of {subject} must be in the first release, and which can wait?
    why: It lists many requirements and ranks none, so work would start in an arbitrary order.
    topic: Scope of the first release
  - key: story-roles
    type: stakeholder
    priority: critical
    audience: pm
    min_story_roles: 2
    settled_by: only (an? |the )?\w+( \w+)? (can|may)|read-only
    ask: The stories name these roles ({roles}). What may each of them not see or do?
    why: Stories say what each role can do, and access is defined by what it cannot.
    topic: What each role may not see or do
    when: someone acts outside their role
  - key: target
    type: success
    priority: critical
    audience: pm
    trigger_role: success
    settled_by: (by|to|above|below|under|over|least|most|within|than|of) [$€£]?\d[\d.,]{0,12} ?(%
      |percent|ms|s|seconds?|minutes?|hours?|days?)|\d+ ?%
    ask: What figure must that reach, and by when, to count as a success?
    why: A measure with no target cannot be passed or failed.
    topic: Target for success
  - key: main-path
    type: clarification
    priority: critical
    max_requirements: 2
    ask: In the most common case of {subject}, what starts it, and what is the result?
    why: One worked case shows the inputs, screens and outputs that a line of text hides.
    topic: The most common case
    when: that case is run from start to finish
  - key: failure
    type: risk
    settled_by: fails?|failures?|errors?|retr(y|ies)|roll(s|ed)? back
    ask: When {subject} fails partway, what should the person see, and what happens to their work?
    why: Failure paths are where unstated expectations most often differ.
    topic: On a failure
    given: an operation in progress
    when: it fails partway
    options:
      - text: On a failure nothing is changed, and the person sees an error that says what to do
          next.
        then: no data has changed, and an error says what to do next
      - text: On a failure the finished part is kept, and the person can retry the rest.
        then: the finished part is kept and the rest can be retried
  - key: access
    type: stakeholder
    max_requirements: 4
    settled_by: only \w+( \w+)? (can|may)|permissions?|roles?|admins?|anyone|everyone
      |all \w+ customers
    ask: Who is allowed to use {subject}, and who must be kept out?
    why: Access rules shape the data model, and are costly to add afterwards.
    topic: Who has access
    when: someone tries to use it
  - key: rollout
    type: timeline
    priority: nice-to-have
    settled_by: feature flags?|roll(ed)?[- ]?out|opt[- ](in|out)|beta|pilot|by default
    ask: How should {subject} be rolled out to the people who use the product now?
    why: A staged release needs a switch, which has to be designed in.
    topic: Rollout
    given: people who use the product now
    when: the change is released
    options:
      - text: The change is released to everyone at once.
        then: all of them have it
      - text: The change is released behind a feature flag, to a pilot group first.
        then: only the pilot group has it
      - text: The change is off by default, and each user opts in.
        then: nobody has it until they opt in
  - key: volume
    type: constraint
    audience: dev
    max_requirements: 4
    settled_by: \d[\d,.]{0,12}k? (\w+ )?(users|customers|requests|records|rows|orders|events|items
      |people)
    ask: How many users and how much data must {subject} handle at its busiest?
    why: The right design for hundreds is often the wrong one for millions.
    topic: Peak load to handle
    when: use is at its peak
