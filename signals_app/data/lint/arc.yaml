# These pass when a fragment tells of the same change.
plain: |
  # Time as the agent of change
  over|with|in|across|through|throughout|down the? course_of? the? passing|passage_of|many|ensuing|following|intervening|later? time|years|decades|age
  over the? months|seasons|long_run / over the course of $his|a life|lifetime|marriage / in due course / in the fullness of time
  as the? $span|life <ly>? went|passed|wore|rolled|advanced|progressed|drew|goes|passes|slipped|moved|accumulated|piled|crept
  as $he|<capital> aged|matured|grew|got_older|got_old|neared|approached|ages|grows
  eventually|gradually|ultimately|increasingly|progressively|incrementally / in the end|long_run !of / at long? last <stop>|$he
  little|bit|step|year|day|inch|piece|decade by little|bit|step|year|day|inch|piece|decade / by degrees / slowly but surely
  more and more / less and less / with each|every passing? year|decade|season / the older $he
  by|towards|toward|near the end|close <stop>|$he|of_his|of_her|of_their / later in life / late in life / from then|that_day|that_point|that_moment on|onward|onwards|forward
  time|age|years|life|decades|experience|retirement|motherhood|fatherhood|widowhood had? <ly>? softened|mellowed|taught|changed|healed|wore|tempered|hardened|smoothed|gentled|brought|made|turned|loosened|tamed|sanded|rounded
  # Verbs of becoming
  ~become / ~grow|~blossom|~bloom|~mature|~develop|~evolve|~ripen|~harden|~soften|~morph|~flower|~settle|~mellow|~deepen|~curdle|~melt <ly>? into
  mellowed|mellowing|mellows|~evolve|~transform|~metamorphose|metamorphosis|~outgrow|matured|blossomed|blossoming|~reinvent|reborn|rebirth|redemption|redeemed|~transcend
  ~grow|~get|~turn ever|steadily|much|far|<ly>? $changed / ~grow $very? $trait / ~grow|~come to accept|love|understand|see|appreciate|trust|value|terms|realise|realize|embrace|forgive|know|respect|enjoy|regret|believe|rely|like|recognise|recognize|be
  ~learn how? to let|love|trust|accept|forgive|listen|live|be|open|relax|bend|soften|yield|ask|say|share|slow|laugh|speak_up|stand|embrace|lean|show|feel|express|cope|rest|receive|trust
  ~give way to / ~end|~wind up as|a|an|$trait|$changed|being / ~come full circle / ~come into $his own / ~come of age / ~come a long way / ~come round|around <stop>|to
  ~find $his|$self voice|feet|way|footing|place|calling|peace|true|stride|confidence / ~find peace|closure|redemption|acceptance|contentment
  ~make $his? peace with / out of $his shell / ~turn a|the corner / ~turn over a new / ~rise above / ~overcome / ~shed|~lose|~drop|~abandon|~conquer $his old|former|early|youthful? $quality|$motive|edge|edges|armour|armor|guard|reserve
  ~leave ... $quality|$motive|self|past behind / ~let $his guard down / ~let down $his guard / never the same / a changed|different|new $person
  # The shape of a story
  turning point / arc|trajectory|evolution|progression|maturation|awakening|watershed / personal|emotional|inner|$his growth|development
  journey|path|road|passage|progress|movement|shift|transition|change|climb|move from ... $quality|$trait|$motive ... to|towards|toward|into
  $his life? journey|odyssey !to|home|from|by|back / a journey of|towards|toward / final|last|new|next|later|closing|second chapter|act
  ~begin|~start out|off|life? as ... *? *? ended|finished|became|grew|turned|ends|and / what began|started|had_begun|was_once|had_been
  ~go|~move|~pass|~shift|~change|~turn|~travel|~progress|~grow|~swing from being? a|an? $very? $trait|$quality|$motive|<ing> ... to|into|towards|toward
  ~go|~change|~grow from being|a|an ... to|into a|an|being|the|someone
  at first|the_start|the_outset ... *? *? *? ,? but|yet|then|later / initially|originally|formerly ... *? *? ,? but|yet|then|later|$he
  . once a|an|so|$trait ... *? , / once $trait $person / the once $trait / $his former|younger|old|older|earlier self
  $changed with|over|by age|time|the_years|each|every / newfound / new found / a new $quality|$motive|ease|lightness
  $he would later|one_day|go_on|come_to / ~go on to be|become|find / $person $he would|was_to
  ~start|~begin out|off|life? $very? $trait ... ~finish|~end / where|whereas once|before|formerly / where $he once|had_once|used / once ... *? ,|; ... now
  ~take $him years|decades|a_lifetime|time|half ,|to|but|before / year on year / from one decade|year to the next / in the years that followed
  $his life|story|path|years ... ~move|~bend|~lead|~trace|~run|~build|~arc|~follow / ~arrive at ... $quality|$virtue / ~travel|~come far from / happy ending / ~change for the better|worse
  ~turn $his life|$self around / ~come out the other side|end / $he $be not always so|this|that|as / ~end|~finish $his days|life ... peace|$trait / at peace with $self
  ~chart|~trace|~map|~chronicle a|an|$his *? softening|change|shift|growth|movement|progress|rise|decline|path / ~leave $him ... $changed than / had|used_to been|be $very? $trait ,|; but? now|later
  ~move|~get|~grow beyond|past|over|through $his|the *? $motive|$quality|$history / $his old|former ways|habits|life|ways / ~put ... behind $him / ~move on <stop> / ~break free
  ~let go of $his|the *? $motive|$quality|past / ~rebuild|~remake|~rediscover|~reclaim $his|$self / a second|new life|chance|lease|beginning|leaf|start / fresh start / ~come back stronger / ~see the light|error
  year|decade upon year|decade / ~find $his way back? to $his|the|a? $inner|family|god|life|$self
  never ~go|~turn|~look back <stop>|to_being|to_the_old / $be never the same / a different|changed|new $person
  $lifestage ... $be a|an|one long|slow|gradual|steady|quiet / one long|slow <ing> / a long|slow|gradual letting|opening|coming
  $be the making|undoing|saving of $him / boy|girl|child|man|woman who ... *? *? would one_day|later|go_on|grow / would one day
