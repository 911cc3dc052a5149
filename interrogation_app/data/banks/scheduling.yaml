about: book(s|ing|ings)? (an?|the|their|\w+ rooms?|\w+ (appointments?|slots?))|bookings?
  |appointments?|reserv(e|ations?)|time slots?|pick[- ]?up times?|shifts?|schedul(e|es|ed|ing)
  |recurring|calendars?
means:
  - People book an appointment in an available time slot.
  - Reserve a room or a table on a calendar.
  - Schedule shifts or recurring jobs.
questions:
  - key: double-booking
    type: risk
    priority: critical
    trigger: &slots book(s|ing|ings)?|reserv(e|ations?)|time slots?|pick[- ]?up times?
      |schedul\w+ (an? )?(appointments?|meetings?)
    settled_by: double[- ]book\w*|overlap\w*|waiting list|waitlist
    ask: What happens when two people want the same slot at the same moment?
    why: A slot that looked free may be gone by the time it is confirmed.
    topic: Two requests for one slot
    given: a free slot
    when: two people ask for it at the same moment
    options:
      - text: When two people ask for one slot, the first to confirm gets it and the other is
          offered alternatives.
        then: the first to confirm gets it and the other is offered alternatives
      - text: A slot is held for 10 minutes for whoever picks it first.
        then: the first to pick it holds it for 10 minutes, during which the other cannot take it
  - key: availability
    type: clarification
    priority: critical
    audience: pm
    trigger: *slots
    settled_by: availability|opening hours|working hours|\d+[- ]minute slots?
    ask: Who sets the available times, and how long is a slot?
    why: Availability is the data that everything else reads.
    topic: Available times and the length of a slot
    when: someone looks for a slot
  - key: cancellation
    type: clarification
    audience: pm
    trigger: *slots
    settled_by: cancel\w*|reschedul\w+
    ask: Until when can a booking be cancelled or moved, and by whom?
    why: The cut-off decides fees, reminders and when a slot is freed.
    topic: Cancelling or moving a booking
    when: someone cancels or moves a booking
  - key: time-zone
    type: clarification
    settled_by: time ?zones?|utc|local time
    ask: In whose time zone are the times, and what happens when the clocks change?
    why: An hour is skipped or repeated twice a year.
    topic: Time zone
    when: a time is shown or scheduled
  - key: missed-run
    type: risk
    audience: dev
    trigger: scheduled|recurring|schedule (\w+ )?(reports?|posts?|jobs?|e-?mails?)
    settled_by: missed|catch up
    ask: If the scheduled time is missed, does it run late or is it skipped?
    why: Servers are sometimes down at the appointed minute.
    topic: A missed run
    given: a run whose scheduled time passed during an outage
    when: the service is back
    options:
      - text: A missed run is made up as soon as possible.
        then: the run starts
      - text: A missed run is skipped, and its owner is told.
        then: the run is skipped and its owner is told
