# Guesses that no mode allows. They pass only as a named contributor's own guess.
never: |
  probably|maybe|perhaps|presumably|apparently|seemingly|supposedly|arguably|conceivably|ostensibly|perchance|mayhap|plausibly|allegedly
  !not|could_not { possibly } / !as { likely } !lad|lads / it ~seem like|that|as|$he|so|to / it would? ~seem|~appear <stop>|like|that|as|$he
  in all likelihood|probability / chances|odds are / as likely as not / i would|'d|should|can_only? ~guess|~suppose|~suspect|~imagine|~reckon|~presume|~assume / who knows

# These pass when a fragment is as unsure of the same thing.
plain: |
  evidently|doubtless|undoubtedly|surely|unlikely|probable|potentially|reputedly|purportedly|improbable / no doubt / almost certainly / i|we ~think|~believe|~feel|~expect|dare_say|daresay
  ~seem / ~appear to|that|as_if|as_though|not_to|$trait|$feeling / it ~look|~sound|~feel like|as / ~look|~sound as if|though $he
  must|must_not <ly>? have / $be bound to have / can not have|but / cannot have
  one|we|you|reader can|could|might|may|would|is_left_to? only|almost|easily|well|<ly>? ~suspect|~imagine|~wonder|~guess|~assume|~suppose|~sense|~presume|~speculate|~infer|~surmise|~gather|~conjecture
  tempting|safe|fair|reasonable|easy|natural to think|say|assume|suppose|imagine|guess|conclude|believe|infer|see|read|suspect|picture|envisage
  hard|difficult|impossible to say|tell|know|be_sure|be_certain / who can|could say|tell / anyone|anybody 's guess / for all we|anyone ~know
  ~get|~give|~have|~leave|is the|a|an *? impression|sense|feeling that|$he|of_a|of_someone|is / the impression is / at a guess / my|our|best|educated|fair|safe guess|hunch|bet
  a|every|some good|fair|strong|real? chance|possibility|likelihood|suspicion that|$he / stands to reason / reason to think|believe|suspect|suppose
  as far as ... tell|know|knows / by the look|looks|sound|sounds of / to all appearances / if ... had to guess / reading between the lines
  not be? impossible|inconceivable|unthinkable|unreasonable|surprising|out_of_the_question / ~rule out / ruled out / $be thought|believed|assumed|presumed|supposed|rumoured|rumored to have|be
  in a sense|way <stop> / in some sense|way|ways / on some level / or so it / more than likely
  not ... a stretch|leap|far_fetched / a|some *? hint|suggestion|sign|sense|indication that / something tells|suggests / could|might|can it be|have / ~wonder if|whether
  it is|'s thought|believed|assumed|said|supposed|rumoured|imaginable|credible|feasible|doubtful|questionable that|whether|$he / in theory / the likeliest|likelier / i|we|one would|'d ~say|~bet|~wager|~think|~venture|~hazard
  ~incline|tempted to think|believe|say|suppose / signs|evidence ~point to / if i|we ... not mistaken / you get the feeling|sense / not be surprised if / roughly speaking
  my|our sense|impression|feeling|suspicion|hunch is
  give or take / something like <number>|twenty|thirty|forty|fifty|that / or thereabouts / so it seems|appears

# The grammar of a hypothesis: right in a position, a guess in a score.
conditional: |
  may|might !<number>|<stop>|the / could <ly>|well|also|just? be|have|mean|suggest|indicate|reflect|explain|point|signal
  $be|'s quite|entirely|just|also|very? possible|conceivable|plausible / a|one possible * / possibility
  this|that|which|it|$source|pattern|habit|detail would|<ly>? suggests|suggest|implies|imply|hints|hint|points_to / suggesting|implying|hinting
  $he would ... have been|felt|known|thought|wanted|liked|hated|loved|preferred|minded|hoped|wished|understood / $be unclear|uncertain|not_clear whether|if / as if|though $he|to
# Words that count alone, in a sentence that has no speaker and little support.
unsupported: |
  guess|guesswork|hunch|speculation|speculate|conjecture|presumption|assume|assumed|suspect|suspected|possible|plausible|likelihood|probability|apparent|seeming|imagine|conceivable|supposing|somehow|uncertain_whether|debatable
innocent: |
  in|of|every|each|last|that|next|until|since|by|early|late|mid|from|one|aunt|auntie|<number>|$his|all|with|to { may|might } !have|be|well
  <stop> { may } $report|and|'s|was|had|would|<ed>|kept|day / come what { may }
  you|reader|readers|anyone|contributors|staff { may|might|could } / $source|they|it|this|both|each { may|might|could } be set|read|added|dismissed|withdrawn|left|put|declined|ignored
  { could be } heard|seen|found|relied|counted|trusted|reached / { could } be? $very? $trait / { could be } $very? $trait
  slowly but { surely } / { suggesting } a|an|the|that? *? walk|trip|game|picnic|we / { ~appear to } $det|$him / ~tell|~ask|~say ... { may|might }
