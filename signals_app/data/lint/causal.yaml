# Every cue here passes when a fragment states the same cause for the same effect. The sections
# say on which side of the cue the cause stands. A loose cue also passes when its sentence does
# little but repeat one fragment, and in a conditional sentence of a position.
cause_follows: |
  # Conjunctions and prepositions
  because of? / due|owing to / on account of / thanks to / by reason|virtue|dint|force of / on the grounds
  as a|the *? result|consequence of / in consequence of / in view|light of / courtesy of / inasmuch as
  seeing as|that / given that|how / <stop> { given|considering } $det / for fear|want|lack of|that / lest
  for the *? reason / the|$his *? reason|motive|motivation|explanation|cause ... was|is|being|lay|lies
  { out of|from } a|an|some|$his? sheer|pure|simple|deep|old|plain|*_and? $motive|$quality|habit|necessity
  { out of } $det *? *? $motive / { from } a|an *? $motive
  in response|reaction|answer|compensation|revenge|atonement|defiance to|against|for|of
  # Purpose
  so that / so as to|not / in order to|that|not / in the hope|hopes of|that / in an|$his effort|attempt|bid to
  with the aim|intention|purpose|goal of / for the sake|purpose of / the better to
  { so } $he|nobody|no_one|the_*|his_*|her_*|their_* *? could|would|might|need|wouldn
  # Origins
  ~stem|~spring|~arise|~derive|~originate|~result|~flow|~issue|~proceed <ly>? from|out_of
  ~originate in / rooted|grounded|anchored in / ~root|origin|origins|source|sources|seeds ... in|of $det? ... $history|$motive
  ~have|had|has its|their roots|origin|origins|source|beginnings / born|borne of|out_of|from
  ~grow out of|from / ~trace|traceable ... back? to / attributable|attributed|ascribed|ascribable to
  $be|~come|~boil all|<ly>? down to / ~put|~chalk ... down|up to $det? *? $motive|$history
  ~owe ... to / ~go|~date|~reach|~hark back to $det? ... $history|$motive
  the|a|an *? product|result|consequence|outcome|byproduct|symptom|effect|function|residue|remnant|relic|hangover|holdover|outgrowth|inheritance|aftermath|fruit|offshoot|manifestation|vestige|leftover|carryover|throwback|reflex|aftershock of|from
  a|the legacy|echo|mark|scar|imprint of $det? ... $history|$motive
  caused|driven|motivated|prompted|fuelled|fueled|spurred|triggered|provoked|explained|shaped|dictated|compelled|impelled|propelled|occasioned|conditioned|induced|sparked|moulded|molded|forged|informed|governed|influenced|bred|brought_on|brought_about|powered <ly>|in_part? by
  forged|learned|learnt|formed|acquired|instilled|ingrained in|from|during $det? ... $history
  $be|'s|explains where|how ... *? ~come from / it|that|this was only|simply|just that $he / ~follow <ly>? from / consequent|contingent on|upon
  ~come about|of through|from|being|having / by way of <ing> / at the prompting|urging of / under the influence of / ~take root in
  for $det? *? * 's sake / for $his own? sake / $motive ... { ~lie under|beneath|underneath }
  understood|explained|seen|read in terms|light of / understood|explained|read|seen as a|an *? $defence|result|product