loose: |
  finally|at_last|no_longer|thereafter|henceforth|latterly / by then|the_time ... *? *? $trait|$changed|had
  $he|<capital>|$quality|$motive|manner|temper|heart|edges|voice|attitude|views|stance|rules|grip had|has? <ly>? softened|hardened|thawed|changed|faded|waned|eased|ebbed|melted|deepened|dissolved|receded|subsided|loosened|cooled|warmed|healed|lessened|diminished|shifted|bloomed|flourished|relaxed|toughened|calmed|settled|grew|lifted|vanished|crumbled !$det|up_in|<capital>|in_the|in_a
  ~open|~loosen|~lighten|~toughen|~wise|~ease up !$det|shop / ~calm|~settle|~slow|~quieten down / ~warm to
  ~turn|~change|~make into a|an|someone|something|$his|$quality / ~turn $trait / $be replaced|supplanted|succeeded by
  slowly|steadily|later ... ~learn|~begin|~come|~grow|~find|~open|~turn|~let|~lose|~gain|~accept|~soften|~change|~warm|~give
  in|by $his? $lifestage ,? ... $changed|had|finally|at_last|learned|found|discovered / $lifestage brought|saw|found
  { after } years|decades|a_lifetime of / $trait in $his? youth|early_years / $trait ... in $his? old_age|later_life|later_years|age
  ~learn $quality|$virtue|that|at_last / ~gain|~discover|~acquire|~develop a|an? *? $quality|$virtue / ~begin|~start to trust|open|soften|accept|let|see|relax|forgive|feel
  used to be ... ,? but / walls|defences|defenses|barriers|guard|mask ... came_down|fell|crumbled|dropped|slipped
  early|earlier $sources ... *? *? ,|;? ... later / $changed $person ... later|by|than_before / $changed than $he had|once|used
  ~emerge|~come_out ... $changed / $trait $person ... *? now|later|ended / $be now $very? $trait|$changed / <stop> { later } ,? $he ... $changed|$trait
