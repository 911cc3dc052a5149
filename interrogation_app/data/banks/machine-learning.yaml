about: &model (?-i:AI|ML|LLM)s?|machine learning|chat ?bots?|recommend(s|ations?|er)?
  |predict(s|ions?|ive)?|classif(y|ies|ier|ication)|summari[sz]\w+|fraud|personali[sz]\w+
means:
  - An AI model predicts, classifies or summarises.
  - Recommend personalised items to each user.
  - A chatbot answers questions with a language model.
questions:
  - key: quality
    type: success
    priority: critical
    trigger: *model
    settled_by: accuracy|precision|recall|false positives?|evaluation set
    ask: How often may the model be wrong, and on which examples is that measured?
    why: Without an agreed test set, no result is ever good enough or bad enough.
    topic: Acceptable error rate, and its test set
  - key: data
    priority: critical
    settled_by: trained on|training data|based on|knowledge base|purchase history
    ask: Which data may the model draw on, and may that data go to an outside provider?
    why: The data limits the quality, and sending it out needs consent.
    topic: Data that the model may draw on
  - key: unsure
    type: risk
    settled_by: fall(s)? ?back|hand(s|ed)? (off|over)|human|cold start
    ask: What happens when the model has too little to go on, or gives a wrong result?
    why: New users and odd cases need a fallback, and people need a way to correct it.
    topic: When the model is unsure or wrong
    when: it has too little to go on