cause_precedes: |
  therefore|thus|hence|consequently|accordingly|thereby|ergo / as a *? result|consequence !of / in consequence !of
  is|was|'s|be|explains|explain <ly>? why / for this|that|which reason / no|little|small wonder
  !the|a|good|no|lost|any { ~cause } !of|by / ~result in / ~give rise|birth to $det? *? $motive|$quality|habit / ~bring about
  ~lead $him? <ly>? to $him|$his / ~lead $him to !$det / ~account for / ~contribute to $his
  explains|explained|explain $his|the|how|much|everything|it / $be the *? reason|cause|root|engine|explanation|motive|catalyst for|of|behind|why|to|$he
  ~prompt|~compel|~impel|~motivate|~induce|~spur|~oblige|~predispose|~incline|~condition|~goad|~propel $him|$his|<capital>
  responsible|to_blame for $his / ~lie|$be at the root|bottom|heart of / ~lie|$be behind $his|this|that|it|all
  ~underlie|underlay|~underpin|~engender|~instil|~instill|~precipitate
  $motive|$history ... { ~drive|~push|~make|~keep|~force|~lead|~leave|~stop|~prevent|~send|~turn|~hold|~teach|~render|~draw|~move|~give|~put|~set|~bring|~pull $him|<capital> }
  $motive|$history ... { ~fuel|~feed|~shape|~breed|~trigger|~spark|~produce|~create|~dictate|~govern|~inform|~power|~foster|~drive|~provoke|~inspire|~forge|~prompt|~colour|~color }
  $motive|$history ... { ~lead <ly>? to } / it was ... $motive|$history ... { that|which }
  what ~drive|~make|~keep|~motivate|~push|~lead $him
  !the|a { ~trigger|~necessitate|~spawn|~beget } $det / ~set the stage for / ~pave the way / ~sow|~plant the seed|seeds / ~have a|the *? effect of
  the reason $he|for|why|behind / ~make sense of $his / ~play a|its *? part|role in / a *? factor in / with the result that / ~lay the ground|groundwork|foundation|foundations for
loose_cause_follows: |
  # A clause of reason, told from a clause of time by what it holds
  <stop> { since|as } $he|nobody|no_one|the_*|his_*|her_*|their_*|there|it|money !$report|put|tells|grew|got|aged
  , { for } $he|nobody|no_one|it|there / { since } $he|nobody|no_one ... never|not|always|no|could|feared|hated|felt|wanted|needed
  { as } $he *? feared|hated|felt|wanted|needed|dreaded|distrusted|could_not|had_never|believed
  , { so as } / after all <stop>
  # The purpose of a habit
  !~try|~want|~use|~like|~refuse|~learn|~seem|~appear|~come|~begin|~ask|~tell|had|able|how|$him|me|us|hard|easy|~tend|said { to } $aim
  { to keep } ... at_bay|away|from|out|close|alive|safe|at_arm|at_a_distance|together
  $his|a|the|one *? way|means|method|form of <ing> / $his|a way|means to / as a way|means|form|kind|sort of|to
  $be|as|~become a|an|$his|the *? $defence against|from|for|to|of / $be|as $his|a|an *? shield|armour|armor|mask|defence|defense|penance|outlet|escape|crutch|front
  coping|defence|defense|survival mechanism|strategy / ~compensate|~overcompensate|~atone for
  ~mask|~conceal|~hide|~disguise|~cover|~betray|~reflect|~express|~signal|~channel a|an|$his|the? *? *? $motive
  ~serve|~function to|as / meant|designed|intended|calculated to $aim|keep
  ~come from $det? ... $history|$motive / { ~come from } <ing> / ~get|~inherit|~learn it|that|this from
  ~have|had|has *? to do with / linked|tied|connected|related|bound_up to|with $det? ... $history|$motive
  $be really|all|<ly> about / under the weight|strain|pressure|burden of / in the wake|shadow of
  <stop> { behind|beneath|underneath|under } ... *? lay|lies|was|is|ran|sat|lurked ... $motive
  # A state or a past, put in front of an act as its explanation
  <stop> { having } <ed>|been|grown|known|lost|seen|had|never|once|spent|gone|felt|left|come
  . { being } a|an|the|$trait|so / . { as } a|an|the ... child|eldest|survivor|orphan|immigrant|refugee|veteran of? *? *? , $he ... naturally|always|never|knew|learned
  . { raised|brought_up|orphaned|widowed|abandoned|born|denied|taught|schooled|growing_up|left } ... *? *? , $he|<capital>
  <stop> not|never|too|ever|still? { $feeling } of|to|that|by|for|about|with|at|$he|$det|,
  { too } $feeling|$trait to / so $feeling ... { that }
  <stop> { $he } *? feared|dreaded|craved|needed_to|wanted_to|could_not_bear ... *? . 
  { since } $he|<capital> $be|could|felt|knew|did_not|had_no !born|$det|<number>|small|little|young
  $motive|$quality|habit ... { ~date from|back }
  $be $his|a|an answer|solution|remedy|cure to|for $det? *? $motive|$quality|$history
  after ... { ~break|~destroy|~shatter|~rob|~crush|~shake|~damage|~undermine $his|$him of? $his? $inner }
  ~reflect|~echo|~mirror|~betray|~bespeak $det? *? $history / the child|daughter|offspring|price|cost of a|an|$his ... $history|$motive|home
  $he $be $very? $feeling ... ,? { and|so } $he? *? never|always|would|kept|refused
  !has|have|had|'s|been { since } $det|$he|<capital> *? *? $be|had|could|did|would|felt|knew !born|small|little|young|<number>
  , { the|a $motive|$quality|habit|reflex|instinct|caution|mark of a|an|someone|one } ... who
  , { a|an *? habit|trait|reflex|instinct|lesson|tic|rule|practice|tendency <ed>|born|bred|learnt|left|from|that }
  !~try|~want|~use|~like|~refuse|~learn|~seem|~appear|~come|~begin|~ask|~tell|had|able|how|said { to ~keep|~make|~stop|~get|~give|~stay|~hold|~save|~fight|~manage|~cover|~deal|~survive|~beat|~cure ... $motive|$self }
  # A motive given as the alternative, the aim or the circumstance of an act
  rather than risk|face|admit|confront|appear|seem|be|let|show|feel|lose / sooner than risk|face|admit
  only|just|merely|simply|purely|partly|mainly|largely { to } $aim|confirm|test|justify|provoke|annoy|satisfy|validate|be|have|get|keep|make
  { to keep|lift|raise|steady|settle|calm|bolster|hold } $his|their|the *? spirits|nerve|nerves|courage|morale|mind|peace|dignity|memory|family
  , $det *? * still|always|never? { being } too|so|still|$trait|$feeling / whenever|when $he { needed|wanted to feel|escape|forget|prove }
  { ~come out of } $det *? $history|$motive / $motive|$quality|habit|habits|stammer ... { ~come out of }
  what { <ed>|drove|fed|kept|made|led|lay_behind } ... *? was|is $det? *? $motive|$history|$quality
  # Counterfactuals and correlations
  . { without|but_for } $det ... ,? $he would|might|could / . { had } $det|$he|it ... *? , $he would|might|could
  if it ~have|$be not been? for / the more|less|harder|longer $he ... , the more|less|harder|longer
  it ~take a|an *? $history ... to make
