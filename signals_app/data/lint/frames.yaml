# A report with no one behind it, which is not a speaker.
crowd: fragments|accounts|recollections|memories|everyone|everybody|people|all|many ,|<ly>|also? $report

# Someone is named as the source. "She is remembered as" names nobody.
speaker: |
  !$be|we|i|to|$modal|never|often|best|not { $report }
  $relation|<capital> ,|<ly>|also? $report
  $relation explains|found|saw|knew|sees|finds|thought|felt|feels|puts|gives|links|ties|traces|has|places
  <capital> found|saw|knew|sees|finds|thought $him
  according to $det? * / in|by $det? *? * 's account|telling|words|memory|recollection|view|version|fragment|eyes
  $relation 's|s? account|fragment|recollection|version|words|memory
  <stop>|but|and|yet|while { to|for $det? $relation|<capital>|one|another|others|some }
  per $det? $relation / as $det? * has|tells|puts it
  one|another|first|second|<number> $source|$relation has|shows|gives|places|finds|reads
  in one|another $source

# A side of a contrast is tied to a place, a time or some company.
setting: |
  with|among|around|towards|toward|before $det? $relation|kids|strangers|family|guests|customers|staff|outsiders|men|women|animals|adults|us|clients|patients|boys|girls|<capital>
  $trait { to|with|at|about|in|on|during|when|by !heart|times|once|turns|equal|bottom|root|a|the_same|the_end|balance|the_surface|the_outside|the_inside|the_whole * }
  at|in|on $det? home|work|school|church|night|public|private|office|shop|class|classroom|kitchen|weekends|weekdays|sundays|holiday|table|mornings|evenings|meetings|parties|winter|summer|<number>
  by day|night / register|registers / when alone

# The rest of the clause is about what is not being claimed.
disclaimer: |
  no|neither *? $source|$relation / none of ... $source|them|these
  nothing here|recorded|quoted|in|that / neither $be|says|gives|explains|states|cancels
  nobody|no_one|none $report|explains|gives|offers|knows|suggests|links|connects
  $source|they|it|this here? do|does|did|can|will not|never $report|~state|~explain|~give|~show|~establish|~suggest|~tell|~offer|~claim|~add|~resolve|~settle|~record|~trace|~describe|~support|~form|~link
  $source here? do|does|did|can|will|are|is not / $source cannot|never
  not be? <ly>? averaged|reconciled|resolved|merged|blended|explained|stated|known|recorded|given|offered|inferred|claimed|treated|read|presented|meant|arranged|ranked|smoothed
  no *? cause|reason|explanation|motive|arc|attempt|claim|conclusion|story|sequence|order|middle|average ... is|are|has|can
  ~give|~offer|~state|~name|~draw|~make|~record no *? cause|reason|explanation|motive|claim|conclusion
  without|rather_than|instead_of being? ~explain|~average|~resolve|~blend|~merge|~reconcile|~suggest|~imply|~claim|~say|~guess
  <stop>|say|says|know|known|unknown|clear|unclear|open|state|tell { whether }
  { why|what|how } ... *? *? *? is|remains not|unknown|unstated|unrecorded|unexplained|left
  $source|they $be kept|listed|left|set|shown|quoted|grouped|omitted|cited
  { because|since|as|so } $det? two|three? $source|they differ|disagree|diverge|conflict|do_not|are_listed|are_kept|are_left
  { because|since|as|so } no|neither|only_one|nothing $source|has|is
  { so } both|each|all $source? is|are|stand|stands
  wrong|mistake|error|unfounded to say|claim|conclude|read|call|suggest|infer / no basis|grounds|support|sign|evidence for|of|that|here / not to say

conditional: may|might|could|would / if / one|this|a possible? reading|hypothesis / suppose

# The sections below are read only in fragments: how people put these things when they talk.
cause_follows: |
  cos|coz|cause|cuz|as|since|what_with|reason / for !$det|$him|me|us|years|hours|<number> / for $det sake|* <stop>
  !~go|~come|~walk|~listen|~say|~speak|~talk|used|had|have|next|back { to } !$det|$him|me|us|<capital>
  so $he|we|i|you|it|that|$det|nobody|no|as / from <ing> / $be|~come|~get *? { from|off } $det / in case / or|otherwise $he|we|i|it|$det
  ~blame / with $his / it was $det / { $he } could not stand|bear|afford|abide|face / { $he } hated|wanted
cause_precedes: so|why|meant|that_did_it / ~make|~keep|~put|~stop|~get|~send $him|me|us / ~put an_end|a_stop|paid to / ~stop|~end|~ruin|~finish|~wreck|~kill|~force|~spoil $his|my|our|that / after that / $he|we|i { had to } / which|that 's|is|was what|how
arc: |
  ~get|~go|~turn|~grow $changed|$trait / later|afterwards|eventually|finally|after_that|by_then|anymore|any_more
  used to / ~end|~wind up / in the end / ~change|~start|~stop|~qualify|~train
hedging: unsure / i ~think|~guess|~suppose|~reckon|~believe|~suspect|~expect|~imagine / not sure|certain / or so / i do not know / ~look|~sound like
