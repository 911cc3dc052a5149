# Words that two developers would build differently, in any domain.
questions:
  - key: speed
    type: constraint
    priority: critical
    trigger: (be|is|are|feels?|loads?|runs?|responds?|makes?|gets?
      |returns?) (\w+ ){0,4}(?P<term>fast(er)?|quick(ly|er)?|slow(ly)?)|snappy|performant|speed up
      |low latency
    settled_by: \d[\d.]{0,12} ?(ms|milliseconds?|s|secs?|seconds?)
    ask: Which action must be fast, and how many seconds may it take at most?
    why: “{term}” cannot be tested until it has a figure.
    topic: Longest acceptable response time
    when: the action is timed
  - key: distance
    type: clarification
    priority: critical
    trigger: nearby|near (me|them|you)|around (my|their) area|closest|nearest
    settled_by: \d+ ?(km|kilomet\w+|miles?|met(re|er)s?)
    ask: Which distance does “{term}” stand for, and from which point is it measured?
    why: The radius decides what is shown, and what an empty result looks like.
    topic: Distance that counts as “{term}”
    when: places inside and outside that distance are looked up
  - key: threshold
    type: clarification
    priority: critical
    trigger: (gets?|is|are|becomes?|runs?) (?P<term>too \w+|low)|abnormal|unusual|suspicious|excessive
      |similar (?!to )\w+|at[- ]risk
    settled_by: thresholds? (is|of)|(above|below|exceeds?) -?\d[\d.,]{0,12}
    ask: Which threshold does “{term}” stand for, and who can change it?
    why: The limit is the rule itself, and a developer cannot choose it.
    topic: What counts as “{term}”
    when: a value is at that limit
  - key: ease
    type: success
    trigger: easy to \w+|intuitive|user[- ]friendly|seamless(ly)?|convenient|simple to \w+
      |more obvious
    ask: What must a first-time user be able to do unaided to satisfy the requirement “{term}”?
    why: “{term}” is a matter of taste until there is a task to watch someone do.
    topic: What “{term}” means
    when: a first-time user tries it
  - key: quality
    type: clarification
    trigger: flexible|robust|scalable|reliable|modern|smart|intelligent|appropriate|reasonable
      |tempting|nice|optimal|efficient|better
    ask: What exactly does “{term}” mean here, in terms that a tester could check?
    why: Two developers would build “{term}” in two different ways.
    topic: What “{term}” means
  - key: secure
    type: constraint
    trigger: secure(ly)?|protected|confidential
    settled_by: encrypt\w*|tls|https|hashed|two-factor|mfa
    ask: Which data must be protected, and from whom?
    why: “{term}” names no threat, so it cannot be designed for or tested.
    topic: What must be protected
  - key: open-list
    type: scope
    trigger: etc\.?|and so on|and more(?! \w)|among others|other information|and other \w+|various
    ask: What is the complete list?
    why: “{term}” leaves a developer to guess how long the list is.
    topic: The complete list
  - key: amount
    type: constraint
    trigger: (large|huge|big|high) (\w+ )?(files?|volumes?|numbers?|amounts?|datasets?|traffic
      |load)|lots of|many users|at scale
    settled_by: \d[\d,.]{0,12} ?([kmgt]b|million|thousand|rows|records|users|requests)
    ask: Which number does “{term}” stand for?
    why: The design depends on the order of magnitude.
    topic: Size meant by “{term}”
    when: it is run at that size
  - key: period
    type: clarification
    trigger: regularly|periodically|frequently|inactive|stale|overdue|abandoned|(is|are|a) late
      |old (records|data|files|accounts|orders|messages|logs)
    settled_by: (after|every|than|for|within) (\d+|an?|one|two|three|six) (minutes?|hours?|days?
      |weeks?|months?|years?)
    ask: Which length of time does “{term}” stand for?
    why: A job or a query needs an exact threshold.
    topic: Length of time meant by “{term}”
    when: that time has passed
  - key: later
    proposes: true
    type: timeline
    trigger: eventually|at some point|in the future|prototype of
    ask: Is that part of this work?
    why: “{term}” leaves it unclear whether to build it now.
    topic: Whether this is part of the work
    if_yes: "This work includes “{quote}”."
    if_no: "This is out of scope for now: “{quote}”."
  - key: latest
    type: clarification
    trigger: (latest|newest|most recent) (versions?|packages?|releases?|revisions?)
    ask: Which rule decides what “{term}” means when there are several candidates?
    why: The highest number, the last published and the last stable one are not always the same.
    topic: What “{term}” means
    when: several candidates exist
  - key: preview
    type: clarification
    trigger: preview of|truncated?|shortened|snippet of
    settled_by: \d+ (characters|chars|words|lines)
    ask: After how many characters is the text cut?
    why: The limit decides the layout, and has to be the same in the code and its tests.
    topic: Length at which text is cut
    when: the text is longer than that