loose_cause_precedes: |
  ,|and|; { so } !far|much|many|long|on|did|was|do|too|that|$trait / , { and so } / , which meant|made|left|kept|led
  ~make $him|<capital> $very? $trait|$feeling|$changed|who|what|into|the_man|the_woman|the_person|feel|want|distrust|fear|hate|need|wary
  ~leave $him|<capital> $very? $trait|$feeling|$changed|with_a|with_an|<ing> / ~make it hard|impossible|easy|difficult for
  ~keep|~stop|~prevent|~bar|~hold $him|<capital> back? from / ~drive|~push|~force|~move $him|<capital> to|into !$det|<capital>|school|work|church|town|hospital
  ~teach $him that|never|not|$quality|to_distrust|to_fear|to_hide|to_expect|to_keep / ~turn $him|<capital> into|against|$trait
  ~shape|~mould|~mold|~influence|~determine how|$his|the_way|who|what|$him|everything
  ~leave its|their|a mark / meant that|$he / <stop> { naturally|inevitably|unsurprisingly|understandably }
  ~allow|~enable|~let $him to? $aim / ~give $him a|the *? sense|feeling|need|fear|horror|taste|habit
  $be the *? source|origin|key|driver|basis|wellspring of|to|for|behind $his
  it was $det|<ing> ... { that|which <ed>|made|drove|kept|led|taught|gave|left|broke|set|put } / ~cast a|its *? shadow / at the back|root|bottom of it|this|that|$his
  $history ... { <ed> $him } <stop>|for|against|to|into / ~sour|~embitter|~scar|~toughen|~harden|~mark|~warp|~steel $him / ~set $him on|against
  $motive|$history ... { ~mean|~ensure|~guarantee|~demand|~require|~rule_out } / ~tell us|you why / ~help ~explain / goes ... way to|towards ~explain
  # An event or a state as the agent of what someone did or felt
  $be { what <ed>|made|drove|kept|led|taught|gave|left|broke|set|put|sent|took|brought|held } $him|$his|<capital>
  and|but { that|this <ed>|made|drove|kept|led|taught|gave|left|broke|sent|cost } $him|$det|<capital>
  ~put an_end|a_stop|paid to / ~set|~touch|~spark|~kick off a|an|$his *? $motive|$quality|$span|withdrawal|retreat|habit|decline|chain|pattern / ~cost|~rob|~strip|~cure|~drain $him of? $his
  ~surface|~emerge|~manifest|~resurface|~reappear|~show_up|~show_itself|~come_out as|in $det? *? $motive|$quality|<ing>|habit
  $motive|$quality|$history ... { ~echo|~surface|~resurface|~show|~linger|~survive|~reverberate|~play_out in } $his|the_way|how
  $motive|$history ... { ~weigh|~tell|~prey|~work on|upon $him } / ~find an? outlet|expression|release in / ~translate|~spill into $his
  ~set the pattern|tone|template|mould|course for / $motive { would|did|could not|never let|allow|permit } $him / $motive { ~forbid|forbade }
  !$he|i|we|you|never|not|$be|had|well { meant } $det|nobody|no_one|there
