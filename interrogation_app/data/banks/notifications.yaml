about: notifications?|remind(s|ed|ers?)?|alert(s|ed)?|newsletters?|digests?
  |(send|receive|get)s? (\w+ ){0,3}(e-?mails?|sms|texts?)|notif(y|ies|ied)
  |e-?mail (\w+ )?(when|to|a|an|the)
means:
  - Send a notification or reminder by email or SMS.
  - Alert people when something happens.
  - Let people know with a message when it is ready.
questions:
  - key: channel
    type: scope
    priority: critical
    trigger: notifications?|remind(s|ed|ers?)?|alert(s|ed)?|notif(y|ies|ied)
    settled_by: e-?mails?|sms|push|slack|in-app|text messages?|banners?|icons?
    ask: Through which channels are notifications sent?
    why: Each channel is its own integration, with its own consent.
    topic: Notification channels
    given: a person who is to be notified
    when: a notification is due
    options:
      - text: Notifications are sent by email.
        then: they receive an email
      - text: Notifications are shown in the product, and sent by email.
        then: they see it in the product and receive an email
      - text: Notifications are sent as push messages to the phone.
        then: they receive a push message on their phone
  - key: events
    type: clarification
    priority: critical
    settled_by: (notif|alert|remind|e-?mail|sent|send)\w* [^.\n]{0,60}(when|whenever|before|after
      |if)|sends? an? (notification|alert)|(reminder|alert|notification)s? (for|about|of|on)
    ask: Which events send a notification, and to whom?
    why: The list of events and recipients is the scope of the work.
    topic: Events that send a notification, and their recipients
    when: one of those events happens
  - key: timing
    type: clarification
    priority: critical
    audience: pm
    trigger: (?<!password )remind(s|ers?)?
    settled_by: \d+ (minutes?|hours?|days?|weeks?) (before|after|ahead)
    ask: When is the first reminder sent, how often is it repeated, and what stops it?
    why: A reminder that comes at night, or after the thing is done, does more harm than none.
    topic: Timing of reminders
    when: a reminder is due
  - key: escalation
    type: risk
    trigger: alert(s|ed)?|alarms?
    settled_by: escalat\w+|acknowledg\w+
    ask: What happens when nobody acts on an alert, and what ends it?
    why: An alert that is sent once can be missed, and one that repeats gets muted.
    topic: An alert that nobody acts on
    when: nobody acts on an alert
  - key: opt-out
    type: constraint
    audience: pm
    settled_by: opt[- ](out|in)|unsubscrib\w+|mute|preferences|turn (\w+ )?off|passwords?
    ask: Can a recipient turn these messages off?
    why: For some messages the law requires it, and it needs a setting.
    topic: Turning messages off
    when: a recipient asks to stop the messages
    if_yes: A recipient can turn these messages off.
    if_no: A recipient cannot turn these messages off.
  - key: burst
    type: risk
    settled_by: digests?|batch\w*|at most \w+|no more than|passwords?
    ask: When many are due to one person in a short time, are they sent singly or combined?
    why: A flood teaches people to ignore them all.
    topic: Many notifications at once
    given: a person who has just been notified
    when: more notifications become due to them
    options:
      - text: Each notification is sent singly, as its event happens.
        then: each is sent as its own message without delay
      - text: Notifications to one person are combined into at most one message an hour.
        then: they receive at most one combined message an hour
  - key: undelivered
    type: risk
    audience: dev
    settled_by: bounc\w+|retr(y|ies|ied)|undeliver\w+
    ask: What happens when a message cannot be delivered?
    why: Addresses go stale and providers go down.
    topic: An undeliverable message
    when: a message cannot be delivered
  - key: queue
    audience: dev
    in_code: [Celery, Sidekiq, BullMQ, RabbitMQ]
    ask: The code already uses {technology}. Should the messages be sent through it, in the
      background?
    why: Sending inside a request makes it as slow as the provider. {technology} is at {place}.
    topic: How messages are queued
    if_yes: Messages are sent in the background through the existing {technology}.
    if_no: Messages are not sent through {technology}.
