# Signs of a vague statement, which name the words at fault. None decides alone: each is weighed
# against what is specific. Articles are left out, and a last word may take -s or -ly.

deferral: >-
  tbd, tbc, tba, todo, to be decided, to be determined, to be confirmed, to be defined, to be
  agreed, to be discussed, decide later, later on, figure out, figure it, figure that, figure
  something, work it out, work that out, sort it out, sort that out, sort out later, not sure,
  unsure, not certain, no idea, no clue, do not know, don't know, dunno, idk, who knows, hard to
  say, too early, too soon to, can not say, can't say, get back to you, circle back, come back to,
  revisit, park that, park it, table that, not decided, haven't decided, undecided, not thought,
  haven't thought, not nailed, not settled, not discussed, not worked out, not looked into, under
  discussion, up in air, open question, remains to be, we will see, we'll see, wait and see, play
  it by ear, cross that bridge, when we get there, as we go, down road, down line, at some point,
  in due course, up to you, you tell me, you decide, your call, leave that to, leave it to, no
  opinion, no strong, no preference, do not care, don't care, do not mind, don't mind, would know,
  have to ask, need to ask, have to check, need to check, need to think, think about it, good
  question, jury, options open, it depends, that depends, closer to time, nearer time, still
  working, still thinking, still deciding, still figuring, yet to be, not my, pass on, skip this,
  next question, another day, another time, gathering input, pay grade, will update, firm up, firm
  that, have think, on our radar, watch this space, unknown, run it past, not priority, later
  date, later stage, in discussion, exploring, looking into, be addressed, be worked, to follow,
  have view, open to, no comment, whatever you think, needs clarification, ask me, decide that
  later, cross that, depends
filler: >-
  stuff, things, whatever, whatnot, something, somehow, somewhere, someone, somebody, sometime,
  whichever, wherever, whoever, some kind, some sort, some way, some form, kind of, sort of,
  kinda, sorta, or something, you know, blah, meh, misc, asdf, hmm, and the like, of sorts, what
  have you, all that, what it is supposed, what they need, what we need, bits and pieces, this and
  that, one way or another, usual, basics, essentials, like that, everything, anything,
  everywhere, magic
open_ended: >-
  etc, et cetera, and so on, and so forth, and more, and such, and like, among others, among
  other, and others, and other, not limited to, as needed, as required, as necessary, as
  appropriate, as applicable, if necessary, if needed, if possible, where possible, where
  appropriate, where applicable, when needed, where necessary, if appropriate, if practical, as
  possible, accordingly, makes sense, to extent, as far as, within reason, in some cases, certain,
  various, variety, range of, different, all kinds, all sorts, or so, would expect, would imagine,
  see fit, deem, in line with, in accordance with, and beyond, it varies, mix of, combination of,
  case by case, more or less
hedge: >-
  maybe, perhaps, probably, possibly, might, hopefully, ideally, presumably, potentially, guess,
  suppose, i think, i imagine, ish, roughly speaking, basically, generally, mostly, fairly,
  pretty, quite, somewhat, relatively, bit, will try to keep, should try, aim to, strive, would be
  nice, could be, sometimes, do our best, in theory, in principle, broadly, largely, arguably,
  thereabouts, give or take, or less than, more so, assume so