# Words that count only in pairs, and only where the fragments give no support.
hint: |
  ~trigger|~spark|~prompt|~provoke|~produce|~create|~generate|~breed|~feed|~fuel|~shape|~dictate|~determine|~govern|~motivate|~influence|~necessitate|~invite|~encourage|~foster|~seed|~plant|~ingrain|~imprint
  ~explain|explanation|reason|reasons|motive|why|~root|origin|origins|source|behind|underlying|beneath|underneath|~trace|~owe|blame|basis|price_of|doing_of
  ~follow|~come|~grow|~carry ... from / ~come of / ~give ... $him / ~make|~leave|~keep|~teach|~drive|~push|~force|~send $him
  $be really|in_fact|actually|simply|only|just|merely|at_bottom|in_truth / ~look|~pass like|for / at work|play / ~speak of / ~answer|~satisfy|~meet|~serve a|an|$his|some
  ~do that|this|it to / ~see to that|it / ~take its|a|their toll / ~stay with $him / never left $him / ~bear on / ~play a part|role / a factor / ever since
topic: |
  $motive|$history|$feeling|needed|feared|craved|loved|resented|dreaded|withdrawal|habit|habits|refugee|orphan|<quality>
# Words that count alone, in a sentence that has no speaker and little support.
unsupported: |
  $his|a|an|the|some *? { fear|dread|terror|anxiety|guilt|shame|insecurity|resentment|distrust|mistrust|need|longing|yearning|desire|urge|compulsion|craving|wish } of|for|to|about|over|that
  trauma|upbringing|insecurity|insecurities|subconscious|unconscious|unconsciously|subconsciously|repressed|unresolved|deep_seated|psychological|overcompensation|motivation|motive
  { since|as } $he|<capital> $be|had|could|did|felt|knew / . { with } no|so|nobody|nothing|little ... *? , $he
  ~bring on $det / all ~come|~go|~lead back to / ~pick up from / ~date from $det / ~explain / the reason / ~trigger|~provoke|~motivate|~compel|~prompt
innocent: |
  ever { since } / ~give|~say|~offer|a_vote_of { thanks to } / rent|bill|baby|train|bus|books|book|payment|ferry $be? { due to } !$det
  $be { due to } go|be|arrive|leave|start|retire|sail|marry|return|open|come|meet|begin|land
  { driven } by $det? $relation|chauffeur|driver|<capital> / path|road|lane|door|stairs|track|steps|corridor that? { ~lead to }
  { ~grow from } seed|seeds|cuttings|a_cutting / { ~owe } ... money|pounds|dollars|<number>|rent
  { ~account for } every|each / { so } to speak / { as } $he ... $report / { ~explain } ... to $him|$det|me
  { out of } $det? community|city|university|charity|electricity|vicinity|light|dark|order|ice|iron|fire|steel|control
  { from } $det? community|city|university|charity|electricity|distance|fire|ice|iron|steel|light|dark
  { to show|look|win|remind|feel } $det|at|for|after|up|out|round|around
