about: (shopping )?carts?|baskets?|checkout|online (shop|store)|e-?commerce|marketplace|shipping
  |product catalogu?e?|returns (process|portal)|return (an? |their )?(items?|orders?|products?)
means:
  - Customers add products to a cart and check out in the online shop.
  - Orders are shipped, and items can be returned.
  - A marketplace where sellers list goods for buyers.
questions:
  - key: guests
    type: scope
    priority: critical
    audience: pm
    trigger: &cart carts?|baskets?|checkout|online (shop|store)|e-?commerce
    settled_by: guests?|anonymous\w*|(signed|logged)[- ]in
    ask: Can someone buy without an account?
    why: A guest's cart has to live somewhere, and be merged if they sign in.
    topic: Buying without an account
    when: someone without an account checks out
    if_yes: A customer can buy without an account.
    if_no: A customer must sign in to buy.
  - key: changed-item
    type: risk
    priority: critical
    trigger: *cart
    settled_by: out of stock|price changes?|sold out
    ask: What happens when an item's price changes, or it sells out, before the customer pays?
    why: A cart is a promise made with old data.
    topic: An item that changes before payment
    given: a cart with an item whose price or stock has changed
    when: the customer checks out
    options:
      - text: Prices and stock are checked again at checkout, and the customer confirms any change.
        then: the change is shown, and the customer must confirm it before paying
      - text: An item's price and stock are held for 30 minutes after it is added.
        then: the original price and stock apply if the item was added in the last 30 minutes
  - key: cart-life
    type: constraint
    trigger: carts?|baskets?
    settled_by: expires?|persist\w*|across devices|kept for
    ask: How long is a cart kept, and does it follow the customer to another device?
    why: It decides whether the cart lives in the browser or on the server.
    topic: How long a cart is kept, and where
    when: a customer comes back to a cart
  - key: delivery
    type: clarification
    audience: pm
    trigger: shipping|checkout|online (shop|store)
    settled_by: flat[- ]rate|free (shipping|delivery)|carriers?|digital
    ask: Where can orders be delivered, and how is the cost of delivery worked out?
    why: Addresses, tax and carriers all differ by country.
    topic: Delivery area and cost
    when: a customer gives a delivery address
  - key: returns
    type: clarification
    priority: critical
    audience: pm
    trigger: returns (process|portal)|return (an? |their )?(items?|orders?|products?)
    settled_by: within \d+ days
    ask: Until when can an item be returned, and at which step is the money refunded?
    why: Refunding before the item is back is a cost, and after it a wait.
    topic: Return period and moment of refund
    when: a customer returns an item
  - key: sellers
    type: stakeholder
    priority: critical
    audience: pm
    trigger: sellers?|vendors?
    settled_by: commission|payouts?
    ask: How and when are sellers paid, and who settles a dispute?
    why: Holding other people's money is regulated.
    topic: Payouts and disputes