quality: >-
  top notch, first class, excellent, amazing, awesome, cool, fun, pleasant, clunky, sluggish,
  annoying, hassle, friction, accurate, fair, consistent, comparable, similar, gradually,
  ordinary, suitably, satisfactory, fast, quick, snappy, speedy, slow, responsive, performant,
  efficient, scalable, scale, robust, reliable, resilient, stable, solid, secure, safe, easy,
  easily, easier, simple, intuitive, user friendly, friendly, usable, seamless, smooth, clean,
  modern, nice, beautiful, attractive, sleek, slick, polished, elegant, professional, flexible,
  powerful, smart, intelligent, clever, good, great, better, best, well, decent, fine, bad,
  adequate, sufficient, enough, reasonable, reasonably, appropriate, suitable, proper, correctly,
  acceptable, sensible, relevant, meaningful, useful, helpful, important, graceful, timely,
  promptly, optimal, effective, maintainable, extensible, high quality, high performance,
  lightweight, comprehensive, thorough, careful, normal, standard, happy, satisfied, comfortable,
  convenient, affordable, cheap, painless, effortless, engaging, improve, enhance, optimise,
  optimize, minimise, minimize, maximise, maximize, right thing, right way, just work, feel,
  accessible, compliant, noticeable, strong, clear, rich, handle, deal with, take care, cope,
  handled, handling, improved, enhanced, optimised, optimized, faster, quicker
amount: >-
  lot, lots, loads, tons, plenty, bunch, many, few, several, some, most, number of, handful,
  couple, large, big, huge, massive, small, little, high, low, minimal, significant, substantial,
  considerable, numerous, soon, asap, shortly, eventually, while, regularly, periodically,
  frequently, often, occasionally, rarely, time to time, near future, too long, too much, too
  many, long time, sooner, recent
jargon: >-
  best practice, industry standard, state of art, cutting edge, world class, best in class, next
  generation, enterprise grade, enterprise ready, bank grade, future proof, cloud native, synergy,
  leverage, empower, holistic, streamline, innovative, transform, unlock, drive value, add value,
  deliver value, move needle, ecosystem, stakeholders, align, insights, experience, journey,
  delight, paradigm, strategic, vision, top priority, next level, big time, full picture, informed
  decision, quick win, low hanging, one stop, across board, ahead of curve, out of box, going
  forward, buy in, moving parts, game changer, end of day it, big picture, actionable, engagement,
  visibility, north star

# These make a line of a document untestable however much else it says, unless it has a measure.
untestable: >-
  tbd, to be decided, to be determined, etc, and so on, not limited to, as needed, as necessary,
  if possible, where possible, as possible, if practical, appropriate, adequate, sufficient,
  reasonable, suitable, acceptable, user friendly, intuitive, easy, easily, quickly, efficient,
  robust, flexible, seamless, gracefully, timely, optimal, various, several, stuff, best practice,
  state of art, suitably, reasonably, as appropriate

# Words that could be said of any product. What is left after them is a statement's own content.
commonplace: >-
  integrity, guarantee, throughout, responsibility, access, reflect, operate, piece, decision,
  discuss, principle, objective, mechanism, strategy, framework, initiative, operation, activity,
  element, component, context, nature, circumstance, consideration, perspective, basis, extent,
  degree, term, thought, balance, party, folks, guys, management, manage, process, business,
  company, organisation, organization, value, result, outcome, goal, approach, aspect, area,
  factor, issue, problem, matter, situation, scenario, case, level, point, side, place, stage,
  step, option, idea, detail, content, item, functionality, capability, function, performance,
  quality, security, speed, technology, architecture, design, workflow, project, effort, resource,
  priority, focus, key, main, core, major, basic, general, overall, right, wrong, real, sure,
  help, try, look, find, know, say, keep, see, mean, seem, feel, hope, believe, consider,
  understand, depend, grow, evolve, cover, address, meet, fit, serve, achieve, deliver, succeed,
  success, job, life, day, future, end, start, lot, other, same, own, current, existing, ready,
  possible, honestly, obviously, definitely, certainly, essentially, properly, forward, along,
  together, back, mind, sense, challenge, risk, concern, change, benefit, impact, opportunity,
  expectation, measure, metric, manner, world, market, industry, practice, policy, rule, standard,
  control, tool, type, form, set, move, bring, system, user, feature, software, app, application,
  product, people, work, make, get, use, need, want, able, way, thing, go, like, data, solution,
  platform, support, provide, ensure, allow, enable, time, new, will, may
