# What people do to records, in any domain.
questions:
  - key: delete
    type: risk
    priority: critical
    trigger: delete[sd]?|deleting|deletion|erase|purge
    settled_by: soft[- ]delet\w*|undo|restor\w+|permanent(ly)?|trash|irreversibl\w+
    ask: Is the deletion permanent or can it be undone, and what happens to the records that refer to what was deleted?
    why: Deletion that can be undone needs another data model than deletion for good.
    topic: Deletion
    given: a record with dependent records
    when: it is deleted
    options:
      - text: Deletion is permanent after a confirmation, and removes the dependent records too.
        then: after a confirmation, it and its dependent records are gone for good
      - text: A deleted record is hidden and can be restored, and its dependent records are kept.
        then: it is hidden and can be restored, and its dependent records remain
  - key: statuses
    type: clarification
    trigger: (order|ticket|task|request|application|delivery|claim) status(es)?|workflows?|kanban
      |tickets|life ?cycle
    settled_by: statuses are|states are|\w+, \w+,? (and|or) (closed|done|delivered|cancelled
      |rejected)
    ask: Which statuses are there, and who or what may move an item from one to the next?
    why: Each transition is a rule, a permission and often a notification.
    topic: Statuses and who may change them
    when: someone changes a status
  - key: account-deletion
    type: constraint
    priority: critical
    trigger: (delete|close|erase|deactivate) (their|my|an?|the) (own )?(\w+ )?accounts?
      |account deletion|right to (erasure|be forgotten)
    settled_by: anonymi[sz]\w+|retained|grace period
    ask: Which of the person's data is erased, and which must be kept, such as invoices or shared
      content?
    why: Erasure law and bookkeeping law pull in opposite directions.
    topic: Data erased and kept when an account is deleted
    when: an account is deleted
  - key: audit
    type: scope
    priority: critical
    trigger: audit (log|trail)s?|audit logging|activity (log|feed)
    settled_by: (log|record)s? (every|each|all)
    ask: Which actions are recorded, with which details, and who may read them?
    why: An action that was not recorded cannot be added afterwards.
    topic: Actions recorded, and their readers
    when: such an action is taken
  - key: tenancy
    type: stakeholder
    priority: critical
    trigger: multi-?tenan\w+|workspaces|organi[sz]ations|team accounts
    settled_by: (one|several|multiple|single) (workspace|organi[sz]ation|tenant|team)s?
    ask: Can one person belong to several organisations or workspaces, and is any data shared between them?
    why: It decides the key of nearly every table.
    topic: Membership of several organisations, and shared data
  - key: voting
    type: clarification
    trigger: votes?|voting|upvotes?|polls?|surveys?|quiz(zes)?
    settled_by: once|one (vote|response)|anonymous(ly)?
    ask: Can a person respond more than once or change their response, and is it anonymous?
    why: Stopping a second response means knowing who gave the first.
    topic: Repeated and anonymous responses
    when: someone responds a second time
  - key: onboarding
    type: clarification
    priority: critical
    audience: pm
    trigger: onboarding|wizard|guided tour|multi-step
    settled_by: skip\w*|resum\w+
    ask: What are the steps, and what happens when someone skips one or leaves halfway?
    why: Most people do not finish in one go.
    topic: Steps, and leaving halfway
    when: someone skips a step or leaves halfway
  - key: paging
    audience: dev
    trigger: paginat\w+|infinite scroll\w*|(list|feed) of all
    settled_by: \d+ (\w+ )?(per|a) page|page size
    ask: How many items does a page hold, and in what order?
    why: Without a stable order, items repeat or go missing between pages.
    topic: Page size and order
    when: there are more items than one page holds
  - key: input
    type: clarification
    trigger: enter(s|ing)?|fills? (in|out)|(a|the|contact|\w+ion) form|submits?
    settled_by: invalid|validat\w+|required fields?|mandatory
    ask: Which entries are invalid, and what does the person see when they make one?
    why: Required fields, lengths and duplicates are otherwise decided by whoever writes the form.
    topic: Invalid input
    when: someone makes an invalid entry
  - key: approval
    priority: critical
    type: stakeholder
    audience: pm
    trigger: approv(e|es|al|als|ing)|sign[- ]off
    settled_by: reject\w*|escalat\w+|declin\w+
    ask: What happens when the approver rejects a request, or does not respond?
    why: The rejected and the forgotten request are most of an approval flow.
    topic: A rejected or unanswered request for approval
    when: the approver rejects a request, or does not respond
  - key: invite
    type: risk
    trigger: invit(e|es|ing|ations?)|share (a |the |their |my )?\w+ (with|by|via)|shareable
      |public links?
    settled_by: expir\w+|revok\w+
    ask: Can anyone who gets hold of the link use it, and when does it stop working?
    why: Links get forwarded, so a link is a credential.
    topic: Who can use an invitation or link
    given: a link that was forwarded to another person
    when: that person opens it
    options:
      - text: Anyone with the link can use it until its owner revokes it.
        then: it works unless its owner has revoked it
      - text: The link works only for the invited person, after they sign in.
        then: access is refused
  - key: history
    type: constraint
    trigger: audit (log|trail)s?|(activity|change|transaction|version) (log|history)
      |archiv(e|es|ed|ing)|transcripts?|backups?
    settled_by: retention|retain\w*|(kept|keep|stored)( \w+){0,4} (for|forever|indefinitely)
    ask: How long must those records be kept?
    why: Retention drives the cost of storage, and is often set by law.
    topic: How long records are kept
    when: a record reaches that age
  - key: bulk
    type: technical
    trigger: bulk|in batch|several at once|multiple \w+ at once
    settled_by: all[- ]or[- ]nothing|partial\w*|atomic\w*
    ask: If some of the items fail, are the others still changed?
    why: All-or-nothing and best-effort need different code and different messages.
    topic: Partial failure of a bulk action
    when: some items of a bulk action fail
    if_yes: When some items of a bulk action fail, the others are still changed.
    if_no: When any item of a bulk action fails, none is changed.
  - key: automatic
    type: clarification
    trigger: automatic(ally)?|auto-\w+
    settled_by: overrid\w+|manually|turn(ed)? off
    ask: Can a person override what is done automatically?
    why: Automation will sometimes be wrong, and an override needs a screen and a permission.
    topic: Overriding the automatic behaviour
    if_yes: A person can override the automatic behaviour in “{quote}”.
    if_no: Nobody can override the automatic behaviour in “{quote}”.
  - key: roles
    type: stakeholder
    priority: critical
    audience: pm
    trigger: roles?|permissions?|access control|rbac|full access|have access to
    settled_by: only \w+( \w+)? (can|may)|read-only
    ask: Which roles are there, and what may each one not see or do?
    why: Access is defined by what is denied, which requirements rarely say.
    topic: What each role may not see or do
    when: someone acts outside their role
  - key: personal-data
    type: constraint
    trigger: personal (data|information|details)|patients?|medical|health records?|salar(y|ies)
      |payroll|date of birth|information of all|pii
    settled_by: gdpr|hipaa|ccpa|consent|anonymi[sz]\w+
    ask: Which privacy rules apply to the personal data involved, and who may see it?
    why: Personal data brings duties of consent, retention and erasure.
    topic: Privacy rules for personal data
    when: someone asks to see that data
  - key: saved-items
    type: clarification
    trigger: favou?rites?|wish ?lists?|bookmarks?|saved (items|searches|carts?)|watch ?lists?
    settled_by: no longer (available|exists?)|discontinued
    ask: What does the person see when a saved item has changed or no longer exists?
    why: Saved references outlive the things that they point to.
    topic: A saved item that no longer exists
    when: a saved item is no longer available
  - key: rewards
    type: clarification
    priority: critical
    audience: pm
    trigger: loyalty|rewards?|(earn|redeem)\w* points|referrals?|badges for
    settled_by: \d+ (\w+ )?points?|points? (per|for every)
    ask: Which actions earn a reward, how much, and when is it taken back or lost?
    why: The earning rule is the feature, and refunds and expiry are where it is abused.
    topic: How rewards are earned and lost
    when: someone does something that earns or loses a reward
  - key: user-content
    type: risk
    trigger: comments? on|(leave|write|post|add|product|customer) (an? )?(reviews?|comments?
      |ratings?)|forums?|user-generated
    settled_by: moderat(ed|ion)|report abuse|spam
    ask: Is what people post checked before it is shown, and who can take it down?
    why: Public text attracts spam and abuse from its first day.
    topic: Moderation of posts
    given: a person who can post
    when: they submit a post
    options:
      - text: A post is shown at once, and a moderator can take it down.
        then: it is visible at once and a moderator can take it down
      - text: A post is shown only after a moderator has approved it.
        then: it is hidden until a moderator approves it
  - key: chat
    type: scope
    trigger: chat|direct messag\w+|messaging|message each other
    settled_by: offline|group chats?|one-to-one
    ask: Who can message whom, and what happens to a message when its recipient is offline?
    why: Delivery to an absent person needs storage and notifications.
    topic: Who can message whom, and offline delivery
    when: someone sends a message
  - key: stock
    type: technical
    trigger: inventory|in stock|stock levels?|out of stock|low stock
    settled_by: oversell\w*|reserved?|back-?orders?
    ask: At which moment does the stock count change, and may it go below zero?
    why: Two orders for the last item arrive together sooner or later.
    topic: When stock is counted down
    when: an item is ordered
  - key: timer
    type: clarification
    trigger: timers?|countdown
    settled_by: runs out|reaches zero|expires
    ask: What happens when the time runs out?
    why: A timer may only inform, or may close what is open.
    topic: When the time runs out
    when: the time runs out