# Words that count only in pairs, and only where the fragments give no support.
hint: |
  later|latterly|now|older|youthful|former|formerly|decades|years|lifetime|with_age|aging|ageing|$lifestage|by_the_time|by_then|at_last|finally|slowly|steadily|no_longer|anymore|any_more|at_first|toward|towards
  ~fade|~wane|~ebb|~melt|~thaw|~soften|~harden|~loosen|~dissolve|~recede|~subside|~shed|~ripen|~deepen|~emerge|~unfold|~shift|~change|~grow|~heal|~progress|~arrive|~replace|~dwindle|~erode|~diminish|burned_itself|far_from|~wear_away|~wear_off|~fall_away
topic: |
  $inner|$changed|softened|hardened|faded|loosened|changed|learned|learnt|forgave|accepted|healed|thawed|melted / $trait { $person }
# Words that count alone, in a sentence that has no speaker and little support.
unsupported: |
  softening|hardening|thawing|thaw|mellowing|ripening|unfolding|growth|transition|progress|transformation|conversion|healing|reconciliation|closure|epiphany|breakthrough|decline|maturity|acceptance|renewal|liberation|emergence|flowering|ascent|descent
  late bloomer / ~hit $his stride / ~get the hang / ~get there / $changed than before|ever|$he / $trait ,|; ... now $he / had been $very? $trait ,|;|but
  $he|<capital> had? <ly>? changed|softened|hardened|thawed|improved|reformed|recovered|relented|adapted|progressed / used to ... ,? but
  by the time / by $his $lifestage / in later life|years / $trait ... { later|afterwards|until|then } ... $trait|$changed / early years|days / $changed and $changed
  $trait $person of ... { $be } the $trait $person / ~grow $trait|to / over the * years / since then / in the years|decades after|since|before / ~reach ... $quality|$virtue / ~achieve|~attain|~earn ... $quality|$virtue
innocent: |
  just|back|arrived|home|there { in time } / { in time } for|to|with / ~keep|~beat|~clap|~tap|~march|~step ... { in time }
  { in|through|throughout|across the? years } <number>|after|before|between|$he|of|when|that / { in age } / not ... { in years|decades }
  { ~become } a|an? *? nurse|teacher|midwife|doctor|citizen|priest|nun|foreman|manager|grandmother|grandfather|mother|father|widow|member|apprentice|engineer|councillor|driver|clerk|vegetarian|catholic|godmother|godfather|treasurer|secretary|soldier|miner|postman|librarian
  { arc } ~weld|lamp|lamps|light|de / { overcome } by|with / { transformer|transformers }
  ~tree|apple|cherry|roses|cheese|wine|whisky|policy|bond|pear|plum|cheddar ... { blossomed|blossom|matured|blossoming }
  { ~come to see } $him|us|me|<capital>|the|a / { ~get better|closer } at|to / { ~find $his way } back? home|to|through|by|around !$his|the_family|god|$self|$inner
  { ~get more|less } !$trait|$feeling *
  tomatoes|ivy|roses|vine|hedge|tree|trees|beans|weeds|plants|seedlings|roots|seeds|sapling|puppy|kitten|tadpoles ... { ~grow|~turn into }
  ~go|~run|~work { over time } / { ~turn into } $det *? lane|road|street|drive|driveway|yard|car_park|gate|alley / { ~settle into } $det *? chair|armchair|seat|bed|sofa
