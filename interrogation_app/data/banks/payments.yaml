# "Pay" counts only as a verb, since wages are no payment of this kind.
about: (^|(to|can|must|should|will|and|they|people|apple|google|\w{2,30}s) )pay|pays
  |pay (by|with|online|now)|payments?|checkout|billing|invoic\w+|subscriptions?|refunds?|stripe
  |paypal|credit cards?|purchases?|paid plans?
means:
  - Customers pay by card at checkout.
  - Bill subscriptions, send invoices and issue refunds.
  - Charge people money for an order.
questions:
  - key: provider
    priority: critical
    trigger: pay|payments?|checkout|billing|subscriptions?|credit cards?
    settled_by: (apple|google) pay|stripe|paypal|adyen|braintree|square|paddle|mollie|klarna
      |payment provider is
    ask: Which payment provider and which payment methods must be supported?
    why: The provider decides the flow, the fees and how much of PCI DSS falls on you.
    topic: Payment provider and methods
    when: someone pays
  - key: failure
    type: risk
    priority: critical
    trigger: pay|payments?|checkout|billing|subscriptions?|credit cards?|stripe
    settled_by: declin\w+|(payment|charge|card)s? fails?|failed (payment|charge)s?|dunning
    ask: What happens to the order or the account when a payment is declined?
    why: Declines are routine, and decide whether the customer is kept.
    topic: A declined payment
    given: a customer who is paying
    when: the payment is declined
    options:
      - text: When a payment is declined, nothing is delivered and the customer can try another
          method.
        then: nothing is delivered and they are offered another payment method
      - text: When a payment is declined, the service continues for 7 days while the charge is
          retried.
        then: their service continues for 7 days and the charge is retried
  - key: double-charge
    type: risk
    audience: dev
    trigger: pay|payments?|checkout|billing|stripe
    settled_by: idempoten\w+|(charged?|billed) twice|double[- ]charg\w+
    ask: How is a double charge prevented when a request times out and is sent again?
    why: A timeout does not say whether the money moved.
    topic: Prevention of double charges
    given: a payment request that timed out
    when: it is sent again
    options:
      - text: Each payment carries an idempotency key, so that a repeated request charges once.
        then: the customer is charged once
      - text: An uncertain payment is held until the provider confirms its outcome.
        then: no second charge is made until the provider confirms the outcome of the first
  - key: refunds
    type: scope
    audience: pm
    trigger: refunds?|pay|payments?|checkout|subscriptions?|purchases?
    settled_by: (full|partial|no) refunds?|refunds? (is|are|within)|non-refundable
    ask: Who can issue a refund, until when, and can it be partial?
    why: Refunds touch permissions, tax and the books.
    topic: Refunds
    when: a refund is requested
  - key: currency
    type: constraint
    audience: pm
    trigger: pay|payments?|checkout|billing|subscriptions?|(create|issue|generate|send)s? (\w+ )?invoices?
    settled_by: usd|eur|gbp|dollars|euros|currenc\w+|vat|sales tax
    ask: Which currencies and taxes apply?
    why: Rounding, display and invoices all follow from them.
    topic: Currencies and taxes
    when: a price is shown or charged
  - key: plan-change
    type: clarification
    priority: critical
    audience: pm
    trigger: subscriptions?|paid plans?|recurring (billing|payments?)
    settled_by: prorat\w+|pro rata|end of the (billing )?(period|cycle)
    ask: What is charged when someone changes plan or cancels in the middle of a period?
    why: Proration is the commonest cause of billing complaints.
    topic: A change of plan in mid-period
    given: a subscriber in the middle of a paid period
    when: they change plan or cancel
    options:
      - text: A change of plan or a cancellation takes effect at once, and is prorated.
        then: the change applies at once and the charge is prorated
      - text: A change of plan or a cancellation takes effect at the end of the paid period.
        then: their plan is unchanged until the period ends
  - key: discounts
    type: clarification
    priority: critical
    audience: pm
    trigger: coupons?|discounts?|promo(tion(al)?)? codes?|vouchers?|gift cards?
    settled_by: stack\w*|combined|one (code|coupon) per|single[- ]use
    ask: Can discounts be combined or used more than once, and when do they expire?
    why: Unstated limits on a discount are found by customers first.
    topic: Limits on “{term}”
    when: someone applies one
  - key: existing-provider
    audience: dev
    in_code: [Stripe]
    ask: The code already uses {technology}. Should these payments go through that integration?
    why: A second integration doubles reconciliation. {technology} is at {place}.
    topic: Payment integration to use
    if_yes: These payments go through the existing {technology} integration.
    if_no: These payments do not go through the existing {technology} integration.
