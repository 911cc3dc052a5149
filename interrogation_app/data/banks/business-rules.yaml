# Rules that an epic names without stating, in any domain.
questions:
  - key: formula
    type: clarification
    priority: critical
    trigger: &calculation calculat(e|es|ed|ing|ion|or)|comput(e|es|ed)|works? out
    settled_by: round(ed|s|ing)|formula|multiplied|divided by
    ask: What is the exact rule of the calculation, including its rounding?
    why: Two readings of one formula differ at the edges, which is where people check it.
    topic: Rule of the calculation
    when: the result is calculated
  - key: correction
    type: risk
    trigger: *calculation
    settled_by: recalculat\w+|recomput\w+|retroactive\w*|corrections?
    ask: What happens to a result when one of its inputs is corrected afterwards?
    why: By then the result may have been sent, paid or quoted.
    topic: A result whose input is corrected
    given: a result that has been calculated
    when: one of its inputs is corrected
    options:
      - text: A result is calculated again whenever one of its inputs is corrected.
        then: the result is calculated again from the corrected input
      - text: A result is final, and a correction is recorded as a separate adjustment.
        then: the result is unchanged and a separate adjustment is recorded
  - key: assignment
    type: clarification
    priority: critical
    trigger: &assignment (assign|allocat|rout)(e?s?|ed|ing) (\w{1,30} ){0,3}to (?!(take|be|see|find) )\w+
      |matchmaking|(pair|match)(ed|s)? (\w{1,30} )?with
    settled_by: round[- ]robin|least (busy|loaded)|first[- ]come|by hand|manually
    ask: Who or what makes that choice, and by which rule?
    why: The rule decides who gets what, and people will ask why.
    topic: Rule by which the choice is made
    when: there are several candidates
  - key: no-candidate
    type: risk
    trigger: *assignment
    settled_by: unassigned|no (match|one is|candidate)\w*|nobody is
    ask: What happens when there is no suitable candidate?
    why: Something that nobody gets has to wait somewhere, and be seen.
    topic: When there is no suitable candidate
    when: there is no suitable candidate
  - key: condition
    type: clarification
    priority: critical
    trigger: (needs?|requires?|must have) (an? )?(valid|current|[^.]{3,40} in the (last|past))
      |eligib\w+|qualif(y|ies) for|prerequisites?
    settled_by: waive\w*|overrid\w+|otherwise|ineligible|not eligible
    ask: What happens when that condition is not met, and who may waive it?
    why: The refused case needs a message, a way onward and often an exception.
    topic: When the condition is not met
    when: the condition is not met
  - key: document
    type: scope
    priority: critical
    audience: pm
    trigger: (print|generate|issue|produce|need|receive
      |get)s? (an? |the |their )?(?P<term>(\w{4,30} )?(certificate
      |label|receipt|letter|invoice|contract|payslip|badge)s?)
    settled_by: template|(certificate|label|receipt|letter|invoice)s? (shows?|lists?|contains?|has)
    ask: What must that document contain, and in what format?
    why: A document leaves the system, so its content is often set by a law or by another party.
    topic: Content and format of the document
    when: one is produced
